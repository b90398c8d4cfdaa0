import { compact, groupBy, most, ranked, sum } from '../../../collections.ts';
import type { QueueUse } from '../../../diagnoses/codes/apf-throttled.ts';
import type { ServerErrors } from '../../../diagnoses/codes/api-errors.ts';
import type { RequestLatency } from '../../../diagnoses/codes/api-slow.ts';
import type { FailedConversion } from '../../../diagnoses/codes/conversion-webhook-down.ts';
import type { EtcdSpace } from '../../../diagnoses/codes/etcd-full.ts';
import type { EtcdLatency } from '../../../diagnoses/codes/etcd-slow.ts';
import type { Fact } from '../../../diagnoses/list.ts';
import { formatMs } from '../../../text/durations.ts';
import { STAGES } from '../../../text/stages.ts';
import { CATALOGUE } from '../../../troubles/catalogue.ts';
import { kindOf, type Trouble } from '../../../troubles/troubles.ts';
import type { FactWindow } from '../../contract.ts';
import type { ClientWork } from '../count/client-work.ts';
import { nameOf } from '../count/clients.ts';
import type { Minute } from '../count/minutes.ts';
import {
  COUNTED_KINDS,
  objectiveSecondsOf,
  type Problem,
  type ProblemSeen,
  type Requests,
  requestOf,
} from '../count/problems.ts';
import { minuteOf, PERIOD_MINUTES, spanOf } from '../span.ts';
import type { Counts } from '../tally.ts';
import { describeSender, describeUser, describeUserAgent, safeName } from '../wording.ts';
import { commonest, countOf, mostOften, seenIn, type WholeLog, windowsOf } from './seen.ts';

/** All that was counted in one period. */
interface PeriodSeen {
  problems: ProblemSeen[];
  totals: Requests[];
  minutes: Minute[];
  clientTimes: ClientWork[];
}

/** What each period shows of etcd, of flow control, and of the server's own speed and errors. */
export function pressureWindows(seen: Counts, log: WholeLog): FactWindow[] {
  const periodOfRow = ({ minute }: { minute: number }): number => Math.floor(minute / PERIOD_MINUTES);
  const totals = groupBy(seen.totals, ({ period }) => period);
  const minutes = groupBy(seen.minutes, periodOfRow);
  const clientTimes = groupBy(seen.clientTimes, periodOfRow);
  const factsOf = (problems: ProblemSeen[], index: number): Fact[] => {
    const period = {
      problems,
      totals: totals.get(index) ?? [],
      minutes: minutes.get(index) ?? [],
      clientTimes: clientTimes.get(index) ?? [],
    };
    const makers = [etcdSpace, countedErrors, etcdLatency, queueUse, requestLatency, failedConversions, serverErrors];
    return makers.flatMap((make): Fact[] => make(period, log));
  };
  return windowsOf(seen.problems, PERIOD_MINUTES, ({ period }) => period, factsOf);
}

function only({ problems }: PeriodSeen, ...wanted: Problem[]): ProblemSeen[] {
  return problems.filter(({ problem }) => wanted.includes(problem));
}

const longestMs = (rows: readonly ProblemSeen[]): number => most(rows, ({ maxMicros }) => maxMicros) / 1000;

const commonestDetail = (rows: readonly ProblemSeen[]): string => commonest(rows, ({ detail }) => detail)[0]?.[0] ?? '';

function etcdSpace(period: PeriodSeen): EtcdSpace[] {
  const rows = only(period, 'quota-full', 'disk-full');
  if (rows.length === 0) return [];
  const refused = countOf(only(period, 'quota-full'));
  const diskFull = countOf(only(period, 'disk-full'));
  const error = diskFull > 0 ? 'no space left on device' : 'database space exceeded';
  const evidence = [`Refused with "${error}": ${mostOften(rows)}.`];
  return [{ kind: 'etcd-space', ...seenIn(rows), evidence, databaseBytes: null, quotaBytes: null, refused, diskFull }];
}

/** These errors are about the resource that was asked for. The others hit any request. */
function resourceOf({ problem, resource }: ProblemSeen): string | undefined {
  const kind = kindOf(problem as Trouble);
  return kind === 'list-errors' || kind === 'version-errors' ? safeName(resource) || undefined : undefined;
}

function countedErrors({ problems }: PeriodSeen, { among }: WholeLog): Fact[] {
  return [...groupBy(problems, (row) => `${row.problem} ${resourceOf(row)}`).values()].flatMap((rows) => {
    const first = rows[0] as ProblemSeen;
    const trouble = first.problem as Trouble;
    const kind = COUNTED_KINDS.find((counted) => counted === kindOf(trouble));
    if (!kind) return [];
    const says = commonestDetail(rows);
    const { confidence = 'measured', caveat } = CATALOGUE.find((wording) => wording.says === says) ?? {};
    const evidence = compact([`It failed ${mostOften(rows)}.`, caveat]);
    const errors = { kind, trouble, says, count: countOf(rows), names: { resource: resourceOf(first) } };
    return { ...errors, ...seenIn(rows), confidence, evidence, among } as Fact;
  });
}

function etcdLatency(period: PeriodSeen, { among }: WholeLog): EtcdLatency[] {
  const rows = only(period, 'etcd', 'etcd-stall', 'etcd-timeout');
  if (rows.length === 0) return [];
  const waits = only(period, 'etcd');
  const timeouts = only(period, 'etcd-timeout');
  const fact: EtcdLatency = {
    kind: 'etcd-latency',
    ...seenIn(rows),
    evidence: compact([
      waits.length > 0 && `The longest wait was ${formatMs(longestMs(waits))}.`,
      `Most often: ${mostOften([...waits, ...timeouts])}.`,
    ]),
    among,
    requests: sum(period.minutes, ({ forOneObject }) => forOneObject),
    slow: countOf(waits),
    stalled: countOf(only(period, 'etcd-stall')),
    timeouts: countOf(timeouts),
    seconds: longestMs(rows) / 1000,
    isMean: false,
  };
  return [fact];
}

function queueUse(period: PeriodSeen, { among }: WholeLog): QueueUse[] {
  const rows = only(period, 'throttled', 'queue');
  if (rows.length === 0) return [];
  const rejected = countOf(only(period, 'throttled'));
  const fact: QueueUse = {
    kind: 'queue-use',
    ...seenIn(rows),
    evidence: compact([
      `From ${mostOften(rows, ({ detail }) => describeUserAgent(detail))}.`,
      `Most often: ${mostOften(rows)}.`,
      describeBusiest(period, rows),
    ]),
    among,
    level: null,
    subject: 'cluster',
    // Watches are throttled too, and are not among a minute's requests.
    requests: Math.max(
      rejected,
      sum(period.minutes, ({ requests }) => requests),
    ),
    rejected,
    delayed: countOf(only(period, 'queue')),
    waiting: 0,
  };
  return [fact];
}

/** The client that took most of the server's time, in the minutes of these problems. */
function describeBusiest({ minutes, clientTimes }: PeriodSeen, rows: readonly ProblemSeen[]): string | undefined {
  const { first, last } = spanOf(rows);
  const isMeanwhile = ({ minute }: { minute: number }): boolean =>
    minute >= minuteOf(first) && minute <= minuteOf(last);
  const times = clientTimes.filter(isMeanwhile);
  const [[name, micros] = ['', 0]] = ranked(
    times,
    ({ sender }) => nameOf(sender),
    (time) => time.micros,
  );
  const share = micros / sum(minutes.filter(isMeanwhile), (minute) => minute.micros);
  const busiest = times.find(({ sender }) => nameOf(sender) === name);
  if (!busiest || !(share > 0.5)) return undefined;
  return `Meanwhile ${describeSender(busiest.sender)} took ${Math.round(100 * share)}% of the server's time.`;
}

/** One problem apart for each verb and resource, with the number of all such requests. */
function byRequest(period: PeriodSeen, problem: Problem): (Requests & { rows: ProblemSeen[] })[] {
  const rowsByRequest = groupBy(only(period, problem), requestOf);
  return period.totals.flatMap((total) => {
    const rows = rowsByRequest.get(requestOf(total));
    if (!rows) return [];
    const count = Math.max(total.count, countOf(rows));
    return { ...total, verb: safeName(total.verb), resource: safeName(total.resource), count, rows };
  });
}

function requestLatency(period: PeriodSeen, { hasShares, thresholds }: WholeLog): RequestLatency[] {
  return byRequest(period, 'own').map(({ verb, resource, count, rows }) => {
    const [stage, inStage = 0] = commonest(rows, ({ detail }) => detail)[0] ?? [];
    const mayBeWebhook = !hasShares && verb !== 'get' && verb !== 'list';
    return {
      kind: 'request-latency',
      ...seenIn(rows),
      evidence: compact([
        `The slowest took ${formatMs(longestMs(rows))}${hasShares ? ', without webhooks and queueing' : ''}.`,
        mayBeWebhook && 'The log does not say where the time went. It may have been an admission webhook.',
      ]),
      verb,
      resource,
      objectiveSeconds: objectiveSecondsOf(verb, thresholds),
      count,
      slow: countOf(rows),
      stage: inStage > countOf(rows) / 2 ? STAGES.find((known) => known === stage) : undefined,
    };
  });
}

function failedConversions(period: PeriodSeen): FailedConversion[] {
  const byDefinition = groupBy(only(period, 'conversion-failed'), ({ resource }) => safeName(resource));
  return [...byDefinition].map(([definition, rows]) => ({
    kind: 'failed-conversion',
    ...seenIn(rows),
    evidence: [`Failed to convert: ${mostOften(rows)}.`],
    about: { resource: [definition] },
    definition,
    service: null,
    reason: commonestDetail(rows) || null,
  }));
}

function serverErrors(period: PeriodSeen): ServerErrors[] {
  return byRequest(period, 'server-error').map(({ verb, resource, count, rows }) => ({
    kind: 'server-errors',
    ...seenIn(rows),
    evidence: [`Sent by ${mostOften(rows, ({ detail }) => describeUser(detail))}.`],
    about: { resource: [resource] },
    verb,
    resource,
    count,
    errors: countOf(rows),
    clients: [{ user: safeName(commonestDetail(rows)) }],
  }));
}
