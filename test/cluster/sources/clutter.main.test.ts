import { beforeAll, expect, it } from 'vitest';
import { configmapsSpec } from '../../../src/sources/configmaps/spec.ts';
import { jobsSpec } from '../../../src/sources/jobs/spec.ts';
import { type JobPile, stageJobPile } from '../../lab/incidents/job-pile.ts';
import { LOOPBACK } from '../../lab/ports.ts';
import { refusal, startRequestRelay } from '../../lab/request-relay.ts';
import { describeWith, useLab } from '../../lab/suite.ts';
import { createJob, cronJobsIn, finishPod, jobsIn, ownedBy, podSpec, podsIn } from '../../lab/workloads.ts';
import { HOME, stageWays } from './configmaps/ways.ts';

const rulesOf = (...specs) =>
  specs
    .flatMap(({ permissions }) => permissions)
    .filter(({ resources }) => resources)
    .map(({ group, resources, verbs }) => ({ apiGroups: [group], resources, verbs }));
const namesOf = (items) => items.map(({ name }) => name).sort();

describeWith(['kubernetes'], 'jobs and configmaps', () => {
  const lab = useLab({ audit: false });
  let pile: JobPile;
  let ways: Record<string, string[]>;
  const report = async (args, access) => {
    const { code, json, stdout } = await lab().apipressure([...args, '-o', 'json'], access);
    return { code, stdout, findings: json.findings, ...json.checks };
  };

  beforeAll(async () => {
    [pile, ways] = await Promise.all([stageJobPile(lab(), { jobs: 260 }), stageWays(lab())]);
    // An aggregated API whose Service does not exist, so that nothing is dialled.
    await lab().api.create('/apis/apiregistration.k8s.io/v1/apiservices', {
      metadata: { name: 'v1.broken.example.test' },
      spec: {
        group: 'broken.example.test',
        version: 'v1',
        service: { namespace: 'default', name: 'absent' },
        insecureSkipTLSVerify: true,
        groupPriorityMinimum: 100,
        versionPriority: 100,
      },
    });
  });

  it('names the pile, the node that it endangers and the exact orphans', async () => {
    const { code, findings, jobs, configmaps } = await report(['check', '--only', 'jobs,configmaps', '-n', 'reports']);
    expect(code).toBe(1);
    expect(findings.map(({ id, severity }) => `${severity} ${id}`)).toEqual([
      'warning jobs-piled-up/reports',
      'critical stream-exhaustion/worker-1',
      'warning configmaps-orphaned/reports',
    ]);
    expect(findings[1].measure).toMatchObject({ value: 260, threshold: lab().minor >= 29 ? 100 : 250 });
    expect(jobs).toMatchObject({ status: 'complete', notes: [] });
    expect(jobs.data).toMatchObject({
      total: 260,
      complete: 260,
      unreaped: 260,
      pods: 260,
      configMaps: 260,
      strayPods: 0,
    });
    expect(jobs.data.families).toMatchObject([{ pattern: 'export-*', total: 260 }]);
    expect(configmaps.data).toMatchObject({ heldByFinished: 260, orphans: pile.orphans });

    const [, , ...pasted] = findings[0].fixes[0].command.split(' ');
    expect((await lab().apipressure(pasted)).stdout).toContain('Plan: delete 260 Jobs');
  });

  it('does not alarm the owner of a current kubelet', async () => {
    const node = {
      status: { nodeInfo: { kubeletVersion: 'v1.14.0' }, addresses: [{ type: 'InternalIP', address: LOOPBACK }] },
    };
    await lab().api.patch(`/api/v1/nodes/${pile.node}/status`, node);
    const { findings } = await report(['jobs']);
    expect(findings.map(({ id }) => id)).toEqual(['jobs-piled-up/cluster']);
    expect(findings[0].evidence.at(-1)).toContain('put no kubelet at risk');
  });

  it('finds every way of being in use, and calls no needed ConfigMap an orphan', async () => {
    const { code, stdout, configmaps } = await report(['configmaps', '-n', HOME]);
    expect(namesOf(configmaps.data.orphans)).toEqual(ways.orphaned);
    const counts = Object.fromEntries(Object.entries(ways).map(([name, members]) => [name, members.length]));
    expect(configmaps).toMatchObject({ status: 'complete', notes: [], data: { ...counts, unknown: 0 } });
    expect(configmaps.data.total).toBe(Object.values(ways).flat().length);
    expect(stdout).not.toContain('hunter2');
    expect(code).toBe(0);
  });

  it('lists each kind once, ConfigMaps first and as metadata, and only the custom kinds that matter', async () => {
    const relay = await startRequestRelay(lab());
    const { configmaps } = await report(['check', '--only', 'jobs,configmaps'], { server: relay.url });
    expect(namesOf(configmaps.data.orphans)).toEqual([...ways.orphaned, ...namesOf(pile.orphans)].sort());
    const lists = relay.requests.filter(({ path }) => /^\/api.*limit=/.test(path) && !path.includes('/leases'));
    const count = (pattern) => lists.filter(({ path }) => pattern.test(path)).length;
    expect(lists[0]).toMatchObject({
      path: '/api/v1/configmaps?limit=500',
      accept: expect.stringContaining('Metadata'),
    });
    expect([/\/pods\?/, /\/jobs\?/, /\/widgets\?/, /counters|broken|secrets/].map(count)).toEqual([1, 1, 1, 0]);
    expect(relay.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  });

  it('says why one ConfigMap is in its class, and reads no custom resource once it knows', async () => {
    const relay = await startRequestRelay(lab());
    const { stdout } = await lab().apipressure(['configmaps', 'cronjob', '-n', HOME], { server: relay.url });
    expect(stdout).toMatch(/Class +in use\nBecause +CronJob cronjob names it in a volume/);
    expect(relay.requests.filter(({ path }) => /customresourcedefinitions|example\.test/.test(path))).toEqual([]);
  });

  it('is complete with the declared permissions, and names the custom resources that it cannot read', async () => {
    const { token } = await lab().createUser('declared', rulesOf(jobsSpec, configmapsSpec));
    const { jobs, configmaps } = await report(['check', '--only', 'jobs,configmaps'], { token });
    expect(jobs).toMatchObject({ status: 'complete', notes: [] });
    expect(configmaps.status).toBe('complete');
    expect(configmaps.data.unread).toEqual(['charters.example.test', 'gadgets.example.test', 'widgets.example.test']);
    expect(configmaps.notes).toEqual([expect.stringContaining('widgets.example.test')]);
  });

  it("keeps to a tenant's namespace, and finds its custom kinds by discovery past a broken API", async () => {
    const everything = [{ apiGroups: ['*'], resources: ['*'], verbs: ['list'] }];
    const { token } = await lab().createUser('tenant', everything, HOME);
    const { code, jobs, configmaps } = await report(['check', '--only', 'jobs,configmaps'], { token, namespace: HOME });
    expect(code).toBe(3);
    for (const { status, notes } of [jobs, configmaps])
      expect([status, notes[0]]).toEqual(['partial', expect.stringContaining('Only namespace "shop" was read')]);
    expect(configmaps.data.searched).toContain('widgets.example.test');
    expect(namesOf(configmaps.data.orphans)).not.toContain('custom-string');
    expect(configmaps.notes.join()).not.toContain('broken');
  });

  it.each([
    ['is forbidden', () => refusal(403), 'missing permission: list replicasets.apps'],
    ['fails', () => refusal(400), 'replicasets.apps could not be listed'],
    ['loses its snapshot', undefined, 'the snapshot expired'],
  ])('gives no verdict when a needed list %s', async (_what, fault, note) => {
    const relay = await startRequestRelay(lab(), async ({ path }, forward) => {
      if (!path.includes(`${HOME}/replicasets`)) return forward();
      if (path.includes('continue=')) return forward(path.replace(/&continue=.*/, ''));
      return fault?.() ?? refusal(410, { metadata: { continue: 'fresh' } });
    });
    const { code, configmaps, findings } = await report(['configmaps', '-n', HOME], { server: relay.url });
    expect(configmaps).toMatchObject({ status: 'partial', data: { orphaned: 0, heldByFinished: 0, orphans: [] } });
    expect(configmaps.data.unknown).toBeGreaterThanOrEqual(ways.orphaned.length + ways.heldByFinished.length);
    expect(configmaps.notes[0]).toContain(note);
    expect([code, findings]).toEqual([3, []]);
  });

  it('only counts on a server that is not ready', async () => {
    const relay = await startRequestRelay(lab(), ({ path }, forward) =>
      path.startsWith('/readyz') ? { status: 500, headers: {}, text: '[-]etcd failed: reason withheld' } : forward(),
    );
    const { jobs, configmaps } = await report(['check', '--only', 'jobs,configmaps', '-n', 'reports'], {
      server: relay.url,
    });
    expect(jobs).toMatchObject({ status: 'partial', notes: [expect.stringContaining('--full')], data: { total: 260 } });
    expect(configmaps).toMatchObject({ status: 'partial', data: { total: 268, unknown: 268 } });
    expect(relay.requests.filter(({ path }) => path.startsWith('/api')).map(({ path }) => path.split('?')[1])).toEqual([
      'limit=1',
      'limit=1',
    ]);
  });

  it('tells why each finished Job stays, and counts the pods whose Job is gone', async () => {
    const namespace = 'causes';
    await lab().createNamespace(namespace);
    const job = (name, options) => createJob(lab(), namespace, name, options);
    const cronJob = (name, spec) =>
      lab().api.create(cronJobsIn(lab(), namespace), {
        metadata: { name },
        spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: { template: { spec: podSpec() } } }, ...spec },
      });
    await job('plain', { state: 'failed' });
    await job('running', { state: 'running' });
    await job('tidy-1', { metadata: ownedBy(await cronJob('tidy')) });
    await job('hoarder-1', { metadata: ownedBy(await cronJob('hoarder', { successfulJobsHistoryLimit: 500 })) });
    await job('held', { metadata: { finalizers: ['example.test/hold'] } });
    await job('parent', { withPod: true });
    for (const name of ['held', 'parent']) await lab().api.delete(`${jobsIn(namespace)}/${name}`);
    await lab().api.create(podsIn(namespace), { metadata: { name: 'no-job' }, spec: podSpec() });
    await finishPod(lab(), namespace, 'no-job');
    // 1.20 drops the TTL and `suspend`.
    const current = lab().minor >= 22;
    if (current) {
      await job('overdue', { spec: { ttlSecondsAfterFinished: 60 } });
      await job('waiting', { spec: { ttlSecondsAfterFinished: 3600 }, ageSeconds: 5 });
      await job('paused', { state: 'running', spec: { suspend: true } });
    }
    const { code, jobs } = await report(['jobs', '-n', namespace]);
    expect(jobs.data).toMatchObject({ failed: 1, running: 1, suspended: current ? 1 : 0, unreaped: 3, strayPods: 1 });
    expect(Object.fromEntries(jobs.data.causes.map(({ cause, example }) => [cause, example]))).toEqual({
      'no-ttl': 'causes/plain',
      'owner-prunes': 'CronJob causes/tidy (limit 3)',
      'history-limit': 'CronJob causes/hoarder (limit 500)',
      finalizer: 'causes/held (example.test/hold)',
      ...(current && { 'ttl-overdue': 'causes/overdue (TTL 60 s)', 'ttl-pending': 'causes/waiting (TTL 60 min)' }),
    });
    expect(code).toBe(0);
  });
});
