import { expect, it } from 'vitest';
import { diagnoseAll } from '../../../src/diagnoses/diagnose.ts';
import { kubectl, look, writeFixes } from '../../../src/diagnoses/fix.ts';
import { thresholdsWith } from '../../../src/diagnoses/list.ts';
import { commandsFor } from '../../../src/text/shell.ts';
import { settingWith } from '../diagnose.ts';

const findingsOn = (fact, changes = {}) =>
  diagnoseAll('check', [{ confidence: 'measured', evidence: [], ...fact }], settingWith(changes)).map(
    ({ finding }) => finding,
  );

it('keeps each value of a command in one quoted word, and aims the command at the cluster', () => {
  const command = kubectl`get ${'a b; id'} ${['-n', '$(id)']} ${[]} -l name=${"$& it's"} ${''}`;
  expect(command(settingWith({ commands: commandsFor(['--context=prod']) }))).toBe(
    `kubectl --context=prod get 'a b; id' -n '$(id)' -l 'name=$& it'\\''s' ''`,
  );
});

it('flattens fixes, and drops those that are absent or repeated', () => {
  const step = look('Look', kubectl`get pods`);
  expect(writeFixes(['Wait.', false, [step, null, [step]]], settingWith())).toEqual([
    { description: 'Wait.' },
    { description: 'Look', command: 'kubectl get pods', risk: 'none' },
  ]);
});

it("keeps the advice for each of a webhook's risks where two share a command", () => {
  const [finding] = findingsOn({
    kind: 'webhook-settings',
    key: ['w'],
    webhook: { name: 'w', type: 'validating', configuration: 'w', failsOpen: false, timeoutSeconds: 5 },
    authorityDefect: 'its CA bundle has expired',
    takes: { leases: true },
    vitalPods: [],
  });
  expect(finding.fixes.map(({ description }) => description.split(' ')[0])).toEqual(['Renew', 'Narrow', 'Let']);
});

it("names a load balancer's finalizer early, and raises no alarm while it may still be cleaning up", () => {
  const heldFor = (seconds) => ({
    kind: 'terminating-namespace',
    name: 'shop',
    seconds,
    failedDiscovery: [],
    failedConversions: [],
    failure: null,
    finalizers: ['service.kubernetes.io/load-balancer-cleanup'],
    remaining: ['services'],
  });
  const thresholds = thresholdsWith({ 'namespace-stuck': { finalizerSeconds: 30 } });
  expect(findingsOn(heldFor(59))).toEqual([]);
  expect(findingsOn(heldFor(420))).toMatchObject([{ id: 'namespace-stuck/shop', severity: 'info' }]);
  expect(findingsOn(heldFor(600))).toMatchObject([{ id: 'namespace-stuck/shop', severity: 'warning' }]);
  expect(findingsOn(heldFor(31), { thresholds })).toHaveLength(1);
});
