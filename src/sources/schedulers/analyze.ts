import { compact, unique } from '../../collections.ts';
import type { Named } from '../../inventory/workloads/families.ts';
import type { Problem } from '../../kube/problem.ts';
import { formatAge } from '../../text/durations.ts';
import { plural } from '../../text/quantities.ts';
import { type AnalyzeContext, type Assessment, nothingSeen } from '../contract.ts';
import type { SchedulerRow, SchedulersData } from './data.ts';
import { factsOf, stateOf } from './facts.ts';
import type { SchedulersObservation } from './observation.ts';
import { type Observed, type Scheduler, schedulersIn } from './state.ts';

const MAX_PODS_SHOWN = 10;

export function analyze(observation: SchedulersObservation, context: AnalyzeContext): Assessment<SchedulersData> {
  const { scan, problems, pendingForSeconds } = observation;
  if (scan.problem && scan.pods === 0) return nothingSeen(`Pods could not be listed: ${scan.problem.message}.`);
  const seen = { ...observation, ...context.thresholds['scheduler-missing'] };
  const schedulers = schedulersIn(seen);
  const interrupted = Object.values(problems).find((problem) => problem?.kind === 'interrupted');
  return {
    gaps: compact([
      scan.problem &&
        `Only ${plural(scan.pods, 'pod')} could be read, so the counts are lower bounds: ${scan.problem.message}.`,
      scan.narrowedBy && `Only namespace "${scan.namespace}" was checked: ${scan.narrowedBy.message}.`,
      scan.unboundOnly &&
        'To spare the server, only unbound pods were listed, and schedulers were sought only in kube-system and beside their Leases; --full lists all.',
      interrupted && `Stopped before the schedulers were found: ${interrupted.message}.`,
    ]),
    notes: unique(notesOn(schedulers, seen)),
    data: {
      pendingForSeconds,
      lowerBound: scan.problem !== null || scan.narrowedBy !== null,
      schedulers: schedulers.map((scheduler) => rowOf(scheduler, seen)),
    },
    // Without the search, a scheduler that is alive and queueing on purpose would be called missing.
    facts: factsOf(schedulers, seen).filter(({ kind }) => !interrupted || kind !== 'stranded-pods'),
  };
}

function notesOn(schedulers: readonly Scheduler[], { problems, crashes, pendingForSeconds }: Observed): string[] {
  const lost = (what: string, problem: Problem | null): string =>
    problem && problem.kind !== 'interrupted' ? `${what}: ${problem.message}.` : '';
  const queueing = schedulers.filter(({ overdue, stranded }) => overdue > stranded).slice(0, 3);
  return compact([
    ...queueing.map(
      ({ name, overdue, aliveBy }) =>
        `"${name}" has kept ${plural(overdue, 'pod')} waiting over ${formatAge(pendingForSeconds)}, but it ${aliveBy === 'lease' ? 'renews its Lease' : 'bound a pod recently'}, so it may be queueing on purpose.`,
    ),
    lost("Schedulers' pods may have been missed", problems.search),
    lost('Leases may have been missed, so a scheduler may be alive unseen', problems.leases),
    lost("A scheduler's configuration could not be read", problems.configuration),
    ...crashes.flatMap(({ pod, logProblem, nodeProblem }) => [
      lost(`The log of ${pod} could not be read`, logProblem),
      lost("The node's OS and architecture are not known", nodeProblem),
    ]),
  ]);
}

function rowStateOf({ crashing, stranded, aliveBy, pods }: Scheduler): SchedulerRow['state'] {
  if (crashing.length > 0) return 'crashing';
  if (aliveBy) return 'alive';
  if (pods.some(({ ready }) => ready)) return 'running';
  return stranded > 0 ? 'missing' : 'unknown';
}

function rowOf(scheduler: Scheduler, { at }: Observed): SchedulerRow {
  const { stranded, examples, pods, lease, lastBoundAt } = scheduler;
  const since = (time: number): number => Math.max(0, Math.round((at - time) / 1000));
  const named = ({ namespace, name }: Named): Named => ({ namespace, name });
  return {
    name: scheduler.name,
    state: rowStateOf(scheduler),
    strandedPods: stranded,
    waitingPods: scheduler.fresh + scheduler.overdue - stranded,
    unschedulablePods: scheduler.unschedulable,
    gatedPods: scheduler.gated,
    oldestStranded: stranded > 0 ? examples.map((pod) => ({ ...named(pod), waitedSeconds: since(pod.since) })) : [],
    pods: pods.slice(0, MAX_PODS_SHOWN).map((pod) => ({ ...named(pod), state: stateOf(pod) })),
    lease: lease
      ? { ...named(lease), renewedSecondsAgo: lease.renewedAt && since(lease.renewedAt), stale: lease.stale }
      : null,
    lastBoundSecondsAgo: lastBoundAt ? since(lastBoundAt) : null,
  };
}
