import { expect, it } from 'vitest';
import { makePlan } from '../../../src/clean/make-plan.ts';
import { SharedLists } from '../../../src/kube/lists/shared-lists.ts';
import { clientOf, status } from '../kube/fake-server.ts';

const SECRETS = { name: 'secrets', kind: 'Secret', namespaced: true, verbs: ['list', 'watch', 'create'] };
const DAY = 86_400;
const NOW = Date.parse('2021-06-01T00:00:00Z');
const daysAgo = (days) => new Date(NOW - days * DAY * 1000).toISOString();

const object = (name, metadata = {}, fields = {}) => ({
  metadata: { namespace: 'shop', name, uid: name, resourceVersion: '1', ...metadata },
  ...fields,
});
const ownedBy = (name, kind = 'Job') => ({ ownerReferences: [{ apiVersion: 'batch/v1', kind, name, uid: name }] });
const configMap = (name, days = 9, metadata = {}) =>
  object(name, { creationTimestamp: daysAgo(99), managedFields: [{ time: daysAgo(days) }], ...metadata });
const job = (name, days = 9, metadata = {}, type = 'Complete') =>
  object(name, metadata, {
    spec: { template: {} },
    status: { conditions: [{ type, status: 'True', lastTransitionTime: daysAgo(days) }] },
  });
const pod = (name, phase, metadata = {}, mounts = []) =>
  object(name, metadata, {
    spec: { containers: [], volumes: mounts.map((one) => ({ configMap: { name: one } })) },
    status: { phase },
  });

/** `cluster` has the items, or a failure, by plural. The server's clock is years behind this machine's. */
async function plan(kind, cluster, changes = {}, serverVersion = 'v1.34.3') {
  const { client } = await clientOf(({ pathname }) => {
    if (pathname === '/api/v1') return { body: { resources: [SECRETS] } };
    const items = cluster[pathname.split('/').at(-1)] ?? [];
    return items.code ? items : { headers: { date: new Date(NOW).toUTCString() }, body: { metadata: {}, items } };
  });
  const context = { client, lists: new SharedLists(client, null), namespace: null, serverVersion, progress() {} };
  const criteria = { kind, namespace: null, olderThanSeconds: DAY, selector: null, name: null, ...changes };
  const made = await makePlan(context, criteria);
  const reasons = Object.fromEntries(made.leftOut.map(({ name, reason }) => [name, reason]));
  return { ...made, names: made.targets.map(({ name }) => name), reasons };
}

it('plans a Job in the version that it saw, with all that the garbage collector would take', async () => {
  const { targets, complete } = await plan('jobs', {
    jobs: [job('export')],
    pods: [pod('run', 'Succeeded', ownedBy('export'), ['input']), pod('other', 'Succeeded')],
    configmaps: [
      configMap('input', 9, ownedBy('export')),
      configMap('output', 9, { ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: 'run', uid: 'run' }] }),
    ],
  });
  expect(complete).toBe(true);
  expect(targets).toMatchObject([
    {
      uid: 'export',
      resourceVersion: '1',
      pods: [{ name: 'run' }],
      configMaps: [{ name: 'input' }, { name: 'output' }],
    },
  ]);
  expect(Math.floor(targets[0].ageSeconds / DAY)).toBe(9);
});

it.each([
  [/more recently/, { jobs: [job('export', 0.9)] }],
  [/is running/, { jobs: [job('export', 9, {}, 'SuccessCriteriaMet')] }],
  [/--include-failed/, { jobs: [job('export', 9, {}, 'Failed')] }],
  [/apipressure\/keep/, { jobs: [job('export', 9, { annotations: { 'apipressure/keep': 'True' } })] }],
  [/already being deleted/, { jobs: [job('export', 9, { deletionTimestamp: daysAgo(1) })] }],
  [/of kind Workflow/, { jobs: [job('export', 9, ownedBy('flow', 'Workflow'))] }],
  [/its CronJob/, { jobs: [job('export', 9, ownedBy('nightly', 'CronJob'))], cronjobs: [object('nightly')] }],
  [/its CronJob/, { jobs: [job('export', 9, ownedBy('nightly', 'CronJob'))], cronjobs: status(403) }],
  [/has not finished/, { pods: [pod('run', 'Running', ownedBy('export'))] }],
  [/could not be listed/, { pods: status(403) }],
  [/could not be listed/, { secrets: status(400, { message: 'conversion webhook for v1 failed' }) }],
  [
    /Pod that is marked/,
    { pods: [pod('run', 'Failed', { ...ownedBy('export'), labels: { 'apipressure/keep': 'true' } })] },
  ],
  [/in use/, { configmaps: [configMap('input', 9, ownedBy('export'))], pods: [pod('web', 'Running', {}, ['input'])] }],
  [/not everything/, { configmaps: [configMap('input', 9, ownedBy('export'))], deployments: status(403) }],
])('leaves a Job out: %s', async (reason, cluster) => {
  const { names, reasons } = await plan('jobs', { jobs: [job('export')], ...cluster });
  expect([names, reasons]).toEqual([[], { export: expect.stringMatching(reason) }]);
});

it('takes a Job whose CronJob is gone, and a failed one when asked, among the names that were chosen', async () => {
  const jobs = [job('run-a', 9, ownedBy('nightly', 'CronJob')), job('run-b', 9, {}, 'Failed'), job('other')];
  expect(await plan('jobs', { jobs }, { includeFailed: true, name: 'run-?' })).toMatchObject({
    names: ['run-a', 'run-b'],
    leftOut: [],
  });
});

it('plans only the ConfigMaps that are orphaned and old enough', async () => {
  const { names, reasons } = await plan('configmaps', {
    configmaps: [
      configMap('old'),
      configMap('young', 0.9),
      configMap('used'),
      configMap('held'),
      configMap('aws-auth'),
      configMap('owned', 9, ownedBy('flow', 'Workflow')),
    ],
    pods: [pod('web', 'Running', {}, ['used']), pod('run', 'Succeeded', {}, ['held'])],
  });
  expect(names).toEqual(['old']);
  expect(reasons).toEqual({
    young: 'it was written more recently than --older-than',
    used: 'it is in use',
    held: 'a finished Job or pod holds it (clean jobs first)',
    'aws-auth': 'it has a well-known name',
    owned: 'it has a live owner',
  });
});

it.each(['pods', 'statefulsets', 'roles'])('plans no ConfigMap without the list of %s', async (plural) => {
  expect(await plan('configmaps', { configmaps: [configMap('old')], [plural]: status(403) })).toMatchObject({
    names: [],
    complete: false,
    notes: [expect.stringContaining(plural)],
  });
});

it.each([
  ['v1.24.3', ['first']],
  ['v1.25.0', ['first', 'last']],
])('on %s dates a write by its resource version only if it must', async (version, expected) => {
  const configmaps = [
    ['first', 9],
    ['second', 0],
    ['last', 9],
  ].map(([name, days], index) => configMap(name, days, { resourceVersion: `${index + 1}` }));
  expect((await plan('configmaps', { configmaps }, {}, version)).names).toEqual(expected);
});
