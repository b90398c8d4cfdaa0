import { compact, unique } from '../../../collections.ts';
import type { QueueUse } from '../../../diagnoses/codes/apf-throttled.ts';
import type { OwnLimit } from '../../../diagnoses/codes/throttle-left-over.ts';
import { countAbove, meanOf } from '../../../kube/metrics/histogram.ts';
import { histogramOf, type Reading, rowOf, sumOf } from '../../../kube/metrics/reading.ts';
import { formatMs } from '../../../text/durations.ts';
import { formatCount, formatList, plural, toMs } from '../../../text/quantities.ts';
import type { PriorityLevelRow } from '../data.ts';
import { type Measured, measuredFact } from '../observation.ts';
import { clientRows } from './clients.ts';

const ownRejections = (own: Measured['own']): number => own.filter(({ status }) => status === 429).length;

/** The levels that had any request, the most strained first. */
export function priorityLevelRows({ activity, state }: Reading): PriorityLevelRow[] {
  const shed = Object.keys(activity.shed).map((key) => key.split(' ')[1] ?? '');
  return unique([...Object.keys(activity.dispatched), ...shed, ...Object.keys(state.waiting)])
    .filter((name) => name !== 'exempt')
    .map((name) => ({
      name,
      seats: rowOf(state.seats, name) || null,
      dispatched: rowOf(activity.dispatched, name),
      waiting: rowOf(state.waiting, name),
      meanWaitMs: toMs(meanOf(histogramOf(activity.queueWait, name))),
      rejected: sumOf(activity.shed, (key) => key.endsWith(` ${name}`)),
    }))
    .sort((a, b) => b.rejected - a.rejected || b.waiting - a.waiting || b.dispatched - a.dispatched);
}

export function queueFact(level: PriorityLevelRow, measured: Measured): QueueUse {
  const { activity, own, sampled, thresholds } = measured;
  const { waitSeconds } = thresholds['apf-throttled'];
  const { name, dispatched, waiting, meanWaitMs, seats } = level;
  const waits = histogramOf(activity.queueWait, name);
  // The level of this run's own requests is not known, so they are taken off every level.
  const rejected = Math.max(0, level.rejected - ownRejections(own));
  const ownDelayed = own.filter(({ key, ms }) => ms > waitSeconds * 1000 && !/^WATCH |\/metrics$/.test(key));
  const shed = Object.keys(activity.shed).filter((key) => key.endsWith(` ${name}`));
  const details = compact([
    shed.length > 0 && `The reason given is ${formatList(shed.map((key) => key.split(' ')[0] ?? ''))}.`,
    meanWaitMs && `The mean wait is ${formatMs(meanWaitMs)}.`,
    seats && `It has ${plural(seats, 'seat')}.`,
  ]);
  const inLevel = sampled.filter(({ priorityLevel }) => priorityLevel === name);
  const users = clientRows(inLevel).map(({ user, requests }) => `${user} (${formatCount(requests)})`);
  return {
    ...measuredFact(
      'queue-use',
      details.join(' '),
      users.length > 0 && `Requests seen there: ${formatList(users, 3)}.`,
    ),
    about: { priorityLevel: [name] },
    ...{ level: name, subject: name, rejected, waiting },
    requests: Math.max(waits.count, dispatched + rejected),
    delayed: Math.max(0, countAbove(waits, waitSeconds) - ownDelayed.length),
  };
}

/** How much each of this tool's own limits had to do in the window. */
export function ownLimitFacts(names: readonly string[], measured: Measured): OwnLimit[] {
  const { seconds, activity } = measured;
  if (seconds === 0) return [];
  const levels = priorityLevelRows(measured);
  return names.map((name) => {
    const { dispatched = 0, rejected = 0, waiting = 0 } = levels.find((level) => level.name === name) ?? {};
    // A request that its client gave up on is in neither count.
    const requests = Math.max(dispatched + rejected, histogramOf(activity.queueWait, name).count) + waiting;
    return { ...measuredFact('own-limit'), name, requests, seconds };
  });
}

/** With Priority and Fairness turned off, the server turns away whatever exceeds its limits of requests in flight. */
export function inFlightFact({ activity, state, own }: Measured): QueueUse | undefined {
  const rejected = sumOf(activity.turnedAway) - ownRejections(own);
  if (rejected <= 0 || sumOf(state.seats) > 0) return undefined;
  const fact = measuredFact(
    'queue-use',
    'Priority and Fairness is off, so one busy client can use up the limit for all. Turn on --enable-priority-and-fairness.',
  );
  const requests = Math.max(rejected, sumOf(activity.requests));
  return { ...fact, level: null, subject: 'max-requests-inflight', requests, rejected, delayed: 0, waiting: 0 };
}
