import { compact, groupBy, most, sum, unique } from '../../../collections.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { attempt, type Problem } from '../../../kube/problem.ts';
import { NAMESPACES, PODS, resourcePath } from '../../../kube/resources.ts';
import type { CollectContext } from '../../contract.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import {
  isOnPods,
  LEASE_NAMESPACES,
  labelFilter,
  matchNamespace,
  NAME_LABEL,
  requirementsOf,
  selects,
} from '../matching.ts';
import type { Namespace, Observation } from '../observation.ts';
import type { ReadLimits, Session } from './session.ts';

/** Twice what Kubernetes supports. */
const MAX_NAMESPACES = 20_000;
const MAX_SINGLE_READS = 20;
/** Ordering takes time that grows with the square of the groups. */
const MAX_ORDERED_GROUPS = 50;
const MAX_ACCESS_TRIES = 100;

/** Reads those that could be probed, and those that the observation keeps. The problem says why these are not all. */
export async function readNamespaces(
  { client, contextNamespace, spareServer }: CollectContext<unknown>,
  scope: string | null,
  webhooks: readonly Webhook[],
  limits: ReadLimits,
): Promise<{ candidates: Namespace[]; notable: Namespace[]; problem: Problem | null }> {
  const keep = labelFilter(webhooks);
  const listed = new Map<string, Namespace>();
  const add = ({ metadata: { name, labels, deletionTimestamp } = {} }: KubeObject): void => {
    if (name && !deletionTimestamp) listed.set(name, { name, labels: keep(labels) });
  };
  // A server that is unwell is asked for one page.
  const maxItems = spareServer() ? 1 : MAX_NAMESPACES;
  const list = { resource: NAMESPACES, namespace: null, metadataOnly: true, maxItems, ...limits };
  const { complete, problem } =
    scope === null ? await listPages(client, list, add) : { complete: false, problem: null };
  const find = async (name: string): Promise<Namespace> => {
    if (listed.has(name) || complete) return listed.get(name) ?? { name, labels: null };
    const read = await attempt(client.getJson<KubeObject>(resourcePath(NAMESPACES, null, name), limits));
    if (read.problem?.kind === 'not-found') return { name, labels: { [NAME_LABEL]: name } };
    return { name, labels: read.value ? keep(read.value.metadata?.labels) : null };
  };

  const own = complete ? undefined : await find(scope ?? contextNamespace);
  if (own) listed.set(own.name, own);
  const vital = unique(webhooks.flatMap(vitalNamespaces)).filter((name) => name !== own?.name);
  const others = await Promise.all((complete ? vital : vital.slice(0, MAX_SINGLE_READS)).map(find));
  return { candidates: [...listed.values()], notable: compact([own, ...others]), problem };
}

/** Those in which a write that the webhook blocks would hinder recovery. */
function vitalNamespaces({ failsOpen, covers, service, namespaceSelector }: Webhook): string[] {
  const ofPods = covers.includes('pods') ? compact(['kube-system', service?.namespace]) : [];
  const ofLeases = covers.includes('leases') && requirementsOf(namespaceSelector).length > 0 ? LEASE_NAMESPACES : [];
  return failsOpen ? [] : [...ofPods, ...ofLeases];
}

/** Namespaces in which a pod meets the same webhooks, the best one to probe first. */
export interface Group {
  webhooks: Webhook[];
  namespaces: Namespace[];
}

/** Ordered so that the first few groups meet as many different webhooks as possible. */
export function groupNamespaces(all: readonly Namespace[], { webhooks, pod }: Observation, home: string): Group[] {
  const onPods = webhooks.filter((webhook) => isOnPods(webhook) && selects(webhook.objectSelector, pod.labels));
  const preference = ({ name }: Namespace): number => {
    if (name === home) return 0;
    if (/apipressure|probe/.test(name)) return 1;
    return name.startsWith('kube-') ? 3 : 2;
  };
  const alike = groupBy(
    all.toSorted((a, b) => preference(a) - preference(b)),
    (namespace) => onPods.map((webhook) => Number(matchNamespace(webhook, namespace) !== 'no')).join(''),
  );
  const waiting = [...alike].map(([matches, namespaces]) => ({
    webhooks: onPods.filter((_webhook, at) => matches[at] === '1'),
    namespaces,
  }));

  const ordered: Group[] = [];
  while (waiting.length > 0 && ordered.length < MAX_ORDERED_GROUPS) {
    const met = new Set(ordered.flatMap((group) => group.webhooks));
    const gains = waiting.map((group) => group.webhooks.filter((webhook) => !met.has(webhook)).length);
    ordered.push(...waiting.splice(gains.indexOf(most(gains, (gain) => gain)), 1));
  }
  return [...ordered, ...waiting];
}

/**
 * Looks for one namespace in each group where the user may create pods. Each try is a dry run whose body is not a
 * pod: the API server answers 403 or 400, and calls no webhook either way.
 */
export async function searchAccess(session: Session, groups: readonly Group[], refused: string): Promise<Set<string>> {
  const { client, progress } = session.context;
  const { signal, timeoutMs } = session.limits;
  progress('looking for a namespace that allows dry runs');
  const allowed = new Set<string>();
  const queues = groups.map(({ namespaces }) => namespaces.map(({ name }) => name).filter((name) => name !== refused));
  let triesLeft = MAX_ACCESS_TRIES;
  const tryNext = async (queue: string[]): Promise<void> => {
    const [name] = queue;
    if (name === undefined || triesLeft === 0) return;
    triesLeft -= 1;
    const options = { query: { dryRun: 'All' }, body: [], signal, timeoutMs };
    const { value: reply } = await attempt(client.send('POST', resourcePath(PODS, name), options));
    if (reply?.status === 400) {
      allowed.add(name);
      queue.length = 0;
    } else if (reply?.status === 403) {
      queue.shift();
    } else {
      // A server that is throttling or failing is not asked again.
      triesLeft = 0;
    }
  };
  while (triesLeft > 0 && queues.some(({ length }) => length > 0)) await Promise.all(queues.map(tryNext));
  session.observation.untried = sum(queues, ({ length }) => length);
  return allowed;
}
