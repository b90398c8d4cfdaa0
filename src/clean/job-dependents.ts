import type { Gap } from '../inventory/workloads/gaps.ts';
import { isSameVersion, KEEP_MARKER, type Version } from '../inventory/workloads/metadata.ts';
import { CONFIGMAPS, JOBS, PODS } from '../kube/resources.ts';
import { type Dependent, forbidsDeletion, type Ownership, readDependents } from './dependents.ts';
import { type Judgement, judgeConfigMaps, NOT_SEARCHED } from './evidence.ts';
import { addGaps, type Criteria, isChosenByUser, leaveOut, type Plan, type PlanContext, type Target } from './plan.ts';
import { findUsedSecrets } from './secret-users.ts';

/** All that may go with a Job. What else it owns may hold data, serve traffic or stand for something outside. */
const MAY_GO = ['pods', 'configmaps', 'secrets'];
const CONFIGMAPS_STAY = 'So the ConfigMaps that Jobs own are left in place, unless --name or -l chooses the Jobs.';

const only = (resource: string, dependents: readonly Dependent[]): Dependent[] =>
  dependents.filter((dependent) => dependent.resource === resource);

/**
 * Takes out of the plan each Job that owns something which must stay. Where that cannot be told, the Job is deleted
 * without its dependents. `configMapGaps` is what the list of ConfigMaps in `ownership` lacks.
 */
export async function settleDependents(
  context: PlanContext,
  criteria: Criteria,
  draft: Plan,
  ownership: Ownership,
  configMapGaps: readonly Gap[],
): Promise<Plan> {
  if (draft.targets.length === 0) return draft;
  const owned = await readDependents(context, ownership, draft.targets, [JOBS, PODS, CONFIGMAPS]);
  const gaps = [...configMapGaps, ...owned.gaps];
  const plan: Plan = { ...draft, targets: [] };
  const jobs = draft.targets.map((job) => ({ job, dependents: ownership.dependentsOf(job.uid) }));
  const all = jobs.flatMap(({ dependents }) => dependents);
  const configMaps = await judgeOwned(context, only('configmaps', all), plan);
  const secrets = await findUsedSecrets(context, only('secrets', all), owned.kinds);
  const mayBeUsedOutside = configMaps.mayBeUsedOutside && !isChosenByUser(criteria);

  const whyStays = (dependent: Dependent): string | undefined => {
    const { resource, kind, uid } = dependent;
    if (resource === 'configmaps') return whyNeeded(dependent, configMaps.byUid.get(uid));
    if (resource === 'persistentvolumeclaims') return 'a volume claim would go with it';
    if (!MAY_GO.includes(resource)) return `an object of kind ${kind} would go with it`;
    if (dependent.isRunning) return 'one of its pods has not finished';
    if (dependent.isKept) return `it owns a ${kind} that is marked ${KEEP_MARKER}=true`;
    return secrets.used.has(uid) ? 'it owns a Secret that is in use' : undefined;
  };

  for (const { job, dependents } of jobs) {
    const reason = gaps.some(forbidsDeletion)
      ? 'what would go with it could not be listed'
      : dependents.map(whyStays).find(Boolean);
    const isInDoubt =
      gaps.length > 0 ||
      (secrets.gaps.length > 0 && only('secrets', dependents).length > 0) ||
      (mayBeUsedOutside && only('configmaps', dependents).length > 0);
    if (reason) plan.leftOut.push(leaveOut(job, reason));
    else plan.targets.push(isInDoubt ? withPodsAlone(job, dependents) : withDependents(job, dependents));
  }
  if (mayBeUsedOutside) plan.notes.push(CONFIGMAPS_STAY);
  addGaps(plan, [...gaps, ...secrets.gaps], gaps.some(forbidsDeletion));
  return plan;
}

function withDependents(job: Target, dependents: readonly Dependent[]): Target {
  return {
    ...job,
    pods: only('pods', dependents),
    configMaps: only('configmaps', dependents),
    secrets: only('secrets', dependents),
  };
}

function withPodsAlone(job: Target, dependents: readonly Dependent[]): Target {
  const pods = only('pods', dependents).filter(({ ownerUids }) => ownerUids.every((uid) => uid === job.uid));
  return { ...job, pods, leavesDependents: true };
}

/** Adds to the plan's notes what could not be searched. */
async function judgeOwned(
  context: PlanContext,
  configMaps: readonly Version[],
  plan: Plan,
): Promise<{ byUid: Map<string, Judgement>; mayBeUsedOutside: boolean }> {
  if (configMaps.length === 0) return { byUid: new Map(), mayBeUsedOutside: false };
  const uids = new Set(configMaps.map(({ uid }) => uid));
  const { judgements, complete, notes, mayBeUsedOutside } = await judgeConfigMaps(context, ({ uid = '' }) =>
    uids.has(uid),
  );
  plan.complete &&= complete;
  plan.notes.push(...notes);
  return { byUid: new Map(judgements.map((judgement) => [judgement.version.uid, judgement])), mayBeUsedOutside };
}

function whyNeeded(version: Version, judgement: Judgement | undefined): string | undefined {
  if (!judgement || !isSameVersion(version, judgement.version)) return 'a ConfigMap that it owns has just changed';
  return {
    inUse: 'it owns a ConfigMap that is in use',
    protected: `it owns a protected ConfigMap: ${judgement.record.marker ?? 'that has another owner'}`,
    unknown: `it owns a ConfigMap, and ${NOT_SEARCHED}`,
    heldByFinished: undefined,
    orphaned: undefined,
  }[judgement.class];
}
