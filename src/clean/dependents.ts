import { compact, unique } from '../collections.ts';
import { isCustomGroup, isReportGroup } from '../inventory/configmaps/custom-kinds.ts';
import { type Gap, gapOf } from '../inventory/workloads/gaps.ts';
import { isMarked, KEEP_MARKER, type Metadata, type Version, versionOf } from '../inventory/workloads/metadata.ts';
import type { KubeClient } from '../kube/client.ts';
import { discoverKinds, type StoredKind } from '../kube/discovery.ts';
import { listPages } from '../kube/lists/paging.ts';
import type { KubeObject } from '../kube/objects.ts';
import { type Resource, resourceName } from '../kube/resources.ts';
import type { PlanContext } from './plan.ts';

/** A kind whose conversion webhook is down must not hold up the run. */
export const BRIEF_LIST = { retries: 2, timeoutMs: 10_000, optional: true };

/** Records that controllers keep about a Job or a pod. They mean nothing without it, so they may go unseen. */
const BOOKKEEPING =
  /^(?:events(?:\.events\.k8s\.io)?|ciliumendpoints\.cilium\.io|workloads\.kueue\.x-k8s\.io|podgroups\..+)$/;

/** An object that the garbage collector deletes after its owner. */
export interface Dependent extends Version {
  kind: string;
  /** As kubectl writes it, since two groups can have a kind of one name. */
  resource: string;
  ownerUids: string[];
  /** It has the mark that keeps an object out of every clean-up. */
  isKept: boolean;
  /** A pod that has not finished. */
  isRunning?: boolean;
}

/** Who owns what. */
export class Ownership {
  private readonly byOwner = new Map<string, Dependent[]>();

  add(kind: string, resource: Resource, metadata: Metadata = {}, isRunning?: boolean): void {
    if (!metadata.ownerReferences?.length) return;
    const dependent: Dependent = {
      ...versionOf(metadata),
      kind,
      resource: resourceName(resource),
      ownerUids: metadata.ownerReferences.map(({ uid }) => uid),
      isKept: isMarked(metadata, KEEP_MARKER),
      isRunning,
    };
    for (const uid of dependent.ownerUids) {
      if (!this.byOwner.get(uid)?.push(dependent)) this.byOwner.set(uid, [dependent]);
    }
  }

  /** Everything that would be deleted after an object, however indirectly. */
  dependentsOf(uid: string): Dependent[] {
    const found = new Map((this.byOwner.get(uid) ?? []).map((item) => [item.uid, item]));
    // A Map's iterator reaches what is added to it on the way.
    for (const owner of found.keys()) for (const item of this.byOwner.get(owner) ?? []) found.set(item.uid, item);
    return [...found.values()];
  }
}

export interface OwnedKinds {
  /** Every kind that the cluster stores, bookkeeping aside. */
  kinds: StoredKind[];
  /** The lists that were not read. With any, an object may own more than is known. */
  gaps: Gap[];
}

/**
 * Adds to `ownership` the metadata of every kind beside `owners`, less those that it `holds` already. Only objects of
 * the same namespace can depend on a namespaced one.
 */
export async function readDependents(
  { client, progress }: PlanContext,
  ownership: Ownership,
  owners: readonly Version[],
  holds: readonly Resource[] = [],
): Promise<OwnedKinds> {
  progress('reading what the garbage collector would take');
  const discovery = await discoverKinds(client, (group) => !isReportGroup(group));
  const kinds = discovery.kinds.filter((kind) => !BOOKKEEPING.test(resourceName(kind)));
  const gaps: Gap[] = discovery.failures.map(([resource, { kind, message }]) => ({ resource, kind, reason: message }));
  const namespaces = unique(owners.map(({ namespace }) => namespace));
  const namespace = namespaces.length === 1 ? (namespaces[0] ?? null) : null;
  const held = holds.map(resourceName);
  const wanted = kinds.filter((kind) => kind.namespaced && !held.includes(resourceName(kind)));
  const read = async (some: StoredKind[]): Promise<void> => {
    gaps.push(...compact(await Promise.all(some.map((kind) => readKind(client, ownership, kind, namespace)))));
  };
  await read(wanted.filter(({ group }) => !isCustomGroup(group)));
  // After one gap nothing is left to the garbage collector, so hundreds of further lists would change nothing.
  if (gaps.length === 0) await read(wanted.filter(({ group }) => isCustomGroup(group)));
  return { kinds, gaps };
}

async function readKind(
  client: KubeClient,
  ownership: Ownership,
  resource: StoredKind,
  namespace: string | null,
): Promise<Gap | undefined> {
  const list = { resource, namespace, metadataOnly: true, ...BRIEF_LIST };
  const outcome = await listPages(client, list, ({ metadata }: KubeObject) =>
    ownership.add(resource.kind, resource, metadata),
  );
  return outcome.problem?.kind === 'not-found' ? undefined : gapOf(resource, outcome);
}

/**
 * Whether not even orphaning is safe. The garbage collector cannot release objects of a kind that it cannot read
 * either, and would delete them once it can.
 */
export function forbidsDeletion({ kind, reason }: Gap): boolean {
  return kind === 'interrupted' || reason.includes('conversion webhook');
}
