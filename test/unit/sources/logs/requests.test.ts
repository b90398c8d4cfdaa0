import { expect, it } from 'vitest';
import { explain, sample } from './explain-text.ts';
import { eachSecond, klog, requestLine } from './lines.ts';
import { DRESSINGS } from './saved-forms.ts';

const AGENT = 'shipper/2.1 (linux/amd64) kubernetes/abc';
const FILLER = klog(0, 'nothing to report').repeat(4000);
const innocent = (at: number) =>
  requestLine({ at, verb: 'GET', uri: '/api/v1/nodes/a', agent: 'kubelet/v1.30.2', address: '192.0.2.1' });

const LAYOUTS = {
  klog: (at) => requestLine({ at, took: '1.07s', agent: AGENT }),
  'klog that calls a list GET': (at) => requestLine({ at, verb: 'GET', took: '1.07s', agent: AGENT }),
  'unstructured klog': (at) => klog(at, `GET /api/v1/pods?limit=500: (1.07s) 200 [${AGENT} 192.0.2.7:4100]`),
  JSON: (at) =>
    `${JSON.stringify({ ts: 1772618400000.123 + 1000 * at, caller: 'httplog/httplog.go:132', msg: 'HTTP', v: 3, verb: 'LIST', URI: '/api/v1/pods', latency: '1.07s', userAgent: AGENT, srcIP: '192.0.2.7:4100', resp: 200 })}\n`,
  'an old trace': (at) =>
    `${klog(at, `Trace[1]: "List" url:/api/v1/pods,user-agent:${AGENT},client:192.0.2.7 (started: 2026-03-04 10:00:00.1 +0000 UTC m=+9.1) (total time: 1.07s):`)}Trace[1]: [1.06s] [1.06s] Listing from storage done\n`,
  'a new trace': (at) =>
    `${klog(at, `Trace[1]: "List" accept:application/json, */*,audit-id:1,client:192.0.2.7,protocol:HTTP/2.0,resource:pods,scope:cluster,url:/api/v1/pods,user-agent:${AGENT},verb:LIST (04-Mar-2026 10:00:00.100) (total time: 1070ms):`)}Trace[1]: ---"Writing http response done" count:9000 1001ms (10:00:01.170)\nTrace[1]: [1.07s] [1.07s] END\n`,
  'a trace in JSON': (at) =>
    `${JSON.stringify({ ts: 1772618400000.123 + 1000 * at, caller: 'trace/trace.go:236', msg: `Trace[1]: "List" client:192.0.2.7,url:/api/v1/pods,user-agent:${AGENT},verb:LIST (04-Mar-2026 10:00:00.100) (total time: 1070ms):\nTrace[1]: [1.07s] [1.07s] END\n`, v: 0 })}\n`,
};

it.each(Object.entries(LAYOUTS))('names a poller from %s, pasted or in a long log', async (_name, lineAt) => {
  for (const log of [eachSecond(20, lineAt), eachSecond(20, lineAt) + FILLER]) {
    const { findings, data } = await explain(log);
    expect(findings).toMatchObject([{ id: 'costly-lister/pods', culprit: { userAgent: AGENT, address: '192.0.2.7' } }]);
    expect(findings[0].summary).toContain('1.1 s each');
    expect(data.requests.clients).toMatchObject([{ address: '192.0.2.7', lists: 20 }]);
    expect(data.causes[0].firstSeen).toMatch(/^Mar 4 10:00:00/);
  }
});

it.each(Object.keys(DRESSINGS).filter((name) => name !== 'coloured'))(
  'counts the requests of a long log that is %s',
  async (name) => {
    const { data } = await explain(DRESSINGS[name](eachSecond(20, LAYOUTS.klog) + FILLER));
    expect(data.requests.lists).toBe(20);
  },
);

it.each([
  ['costly-lister-requests-03.log', 'podcensus', 'Writing http response done'],
  ['costly-lister-requests-08.log', 'logferry', 'other addresses'],
  ['costly-lister-requests-14.log', 'pods', '61.7 MB'],
  ['request-flood-requests-21.log', 'fleetpane', '10.44.3.18'],
  ['auth-flood-requests-18.log', 'system:serviceaccount:loom-system:loom', 'clusterroles'],
  ['kms-down-requests-12.log', 'secrets', 'no matching prefix found'],
  ['slow-watcher-requests-31.log', 'pods', '16 watches'],
])('names who or what is in %s', async (file, name, detail) => {
  const [first] = (await explain(sample(file))).findings;
  expect(first.summary).toContain(name);
  expect(JSON.stringify(first)).toContain(detail);
});

it('counts a request once where it has both a line and a trace', async () => {
  const { data } = await explain(eachSecond(20, (at) => LAYOUTS['a new trace'](at) + LAYOUTS.klog(at)));
  expect(data.requests).toMatchObject({ requests: 20, areSlowOnly: false });
});

it('names the address that takes the time, of those that share a user agent', async () => {
  const log = eachSecond(20, (at) => requestLine({ at, agent: AGENT, address: '192.0.2.8' }) + LAYOUTS.klog(at));
  expect((await explain(log)).findings[0].culprit.address).toBe('192.0.2.7');
});

it.each([
  ['quick lists', (at) => requestLine({ at })],
  ['lists that waited in a queue', (at) => requestLine({ at, took: '2s', rest: 'apf_execution_time="9ms" resp=200' })],
  ['lists where every request is slow', (at) => LAYOUTS.klog(at) + innocent(at).replace('2ms', '3s')],
  ['429s from a cache that starts', (at) => requestLine({ at, rest: 'apf_execution_time="2ms" resp=429' })],
  [
    'exempt requests that were late',
    (at) => requestLine({ at, rest: 'apf_pl="exempt" fl_priorityandfairness="381ms" resp=200' }),
  ],
  ['busy kubelets', (at) => innocent(at).repeat(100)],
  [
    'an agent on each of many nodes',
    (at) =>
      eachSecond(60, (node) => requestLine({ at, verb: 'GET', uri: '/api/v1/nodes/a', address: `10.0.${at}.${node}` })),
  ],
])('blames nobody for %s', async (_name, lineAt) => {
  expect((await explain(eachSecond(20, (at) => lineAt(at) + innocent(at)))).codes).toEqual([]);
});

it('names a client that floods, and one that is refused', async () => {
  const flood = (rest: string) =>
    eachSecond(20, (at) => requestLine({ at, verb: 'GET', uri: '/api/v1/nodes/a', rest }).repeat(60) + innocent(at));
  const culprit = { userAgent: 'shipper/2.1', address: '192.0.2.7' };
  expect((await explain(flood('resp=200'))).findings).toMatchObject([{ id: 'request-flood/get nodes', culprit }]);
  expect((await explain(flood('resp=401'))).findings).toMatchObject([{ id: 'auth-flood/authentication', culprit }]);
});

it('shows no query', async () => {
  const log = eachSecond(20, (at) => requestLine({ at, took: '2s', uri: '/api/v1/pods?labelSelector=s3cr3t' }));
  const outcome = await explain(log);
  expect(outcome.answer).toBe('costly-lister');
  expect(JSON.stringify(outcome)).not.toContain('s3cr3t');
});

it('says of a single trace where its time went', async () => {
  expect((await explain(LAYOUTS['a new trace'](0))).notes).toEqual([
    'The slowest request, at line 1: list pods took 1.1 s, 1.0 s of it up to "Writing http response done".',
  ]);
});
