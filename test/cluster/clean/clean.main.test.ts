import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, it, vi } from 'vitest';
import { executePlan } from '../../../src/clean/execute.ts';
import { makePlan } from '../../../src/clean/make-plan.ts';
import { connect } from '../../../src/kube/connect.ts';
import { SharedLists } from '../../../src/kube/lists/shared-lists.ts';
import { stageJobPile } from '../../lab/incidents/job-pile.ts';
import { eventually } from '../../lab/processes.ts';
import { refusal, startRequestRelay } from '../../lab/request-relay.ts';
import { ROOT } from '../../lab/run.ts';
import { describeWith, useLab } from '../../lab/suite.ts';
import {
  CONTAINER,
  configMapsIn,
  createConfigMap,
  createJob,
  cronJobsIn,
  defineKind,
  finishPod,
  jobsIn,
  mounting,
  ownedBy,
  podSpec,
  podsIn,
  times,
} from '../../lab/workloads.ts';

const reasonsOf = (spared) => Object.fromEntries(spared.map(({ name, reason }) => [name, reason]));
const namesOf = (items) => items.map(({ name }) => name);

describeWith(['kubernetes'], 'clean', () => {
  const lab = useLab({ audit: false });
  const stored = async (collection) => (await lab().api.get(collection)).items.map(({ metadata }) => metadata.name);
  const orphans = async (namespace, count) => {
    await lab().createNamespace(namespace);
    await times(count, (number) => createConfigMap(lab(), namespace, `old-${number}`));
  };
  const clean = (kind, namespace, flags, access) =>
    lab().apipressure(['clean', kind, '-n', namespace, '--older-than', '0s', '-o', 'json', ...flags], access);
  const backedUp = (path) => JSON.parse(readFileSync(path, 'utf8')).items.map(({ metadata }) => metadata.name);

  beforeAll(async () => {
    // Before the controller manager starts, so that its garbage collector need not resynchronise.
    await defineKind(lab(), 'Widget');
    lab().startControllerManager(['--controllers=job,garbagecollector']);
  });

  it('restores a backup byte for byte', async () => {
    await lab().createNamespace('bytes');
    const data = {
      'a.txt': ' lead\r\n\ttab: "no"\n\n\u0000\u001b[31m\u0085\u2028\ufeff\ufffd \\ufffd é 🙂 ',
      yes: '010',
      empty: '',
    };
    const binaryData = { all: Buffer.from(Array.from({ length: 256 }, (_byte, value) => value)).toString('base64') };
    const metadata = { name: 'odd', labels: { on: 'no' }, annotations: { note: 'two\nlines' } };
    const before = await lab().api.create(configMapsIn('bytes'), { metadata, data, binaryData, immutable: true });

    const { code, json, stdout, stderr } = await clean('configmaps', 'bytes', ['--yes']);
    expect([code, json.result.deleted, await stored(configMapsIn('bytes'))]).toEqual([0, 1, []]);
    expect(stdout + stderr).not.toContain('lead');
    const { path } = json.result.backup;
    expect(path).toMatch(/configmaps-backup-\d{8}T\d{6}Z\.json$/);
    expect(statSync(path).mode & 0o777).toBe(0o600);

    expect((await lab().kubectl(['create', '-f', path])).code).toBe(0);
    const after = await lab().api.get(`${configMapsIn('bytes')}/odd`);
    expect(after).toMatchObject({ metadata, immutable: true });
    expect([after.data, after.binaryData]).toEqual([before.data, before.binaryData]);
  });

  // These files are what released versions wrote. Add to them, and never edit one.
  it.each(readdirSync(`${ROOT}fixtures/backups`))('restores the stored backup %s whole', async (file) => {
    const path = `${ROOT}fixtures/backups/${file}`;
    const { items } = JSON.parse(readFileSync(path, 'utf8'));
    for (const namespace of new Set(items.map(({ metadata }) => metadata.namespace)))
      await lab().createNamespace(namespace);
    expect((await lab().kubectl(['create', '-f', path])).code).toBe(0);
    const restored = items.map(({ metadata }) => lab().api.get(`${configMapsIn(metadata.namespace)}/${metadata.name}`));
    expect(await Promise.all(restored)).toMatchObject(items);
  });

  it('prints a plan with its reasons, and writes nothing without --yes', async () => {
    await orphans('plan', 2);
    await createConfigMap(lab(), 'plan', 'needed');
    await createConfigMap(lab(), 'plan', 'kept', { labels: { 'apipressure/keep': 'true' } });
    await lab().api.create(podsIn('plan'), { metadata: { name: 'web' }, spec: podSpec(mounting('needed')) });
    const relay = await startRequestRelay(lab());
    const args = ['clean', 'configmaps', '-n', 'plan', '--older-than=0', '--backup', 'unwritten.json'];
    const { code, stdout } = await lab().apipressure(args, { server: relay.url });
    expect(stdout).toMatch(/Plan: delete 2 orphaned ConfigMaps\.\n.*\nplan +old-1 .*\nplan +old-2 /);
    expect(stdout).toMatch(/it is in use\n +needed\n/);
    expect(stdout).toMatch(/apipressure\/keep=true\n +kept\n/);
    expect(relay.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
    expect([code, existsSync(join(lab().folder, 'unwritten.json'))]).toEqual([0, false]);
  });

  it('counts age from the last write, and distrusts a ConfigMap whose writes are not recorded', async () => {
    await orphans('aged', 2);
    for (const name of ['empty', 'filled-later']) await lab().api.create(configMapsIn('aged'), { metadata: { name } });
    await sleep(2000);
    const writtenAt = Math.floor(Date.now() / 1000) * 1000;
    const write = (name) => lab().api.patch(`${configMapsIn('aged')}/${name}`, { data: { setting: 'off' } });
    await write('filled-later');
    // An older server does not date the next write, which shows only by coming after this one.
    if (lab().minor < 25) await createConfigMap(lab(), 'aged', 'witness', { labels: { 'apipressure/keep': 'true' } });
    await write('old-2');
    const { client, plan, close } = await openCleaner('aged');
    // The clock stands at the moment of the write, however slow this machine is.
    const clock = vi.spyOn(client.serverClock, 'now').mockReturnValue(writtenAt);
    const { targets, leftOut } = await plan({ olderThanSeconds: 1 }).finally(() => clock.mockRestore());
    close();
    expect(namesOf(targets)).toEqual(['empty', 'old-1']);
    expect(reasonsOf(leftOut)).toMatchObject({
      'filled-later': expect.stringContaining('not recorded'),
      'old-2': expect.stringContaining('more recently'),
    });
  });

  it('chooses by label and name across namespaces', async () => {
    await orphans('chosen', 1);
    for (const name of ['batch-1', 'other-1'])
      await createConfigMap(lab(), 'chosen', name, { labels: { team: 'etl' } });
    await createConfigMap(lab(), 'chosen', 'batch-2');
    const args = ['clean', 'configmaps', '-A', '--older-than', '0', '--yes'];
    expect((await lab().apipressure([...args, '-l', 'team in (etl)', '--name', 'batch-*'])).code).toBe(0);
    expect(await stored(configMapsIn('chosen'))).toEqual(['batch-2', 'old-1', 'other-1']);
    const { code, stderr } = await lab().apipressure([...args, '-l', 'team in (']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot use the selector')]);
  });

  it('deletes nothing when the backup would overwrite a file', async () => {
    await orphans('unsaved', 1);
    const path = join(lab().folder, 'taken.json');
    writeFileSync(path, 'mine');
    const { code, stderr } = await clean('configmaps', 'unsaved', ['--yes', '--backup', path]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('it already exists')]);
    expect([readFileSync(path, 'utf8'), await stored(configMapsIn('unsaved'))]).toEqual(['mine', ['old-1']]);
  });

  it.each([
    ['a list of templates', /\/cronjobs\?/, 3],
    ['a custom resource', /\/widgets\?/, 3],
    ['the ConfigMap itself, for the backup', /\/configmaps\/old-1/, 1],
  ])('deletes nothing when it cannot read %s', async (_what, forbidden, exitCode) => {
    await lab().createNamespace('blind');
    await lab().api.request('POST', configMapsIn('blind'), { metadata: { name: 'old-1' } });
    const relay = await startRequestRelay(lab(), ({ path }, forward) =>
      forbidden.test(path) ? refusal(403) : forward(),
    );
    const { code, json } = await clean('configmaps', 'blind', ['--yes'], { server: relay.url });
    expect([code, json.result.deleted, json.result.backup]).toEqual([exitCode, 0, null]);
    expect(JSON.stringify(json)).toContain('missing permission');
    expect(relay.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
  });

  it('spares what changes or is replaced under it, and slows down on a 429', async () => {
    await orphans('raced', 5);
    const one = (name) => `${configMapsIn('raced')}/${name}`;
    let throttled = false;
    const relay = await startRequestRelay(lab(), async ({ method, path }, forward) => {
      if (method !== 'DELETE') return forward();
      if (!throttled) {
        throttled = true;
        await lab().api.patch(one('old-2'), { data: { setting: 'new' } });
        await lab().api.delete(one('old-3'));
        await createConfigMap(lab(), 'raced', 'old-3');
        await lab().api.delete(one('old-4'));
        return refusal(429, {}, { 'retry-after': '1' });
      }
      return forward(path);
    });
    const { code, json } = await clean('configmaps', 'raced', ['--yes'], { server: relay.url });
    expect([code, await stored(configMapsIn('raced'))]).toEqual([0, ['old-2', 'old-3']]);
    expect(json.result).toMatchObject({ deleted: 2, alreadyGone: 1, skipped: [{ name: 'old-2' }, { name: 'old-3' }] });
    const sentAt = relay.requests.filter(({ method }) => method === 'DELETE').map(({ at }) => at);
    expect(sentAt[1] - sentAt[0]).toBeGreaterThanOrEqual(1000);
    // Five gaps at the full rate would come to 1,200 ms.
    expect(sentAt[5] - sentAt[0]).toBeGreaterThan(1300);
  });

  it('loses nothing when it is killed half way, and finishes when run again', async () => {
    await orphans('killed', 6);
    const all = await stored(configMapsIn('killed'));
    const relay = await startRequestRelay(lab(), async ({ method, path }, forward) => {
      const reply = await forward();
      if (method === 'DELETE' && path.endsWith('old-3')) running.child.kill('SIGKILL');
      return reply;
    });
    const running = clean('configmaps', 'killed', ['--yes', '--backup', 'killed.json'], { server: relay.url });
    expect((await running).stderr).toContain('kubectl --context=lab create -f');
    expect(await stored(configMapsIn('killed'))).toEqual(all.slice(3));
    expect(backedUp(join(lab().folder, 'killed.json'))).toEqual(all);
    expect((await clean('configmaps', 'killed', ['--yes'])).json.result).toMatchObject({ deleted: 3, remaining: 0 });
  });

  it('counts a deletion that is under way at Ctrl-C', async () => {
    await orphans('counted', 4);
    const relay = await startRequestRelay(lab(), async ({ method, path }, forward) => {
      const reply = await forward();
      if (method !== 'DELETE' || !path.endsWith('old-2')) return reply;
      running.child.kill('SIGINT');
      return sleep(300, reply);
    });
    const running = clean('configmaps', 'counted', ['--yes'], { server: relay.url });
    const { code, json } = await running;
    expect(await stored(configMapsIn('counted'))).toEqual(['old-3', 'old-4']);
    expect([code, json.result]).toMatchObject([130, { deleted: 2, remaining: 2, failed: [] }]);
  });

  it('lets the last --yes win', async () => {
    await orphans('undone', 1);
    const { code, json } = await clean('configmaps', 'undone', ['--yes', '--yes=false']);
    expect([code, json.result, await stored(configMapsIn('undone'))]).toEqual([0, null, ['old-1']]);
    expect((await clean('configmaps', 'undone', ['--yes=false', '--yes=true'])).json.result.deleted).toBe(1);
  });

  it.each([
    ['ahead', 40],
    ['behind', -40],
  ])("measures age by the server's clock when ours is 40 days %s", async (namespace, days) => {
    await orphans(namespace, 1);
    await createJob(lab(), namespace, 'old');
    await createJob(lab(), namespace, 'young', { ageSeconds: 60 });
    const skew = join(lab().folder, `${namespace}.cjs`);
    writeFileSync(skew, `const { now } = Date; Date.now = () => now() + ${days} * 86_400_000;`);
    const planned = async (kind) => {
      const env = { NODE_OPTIONS: `--require ${skew}` };
      return (await lab().apipressure(['clean', kind, '-n', namespace, '-o', 'json'], { env })).json.plan.delete;
    };
    expect([namesOf(await planned('jobs')), await planned('configmaps')]).toEqual([['old'], []]);
  });

  it('stops on Ctrl-C, and says which deletion got no answer', async () => {
    await orphans('stopped', 3);
    const relay = await startRequestRelay(lab(), async ({ method, path }, forward) => {
      if (method !== 'DELETE' || path.endsWith('old-1')) return forward();
      running.child.kill('SIGINT');
      await running;
      return refusal(500);
    });
    const running = clean('configmaps', 'stopped', ['--yes'], { server: relay.url });
    const { code, json } = await running;
    expect([code, json.result]).toMatchObject([
      130,
      {
        deleted: 1,
        remaining: 1,
        failed: [{ name: 'old-2', reason: expect.stringContaining('may have been deleted') }],
      },
    ]);
  });

  it('looks again during a long run, and spares a ConfigMap that has come into use', async () => {
    await orphans('stale', 2);
    const { plan, close, ...settings } = await openCleaner('stale');
    const { targets } = await plan();
    await lab().api.create(podsIn('stale'), { metadata: { name: 'late' }, spec: podSpec(mounting('old-2')) });
    const backupPath = join(lab().folder, 'stale.json');
    const result = await executePlan(targets, {
      ...settings,
      kind: 'configmaps',
      backupPath,
      trustedForMs: 0,
      replan: plan,
    });
    close();
    expect([namesOf(targets), namesOf(result.skipped)]).toEqual([['old-1', 'old-2'], ['old-2']]);
    expect(await stored(configMapsIn('stale'))).toEqual(['old-2']);
  });

  it('leaves the Jobs that are managed, young, failed or own something needed', async () => {
    await lab().createNamespace('mixed');
    const job = (name, options) => createJob(lab(), 'mixed', name, options);
    const nightly = await lab().api.create(cronJobsIn(lab(), 'mixed'), {
      metadata: { name: 'nightly' },
      spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: { template: { spec: podSpec() } } } },
    });
    const hold = (name, metadata) => async (owner) =>
      createConfigMap(lab(), 'mixed', name, { ...ownedBy(owner), ...metadata });
    await Promise.all([
      job('old'),
      job('young', { ageSeconds: 60 }),
      job('failed', { state: 'failed' }),
      job('running', { state: 'running' }),
      job('scheduled', { metadata: ownedBy(nightly) }),
      job('hook', { metadata: { annotations: { 'helm.sh/hook': 'pre-upgrade' } } }),
      job('argo', { metadata: { annotations: { 'argocd.argoproj.io/tracking-id': 'shop' } } }),
      job('flux', { metadata: { labels: { 'kustomize.toolkit.fluxcd.io/name': 'apps' } } }),
      job('lender').then(hold('lent')),
      job('keeper').then(hold('kept', { labels: { 'apipressure/keep': 'true' } })),
      job('parent').then((parent) => job('child', { state: 'running', metadata: ownedBy(parent) })),
      lab().api.create(podsIn('mixed'), { metadata: { name: 'web' }, spec: podSpec(mounting('lent')) }),
    ]);
    const plan = async (...flags) =>
      (await lab().apipressure(['clean', 'jobs', '-n', 'mixed', '-o', 'json', ...flags])).json.plan;
    const [strict, withFailed] = await Promise.all([plan(), plan('--include-failed')]);
    expect([namesOf(strict.delete), namesOf(withFailed.delete)]).toEqual([['old'], ['failed', 'old']]);
    expect(reasonsOf(strict.leftOut)).toEqual({
      young: 'it finished more recently than --older-than',
      failed: 'it failed, and --include-failed was not given',
      running: 'it is running',
      child: 'it is running',
      scheduled: 'its CronJob manages it',
      hook: 'Helm manages it, and would run it again',
      argo: 'Argo CD manages it, and would run it again',
      flux: 'Flux manages it, and would run it again',
      lender: 'it owns a ConfigMap that is in use',
      keeper: 'it owns a protected ConfigMap: it is marked apipressure/keep=true',
      parent: 'it owns other Jobs',
    });
  });

  it('removes Jobs that the real controller completed, with their pods and backed-up ConfigMaps', async () => {
    await lab().createNamespace('real');
    await times(2, async (run) => {
      const name = `export-${run}`;
      const spec = { template: { spec: podSpec(mounting(name)) } };
      const job = await lab().api.create(jobsIn('real'), { metadata: { name }, spec });
      await createConfigMap(lab(), 'real', name, run === 1 ? ownedBy(job) : {});
    });
    await eventually('the pods', async () => (await stored(podsIn('real'))).length === 2);
    for (const name of await stored(podsIn('real'))) await finishPod(lab(), 'real', name);
    const isComplete = ({ status }) => status.conditions?.some(({ type }) => type === 'Complete');
    await eventually('completion', async () => (await lab().api.get(jobsIn('real'))).items.every(isComplete));

    const { code, json } = await clean('jobs', 'real', ['--yes']);
    expect([code, json.result.deleted]).toEqual([0, 2]);
    expect(json.plan.delete).toMatchObject([
      { pods: 1, configMaps: ['export-1'] },
      { pods: 1, configMaps: [] },
    ]);
    const left = async () =>
      (await Promise.all([jobsIn, podsIn, configMapsIn].map((path) => stored(path('real'))))).flat();
    await eventually('the garbage collector', async () => (await left()).length === 1);
    expect(await stored(configMapsIn('real'))).toEqual(['export-2']);

    expect((await lab().kubectl(['create', '-f', json.result.backup.path])).code).toBe(0);
    const restored = await lab().api.get(`${configMapsIn('real')}/export-1`);
    expect([restored.data, restored.metadata.ownerReferences]).toEqual([{ setting: 'on' }, undefined]);
  });

  const secretsIn = (namespace) => `/api/v1/namespaces/${namespace}/secrets`;
  const claimsIn = (namespace) => `/api/v1/namespaces/${namespace}/persistentvolumeclaims`;
  const widgetsIn = (namespace) => `/apis/example.test/v1/namespaces/${namespace}/widgets`;
  const CLAIM = { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };
  const WIDGET = { apiVersion: 'example.test/v1', kind: 'Widget' };
  const own = (owner, collection, name, fields = {}) =>
    lab().api.create(collection, { metadata: { name, ...ownedBy(owner) }, ...fields });
  const untouched = async (collection) =>
    (await lab().api.get(collection)).items.flatMap(({ metadata }) =>
      metadata.deletionTimestamp ? [] : metadata.name,
    );

  it('lets the garbage collector take nothing that is in use, and no volume claim', async () => {
    const namespace = 'owners';
    await lab().createNamespace(namespace);
    const job = (name, options) => createJob(lab(), namespace, name, options);
    const withSecret = async (name, options) => own(await job(name, options), secretsIn(namespace), name);
    const mountingSecret = (secretName) => ({ volumes: [{ name: 'key', secret: { secretName } }] });
    await Promise.all([
      ...['mounted', 'templated', 'pulled', 'custom'].map((name) => withSecret(name)),
      withSecret('spent', { withPod: true, pod: mountingSecret('spent') }),
      job('claim').then((owner) => own(owner, claimsIn(namespace), 'data', CLAIM)),
      job('ephemeral', { withPod: true })
        .then(() => lab().api.get(`${podsIn(namespace)}/ephemeral`))
        .then((pod) => own(pod, claimsIn(namespace), 'scratch', CLAIM)),
      withSecret('deep').then((secret) => own(secret, claimsIn(namespace), 'deep', CLAIM)),
      job('widget').then((owner) => own(owner, widgetsIn(namespace), 'database', WIDGET)),
      lab().api.create(podsIn(namespace), { metadata: { name: 'web' }, spec: podSpec(mountingSecret('mounted')) }),
      lab().api.create(`/api/v1/namespaces/${namespace}/podtemplates`, {
        metadata: { name: 'later' },
        template: {
          spec: podSpec({ containers: [{ ...CONTAINER, envFrom: [{ secretRef: { name: 'templated' } }] }] }),
        },
      }),
      lab().api.patch(`/api/v1/namespaces/${namespace}/serviceaccounts/default`, { secrets: [{ name: 'pulled' }] }),
      lab().api.create(widgetsIn('default'), {
        ...WIDGET,
        metadata: { name: 'gateway' },
        spec: { certificate: { namespace, name: 'custom' } },
      }),
    ]);
    const { code, json } = await clean('jobs', namespace, ['--yes']);
    expect([code, namesOf(json.plan.delete)]).toEqual([0, ['spent']]);
    expect(json.plan.delete[0]).toMatchObject({ secrets: ['spent'], leavesDependents: false });
    await eventually('the garbage collector', async () => !(await stored(secretsIn(namespace))).includes('spent'));
    expect(await untouched(secretsIn(namespace))).toEqual(['custom', 'deep', 'mounted', 'pulled', 'templated']);
    expect(await untouched(claimsIn(namespace))).toEqual(['data', 'deep', 'scratch']);
    expect(reasonsOf(json.plan.leftOut)).toMatchObject({
      mounted: 'it owns a Secret that is in use',
      ephemeral: 'a volume claim would go with it',
      widget: 'an object of kind Widget would go with it',
    });
  });

  it('keeps a ConfigMap that owns something', async () => {
    await orphans('anchors', 1);
    await own(await createConfigMap(lab(), 'anchors', 'anchor'), claimsIn('anchors'), 'data', CLAIM);
    const { json } = await clean('configmaps', 'anchors', ['--yes']);
    expect(await stored(configMapsIn('anchors'))).toEqual(['anchor']);
    expect(reasonsOf(json.plan.leftOut).anchor).toContain('PersistentVolumeClaim');
  });

  it.each(['secrets', 'widgets'])('leaves dependents, and deletes the pods, where %s are hidden', async (hidden) => {
    const namespace = `no-${hidden}`;
    await lab().createNamespace(namespace);
    const job = await createJob(lab(), namespace, 'export', { withPod: true });
    const owners = [
      job,
      await lab().api.get(`${podsIn(namespace)}/export`),
      await createConfigMap(lab(), namespace, 'anchor'),
    ];
    const [collection, fields] = hidden === 'secrets' ? [secretsIn(namespace), {}] : [widgetsIn(namespace), WIDGET];
    for (const owner of owners) await own(owner, collection, `of-${owner.kind.toLowerCase()}`, fields);
    const { url: server } = await startRequestRelay(lab(), ({ path }, forward) =>
      path.includes(`${namespace}/${hidden}?`) ? refusal(403) : forward(),
    );
    const jobs = await clean('jobs', namespace, ['--yes'], { server });
    expect([jobs.code, jobs.json.result.deleted]).toEqual([0, 1]);
    if (hidden === 'secrets') await clean('configmaps', namespace, ['--yes'], { server });
    const gone = [jobsIn, podsIn, ...(hidden === 'secrets' ? [configMapsIn] : [])];
    const left = async () => (await Promise.all(gone.map((path) => stored(path(namespace))))).flat();
    await eventually('the garbage collector', async () => (await left()).length === 0);
    const owned = (await lab().api.get(collection)).items
      .filter(({ metadata }) => metadata.name.startsWith('of-'))
      .map(({ metadata }) => metadata.ownerReferences?.[0].kind);
    expect(owned).toEqual([hidden === 'secrets' ? undefined : 'ConfigMap', undefined, undefined]);
    expect(jobs.json.notes.join()).toContain(`missing permission: list ${hidden}`);
  });

  it('clears a staged pile in two steps', async () => {
    const { namespace, orphans: staged } = await stageJobPile(lab(), { jobs: 12, orphans: 2 });
    const { stdout } = await lab().apipressure(['clean', 'jobs', '-n', namespace, '--yes']);
    expect(stdout).toMatch(/Plan: delete 12 Jobs that finished over 24 h ago, with 12 pods\.[^$]*Deleted 12 Jobs\./);
    await eventually('the garbage collector', async () => (await stored(podsIn(namespace))).length === 0);
    const { json } = await clean('configmaps', namespace, ['--yes']);
    expect([json.result.deleted, await stored(configMapsIn(namespace))]).toEqual([12 + staged.length, []]);
  });

  it('exits 1 when it may not delete, and asks only once', async () => {
    await lab().createNamespace('denied');
    await times(3, (run) => createJob(lab(), 'denied', `export-${run}`));
    const { token } = await lab().createUser(
      'reader',
      [{ apiGroups: ['*'], resources: ['*'], verbs: ['list'] }],
      'denied',
    );
    const { code, json, stderr } = await clean('jobs', 'denied', ['--yes', '-v'], { token });
    expect([code, json.result.failed.length, stderr.match(/^DELETE/gm).length]).toEqual([1, 3, 1]);
    expect(json.result.failed[2].reason).toBe('missing permission: delete jobs.batch in namespace "denied"');
  });

  async function openCleaner(namespace) {
    const { signal } = new AbortController();
    const client = (await connect({}, { env: lab().env(), signal })).openClient(signal);
    const ignore = () => undefined;
    const serverVersion = `v1.${lab().minor}.0`;
    const context = { client, lists: new SharedLists(client, namespace), namespace, serverVersion, progress: ignore };
    const criteria = { kind: 'configmaps', namespace, olderThanSeconds: 0, selector: null, name: null };
    const plan = (changes = {}) => makePlan(context, { ...criteria, ...changes });
    return { client, deleting: client, signal, progress: ignore, onBackup: ignore, plan, close: () => client.close() };
  }
});
