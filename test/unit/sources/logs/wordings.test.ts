import { expect, it } from 'vitest';
import { explain } from './explain-text.ts';
import { eachSecond, klog } from './lines.ts';

const LIMITER = 'error retrieving resource lock a/b: client rate limiter Wait returned an error:';
const TIMEOUT = 'apiserver was unable to write a JSON response: http: Handler timeout';
const FORBIDDEN = 'pods is forbidden: User "system:kube-scheduler" cannot list resource "pods" in API group ""';

it.each([
  ['none', TIMEOUT],
  ['kms-down', 'failed to perform status section of the healthz check for KMS Provider vault, error: rpc error'],
  ['kms-down', 'Internal error occurred: failed to decrypt DEK, error: rpc error: code = DeadlineExceeded'],
  ['kms-down', 'Error from server (InternalError): no matching key was found for the provided AES transformer'],
  ['none', 'Unable to transform key to KeySpec: RSAPublicKeySpec'],
  ['etcd-compaction-stalled', 'etcd: endpoint ([https://192.0.2.2:2379]) compact failed: rpc error: code = Internal'],
  ['none', 'etcd: endpoint ([https://192.0.2.2:2379]) compact failed: mvcc: required revision has been compacted'],
  ['none', 'Step compact failed: the context is too long'],
  ['file-limit', 'etcdserver: 80% of the file descriptor limit is used [used = 974, limit = 1024]'],
  ['file-limit', 'Get "https://192.0.2.1:6443/api/v1/pods": dial tcp 192.0.2.1:6443: socket: too many open files'],
  ['none', 'http: Accept error: accept tcp [::]:8080: accept4: too many open files; retrying in 1s'],
  ['none', 'kubelet: failed to create fsnotify watcher: too many open files'],
  ['slow-watcher', 'Forcing watcher close due to unresponsiveness: *core.Endpoints'],
  ['list-too-large', 'Error from server: grpc: trying to send message larger than max (60000000 vs. 52428800)'],
  ['cache-sync-timeout', 'controller: informer failed to sync'],
  ['cache-sync-timeout', 'failed to sync *v1.Ingress: context deadline exceeded'],
  ['cache-sync-timeout', 'timed out while waiting for the pod informer to sync'],
  ['client-throttled', `${LIMITER} rate: Wait(n=1) would exceed context deadline`],
  ['none', `${LIMITER} context deadline exceeded`],
])('gives %s for: %s', async (answer, message) => {
  expect((await explain(klog(0, message))).answer).toBe(answer);
});

it("puts a client's own rate limit before the Lease that it lost", async () => {
  const waited = klog(0, `${LIMITER} rate: Wait(n=1) would exceed context deadline`);
  const { findings } = await explain(waited + klog(1, 'leader election lost'));
  expect(findings).toMatchObject([{ code: 'client-throttled' }, { causedBy: 'client-throttled/this client' }]);
});

it('tells a client that hangs up from a server that runs out of time', async () => {
  const after = async (error: string) =>
    (await explain(klog(0, `received an error: ${error}`) + klog(0, TIMEOUT))).findings;
  expect(await after('context canceled')).toEqual([]);
  expect(await after('context deadline exceeded')).toMatchObject([
    { code: 'apiserver-unresponsive', severity: 'warning' },
  ]);
});

it('takes 403s for a loop only where they go on', async () => {
  expect((await explain(eachSecond(12, (at) => klog(at / 10, FORBIDDEN)))).answer).toBe('none');
  expect((await explain(eachSecond(12, (at) => klog(at, FORBIDDEN)))).answer).toBe('auth-flood');
});

it.each([
  ['{"msg":"apply request took too long","took":"2.5s"}', 'apply request took too long, took: 2.5s'],
  ['Trace[1]: ---"Transaction committed" 3022ms (22:41:08.300)', '"Transaction committed" 3022ms'],
])('quotes %s without scraps of its syntax', async (line, quote) => {
  expect((await explain(`${line}\n`)).findings[0].evidence[0]).toBe(`line 1: ${quote}`);
});

it("does not take the filling of the server's own caches for a storm", async () => {
  const listing = (reflector: string) =>
    eachSecond(4, (at) => klog(at, `"Listing and watching" type="*core.ServiceAccount" reflector="${reflector}"`));
  expect((await explain(listing('storage/cacher.go:/serviceaccounts'))).answer).toBe('none');
  expect((await explain(listing('informers/factory.go:160'))).answer).toBe('relist-storm');
});

it('puts a slow store before the handler timeouts that it causes', async () => {
  const trace =
    'Trace[1]: "GuaranteedUpdate etcd3" type:*core.Endpoints (04-Mar-2026 09:59:50.036) (total time: 9964ms):';
  expect((await explain(klog(0, trace) + klog(0, TIMEOUT))).answer).toBe('etcd-slow');
});

it('takes an excerpt of 401s for a loop, however short', async () => {
  const refused = klog(0, '"Unable to authenticate the request" err="invalid bearer token"');
  expect((await explain(refused.repeat(8))).findings).toMatchObject([
    { severity: 'warning', summary: 'Someone gets 401 Unauthorized 8 times.' },
  ]);
});
