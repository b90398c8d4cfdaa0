import { compact, most, sum } from '../../../collections.ts';
import {
  callsBetween,
  meanMs,
  meanOfSlowestMs,
  WEBHOOK_TYPES,
  type WebhookSeries,
  type WebhookType,
} from '../../../kube/metrics/webhooks.ts';
import { isWholeSeconds } from '../../webhook-traffic.ts';
import {
  type Chain,
  type Link,
  mostCallsOf,
  ofType,
  timeOf,
  timeoutMsOf,
  type Unattributed,
  webhookTotalMs,
} from './chain.ts';
import { medianOf, type Timing, toleranceMs } from './timing.ts';

/** Below this, the API server's own work is too large a part of a phase to blame the phase on a webhook. */
const SHORTEST_TELLING_MS = 100;

type Counted = Link & { series: WebhookSeries };

/** Gives each link its time from the metrics, checked against the stopwatch. Returns what stays in doubt. */
export function attributeByMetrics(chain: Chain): Unattributed[] {
  // Fewer calls than dry runs are not the probe's, unless a balancer sent the rest to another API server.
  const isCounted = (link: Link): link is Counted =>
    link.reached && link.series !== undefined && (link.certain > 0 || link.series.calls >= chain.runs[link.type]);
  const links = chain.links.filter(isCounted);
  for (const link of links) readSeries(link, chain);
  const unattributed = WEBHOOK_TYPES.map((type) => assignRestOfPhase(type, ofType(links, type), chain));
  for (const link of links) findFault(link, chain);
  return compact(unattributed);
}

const mostCallsPerRun = ({ members }: Link): number => sum(members, mostCallsOf) || 1;

/** What so many calls add to one creation: mutating ones run in series, validating ones side by side. */
function perCreationMs(series: WebhookSeries, calls: number): number {
  return series.type === 'mutating' ? meanMs(series) * calls : meanOfSlowestMs(series, series.calls / calls);
}

/** Sets the link's time from the mean of its series, unless other clients' calls make that mean misleading. */
function readSeries(link: Counted, { runs, maxMs, phaseMs }: Timing): void {
  const { series, type } = link;
  const fewestPerRun = Math.max(1, link.certain);
  const perRun = series.calls / runs[type];
  const fitsRuns = perRun < fewestPerRun || (Number.isInteger(perRun) && perRun <= mostCallsPerRun(link));
  const ms = perCreationMs(series, fitsRuns ? Math.max(fewestPerRun, perRun) : fewestPerRun);
  const isWithin = (limitMs: number): boolean => ms <= limitMs + toleranceMs(limitMs);
  // No call of the probe's outlasts its dry run, so a longer mean includes someone else's.
  link.crowded = !fitsRuns || !isWithin(maxMs);

  // Where hardly a call is far from the mean, the probe's own are not.
  const strays = series.calls - callsBetween(series, meanMs(series) / 2, meanMs(series) * 2);
  const areAlike = strays < runs[type] / 2 && isWithin(phaseMs[type] ?? maxMs);
  if (!link.crowded || areAlike) {
    link.latencyMs = ms;
    link.attribution = 'measured';
  } else if (ms < SHORTEST_TELLING_MS) {
    link.latencyMs = ms;
    link.attribution = 'inferred';
  }
}

/**
 * The stopwatch saw only the probe's calls. Time of a phase that the means leave unexplained goes to the one link
 * whose series has calls of that length.
 */
function assignRestOfPhase(type: WebhookType, links: Counted[], timing: Timing): Unattributed | undefined {
  const phaseMs = timing.phaseMs[type] ?? 0;
  const restMs = phaseMs - webhookTotalMs(links);
  const tolerance = toleranceMs(phaseMs);
  if (phaseMs < SHORTEST_TELLING_MS || restMs <= tolerance) return undefined;

  const runs = timing.runs[type];
  const inSeries = type === 'mutating';
  const neededMs = (link: Link): number => (inSeries ? timeOf(link) + restMs : phaseMs);
  const fittingCalls = (link: Counted): number => {
    const shortestCallMs = neededMs(link) / (inSeries ? mostCallsPerRun(link) : 1);
    return callsBetween(link.series, shortestCallMs - tolerance, neededMs(link) + tolerance);
  };
  // The mean of a series that holds each dry run once, or each of its calls in turn, is already exact.
  const isExact = ({ crowded, series }: Counted): boolean =>
    !crowded && (inSeries ? series.calls >= runs : series.calls === runs);
  const suspects = links
    .filter((link) => !isExact(link) && fittingCalls(link) >= runs / 2)
    .filter((link) => link.series.totalMs >= (neededMs(link) * runs) / 2);

  // Of several, it is the one with about as many such calls as there were dry runs: the others' are not the probe's.
  const hasOnlyOwnCalls = (link: Counted): boolean => fittingCalls(link) <= 1.5 * runs;
  const [owner, rival] = suspects.length > 1 ? suspects.filter(hasOnlyOwnCalls) : suspects;
  if (owner && !rival) {
    owner.latencyMs = neededMs(owner);
    owner.attribution = 'measured';
    return undefined;
  }
  return suspects.length > 0 ? { type, ms: inSeries ? restMs : phaseMs, suspects } : undefined;
}

/** A webhook that fails open is named in no answer, so only its series shows that it failed. */
function findFault(link: Counted, timing: Timing): void {
  const { series, members, crowded } = link;
  const expired = members.filter((member) => member.failsOpen && hasRunOut(link, timeoutMsOf(member), timing));
  if (expired.length > 0) {
    link.fault = 'timeout';
    link.attribution = 'measured';
    link.latencyMs = Math.max(timeOf(link), most(expired, timeoutMsOf));
    return;
  }

  const { runs, ending } = timing;
  const othersCalls = crowded ? Math.max(0, series.calls - runs[link.type]) : 0;
  const failedForProbe = link.latencyMs !== null && (series.failedOpen ?? 0) > othersCalls;
  // A call that ended because the dry run was cut off is counted as a failure too.
  const wasCutOff = ending.answer === 'cut-off' && series.totalMs >= ending.ms / 2;
  if (!failedForProbe || wasCutOff) return;
  link.fault = members.length === 0 && isWholeSeconds(timeOf(link)) ? 'timeout' : 'unreachable';
}

/** Whether a call of the probe's lasted until this timeout: every time, or in the last dry run alone. */
function hasRunOut(link: Counted, timeoutMs: number, { timed, medianMs, maxMs }: Timing): boolean {
  const { series, members, crowded } = link;
  if (series.failedOpen === 0 || maxMs < timeoutMs || series.totalMs < timeoutMs - 10) return false;
  const tolerance = toleranceMs(timeoutMs);
  // Where failures are not counted, only a time that equals the timeout tells a hang from a late answer.
  const isOnlyTheTime = series.failedOpen === null && !crowded && members.length === 1;
  const always = isOnlyTheTime ? meanMs(series) >= timeoutMs - 10 : timeOf(link) >= timeoutMs - tolerance;
  const usualMs = medianOf(timed.filter(({ ms }) => ms < maxMs));
  const once = medianMs < timeoutMs && maxMs <= timeoutMs + usualMs + tolerance;
  return always || (once && callsBetween(series, timeoutMs, timeoutMs + 100) > 0);
}
