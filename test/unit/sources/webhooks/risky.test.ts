import { expect, it } from 'vitest';
import type { Webhook } from '../../../../src/sources/webhook-configurations.ts';
import type { Backend } from '../../../../src/sources/webhooks/observation.ts';
import { createAuthority } from '../../../lab/certificates.ts';
import { conclude, NAME, NOW, rule, webhook } from './samples.ts';

const DAY = 86_400_000;
const namespaces = ['kube-system', 'kube-node-lease', 'home'].map((name) => ({ name, labels: { [NAME]: name } }));
const backend: Backend = { namespace: 'home', name: 'hook', state: 'ready', selector: { app: 'hook' } };
const where = (key: string, operator: string, ...values: string[]) => ({ key, operator, values });
const all = (...matchExpressions: object[]) => ({ matchExpressions });
const closed = (fields = {}) =>
  webhook('w', { failurePolicy: 'Fail', clientConfig: { service: { namespace: 'home', name: 'hook' } }, ...fields });
const except = (...names: string[]) => ({ namespaceSelector: all(where(NAME, 'NotIn', ...names)) });
const lasting = (fromDays: number, toDays: number): Webhook => ({
  ...webhook('w'),
  authority: { notBefore: NOW + fromDays * DAY, notAfter: NOW + toDays * DAY },
});
const risksOf = (webhooks: Webhook[], more = {}) =>
  conclude({ probing: false, webhooks, namespaces, backends: [backend], ...more }).findings;

it.for([
  [
    'a fail-open timeout that outlasts a renewal',
    webhook('w', { rules: [rule(['leases'], ['coordination.k8s.io'])] }),
    'warning',
    'on Leases only after 10 s',
  ],
  ['a long timeout on pods', webhook('w', { timeoutSeconds: 11 }), 'warning', 'for 11 s'],
  [
    'a long timeout for pods that opt in',
    webhook('w', { timeoutSeconds: 30, objectSelector: { matchLabels: { a: 'b' } } }),
    'info',
    'for 30 s',
  ],
  ['its own namespace', closed(except('kube-system')), 'warning', 'own namespace (home)'],
  ['kube-system', closed(except('home')), 'warning', 'pods in kube-system'],
  ['kube-system, under conditions', closed({ ...except('home'), matchConditions: [{}] }), 'info', 'may fail closed'],
  ['Leases', closed({ rules: [rule(['leases'], ['coordination.k8s.io'])] }), 'warning', 'on Leases'],
  ['the status of Nodes', closed({ rules: [rule(['nodes/status'])], ...except('home') }), 'warning', 'on Nodes'],
  [
    'everything',
    closed({ rules: [rule(['*'], ['*'])], ...except('home', 'kube-system') }),
    'warning',
    'every resource',
  ],
  ['an expired CA', lasting(-400, -2), 'warning', 'expired 2 d ago'],
  ['an expiring CA', lasting(-360, 5), 'warning', 'expires in 5 d'],
  ['a fresh CA with a short life', lasting(-1, 6), 'info', 'expires in 6 d'],
  ['a bundle with no certificate', webhook('w', { clientConfig: { caBundle: 'Cg==' } }), 'warning', 'no certificate'],
] as const)('reports %s', ([_what, risky, severity, text]) => {
  expect(risksOf([risky])).toMatchObject([{ code: 'webhook-risky', severity, summary: expect.stringContaining(text) }]);
});

const istio = (name: string, namespaceSelector: object, objectSelector: object) =>
  closed({ name: `${name}.sidecar-injector.istio.io`, type: 'mutating', namespaceSelector, objectSelector });
const [INJECT, REVISION, INJECTION] = ['sidecar.istio.io/inject', 'istio.io/rev', 'istio-injection'];
const unlabelled = all(where(REVISION, 'DoesNotExist'), where(INJECTION, 'DoesNotExist'));
const ISTIO = [
  istio(
    'rev.namespace',
    all(where(REVISION, 'In', 'default'), where(INJECTION, 'DoesNotExist')),
    all(where(INJECT, 'NotIn', 'false')),
  ),
  istio('rev.object', unlabelled, all(where(INJECT, 'NotIn', 'false'), where(REVISION, 'In', 'default'))),
  istio('namespace', all(where(INJECTION, 'In', 'enabled')), all(where(INJECT, 'NotIn', 'false'))),
  istio('object', unlabelled, all(where(INJECT, 'In', 'true'), where(REVISION, 'DoesNotExist'))),
  closed({ name: 'validation.istio.io', rules: [rule(['*'], ['security.istio.io', 'networking.istio.io'])] }),
];
const CERT_MANAGER = [
  closed({ timeoutSeconds: 30, rules: [rule(['*/*'], ['cert-manager.io', 'acme.cert-manager.io'])] }),
];

it.for([
  ['Istio', ISTIO],
  ['cert-manager', CERT_MANAGER],
  ['the default timeout', [webhook('w')]],
  ['a webhook that spares itself and the system', [closed(except('home', 'kube-system'))]],
  [
    'one that spares its own pods by label',
    [closed({ ...except('kube-system'), objectSelector: all(where('app', 'NotIn', 'hook')) })],
  ],
  ['everything, failing open soon', [webhook('w', { timeoutSeconds: 3, rules: [rule(['*/*'], ['*'])] })]],
  ['subresources of pods', [closed({ timeoutSeconds: 30, rules: [rule(['pods/exec', 'pods/eviction'])] })]],
  ['deletions', [closed({ rules: [rule(['pods', 'nodes'], [''], { operations: ['DELETE'] })] })]],
  ['a CA with a year left', [lasting(-1, 365)]],
] as const)('is quiet about %s', ([_what, webhooks]) => {
  expect(risksOf([...webhooks])).toEqual([]);
});

it('is quiet about Istio where namespaces cannot be read', () => {
  expect(risksOf(ISTIO, { namespaces: [] })).toEqual([]);
});

it.for([
  ['no-endpoints', 1],
  ['no-service', 1],
  ['unknown', 0],
] as const)('judges a Service in state %s', ([state, count]) => {
  expect(risksOf(CERT_MANAGER, { backends: [{ ...backend, state }] })).toHaveLength(count);
});

it('goes by the newest certificate of a bundle in rotation', async () => {
  const pems = await Promise.all([300, -5].map(async (days) => (await createAuthority('ca', days)).cert));
  const { authority } = webhook('w', { clientConfig: { caBundle: btoa(pems.join('')) } });
  expect(authority).toMatchObject({ notAfter: expect.closeTo(Date.now() + 300 * DAY, -6) });
});

it('offers a shorter timeout only where the webhook fails open', () => {
  const patches = (risky: Webhook) => JSON.stringify(risksOf([risky]).flatMap(({ fixes }) => fixes));
  expect(patches(webhook('w', { timeoutSeconds: 30 }))).toContain('timeoutSeconds');
  expect(patches(closed({ timeoutSeconds: 30 }))).not.toContain('timeoutSeconds');
});

it('offers no exemption by name where namespaces have no name label', () => {
  const [finding] = conclude(
    { probing: false, webhooks: [closed()], namespaces, backends: [backend] },
    {},
    'v1.20.3',
  ).findings;
  expect(finding.fixes.map(({ command }) => command)).toEqual([
    `kubectl --context=prod patch validatingwebhookconfiguration w -p '{"webhooks":[{"name":"w","failurePolicy":"Ignore"}]}'`,
  ]);
});

it('leaves out webhooks that do not apply in the namespace asked for', () => {
  expect(risksOf([closed(except('home'))], { scope: 'home' })).toEqual([]);
});
