import { expect, it } from 'vitest';
import { exitCodeOf } from '../../../src/report/gate.ts';
import { parseConfig } from '../../../src/run/config.ts';
import { draft, reportOf } from './samples.ts';

const blaming = (culprit, policy) => reportOf({ load: [draft('costly-lister', 'warning', { culprit })] }, policy);
const workload = (name, kind = 'Deployment') => ({ kind, namespace: 'shop', name });
const object = (name) => ({ resource: 'configmaps', namespace: 'shop', name });

it.each([
  [{ user: 'a' }, { user: 'b' }, 'new'],
  [{ user: 'a' }, { user: 'a', otherUsers: ['b'] }, 'new'],
  [{ user: 'a', workload: workload('cart') }, { user: 'a', workload: workload('web') }, 'new'],
  [{ managers: ['a'] }, { managers: ['b'] }, 'new'],
  [{ namespace: 'a' }, { namespace: 'b' }, 'new'],
  [{ user: 'a', otherUsers: ['b'] }, { user: 'b', otherUsers: ['a'] }, 'unchanged'],
  [{ user: 'a' }, { user: 'a', workload: workload('cart') }, 'unchanged'],
  [{ user: 'a' }, {}, 'unchanged'],
  [{ user: 'a', workload: workload('sync-1', 'Job') }, { user: 'a', workload: workload('sync-2', 'Job') }, 'unchanged'],
  [{ managers: ['a'], object: object('x') }, { managers: ['a'], object: object('y') }, 'unchanged'],
])('after a baseline that blamed %j, %j is %s', (before, now, mark) => {
  const baseline = blaming(before);
  const report = blaming(now, { baseline });
  expect(report.findings).toMatchObject([{ id: baseline.findings[0].id, baseline: mark }]);
  expect(exitCodeOf(report, { failOn: 'warning' })).toBe(mark === 'new' ? 1 : 0);
});

it.each([
  ['user: "system:*:cart"', { user: 'system:serviceaccount:shop:cart' }, true],
  ['user: a', { user: 'b' }, false],
  ['user: a', { user: 'a', otherUsers: ['b'] }, false],
  ['user: "*"', {}, false],
  ['workload: shop/c*', { workload: workload('cart') }, true],
  ['workload: shop/cart', { workload: workload('web') }, false],
  ['workload: shop/cart', { suspects: [workload('cart'), workload('web')] }, false],
])('the rule %s ignores %j: %s', (rule, culprit, isIgnored) => {
  const { ignore } = parseConfig(`ignore: [{${rule}, reason: known}]`, 'c.yaml');
  expect(blaming(culprit, { ignore }).findings[0].ignored).toBe(isIgnored ? 'known' : undefined);
});
