import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { LIST_PODS, stagePoller } from '../../lab/incidents/poller.ts';
import {
  PRIVATE_TEXT,
  stageShop,
  startEventFlood,
  startFight,
  startHotConfigMap,
} from '../../lab/incidents/writers.ts';
import { stageOrdinaryCluster } from '../../lab/ordinary-cluster.ts';
import { describeWith, useLab } from '../../lab/suite.ts';
import { during, repeat } from '../../lab/traffic.ts';
import { createConfigMap, jobsIn, podSpec } from '../../lab/workloads.ts';
import { alarmsOf, findingIn } from '../findings.ts';

describeWith(['kubernetes'], 'a cluster with add-ons and traffic', () => {
  const lab = useLab();
  beforeAll(() => stageOrdinaryCluster(lab(), 600), 400_000);
  beforeAll(() => lab().untilCounted());
  const report = (args, access = {}) => lab().apipressure([...args, '-o=json'], access);
  const requestsOf = ({ username }) =>
    lab()
      .pluginRequests()
      .filter(({ user }) => user.username === username);
  const withPrintedRole = async (name) => lab().createUser(name, (await report(['rbac'])).json.items[0].rules);

  it('passes the whole check', async () => {
    const { code, json } = await report(['check', '--watch-duration=10s']);
    expect(alarmsOf(json)).toEqual([]);
    expect(Object.entries(json.checks).filter(([, { status }]) => status !== 'complete')).toEqual([]);
    expect(code).toBe(0);
    expect(json.checks.controllers.data.conversions.map(({ state }) => state)).toEqual([
      'working',
      'working',
      'working',
    ]);
    const configMaps = json.checks.load.data.resources.find(({ resource }) => resource === 'configmaps');
    if (lab().minor >= 34) expect(configMaps.shortWatchesPerSecond).toBeGreaterThan(2);
    expect(json.checks.storage.data.definitions).toBeGreaterThan(200);
  });

  it('needs no more than the printed role, and opens no watch', async () => {
    const current = await withPrintedRole('current');
    const { code, json } = await report(['check', '--skip=watch', '--no-probe'], current);
    expect(code).toBe(0);
    expect(Object.keys(json.checks).filter((name) => json.checks[name].status !== 'complete')).toEqual(['watch']);
    expect(
      requestsOf(current).filter(({ verb, objectRef }) => verb === 'watch' || objectRef?.resource === 'secrets'),
    ).toEqual([]);
    expect(requestsOf(current).filter(({ requestURI }) => requestURI === '/metrics')).toHaveLength(2);
  });

  it('names the groups that bring the most kinds, past a lower threshold', async () => {
    const config = join(lab().folder, 'few-kinds.yaml');
    writeFileSync(config, 'thresholds: {crd-count-high: {infoCount: 100, warningCount: 200}}');
    const { json } = await report(['storage', `--config=${config}`]);
    expect(findingIn(json, 'crd-count-high/cluster').evidence[0]).toBe(
      'cloud.example.com brings 250 kinds, 250 of them empty.',
    );
  });

  it('lists no empty kind for configmaps, and all of them for clean', async () => {
    await createConfigMap(lab(), 'default', 'export-20260101');
    const { json } = await report(['configmaps']);
    expect(json.checks.configmaps).toMatchObject({ status: 'complete', data: { orphaned: 1 } });
    expect(json.cost.requests).toBeLessThanOrEqual(60);
    const cleaner = await lab().createUser('cleaner', [{ apiGroups: ['*'], resources: ['*'], verbs: ['list'] }]);
    await lab().apipressure(['clean', 'configmaps', '-A', '--older-than=0s'], cleaner);
    const listed = requestsOf(cleaner).filter(({ objectRef }) => objectRef?.apiGroup?.endsWith('cloud.example.com'));
    expect(new Set(listed.map(({ objectRef }) => `${objectRef.resource}.${objectRef.apiGroup}`)).size).toBe(250);
  });

  it('takes a rollout and a batch of Jobs for normal', async () => {
    const measuring = report(['load', '--window=5s']);
    await lab().api.patch('/apis/apps/v1/namespaces/queues/deployments/operator', { spec: { replicas: 60 } });
    const batch = repeat(
      lab(),
      5,
      (number) =>
        lab().api.create(jobsIn('default'), {
          metadata: { name: `batch-${number}` },
          spec: { template: { spec: podSpec() } },
        }),
      9,
    );
    expect(alarmsOf((await during([batch], () => measuring)).json)).toEqual([]);
  });

  it('names a poller with its workload, and not a frequent cheap reader', async () => {
    const poller = await stagePoller(lab());
    const cheap = lab().apiAs('probe', await lab().createUser('cheap', LIST_PODS));
    const user = await withPrintedRole('on-call');
    const traffic = [
      poller.start(),
      repeat(lab(), 30, () => cheap.request('GET', '/api/v1/namespaces/certs/pods?resourceVersion=0')),
    ];
    const { json } = await during(traffic, () => report(['load', '--window=5s'], user));
    const finding = findingIn(json, 'costly-lister/pods');
    expect(finding.culprit).toEqual({
      user: poller.user.username,
      workload: { kind: 'DaemonSet', namespace: 'logging', name: 'shipper' },
    });
    expect(JSON.stringify(finding.fixes)).toContain('rollout history daemonset/shipper');
    expect(JSON.stringify(finding.fixes)).not.toContain('cheap');
  });

  // Staged once, so that a retry can use it.
  let shop: Promise<unknown> | undefined;

  it('names the writers of a fight, a hot ConfigMap and a flood of Events, all at once', async () => {
    shop ??= stageShop(lab());
    await shop;
    const user = await withPrintedRole('on-call');
    const traffic = [startFight(lab()), startHotConfigMap(lab()), startEventFlood(lab())];
    const { json, stdout } = await during(traffic, () => report(['load', '--window=5s'], user));
    const fight = findingIn(json, 'write-conflict/deployments.apps');
    // The user is named too, where the dump happens to catch these quick writes.
    expect({ ...fight.culprit, user: undefined }).toEqual({
      managers: ['argocd-controller', 'policy-agent'],
      object: { resource: 'deployments.apps', namespace: 'shop', name: 'cart' },
    });
    expect(fight.summary).toContain('spec.replicas');
    const hot = findingIn(json, 'hot-writer/configmaps');
    expect({ ...hot.culprit, user: undefined }).toEqual({
      managers: ['flag-sync'],
      object: { resource: 'configmaps', namespace: 'shop', name: 'flags' },
    });
    expect(hot.evidence.join()).toMatch(/adds about [\d.]+ GB to etcd in an hour/);
    expect(findingIn(json, 'event-flood/events').summary).toMatch(/^mesh-controller .*SyncFailed/);
    expect(stdout).not.toContain(PRIVATE_TEXT);
    // Writes that hurt no one are measured again, and each window has its own watch of metadata.
    const windows = Number(/the last of (\d) windows/.exec(json.checks.load.notes.join())?.[1] ?? 1);
    expect(windows).toBeLessThanOrEqual(2);
    expect(json.cost.bytes).toBeLessThan(windows * 2e6);
  });
});
