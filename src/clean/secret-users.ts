import { compact, groupBy } from '../collections.ts';
import { isCustomGroup } from '../inventory/configmaps/custom-kinds.ts';
import { wordsOf } from '../inventory/configmaps/references.ts';
import { neededKinds, type ReferringKind } from '../inventory/configmaps/referrers.ts';
import { type Gap, gapOf } from '../inventory/workloads/gaps.ts';
import type { Version } from '../inventory/workloads/metadata.ts';
import type { StoredKind } from '../kube/discovery.ts';
import { listPages } from '../kube/lists/paging.ts';
import type { KubeObject } from '../kube/objects.ts';
import { BRIEF_LIST } from './dependents.ts';
import type { PlanContext } from './plan.ts';

/** Built-in kinds that name Secrets and have no pod template. */
const OTHER_USERS = ['ServiceAccount', 'Ingress', 'PersistentVolume', 'StorageClass'];

type UserKind = Pick<ReferringKind, 'resource' | 'isFinished'>;

export interface SecretUse {
  /** The UIDs of the Secrets that something names. */
  used: Set<string>;
  /** Where a user may have been missed. */
  gaps: Gap[];
}

/**
 * Finds which of these Secrets anything but a finished Job or pod names. No Secret is backed up, so its name counts in
 * any field; from another namespace, together with its own namespace's name.
 */
export async function findUsedSecrets(
  { client, serverVersion, progress }: PlanContext,
  secrets: readonly Version[],
  stored: readonly StoredKind[],
): Promise<SecretUse> {
  const used = new Set<string>();
  if (secrets.length === 0) return { used, gaps: [] };
  progress('searching for users of the Secrets that Jobs own');
  const byName = groupBy(secrets, ({ name }) => name);
  const search = async ({ resource, isFinished }: UserKind): Promise<Gap | undefined> => {
    const outcome = await listPages(client, { resource, namespace: null, ...BRIEF_LIST }, (object: KubeObject) => {
      if (isFinished?.(object)) return;
      const words = wordsIn(object);
      for (const { uid, namespace } of [...words].flatMap((word) => byName.get(word) ?? [])) {
        if (namespace === object.metadata?.namespace || words.has(namespace)) used.add(uid);
      }
    });
    return outcome.problem?.kind === 'not-found' ? undefined : gapOf(resource, outcome);
  };
  const others = stored.filter(({ kind, group }) => isCustomGroup(group) || OTHER_USERS.includes(kind));
  const kinds = [...neededKinds(serverVersion), ...others.map((resource) => ({ resource }))];
  return { used, gaps: compact(await Promise.all(kinds.map(search))) };
}

/** The words of every text in an object, but for its own name and labels. */
function wordsIn({ metadata, ...body }: KubeObject): Set<string> {
  const words = new Set<string>();
  // A stack, because an object may be nested more deeply than calls can be.
  const stack: unknown[] = [body, metadata?.annotations];
  while (stack.length > 0) {
    const value = stack.pop();
    if (typeof value === 'string') for (const word of wordsOf(value)) words.add(word);
    else if (value && typeof value === 'object') for (const inner of Object.values(value)) stack.push(inner);
  }
  return words;
}
