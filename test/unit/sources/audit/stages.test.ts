import { expect, it } from 'vitest';
import { audit, latency, request, times } from './events.ts';

const sent = (count, took, shares, fields = {}) =>
  times(count, (at) => request({ at, took, annotations: shares && latency(shares), ...fields }));
const sharesOf = ({ data }) => data.stages.map(({ stage, share }) => [stage, share]);

it('splits the time of slow requests, without counting the writing of a reply twice', async () => {
  const lists = sent(
    4,
    1,
    { etcd: '100ms', 'serialize-response-object': '800ms', 'response-write': '700ms' },
    { verb: 'list' },
  );
  const quick = sent(50, 0.4, { etcd: '390ms' }, { verb: 'list' });
  const watches = sent(3, 60, { authorization: '1ms' }, { verb: 'watch' });
  expect(sharesOf(await audit([[...lists, ...quick, ...watches]]))).toEqual([
    ['response', 0.8],
    ['storage', 0.1],
    ['other', 0.1],
  ]);
});

it('blames a slow authorizer for the slow requests', async () => {
  const { findings } = await audit([[...sent(20, 1.6, { authorization: '1.5s' }), ...sent(200, 0.005)]]);
  expect(findings.map(({ id }) => id).sort()).toEqual(['api-slow/GET/pods', 'auth-slow/authorization']);
  expect(findings.find(({ code }) => code === 'api-slow').summary).toContain('mostly in authorization');
});

it('raises nothing for a few slow logins among many requests', async () => {
  const { findings } = await audit([[...sent(5, 0.7, { authentication: '690ms' }), ...sent(250, 0.1)]]);
  expect(findings).toEqual([]);
});

it('names no stage where the log has no annotations', async () => {
  const outcome = await audit([sent(20, 1.6)]);
  expect(sharesOf(outcome)).toEqual([]);
  expect(outcome.findings[0].summary).not.toContain('mostly');
});
