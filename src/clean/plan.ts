import type { ReadContext } from '../inventory/context.ts';
import type { Named } from '../inventory/workloads/families.ts';
import { describeGaps, type Gap } from '../inventory/workloads/gaps.ts';
import type { Metadata, Version } from '../inventory/workloads/metadata.ts';

export type CleanKind = 'jobs' | 'configmaps';

export const NOUNS: Record<CleanKind, string> = { jobs: 'Job', configmaps: 'ConfigMap' };

/** What the user asked to have cleaned. */
export interface Criteria {
  kind: CleanKind;
  /** Null for all namespaces. */
  namespace: string | null;
  olderThanSeconds: number;
  selector: string | null;
  /** A glob. */
  name: string | null;
  includeFailed: boolean;
}

/** Whether `--name` or `-l` says which objects are meant. */
export function isChosenByUser({ selector, name }: Criteria): boolean {
  return selector !== null || name !== null;
}

/** Every orphan of a cluster may be planned, but not deleted at one stroke. */
export function isTooWide(criteria: Criteria): boolean {
  return criteria.kind === 'configmaps' && criteria.namespace === null && !isChosenByUser(criteria);
}

export interface Target extends Version {
  ageSeconds: number;
  /** The pods that go with it. */
  pods: Version[];
  /** The ConfigMaps that are gone once it is: itself, or those that a Job owns. */
  configMaps: Version[];
  secrets: Version[];
  /** Not all is known of what it owns, so the garbage collector gets none of that, and `clean` deletes the pods. */
  leavesDependents: boolean;
}

/** A family of ConfigMaps that is left out only because the user did not choose it. */
export interface Choice {
  namespace: string;
  /** For `--name`. */
  glob: string;
  count: number;
}

export interface LeftOut extends Named {
  /** A clause, the same for all that are left out alike. */
  reason: string;
}

export interface Plan {
  targets: Target[];
  leftOut: LeftOut[];
  choices?: Choice[];
  /** False where a list could not be read, and something may be left out for that reason alone. */
  complete: boolean;
  /** Whole sentences. */
  notes: string[];
}

export type PlanContext = Omit<ReadContext, 'spareServer'>;

/** Whether `-l` and `--name` choose an object. */
export type Selection = (metadata: Metadata) => boolean;

export function targetOf({ namespace, name, uid, resourceVersion }: Version, ageSeconds: number): Target {
  const version = { namespace, name, uid, resourceVersion };
  return { ...version, ageSeconds, pods: [], configMaps: [], secrets: [], leavesDependents: false };
}

/** Says in the plan what could not be learnt of dependents, and what follows from that. */
export function addGaps(plan: Plan, gaps: readonly Gap[], stopsDeletion: boolean): void {
  if (stopsDeletion) {
    plan.complete = false;
    plan.notes.push(`Nothing is deleted while it is unknown what would go with it: ${describeGaps(gaps)}.`);
  } else if (gaps.length > 0 && plan.targets.some(({ leavesDependents }) => leavesDependents)) {
    plan.notes.push(`Dependents are left in place, since not all could be checked: ${describeGaps(gaps)}.`);
  }
}

export function leaveOut({ namespace, name }: Named, reason: string): LeftOut {
  return { namespace, name, reason };
}
