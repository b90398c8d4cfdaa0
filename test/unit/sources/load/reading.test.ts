import { describe, expect, it } from 'vitest';
import { StartError } from '../../../../src/errors.ts';
import { parseQuota } from '../../../../src/sources/etcd-quota.ts';
import { parseDump } from '../../../../src/sources/load/live/queue-dump.ts';
import { fixture, judge, series, watchers } from './scrapes.ts';

describe('real scrapes of a storm, 4 s apart, with 80 pods in each list', () => {
  it.each(['1.20', '1.24', '1.34'])('read alike on %s', (version) => {
    const [before, after] = ['before', 'after'].map((end) => fixture(`storm-${version}-${end}`));
    const listsIn = (text) =>
      Number(/^apiserver_request_total.*scope="namespace".*verb="LIST".* (\d+)$/m.exec(text)[1]);
    const { data, verdicts } = judge(after, { before, seconds: 4 });
    const [pods] = data.resources;
    expect(verdicts[0]).toContain('relist-storm pods');
    expect(pods.listsPerSecond).toBe((listsIn(after) - listsIn(before)) / 4);
    if (version === '1.20') expect(pods.listedObjectsPerSecond).toBeNull();
    else expect(Math.abs(pods.listedObjectsPerSecond / pods.listsPerSecond - 80)).toBeLessThan(8);
    expect(data.priorityLevels).toMatchObject([{ name: 'workload-low', seats: 3 }]);
    expect(data.etcd.databaseBytes).toBeGreaterThan(0);
    expect(judge(after, { before: after }).data.requests).toEqual([]);
  });
});

it('never adds an old metric to its successor, or one etcd member to another', () => {
  const { data } = judge([
    watchers('pods', 7),
    series('apiserver_longrunning_gauge', { verb: 'WATCH', resource: 'pods' }, 7),
    series('apiserver_resource_objects', { group: 'batch', resource: 'jobs' }, 300),
    series('apiserver_storage_objects', { resource: 'jobs.batch' }, 300),
    ...['a', 'b'].map((endpoint) => series('etcd_db_total_size_in_bytes', { endpoint }, 5000)),
  ]);
  expect(data).toMatchObject({
    openWatches: 7,
    objects: [{ resource: 'jobs.batch', count: 300 }],
    etcd: { databaseBytes: 5000 },
  });
});

it('says so when the server failed to count objects', () => {
  const { data, notes } = judge([
    series('apiserver_resource_objects', { resource: 'pods' }, -1),
    series('apiserver_storage_objects', { resource: 'pods' }, -1),
  ]);
  expect(data.objects).toEqual([]);
  expect(notes).toContain('The API server failed to count the objects of 1 resource.');
});

describe('the Priority and Fairness dump', () => {
  it.each([
    ['1.20', 11, 11],
    ['1.34', 14, 11],
  ])('of %s gives its requests for resources, and which of them wait', (version, count, waiting) => {
    const requests = parseDump(fixture(`dump-requests-${version}`)).filter(({ resource }) => !resource.startsWith('/'));
    expect(new Set(requests.map(({ user, resource }) => `${user} ${resource}`))).toEqual(
      new Set(['system:serviceaccount:flink:flink-operator pods']),
    );
    expect([requests.length, requests.filter((request) => request.waiting).length]).toEqual([count, waiting]);
  });

  it('keeps a comma in a name, takes the group from the path, and skips what it cannot read', () => {
    const dump = `PriorityLevelName, UserName, Verb, APIPath, Name, Resource
      exempt, <none>, <none>, <none>, <none>, <none>
      global-default, CN=a,O=b, watch, /apis/batch/v1/jobs, one, jobs
      global-default, Doe, Jane, list, /api/v1/pods, , pods`;
    expect(parseDump(dump)).toMatchObject([{ user: 'CN=a,O=b', resource: 'jobs.batch', single: true }]);
    expect(parseDump('<html>Sign in</html>')).toEqual([]);
  });
});

describe('--etcd-quota', () => {
  it.each([
    ['8Gi', 8 * 1024 ** 3],
    ['2GiB', 2 * 1024 ** 3],
    ['1.5GB', 1.5e9],
    ['8589934592', 8589934592],
  ])('reads %s', (text, bytes) => expect(parseQuota(text)).toBe(bytes));

  it.each(['', '8', '-1Gi', 'lots', '8Gx', '0Gi'])('refuses "%s"', (text) => {
    expect(() => parseQuota(text)).toThrow(StartError);
  });
});
