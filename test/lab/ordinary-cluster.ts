import type { Api } from './api.ts';
import { createDefinition, serveKind } from './custom-resources.ts';
import { stageHelmRelease } from './incidents/object-pile.ts';
import type { Lab } from './lab.ts';
import { LOOPBACK } from './ports.ts';
import { eventually } from './processes.ts';
import { microTime, repeat } from './traffic.ts';
import { createConfiguration, WebhookServer, webhooksInEffect, writesOf } from './webhook-server.ts';
import { configMapsIn, mounting, podSpec, times } from './workloads.ts';

const NODES = 200;
const HEARTBEAT_SECONDS = 10;
const EMPTY_KINDS = 250;
/** Pods that start each second, each with an immutable ConfigMap. */
const POD_STARTS = 8;
/** Kubelets that hold a watch of a ConfigMap which a running pod mounts. */
const MOUNTING_NODES = 30;
/** How an informer of client-go 1.35 begins: one watch that sends every object first, and no list. */
const STREAMING_LIST = 'watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
const OPERATORS = ['certs', 'databases', 'queues'];
const leasesIn = (namespace: string): string => `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;

/**
 * A healthy cluster with add-ons and traffic, on which every detector must stay quiet. It has no kubelets, so no pod
 * runs. The traffic stops by itself after `seconds`.
 */
export async function stageOrdinaryCluster(lab: Lab, seconds: number, emptyKinds: number = EMPTY_KINDS): Promise<void> {
  await times(emptyKinds, (number) =>
    createDefinition(lab, `service${number % 25}.cloud.example.com`, `Thing${number}x`),
  );
  await startNodes(lab, seconds);
  await startKubeletWatches(lab, seconds);
  const webhooks = await WebhookServer.start(lab);
  for (const name of OPERATORS) await startOperator(lab, name, webhooks, seconds);
  const quick = (name: string, more: object = {}): object[] => [
    {
      name,
      clientConfig: webhooks.hook({ delayMs: 5 }).clientConfig,
      failurePolicy: 'Ignore',
      timeoutSeconds: 3,
      ...more,
    },
  ];
  await createConfiguration(lab, 'mutating', 'mesh', quick('inject.mesh.example.com'));
  await createConfiguration(
    lab,
    'validating',
    'workload-policy',
    quick('validate.policy.example.com', { rules: writesOf('apps', 'deployments') }),
  );
  await webhooksInEffect(lab, 'validating');

  lab.startControllerManager();
  lab.startScheduler();
  for (const name of OPERATORS) await stageHelmRelease(lab, name, name, 10);
  await eventually(
    'the pods to be scheduled',
    async () => {
      const { items } = await lab.api.get('/api/v1/pods?labelSelector=role=operator&fieldSelector=spec.nodeName!=');
      return items.length === 2 * OPERATORS.length;
    },
    120_000,
  );
}

async function startNodes(lab: Lab, seconds: number): Promise<void> {
  const kubelet = lab.apiAs('kubelet');
  const size = { cpu: '8', memory: '32Gi', pods: '110' };
  await lab.createNamespace('kube-node-lease');
  await times(NODES, async (number) => {
    const name = `node-${number}`;
    await kubelet.create('/api/v1/nodes', {
      metadata: { name },
      status: {
        ...{ capacity: size, allocatable: size, addresses: [{ type: 'InternalIP', address: LOOPBACK }] },
        conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }],
      },
    });
    await kubelet.create(leasesIn('kube-node-lease'), {
      metadata: { name },
      spec: { holderIdentity: name, leaseDurationSeconds: 40, renewTime: microTime() },
    });
  });
  const renew = (round: number): Promise<unknown> =>
    kubelet.patch(`${leasesIn('kube-node-lease')}/node-${1 + (round % NODES)}`, { spec: { renewTime: microTime() } });
  repeat(lab, NODES / HEARTBEAT_SECONDS, renew, seconds);
}

/** Keeps a watch open as an informer does: from a streaming list, or from a plain one where the server has none. */
function startInformer(api: Api, path: string, selector: string = ''): void {
  const query = `timeoutSeconds=80${selector && `&${selector}`}`;
  const watch = async (): Promise<void> => {
    const { status, text } = await api.request('GET', `${path}?${STREAMING_LIST}&${query}`);
    if (status === 200 && !text.includes('"type":"ERROR"')) return;
    const { metadata } = await api.get(`${path}?${selector}`);
    await api.request('GET', `${path}?watch=true&resourceVersion=${metadata.resourceVersion}&${query}`);
  };
  void watch().catch(() => undefined);
}

/** A kubelet watches each mounted ConfigMap by its name, and closes the watch as soon as it sees `immutable`. */
async function startKubeletWatches(lab: Lab, seconds: number): Promise<void> {
  const kubelet = lab.apiAs('kubelet');
  const configMaps = configMapsIn('kube-system');
  const named = (name: string): string => `fieldSelector=metadata.name%3D${name}`;
  await lab.api.create(configMaps, { metadata: { name: 'agent-settings' } });
  await lab.api.create(configMaps, { metadata: { name: 'task-settings' }, immutable: true });
  await times(MOUNTING_NODES, async () => startInformer(kubelet, configMaps, named('agent-settings')));
  const path = `${configMaps}?${STREAMING_LIST}&${named('task-settings')}`;
  const hasStreamingLists = await kubelet.watchUntil(path, 'initial-events-end');
  if (hasStreamingLists) repeat(lab, POD_STARTS, () => kubelet.watchUntil(path, 'initial-events-end'), seconds);
}

/** It holds a Lease, watches its kind, updates a status now and then, and records an Event. */
async function startOperator(lab: Lab, name: string, webhooks: WebhookServer, seconds: number): Promise<void> {
  const group = `${name}.example.com`;
  await lab.createNamespace(name);
  const kind = await serveKind(lab, group, 'Instance', webhooks.hook().clientConfig);
  const user = await lab.createUser('operator', [], name);
  await lab.grant(user, [
    { apiGroups: [group, 'coordination.k8s.io'], resources: ['*'], verbs: ['*'] },
    { apiGroups: [''], resources: ['events'], verbs: ['create'] },
  ]);
  await times(20, (number) =>
    lab.api.create(kind.path(name), kind.object(`instance-${number}`, { spec: { size: number } })),
  );
  await lab.api.create(configMapsIn(name), { metadata: { name: 'settings' } });
  const labels = { app: name, role: 'operator' };
  await lab.api.create(`/apis/apps/v1/namespaces/${name}/deployments`, {
    metadata: { name: 'operator' },
    spec: {
      ...{ replicas: 2, selector: { matchLabels: labels } },
      template: {
        metadata: { labels },
        spec: podSpec({ restartPolicy: 'Always', serviceAccountName: 'operator', ...mounting('settings') }),
      },
    },
  });
  const api = lab.apiAs(`${name}-operator`, user);
  await api.create(leasesIn(name), {
    metadata: { name: 'leader' },
    spec: { holderIdentity: name, leaseDurationSeconds: 15 },
  });
  repeat(lab, 0.5, () => api.patch(`${leasesIn(name)}/leader`, { spec: { renewTime: microTime() } }), seconds);
  repeat(
    lab,
    0.5,
    (round) => api.patch(`${kind.path(name)}/instance-${1 + (round % 20)}/status`, { status: { round } }),
    seconds,
  );
  const event = {
    metadata: { generateName: 'instance.' },
    involvedObject: { namespace: name },
    type: 'Normal',
    reason: 'Reconciled',
  };
  repeat(lab, 0.5, () => api.create(`/api/v1/namespaces/${name}/events`, event), seconds);
  startInformer(api, kind.path(null));
}
