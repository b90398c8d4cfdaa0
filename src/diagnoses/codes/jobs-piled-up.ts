import { formatCount, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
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

export const jobsPiledUp = defineDiagnosis({
  title: 'Finished Jobs are piling up',
  meaning:
    'Nothing is removing these Jobs. With their pods and ConfigMaps they take etcd storage and API server memory, and slow every list of them.',
  subject: 'cluster, or the -n namespace',
  rule: 'A warning from `warningCount` unreaped Jobs, and critical from `criticalCount`. Jobs that outlive their TTL count too.',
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
  takes: ['lingering-jobs'],
  diagnose(fact: LingeringJobs, { warningCount, criticalCount }, { serverVersion }) {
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
