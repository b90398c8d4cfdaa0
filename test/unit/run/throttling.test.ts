import { expect, it } from 'vitest';
import { readingOf } from '../../../src/kube/metrics/reading.ts';
import { isThrottling } from '../../../src/run/throttling.ts';

function reading({ level = 'workload-low', rejected = 0, waiting = 0, pods = 100 }) {
  const labels = { priority_level: level };
  return readingOf([
    { name: 'apiserver_flowcontrol_current_limit_seats', labels, value: 10 },
    {
      name: 'apiserver_flowcontrol_rejected_requests_total',
      labels: { ...labels, reason: 'queue-full' },
      value: rejected,
    },
    { name: 'apiserver_flowcontrol_current_inqueue_requests', labels, value: waiting },
    { name: 'apiserver_storage_objects', labels: { resource: 'pods' }, value: pods },
  ]);
}

it.each([
  ['rejections that go on', { rejected: 9 }, { rejected: 2 }, true],
  ['rejections that are over', { rejected: 9 }, {}, false],
  [
    'rejections by our own limit',
    { level: 'apipressure-a', rejected: 9 },
    { level: 'apipressure-a', rejected: 9 },
    false,
  ],
  ['a queue that lasts, with much to list', { waiting: 16, pods: 9000 }, { waiting: 16 }, true],
  ['a queue that passes', { waiting: 16, pods: 9000 }, {}, false],
  ['a queue that lasts, with little to list', { waiting: 16 }, { waiting: 16 }, false],
])('judges %s', async (_name, atFirst, inWindow, expected) => {
  const { activity, state } = reading(inWindow);
  const servers = {
    first: async () => ({ merged: reading(atFirst) }),
    window: async () => ({ window: { activity }, state }),
  };
  expect(await isThrottling(servers, { 'apf-throttled': { waitingCount: 10 } })).toBe(expected);
});
