import type { V1ClusterRole, V1PolicyRule, V1RoleBinding } from '@kubernetes/client-node';
import { unique } from '../../collections.ts';
import type { KubeClient } from '../../kube/client.ts';
import { listPages } from '../../kube/lists/paging.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { clusterResource, namespacedResource, PODS, type Resource } from '../../kube/resources.ts';
import { isControlPlaneUser, serviceAccountOf, splitResource } from '../../text/kubernetes-names.ts';
import { type Workload, workloadOf } from './owner.ts';

const RBAC = 'rbac.authorization.k8s.io';
const BOUNDS = { timeoutMs: 3000, retries: 0, optional: true };
const MOST_OF_A_KIND = 1500;
const MOST_ACCOUNTS = 10;
const PODS_OF_AN_ACCOUNT = 100;
const MOST_SUSPECTS = 5;

/** `resource` has its group and subresource: `deployments.apps/scale`. */
export interface RequestKind {
  verb: string;
  resource: string;
}

type Placed = Workload & { namespace: string };

export interface Suspects extends RequestKind {
  /** Those whose pods started last come first. */
  workloads: Placed[];
}

interface Grants {
  roles: V1ClusterRole[];
  /** The newest first. */
  bindings: V1RoleBinding[];
}

const createdAt = ({ metadata }: KubeObject | V1RoleBinding): number =>
  Date.parse(String(metadata?.creationTimestamp)) || 0;

async function readAll<Item>(client: KubeClient, ...resources: Resource[]): Promise<Item[]> {
  const items: Item[] = [];
  for (const resource of resources) {
    const list = { resource, namespace: null, pageSize: 500, maxItems: MOST_OF_A_KIND, ...BOUNDS };
    await listPages<Item>(client, list, (item) => {
      items.push(item);
    });
  }
  return items;
}

async function readGrants(client: KubeClient): Promise<Grants> {
  const bindingKinds = [clusterResource(RBAC, 'clusterrolebindings'), namespacedResource(RBAC, 'rolebindings')];
  const bindings = await readAll<V1RoleBinding>(client, ...bindingKinds);
  const roleKinds =
    bindings.length > 0 ? [clusterResource(RBAC, 'clusterroles'), namespacedResource(RBAC, 'roles')] : [];
  const roles = await readAll<V1ClusterRole>(client, ...roleKinds);
  return { roles, bindings: bindings.sort((a, b) => createdAt(b) - createdAt(a)) };
}

function allows({ verbs, apiGroups, resources }: V1PolicyRule, { verb, resource }: RequestKind): boolean {
  const has = (listed: string[] | undefined, wanted: string): boolean =>
    listed?.some((one) => one === wanted || one === '*') === true;
  const withoutGroup = resource.replace(/\.[^/]*/, '');
  return has(verbs, verb) && has(apiGroups, splitResource(resource).group) && has(resources, withoutGroup);
}

/** The service accounts that are granted a request by name, as users. */
function accountsThatMay(request: RequestKind, { roles, bindings }: Grants): string[] {
  const allowing = roles.filter(({ rules }) => rules?.some((rule) => allows(rule, request)));
  const names = new Set(allowing.map(({ metadata }) => `${metadata?.namespace ?? ''}/${metadata?.name}`));
  const users = bindings.flatMap(({ metadata, roleRef, subjects }) => {
    const namespace = roleRef.kind === 'Role' ? metadata?.namespace : '';
    if (!names.has(`${namespace}/${roleRef.name}`)) return [];
    return (subjects ?? []).map(({ kind, name, namespace = metadata?.namespace }) =>
      kind === 'ServiceAccount' ? `system:serviceaccount:${namespace}:${name}` : name,
    );
  });
  return unique(users).filter((user) => serviceAccountOf(user) && !isControlPlaneUser(user));
}

async function workloadsOf(client: KubeClient, users: readonly string[]): Promise<Placed[]> {
  const pods: { workload: Placed; at: number }[] = [];
  for (const { namespace, name } of users.flatMap((user) => serviceAccountOf(user) ?? [])) {
    const fieldSelector = `spec.serviceAccountName=${name},status.phase!=Succeeded,status.phase!=Failed`;
    const size = { pageSize: PODS_OF_AN_ACCOUNT, maxItems: PODS_OF_AN_ACCOUNT };
    const list = { resource: PODS, namespace, fieldSelector, metadataOnly: true, ...size, ...BOUNDS };
    await listPages<KubeObject>(client, list, (pod) => {
      const { kind, name: owner } = workloadOf(pod);
      pods.push({ workload: { kind, namespace, name: owner }, at: createdAt(pod) });
    });
  }
  const newestFirst = pods.sort((a, b) => b.at - a.at).map(({ workload }) => workload);
  return [...new Map(newestFirst.map((workload) => [JSON.stringify(workload), workload])).values()];
}

/** The workloads that may send these requests, as far as roles, bindings and pods can be read. */
export async function findSuspects(client: KubeClient, requests: readonly RequestKind[]): Promise<Suspects[]> {
  if (requests.length === 0) return [];
  const grants = await readGrants(client);
  return Promise.all(
    requests.map(async (request) => {
      const workloads = await workloadsOf(client, accountsThatMay(request, grants).slice(0, MOST_ACCOUNTS));
      return { ...request, workloads: workloads.slice(0, MOST_SUSPECTS) };
    }),
  );
}
