/**
 * Everything that an error or a log line can report, under the kind of fact that counts it.
 * A trouble says what happened. Only a diagnosis says how much that matters.
 */
const TROUBLES = {
  'etcd-latency': ['etcd-timeout', 'etcd-delay', 'slow-disk'],
  'etcd-space': ['quota-full', 'quota-alarm', 'disk-full'],
  'leader-errors': ['no-leader', 'leader-changed', 'election'],
  'etcd-failures': ['etcd-unreachable', 'etcd-damaged', 'peer-unreachable'],
  'etcd-limit-errors': ['etcd-rate-limited'],
  'compaction-errors': ['compaction-failed', 'sql-compaction-failed'],
  'descriptor-errors': ['no-descriptors', 'few-descriptors'],
  'connection-failed': ['no-kubeconfig', 'connection-refused', 'name-unresolved', 'no-route'],
  unanswered: ['request-timeout', 'handler-timeout'],
  'queue-use': ['throttled', 'queue-wait'],
  'client-waits': ['client-wait', 'lease-wait'],
  refusals: ['unauthenticated', 'forbidden'],
  'list-cost': ['large-range'],
  'webhook-calls': ['webhook-timeout', 'webhook-unreachable', 'webhook-delay'],
  'failed-conversion': ['conversion-failed'],
  'unavailable-apiservice': ['apiservice-unavailable'],
  relists: ['watch-expired', 'listed-again', 'storm-described'],
  rewrites: ['conflict'],
  'watches-cut': ['watch-reset', 'watch-closed', 'stream-reset', 'watch-silent', 'watch-broken', 'watch-ended'],
  'stream-use': ['no-streams'],
  'certificate-errors': ['certificate-expired', 'certificate-early', 'client-expired', 'kubelet-expired'],
  'oom-kills': ['out-of-memory'],
  'tunnel-errors': ['no-konnectivity', 'no-tunnel', 'tunnel-dropped'],
  'list-errors': ['list-over-limit', 'list-cut-off', 'continue-expired'],
  'size-errors': ['object-over-limit', 'annotations-over-limit', 'body-over-limit'],
  'version-errors': ['version-ahead'],
  'cache-errors': ['cache-not-synced', 'cache-forbidden', 'cache-kind-missing', 'mount-not-synced'],
  'encryption-errors': ['kms-failed', 'undecryptable'],
  'stale-cache-errors': ['cache-behind'],
  'watcher-errors': ['watcher-dropped'],
  'exec-errors': ['exec-format'],
  'lease-errors': ['lease-lost'],
  /** What a program went through. They date the troubles around them. */
  milestone: ['started', 'ready', 'stopping', 'exited'],
  /** These share words or a status code with a trouble above. No fact counts them. */
  lookalike: ['denied', 'eviction-blocked', 'cache-starting', 'late-write', 'harmless', 'unrelated'],
} as const;

export type TroubleKind = keyof typeof TROUBLES;

export type Trouble<Kind extends TroubleKind = TroubleKind> = (typeof TROUBLES)[Kind][number];

const KINDS = new Map<string, string>(
  Object.entries(TROUBLES).flatMap(([kind, troubles]) => troubles.map((trouble) => [trouble, kind] as const)),
);

export function kindOf(trouble: Trouble): TroubleKind {
  return KINDS.get(trouble) as TroubleKind;
}

/** What an error can name, and how that is called in a sentence. Patterns capture each in a group of that name. */
export const NAME_LABELS = {
  webhook: 'webhook',
  configuration: 'configuration',
  service: 'Service',
  apiService: 'APIService',
  lease: 'Lease',
  file: 'file',
  resource: 'resource',
  object: 'object',
  definition: 'CRD',
  component: 'component',
  namespace: 'namespace',
  pod: 'pod',
  user: 'user',
  userAgent: 'user agent',
  flowSchema: 'flow schema',
  priorityLevel: 'priority level',
  server: 'server',
  provider: 'KMS provider',
};

export type NameKind = keyof typeof NAME_LABELS;

export type Names = Partial<Record<NameKind, string>>;
