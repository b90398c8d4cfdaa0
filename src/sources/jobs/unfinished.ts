import { groupBy, sum } from '../../collections.ts';
import type { UnfinishedJobs } from '../../diagnoses/codes/jobs-piled-up.ts';
import { ownerKey } from './causes.ts';
import type { JobsSurvey } from './observation.ts';

/** The runs of each CronJob that overlap. Suspended Jobs are left out: a queue holds those back on purpose. */
export function unfinishedFacts({ jobs, gaps }: JobsSurvey): UnfinishedJobs[] {
  const running = jobs.filter(({ state, owner }) => state === 'running' && owner?.kind === 'CronJob' && !owner.gone);
  return [...groupBy(running, ownerKey).values()].flatMap((runs): UnfinishedJobs[] => {
    const [worst] = runs.toSorted((a, b) => (b.failedPods ?? 0) - (a.failedPods ?? 0));
    if (!worst?.owner) return [];
    const { namespace, owner } = worst;
    return [
      {
        kind: 'unfinished-jobs',
        confidence: 'measured',
        namespace,
        about: { resource: ['jobs.batch', 'pods'] },
        evidence: [],
        cronJob: { namespace, name: owner.name, isSuspended: owner.isSuspended },
        count: runs.length,
        exact: !gaps.jobs,
        failedPods: sum(runs, ({ failedPods = 0 }) => failedPods),
        example: worst.name,
      },
    ];
  });
}
