import { describe, expect, it } from 'vitest';
import { diagnoseAll } from '../../../src/diagnoses/diagnose.ts';
import { restorableReplicas } from '../../../src/inventory/workloads/by-user.ts';
import { settingWith } from '../diagnose.ts';

const findingsOn = (fact, serverVersion = 'v1.34.3') =>
  diagnoseAll('check', [{ confidence: 'measured', evidence: [], ...fact }], settingWith({ serverVersion })).map(
    ({ finding }) => finding,
  );

const changesOn = (fact, serverVersion) =>
  findingsOn(fact, serverVersion)[0].fixes.filter(({ command, risk }) => command && risk !== 'none');

describe('a client that lists too much', () => {
  const client = (namespace, name, more = {}) => ({
    user: `system:serviceaccount:${namespace}:${name}`,
    workload: { kind: 'DaemonSet', namespace, name },
    servesNodes: false,
    ...more,
  });
  const lists = { kind: 'list-cost', resource: 'pods', seconds: 10, lists: 100, bytes: 1e8, serverSeconds: 2 };
  const offered = (one, version) =>
    changesOn({ ...lists, clients: [one] }, version).map(({ undo }) => /apipressure-(\w+)/.exec(undo)?.[1] ?? 'stop');
  const suspects = ['a', 'b'].map((name) => ({ kind: 'Deployment', namespace: 'shop', name }));

  it.each([
    ['many at once', client('logs', 'shipper', { concurrency: 8 }), undefined, ['stop', 'limit']],
    ['one at a time', client('logs', 'shipper', { concurrency: 1.1 }), undefined, ['stop', 'block']],
    ['the same before 1.30', client('logs', 'shipper', { concurrency: 1 }), 'v1.29.1', ['stop']],
    ['a user in a log', { user: 'alice' }, null, ['limit']],
    ['an account whose pods were not read', client('a', 'b', { workload: undefined, concurrency: 1 }), undefined, []],
    ['pods of unknown rights', client('a', 'b', { servesNodes: undefined, concurrency: 1 }), undefined, []],
    ['an unknown pace', client('logs', 'shipper'), undefined, ['stop', 'limit', 'block']],
    ['a shared account', client('shop', 'default', { workload: undefined, suspects }), undefined, ['limit']],
    ['kube-proxy', client('kube-system', 'kube-proxy'), undefined, ['queue']],
    ['CoreDNS in a log', { user: 'system:serviceaccount:kube-system:coredns' }, null, ['queue']],
    ['a network plugin', client('calico-system', 'calico-node'), undefined, ['queue']],
    ['a storage driver', client('disks', 'ebs-csi-node'), undefined, ['queue']],
    ['a gateway', client('istio-system', 'istio-ingressgateway'), undefined, ['queue']],
    ['a file server', client('files', 'nfs-server-provisioner'), undefined, ['queue']],
    ['an admission webhook', client('kyverno', 'kyverno-admission-controller'), undefined, ['queue']],
    ['a plugin of no known name', client('net', 'agent', { servesNodes: true }), undefined, ['queue']],
    ['the garbage collector', client('kube-system', 'generic-garbage-collector'), undefined, []],
  ])('gets the fixes that suit %s', (_name, one, version, expected) => {
    expect(offered(one, version)).toEqual(expected);
  });

  it.each([
    ['Retain', ['stop', 'limit']],
    ['Delete', ['limit']],
  ])('as a StatefulSet whose volume claims have whenScaled: %s, gets %j', (whenScaled, expected) => {
    const replicas = restorableReplicas({ replicas: 3, persistentVolumeClaimRetentionPolicy: { whenScaled } });
    const workload = { kind: 'StatefulSet', namespace: 'shop', name: 'db' };
    expect(offered(client('shop', 'db', { workload, replicas, concurrency: 8 }))).toEqual(expected);
  });
});

it.each([
  ['alice', 'get', 'pods', 1],
  ['alice', 'create', 'serviceaccounts/token', 1],
  ['alice', 'get\nEOF\necho text\n', 'pods', 0],
  ['alice', 'connect', 'pods/exec', 0],
  ['alice', '', '', 0],
  ['*', 'get', 'pods', 0],
])('prints for a flood by %j of %j %j so many FlowSchemas: %d', (user, verb, resource, count) => {
  const flood = { kind: 'client-requests', requests: 9000, seconds: 10, serverSeconds: null, all: null };
  expect(changesOn({ ...flood, verb, resource, clients: [{ user }] })).toHaveLength(count);
});

it.each([
  ['events', {}, true],
  ['vulnerabilityreports.aquasecurity.github.io', {}, true],
  ['vulnerabilityreports.aquasecurity.github.io', { hasFinalizers: true }, false],
  ['buckets.s3.aws.upbound.io', {}, false],
  ['certificaterequests.cert-manager.io', {}, false],
  ['volumesnapshots.snapshot.storage.k8s.io', {}, false],
  ['ingresses.networking.k8s.io', {}, false],
])('offers to delete a pile of %s %j: %s', (resource, more, isOffered) => {
  const pile = {
    kind: 'stored-resource',
    resource,
    namespace: 'a',
    count: 2e5,
    bytes: null,
    pods: 0,
    nodes: 0,
    ...more,
  };
  expect(changesOn(pile).map(({ risk }) => risk)).toEqual(isOffered ? ['destructive'] : []);
});

it('prints no change to a webhook whose present value it does not know', () => {
  const webhooks = [{ name: 'w', type: 'mutating', configuration: 'w', failsOpen: true }];
  const calls = { kind: 'webhook-calls', subject: 'w', isNamed: true, outcome: 'answered', ms: 9000, webhooks };
  expect(changesOn(calls)).toEqual([]);
});

it("takes rejections for a fault, unless they are by this tool's own limit", () => {
  const rejecting = (level) => ({ kind: 'queue-use', level, subject: level, requests: 99, rejected: 90, waiting: 0 });
  expect(findingsOn(rejecting('workload-low'))).toHaveLength(1);
  expect(findingsOn(rejecting('apipressure-limit-app-0a1b2c'))).toEqual([]);
});
