import { anyOf, type Call, regex } from '../../../troubles/wording.ts';

const KINDS =
  /pod|nodes|namespace|services|endpoints|config ?map|secret|deployment|(?:replica|stateful|daemon) ?set|job|ingresses|custom ?resource|crd/;

/** Products that keep an etcd of their own. */
const FOREIGN_ETCD =
  /^(?=.*(?:etcd|raft|:23(?:79|80))).*(?:patroni|apisix|milvus|vitess|tikv|m3db|cilium|calico|cockroach|dgraph|mayastor)/i;

/** Mere names are left out, since workloads are called after them. */
const FOREIGN = anyOf(
  /org\.postgresql|PSQLException|psycopg|asyncpg|Npgsql|\bpq:|PG::|jdbc:|SqlClient|sqlalchemy|mysql[.:/\]]|mongo(?:db)?[.:/]|Mongo(?:Network|Socket|Server)/,
  /redis[.:/]|jedis|lettuce|apache\.kafka|kafka[.:]|amqp|pika[./]|zookeeper[.:]|ldaps?:|smtp|elasticsearch[.:/]|consul[.:/(]/,
  /:(?:5432|3306|6379|27017|9092|5672|9200|2181|8500)\b|probe failed|pod sandbox|oidc/,
  /docker\.(?:io|com)|ghcr\.io|quay\.io|pkg\.dev|azurecr|\.ecr\.|pull(?:ing)? (?:and unpack )?image|ImagePull|pull rate limit/,
  /management\.azure|azure_\w{1,30}\.go|Microsoft\.(?:Compute|Network)|googleapi|botocore|(?:s3|ec2|sts|route53)[\w.-]{0,20}\.amazonaws|RequestLimitExceeded|ThrottlingException/,
  /api\.github|slack\.com|acme:|letsencrypt|cloudflare\.com|openai|remote[_-]?write|loki\/api|fsnotify|inotify|chokidar|webpack|pip[./]_vendor|boto3|urllib\.request/,
  // A path that no API server has.
  /https?:\/\/[\w.:-]{1,260}\/(?!apis?\b|k8s\/|version|openapi|healthz|readyz|livez|cacerts)\w/,
);

const API_PATH =
  /\/api\/v1\/(?:watch\/|namespace|pod|node|service|endpoint|configmap|secret|event|persistent)|\/apis\/[a-z\d.-]{1,80}\/v\d|\/(?:apis?|version|openapi\/v\d)\?timeout/;

const API = anyOf(
  API_PATH,
  /kubernetes[./\\_]?(?:client|asyncio|watch|default|api)|io\.fabric8|k8s\.(?:Autorest|Kubernetes|Watcher|Exceptions)/,
  /kube[_.-]?(?:client|runtime|exception)|kube(?:rt)?::|kopf|pykube|lightkube|kr8s|client-node|reflector\.go|httplog\.go/,
  /Error from server|X-Kubernetes-Pf|"kind":"Status"|V1Status|:1?6443|10\.(?:96|43|100)\.0\.1:443/,
  /(?:Unable to connect|The connection) to the server|Kubernetes cluster unreachable|(?:kubernetes|server) version|server API group list/,
  /(?:connect(?:ing|ion)? to|reach|contact(?:ing)?|quer(?:y|ying)) (?:the )?(?:(?:kubernetes|k8s|kube-?) ?(?:api|cluster|master)|api[ -]?server)/,
);

/** Messages and stack frames that only a watch or a followed log has. */
const WATCH = anyOf(
  /watch stream|watch of .{1,120}?ended with|watch ended with|Failed to watch \W?v\d|[?&](?:watch|follow)=(?:true|1)|streamwatcher/,
  /reading events stream|WatchFailed|parsing \w{1,12} watch event|Watching API error/,
  /watch[/\\]watch\.py|iter_resp_lines|clients\/watching\.py|\.stream\([\w.]{1,40}\.list_|KubernetesJobWatcher|read_pod_logs|container_logs|consume_logs/,
  /Watch(?:Connection|HTTP)Manager|AbstractWatchManager|WatcherWebSocketListener|client\.WatcherException|util\.Watch\.|ReflectorRunnable/,
  /k8s\.(?:Watcher|LineSeparatedHttpContent)|WatcherDelegatingHandler|client-node.{0,16}?(?:watch|cache|informer)/,
  /watch_stream\.rb|kubernetes_metadata_watch|kube_runtime::watcher/,
);

const WATCHING = /watch(?!dog|ers?\.(?:java|py|cs)|\?)|informer|reflector\b/;

const WATCH_IN_OWN_WORDS = anyOf(
  regex`^(?=.*${WATCHING}).*(?:k8s|kubernetes|\*v\d|resource_?version|${API_PATH})`,
  regex`${KINDS}s?\W?(?:watch|informer)|(?:watch|informer).{0,24}?${KINDS}`,
);

const CREATION = anyOf(
  /create_?namespaced_?pod|create_pod|\[create\] for kind: \[Pod\]|ExecutorPodsAllocator|KubernetesLauncher\.launch/,
  /(?:fail(?:ed|ure)?|not|unable|error|exception|timed out) (?:to |when |while |in )?(?:attempting to )?(?:creat(?:e|ing)|setting up) (?:\w{1,24} )?pod/,
  /pod creation|FailedCreate|Error creating:|\(post pods\)|kubectl (?:-n [\w-]{1,63} )?run\b/,
  /POST(?: at:| for)? "?(?:https?:\/\/[\w.:-]{1,260})?\/api\/v1\/namespaces\/[\w-]{1,63}\/pods(?!\/)/,
  /url:\/api\/v1\/namespaces\/[\w-]{1,63}\/pods,.{0,200}?verb:POST|error when (?:creating|applying patch)|FAILED: failed to create/,
);

const LEASE = /leader ?(?:elect|lease)|LeaseLock|ConfigMapLock|resource lock|update lock/i;

/** What an entry was doing, by its own words and stack frames. The first row that matches counts. */
const CALLS: readonly [Call, RegExp][] = [
  ['foreign', FOREIGN_ETCD],
  ['kubelet', /dialing backend|:10250\b/i],
  [
    'service',
    /calling (?:admission )?webhook|conversion webhook|failing or missing response|trying to reach service|available_controller|konnectivity|get a backend|dialID|APIService/i,
  ],
  [
    'list',
    /(?:fail(?:ed|ure)|unable) to list (?:\*(?:v\d|core|apps|batch|api|unstructured)|\S{1,260} Kind=)|ListAndWatch|Objects listed|when reading response body|initial ?(?:object )?list/i,
  ],
  ['etcd', /:23(?:79|80)\b|etcd-?client|etcdserver|clientv3|kine\.sock|storage (?:backend|factory)/i],
  ['watch', WATCH],
  ['foreign', FOREIGN],
  ['lease', LEASE],
  ['creation', CREATION],
  ['list', regex`(?:(?:fail(?:ed|ure)|unable) to list|(?:error|while) listing) ${KINDS}`],
  ['watch', WATCH_IN_OWN_WORDS],
  ['api', API],
  [
    'kubernetes',
    /k8s|kube|k3s|rke2|etcd|api ?server|controller|informer|manager|\*v\d|helm|(?:UPGRADE|INSTALLATION) FAILED|ApiException|ApiError|Audit-Id|authentication\.go|client rate limiter/i,
  ],
];

export function callOf(text: string): Call {
  return CALLS.find(([, pattern]) => pattern.test(text))?.[0] ?? 'unknown';
}

export const WATCH_START: RegExp = anyOf(
  /Watching (?:https?:|wss?:|pods|jobs|nodes|events|configmaps|secrets|namespace|for)/,
  /(?:start(?:ing|ed)?|open(?:ing|ed)?) (?:a |the )?(?:\w{1,16} )?watch|watch (?:begins|started|opened|established)/,
);

/** Lines that begin a call. An error soon after that names no call of its own belongs to that one. */
export const OPENINGS: readonly { call: Call; pattern: RegExp; confidence?: 'likely' }[] = [
  {
    call: 'kubectl-stream',
    pattern:
      /(?:kubectl|\$ oc|\$ k|time oc) .{0,160}?\b(?:logs|get .{0,100}?(?:-w|--watch)|exec|attach|port-forward|rollout status|wait)\b/,
  },
  { call: 'watch', pattern: WATCH_START, confidence: 'likely' },
  { call: 'creation', pattern: /Creating (?:new )?(?:\w{1,16} )?pod/i },
  { call: 'lease', pattern: LEASE },
];
