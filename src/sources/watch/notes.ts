import { compact, unique } from '../../collections.ts';
import { formatSeconds } from '../../text/durations.ts';
import { formatList, plural } from '../../text/quantities.ts';
import type { AnalyzeContext, Assessment } from '../contract.ts';
import type { Classification } from './classify/classify.ts';
import { endOf, isLost, isQuiet, sinceReply, without } from './classify/cuts.ts';
import { fallenSilent, longestOnTime } from './classify/limit.ts';
import type { WatchData } from './data.ts';
import type { StreamRecord, WatchObservation } from './observation.ts';

export type Run = WatchObservation & Classification;

const watches = (streams: readonly StreamRecord[]): string => plural(streams.length, 'watch', 'watches');

function ages(streams: readonly StreamRecord[]): string {
  const all = streams.map((stream) => endOf(stream) - sinceReply(stream));
  return unique([Math.min(...all), Math.max(...all)].map(formatSeconds)).join(' to ');
}

export function remarksOn(
  run: Run,
  data: WatchData,
  context: AnalyzeContext,
): Pick<Assessment, 'gaps' | 'notes' | 'sawNothing'> {
  const { verdict, fault, interruption } = run;
  if (run.streams.length === 0 && !interruption) return { gaps: [describeObstacle(run)], notes: [], sawNothing: true };
  const incidents = describeIncidents(run);
  const isAnswered = (verdict === 'healthy' || fault) && !interruption;
  const notes = compact([
    ...incidents,
    data.compare?.survived === null && data.compare.summary,
    verdict === 'healthy' && data.unseenTimeoutsSeconds.length > 0 && describeUnseen(data, context),
    ...(data.observedSeconds > 0 ? describeScope(run) : []),
  ]);
  return { gaps: isAnswered ? [] : [incidents[0] ?? 'No watch was seen to its end.'], notes };
}

/** Why no watch could be tried. */
function describeObstacle({ obstacles, namespace }: Run): string {
  const last = obstacles.at(-1);
  const denied = obstacles.find(({ kind }) => kind === 'forbidden');
  return denied && (last?.kind === 'forbidden' || last?.kind === 'not-found')
    ? `No watch could be opened: ${denied.message}. It takes list and watch on pods, configmaps, jobs or leases in "${namespace}", or in another namespace given with -n.`
    : `No watch could be opened: ${last?.message}.`;
}

/** Everything that ended a watch and is not a limit of the path, the most telling first. */
function describeIncidents(run: Run): string[] {
  const { onPath, sameMoment, endedByServer, unpatterned, fault, verdict } = run;
  const errors = endedByServer.filter(({ ending }) => ending === 'error-event');
  const early = without(endedByServer, errors);
  const refused = without(onPath, fault?.cutStreams ?? [])
    .filter(({ kind, answeredAt, ending }) => kind !== 'requests' && answeredAt === null && ending !== 'open')
    // A Lease that may be listed but not watched costs only a refinement.
    .filter(({ kind, problem }) => kind !== 'traffic' || problem?.kind !== 'forbidden');
  const [wentSilent] = fault ? [] : fallenSilent(onPath);
  const strayReading =
    verdict === 'server-ended'
      ? 'as when an API server goes down'
      : 'which is too little to tell a timeout from a restart';
  return compact([
    run.interruption && describeInterruption(run),
    sameMoment[0] &&
      `${watches(sameMoment)} of different ages ended at the same moment, ${formatSeconds(endOf(sameMoment[0]))} into the run. That is a restart of an API server (or of a balancer), not a timeout.`,
    errors[0] && `The API server ended ${watches(errors)} with ${errors[0].problem?.message}.`,
    early[0] &&
      `${watches(early)} ended cleanly but early, after ${ages(early)}. An API server does that when it shuts down or resets its cache; a proxy can do it in its name.`,
    wentSilent &&
      `Even a busy connection fell silent, ${formatSeconds(endOf(wentSilent))} into the run: the network or the API server stopped answering.`,
    !wentSilent && unpatterned[0] && `${watches(unpatterned)} broke off after ${ages(unpatterned)}, ${strayReading}.`,
    refused[0] && `${watches(refused)} could not be opened: ${refused[0].problem?.message ?? 'no answer came'}.`,
  ]);
}

/** What Ctrl-C or the run's deadline left open. */
function describeInterruption(run: Run): string {
  const opening = `Stopped after ${formatSeconds(run.elapsedSeconds)} of ${formatSeconds(run.durationSeconds)}: ${run.interruption}.`;
  const quiet = run.onPath.filter(isQuiet);
  const isHolding = quiet.some(({ ending, answeredAt }) => ending === 'open' && answeredAt !== null);
  if (run.fault || run.unpatterned.length > 0 || !isHolding) return opening;
  const proven = longestOnTime(quiet);
  const silent = proven > 0 ? `is ruled out only up to ${formatSeconds(proven)}` : 'is not ruled out';
  return `${opening} No timeout had shown by then; a silent drop ${silent}.`;
}

function describeUnseen(
  { observedSeconds, unseenTimeoutsSeconds: unseen }: WatchData,
  context: AnalyzeContext,
): string {
  const command = context.commands.apipressure('watch', ...(context.namespace ? ['-n', context.namespace] : []));
  const timeouts = `${unseen.length > 1 ? 'timeouts' : 'timeout'} of ${formatList(unseen.map(String))} s`;
  return `A run of ${formatSeconds(observedSeconds)} cannot have seen the common ${timeouts}. To look for 7 minutes: ${command}`;
}

/** Where the result holds. */
function describeScope({ proxy, http2, onPath, fault }: Run): string[] {
  const spared = onPath.filter((stream) => isQuiet(stream) && fault?.survival.of(stream) === 'survived');
  return compact([
    spared.length > 0 &&
      `${watches(spared)} stayed quiet and still outlived the limit, so it does not hold for every connection: look for a balancer that is set up unlike its peers, or that treats HTTP/2 differently.`,
    http2 === false && 'This path does not speak HTTP/2, so no client can send PINGs on it.',
    `This holds for the path from this machine${proxy ? `, through the proxy ${proxy}` : ''}. Pods and nodes may take another, so run it where the client runs.`,
  ]);
}

/** What the `--compare` address says about where the fault lies. */
export function compareAddresses(run: Run): WatchData['compare'] {
  if (!run.compare) return null;
  const { address, problem } = run.compare;
  const streams = without(run.streams, run.onPath);
  const failure = problem ?? (streams.every((stream) => stream.problem) ? streams[0]?.problem : null);
  if (failure) {
    const what = failure.stage === 'TLS' && /CERT|VERIFY/.test(failure.code ?? '') ? 'trust' : 'watch through';
    const summary = `Nothing was compared: cannot ${what} ${address} (${failure.message}).`;
    return { address, survived: null, summary };
  }
  const [survived, outcome] = outcomeOf(streams, run);
  return { address, survived, summary: `Watches through ${address} ${outcome}.` };
}

function outcomeOf(compared: readonly StreamRecord[], run: Run): [survived: boolean | null, words: string] {
  const result = run.fault?.survival.together(compared);
  if (result === 'survived')
    return [true, 'outlived the limit, so the fault lies between: in what that address bypasses'];
  if (result === 'died')
    return [false, "met the same limit, so the fault lies in what both paths share, such as this machine's network"];
  const lost = compared.find(isLost);
  if (lost) {
    const withTheRest = run.sameMoment.some((stream) => Math.abs(endOf(stream) - endOf(lost)) < 1);
    if (withTheRest) return [null, 'ended at that moment too'];
    const how = lost.ending === 'silent' ? 'lost within' : 'cut after';
    return [false, `did not last: one was ${how} ${ages([lost])}. Probe that address alone, with --server`];
  }
  const lasted = compared.some(({ ending }) => ending === 'on-time');
  return lasted ? [true, `lasted the full ${formatSeconds(run.durationSeconds)}`] : [null, 'gave no result'];
}
