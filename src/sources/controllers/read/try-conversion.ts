import { compact } from '../../../collections.ts';
import type { Named } from '../../../inventory/workloads/families.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { attempt, type Problem } from '../../../kube/problem.ts';
import { type Resource, resourcePath } from '../../../kube/resources.ts';
import { pathOf } from '../../../text/quantities.ts';
import type { ConversionRow } from '../data.ts';

const BRIEFLY = { timeoutMs: 6000, retries: 0, optional: true };
const NAMES_LISTED = 100;
const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

export type Outcome = Pick<ConversionRow, 'state' | 'detail' | 'refused'>;

const isConversionFailure = ({ message }: Problem): boolean => message.includes('conversion webhook');

/**
 * Lists a kind in each served version, and then gets up to `mostObjects` of it in each. A list may come from a cache of
 * objects that were converted long ago, while a get always calls the webhook.
 */
export async function tryConversion(
  client: KubeClient,
  served: readonly Resource[],
  mostObjects: number,
): Promise<Outcome> {
  const lists = await Promise.all(served.map((resource) => listNames(client, resource)));
  const problems = compact(lists.map(({ problem }) => problem));
  const names = lists.find((list) => list.names.length > 0)?.names ?? [];
  const failures: { object: Named; problem: Problem }[] = [];
  let converted = 0;
  for (const object of spread(names, mostObjects)) {
    const problem = await getInEachVersion(client, served, object);
    if (!problem) converted += 1;
    else if (isConversionFailure(problem)) failures.push({ object, problem });
    else if (problem.kind !== 'not-found') {
      problems.push(problem);
      break;
    }
    // A second object tells a webhook that is down from one that refuses the first.
    if (failures.length > 0 && failures.length + converted > 1) break;
  }
  const [failed] = failures;
  const failure = failed?.problem ?? problems.find(isConversionFailure);
  if (failure)
    return {
      state: 'failing',
      detail: failure.message,
      refused: failed && converted > 0 ? pathOf(failed.object) : undefined,
    };
  if (problems[0]) return { state: 'unknown', detail: problems[0].message };
  return { state: converted > 0 ? 'working' : 'empty', detail: null };
}

async function listNames(client: KubeClient, resource: Resource): Promise<{ names: Named[]; problem: Problem | null }> {
  const names: Named[] = [];
  const list = { resource, namespace: null, metadataOnly: true, pageSize: NAMES_LISTED, maxItems: 1, ...BRIEFLY };
  const { problem } = await listPages(client, list, ({ metadata }: KubeObject) =>
    names.push({ namespace: metadata?.namespace ?? '', name: metadata?.name ?? '' }),
  );
  // A list that stops at its limit has not failed.
  return { names, problem: names.length > 0 ? null : problem };
}

async function getInEachVersion(
  client: KubeClient,
  served: readonly Resource[],
  { namespace, name }: Named,
): Promise<Problem | undefined> {
  const options = { accept: METADATA_ONLY, ...BRIEFLY };
  const replies = await Promise.all(
    served.map((resource) => attempt(client.get(resourcePath(resource, namespace, name), options))),
  );
  const problems = compact(replies.map(({ problem }) => problem));
  return problems.find(isConversionFailure) ?? problems[0];
}

/** Up to `count` items, evenly apart. */
function spread<Item>(items: readonly Item[], count: number): Item[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_item, index) => index % step === 0);
}
