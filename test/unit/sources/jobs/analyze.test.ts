import { expect, it } from 'vitest';
import { thresholdsWith } from '../../../../src/diagnoses/list.ts';
import { jobsCheck } from '../../../../src/sources/jobs/check.ts';
import { NodeWatches } from '../../../../src/sources/jobs/node-watches.ts';
import { analyzeStored, contextWith, DAY, forbidden, NOW, numbered } from '../../inventory/samples.ts';

const jobs = (count, fields = {}) =>
  numbered(count, (run) => ({
    namespace: 'reports',
    name: `export-${run}`,
    state: 'complete',
    finishedAt: NOW - 2 * DAY,
    pods: 1,
    ...(typeof fields === 'function' ? fields(run) : fields),
  }));
const analyze = (survey, context?) =>
  analyzeStored(
    jobsCheck,
    { survey: { jobs: [], strayPods: [], nodes: [], streamLimit: 250, gaps: {}, ...survey } },
    context,
  );
const cronJob = (complete, name = 'nightly') => ({ kind: 'CronJob', name, historyLimits: { complete, failed: 1 } });
const fixesOf = ({ findings }) =>
  findings[0].fixes.map(({ description, command }) => `${description} ${command}`).join('\n');

it.each([
  ['no Jobs', [], 0, undefined],
  ['249 unreaped', jobs(249), 249, undefined],
  ['250 unreaped', jobs(250), 250, 'warning'],
  ['10,000 unreaped', jobs(10_000), 10_000, 'critical'],
  ['running Jobs', jobs(300, { state: 'running', finishedAt: undefined }), 0, undefined],
  ['a TTL that is yet to pass', jobs(300, { ttlSeconds: 3 * DAY }), 0, undefined],
  ['a TTL of 0 that has just passed', jobs(300, { ttlSeconds: 0, finishedAt: NOW - 5 }), 0, undefined],
  ['a TTL that passed long ago', jobs(300, { ttlSeconds: 60 }), 0, 'warning'],
  ['many tidy CronJobs', jobs(300, (run) => ({ owner: cronJob(3, `cron-${run % 100}`) })), 0, undefined],
  ['many owners of one Job each', jobs(300, (run) => ({ owner: { kind: 'Backup', name: `b${run}` } })), 0, undefined],
  ['one owner of them all', jobs(300, { owner: { kind: 'Pipeline', name: 'etl' } }), 300, 'warning'],
])('judges %s', (_what, records, unreaped, severity) => {
  const { status, data, findings } = analyze({ jobs: records });
  expect([status, data.unreaped, findings[0]?.severity]).toEqual(['complete', unreaped, severity]);
});

it.each([
  [{}, /clean jobs -n reports --context prod\n.*ttlSecondsAfterFinished/],
  [{ state: 'failed', finishedAt: NOW - 7200 }, /clean jobs -n reports --older-than 1h --include-failed/],
  [{ ttlSeconds: 60 }, /clean jobs.*\nThe TTL controller is stuck/],
  [{ owner: cronJob(1000) }, /^Lower the history limits.*patch cronjob nightly .* --dry-run=server$/],
  [{ owner: cronJob(3) }, /^CronJob nightly has more Jobs than its limits allow/],
  [{ owner: { kind: 'CronJob', name: 'nightly', gone: true } }, /clean jobs.*\nThe garbage collector is stuck/],
  [{ heldBy: 'example.test/hold' }, /^Repair the controller behind.* example\.test\/hold/],
])('gives the fix for %j', (fields, fix) => {
  expect(fixesOf(analyze({ jobs: jobs(300, fields) }))).toMatch(fix);
});

const unfinished = (count, fields = {}) =>
  jobs(count, { state: 'running', finishedAt: undefined, owner: { ...cronJob(3), isSuspended: false }, ...fields });

it.each([
  ['1,000 runs with ten Failed pods each', unfinished(1000, { failedPods: 10 }), 'critical'],
  ['300 runs that hang', unfinished(300), 'warning'],
  ['60 runs that overlap', unfinished(60), undefined],
  ['one large run with many Failed pods', unfinished(1, { failedPods: 500 }), undefined],
  ['runs that a queue holds back', unfinished(300, { state: 'suspended' }), undefined],
])('judges a CronJob with %s', (_what, records, severity) => {
  expect(analyze({ jobs: records }).findings[0]?.severity).toBe(severity);
});

it('names the CronJob, and suspends it only where the undo is known and the cluster can do without it', () => {
  const outcome = analyze({ jobs: unfinished(300, { failedPods: 2 }) });
  expect(outcome.findings[0].summary).toBe('CronJob reports/nightly has 300 unfinished Jobs, with 600 Failed pods.');
  expect(fixesOf(outcome)).toContain('patch cronjob nightly');
  for (const fields of [{ owner: cronJob(3) }, { namespace: 'kube-system' }])
    expect(fixesOf(analyze({ jobs: unfinished(300, fields) }))).not.toContain('patch');
});

it('suggests neither a TTL nor a clean-up for what Helm would run again', () => {
  const fixes = fixesOf(analyze({ jobs: jobs(300, { deployer: 'Helm' }) }));
  expect(fixes).toContain('Have Helm remove export-*');
  expect(fixes).not.toMatch(/ttl|clean jobs/i);
});

it('measures growth over the last week, and counts a shared ConfigMap once', () => {
  const hourly = jobs(720, (run) => ({ finishedAt: NOW - run * 3600, configMaps: ['shared', `own-${run}`] }));
  const { data } = analyze({ jobs: hourly });
  expect(data).toMatchObject({ growthPerDay: 24, configMaps: 721, pods: 720, oldestSeconds: 30 * DAY });
  expect(data.ages.map(({ count }) => count)).toEqual([0, 23, 144, 552, 1]);
});

it('takes its thresholds from the config', () => {
  const context = contextWith({
    thresholds: thresholdsWith({ 'jobs-piled-up': { warningCount: 2, criticalCount: 3 } }),
  });
  expect(analyze({ jobs: jobs(3) }, context).findings[0].measure).toEqual({ value: 3, unit: 'Jobs', threshold: 3 });
});

it.each([
  ['v1.12.1', 199, undefined],
  ['v1.12.1', 200, 'warning'],
  ['v1.13.4-gke.10', 251, 'critical'],
  ['v1.14.0', 900, undefined],
  ['v1.130.0', 900, undefined],
  [null, 900, undefined],
])('judges a kubelet %s with %i watches', (kubeletVersion, watches, severity) => {
  const node = {
    name: 'n1',
    kubeletVersion,
    configMaps: watches - 9,
    secrets: 9,
    ofFinishedPods: 0,
    mainNamespace: null,
  };
  expect(analyze({ nodes: [node] }).findings[0]?.severity).toBe(severity);
});

it("counts each of a node's ConfigMaps and Secrets once", () => {
  const watches = new NodeWatches();
  const volumes = [{ configMap: { name: 'same' } }, { secret: { secretName: 'same' } }];
  const add = (namespace, phase, spec) => watches.add({ metadata: { namespace }, status: { phase }, spec });
  add('a', 'Running', { nodeName: 'n1', volumes, imagePullSecrets: [{ name: 'pull' }] });
  add('a', 'Succeeded', { nodeName: 'n1', volumes });
  add('b', 'Failed', { nodeName: 'n1', volumes });
  add('c', 'Pending', { volumes });
  expect(watches.records()).toMatchObject([{ configMaps: 2, secrets: 3, ofFinishedPods: 2, mainNamespace: 'b' }]);
});

it('marks what it did not see', () => {
  const cut = { resource: 'jobs.batch', kind: 'timeout', reason: 'no reply in 30 s' };
  expect(analyze({ gaps: { jobs: forbidden('jobs.batch') } })).toMatchObject({ status: 'failed', data: null });
  const partial = analyze({ jobs: jobs(500), strayPods: null, gaps: { jobs: cut } });
  expect(partial).toMatchObject({ status: 'partial', data: { exact: false, strayPods: null } });
  expect(partial.findings[0].summary).toMatch(/^At least 500 /);
  const blind = analyze({ jobs: jobs(500), gaps: { pods: forbidden('pods') } });
  expect(blind).toMatchObject({
    status: 'complete',
    notes: [expect.stringContaining('list pods')],
    data: { pods: null },
  });
  expect(blind.findings[0].evidence.join()).not.toContain('no kubelet');
  expect(analyzeStored(jobsCheck, { counted: { value: { count: 7, exact: true } } })).toMatchObject({
    status: 'partial',
    data: { total: 7, unreaped: null },
  });
});

it('drills down from a namespace to its Jobs, oldest first, and says where it names only some', () => {
  const { data } = analyze({
    jobs: [
      ...jobs(5001, (run) => ({ finishedAt: NOW - run * 3600 })),
      ...jobs(1, { namespace: 'shop', state: 'running', finishedAt: undefined }),
    ],
  });
  const [reports, shop] = jobsCheck.view(data).find(({ title }) => title === 'By namespace').rows;
  expect([reports.label, reports.value, reports.detail[1].text]).toEqual([
    'reports',
    5001,
    'The report names 5,000 of these 5,001.',
  ]);
  expect(reports.detail[2].rows[0].cells).toEqual(['export-5001', 'complete', '208 d ago', 'no TTL and no owner']);
  expect(shop.detail[1].rows).toEqual([{ cells: ['export-1', 'running', '-', '-'] }]);
});
