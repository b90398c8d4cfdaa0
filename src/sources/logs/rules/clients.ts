import type { Trouble } from '../../../troubles/troubles.ts';
import type { Wording } from '../../../troubles/wording.ts';
import {
  ADDRESS,
  API_CALLS,
  anyOf,
  CLUSTER_CALLS,
  DNS_LABEL,
  DNS_NAME,
  DURATION,
  NOT_FOREIGN,
  regex,
} from '../../../troubles/wording.ts';

const LOST = 'it could not renew in time, and stopped leading';

const LEASES: Wording[] = [
  {
    trouble: 'unrelated',
    pattern: /failed to renew lease[^:]{0,330}?(?:: (?:failed to tryAcquireOrRenew )?|err=")context canceled/i,
  },
  // Vault, DHCP and HDFS have leases too, with other names.
  {
    trouble: 'lease-lost',
    pattern: regex`failed to renew lease(?: |\W{1,3}lock\W{1,3})(?<namespace>${DNS_LABEL})/(?<lease>${DNS_NAME})(?=[:"])`,
    says: LOST,
  },
  {
    trouble: 'lease-lost',
    pattern: /leader ?election lost|lost leader election|Renew deadline reached/i,
    during: NOT_FOREIGN,
    says: LOST,
  },
  {
    trouble: 'lease-lost',
    pattern:
      /lost master|lost leadership|leadership lost|lost the leadership|lost leader lease|stopped leading|Failed to renew (?:leadership|(?:the )?lease)|leader lease lost|could not renew the leader lease|leadership was revoked|Leader failed to update lease|lost the lease|lost lease/i,
    during: ['lease', 'api'],
    says: LOST,
  },
];

const WAITS = 'requests wait before they are sent';

const FORBIDDEN: Wording = {
  trouble: 'forbidden',
  pattern:
    /forbidden: User "(?<user>[^" ]{1,253})" cannot [a-z]{3,16} (?:resource "(?<resource>[a-z]{2,50})[^" ]{0,50}"|path)?/i,
};

const RATE_LIMITS: Wording[] = [
  {
    trouble: 'lease-wait',
    // "context deadline exceeded" in its place means that the time was up before the limiter was asked.
    pattern: /rate: Wait\(n=1\) would exceed context deadline/i,
    during: ['lease'],
    says: 'renewals of its Lease queue behind its other requests, and run out of time',
  },
  { trouble: 'throttled', pattern: /due to server-side throttling, FlowSchema/i },
  { trouble: 'throttled', pattern: /Got a Retry-After/i, confidence: 'likely' },
  {
    trouble: 'throttled',
    pattern: /too many requests|TooManyRequests|Exception: \(429\)|code: 429|code 429|status: 429|HTTP 429/i,
    during: API_CALLS,
  },
  { trouble: 'client-wait', pattern: regex`Waited for ${DURATION} due to client-side throttling`, says: WAITS },
  { trouble: 'client-wait', pattern: regex`Throttling request took ${DURATION}`, says: WAITS },
  {
    trouble: 'client-wait',
    pattern: regex`Waited before sending request.{0,200}?delay\W{1,4}${DURATION}(?=.{0,200}client-side throttling)`,
    says: WAITS,
  },
  { trouble: 'client-wait', pattern: /client-side throttling, not priority and fairness/i, says: WAITS },
  {
    trouble: 'client-wait',
    // Helm, and anything else that polls, ends in these words when its own deadline passes.
    pattern: /would exceed context deadline(?<!(?:UPGRADE FAILED|INSTALLATION FAILED|wait(?:ing)? for).{0,300})/i,
    during: CLUSTER_CALLS.filter((call) => call !== 'lease'),
    says: 'requests run out of time before they are sent',
    confidence: 'likely',
  },
];

const connection = (trouble: Trouble, says: string, pattern: RegExp): Wording => ({
  trouble,
  pattern,
  during: API_CALLS,
  says,
});

const CONNECTIONS: Wording[] = [
  connection(
    'no-kubeconfig',
    'the client has no kubeconfig, and tried localhost',
    /(?:connection refused|was refused)(?<=(?:server |http:\/\/)localhost(?::8080|\/api).{0,300})/i,
  ),
  connection(
    'connection-refused',
    'connections are refused',
    /(?:dial tcp [\w.:[\]-]{1,260} connect: )?connection refused|ECONNREFUSED|actively refused it|did you specify the right host or port/i,
  ),
  connection(
    'no-route',
    'there is no route to it',
    /no route to host|network is unreachable|EHOSTUNREACH|ENETUNREACH|host is down/i,
  ),
  connection(
    'name-unresolved',
    'its name does not resolve',
    /no such host|server misbehaving|dial tcp: lookup|Name or service not known|failure in name resolution|getaddrinfo ENOTFOUND|EAI_AGAIN|UnknownHostException/i,
  ),
  connection(
    'no-route',
    'attempts to connect get no answer',
    anyOf(
      regex`(?:dial tcp ${ADDRESS}|new connection: \[Errno \d{1,3}\]) (?:connect: )?(?:i/o timeout|connection timed out|operation timed out)`,
      /while waiting for connection|connect timed out|ConnectTimeoutError|connect ETIMEDOUT|connection attempt failed because/,
    ),
  ),
  {
    ...connection(
      'no-route',
      'no connection can be made',
      /(?:ConnectException: Failed to connect|Failed to establish a new connection|Cannot connect to host|error trying to connect|client error \(Connect\)|Failed to open TCP connection)(?!.{0,300}(?:certificate|x509|handshake|SSLError))/i,
    ),
    confidence: 'likely',
  },
  connection('no-streams', 'it can send no more requests', /no cached connection was available/i),
  {
    trouble: 'no-streams',
    pattern: /no cached connection was available/i,
    during: ['kubernetes', 'unknown'],
    says: 'it can send no more requests',
    confidence: 'likely',
  },
  connection(
    'no-streams',
    'new streams are refused',
    /REFUSED_STREAM(?<!GOAWAY.{0,200})|(?:too many|exceeded max) concurrent streams|max concurrent streams (?:reached|exceeded)|Maximum active streams violated|Max outbound streams is|Max local stream count/i,
  ),
];

const LISTS: Wording[] = [
  {
    trouble: 'list-cut-off',
    // The API server's --request-timeout is 60 s.
    pattern: /Objects listed" error:(?!.{0,300}too large resource version).{0,400}? (?<duration>(?:59|6[0-4])\d{3}ms)/i,
    says: 'it is still unfinished at the request timeout of 60 s',
  },
  {
    trouble: 'list-cut-off',
    pattern:
      /error when reading response body.{0,160}?(?:INTERNAL_ERROR|Client\.Timeout|deadline exceeded)|INTERNAL_ERROR/i,
    during: ['list'],
    says: 'the API server ends the response before the list is complete',
    confidence: 'likely',
  },
  {
    trouble: 'list-cut-off',
    pattern: /unable to return a response in the time allotted|request did not complete within/i,
    during: ['list'],
    says: 'it runs into the request timeout',
    confidence: 'guess',
    caveat: 'if lists of small resources time out too, the API server or etcd is slow.',
  },
];

const UNFINISHED = 'its first list did not finish in time';

const NOT_SYNCED = anyOf(
  /(?:cache|informer)s? (?:failed to sync|never synced|could not be synced|sync failed|sync timed out|synchronization failed)/,
  /WaitForCacheSync(?:\(\))?:? (?:failed|timed out|timeout)|failed waiting for [\w*./ -]{0,80}?(?:cache|informer)s? to sync/,
  /(?:could not sync|error syncing|failed to populate|timed out syncing) (?:the |[\w*.]{1,40} )?(?:informers?(?: caches?)?|caches)\b/,
  /failed to sync \*v\d\w{0,8}\.\w{1,50}: (?:timed out|context deadline)/,
);

const CACHES: Wording[] = [
  {
    trouble: 'mount-not-synced',
    pattern: /failed to sync (?:configmap|secret) cache: timed out waiting for the condition/i,
    says: 'the kubelet cannot read the ConfigMaps and Secrets that pods mount',
    confidence: 'likely',
  },
  {
    trouble: 'cache-not-synced',
    // Each project words it in its own way: "failed to wait for tenant caches to sync".
    pattern:
      /(?:(?:timed out|timeout|failed|error) (?:while )?waiting for|failed to wait for|could not wait for) [\w*./ -]{0,80}?(?:cache|informer)[\w ]{0,30}?sync(?:ed)?(?!.{0,200}context canceled)|failed to sync caches?: timed out/i,
    says: UNFINISHED,
  },
  {
    trouble: 'cache-not-synced',
    pattern:
      /(?:(?:unable to sync|failed to sync) [\w*. ]{0,40}?(?:informer|cache)s?|cache did not sync|Failed to start informers)(?!.{0,200}context canceled)/i,
    during: CLUSTER_CALLS,
    says: UNFINISHED,
  },
  {
    trouble: 'cache-not-synced',
    pattern: regex`(?:${NOT_SYNCED})(?!.{0,200}context canceled)`,
    during: CLUSTER_CALLS,
    says: UNFINISHED,
  },
];

const lookalike = (says: string, pattern: RegExp): Wording => ({ trouble: 'harmless', pattern, says });

/** They come before the timeouts that they resemble, and give a note where nothing else was found. */
const LOOKALIKES: Wording[] = [
  lookalike(
    'a failed attempt to read or renew a Lease. The log does not show that the Lease was lost',
    /error retrieving resource lock|Failed to update lock/i,
  ),
  lookalike(
    "a deadline, such as Helm's --wait, that passed before a request could be sent. See what used up the time",
    /client rate limiter Wait returned an error/i,
  ),
  lookalike(
    "the client's own timeout. Version 2.0.0 of the Node client ends every watch so after 30 s",
    /operation was aborted due to timeout/i,
  ),
  lookalike(
    "an image with no build for the node's platform. It was never pulled, so nothing ran",
    /no match for platform in manifest/i,
  ),
  lookalike(
    'a client that hung up before its answer was sent. That is no sign of a slow server',
    /JSON response: (?:http2: stream closed|client disconnected)/i,
  ),
  lookalike('a server that closed its connection in good order, as on a restart', /server sent GOAWAY/i),
];

const TIMEOUTS: Wording[] = [
  {
    ...connection(
      'request-timeout',
      'it accepts connections, and does not finish the TLS handshake',
      /TLS handshake timeout/i,
    ),
    caveat: 'A proxy in between, or a path that drops large packets, would look the same.',
  },
  {
    trouble: 'webhook-delay',
    pattern: anyOf(
      /SocketTimeoutException|HttpTimeoutException|concurrent\.TimeoutException|Read timed out|InterruptedIOException: timeout|The timeout period of/,
      /ReadTimeout|asyncio\.exceptions\.TimeoutError|context deadline exceeded|Client\.Timeout exceeded|HttpClient\.Timeout of|TaskCanceledException/,
      /ESOCKETTIMEDOUT|HeadersTimeoutError|network timeout at|Timed out reading data from server/,
      /request did not complete within|unable to return a response in the time allotted|Gateway Timeout/,
    ),
    during: ['creation'],
    confidence: 'guess',
    caveat:
      "the log names no webhook. A slow etcd or an overloaded API server looks the same from the client; the API server's log can tell them apart.",
  },
  {
    trouble: 'request-timeout',
    pattern: /Client\.Timeout exceeded|context deadline exceeded|504 Gateway Timeout/i,
    during: ['api'],
    says: "requests get no answer before the client's deadline",
    confidence: 'guess',
    caveat: 'a short deadline, or a network path that drops packets, looks the same from the client.',
  },
];

export const CLIENT_RULES: readonly Wording[] = [
  ...LEASES,
  FORBIDDEN,
  ...RATE_LIMITS,
  ...CONNECTIONS,
  ...LISTS,
  ...CACHES,
  ...LOOKALIKES,
  ...TIMEOUTS,
];
