import { describe, expect, it } from 'vitest';
import { thresholdsWith } from '../../../../src/diagnoses/list.ts';
import { isWanted, readingOf } from '../../../../src/kube/metrics/reading.ts';
import { parseMetrics } from '../../../../src/kube/metrics/scrape.ts';
import { busyResources } from '../../../../src/sources/load/facts/busy.ts';
import { writersIn } from '../../../../src/sources/load/live/writers.ts';
import { requests } from './scrapes.ts';

const TIME = '2026-01-05T10:00:00Z';
const entry = (manager, fields, more = {}) => ({
  manager,
  time: TIME,
  fieldsV1: { 'f:spec': Object.fromEntries(fields.map((name) => [`f:${name}`, {}])) },
  ...more,
});
const change = (name, managedFields, generation, type = 'MODIFIED') => ({
  type,
  metadata: { uid: name, namespace: 'shop', name, generation, managedFields },
});
const each = (count, make) => Array.from({ length: count }, (_item, index) => make(index));
const status = entry('kube-controller-manager', ['ready'], { subresource: 'status' });

describe('the writers in a watch', () => {
  it('sees a fight with the autoscaler, though the control plane is no hot writer', () => {
    const changes = each(8, (round) =>
      change('cart', [entry(round % 2 ? 'argocd' : 'kube-controller-manager', ['replicas'])], round),
    );
    expect(writersIn(changes)).toMatchObject([
      { managers: ['argocd', 'kube-controller-manager'], contested: { field: 'spec.replicas', takeovers: 8 } },
    ]);
  });

  it("does not take the controller's status updates for those of a user who edited in the same second", () => {
    const changes = each(12, () => change('cart', [entry('kubectl', ['image']), status], 2));
    expect(writersIn(changes)).toMatchObject([{ managers: ['kube-controller-manager'] }]);
  });

  it.each([
    ['many objects written twice', each(200, (index) => change(`item-${index >> 1}`, [entry('operator', ['a'])]))],
    [
      'new objects as they start',
      each(200, (index) =>
        change(`run-${index >> 2}`, [entry('operator', ['a'])], 1, index % 4 ? 'MODIFIED' : 'ADDED'),
      ),
    ],
  ])('takes %s for normal', (_name, changes) => {
    expect(writersIn(changes)).toEqual([]);
  });

  it('adds up the objects of one writer, and names the hottest', () => {
    const changes = [
      ...each(9, () => change('a', [entry('sync', ['x'])])),
      ...each(4, () => change('b', [entry('sync', ['x'])])),
    ];
    expect(writersIn(changes)).toMatchObject([
      { managers: ['sync'], writes: 13, objects: 2, hottest: { namespace: 'shop', name: 'a', writes: 9 } },
    ]);
  });
});

it.each([
  ['the heartbeats of 200 nodes', requests('PUT', 'leases', [[230, 0]], { group: 'coordination.k8s.io' }), 200, []],
  [
    'as many writes to ten Leases',
    requests('PUT', 'leases', [[230, 0]], { group: 'coordination.k8s.io' }),
    10,
    ['leases.coordination.k8s.io'],
  ],
  ['a rollout', requests('PATCH', 'pods', [[300, 0]], { subresource: 'status' }), 100, []],
  ['reviews', requests('POST', 'subjectaccessreviews', [[900, 0]], { group: 'authorization.k8s.io' }), 0, []],
  ['five rewrites a second', requests('PUT', 'configmaps', [[50, 0]]), 20_000, ['configmaps']],
  [
    'Events in the newer API',
    requests('POST', 'events', [[300, 0]], { group: 'events.k8s.io', code: '201' }),
    0,
    ['events'],
  ],
])('decides whether to watch on %s', (_name, lines, count, watched) => {
  const { activity } = readingOf(parseMetrics(lines.join('\n'), isWanted));
  expect(
    busyResources({ seconds: 10, activity, own: [] }, () => count, thresholdsWith()).map(({ resource }) => resource),
  ).toEqual(watched);
});

it.each([
  ['20 leader elections', requests('PUT', 'leases', [[112, 0]], { group: 'coordination.k8s.io' }), 30],
  [
    '100 autoscalers',
    requests('PUT', 'horizontalpodautoscalers', [[67, 0]], { group: 'autoscaling', subresource: 'status' }),
    100,
  ],
  ['1,200 applications that resync', requests('PATCH', 'applications', [[67, 0]], { group: 'argoproj.io' }), 1200],
])('finds no excess in %s, where it cannot watch', (_name, lines, count) => {
  const { activity } = readingOf(parseMetrics(lines.join('\n'), isWanted));
  const busy = busyResources(
    { seconds: 10, activity, own: [] },
    (resource) => (resource === 'nodes' ? 10 : count),
    thresholdsWith(),
  );
  expect(busy.map(({ excessWrites }) => excessWrites)).toEqual([0]);
});
