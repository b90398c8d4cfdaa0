import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AnyObject, Api } from '../api.ts';
import { serveKind } from '../custom-resources.ts';
import type { Lab, LabUser } from '../lab.ts';
import { repeat, repeatInTurn, type Traffic } from '../traffic.ts';
import { configMapsIn, createJob, cronJobsIn, finishPod, ownedBy, podSpec, podsIn, times } from '../workloads.ts';

/** Starts a staged fault's traffic, which stops by itself after so many seconds. */
export type Start = (seconds: number) => Traffic[];

const secretsIn = (namespace: string): string => `/api/v1/namespaces/${namespace}/secrets`;

/** A Deployment with a service account of its own, which may do anything in its namespace. */
async function deploy(lab: Lab, namespace: string, name: string): Promise<LabUser> {
  await lab.createNamespace(namespace);
  const user = await lab.createUser(name, [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }], namespace);
  const labels = { app: name };
  await lab.api.create(`/apis/apps/v1/namespaces/${namespace}/deployments`, {
    metadata: { name },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec({ restartPolicy: 'Always', serviceAccountName: name }) },
    },
  });
  return user;
}

/** Five ConfigMaps of 1 MB, each rewritten every 2 s, beside a small one that a bystander rewrites every second. */
export async function stageLargeObjects(lab: Lab): Promise<Start> {
  const api = lab.apiAs('model-sync', await deploy(lab, 'models', 'model-sync'));
  const bystander = lab.apiAs('autoscaler');
  const model = (number: number): AnyObject => ({
    metadata: { name: `model-${number}` },
    data: { weights: randomBytes(500_000).toString('hex') },
  });
  await times(5, (number) => api.create(configMapsIn('models'), model(number)));
  await bystander.create(configMapsIn('models'), { metadata: { name: 'scaling' } });
  const rewrite = (number: number): Promise<unknown> =>
    api.request('PUT', `${configMapsIn('models')}/model-${number}`, model(number));
  const report = (): Promise<unknown> =>
    bystander.patch(`${configMapsIn('models')}/scaling`, { data: { round: randomUUID() } });
  return (seconds) => [repeat(lab, 2.5, (round) => rewrite(1 + (round % 5)), seconds), repeat(lab, 1, report, seconds)];
}

/** Each of two operators makes its pod 18 times a second, and deletes the other's, which has the same labels. */
export async function stagePodFight(lab: Lab): Promise<Start> {
  const operators: { api: Api; pods: string[] }[] = [];
  for (const name of ['blue-operator', 'green-operator'])
    operators.push({ api: lab.apiAs(name, await deploy(lab, 'cache', name)), pods: [] });
  const pod = { metadata: { generateName: 'cache-', labels: { app: 'cache' } }, spec: podSpec() };
  return (seconds) =>
    operators.map(({ api, pods }, index) => {
      const reconcile = async (): Promise<void> => {
        pods.push((await api.create(podsIn('cache'), pod)).metadata.name);
        const strangers = operators[1 - index]?.pods.splice(0) ?? [];
        await Promise.all(strangers.map((name) => api.delete(`${podsIn('cache')}/${name}`)));
      };
      return repeat(lab, 18, reconcile, seconds);
    });
}

/**
 * An Endpoints object of 110 kB that changes every second under 100 watchers. Endpoints may not hold a loopback address,
 * so its addresses are from the range for benchmarks. It has no Service, so nothing dials them.
 */
export async function stageWatchedEndpoints(lab: Lab, writer: string): Promise<Start> {
  const namespace = `fleet-${writer}`;
  await lab.createNamespace(namespace);
  const collection = `/api/v1/namespaces/${namespace}/endpoints`;
  const addresses = Array.from({ length: 700 }, (_item, index) => ({
    ip: `198.18.${index >> 7}.${1 + (index % 128)}`,
    nodeName: `node-${1 + (index % 200)}`,
    targetRef: { kind: 'Pod', namespace, name: `web-${index}`, uid: randomUUID() },
  }));
  const endpoints = (unready: number): AnyObject => ({
    metadata: { name: 'web' },
    subsets: [
      { addresses: addresses.toSpliced(unready, 1), notReadyAddresses: [addresses[unready]], ports: [{ port: 80 }] },
    ],
  });
  const api = lab.apiAs(writer);
  await api.create(collection, endpoints(0));
  const flap = (round: number): Promise<unknown> => api.request('PUT', `${collection}/web`, endpoints(round + 1));
  return (seconds) => {
    // A client holds at most 64 connections.
    const proxies = [lab.apiAs('proxy'), lab.apiAs('proxy')];
    const watch = `/api/v1/endpoints?watch=true&timeoutSeconds=${seconds}`;
    for (const proxy of proxies) for (let count = 0; count < 50; count += 1) proxy.drain(watch);
    const closing = proxies.map((proxy) => ({ stop: async () => proxy.close() }));
    return [repeat(lab, 1, flap, seconds), ...closing];
  };
}

/**
 * Two Certificates with one `secretName`. Each issuance makes the other's Secret wrong, so cert-manager issues them in
 * turn for ever. Its parts hand each issuance on through the Certificate's status, under field managers of their own.
 */
export async function stageSharedSecret(lab: Lab): Promise<Start> {
  const user = await deploy(lab, 'web', 'cert-manager');
  const part = (name: string): Api => lab.apiAs(`cert-manager-certificates-${name}`, user);
  const trigger = part('trigger');
  const keyManager = part('key-manager');
  const requestManager = part('request-manager');
  const issuing = part('issuing');
  const readiness = part('readiness');
  const certificates = await serveKind(lab, 'cert-manager.io', 'Certificate');
  const requests = await serveKind(lab, 'cert-manager.io', 'CertificateRequest');
  for (const name of ['shop', 'blog']) {
    const spec = { secretName: 'site-tls', dnsNames: [`${name}.example.com`], issuerRef: { name: 'self-signed' } };
    await lab.api.create(certificates.path('web'), certificates.object(name, { spec }));
  }
  await issuing.create(secretsIn('web'), { metadata: { name: 'site-tls' } });

  async function issue(name: string): Promise<void> {
    const report = (api: Api, status: object): Promise<unknown> =>
      api.patch(`${certificates.path('web')}/${name}/status`, { status });
    const id = `${name}-${randomUUID().slice(0, 8)}`;
    const data = { 'tls.key': randomBytes(1200).toString('base64') };
    await report(trigger, { conditions: [{ type: 'Issuing', status: 'True' }] });
    await keyManager.create(secretsIn('web'), { metadata: { name: id }, data });
    await report(keyManager, { nextPrivateKeySecretName: id });
    await requestManager.create(requests.path('web'), requests.object(id));
    await issuing.patch(`${secretsIn('web')}/site-tls`, { data });
    await report(issuing, { conditions: [], revision: id });
    await report(readiness, { conditions: [{ type: 'Ready', status: 'True' }] });
    await keyManager.delete(`${secretsIn('web')}/${id}`);
    await report(keyManager, { nextPrivateKeySecretName: null });
  }
  return (seconds) => [repeatInTurn(lab, 2, (round) => issue(round % 2 ? 'shop' : 'blog'), seconds)];
}

/** A CronJob whose runs never end: each has so many Failed pods, and would try again. */
export async function stageStuckCronJob(lab: Lab, runs: number, failuresEach: number): Promise<void> {
  await lab.createNamespace('etl');
  const cronJob = await lab.api.create(cronJobsIn(lab, 'etl'), {
    metadata: { name: 'import' },
    spec: { schedule: '0 0 29 2 *', jobTemplate: { spec: { template: { spec: podSpec() } } } },
  });
  await times(runs, async (run) => {
    const options = { state: 'running', metadata: ownedBy(cronJob), spec: { backoffLimit: 1000 } } as const;
    const job = await createJob(lab, 'etl', `import-${run}`, options);
    const owner = { apiVersion: 'batch/v1', kind: 'Job', name: job.metadata.name, uid: job.metadata.uid };
    for (let failure = 0; failure < failuresEach; failure += 1) {
      const name = `import-${run}-${failure}`;
      // Without the Job's labels its controller does not see the pod, which it would delete before it is Failed.
      const metadata = { name, ownerReferences: [owner] };
      await lab.api.create(podsIn('etl'), { metadata, spec: podSpec({ nodeName: `node-${1 + (run % 200)}` }) });
      await finishPod(lab, 'etl', name, 'Failed');
    }
  });
}

/** Gives the function that rotates 100 Secrets, once each, at the 20 requests a second of controller-runtime. */
export async function stageRotation(lab: Lab): Promise<() => Promise<unknown>> {
  const api = lab.apiAs('secret-rotator', await deploy(lab, 'vault', 'secret-rotator'));
  const data = (): object => ({ password: randomBytes(24).toString('base64') });
  await times(100, (number) => api.create(secretsIn('vault'), { metadata: { name: `login-${number}` }, data: data() }));
  return async () => {
    for (let number = 1; number <= 100; number += 1)
      await Promise.all([api.patch(`${secretsIn('vault')}/login-${number}`, { data: data() }), sleep(50)]);
  };
}

/** A Deployment of 300 pods that fit no node. */
export async function startPendingPods(lab: Lab, name: string): Promise<void> {
  await lab.createNamespace('training');
  const labels = { app: name };
  await lab.api.create('/apis/apps/v1/namespaces/training/deployments', {
    metadata: { name },
    spec: {
      replicas: 300,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec({ restartPolicy: 'Always', nodeSelector: { gpu: 'large' } }) },
    },
  });
}
