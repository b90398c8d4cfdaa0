import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { thresholdsWith } from '../../../../src/diagnoses/list.ts';
import { fromNative } from '../../../../src/sources/audit/read/native.ts';
import { MAX_CLIENTS } from '../../../../src/sources/requests/count/clients.ts';
import { SeenStages } from '../../../../src/sources/requests/count/stages.ts';
import { Tally } from '../../../../src/sources/requests/tally.ts';
import { parseMoment } from '../../../../src/text/timestamps.ts';
import { audit, latency, request, START, times } from './events.ts';

function count(events, stages = new SeenStages(4096)) {
  const tally = new Tally(thresholdsWith({}), stages);
  for (const event of events) tally.add(fromNative(event));
  return tally.finish();
}

const MIXED = times(60, (index) =>
  request({
    at: index / 3,
    took: (index % 7) / 4,
    user: `user-${index % 4}`,
    verb: ['get', 'list', 'watch'][index % 3],
    code: [200, 200, 429, 200, 503][index % 5],
  }),
);

describe('stages', () => {
  it('counts the same in any order, and however often an event is repeated', () => {
    const expected = count(MIXED);
    expect(expected.data).toMatchObject({
      requests: 60,
      lists: 20,
      watches: 20,
      throttled: 12,
      serverErrors: 12,
    });
    const twice = [...MIXED, ...MIXED.slice(20, 90)];
    fc.assert(
      fc.property(fc.shuffledSubarray(twice, { minLength: twice.length }), (events) => {
        expect(count(events)).toEqual(expected);
      }),
      { seed: 7, numRuns: 50 },
    );
  });

  it('counts each request once, whichever of its stages were logged', () => {
    fc.assert(
      fc.property(fc.shuffledSubarray(MIXED), (events) => {
        const { data } = count(events);
        const requests = new Set(events.map(({ auditID }) => auditID)).size;
        expect(data.requests).toBe(requests);
        expect(data.unfinished).toBe(requests - events.filter(({ stage }) => stage === 'ResponseComplete').length);
      }),
      { seed: 7, numRuns: 50 },
    );
  });

  it('gives the same report for rotated files in any order', async () => {
    const [a, b, c] = [MIXED.slice(0, 48), MIXED.slice(48, 101), MIXED.slice(101)];
    expect(await audit([c, a, b])).toEqual(await audit([MIXED]));
  });

  it('counts once where an export has only the time of each stage', () => {
    expect(count(MIXED.map((event) => ({ ...event, requestReceivedTimestamp: undefined }))).data.requests).toBe(60);
  });

  it('tells apart requests that reuse an audit ID, and takes a panic for an end', () => {
    const panic = request({ code: 500 }).map((event, index) => (index ? { ...event, stage: 'Panic' } : event));
    const { data } = count([...times(3, (at) => request({ id: 'mine', at })), ...panic]);
    expect([data.requests, data.serverErrors, data.unfinished]).toEqual([4, 1, 0]);
  });

  it('remembers a request with a missing stage long after it has forgotten the rest', () => {
    const [opened, started, ended] = request({ verb: 'watch', took: 900 });
    const between = times(2000, (at) => request({ at, verb: at % 10 ? 'get' : 'watch' }));
    for (const events of [
      [opened, started, ...between, ended],
      [ended, ...between, opened, started],
    ]) {
      const { data, forgotten } = count(events, new SeenStages(64));
      expect([data.requests, forgotten]).toEqual([2001, 0]);
    }
  });

  it('does not wait for stages that the policy leaves out', () => {
    const { data, forgotten } = count(
      times(200, () => request({ verb: 'watch' }).slice(2)),
      new SeenStages(64),
    );
    expect([data.requests, forgotten]).toEqual([200, 0]);
  });

  it('says how many it had to forget', () => {
    const { data, forgotten } = count(
      times(200, () => request().slice(0, 1)),
      new SeenStages(64),
    );
    expect([data.requests, forgotten]).toEqual([200, 96]);
  });
});

describe('clients', () => {
  it.each([
    ['a paged list', { query: 'limit=500' }, { lists: 1, unpagedLists: 0, clusterWideLists: 0 }],
    ['a list with no limit', { namespace: '' }, { lists: 1, unpagedLists: 1, clusterWideLists: 1 }],
    ['a limit that version 0 overrides', { query: 'limit=500&resourceVersion=0' }, { unpagedLists: 1 }],
    ['a limit of 0', { query: 'limit=0' }, { unpagedLists: 1 }],
    [
      'a list of one object',
      { namespace: '', query: 'fieldSelector=metadata.name%3Da' },
      { lists: 1, unpagedLists: 0, clusterWideLists: 0 },
    ],
    ['a watch', { verb: 'watch', took: 300 }, { watches: 1, lists: 0, seconds: 0 }],
    ['a streaming list', { verb: 'watch', query: 'sendInitialEvents=true' }, { watches: 1, streamingLists: 1 }],
    ['an exec', { verb: 'create', subresource: 'exec', took: 300 }, { requests: 1, seconds: 0 }],
    ['a write', { verb: 'update', took: 0.25 }, { seconds: 0.25 }],
  ])('classifies %s', (_name, fields, load) => {
    expect(count(request({ verb: 'list', ...fields })).data).toMatchObject(load);
  });

  it('ranks by time spent, and adds up the users of one user agent', async () => {
    const { data } = await audit([
      [
        ...times(9, () => request({ user: 'chatty' })),
        ...request({ user: 'heavy', verb: 'list', took: 2 }),
        ...request({ user: 'patient', userAgent: 'other', verb: 'watch', took: 600 }),
      ],
    ]);
    expect(data.clients.map(({ user, seconds }) => [user, seconds])).toEqual([
      ['heavy', 2],
      ['chatty', 0.045],
      ['patient', 0],
    ]);
    expect(data.userAgents).toMatchObject([{ userAgent: 'kubectl/v1.34.3', users: 2, requests: 10, lists: 1 }]);
  });

  it('keeps the totals and the costliest among more clients than it can hold, and marks what it lost', () => {
    const crowd = times(MAX_CLIENTS * 2, (index) => request({ user: `user-${index}` }).slice(1));
    const back = times(50, () => request({ user: 'user-0', took: 1 }));
    const late = times(40, () => request({ user: 'late', took: 1 }));
    const early = times(30, () => request({ user: 'early', took: 1 }));
    const { data } = count([...early, ...crowd, ...back, ...late], new SeenStages());
    expect(data.clients.slice(0, 3).map(({ user, requests, lowerBound }) => [user, requests, lowerBound])).toEqual([
      ['user-0', 50, true],
      ['late', 40, false],
      ['early', 30, false],
    ]);
    expect([data.requests, data.userAgents[0].requests, data.clientCountIsLowerBound]).toEqual([40_120, 40_120, true]);
    expect(data.clientCount).toBeLessThanOrEqual(40_002);
  });
});

describe('the rest of the data', () => {
  it('gives the slowest requests with their shares', async () => {
    const annotations = latency({ etcd: '985.372µs', 'validating-webhook': '1m1.5s', 'apf-queue-wait': '20ms' });
    const { data } = await audit([[...MIXED, ...request({ verb: 'create', took: 62, annotations })]]);
    expect(data.slowest).toHaveLength(20);
    expect(data.slowest[0].shares).toEqual({
      mutatingWebhookMs: 0,
      validatingWebhookMs: 61_500,
      etcdMs: 0.985,
      queueMs: 20,
    });
  });

  it('has a timeline without gaps, of bounded length', () => {
    const events = times(5000, (index) => request({ at: index < 2500 ? index : index + 7200 }));
    const { timeline } = count(events, new SeenStages()).data;
    expect([timeline.stepSeconds, timeline.buckets.length]).toEqual([300, 41]);
    expect(timeline.buckets.map(({ requests }) => requests).slice(7, 10)).toEqual([300, 100, 0]);
  });

  it('lets no body, query or status message through', async () => {
    const message = 'Internal error occurred: failed calling webhook "a.example.com": Post "https://a/?k=hunter2": EOF';
    const secrets = { query: 'command=hunter2', requestObject: { data: 'hunter2' }, code: 500, message, took: 9 };
    const path = request(secrets).map((event) => ({ ...event, objectRef: undefined, requestURI: '/x?k=hunter2' }));
    const outcome = await audit([[...request(secrets), ...path, ...request({ userAgent: 'job token=hunter2' })]]);
    expect(outcome.findings).toHaveLength(1);
    expect(JSON.stringify(outcome)).not.toContain('hunter2');
  });
});

describe('--since and --until', () => {
  it.each([
    ['2026-01-05T10:00:00Z', 0],
    ['2026-01-05T11:30:00.5+01:30', 0.5],
    ['2026-01-05T05:01-0500', 60],
    ['2026-01-05 10:00:07', 7],
    ['2026-01-05', -36_000],
    ['1h30m', -5400],
    ['2d', -172_800],
  ])('reads %s', (text, seconds) => {
    expect(parseMoment(text, START)).toBe((START + seconds * 1000) * 1000);
  });

  it.each(['yesterday', '10:00', '90', '2026-02-30', '2026-01-05T25:00Z', ''])('refuses "%s"', (text) => {
    expect(() => parseMoment(text)).toThrow('Give a time such as');
  });

  const within = (since, until) => ({
    options: { since: (START + since * 1000) * 1000, until: (START + until * 1000) * 1000 },
  });

  it('takes the requests that arrived from the one and before the other, with all their stages', async () => {
    const { data } = await audit([times(10, (at) => request({ at, took: 30 }))], within(2, 5));
    expect(data).toMatchObject({ requests: 3, seconds: 90, from: '2026-01-05T10:00:02.000Z' });
  });

  it('does not call an empty window healthy', async () => {
    await expect(audit([MIXED], within(60, 90))).rejects.toMatchObject({
      message: 'No request arrived since 2026-01-05 10:01:00 UTC and until 2026-01-05 10:01:30 UTC.',
      nextStep: expect.stringContaining('The log covers 2026-01-05 10:00:00 to 10:00:19 UTC'),
    });
    await expect(audit([MIXED], within(9, 3))).rejects.toThrow('must be earlier');
  });
});
