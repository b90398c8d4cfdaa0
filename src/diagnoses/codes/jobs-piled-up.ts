import { isInfrastructure } from '../../text/kubernetes-names.ts';
import { formatCount, pathOf, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen, type Verdict } from '../diagnosis.ts';
import { type Command, change, kubectl, look } from '../fix.ts';
import { cleanJobsFix, lastingFix, type RemovableJobs, type StayingJobs } from '../fixes/finished-jobs.ts';
import { sharing } from '../symptoms.ts';

export interface LingeringJobs extends Seen<'lingering-jobs'> {
  count: number;
  /** False where the count is a lower bound. */
  exact: boolean;
  /** The namespace with the most. */
  main: { namespace: string; count: number };
  /** The commonest reasons first. */
  staying: StayingJobs[];
  removable?: RemovableJobs;
}

/** The Jobs of one CronJob that are under way together. */
export interface UnfinishedJobs extends Seen<'unfinished-jobs'> {
  /** `isSuspended` is left out where the CronJob was not read. */
  cronJob: { namespace: string; name: string; isSuspended?: boolean };
  count: number;
  /** False where the counts are lower bounds. */
  exact: boolean;
  failedPods: number;
  /** The name of the Job with most of those. */
  example: string;
}

type Limits = Record<'warningCount' | 'criticalCount' | 'largeHistoryCount', number>;

function diagnoseUnfinished(fact: UnfinishedJobs, limits: Limits): Verdict | undefined {
  const { cronJob, count, exact, failedPods, example } = fact;
  const { namespace, name, isSuspended } = cronJob;
  const objects = count + failedPods;
  const isCritical = objects >= limits.criticalCount;
  if (count <= limits.largeHistoryCount || (!isCritical && objects < limits.warningCount)) return undefined;
  const suspend = (value: boolean): Command =>
    kubectl`-n ${namespace} patch cronjob ${name} -p ${JSON.stringify({ spec: { suspend: value } })}`;
  const pods = failedPods > 0 ? `, with ${plural(failedPods, 'Failed pod')}` : '';
  return {
    severity: isCritical ? 'critical' : 'warning',
    subject: pathOf(cronJob),
    summary: `CronJob ${pathOf(cronJob)} has ${exact ? '' : 'at least '}${plural(count, 'unfinished Job')}${pods}.`,
    measure: { value: objects, unit: 'objects', threshold: isCritical ? limits.criticalCount : limits.warningCount },
    culprit: { workload: { kind: 'CronJob', namespace, name }, namespace },
    explanation: [
      'History limits and TTLs remove only Jobs that have finished, so nothing removes these.',
      isSuspended && 'The CronJob is suspended, so it starts no more.',
    ],
    fixes: [
      isSuspended === false &&
        !isInfrastructure(cronJob) &&
        change(`Suspend ${name}, if you can do without its next runs`, suspend(true), suspend(false)),
      look('See why one of them does not end', kubectl`-n ${namespace} describe job ${example}`),
      'For good, set concurrencyPolicy: Forbid in the CronJob, and activeDeadlineSeconds and a low backoffLimit in its Job template. Then delete the stuck Jobs; their pods go with them.',
    ],
  };
}

export const jobsPiledUp = defineDiagnosis({
  title: 'Jobs are piling up',
  meaning:
    'Nothing is removing these Jobs. With their pods and ConfigMaps they take etcd storage and API server memory, and slow every list of them.',
  subject: 'cluster, or the -n namespace; for unfinished Jobs, their CronJob',
  rule: 'A warning from `warningCount` finished Jobs that nothing removes, critical from `criticalCount`. Jobs that outlive their TTL count too. The same limits hold for the unfinished Jobs of one CronJob, with their Failed pods, where it has over `largeHistoryCount` of them.',
  thresholds: {
    warningCount: { default: 250, about: 'Finished Jobs that nothing is removing, from which to warn.' },
    criticalCount: { default: 10000, about: 'Such Jobs from which the finding is critical.' },
    overdueSeconds: { default: 600, about: 'Seconds past its TTL after which a Job counts as not being removed.' },
    largeHistoryCount: {
      default: 20,
      about: 'Finished Jobs that one owner may keep, or a history limit allow, and still count as removing them.',
    },
  },
  causes: ['stream-exhaustion', ...sharing('resource', 'object-count-high', 'etcd-full')],
  takes: ['lingering-jobs', 'unfinished-jobs'],
  diagnose(fact: LingeringJobs | UnfinishedJobs, limits, { serverVersion }) {
    if (fact.kind === 'unfinished-jobs') return diagnoseUnfinished(fact, limits);
    const { warningCount, criticalCount } = limits;
    const { count, exact, main, staying, removable, namespace } = fact;
    const isCritical = count >= criticalCount;
    if (!isCritical && count < warningCount) return undefined;
    const where =
      main.count === count
        ? ` in "${main.namespace}", and nothing is removing them`
        : `, ${formatCount(main.count)} of them in "${main.namespace}"`;
    return {
      severity: isCritical ? 'critical' : 'warning',
      subject: namespace ?? 'cluster',
      summary: `${exact ? '' : 'At least '}${plural(count, 'finished Job has', 'finished Jobs have')} piled up${where}.`,
      measure: { value: count, unit: 'Jobs', threshold: isCritical ? criticalCount : warningCount },
      culprit: { namespace: main.namespace },
      fixes: [
        removable && cleanJobsFix('See what a clean-up would delete', removable),
        staying.map((jobs) => lastingFix(jobs, serverVersion)),
      ],
    };
  },
});
