import type { Trouble } from '../../../troubles/troubles.ts';

/** A line nearby that changes what an error means. */
export interface Neighbour {
  side: 'before' | 'after';
  /** Its named groups add to the error's. */
  pattern: RegExp;
  troubles: readonly Trouble[];
  become: Trouble;
  says?: string;
  confidence?: 'likely';
}

const onBothSides = (neighbour: Omit<Neighbour, 'side'>): Neighbour[] => [
  { ...neighbour, side: 'before' },
  { ...neighbour, side: 'after' },
];

export const NEIGHBOURS: readonly Neighbour[] = [
  {
    // A program that is told to stop gives up what it was doing, often in the words of a failure.
    side: 'before',
    pattern:
      /SIGTERM|(?:received|caught|got) (?:\w{1,12} )?signal|signal received|shutdown signal|Requested to terminate|after stop sequence|failed to renew lease[^:]{0,200}?(?:: |err=")context canceled/i,
    troubles: ['lease-lost', 'cache-not-synced', 'etcd-unreachable'],
    become: 'unrelated',
  },
  {
    // A server that goes away takes every watch with it, and then refuses the next.
    side: 'after',
    pattern: /connection refused|ECONNREFUSED|apiserver (?:is shutting down|not ready)|server sent GOAWAY/i,
    troubles: ['watch-reset', 'watch-closed', 'stream-reset', 'watch-silent', 'watch-broken', 'listed-again'],
    become: 'unrelated',
  },
  {
    side: 'after',
    pattern: /Unauthorized|Forbidden|too old resource/i,
    troubles: ['watch-broken'],
    become: 'unrelated',
  },
  {
    // The client asked for short watches itself.
    side: 'before',
    pattern: /timeout_?seconds\W{1,3}[12]?\d\d\b/i,
    troubles: ['watch-ended'],
    become: 'unrelated',
  },
  {
    // The reason for a 429 is in the body, which clients print last.
    side: 'after',
    pattern: /disruption budget|\(re\)initializing/i,
    troubles: ['throttled'],
    become: 'unrelated',
  },
  // A leader that is stopped hands over first.
  { side: 'before', pattern: /leadership transfer|MsgTimeoutNow/i, troubles: ['leader-changed'], become: 'unrelated' },
  { side: 'before', pattern: /alarm disarm/i, troubles: ['quota-alarm'], become: 'unrelated' },
  { side: 'after', pattern: /alarm disarm/i, troubles: ['quota-alarm'], become: 'unrelated' },
  {
    side: 'before',
    pattern: /cannot (?:list|watch) resource "(?<resource>[a-z]{2,50})"/,
    troubles: ['cache-not-synced'],
    become: 'cache-forbidden',
    says: 'it may not list or watch the resource',
  },
  {
    side: 'before',
    pattern: /no matches for kind|if kind is a CRD|could not find the requested resource/i,
    troubles: ['cache-not-synced'],
    become: 'cache-kind-missing',
    says: 'the API server does not serve the resource',
  },
  {
    // A slow request left the next one no time.
    side: 'before',
    pattern: /": (?:context deadline exceeded|net\/http: request canceled)|etcdserver: /i,
    troubles: ['lease-wait'],
    become: 'harmless',
    says: 'a renewal of a Lease that had no time left, after one that timed out',
  },
  // "Handler timeout" is logged both where the server's time is up and where the client has left.
  ...onBothSides({
    pattern:
      /deadline exceeded|total time: \d{4,9}ms|latency\W{1,3}(?:\d{1,3}m)?[\d.]{1,14}s"(?<!WATCH.{0,600})|elapsed\W{1,3}(?:\d{1,3}m)?[\d.]{1,14}s\b/i,
    troubles: ['handler-timeout', 'late-write'],
    become: 'request-timeout',
    confidence: 'likely',
    says: 'it abandons requests that have run out of time',
  }),
  ...onBothSides({
    pattern:
      /context canceled|client disconnected|http2: stream closed|broken pipe|latency\W{1,3}[\d.]{1,14}[mµ]s".{0,600}?resp\W{1,2}504/i,
    troubles: ['handler-timeout', 'late-write'],
    become: 'harmless',
    says: 'a client that hung up before its answer was sent. That is no sign of a slow server',
  }),
];
