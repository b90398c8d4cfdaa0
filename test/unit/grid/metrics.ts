import { histogram, lists, requests, series, watchers } from '../sources/load/scrapes.ts';

const QUOTA = { name: 'quota.example.com', type: 'validating', operation: 'CREATE' };

const objects = (resource, count) => series('apiserver_storage_objects', { resource }, count);
const webhookCalls = (count, seconds) =>
  histogram('apiserver_admission_webhook_admission_duration_seconds', QUOTA, [[count, seconds]]);
const etcdWrites = (count, seconds) =>
  histogram('etcd_request_duration_seconds', { operation: 'update', resource: 'configmaps' }, [[count, seconds]]);
const writes = (count, code = '200', seconds = 0.01) => requests('PUT', 'configmaps', [[count, seconds]], { code });
const briefWatches = requests('WATCH', 'pods', [[100, 0.01]]);

/**
 * Ten seconds of an API server, for each code. Each is read live, from files and from Prometheus.
 * - `lines`: the series that grew from nothing, and the gauges.
 * - `second`: another server, with its `lines` and its `ageSeconds`.
 * - `live`: what else a live run observes.
 */
export const METRICS = {
  'etcd-full': { lines: [writes(30, '500'), etcdWrites(30, 0.003)] },
  'etcd-slow': { lines: etcdWrites(40, 2) },
  'kms-down': {
    lines: [
      series(
        'apiserver_envelope_encryption_kms_operations_latency_seconds_count',
        { provider_name: 'vault', grpc_status_code: 'Unavailable' },
        4,
      ),
      series(
        'apiserver_storage_transformation_operations_total',
        { transformation_type: 'to_storage', status: 'unknown-non-grpc' },
        12,
      ),
    ],
  },
  'auth-slow': { lines: histogram('authorization_duration_seconds', { result: 'allowed' }, [[20, 1.5]]) },
  'admission-policy-slow': {
    lines: [
      writes(10, '200', 0.35),
      histogram('apiserver_admission_controller_admission_duration_seconds', { name: 'ValidatingAdmissionPolicy' }, [
        [10, 0.33],
      ]),
    ],
    live: {
      policies: [{ name: 'unique-values', rules: [{ apiGroups: [''], resources: ['configmaps'], operations: ['*'] }] }],
    },
  },
  'watch-cache-stale': {
    lines: [
      histogram('apiserver_watch_cache_read_wait_seconds', { resource: 'pods' }, [[6, 3]]),
      series('apiserver_watch_cache_consistent_read_total', { resource: 'pods', fallback: 'true' }, 6),
    ],
  },
  'slow-watcher': {
    lines: [watchers('pods', 40), series('apiserver_terminated_watchers_total', { resource: 'pods' }, 8)],
  },
  'webhook-unreachable': {
    lines: [
      webhookCalls(30, 0.002),
      series('apiserver_admission_webhook_rejection_count', { ...QUOTA, error_type: 'calling_webhook_error' }, 30),
    ],
  },
  'webhook-slow': { lines: webhookCalls(3, 12) },
  'conversion-webhook-down': {
    lines: series(
      'apiserver_crd_conversion_webhook_duration_seconds_count',
      { crd_name: 'topics.example.com', succeeded: 'false' },
      4,
    ),
  },
  'relist-storm': { lines: [lists('pods', 100), briefWatches] },
  'costly-lister': { lines: lists('pods', 900) },
  'write-conflict': {
    lines: [
      writes(50),
      series('apiserver_request_total', { verb: 'PUT', resource: 'configmaps', scope: 'resource', code: '409' }, 50),
    ],
  },
  'hot-writer': { lines: [writes(100), objects('configmaps', 20)] },
  'event-flood': { lines: requests('POST', 'events', [[400, 0.01]], { code: '201' }) },
  'watch-loop': { lines: briefWatches },
  'watch-fanout': {
    lines: [
      watchers('configmaps', 900),
      series('apiserver_storage_events_received_total', { resource: 'configmaps' }, 10),
      series('apiserver_watch_events_total', { resource: 'configmaps' }, 9000),
    ],
  },
  'auth-flood': { lines: series('authentication_attempts', { result: 'error' }, 2500) },
  'request-flood': { lines: requests('GET', 'configmaps', [[4000, 0.001]]) },
  'apf-throttled': {
    lines: [
      series('apiserver_flowcontrol_dispatched_requests_total', { priority_level: 'workload-low' }, 500),
      series(
        'apiserver_flowcontrol_rejected_requests_total',
        { priority_level: 'workload-low', reason: 'queue-full' },
        300,
      ),
    ],
  },
  'api-slow': { lines: writes(10, '200', 3) },
  'api-errors': { lines: writes(30, '500') },
  'apiserver-restarted': { lines: [], second: { lines: [], ageSeconds: 120 } },
  'apiservice-down': {
    lines: series('aggregator_unavailable_apiservice', { name: 'v1beta1.metrics.k8s.io' }, 1),
    live: {
      apiServices: {
        problem: null,
        unavailable: [
          {
            name: 'v1beta1.metrics.k8s.io',
            service: { namespace: 'kube-system', name: 'metrics-server' },
            reason: 'MissingEndpoints',
            message: null,
            since: '2026-01-05T09:50:00Z',
          },
        ],
      },
    },
  },
  'object-count-high': { lines: objects('jobs.batch', 200_000) },
  'apiserver-imbalance': { lines: watchers('pods', 5000), second: { lines: watchers('pods', 60) } },
  'relist-risk': { lines: [watchers('pods', 500), objects('pods', 10_000)] },
};

export const LIVE_ONLY = {
  'node-heartbeats-late': {
    lines: [],
    live: {
      heartbeats: [45, 44, 42, 25, 6, 2].map((silentSeconds, index) => ({ name: `node-${index}`, silentSeconds })),
    },
  },
  'api-not-ready': { lines: [], live: { readinessAfter: { ready: false, failing: ['etcd'], problem: null } } },
  'throttle-left-over': { lines: [], live: { ownLimits: ['apipressure-limit-operator'] } },
};

export const PROMETHEUS_ONLY = {
  'api-unreachable': { lines: [], up: 0 },
};
