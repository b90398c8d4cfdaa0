import { quoteBriefly } from '../../../text/quote.ts';
import type { NameKind, Trouble, TroubleKind } from '../../../troubles/troubles.ts';
import { DNS_LABEL, DNS_NAME, regex } from '../../../troubles/wording.ts';

/** The resource and namespace of a request, from its path or from a client's wording. */
const REQUEST = [
  regex`/(?:api/v1|apis/[a-z\d.-]{1,80}/v\d[a-z\d]{0,8})/(?:watch/)?(?:namespaces/(?<namespace>${DNS_LABEL})/)?(?<resource>[a-z]{2,50}s)\b`,
  /\*(?:v\d[a-z\d]{0,8}|api|core|apps|batch)\.(?<resource>[A-Za-z]{2,50}?)(?:Informer)?\b/,
  /Kind=(?<resource>[A-Za-z]{2,50})/,
  /\((?:get|list|put|post|patch|delete) (?<resource>[a-z]{2,50}s)[.)]/,
  /(?:list|create)_(?:namespaced_)?(?<resource>pod|job|node|service|config_map|secret|deployment|event)/,
  /Kubernetes(?<resource>Pod|ConfigMap)s?Watcher/,
  regex`(?:object-|namespace"?[:=] ?)"(?<namespace>${DNS_LABEL})"`,
];

const SERVER = /(?<server>https?:\/\/[\w.-]{1,253}(?::\d{2,5})?)(?=\/(?:apis?|version|openapi)\b| logs| get)/;
const SERVICE = regex`https://(?<service>${DNS_LABEL}\.${DNS_LABEL})\.svc`;
const USER_AGENT = /user-?agent"?[:=] ?"?(?<userAgent>\w[\w.-]{0,60}(?:\/v?\d[\w.+-]{0,30})?)/i;
const PATH = /\.{0,2}\/[\w./+-]{1,200}/;

/** Where else in an entry each kind of trouble finds its names. Of each kind of name, the first counts. */
export const NAME_PATTERNS: Partial<Record<TroubleKind, readonly RegExp[]>> = {
  'etcd-latency': [/\/registry\/(?<resource>[a-z]{2,50}s)\//],
  'etcd-failures': [/(?:dial tcp |Addr: "|https?:\/\/)(?<server>[a-z\d][\w.-]{0,252}:23(?:79|80))/],
  'connection-failed': [
    SERVER,
    /(?:dial tcp|to the server|connect to|ECONNREFUSED) (?:[\w.-]{0,253}\/)?(?<server>[a-z\d][\w.-]{0,252}:\d{2,5})/,
    /ConnectionPool\(host='(?<server>[a-z\d][\w.-]{0,252}', port=\d{2,5})/,
    ...REQUEST,
  ],
  unanswered: [SERVER, ...REQUEST],
  'queue-use': [
    regex`(?:apf_pl|PriorityLevel[- ]?UID)\W{1,4}(?<priorityLevel>${DNS_NAME})`,
    regex`(?:apf_fs|FlowSchema[- ]?UID)\W{1,4}(?<flowSchema>${DNS_NAME})`,
    /\[\[?(?<userAgent>[a-z][\w.-]{0,60}\/v\d[\w.+-]{0,30}) \(/,
    USER_AGENT,
    ...REQUEST,
  ],
  'client-waits': [SERVER, ...REQUEST],
  'webhook-calls': [
    regex`webhook:(?<webhook>${DNS_LABEL}\.${DNS_NAME}),`,
    regex`configuration:(?<configuration>${DNS_NAME}),`,
    SERVICE,
    /Resource=(?<resource>[a-z]{2,50}),subresource/,
    regex`/api/v1/namespaces/(?<namespace>${DNS_LABEL})/(?<resource>pods)`,
  ],
  'failed-conversion': [SERVICE],
  'unavailable-apiservice': [
    /\b(?<apiService>v\d[a-z\d]{0,8}\.(?:[a-z\d-]{1,63}\.){1,6}(?:io|com|org|dev|net|sh))\b(?! Local)/,
    /\/apis\/(?<apiService>[a-z\d.-]{1,80}\/v\d[a-z\d]{0,8})/,
    /(?<apiService>(?:custom\.|external\.)?metrics\.k8s\.io)/,
  ],
  relists: [...REQUEST, /cacher (?<resource>[a-z]{2,50}s)\b/, USER_AGENT],
  'watches-cut': [SERVER, ...REQUEST],
  'stream-use': [SERVER, ...REQUEST],
  'certificate-errors': [SERVER],
  'tunnel-errors': [regex`/(?:containerLogs|exec|attach|portForward)/(?<namespace>${DNS_LABEL})/(?<pod>${DNS_NAME})`],
  'list-errors': REQUEST,
  'size-errors': [
    regex`(?:(?<resource>CustomResourceDefinition|ConfigMap|Secret)[\w.]{0,21} )?"(?<object>${DNS_NAME})" is invalid`,
    regex`(?:resource|object|configmap|secret) "?(?:(?<namespace>${DNS_LABEL})/)?(?<object>${DNS_NAME})"?: (?:etcdserver|rpc error|Request entity)`,
    ...REQUEST,
  ],
  'version-errors': REQUEST,
  'stale-cache-errors': [/resource"?[:=] ?"(?<resource>[a-z][a-z\d.-]{1,120})"/],
  'watcher-errors': [/resource"?[:=] ?"(?<resource>[a-z][a-z\d.-]{1,120})"/i, ...REQUEST],
  'encryption-errors': REQUEST,
  'cache-errors': REQUEST,
  'exec-errors': [
    regex`(?:exec|line \d{1,6}:|sh:(?: \d{1,6}:)?|spawn) "?(?<file>${PATH})"?(?::| ENOEXEC)`,
    regex`exec format error: ["'](?<file>${PATH})`,
    regex`(?<file>${PATH}): (?:line )?\d{1,6}:`,
    regex`pod="(?<namespace>${DNS_LABEL})/(?<pod>${DNS_NAME})"`,
  ],
  'lease-errors': [regex`/namespaces/(?<namespace>${DNS_LABEL})/leases/(?<lease>${DNS_NAME})`],
};

/** Troubles that are counted apart for each name of one kind. */
export const COUNTED_BY: Partial<Record<Trouble, NameKind>> = {
  'webhook-timeout': 'webhook',
  'webhook-unreachable': 'webhook',
  'webhook-delay': 'webhook',
  'conversion-failed': 'definition',
  'apiservice-unavailable': 'apiService',
  'lease-lost': 'lease',
  'out-of-memory': 'component',
  'listed-again': 'resource',
  'large-range': 'resource',
  'watcher-dropped': 'resource',
  forbidden: 'user',
  conflict: 'object',
};

/** Logs leave out the group of a built-in kind, and the live checks' ids have it. */
const GROUPS: readonly [RegExp, string][] = [
  [/^(?:deployments|replicasets|statefulsets|daemonsets)$/, 'apps'],
  [/^(?:cron)?jobs$/, 'batch'],
  [/^leases$/, 'coordination.k8s.io'],
  [/^endpointslices$/, 'discovery.k8s.io'],
  [/^(?:ingresses|networkpolicies)$/, 'networking.k8s.io'],
];

function pluralOf(kind: string): string {
  const word = kind.toLowerCase().replaceAll('_', '');
  if (word.endsWith('ss')) return `${word}es`;
  if (word.endsWith('s')) return word;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

const SPELLINGS: Partial<Record<NameKind, (written: string) => string>> = {
  resource(written) {
    // etcd's keys have the group first, and an old name for nodes.
    if (written.includes('.')) return written.split('/').reverse().join('.');
    if (written === 'minions') return 'nodes';
    const plural = pluralOf(written);
    const group = GROUPS.find(([plurals]) => plurals.test(plural))?.[1];
    return group ? `${plural}.${group}` : plural;
  },
  component: (written) => written.replace(/^kube-controller$/, 'kube-controller-manager'),
  definition: (written) => `${pluralOf(written.replace(/.*kind=/i, ''))}.${written.split('/')[0]}`,
  apiService(written) {
    const [group, version] = written.split('/');
    if (version) return `${version}.${group}`;
    return /^v\d/.test(written) ? written : `v1beta1.${written}`;
  },
  server: (written) => written.replace("', port=", ':'),
};

/** The live checks' spelling of what logs write in several ways, such as `pods` for `*v1.Pod`. */
export function tidyName(kind: NameKind, written: string): string {
  const name = detach(quoteBriefly(written, 253));
  return SPELLINGS[kind]?.(name) ?? name;
}

/** A copy. A slice would keep the whole of its line in memory. */
export function detach(text: string): string {
  return Buffer.from(text).toString();
}
