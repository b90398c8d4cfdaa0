import { WEBHOOK_WORDINGS } from './webhook-calls.ts';
import type { Match, Wording } from './wording.ts';
import { ADDRESS, API_CALLS, CLUSTER_CALLS, DNS_NAME, firstMatch, NOT_FOREIGN, regex } from './wording.ts';

/** The API server says no to these on purpose, often with a 429 that is not flow control's. */
const REFUSALS: Wording[] = [
  {
    trouble: 'denied',
    pattern: /admission webhook "(?<webhook>[^" ]{1,253})" denied the request/i,
    says: 'a webhook that answered, and refused the object by policy. Read its message',
  },
  {
    trouble: 'eviction-blocked',
    pattern: /the pod.s disruption budget/i,
    says: 'a PodDisruptionBudget that blocks an eviction, not flow control',
  },
  {
    trouble: 'cache-starting',
    pattern: /storage is \(re\)initializing/i,
    says: 'a 429 from a cache that is still starting, not from flow control. If it lasts, see why the API server cannot list that resource',
  },
];

const TUNNELS: Wording[] = [
  {
    trouble: 'no-konnectivity',
    pattern: /No agent available|No backend available|no tunnels available/i,
    during: CLUSTER_CALLS,
    says: 'no Konnectivity agent is connected',
  },
  {
    trouble: 'no-konnectivity',
    pattern: /konnectivity-server\.socket: connect: (?:no such file|connection refused)/i,
    says: 'the Konnectivity server is not running',
  },
  { trouble: 'no-tunnel', pattern: /No SSH tunnels currently open/i, says: 'no SSH tunnel to a node is open' },
  {
    trouble: 'no-tunnel',
    pattern: /failed to find Session for client/i,
    says: 'an agent has no session with the server',
  },
  {
    trouble: 'no-tunnel',
    pattern: regex`proxy error from ${ADDRESS} while dialing ${ADDRESS}, code 50\d`,
    says: 'its proxy cannot reach the node or pod',
    confidence: 'likely',
    caveat: 'A pod that is down gives the same error.',
  },
];

const KMS_CALL = /(?:status|encrypt|decrypt) section of the healthz check for KMS Provider (?<provider>[\w.-]{1,253})/;
const STORED_KEY = /"\/[\w.-]{1,40}\/(?<resource>[a-z]{2,50})?[^" ]{0,600}"/;

const ENCRYPTION: Wording[] = [
  {
    trouble: 'kms-failed',
    pattern: regex`failed to perform ${KMS_CALL}`,
    says: 'its KMS plugin fails the health check',
  },
  {
    trouble: 'kms-failed',
    pattern: /kms-providers failed|kms-provider-\d{1,2} failed/i,
    says: 'its KMS plugin fails the health check',
  },
  {
    trouble: 'kms-failed',
    pattern: regex`unable to transform key ${STORED_KEY}: .{0,200}?(?:rpc error|DEK|KMS|deadline exceeded)`,
    says: 'calls to its KMS plugin fail',
  },
  {
    trouble: 'kms-failed',
    pattern:
      /failed to (?:en|de)crypt DEK, error|EDEK(?:\/seed)? with keyID.{0,120}? expired at|got unexpected nil transformer/i,
    says: 'calls to its KMS plugin fail',
  },
  {
    trouble: 'undecryptable',
    pattern: regex`unable to transform key ${STORED_KEY}(?:: [a-z ]{1,80})?`,
    says: 'none of its keys opens what is stored',
  },
  {
    trouble: 'undecryptable',
    pattern:
      /no matching prefix found|no matching key was found for the provided \w{1,12} transformer|identity transformer tried to read encrypted data|from the storage is not transformable|Internal error occurred: invalid padding on input/i,
    during: NOT_FOREIGN,
    says: 'none of its keys opens what is stored',
  },
];

const ETCD: Wording[] = [
  {
    trouble: 'etcd-rate-limited',
    pattern: /etcdserver: throttle: too many requests/i,
    says: "the provider's rate limit refuses requests",
  },
  { trouble: 'quota-full', pattern: /database space exceeded|message exceeded backend quota/i },
  {
    trouble: 'disk-full',
    pattern:
      /(?:member\/(?:wal|snap)|failed to (?:save Raft|preallocate|commit tx)|etcdserver:).{0,300}?no space left on device/i,
  },
  {
    trouble: 'no-leader',
    pattern: /etcdserver: no leader|RAFT NO LEADER/i,
    during: NOT_FOREIGN,
    says: 'requests fail while it has none',
  },
  {
    trouble: 'leader-changed',
    pattern: /etcdserver: leader changed|possibly due to previous leader failure/i,
    during: NOT_FOREIGN,
    says: 'requests fail as the leader changes',
    caveat: 'The restart of a member causes one election too.',
  },
  { trouble: 'etcd-timeout', pattern: /etcdserver: request timed out/i, says: 'requests to it time out' },
  {
    trouble: 'etcd-timeout',
    pattern: /etcdserver: too many requests/i,
    says: 'it has fallen so far behind that it refuses requests',
  },
  {
    trouble: 'etcd-damaged',
    pattern: /etcdserver: corrupt cluster/i,
    during: NOT_FOREIGN,
    says: "a member's data is damaged",
  },
];

const SIZES: Wording[] = [
  {
    trouble: 'annotations-over-limit',
    pattern: /Too long: (?:must have at most|may not be (?:more|longer) than) 262144|is larger than limit 262144/i,
    says: 'its annotations exceed 256 KiB',
  },
  {
    trouble: 'object-over-limit',
    pattern: /Too long: (?:must have at most|may not be (?:more|longer) than) 1048576/i,
    says: 'its data exceeds 1 MiB',
  },
  {
    trouble: 'object-over-limit',
    pattern: /etcdserver: request is too large/i,
    during: NOT_FOREIGN,
    says: "it is above etcd's limit on a request, 1.5 MiB by default",
  },
  {
    trouble: 'list-over-limit',
    pattern: /message larger than max \(\d{1,12} vs\. 2147483647\)/i,
    during: NOT_FOREIGN,
    says: 'it exceeds the 2 GiB that etcd can send in one message',
  },
  {
    trouble: 'list-over-limit',
    pattern: /message larger than max(?: \(\d{1,12} vs\. \d{1,12}\))?/i,
    during: ['list'],
    says: 'it exceeds what the store can send in one message',
  },
  {
    trouble: 'list-over-limit',
    // The server's side of gRPC sends what is read. A write is refused without the "grpc:", or as received.
    pattern:
      /grpc: trying to send message larger than max \(\d{1,12} vs\. \d{1,12}\)|grpc: message too large|message larger than max(?<=(?:\blist(?:ing)? |cacher|range on ).{0,300})/i,
    during: ['api', 'watch', 'etcd'],
    says: "it exceeds gRPC's limit on one message from the store",
  },
  {
    trouble: 'object-over-limit',
    pattern: /message larger than max \(\d{1,12} vs\. 2097152\)/i,
    during: NOT_FOREIGN,
    says: 'it is above the 2 MiB that the API server can send to etcd',
  },
  {
    trouble: 'object-over-limit',
    pattern: /Request entity too large: limit is \d{1,12}/i,
    says: "it is above the API server's limit on a request",
  },
  {
    trouble: 'body-over-limit',
    pattern: /Request entity too large|server responded with the status code 413/i,
    during: [...API_CALLS, 'kubernetes'],
    says: 'the API server, or a proxy before it, refuses a request of that size',
  },
];

const VERSIONS: Wording[] = [
  {
    trouble: 'version-ahead',
    pattern: /Too large resource version(?:: \d{1,20}, current: \d{1,20})?|ResourceVersionTooLarge/i,
    says: "the API server's cache has not reached the version that it asks for",
  },
  {
    trouble: 'version-ahead',
    pattern: /required revision is a future revision(?<!compact.{0,200})/i,
    during: NOT_FOREIGN,
    says: 'etcd has not reached the revision that it asks for',
  },
  {
    trouble: 'continue-expired',
    pattern: /provided continue parameter is too old|continue token (?:has )?expired/i,
    says: 'its pages take so long to read that its revision is compacted meanwhile',
    confidence: 'likely',
    caveat: 'A client that pauses for minutes between pages fails in the same way.',
  },
  {
    trouble: 'watch-expired',
    pattern:
      /too old resource version|resource version (?:is )?too old|resourceVersion for the provided (?:watch|list) is too old|event in requested index is outdated and cleared/i,
    says: 'their resource versions expire again and again',
  },
  {
    trouble: 'conflict',
    pattern: regex`Operation cannot be fulfilled on (?<resource>${DNS_NAME}) "(?<object>[\w.:-]{1,253})": the object has been modified`,
    // Candidates for a Lease conflict by design.
    during: [...NOT_FOREIGN.filter((call) => call !== 'lease'), 'foreign'],
  },
];

const OVERLOAD: Wording[] = [
  {
    trouble: 'throttled',
    pattern: /server has received too many requests and has asked us to try again(?!.{0,80}metrics\.k8s\.io)/i,
  },
  { trouble: 'throttled', pattern: /Too many requests, please try again later/i, during: [...API_CALLS, 'kubernetes'] },
  {
    trouble: 'request-timeout',
    pattern:
      /unable to return a response in the time allotted|request did not complete within|server cannot complete the requested operation at this time|could not be completed at this time, please try again/i,
    // On a list or a creation these words have likelier causes.
    during: ['api', 'watch', 'lease', 'kubernetes'],
    says: 'it ends requests with a timeout',
    confidence: 'likely',
  },
];

/**
 * The errors that an API server answers with. The first row that matches counts, so an error's innermost reason comes
 * before the words that wrap it: a webhook that fails for want of a tunnel is the tunnel's trouble.
 */
export const CATALOGUE: readonly Wording[] = [
  ...REFUSALS,
  ...TUNNELS,
  ...WEBHOOK_WORDINGS,
  ...ENCRYPTION,
  ...ETCD,
  ...SIZES,
  ...VERSIONS,
  ...OVERLOAD,
];

const LONGEST_MESSAGE = 8192;

/** The trouble in a message from the API server: an audit event's status, or the reply to a request. */
export function classify(message: string): Match | undefined {
  return firstMatch(CATALOGUE, message.slice(0, LONGEST_MESSAGE), () => 'api');
}
