import { expect, it } from 'vitest';
import { explain } from './explain-text.ts';
import { eachSecond, klog } from './lines.ts';

const REFUSED = 'Get "https://192.0.2.1:6443/api/v1/nodes": dial tcp 192.0.2.1:6443: connect: connection refused';
const refusals = (from: number, seconds: number) => eachSecond(seconds, (at) => klog(from + at, REFUSED));
const started = (at: number) => klog(at, '"Kubelet version" kubeletVersion="v1.30.2"');
const ready = (at: number) => klog(at, '"Successfully registered node" node="a"');
const other = (at: number) => klog(at, 'nothing to report');

it.each([
  ['after a start, until it is ready', [started(0), refusals(1, 5), ready(8)], 'info'],
  ['after a start, and then never again', [started(0), refusals(1, 5), other(90)], 'info'],
  ['in an excerpt that ends with the start', [refusals(1, 5), ready(8)], 'info'],
  ['at each of two starts', [started(0), refusals(1, 5), ready(8), started(900), refusals(901, 5), ready(908)], 'info'],
  ['after a planned stop', [klog(0, '"[graceful-termination] shutdown event"'), refusals(1, 5)], 'info'],
  ['after a start, to the end', [started(0), refusals(1, 5)], 'critical'],
  ['for minutes after a start', [started(0), refusals(1, 200), ready(202)], 'critical'],
  ['at a start, and again later', [started(0), refusals(1, 5), ready(8), refusals(600, 5), other(900)], 'critical'],
  ['before a restart', [refusals(1, 5), started(10), ready(12)], 'critical'],
  [
    'after a start that fails',
    [started(0), refusals(1, 5), klog(7, '"command failed" err="no"'), other(90)],
    'critical',
  ],
])('refused connections %s', async (_name, lines, severity) => {
  expect((await explain(lines.join(''))).findings).toMatchObject([{ code: 'api-unreachable', severity }]);
});

it('takes a start from another file', async () => {
  const { findings } = await explain(refusals(1, 5), started(0) + ready(8));
  expect(findings).toMatchObject([{ severity: 'info' }]);
});

it('does not excuse what no start explains', async () => {
  const { findings } = await explain(started(0) + klog(1, 'etcdserver: mvcc: database space exceeded') + ready(8));
  expect(findings).toMatchObject([{ code: 'etcd-full', severity: 'critical' }]);
});

it.each([
  [refusals(0, 5) + other(6), 'It was still going on where the log ends.'],
  [refusals(0, 5) + other(604), 'It was last seen 10 min before the log ends.'],
  [`${REFUSED}\n`, 'The log ends with it.'],
])('says whether it went on to the end', async (log, sentence) => {
  expect((await explain(log)).findings[0].evidence).toContain(sentence);
});
