import { latency, request, times } from '../sources/audit/events.ts';

const OPERATOR = { user: 'system:serviceaccount:shop:operator', userAgent: 'operator/2.1' };
const WRITE = { verb: 'update', resource: 'configmaps' };

/** Twenty seconds of such requests, so many a second. */
const sent = (perSecond, fields) =>
  times(20 * perSecond, (index) => request({ ...OPERATOR, at: index / perSecond, ...fields }));
const failed = (message, fields = {}) => sent(1, { verb: 'create', code: 500, message, ...fields });
const callFailed = (why, fields = {}) =>
  failed(`Internal error occurred: failed calling webhook "quota.example.com": ${why}`, fields);
const briefWatches = sent(10, { verb: 'watch', query: 'watch=true' });

/** The events of an audit log, for each code. */
export const AUDIT = {
  'etcd-down': failed('etcdserver: corrupt cluster'),
  'etcd-full': failed('etcdserver: mvcc: database space exceeded'),
  'etcd-elections': failed('etcdserver: no leader'),
  'etcd-slow': failed('etcdserver: request timed out', { took: 7 }),
  'etcd-throttled': failed('rpc error: code = ResourceExhausted desc = etcdserver: throttle: too many requests'),
  'kms-down': failed('unable to transform key "/registry/secrets/shop/token": no matching prefix found', {
    verb: 'list',
    resource: 'secrets',
  }),
  'auth-slow': sent(1, { took: 1.6, annotations: latency({ total: '1.6s', authorization: '1.5s' }) }),
  'tunnel-down': failed('Get "https://192.0.2.7:10250/containerLogs/etl/one/main": No agent available', {
    verb: 'get',
    subresource: 'log',
  }),
  'webhook-unreachable': callFailed('connection refused'),
  'webhook-slow': callFailed('context deadline exceeded', { took: 10 }),
  'conversion-webhook-down': failed('conversion webhook for example.com/v1, Kind=Topic failed: connection refused', {
    verb: 'list',
    resource: 'topics',
    group: 'example.com',
  }),
  'list-too-large': failed('grpc: trying to send message larger than max (2200000000 vs. 2147483647)', {
    verb: 'list',
  }),
  'object-too-large': failed('etcdserver: request is too large'),
  'resource-version-too-large': failed('Timeout: Too large resource version: 900, current: 800', {
    verb: 'list',
    code: 504,
  }),
  'relist-storm': [...briefWatches, ...sent(10, { verb: 'list' })],
  'costly-lister': sent(1, { verb: 'list', took: 1 }),
  'write-conflict': [...sent(5, WRITE), ...sent(5, { ...WRITE, code: 409 })],
  'hot-writer': sent(5, WRITE),
  'event-flood': sent(20, { verb: 'create', resource: 'events' }),
  'watch-loop': briefWatches,
  'auth-flood': sent(20, { code: 403, message: 'pods "one" is forbidden: User "operator" cannot get resource "pods"' }),
  'request-flood': sent(60, { resource: 'configmaps' }),
  'apf-throttled': sent(1, { code: 429 }),
  'api-slow': sent(1, { ...WRITE, took: 3 }),
  'api-errors': sent(1, { ...WRITE, code: 500 }),
};
