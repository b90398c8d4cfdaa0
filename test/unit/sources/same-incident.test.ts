import { expect, it } from 'vitest';
import { audit, request, timeAt, times } from './audit/events.ts';
import { explain } from './logs/explain-text.ts';

const CALL = 'Post "https://quota.quota-system.svc:443/validate?timeout=10s": dial tcp 192.0.2.9:443: i/o timeout';

it.each([
  [
    'webhook-unreachable',
    `Internal error occurred: failed calling webhook "quota.example.com": failed to call webhook: ${CALL}`,
  ],
  ['etcd-full', 'etcdserver: mvcc: database space exceeded'],
  ['etcd-slow', 'etcdserver: request timed out'],
])('gives %s the same id, severity and fixes from an audit log and from a client', async (code, message) => {
  const events = times(5, (at) => request({ at, verb: 'create', took: 10, code: 500, message }));
  const lines = times(5, (at) => `${timeAt(at)} Post "https://192.0.2.1/api/v1/namespaces/etl/pods": ${message}\n`);
  const [fromAudit, fromClient] = [await audit([events]), await explain(lines.join(''))].map(({ findings }) => {
    const { code, id, severity, fixes } = findings[0];
    return { code, id, severity, fixes };
  });
  expect(fromAudit).toMatchObject({ code, severity: 'critical' });
  expect(fromClient).toEqual(fromAudit);
});

const DENIAL = 'admission webhook "quota.example.com" denied the request: Too many requests, please try again later';

it.each([
  ['one timeout by itself', 1, 0, 500, 'etcdserver: request timed out', ['warning etcd-slow/etcd']],
  ['one timeout in an hour', 1, 3600, 500, 'etcdserver: request timed out', []],
  ['no leader', 40, 0, 500, 'etcdserver: no leader', ['critical etcd-elections/etcd']],
  ['a denial with 429', 40, 0, 429, DENIAL, []],
])('judges %s alike in an audit log and in a client log', async (_name, count, quiet, code, message, expected) => {
  const events = [
    ...times(count, (at) => request({ at, verb: 'create', code, message })),
    ...times(quiet, (at) => request({ at: at + count, verb: 'get' })),
  ];
  const lines = [
    ...times(count, (at) => `${timeAt(at)} Post "https://192.0.2.1/api/v1/namespaces/etl/pods": ${message}\n`),
    ...times(quiet, (at) => `${timeAt(at + count)} synced\n`),
  ];
  for (const { findings } of [await explain(lines.join('')), await audit([events])])
    expect(findings.map(({ severity, id }) => `${severity} ${id}`)).toEqual(expected);
});

it('gives a full disk under etcd other advice than a full quota', async () => {
  const { findings } = await explain(
    'failed to save Raft hard state: write member/wal/0.tmp: no space left on device\n',
  );
  expect(findings).toMatchObject([{ id: 'etcd-full/etcd', summary: 'The disk under etcd has no space left.' }]);
  expect(JSON.stringify(findings[0].fixes)).not.toMatch(/etcdctl/);
});
