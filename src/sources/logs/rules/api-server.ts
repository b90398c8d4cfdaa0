import { DURATION, regex, type Wording } from '../../../troubles/wording.ts';

// Groups that the API server serves itself fail only when it does.
const BUILT_IN =
  /(?:apps|batch|policy|autoscaling|extensions|(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)\//;
const GROUP_VERSION = regex`(?!${BUILT_IN})(?<apiService>[a-z][a-z\d-]{0,62}(?:\.[a-z\d-]{1,63}){1,6}/v\d[a-z\d]{0,8})`;
const UNAVAILABLE =
  /currently unable to handle the request|service ?unavailable|stale GroupVersion|deadline exceeded|request canceled|an error on the server|error trying to reach service|code\W{0,3}503/;

const DISCOVERY_FAILS = 'discovery fails for it, which also stalls namespace deletion and Helm';
const NO_ANSWER = 'the API server gets no answer from the service behind it';

const unavailable = (says: string, pattern: RegExp): Wording => ({ trouble: 'apiservice-unavailable', pattern, says });

const AGGREGATED_APIS: Wording[] = [
  unavailable(
    DISCOVERY_FAILS,
    regex`(?:unable to retrieve the complete list of server APIs|t get resource list|failed to discover some groups).{1,40}?(?<![\w.-])${GROUP_VERSION}.{0,120}?${UNAVAILABLE}`,
  ),
  unavailable(DISCOVERY_FAILS, regex`stale GroupVersion discovery: ${GROUP_VERSION}`),
  unavailable(NO_ANSWER, /failing or missing response from|FailedDiscoveryCheck/i),
  unavailable(
    'the Service behind it is missing or has no ready endpoints',
    /(?<=False \(|Reason\W{1,3})(?:MissingEndpoints|ServiceNotFound|EndpointsNotFound|ServicePortError)/i,
  ),
  unavailable(
    NO_ANSWER,
    regex`(?:loading OpenAPI spec for|failed to download v1|Failed to download discovery).{0,300}?${UNAVAILABLE}`,
  ),
  unavailable(
    NO_ANSWER,
    /(?:currently unable to handle the request|has prevented the request from succeeding) \((?:get|list|post) [\w*-]{1,80}\.(?<apiService>(?:custom\.|external\.)?metrics\.k8s\.io)/i,
  ),
  unavailable(
    NO_ANSWER,
    /(?:currently unable to handle the request|service unavailable)(?<=(?:metrics\.k8s\.io|metrics API|packages\.operators\.coreos|subresources\.kubevirt|APIService).{0,300})/i,
  ),
  {
    ...unavailable('kubectl cannot find the metrics API', /Metrics API not available/i),
    confidence: 'guess',
    caveat: 'kubectl says the same where no metrics server is installed.',
  },
];

/** Its traces and its log of requests. */
const REQUESTS: Wording[] = [
  {
    trouble: 'webhook-delay',
    pattern: regex`(?:Call validating webhook|Call mutating webhook).{0,500}?(?:total time: |UID:[a-f\d-]{36} (?=\d{1,7}ms))${DURATION}`,
  },
  { trouble: 'webhook-delay', pattern: regex`latency\.k8s\.io/(?:validating|mutating)-webhook\W{1,4}${DURATION}` },
  // Flow control never runs what it rejects, and never holds up an exempt request.
  { trouble: 'throttled', pattern: /resp=429(?<!(?:eviction|apf_execution_time|apf_pl="exempt").{0,600})/ },
  // Before structured logging: the latency in brackets, the status, and then the user agent.
  { trouble: 'throttled', pattern: /s\) 429 \[/, during: ['api', 'watch'] },
  {
    trouble: 'queue-wait',
    pattern: regex`(?:latency\.k8s\.io/apf-queue-wait|fl_priorityandfairness)(?<!apf_pl="exempt".{0,300})\W{1,4}${DURATION}`,
  },
  {
    trouble: 'late-write',
    pattern: /http: Handler timeout(?<=(?:apiserver (?:was|received)|post-timeout|writers\.go|status\.go).{0,300})/i,
    says: 'an answer that came after its request had ended. Most often the client had hung up, and no line nearby shows a slow request',
  },
  {
    trouble: 'handler-timeout',
    pattern: /timeout or abort while handling|stream because serving request timed out/i,
    says: 'it abandons requests that have run out of time',
    confidence: 'guess',
    caveat:
      'it logs the same when a client hangs up. Its traces, or its log at --v=3, give the length of each request.',
  },
  // The server logs each drop twice.
  { trouble: 'unrelated', pattern: /watcher close due to unresponsiveness.{0,600}?graceful ?=/i },
  {
    trouble: 'watcher-dropped',
    pattern: /Forcing (?:(?<resource>[a-z][a-z\d.-]{1,120}) )?watcher close due to unresponsiveness/i,
  },
  {
    trouble: 'listed-again',
    pattern: /Terminating all watchers from cacher/i,
    says: 'the API server keeps dropping watchers, and each must list again',
    confidence: 'likely',
  },
  {
    trouble: 'unauthenticated',
    pattern:
      /Unable to authenticate the request(?!.{0,200}(?:context canceled|deadline exceeded|connection refused))(?:(?:" err="| due to an error: |","err":")\[?[a-z ,/-]{1,100})?/i,
  },
  {
    trouble: 'listed-again',
    pattern: /required revision has been compacted(?<=watch.{0,300})/i,
    during: ['etcd', 'watch'],
    says: "the API server's own watches fall behind etcd's compaction",
    confidence: 'likely',
  },
];

/** Its own reads of its cache. They come before the catalogue, which takes these words for a client's. */
export const STALE_CACHE_RULES: readonly Wording[] = [
  {
    trouble: 'cache-behind',
    pattern:
      /Too large resource version(?<=(?:Error getting keys|Error getting stats|(?:stats|cacher|delegator|watch_cache)\.go:\d|Cache consistency check).{0,300})(?:: \d{1,20}, current: \d{1,20})?/i,
    says: "the server's own reads give up waiting for it",
  },
  {
    trouble: 'cache-behind',
    pattern: /Cache consistency check failed/i,
    says: "the server's own check finds that the two differ",
  },
];

export const API_SERVER_RULES: readonly Wording[] = [...AGGREGATED_APIS, ...REQUESTS];
