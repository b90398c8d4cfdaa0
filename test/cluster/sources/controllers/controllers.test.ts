import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { DEFINITIONS_PATH, serveKind } from '../../../lab/custom-resources.ts';
import { eventually } from '../../../lab/processes.ts';
import { describeWith, useLab } from '../../../lab/suite.ts';
import { microTime } from '../../../lab/traffic.ts';
import { WebhookServer } from '../../../lab/webhook-server.ts';
import { configMapsIn, createConfigMap, createJob, times } from '../../../lab/workloads.ts';
import { alarmsOf, findingIn } from '../../findings.ts';

const LEASE = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager';
const FLAGS = [
  '--controllers=namespace,garbagecollector,ttl-after-finished,clusterrole-aggregation',
  '--leader-elect-lease-duration=6s',
  '--leader-elect-renew-deadline=5s',
  '--leader-elect-retry-period=1s',
];

describeWith(['kubernetes'], 'controllers', () => {
  const lab = useLab({ audit: false });
  let manager;
  const report = async (args = ['controllers'], access = {}) =>
    (await lab().apipressure([...args, '-o=json'], access)).json;
  const isQuiet = async (args) => alarmsOf(await report(args)).length === 0;
  const deleteUntil = async (name, type) => {
    await lab().api.delete(`/api/v1/namespaces/${name}`);
    const hasCondition = async () =>
      (await lab().api.get(`/api/v1/namespaces/${name}`)).status.conditions?.some(
        (one) => one.type === type && one.status === 'True',
      );
    await eventually(type, hasCondition);
  };
  const touch = (name) =>
    lab().api.request(
      'PATCH',
      `/api/v1/namespaces/${name}`,
      { metadata: { labels: { at: `t${Date.now()}` } } },
      { 'content-type': 'application/merge-patch+json' },
    );

  beforeAll(async () => {
    const hidden = await report();
    expect([hidden.findings, hidden.checks.controllers.status]).toEqual([[], 'complete']);
    manager = lab().startControllerManager(FLAGS);
    await eventually('the Lease', async () => (await lab().api.request('GET', LEASE)).status === 200);
  });

  it('names the finalizer that holds a namespace, also with the view role', async () => {
    await lab().createNamespace('old-team');
    await createConfigMap(lab(), 'old-team', 'disk', { finalizers: ['storage.example.com/detach'] });
    await deleteUntil('old-team', 'NamespaceFinalizersRemaining');
    expect(await isQuiet()).toBe(true);
    const config = join(lab().folder, 'impatient.yaml');
    writeFileSync(config, 'thresholds: {namespace-stuck: {finalizerSeconds: 1}}');
    const viewer = await lab().createUser(
      'viewer',
      (await lab().api.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/view')).rules,
    );
    const seen = await report(['controllers', `--config=${config}`], viewer);
    const finding = findingIn(seen, 'namespace-stuck/old-team');
    expect(finding.summary).toContain('held by the finalizer storage.example.com/detach on configmaps');
    expect(finding.fixes.at(-1).description).toContain('left behind');
    expect(seen.checks.controllers.status).toBe('partial');
    await lab().api.patch(`${configMapsIn('old-team')}/disk`, { metadata: { finalizers: null } });
    await eventually('the namespace to go', () => isQuiet(['controllers', `--config=${config}`]));
  });

  it('names a dead conversion webhook first, and the namespace that it holds beneath it', async () => {
    const converter = (await WebhookServer.start(lab())).hook();
    const kind = await serveKind(lab(), 'db.example.com', 'Cluster', converter.clientConfig);
    await lab().createNamespace('databases');
    await lab().api.create(kind.path('databases'), kind.object('orders'));
    expect((await report()).checks.controllers.data.conversions).toMatchObject([{ state: 'working' }]);
    const convertBy = (clientConfig) =>
      lab().api.patch(`${DEFINITIONS_PATH}/${kind.resource}`, { spec: { conversion: { webhook: { clientConfig } } } });
    await convertBy({ url: null, service: { namespace: 'db-system', name: 'converter' } });
    await deleteUntil('databases', 'NamespaceDeletionContentFailure');
    const seen = await report();
    expect(seen.findings[0]).toMatchObject({
      id: 'conversion-webhook-down/clusters.db.example.com',
      severity: 'critical',
      confidence: 'measured',
    });
    expect(seen.findings[0].summary).toContain('db-system/converter');
    const stuck = findingIn(seen, 'namespace-stuck/databases');
    expect(stuck.causedBy).toBe(seen.findings[0].id);
    expect(JSON.stringify(stuck.fixes)).not.toContain('remove the finalizer');
    await convertBy({ service: null, ...converter.clientConfig });
    await eventually('it to clear', async () => (await touch('databases')) && isQuiet());
  });

  it('names the APIService that holds a namespace', async () => {
    const path = '/apis/apiregistration.k8s.io/v1/apiservices';
    const spec = {
      service: { namespace: 'kube-system', name: 'gone' },
      group: 'metrics.k8s.io',
      version: 'v1beta1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
    };
    await lab().api.create(path, { metadata: { name: 'v1beta1.metrics.k8s.io' }, spec });
    await lab().createNamespace('metered');
    await deleteUntil('metered', 'NamespaceDeletionDiscoveryFailure');
    expect(findingIn(await report(), 'namespace-stuck/metered').causedBy).toBe(
      'apiservice-down/v1beta1.metrics.k8s.io',
    );
    await lab().api.delete(`${path}/v1beta1.metrics.k8s.io`);
    await eventually('it to clear', async () => (await touch('metered')) && isQuiet());
  });

  it('names a dead controller manager as the cause of Jobs past their TTL, and one that keeps changing', async () => {
    const both = ['--only=jobs,controllers'];
    await manager.stop();
    await times(520, (number) =>
      createJob(lab(), 'default', `report-${number}`, { spec: { ttlSecondsAfterFinished: 60 } }),
    );
    const seen = await eventually('its Lease to run out', async () => {
      const latest = await report(both);
      return latest.findings[0]?.code === 'controller-manager-down' && latest;
    });
    expect(seen.findings.find(({ code }) => code === 'jobs-piled-up').causedBy).toBe(seen.findings[0].id);
    manager = lab().startControllerManager(FLAGS);
    await eventually('it to clear', () => isQuiet(both));
    await manager.stop();
    await lab().api.patch(LEASE, { spec: { leaseTransitions: 7, leaseDurationSeconds: 60, acquireTime: microTime() } });
    expect((await report()).findings[0].summary).toContain('changed hands 7 times');
  });

  it('sees a conversion webhook refuse one object of six, or die, behind a full cache', async () => {
    const server = await WebhookServer.start(lab());
    const converter = server.hook();
    const kind = await serveKind(lab(), 'mq.example.com', 'Queue', converter.clientConfig);
    await times(6, (number) => lab().api.create(kind.path('default'), kind.object(`queue-${number}`)));
    const cached = async () => (await lab().api.get(`${kind.path(null, 'v2')}?resourceVersion=0`)).items.length === 6;
    await eventually('the cache', () => cached().catch(() => false));
    const summary = async () => findingIn(await report(), `conversion-webhook-down/${kind.resource}`).summary;
    converter.script = ({ objects }) =>
      objects.some(({ metadata }) => metadata.name === 'queue-4') ? { httpStatus: 500 } : {};
    expect(await summary()).toContain('fails on default/queue-4');
    converter.script = {};
    server.stop();
    expect(await summary()).toContain('is down');
    expect(await cached()).toBe(true);
  });
});
