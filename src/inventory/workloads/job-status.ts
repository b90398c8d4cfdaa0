import type { V1Job } from '@kubernetes/client-node';
import type { Json } from '../../kube/objects.ts';
import { secondsOf } from './metadata.ts';

export type Job = Json<V1Job>;
type JobState = 'complete' | 'failed' | 'running' | 'suspended';

export interface JobStatus {
  state: JobState;
  /** Seconds since 1970; only for a finished Job. */
  finishedAt?: number;
}

/** Only a true `Complete` or `Failed` condition ends a Job: counts of pods and `SuccessCriteriaMet` do not. */
export function jobStatusOf({ metadata, spec, status }: Job): JobStatus {
  const holding = (type: string): { lastTransitionTime?: string } | undefined =>
    status?.conditions?.find((condition) => condition.type === type && condition.status === 'True');
  const failure = holding('Failed');
  const ending = failure ?? holding('Complete');
  if (!ending) return { state: spec?.suspend || holding('Suspended') ? 'suspended' : 'running' };
  return {
    state: failure ? 'failed' : 'complete',
    finishedAt: secondsOf(ending.lastTransitionTime ?? status?.completionTime ?? metadata?.creationTimestamp) ?? 0,
  };
}
