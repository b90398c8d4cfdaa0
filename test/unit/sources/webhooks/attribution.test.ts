import { describe, expect, it } from 'vitest';
import type { Sample } from '../../../../src/sources/webhooks/observation.ts';
import { conclude, probe, samples, series, times, webhook } from './samples.ts';

const [a, b] = [webhook('a'), webhook('b')];
const [m, n] = [webhook('m', { type: 'mutating' }), webhook('n', { type: 'mutating' })];
const once = (mutatingMs: number, wholeMs: number, ending: Partial<Sample> = {}): Sample[] => [
  { pod: 'invalid', ms: mutatingMs, answer: 'invalid' },
  { pod: 'valid', ms: wholeMs, answer: 'admitted', ...ending },
];

describe('with metrics', () => {
  it.for([
    [990, []],
    [1000, ['webhook-slow a warning measured']],
    [9900, ['webhook-slow a warning measured']],
    [12_000, ['webhook-slow a critical measured']],
  ] as const)('judges a webhook of %i ms', ([ms, verdicts]) => {
    const patient = webhook('a', { timeoutSeconds: 30 });
    const probes = [probe(samples(0, ms), [series(a, times(5, ms))])];
    expect(conclude({ webhooks: [patient], probes }).verdicts).toEqual(verdicts);
  });

  it('follows the configured threshold', () => {
    const observation = { webhooks: [a], probes: [probe(samples(0, 300), [series(a, times(5, 300))])] };
    expect(conclude(observation, { 'webhook-slow': { warningSeconds: 0.2 } }).ids).toEqual([
      'webhook-slow/validating/a/a',
    ]);
  });

  it('does not take a round trip that was timed at a busy moment out of the mutating phase', () => {
    const probes = [probe(samples(500, 0), [series(m, times(8, 500))])];
    expect(conclude({ webhooks: [m], probes, roundTripMs: 40 }).data.probes[0].mutatingMs).toBe(501);
  });

  it('does not add up validating webhooks', () => {
    const probes = [probe(samples(0, 700), [series(a, times(5, 700)), series(b, times(5, 600))])];
    expect(conclude({ webhooks: [a, b], probes }).verdicts).toEqual([]);
  });

  it('does not blame a quick webhook for a slow phase', () => {
    const { verdicts, notes } = conclude({
      webhooks: [a],
      probes: [probe(samples(0, 3000), [series(a, times(60, 8))])],
    });
    expect(verdicts).toEqual([]);
    expect(notes).toContain('no webhook can be blamed');
  });

  it.for([
    ['alike', times(40, 1500)],
    ['quicker', times(900, 8)],
    ['slower', times(12, 6000)],
    ['slower within one bucket', times(40, 2400)],
    ['quicker within one bucket', times(40, 1100)],
  ] as const)("finds its own 1.5 s among others' calls that are %s", ([_what, others]) => {
    const window = [series(a, [...times(5, 1500), ...others]), series(b, times(45, 20))];
    const { verdicts, latency } = conclude({ webhooks: [a, b], probes: [probe(samples(0, 1500), window)] });
    expect(verdicts).toEqual(['webhook-slow a warning measured']);
    expect(latency('a')).toBeCloseTo(1500, -1);
    expect(latency('b')).toBe(20);
  });

  it.for([2, 10, 200])('clears a webhook that is slow only for %i calls by others', (count) => {
    const window = [series(a, [...times(5, 10), ...times(count, 1500)]), series(b, times(5, 1500))];
    const probes = [probe(samples(0, 1500), window)];
    const { verdicts, latency } = conclude({ webhooks: [a, b], probes });
    expect(verdicts).toEqual(['webhook-slow b warning measured']);
    expect(latency('a')).toBeNull();
  });

  it.for([-20, 0, 20])('measures a mutating webhook beside a blurred quick one, with the phase %i ms off', (off) => {
    const window = [series(m, [...times(8, 1300), ...times(30, 12)]), series(n, [...times(8, 12), ...times(30, 1300)])];
    const probes = [probe(samples(1312 + off, 0), window)];
    expect(conclude({ webhooks: [m, n], probes }).verdicts).toEqual(['webhook-slow m warning measured']);
  });

  it("takes the mean where other clients' calls are alike", () => {
    const window = [series(a, times(45, 1500)), series(b, times(45, 330))];
    expect(conclude({ webhooks: [a, b], probes: [probe(samples(0, 1500), window)] }).latency('b')).toBe(330);
  });

  it('counts both calls of a webhook that is invoked again', () => {
    const again = webhook('m', { type: 'mutating', reinvocationPolicy: 'IfNeeded' });
    const { latency } = conclude({ webhooks: [again], probes: [probe(samples(1200, 0), [series(m, times(16, 600))])] });
    expect(latency('m')).toBe(1200);
  });

  it.for([
    ['validating', 5, samples(0, 2400), 2400],
    ['mutating', 8, samples(3500, 0), 3500],
  ] as const)('does not average a slow %s namesake away', ([type, calls, taken, expected]) => {
    const twins = ['r1', 'r2'].map((configuration) => webhook('twin', { type, configuration }));
    const window = [series(twins[0], [...times(calls, 1100), ...times(calls, 2400)])];
    const { ids, latency } = conclude({ webhooks: twins, probes: [probe([...taken], window)] });
    expect(ids).toEqual([`webhook-slow/${type}/r1,r2/twin`]);
    expect(latency('twin')).toBeCloseTo(expected, -1);
  });

  it('names the one namesake that matches the namespace', () => {
    const elsewhere = webhook('a', { configuration: 'canary', namespaceSelector: { matchLabels: { rev: 'canary' } } });
    const probes = [probe(samples(0, 1500), [series(a, times(5, 1500))])];
    expect(conclude({ webhooks: [a, elsewhere], probes }).ids).toEqual(['webhook-slow/validating/a/a']);
  });

  it.for([1, null])('sees one timeout after quick calls, with %s failures counted', (failedOpen) => {
    const taken: Sample[] = [...samples(0, 10).slice(0, 6), { pod: 'valid', ms: 10_008, answer: 'admitted' }];
    const window = [
      series(a, [10, 10, 10, 10_001], { failedOpen }),
      series(b, times(4, 9), { failedOpen: failedOpen && 0 }),
    ];
    const { verdicts, findings } = conclude({ webhooks: [a, b], probes: [probe(taken, window)] });
    expect(verdicts).toEqual(['webhook-slow a critical measured']);
    expect(findings[0].summary).toContain('up to 10.0 s');
  });

  it('does not take a call that it cut off itself for a failure', () => {
    const taken = once(3, 4000, { answer: 'cut-off', message: 'no answer in the time allowed' });
    const { verdicts, findings } = conclude({
      webhooks: [a],
      probes: [probe(taken, [series(a, [3995], { failedOpen: 1 })])],
    });
    expect(verdicts).toEqual(['webhook-slow a warning measured']);
    expect(findings[0].summary).toContain('at least 4.0 s');
  });

  it.for([
    [5, 2, ['webhook-unreachable a warning measured']],
    [50, 50, ['webhook-unreachable a warning measured']],
    [50, 3, []],
  ] as const)('judges %i calls of which %i failed open', ([calls, failedOpen, verdicts]) => {
    const probes = [probe(samples(0, 2), [series(a, times(calls, 2), { failedOpen })])];
    expect(conclude({ webhooks: [a], probes }).verdicts).toEqual(verdicts);
  });

  it('falls back to inference where the metrics saw none of the calls', () => {
    const { verdicts, notes } = conclude({ webhooks: [a], probes: [probe(samples(0, 1500), [])] });
    expect(verdicts).toEqual(['webhook-slow a warning inferred']);
    expect(notes).toContain('another API server');
  });

  it('makes one finding of a webhook that is slow in two namespaces', () => {
    const slow = (name: string, ms: number) =>
      probe(samples(0, ms), [series(a, times(5, ms))], { namespace: { name, labels: {} } });
    const { findings } = conclude({ webhooks: [a], probes: [slow('x', 1200), slow('y', 2000)] });
    expect(findings).toMatchObject([
      { namespace: 'y', evidence: expect.arrayContaining(['Also called in x (1.2 s).']) },
    ]);
  });
});

describe('without metrics', () => {
  const elsewhere = { namespace: { name: 'web', labels: { tier: 'web' } } };
  const notWeb = { matchExpressions: [{ key: 'tier', operator: 'DoesNotExist' }] };
  const unresolved = 'webhook-slow validating webhooks warning inferred';

  it.for([
    ['the only one of its phase', [m, a, b], [probe(samples(1500, 20), null)], ['webhook-slow m warning inferred']],
    ['none of two', [m, a, b], [probe(samples(20, 1500), null)], [unresolved]],
    [
      'the only one whose timeout allows it',
      [a, webhook('b', { timeoutSeconds: 1 })],
      [probe(samples(0, 2500), null)],
      ['webhook-slow a warning inferred'],
    ],
    [
      'the one whose timeout it equals',
      [a, webhook('b', { timeoutSeconds: 3 })],
      [probe(once(3, 3010), null)],
      ['webhook-slow b critical inferred'],
    ],
    [
      'none of two with that timeout',
      [a, b],
      [probe(once(3, 10_010), null)],
      ['webhook-slow validating webhooks critical inferred'],
    ],
    [
      'the one that a quick namespace lacks',
      [a, webhook('b', { namespaceSelector: notWeb })],
      [probe(samples(0, 1500), null), probe(samples(0, 10), null, elsewhere)],
      ['webhook-slow b warning inferred'],
    ],
    [
      'nobody where a namespace without webhooks is as slow',
      [webhook('b', { namespaceSelector: notWeb })],
      [probe(samples(0, 1500), null), probe(samples(0, 1450), null, elsewhere)],
      [],
    ],
    ['nobody where etcd is slow', [m, n, a], [probe(samples(1400, 2900), null, { readMs: 1400 })], []],
    ['nobody where all is quick', [m, a], [probe(samples(200, 300), null)], []],
  ] as const)('accuses %s', ([_whom, webhooks, probes, verdicts]) => {
    expect(conclude({ webhooks: [...webhooks], probes: [...probes] }).verdicts).toEqual(verdicts);
  });

  it('does not clear a webhook that the answer names and the API does not list', () => {
    const probes = [probe(once(3, 2500, { answer: 'denied', webhook: 'from-files', message: 'no' }), null)];
    expect(conclude({ webhooks: [a], probes }).verdicts).toEqual([unresolved]);
  });

  it('accuses nobody where the network is slow', () => {
    const probes = [probe(samples(1500, 5), null, { readMs: 1500 })];
    expect(conclude({ webhooks: [m], probes, roundTripMs: 1495 }).verdicts).toEqual([]);
  });

  it('takes the name from the error where the configuration cannot be read either', () => {
    const ending = { answer: 'call-timed-out', webhook: 'x.test', message: 'context deadline exceeded' } as const;
    const { ids, findings } = conclude({
      unlisted: ['mutating', 'validating'],
      probes: [probe(once(3, 10_010, ending), null)],
    });
    expect(ids).toEqual(['webhook-slow/validating/unknown/x.test']);
    expect(findings[0].fixes[0].command).toBe('kubectl apipressure webhooks -n etl --context=prod');
  });
});

describe('without a dry run', () => {
  const sinceStart = (...all) => ({ probing: false, metrics: { sinceStart: all } });

  it.for([
    ['quick', series(a, times(100, 30)), []],
    ['slow', series(a, times(100, 20_000)), ['webhook-slow a warning inferred']],
    ['mostly failing', series(a, times(10, 2), { failedOpen: 8 }), ['webhook-unreachable a warning inferred']],
    ['seldom failing', series(a, times(100, 2), { failedOpen: 8 }), []],
  ] as const)('judges a webhook that has been %s', ([_how, counted, verdicts]) => {
    expect(conclude({ webhooks: [a], ...sinceStart(counted) }).verdicts).toEqual(verdicts);
  });

  it('finds the slow one among namesakes', () => {
    const twins = ['r1', 'r2'].map((configuration) => webhook('a', { configuration }));
    const { latency } = conclude({ webhooks: twins, ...sinceStart(series(a, [...times(50, 3), ...times(50, 1800)])) });
    expect(latency('a')).toBeCloseTo(1800, -1);
  });
});

describe("other clients' calls", () => {
  const resources = { written: ['pods'], failing: [], waiting: ['pods'] };
  const windowOf = (...all) => ({ seconds: 10, series: all, resources, during: { from: 0, to: 10_000 } });
  const quick = [probe(samples(0, 5), [series(a, times(5, 5))])];

  it('count for a webhook that the pod cannot trigger, but not older ones', () => {
    const webhooks = [webhook('a', { objectSelector: { matchLabels: { app: 'spark' } } })];
    const slow = series(a, times(6, 4000));
    const given = { webhooks, probes: [probe(samples(0, 0), [])], metrics: { sinceStart: [slow] } };
    const { verdicts, data } = conclude({ ...given, window: windowOf(slow) });
    expect(verdicts).toEqual(['webhook-slow a warning measured']);
    expect(data.webhooks).toMatchObject([{ state: 'slow', latencyMs: 4000 }]);
    expect(conclude(given).verdicts).toEqual([]);
  });

  it.for([
    ['slow', series(a, [...times(5, 5), ...times(6, 4000)]), ['webhook-slow a warning measured']],
    ['slow once', series(a, [4000]), []],
    ['seldom slow', series(a, [...times(50, 5), ...times(6, 4000)]), []],
    ['cut off at the timeout', series(a, [10_001], { failedOpen: 1 }), ['webhook-slow a critical measured']],
    ['answered just before the timeout', series(a, times(4, 9700)), ['webhook-slow a warning measured']],
    ['without a route', series(a, times(4, 3070), { failedOpen: 4 }), ['webhook-unreachable a warning measured']],
    ['given up by their clients', series(a, times(4, 5000), { failedOpen: 4 }), ['webhook-slow a warning measured']],
  ] as const)('are judged when %s, although the dry runs are quick', ([_how, counted, verdicts]) => {
    expect(conclude({ webhooks: [a], probes: quick, window: windowOf(counted) }).verdicts).toEqual(verdicts);
  });

  it.for([
    [2000, ['webhook-slow a warning measured']],
    [1100, []],
  ] as const)('of %i ms are held against a limit inside their bucket, beside one outlier', ([ms, verdicts]) => {
    const window = windowOf(series(a, [...times(40, ms), 9000]));
    const limit = { 'webhook-slow': { warningSeconds: 1.2 } };
    expect(conclude({ webhooks: [a], probes: quick, window }, limit).verdicts).toEqual(verdicts);
  });

  it("follow the diagnosis's thresholds", () => {
    const window = windowOf(series(a, [...times(50, 5), ...times(6, 4000)]));
    const { ids } = conclude({ webhooks: [a], probes: quick, window }, { 'webhook-slow': { minimumShare: 0.1 } });
    expect(ids).toEqual(['webhook-slow/validating/a/a']);
  });

  it('add no second finding for the namesakes of a webhook that the dry runs found slow', () => {
    const elsewhere = webhook('a', { configuration: 'canary', namespaceSelector: { matchLabels: { rev: 'canary' } } });
    const slow = series(a, times(5, 1500));
    const given = { webhooks: [a, elsewhere], probes: [probe(samples(0, 1500), [slow])], window: windowOf(slow) };
    expect(conclude(given).ids).toEqual(['webhook-slow/validating/a/a']);
  });

  it('leave the check partial where they could not be seen', () => {
    const probes = [probe(samples(0, 5), null)];
    const closed = webhook('a', { failurePolicy: 'Fail' });
    expect(conclude({ webhooks: [a], probes }).status).toBe('partial');
    expect(conclude({ webhooks: [closed], probes }).status).toBe('complete');
    expect(conclude({ webhooks: [a], probes: quick, windowLost: 'connection refused' }).status).toBe('partial');
  });
});

describe('the status', () => {
  const quick = probe(samples(0, 5), [series(a, times(5, 5))]);
  const omitted = (reason, webhooks: string[] = []) => [{ reason, namespace: 'x', count: 3, message: 'why', webhooks }];

  it.for([
    ['limit', [], 'partial'],
    ['etcd', [], 'partial'],
    ['forbidden', [], 'complete'],
    ['time', [], 'partial'],
    ['refused', ['a'], 'complete'],
    ['refused', ['a', 'b'], 'partial'],
  ] as const)('with namespaces left out as %s, holding %j, is %s', ([reason, held, status]) => {
    expect(conclude({ webhooks: [a], probes: [quick], omissions: omitted(reason, [...held]) }).status).toBe(status);
  });

  it('is partial where a mutating denial hides the rest of the chain', () => {
    const denied = { ms: 8, answer: 'denied', webhook: 'm', message: 'no' } as const;
    const taken: Sample[] = [
      { pod: 'invalid', ...denied },
      { pod: 'valid', ...denied },
    ];
    const { status, findings, notes } = conclude({ webhooks: [m, n, a], probes: [probe(taken, [series(m, [5, 5])])] });
    expect({ status, findings }).toEqual({ status: 'partial', findings: [] });
    expect(notes).toContain('never reached n and a');
  });
});
