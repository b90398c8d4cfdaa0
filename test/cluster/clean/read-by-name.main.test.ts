import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { refusal, startRequestRelay } from '../../lab/request-relay.ts';
import { PLUGIN, PLUGIN_NODE, run } from '../../lab/run.ts';
import { describeWith, useLab } from '../../lab/suite.ts';
import { createConfigMap, finishPod, mounting, podSpec, podsIn } from '../../lab/workloads.ts';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const GET = { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] };
/** What `rbac --only configmaps` printed in 0.1.0: it has no bindings. */
const ROLE_OF_0_1_0 = [
  ...Object.entries({
    '': ['configmaps', 'nodes', 'pods', 'podtemplates', 'replicationcontrollers'],
    'admissionregistration.k8s.io': ['mutatingadmissionpolicybindings', 'validatingadmissionpolicybindings'],
    'apiextensions.k8s.io': ['customresourcedefinitions'],
    apps: ['controllerrevisions', 'daemonsets', 'deployments', 'replicasets', 'statefulsets'],
    batch: ['cronjobs', 'jobs'],
    'networking.k8s.io': ['ingressclasses', 'ingresses'],
    'rbac.authorization.k8s.io': ['clusterroles', 'roles'],
  }).map(([group, resources]) => ({ apiGroups: [group], resources, verbs: ['list'] })),
  { nonResourceURLs: ['/readyz', '/version'], verbs: ['get'] },
];

describeWith(['kubernetes'], 'ConfigMaps that a program may fetch by name', () => {
  const lab = useLab({ audit: false });
  const account = (namespace, name = 'operator') => ({ kind: 'ServiceAccount', namespace, name });
  const plan = async (namespace, flags = [], access = {}) => {
    const args = ['clean', 'configmaps', '-n', namespace, '--older-than=0', '-o=json', ...flags];
    const { json } = await lab().apipressure(args, access);
    const reasons = Object.fromEntries(json.plan.leftOut.map(({ name, reason }) => [name, reason]));
    return { deleted: json.plan.delete.map(({ name }) => name), reasons, status: json.status };
  };

  /** A namespace with the orphan `settings`. */
  async function stage(namespace) {
    await lab().createNamespace(namespace);
    await lab().api.create(`/api/v1/namespaces/${namespace}/serviceaccounts`, { metadata: { name: 'operator' } });
    await createConfigMap(lab(), namespace, 'settings', { labels: { team: 'etl' } });
  }
  const runOperator = (namespace, labels = {}) =>
    lab().api.create(podsIn(namespace), {
      metadata: { name: 'operator', labels },
      spec: podSpec({ serviceAccountName: 'operator' }),
    });

  /** Binds a new role in one namespace, or with `clusterWide` in all. */
  async function bind(name, subject, { kind = 'Role', rule = GET, clusterWide = false } = {}) {
    const [cluster, local] = [`${RBAC}/cluster`, `${RBAC}/namespaces/${name}/`];
    await lab().api.create(`${kind === 'Role' ? local : cluster}roles`, { metadata: { name }, rules: [rule] });
    const binding = { metadata: { name }, roleRef: { kind, name }, subjects: [subject] };
    await lab().api.create(`${clusterWide ? cluster : local}rolebindings`, binding);
  }

  beforeAll(async () => {
    await Promise.all(['operators', 'shop', 'unread'].map(stage));
    await Promise.all(['operators', 'shop'].map((namespace) => runOperator(namespace)));
    await bind('shop', account('shop'));
  });

  it.concurrent.for([
    ['a Role', 'by-role', account('operators'), {}],
    ['a ClusterRole that is bound there', 'by-cluster-role', account('operators'), { kind: 'ClusterRole' }],
    [
      'a rule of wildcards',
      'by-star',
      account('operators'),
      { rule: { apiGroups: ['*'], resources: ['*'], verbs: ['*'] } },
    ],
    ['its user name', 'by-user', { kind: 'User', name: 'system:serviceaccount:operators:operator' }, {}],
    ['its group', 'by-group', { kind: 'Group', name: 'system:serviceaccounts:operators' }, {}],
  ])('keeps a plain name that an operator may get by %s', async ([, namespace, subject, options], { expect }) => {
    await stage(namespace);
    await bind(namespace, subject, options);
    expect(await plan(namespace)).toEqual({
      status: 'complete',
      deleted: [],
      reasons: { settings: expect.stringMatching(/operators\/operator may get ConfigMaps.*--name or -l/) },
    });
  });

  it.concurrent.for([
    ['no workload uses', 'unused', () => undefined, {}],
    ['only the control plane uses', 'control', (namespace) => runOperator(namespace, { tier: 'control-plane' }), {}],
    [
      'only a finished pod used',
      'finished',
      (namespace) => runOperator(namespace).then(() => finishPod(lab(), namespace, 'operator')),
      {},
    ],
    ['may get only Secrets', 'secrets', runOperator, { rule: { ...GET, resources: ['secrets'] } }],
    ['may get only another name', 'named', runOperator, { rule: { ...GET, resourceNames: ['other'] } }],
  ])('keeps nothing for an account that %s', async ([, namespace, use, options], { expect }) => {
    await stage(namespace);
    await Promise.all([use(namespace), bind(namespace, account(namespace), options)]);
    expect((await plan(namespace)).deleted).toEqual(['settings']);
  });

  it("keeps nothing for Kubernetes' own controllers, or for a Role in another namespace", async () => {
    await lab().api.create('/api/v1/namespaces/kube-system/serviceaccounts', {
      metadata: { name: 'generic-garbage-collector' },
    });
    await lab().api.create(podsIn('kube-system'), {
      metadata: { name: 'collector' },
      spec: podSpec({ serviceAccountName: 'generic-garbage-collector' }),
    });
    expect((await plan('unread')).deleted).toEqual(['settings']);
  });

  it('keeps a plain name in every namespace for a ClusterRoleBinding, even of an operator scaled to zero', async () => {
    await stage('wide');
    const labels = { app: 'operator' };
    const template = {
      metadata: { labels },
      spec: podSpec({ serviceAccountName: 'operator', restartPolicy: 'Always' }),
    };
    await lab().api.create('/apis/apps/v1/namespaces/wide/deployments', {
      metadata: { name: 'operator' },
      spec: { replicas: 0, selector: { matchLabels: labels }, template },
    });
    await bind('wide', account('wide'), { kind: 'ClusterRole', clusterWide: true });
    onTestFinished(() => lab().api.delete(`${RBAC}/clusterrolebindings/wide`));
    expect((await plan('unread')).reasons.settings).toContain('wide/operator may get');
  });

  it('takes a plain name that --name or -l chooses', async () => {
    const plans = await Promise.all([[], ['--name', 'set*'], ['-l', 'team=etl']].map((flags) => plan('shop', flags)));
    expect(plans.map(({ deleted }) => deleted)).toEqual([[], ['settings'], ['settings']]);
  });

  it('deletes hashed names, takes no number for a hash, and prints the command for each family', async () => {
    await stage('mixed');
    await bind('mixed', account('operators'));
    const generated = ['mailer-6f9k2m8d4t', 'rules-3fa9c1e'];
    const shards = Array.from({ length: 12 }, (_name, number) => `shard-${number}`).sort();
    const identified = ['tenant-5530918', 'day-20260105t0302', 'user-0b9e6f0c-51d2-4c3a-9e1f-7a3fa9c1e2bd'];
    const plain = ['db-1-config', 'db-2-config', 'inferenceservice-config', ...shards, ...identified];
    await Promise.all([...generated, ...plain].map((name) => createConfigMap(lab(), 'mixed', name)));
    const kept = [...plain, 'settings'].sort();
    expect((await plan('mixed')).deleted).toEqual(generated.sort());

    const check = (...args) => lab().apipressure(['configmaps', '-n', 'mixed', ...args]);
    const { data } = (await check('-o=json')).json.checks.configmaps;
    expect([data.orphaned, data.readableByName.map(({ name }) => name)]).toEqual([21, kept]);
    expect((await check()).stdout).toMatch(/may fetch by name[^$]*mixed\/db-1-config/);
    expect((await check('shard-1')).stdout).toContain('may fetch it');
    expect((await check('rules-3fa9c1e')).stdout).not.toContain('may fetch it');

    const { stdout } = await lab().apipressure(['clean', 'configmaps', '-n', 'mixed', '--older-than=0']);
    const [, pasted] = /kubectl apipressure (clean .*'shard-\*'.*?) +# 12\n/.exec(stdout);
    const { json } = await run('sh', ['-c', `"${PLUGIN_NODE}" "${PLUGIN}" ${pasted} -o json`], { env: lab().env() });
    expect([json.plan.delete.map(({ name }) => name), json.result]).toEqual([shards, null]);
    const young = await lab().apipressure(['clean', 'configmaps', '-n', 'mixed', '-o=json']);
    expect(young.json.plan.commands).toEqual([]);
  });

  it('keeps what a sidecar may find by its label, unless a newer generation is in use', async () => {
    await stage('labelled');
    await bind('labelled', account('operators'), { rule: { ...GET, verbs: ['watch'] } });
    const inOrder = ['board-6f9k2m8d4t', 'web-7b5c9hg2fk', 'web-m4t8d6k5bc', 'web-2hk8f7d9cb'];
    for (const name of inOrder) await createConfigMap(lab(), 'labelled', name, { labels: { board: '1' } });
    await createConfigMap(lab(), 'labelled', 'bare-6f9k2m8d4t');
    const pod = { metadata: { name: 'web' }, spec: podSpec(mounting('web-m4t8d6k5bc')) };
    await lab().api.create(podsIn('labelled'), pod);
    const { deleted, reasons } = await plan('labelled');
    expect(deleted).toEqual(['bare-6f9k2m8d4t', 'web-7b5c9hg2fk']);
    for (const name of ['board-6f9k2m8d4t', 'web-2hk8f7d9cb', 'settings'])
      expect(reasons[name]).toContain('operators/operator may watch');
  });

  it('lets a user who sees one namespace delete only what they choose', async () => {
    await lab().createNamespace('tenant');
    await createConfigMap(lab(), 'tenant', 'tcp-6f9k2m8d4t');
    const containers = [{ name: 'main', image: 'ingress', args: ['--tcp-services-configmap=tenant/tcp-6f9k2m8d4t'] }];
    await lab().api.create(podsIn('operators'), { metadata: { name: 'ingress' }, spec: podSpec({ containers }) });
    const tenant = await lab().createUser('tenant', [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }], 'tenant');
    expect(await plan('tenant', [], tenant)).toMatchObject({
      deleted: [],
      reasons: { 'tcp-6f9k2m8d4t': expect.stringContaining('outside its namespace') },
    });
    expect((await plan('tenant', ['--name', 'tcp-*'], tenant)).deleted).toEqual(['tcp-6f9k2m8d4t']);
  });

  it('keeps a plain name where RBAC cannot be read, and stays complete with the role of 0.1.0', async () => {
    await createConfigMap(lab(), 'unread', 'mailer-6f9k2m8d4t');
    const { token } = await lab().createUser('earlier', ROLE_OF_0_1_0);
    expect(await plan('unread', [], { token })).toEqual({
      status: 'complete',
      deleted: ['mailer-6f9k2m8d4t'],
      reasons: { settings: expect.stringContaining('RBAC could not be read') },
    });
    const { json } = await lab().apipressure(['configmaps', '-n', 'unread', '-o=json'], { token });
    expect(json.checks.configmaps).toMatchObject({
      status: 'complete',
      data: { orphaned: 2, readableByName: [{ name: 'settings', reason: expect.stringContaining('rolebindings') }] },
    });
  });

  it('takes any account to be in use where some workloads cannot be listed', async () => {
    await stage('hidden');
    await bind('hidden', account('elsewhere'));
    const relay = await startRequestRelay(lab(), ({ path }, forward) =>
      path.startsWith('/apis/apps/v1/deployments') ? refusal(403) : forward(),
    );
    expect((await plan('hidden')).deleted).toEqual(['settings']);
    expect((await plan('hidden', [], { server: relay.url })).reasons.settings).toContain('elsewhere/operator may get');
  });
});
