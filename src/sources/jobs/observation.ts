import type { Named } from '../../inventory/workloads/families.ts';
import type { Gap } from '../../inventory/workloads/gaps.ts';
import type { JobStatus } from '../../inventory/workloads/job-status.ts';
import type { Count } from '../../kube/lists/paging.ts';
import type { Attempt } from '../../kube/problem.ts';

export interface JobOwner {
  kind: string;
  name: string;
  /** Of a CronJob that was seen. */
  historyLimits?: { complete: number; failed: number };
  isSuspended?: boolean;
  /** A CronJob that a whole list did not hold. */
  gone?: true;
}

export interface JobRecord extends Named, JobStatus {
  ttlSeconds?: number;
  owner?: JobOwner;
  /** Such as Helm. */
  deployer?: string;
  /** The finalizer that holds it back, once it has been deleted. */
  heldBy?: string;
  pods: number;
  /** Of a Job that has not finished. */
  failedPods?: number;
  /** Those that the template of a finished Job mounts or reads. */
  configMaps?: string[];
}

export interface NodeRecord {
  name: string;
  /** Null where the Node was not read. */
  kubeletVersion: string | null;
  /** Distinct ConfigMaps and Secrets that its pods name. */
  configMaps: number;
  secrets: number;
  /** How many of the two only finished pods name. */
  ofFinishedPods: number;
  /** The namespace with most of those. */
  mainNamespace: string | null;
}

export interface JobsSurvey {
  jobs: JobRecord[];
  /** Finished pods of Jobs that are gone, by namespace; null where that is not known. */
  strayPods: { namespace: string; count: number }[] | null;
  nodes: NodeRecord[];
  /** From the server's HTTP/2 settings. */
  streamLimit: number | null;
  gaps: { jobs?: Gap; pods?: Gap; cronJobs?: Gap; nodes?: Gap };
}

export type JobsObservation = { survey: JobsSurvey } | { counted: Attempt<Count> };
