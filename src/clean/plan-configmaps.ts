import { familiesOf, type Named } from '../inventory/workloads/families.ts';
import { lastRecordedWrite } from '../inventory/workloads/metadata.ts';
import { matchesGlob } from '../text/glob.ts';
import { minorOf } from '../text/kubernetes-names.ts';
import { forbidsDeletion, Ownership, readDependents } from './dependents.ts';
import { type Judgement, judgeConfigMaps, NOT_SEARCHED } from './evidence.ts';
import {
  addGaps,
  type Choice,
  type Criteria,
  isChosenByUser,
  leaveOut,
  type Plan,
  type PlanContext,
  type Selection,
  targetOf,
} from './plan.ts';
import { readConfigMaps } from './read-configmaps.ts';

const UNDATED = 'the time of its last write is not recorded, so only --older-than 0 takes it';
const MISSED_WRITES =
  'Before 1.25 the server does not record the time of every write, so a ConfigMap may be younger than it is shown.';
/** Past this many, undated ConfigMaps are left out without being read. */
const MOST_UNDATED_READS = 200;
const MOST_CHOICES = 50;
const UNSEEN_OUTSIDE = 'something outside its namespace may use it, where you may not look';

function whyKept({ class: found, record }: Judgement): string | undefined {
  return {
    inUse: 'it is in use',
    heldByFinished: 'a finished Job or pod holds it (clean jobs first)',
    protected: record.marker ?? 'it has a live owner',
    unknown: NOT_SEARCHED,
    orphaned: undefined,
  }[found];
}

/**
 * Before 1.25 the server does not record the time when a writer changes a value that it wrote before. Resource versions
 * still give the order of writes: a ConfigMap was written no earlier than any that has a lower one.
 */
function earliestTimes(writes: { version: number; at: number }[]): Map<string, number> {
  const times = new Map<string, number>();
  let latest = 0;
  for (const { version, at } of writes.sort((a, b) => a.version - b.version)) {
    latest = Math.max(latest, at);
    times.set(String(version), latest);
  }
  return times;
}

export async function planConfigMaps(context: PlanContext, criteria: Criteria, isChosen: Selection): Promise<Plan> {
  const { olderThanSeconds } = criteria;
  const missesWrites = olderThanSeconds > 0 && (minorOf(context.serverVersion) ?? 0) < 25;
  const writes: { version: number; at: number }[] = [];
  const include: Selection = (metadata) => {
    const version = Number(metadata.resourceVersion);
    if (missesWrites && Number.isFinite(version)) writes.push({ version, at: lastRecordedWrite(metadata) });
    return isChosen(metadata);
  };
  const isSweep = !isChosenByUser(criteria);
  const { judgements, complete, notes, mayBeUsedOutside } = await judgeConfigMaps(context, include, isSweep);
  const earliest = earliestTimes(writes);
  const nowSeconds = context.client.serverClock.now() / 1000;
  const ageOf = ({ record, version }: Judgement): number =>
    Math.max(0, nowSeconds - Math.max(record.writtenAt, earliest.get(version.resourceVersion) ?? 0));
  const isUndated = (judgement: Judgement): boolean => !judgement.dated && olderThanSeconds > 0;

  // The server records no writes to a ConfigMap that was created empty. If it is still empty, its age is its creation's.
  const stillEmpty = new Set<string>();
  const doubtful = judgements.filter((item) => isUndated(item) && !whyKept(item) && ageOf(item) >= olderThanSeconds);
  const versions = doubtful.slice(0, MOST_UNDATED_READS).map(({ version }) => version);
  for await (const { version, configMap } of readConfigMaps(context.client, versions)) {
    if (configMap && !configMap.data && !configMap.binaryData) stillEmpty.add(version.uid);
  }

  const plan: Plan = { targets: [], leftOut: [], complete, notes };
  const orphans: Judgement[] = [];
  for (const judgement of judgements) {
    const { version } = judgement;
    const reason =
      whyKept(judgement) ??
      (ageOf(judgement) < olderThanSeconds ? 'it was written more recently than --older-than' : undefined) ??
      (isUndated(judgement) && !stillEmpty.has(version.uid) ? UNDATED : undefined);
    if (reason) plan.leftOut.push(leaveOut(version, reason));
    else orphans.push(judgement);
  }
  if (orphans.length === 0) return plan;

  const ownership = new Ownership();
  const { gaps } = await readDependents(
    context,
    ownership,
    orphans.map(({ version }) => version),
  );
  const stopsDeletion = gaps.some(forbidsDeletion);
  const unchosen: Named[] = [];
  for (const orphan of orphans) {
    const { version } = orphan;
    const [dependent] = ownership.dependentsOf(version.uid);
    const doubt = isSweep && whyInDoubt(orphan, mayBeUsedOutside);
    if (stopsDeletion) plan.leftOut.push(leaveOut(version, 'what would go with it could not be listed'));
    else if (dependent) plan.leftOut.push(leaveOut(version, `an object of kind ${dependent.kind} would go with it`));
    else if (doubt) {
      plan.leftOut.push(leaveOut(version, `${doubt}; choose it with --name or -l`));
      unchosen.push(version);
    } else {
      const target = targetOf(version, ageOf(orphan));
      plan.targets.push({ ...target, configMaps: [version], leavesDependents: gaps.length > 0 });
    }
  }
  addGaps(plan, gaps, stopsDeletion);
  if (missesWrites && plan.targets.length > 0) notes.push(MISSED_WRITES);
  return { ...plan, choices: choicesAmong(unchosen) };
}

/** Why only the user can say that an orphan is not needed. */
function whyInDoubt({ record }: Judgement, mayBeUsedOutside: boolean): string | undefined {
  if (record.readableByName) return `a program may fetch it by its name or labels, as ${record.readableByName}`;
  return mayBeUsedOutside ? UNSEEN_OUTSIDE : undefined;
}

/** The largest families. A glob can match more than its own family, and the count is of all that it matches. */
function choicesAmong(unchosen: readonly Named[]): Choice[] {
  return familiesOf(unchosen)
    .slice(0, MOST_CHOICES)
    .map(({ namespace, pattern: glob }) => {
      const matched = unchosen.filter((one) => one.namespace === namespace && matchesGlob(glob, one.name));
      return { namespace, glob, count: matched.length };
    });
}
