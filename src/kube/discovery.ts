import type { V1APIGroupList, V1APIResourceList } from '@kubernetes/client-node';
import { splitResource } from '../text/kubernetes-names.ts';
import type { KubeClient } from './client.ts';
import { versionInUse } from './metrics/objects.ts';
import type { State } from './metrics/reading.ts';
import { attempt, type Problem } from './problem.ts';
import { namespacedResource, type Resource, resourceName } from './resources.ts';

const BRIEFLY = { retries: 1, timeoutMs: 5000, optional: true };

export interface StoredKind extends Resource {
  kind: string;
}

interface Discovery {
  kinds: StoredKind[];
  /** By what was asked for: "API groups", or a group and version. */
  failures: [string, Problem][];
}

/** The kinds that these groups store, each in its preferred version. Everyone may read discovery. */
export async function discoverKinds(client: KubeClient, isWanted: (group: string) => boolean): Promise<Discovery> {
  const { value: apis, problem } = await attempt(client.getJson<V1APIGroupList>('/apis', BRIEFLY));
  if (problem) return { kinds: [], failures: [['API groups', problem]] };
  const kinds = new Map<string, StoredKind>();
  const failures: Discovery['failures'] = [];
  const discover = async (group: string, version: string): Promise<void> => {
    const path = group ? `/apis/${group}/${version}` : '/api/v1';
    const reply = await attempt(client.getJson<V1APIResourceList>(path, { ...BRIEFLY, retries: 0 }));
    // Only an aggregated API that is down answers so, and it stores nothing here.
    if (reply.problem && reply.problem.status !== 503 && reply.problem.kind !== 'not-found')
      failures.push([`${group}/${version}`, reply.problem]);
    for (const { name: plural, kind, namespaced, verbs } of reply.value?.resources ?? []) {
      const found = { group, version, plural, namespaced, kind };
      // What cannot be both created and watched is computed on request, not stored.
      const isStored = ['list', 'watch', 'create'].every((verb) => verbs?.includes(verb));
      if (isStored && !kinds.has(resourceName(found))) kinds.set(resourceName(found), found);
    }
  };
  const groups = [{ name: '', versions: [{ version: 'v1' }] }, ...(apis.groups ?? [])].filter(({ name }) =>
    isWanted(name),
  );
  await Promise.all(
    groups.map(async ({ name, versions }) => {
      for (const { version } of versions) await discover(name, version);
    }),
  );
  return { kinds: [...kinds.values()].sort((a, b) => resourceName(a).localeCompare(resourceName(b))), failures };
}

/** Where a resource that the metrics name is served, for requests across all namespaces. */
export async function locateResource(
  client: KubeClient,
  name: string,
  state: State | undefined,
): Promise<Resource | undefined> {
  const { plural, group } = splitResource(name);
  const version = group ? state && versionInUse(state, name) : 'v1';
  if (version) return namespacedResource(group, plural, version);
  return (await discoverKinds(client, (known) => known === group)).kinds.find((kind) => kind.plural === plural);
}
