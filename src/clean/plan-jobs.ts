import type { V1OwnerReference } from '@kubernetes/client-node';
import { compact } from '../collections.ts';
import { deployerOf } from '../inventory/workloads/deployer.ts';
import { affects, describeGaps, gapOf } from '../inventory/workloads/gaps.ts';
import { type Job, type JobStatus, jobStatusOf } from '../inventory/workloads/job-status.ts';
import { isMarked, KEEP_MARKER, type Metadata, type Version, versionOf } from '../inventory/workloads/metadata.ts';
import { isFinishedPod, type Pod } from '../inventory/workloads/pod-spec.ts';
import { cronJobsOn } from '../inventory/workloads/versions.ts';
import type { KubeObject } from '../kube/objects.ts';
import { CONFIGMAPS, JOBS, PODS } from '../kube/resources.ts';
import { type Dependent, Ownership } from './dependents.ts';
import { settleDependents } from './job-dependents.ts';
import { type Criteria, leaveOut, type Plan, type PlanContext, type Selection, targetOf } from './plan.ts';

interface ChosenJob extends Version, JobStatus {
  /** What in its own metadata keeps it, as a clause. */
  keptBy?: string;
  /** The CronJobs that own it. Other owners are in `keptBy`. */
  cronJobUids: string[];
}

const isCronJob = ({ kind, apiVersion }: V1OwnerReference): boolean =>
  kind === 'CronJob' && apiVersion.startsWith('batch/');

export async function planJobs(context: PlanContext, criteria: Criteria, isChosen: Selection): Promise<Plan> {
  const { lists } = context;
  const cronJobs = cronJobsOn(context.serverVersion);
  const jobs: ChosenJob[] = [];
  const cronJobUids = new Set<string | undefined>();
  const ownership = new Ownership();
  context.progress('listing Jobs and what they own');
  // Jobs are listed first, so the later lists hold every owner and dependent that those Jobs still have.
  const [jobList, podList, configMapList, cronJobList] = await Promise.all([
    lists.scan(JOBS, { first: true }, (job: Job) => {
      const { metadata = {} } = job;
      ownership.add('Job', JOBS, metadata);
      if (!isChosen(metadata)) return;
      const owners = (metadata.ownerReferences ?? []).filter(isCronJob).map(({ uid }) => uid);
      jobs.push({
        ...versionOf(metadata),
        ...jobStatusOf(job),
        keptBy: whyMetadataKeeps(metadata),
        cronJobUids: owners,
      });
    }),
    lists.scan(PODS, {}, (pod: Pod) => ownership.add('Pod', PODS, pod.metadata, !isFinishedPod(pod))),
    lists.scan(CONFIGMAPS, { metadataOnly: true }, ({ metadata = {} }: KubeObject) =>
      ownership.add('ConfigMap', CONFIGMAPS, metadata),
    ),
    lists.scan(cronJobs, { metadataOnly: true }, ({ metadata }: KubeObject) => cronJobUids.add(metadata?.uid)),
  ]);
  const gaps = compact([gapOf(JOBS, jobList), gapOf(PODS, podList)]);
  const cronJobGap = gapOf(cronJobs, cronJobList);

  const whyKept = (job: ChosenJob, ageSeconds: number, dependents: readonly Dependent[]): string | undefined => {
    if (job.finishedAt === undefined) return `it is ${job.state}`;
    // A CronJob that was not seen is gone only if the list was whole.
    if (job.cronJobUids.some((uid) => cronJobGap || cronJobUids.has(uid))) return 'its CronJob manages it';
    if (job.keptBy) return job.keptBy;
    if (job.state === 'failed' && !criteria.includeFailed) return 'it failed, and --include-failed was not given';
    if (ageSeconds < criteria.olderThanSeconds) return 'it finished more recently than --older-than';
    if (gaps.some((gap) => affects(gap, job.namespace))) return 'what would go with it could not be listed';
    if (dependents.some(({ kind }) => kind === 'Job')) return 'it owns other Jobs';
    if (dependents.some(({ isRunning }) => isRunning)) return 'one of its pods has not finished';
    return undefined;
  };

  const notes = gaps.length > 0 ? [`No Job is deleted where the evidence is incomplete: ${describeGaps(gaps)}.`] : [];
  const plan: Plan = { targets: [], leftOut: [], complete: gaps.length === 0, notes };
  const nowSeconds = context.client.serverClock.now() / 1000;
  for (const job of jobs) {
    const ageSeconds = Math.max(0, nowSeconds - (job.finishedAt ?? nowSeconds));
    const reason = whyKept(job, ageSeconds, ownership.dependentsOf(job.uid));
    if (reason) plan.leftOut.push(leaveOut(job, reason));
    else plan.targets.push(targetOf(job, ageSeconds));
  }
  const configMapGaps = compact([gapOf(CONFIGMAPS, configMapList)]).filter((gap) =>
    plan.targets.some(({ namespace }) => affects(gap, namespace)),
  );
  return settleDependents(context, criteria, plan, ownership, configMapGaps);
}

function whyMetadataKeeps(metadata: Metadata): string | undefined {
  if (metadata.deletionTimestamp)
    return `it is already being deleted, and waits for ${metadata.finalizers?.[0] ?? 'the server'}`;
  if (isMarked(metadata, KEEP_MARKER)) return `it is marked ${KEEP_MARKER}=true`;
  const owner = metadata.ownerReferences?.find((reference) => !isCronJob(reference));
  if (owner) return `its owner, of kind ${owner.kind}, manages it`;
  const deployer = deployerOf(metadata);
  return deployer && `${deployer} manages it, and would run it again`;
}
