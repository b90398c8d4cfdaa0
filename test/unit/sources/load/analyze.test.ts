import { describe, expect, it } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { histogram, judge, lists, NOW, requests, series, watchers } from './scrapes.ts';

const watches = (resource, count, seconds) => requests('WATCH', resource, [[count, seconds]]);
const streams = (scope, count) =>
  series('apiserver_watch_list_duration_seconds_count', { resource: 'configmaps', scope }, count);
const storm = [lists('pods', 100), watches('pods', 100, 0.01)];
const etcd = (samples, operation = 'update') =>
  histogram('etcd_request_duration_seconds', { operation, resource: 'leases' }, samples);
const level = (name, waits, rejected = 0, reason = 'queue-full') => [
  ...series('apiserver_flowcontrol_dispatched_requests_total', { priority_level: name }, waits[0][0]),
  ...series('apiserver_flowcontrol_current_limit_seats', { priority_level: name }, 20),
  ...series('apiserver_flowcontrol_rejected_requests_total', { priority_level: name, reason }, rejected),
  ...histogram('apiserver_flowcontrol_request_wait_duration_seconds', { priority_level: name }, waits),
];
const size = (bytes) => series('apiserver_storage_size_bytes', {}, bytes);
const objects = (resource, count) => series('apiserver_storage_objects', { resource }, count);
const own = (count, key, status, ms) => ({ own: Array(count).fill({ key, status, ms }) });
const reads = (plainMs, etcdMs, problem = null) =>
  Array(4)
    .fill([
      { path: '/version', reachesEtcd: false, ms: plainMs, problem: null },
      { path: '/readyz', reachesEtcd: true, ms: etcdMs, problem },
    ])
    .flat();
const unevenReads = (path, ...times) => ({
  metrics: NO_METRICS,
  reads: times.flatMap((ms) => [
    { path: '/version', reachesEtcd: false, ms: 5, problem: null },
    { path, reachesEtcd: true, ms, problem: null },
  ]),
});
const NO_METRICS = {
  state: null,
  window: null,
  problem: { kind: 'forbidden', message: 'missing permission: get /metrics' },
};
const FAILING = { ready: false, failing: ['etcd'], problem: null };
const SINGLE = { bytes: 500, returned: 1 };
const failingWrites = requests('PUT', 'leases', [[30, 0.01]], { code: '500' });
const server = (id, openWatches, ageSeconds = 86_400) => ({
  id,
  openWatches,
  processStart: NOW / 1000 - ageSeconds,
  residentBytes: 1e9,
  requestsPerSecond: 10,
  restarts: 0,
});
const GIB = 1024 ** 3;

const QUOTA = { name: 'quota.example.com', type: 'validating', operation: 'CREATE' };

/** With the buckets of Kubernetes 1.20. */
function webhookCalls(count, seconds) {
  const name = 'apiserver_admission_webhook_admission_duration_seconds';
  const bucket = (le) => series(`${name}_bucket`, { ...QUOTA, le }, seconds <= le ? count : 0);
  return [
    ...[0.005, 0.025, 0.1, 0.5, 2.5].map(bucket),
    series(`${name}_sum`, QUOTA, count * seconds),
    series(`${name}_count`, QUOTA, count),
  ];
}

const conversions = (succeeded) =>
  series('apiserver_crd_conversion_webhook_duration_seconds_count', { crd_name: 'topics.example.com', succeeded }, 4);

describe('the verdict on load', () => {
  it.each([
    ['lists with short watches', storm, {}, ['warning relist-storm pods']],
    ['very many of them', [lists('pods', 900), watches('pods', 900, 0.01)], {}, ['critical relist-storm pods']],
    ['a storm below a raised threshold', storm, { thresholds: { 'relist-storm': { warningListsPerSecond: 20 } } }, []],
    ['lists alone', lists('pods', 900), {}, ['warning costly-lister pods']],
    [
      'one informer that starts, beside two small lists',
      [lists('pods', 1, { bytes: 8e7, returned: 10_000, scope: 'cluster' }), lists('pods', 2, SINGLE)],
      {},
      [],
    ],
    [
      'a poller of 300 pods among 10,000',
      [lists('pods', 80, { bytes: 2e6, returned: 300 }), objects('pods', 10_000)],
      {},
      ['warning costly-lister pods'],
    ],
    [
      "a proxy's backend that fails",
      requests('GET', 'services', [[9, 0.01]], { subresource: 'proxy', code: '503' }),
      {},
      [],
    ],
    [
      'writes that fail while etcd counts no error',
      [failingWrites, etcd([[30, 0.003]]), series('etcd_requests_total', {}, 30)],
      {},
      ['critical api-errors PUT leases'],
    ],
    ['many small lists', lists('pods', 400, { bytes: 2000, returned: 1 }), {}, []],
    ['a flood of them', lists('pods', 900, { bytes: 2000, returned: 1 }), {}, ['warning request-flood list pods']],
    ['one pass in pages', [lists('pods', 60, { bytes: 2e6, returned: 500 }), objects('pods', 30_000)], {}, []],
    [
      'lists that compress well',
      lists('pods', 300, { bytes: 9000, returned: 1000 }),
      {},
      ['critical costly-lister pods'],
    ],
    ['lists beside watches that end after minutes', [lists('pods', 100), watches('pods', 150, 420)], {}, []],
    [
      'lists and short watches of different resources',
      [lists('pods', 100), watches('nodes', 100, 1)],
      {},
      ['warning watch-loop nodes'],
    ],
    ['a handful in a short window', [lists('pods', 5), watches('pods', 5, 0.01)], { seconds: 1 }, []],
    [
      'single-object churn',
      [lists('secrets', 300, SINGLE), watches('secrets', 300, 1), watchers('secrets', 0, 'resource')],
      {},
      [],
    ],
    [
      'single-object churn beside one full list',
      [
        lists('secrets', 300, SINGLE),
        lists('secrets', 1, { returned: 5000, scope: 'cluster' }),
        watches('secrets', 300, 1),
        watchers('secrets', 900, 'resource'),
      ],
      {},
      [],
    ],
    [
      'single-object churn beside a few selector scans',
      [
        lists('secrets', 300, SINGLE),
        lists('secrets', 2, { ...SINGLE, fetched: 5000, scope: 'cluster' }),
        watches('secrets', 300, 1),
        watchers('secrets', 900, 'resource'),
        objects('secrets', 5000),
      ],
      {},
      [],
    ],
    [
      'single-object churn beside a client that polls the collection',
      [
        lists('secrets', 300, SINGLE),
        lists('secrets', 100, { scope: 'cluster' }),
        watches('secrets', 300, 1),
        watchers('secrets', 900, 'resource'),
      ],
      {},
      ['warning costly-lister secrets'],
    ],
    [
      'small lists whose selector scans the collection',
      [
        lists('configmaps', 300, { ...SINGLE, fetched: 4000 }),
        watches('configmaps', 300, 1),
        watchers('configmaps', 900, 'resource'),
        objects('configmaps', 4000),
      ],
      {},
      ['warning relist-storm configmaps'],
    ],
    [
      'streaming lists',
      [
        watches('pods', 100, 2),
        series('apiserver_watch_list_duration_seconds_count', { resource: 'pods', scope: 'cluster' }, 100),
      ],
      {},
      ['warning relist-storm pods'],
    ],
    [
      'streaming lists of one object',
      [
        watches('pods', 100, 5),
        series('apiserver_watch_list_duration_seconds_count', { resource: 'pods', scope: 'resource' }, 100),
      ],
      {},
      [],
    ],
    [
      "kubelets' streaming watches of immutable ConfigMaps",
      [watches('configmaps', 300, 0.01), streams('resource', 300)],
      {},
      [],
    ],
    [
      'the same beside one informer that starts',
      [
        watches('configmaps', 300, 0.01),
        streams('resource', 300),
        streams('cluster', 1),
        series('apiserver_init_events_total', { resource: 'configmaps' }, 9000),
      ],
      {},
      [],
    ],
    [
      'the same beside a loop of watches',
      [watches('configmaps', 500, 0.01), streams('resource', 300)],
      {},
      ['warning watch-loop configmaps'],
    ],
    ["this run's own lists", [lists('pods', 100), watches('pods', 100, 5)], own(95, 'LIST pods', 200, 20), []],

    [
      'many watchers of a large resource',
      [watchers('pods', 500), objects('pods', 10_000)],
      {},
      ['info relist-risk pods'],
    ],
    ['many watchers of single objects', [watchers('secrets', 500, 'resource'), objects('secrets', 10_000)], {}, []],

    [
      '2% of writes over 1 s',
      requests('PUT', 'leases', [
        [490, 0.01],
        [10, 3],
      ]),
      {},
      ['warning api-slow PUT leases'],
    ],
    ['most writes over 1 s', requests('PUT', 'leases', [[10, 3]]), {}, ['critical api-slow PUT leases']],
    [
      '0.5% of writes over 1 s',
      requests('PUT', 'leases', [
        [1990, 0.01],
        [10, 3],
      ]),
      {},
      [],
    ],
    ['two slow writes', requests('PUT', 'leases', [[2, 3]]), {}, []],
    ['lists of 5 s', requests('LIST', 'pods', [[10, 5]]), {}, []],
    ['lists of 50 s', requests('LIST', 'pods', [[10, 50]]), {}, ['critical api-slow LIST pods']],
    ['deletions of collections in 5 s', requests('DELETE', 'pods', [[10, 5]], { scope: 'namespace' }), {}, []],
    ['followed logs', requests('GET', 'pods', [[10, 50]], { subresource: 'log' }), {}, []],
    ['writes slowed by a webhook', requests('POST', 'pods', [[10, 5]], { sli: [[10, 0.01]] }), {}, []],
    [
      'the same before the SLI histogram',
      [requests('POST', 'pods', [[10, 5]], { sli: null }), webhookCalls(10, 4.9)],
      {},
      ['warning webhook-slow quota.example.com'],
    ],
    [
      'a webhook that takes 1.5 s, between two buckets',
      webhookCalls(10, 1.5),
      {},
      ['warning webhook-slow quota.example.com'],
    ],
    ['a webhook that takes 0.7 s, between the same two', webhookCalls(10, 0.7), {}, []],
    ['one call of 12 s to a webhook', webhookCalls(1, 12), {}, ['critical webhook-slow quota.example.com']],
    ['one call of 2 s to a webhook', webhookCalls(1, 2), {}, []],
    ['conversions that fail', conversions('false'), {}, ['critical conversion-webhook-down topics.example.com']],
    ['conversions that succeed', conversions('true'), {}, []],
    [
      'slow writes before the SLI histogram',
      requests('POST', 'pods', [[10, 5]], { sli: null }),
      {},
      ['critical api-slow POST pods'],
    ],
    ['slow dry runs', requests('POST', 'pods', [[10, 5]], { sli: null, dry_run: 'All' }), {}, []],
    ["this run's own slow reads", requests('GET', 'namespaces', [[6, 2]]), own(4, 'GET namespaces', 200, 2000), []],

    ['requests that never wait', level('system', [[500, 0]]), {}, []],
    ['long waits', level('workload-low', [[100, 2]]), {}, ['warning apf-throttled workload-low']],
    ['a few rejections', level('workload-low', [[500, 0]], 3), {}, ['warning apf-throttled workload-low']],
    ['many rejections', level('workload-low', [[500, 0]], 300), {}, ['critical apf-throttled workload-low']],
    ['a rejected lease', level('leader-election', [[500, 0]], 1), {}, ['critical apf-throttled leader-election']],
    ['clients that gave up', level('workload-low', [[500, 0]], 3, 'cancelled'), {}, []],
    ["this run's own rejections", level('workload-low', [[500, 0]], 2), own(2, 'GET /version', 429, 1), []],
    [
      'rejections with Priority and Fairness off',
      series('apiserver_request_terminations_total', { verb: 'LIST', resource: 'pods', code: '429' }, 30),
      {},
      ['critical apf-throttled max-requests-inflight'],
    ],

    [
      'a quick etcd with one hiccup',
      etcd([
        [20, 0.003],
        [2, 2],
      ]),
      {},
      [],
    ],
    ['an etcd of 300 ms', etcd([[4, 0.3]]), {}, ['warning etcd-slow etcd']],
    ['an etcd of 2 s', etcd([[40, 2]]), {}, ['critical etcd-slow etcd']],
    [
      'an etcd that stalls at times',
      etcd([
        [500, 0.003],
        [20, 2],
      ]),
      {},
      ['warning etcd-slow etcd'],
    ],
    ['large lists from etcd', etcd([[40, 2]], 'list'), {}, []],
    [
      'an etcd that never answers',
      [],
      { reads: reads(5, 5000, { kind: 'timeout', message: 'no reply' }) },
      ['critical etcd-slow etcd'],
    ],
    ['a slow /readyz, half from its cache', [], unevenReads('/readyz', 2, 600, 2, 600), ['warning etcd-slow etcd']],
    ['one slow /readyz', [], unevenReads('/readyz', 2, 600, 2, 2), []],
    ['two slow reads of a namespace in four', [], unevenReads('/api/v1/namespaces/kube-public', 2, 600, 2, 600), []],
    ['a distant but healthy server', [], { metrics: NO_METRICS, reads: reads(400, 420) }, []],
    [
      'a server that is slow at everything',
      [],
      { metrics: NO_METRICS, reads: reads(2000, 2020) },
      ['warning api-slow GET /version'],
    ],

    ['a large database, quota unknown', size(6 * GIB), {}, ['info etcd-full etcd']],
    ['the same within its quota', size(6 * GIB), { quotaBytes: 8 * GIB }, []],
    ['near its quota', size(7 * GIB), { quotaBytes: 8 * GIB }, ['warning etcd-full etcd']],
    ['at its quota', size(7.9 * GIB), { quotaBytes: 8 * GIB }, ['critical etcd-full etcd']],
    ['writes that all fail in etcd', [failingWrites, etcd([[30, 0.003]])], {}, ['critical etcd-full etcd']],
    ['writes that fail before etcd', failingWrites, {}, ['critical api-errors PUT leases']],
    [
      'writes that a webhook fails, beside others that reach etcd',
      [
        failingWrites,
        etcd([[30, 0.003]]),
        webhookCalls(30, 0.002),
        series('apiserver_admission_webhook_rejection_count', { ...QUOTA, error_type: 'calling_webhook_error' }, 30),
      ],
      {},
      ['critical webhook-unreachable quota.example.com'],
    ],
    [
      'a file at the quota on EKS',
      size(7.9 * GIB),
      { quotaBytes: 8 * GIB, version: 'v1.31.2-eks-7f9249a' },
      ['warning etcd-full etcd'],
    ],
    [
      '1.5 MB of 1,200 ConfigMaps',
      [
        objects('configmaps', 1200),
        series('apiserver_resource_size_estimate_bytes', { resource: 'configmaps' }, 1.47e6),
      ],
      {},
      [],
    ],
    [
      'one server with all the watches',
      [],
      { metrics: { servers: [server('a', 5000), server('b', 60)] } },
      ['warning apiserver-imbalance a'],
    ],
    ['two that share them', [], { metrics: { servers: [server('a', 5000), server('b', 3000)] } }, []],
    [
      'one that started lately',
      [],
      { metrics: { servers: [server('a', 60, 120), server('b', 60)] } },
      ['info apiserver-restarted a'],
    ],
    [
      'a reply that says so',
      [],
      { reads: reads(5, 5, { kind: 'server', message: 'etcdserver: mvcc: database space exceeded' }) },
      ['critical etcd-full etcd'],
    ],

    ['a failing /readyz', [], { readinessAfter: FAILING }, ['critical api-not-ready https://api.example.com']],
    ['one that recovered', [], { readinessBefore: FAILING }, ['warning api-not-ready https://api.example.com']],
    [
      'counts around their limits',
      [objects('jobs.batch', 150_001), objects('events', 900_000), objects('services', 12_000), objects('pods', -1)],
      {},
      ['warning object-count-high jobs.batch', 'warning object-count-high services'],
    ],
  ])('%s', (_name, lines, more, expected) => {
    expect(judge(lines, more).verdicts).toEqual(expected);
  });

  it('gives a percentile only from 100 requests', () => {
    const { data } = judge([
      requests('GET', 'pods', [[99, 0.02]]),
      requests('GET', 'nodes', [
        [198, 0.02],
        [2, 0.3],
      ]),
    ]);
    expect(data.requests.map(({ resource, p99Ms }) => [resource, p99Ms])).toEqual([
      ['nodes', 25],
      ['pods', null],
    ]);
  });

  it('shows the arithmetic of a relist risk', () => {
    const { findings } = judge([
      watchers('pods', 500),
      watchers('pods', 16, 'resource'),
      objects('pods', 10_000),
      series('apiserver_resource_size_estimate_bytes', { resource: 'pods' }, 10_000 * 4000),
    ]);
    expect(findings[0].measure.value).toBe(500 * 10_000 * 4000);
    expect(findings[0].evidence.join()).toMatch(/500 open watches.*40\.0 MB a list.*10,000 objects.*4\.0 kB each/);
  });

  it('says how long an APIService has been down', () => {
    const down = {
      name: 'v1.x.example.com',
      service: { namespace: 'x', name: 'api' },
      reason: 'MissingEndpoints',
      message: null,
    };
    const unavailable = [{ ...down, since: new Date(NOW - 600_000).toISOString() }];
    const [finding] = judge([], { apiServices: { unavailable, problem: null } }).findings;
    expect(finding.summary).toContain('10 min (MissingEndpoints)');
    expect(finding.fixes[0].command).toBe('kubectl --context prod -n x describe service api');
  });

  it.each([
    [{ servers: [server('a', 1)], serversExpected: 3 }, 'partial', 'Only 1 of 3'],
    [{ window: null }, 'partial', 'Other API servers answered'],
    [NO_METRICS, 'partial', 'missing permission: get /metrics'],
  ])('explains a broken window first: %j', (metrics, status, words) => {
    const outcome = judge(storm, { metrics });
    expect(outcome.status).toBe(status);
    expect(outcome.notes[0]).toContain(words);
    expect(outcome.findings.length).toBe(metrics.window === null ? 0 : 1);
  });
});

describe("a storm's users", () => {
  const seen = (user, count, more = {}) => ({
    user,
    requests: count,
    waiting: count,
    priorityLevel: 'workload-low',
    verb: 'list',
    resource: 'pods',
    single: false,
    ...more,
  });
  const stormBy = (sampled, version) =>
    judge(storm, { dump: { samples: 10, sampled, problem: null }, version }).findings[0];
  const manifestOf = ({ fixes }) =>
    parseAllDocuments(fixes[0].command.split('\n').slice(1, -1).join('\n')).map((document) => document.toJS());

  it('are in a storm at a low rate only while a queue holds them back', () => {
    const slow = [lists('pods', 12), watches('pods', 12, 4)];
    const verdicts = (waiting) =>
      judge(slow, { dump: { samples: 10, sampled: [seen('alice', 40, { waiting })], problem: null } }).verdicts;
    expect(verdicts(40)).toEqual(['warning relist-storm pods']);
    expect(verdicts(0)).toEqual([]);
  });

  it('leaves bystanders out, and quotes any name safely', () => {
    const odd = 'CN=o\'neil,O="ops" $(id)';
    const finding = stormBy([
      seen(odd, 40),
      seen('passer-by', 3),
      seen('other', 90, { resource: 'nodes' }),
      seen('kubelet', 90, { single: true }),
    ]);
    expect(finding.summary).not.toMatch(/passer-by|other|kubelet/);
    expect(finding.fixes[0].command).toMatch(/^kubectl --context prod apply -f - <<'EOF'\n/);
    const [, schema] = manifestOf(finding);
    expect(schema.metadata.name).toMatch(/^[a-z0-9-]+$/);
    expect(schema.spec.rules[0].subjects).toEqual([{ kind: 'User', user: { name: odd } }]);
  });

  it.each([
    ['v1.22.17', 'v1beta1', 'assuredConcurrencyShares'],
    ['v1.25.0', 'v1beta2', 'assuredConcurrencyShares'],
    ['v1.28.3-eks-1', 'v1beta3', 'nominalConcurrencyShares'],
    [null, 'v1', 'nominalConcurrencyShares'],
  ])('writes the FlowSchema for %s', (version, apiVersion, shares) => {
    const [priorityLevel] = manifestOf(stormBy([seen('alice', 40)], version));
    expect(priorityLevel.apiVersion).toBe(`flowcontrol.apiserver.k8s.io/${apiVersion}`);
    expect(priorityLevel.spec.limited[shares]).toBe(version ? 1 : 0);
  });

  it.each([
    ['nobody', [], 'apipressure audit'],
    ['a single sighting', [seen('alice', 1)], 'apipressure audit'],
    ['the control plane', [seen('system:kube-controller-manager', 40)], 'apipressure audit'],
    ['an exempt user', [seen('admin', 40, { priorityLevel: 'exempt' })], 'nothing can slow it'],
  ])('offers no FlowSchema for %s', (_name, sampled, words) => {
    const { fixes } = stormBy(sampled);
    expect(JSON.stringify(fixes[0])).toContain(words);
    expect(fixes.at(-1).description).toMatch(/jitter.*bookmarks.*page/);
  });
});

it.each([
  ['that its Lease tells of', { serversExpected: 2 }],
  ['whose reading failed', { problem: { kind: 'timeout', message: 'no reply' } }],
])('is partial without an API server %s', (_name, known) => {
  const { status, notes } = judge([], { metrics: { servers: [server('a', 10)], ...known } });
  expect([status, notes[0]]).toEqual(['partial', expect.stringContaining('Only 1 of 2')]);
});
