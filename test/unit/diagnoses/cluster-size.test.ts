import { describe, expect, it } from 'vitest';
import { storageCheck } from '../../../src/sources/storage/check.ts';
import { analyzeStored } from '../inventory/samples.ts';
import { judge, series, watchers } from '../sources/load/scrapes.ts';

describe('changes that go to each of 2,000 nodes', () => {
  function fansOut(resource, { changes = 400, each = 2000, bytes = 1500 } = {}) {
    const { verdicts } = judge([
      series('apiserver_storage_objects', { resource: 'nodes' }, 2000),
      watchers(resource, each),
      series('apiserver_storage_events_received_total', { resource }, changes),
      series('apiserver_watch_events_total', { resource }, changes * each),
      series('apiserver_watch_events_sizes_count', { resource }, changes),
      series('apiserver_watch_events_sizes_sum', { resource }, changes * bytes),
    ]);
    return verdicts.includes(`warning watch-fanout ${resource}`);
  }

  it.each([
    'ciliumendpoints.cilium.io',
    'ciliumidentities.cilium.io',
    'ciliumnodes.cilium.io',
    'ipamblocks.crd.projectcalico.org',
    'endpointslices.discovery.k8s.io',
  ])('are no fault for %s, which the network needs', (resource) => {
    expect(fansOut(resource)).toBe(false);
  });

  it('are a fault for pods, for huge objects, and for many watchers on each node', () => {
    expect(fansOut('pods')).toBe(true);
    expect(fansOut('ciliumendpoints.cilium.io', { bytes: 100_000 })).toBe(true);
    expect(fansOut('ciliumendpoints.cilium.io', { each: 20_000 })).toBe(true);
  });
});

it.each([
  { secrets: 40_000, nodes: 5000, quotaBytes: null, isPile: false },
  { secrets: 40_000, nodes: 50, quotaBytes: null, isPile: true },
  { secrets: 40_000, nodes: 5000, quotaBytes: 2 * 1024 ** 3, isPile: true },
  { secrets: 120_000, nodes: 5000, quotaBytes: null, isPile: true },
])('judges $secrets Secrets on $nodes nodes, with the quota $quotaBytes', ({ secrets, nodes, quotaBytes, isPile }) => {
  const row = (resource, count, each) => ({ resource, count, bytes: count * each, bytesEstimated: false });
  const { findings } = analyzeStored(storageCheck, {
    quotaBytes,
    databaseBytes: 1.2e9,
    resources: [row('secrets', secrets, 15_000), row('pods', 3 * nodes, 5000), row('nodes', nodes, 5000)],
    breakdowns: [],
    definitionGroups: [],
    unread: [],
    metricsProblem: null,
  });
  expect(findings.some(({ id }) => id === 'object-pile/secrets')).toBe(isPile);
});
