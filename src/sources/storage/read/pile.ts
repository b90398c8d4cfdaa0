import { most, ranked, sum } from '../../../collections.ts';
import { secondsOf } from '../../../inventory/workloads/metadata.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { type Count, countObjects, listPages } from '../../../kube/lists/paging.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { KubeError } from '../../../kube/problem.ts';
import { NAMESPACES, type Resource, resourceName, resourcePath } from '../../../kube/resources.ts';
import type { Share } from '../data.ts';

export const STORAGE_BOUNDS = { timeoutMs: 8000, retries: 1, optional: true };
const BOUNDS = { metadataOnly: true, ...STORAGE_BOUNDS };
const MOST_OBJECTS = 5000;
const MOST_WIRE_BYTES = 2e6;
/** The server reads each object whole to give its metadata. */
const SERVER_BYTES = { page: 1e6, all: 64e6 };
const MOST_NAMESPACES = 30;

/** What is kept of an object. Annotations can hold a Secret's data, so none is. */
export interface PileMember {
  namespace: string;
  name: string;
  created: number;
  owner: string | null;
  manager: string | null;
  labels: string[];
  release: string | null;
  hasFinalizer: boolean;
}

export interface PileSample {
  /** Of all objects, of which the members are the first. */
  count: number;
  members: PileMember[];
  namespaces: Share[];
}

function memberOf({ metadata = {} }: KubeObject, isSecret: boolean): PileMember {
  const { labels = {}, ownerReferences: [owner] = [], managedFields = [] } = metadata;
  const [creator] = managedFields
    .filter(({ subresource }) => !subresource)
    .sort((a, b) => (a.time ?? '').localeCompare(b.time ?? ''));
  return {
    namespace: metadata.namespace ?? '',
    name: metadata.name ?? '',
    created: secondsOf(metadata.creationTimestamp) ?? 0,
    owner: owner ? `${owner.kind} ${owner.name}` : null,
    manager: creator?.manager ?? null,
    labels: isSecret ? [] : Object.entries(labels).map(([key, value]) => `${key}=${value}`),
    release: isSecret && labels.owner === 'helm' ? (labels.name ?? null) : null,
    hasFinalizer: Boolean(metadata.finalizers?.length),
  };
}

export async function countResource(client: KubeClient, resource: Resource, namespace: string | null): Promise<Count> {
  const { value, problem } = await countObjects(client, { resource, namespace, ...BOUNDS });
  if (problem) throw new KubeError(problem);
  return value;
}

async function readMembers(
  client: KubeClient,
  resource: Resource,
  namespace: string | null,
  meanBytes: number,
): Promise<{ members: PileMember[]; complete: boolean }> {
  const members: PileMember[] = [];
  const enough = new AbortController();
  const path = resourcePath(resource, namespace);
  const pageSize = Math.round(Math.min(500, Math.max(10, SERVER_BYTES.page / meanBytes)));
  const maxItems = Math.min(MOST_OBJECTS, SERVER_BYTES.all / meanBytes);
  const list = { resource, namespace, pageSize, maxItems, signal: enough.signal, ...BOUNDS };
  const received = (): number => sum(client.requestLog.entries, ({ info, bytes }) => (info.path === path ? bytes : 0));
  const { complete, problem } = await listPages<KubeObject>(client, list, (object) => {
    members.push(memberOf(object, resourceName(resource) === 'secrets'));
    const isNewPage = members.length % pageSize === 1;
    if (isNewPage && received() > MOST_WIRE_BYTES) enough.abort();
  });
  if (problem && members.length === 0) throw new KubeError(problem);
  return { members, complete };
}

/** Reads the metadata of a resource, or of as much of it as is safe. */
export async function samplePile(
  client: KubeClient,
  resource: Resource,
  scope: string | null,
  total: number,
  meanBytes: number,
): Promise<PileSample> {
  const { members, complete } = await readMembers(client, resource, scope, meanBytes);
  const seen = ranked(members, ({ namespace }) => namespace).map(([name, count]) => ({ name, count }));
  const last = members.at(-1)?.namespace;
  if (complete || !last)
    return { count: complete ? members.length : total, members, namespaces: seen.filter(({ name }) => name) };

  // A list goes through namespaces in order, so its start says nothing of the later ones. Counts do.
  const countIn = async (name: string): Promise<Share> => {
    const { count } = await countResource(client, resource, name);
    return { name, count: Math.max(count, seen.find((one) => one.name === name)?.count ?? 0) };
  };
  const namespaces = [...seen.filter(({ name }) => name !== last), await countIn(last)];
  const isOpen = (): boolean =>
    scope === null && total - sum(namespaces, ({ count }) => count) > most(namespaces, ({ count }) => count);
  const later: string[] = [];
  const list = { resource: NAMESPACES, namespace: null, maxItems: 2000, ...BOUNDS };
  if (isOpen())
    await listPages<KubeObject>(client, list, ({ metadata: { name = '' } = {} }) => {
      if (`${name}/` > `${last}/` && !seen.some((one) => one.name === name)) later.push(name);
    });
  for (const name of later.slice(0, MOST_NAMESPACES)) if (isOpen()) namespaces.push(await countIn(name));
  const [largest = { name: last, count: 0 }] = namespaces.sort((a, b) => b.count - a.count);
  const isElsewhere = later.includes(largest.name) && 2 * largest.count > total;
  return {
    count: isElsewhere || scope !== null ? largest.count : total,
    members: isElsewhere ? (await readMembers(client, resource, largest.name, meanBytes)).members : members,
    namespaces: namespaces.filter(({ count }) => count > 0),
  };
}
