import type { V1Role, V1RoleBinding } from '@kubernetes/client-node';
import { groupBy } from '../../collections.ts';
import { listPages } from '../../kube/lists/paging.ts';
import type { Json } from '../../kube/objects.ts';
import { clusterResource, namespacedResource } from '../../kube/resources.ts';
import { serviceAccountOf } from '../../text/kubernetes-names.ts';
import { pathOf } from '../../text/quantities.ts';
import type { ReadContext } from '../context.ts';
import type { Generations } from './generations.ts';
import type { ConfigMapRecord } from './records.ts';
import { allows, configMapRules, RBAC } from './referrers.ts';

type Binding = Json<V1RoleBinding>;

/** Why a program may be reading ConfigMaps in a namespace in one of these ways, as a clause. */
type ReaderFinder = (namespace: string, verbs: readonly string[]) => string | undefined;

const BY_LABEL = ['list', 'watch'];
const BY_NAME = ['get', ...BY_LABEL];

// A rule with resourceNames is a reference to those names, and is found as one.
function readingVerbsOf(role: Json<V1Role>): string[] {
  const rules = configMapRules(role).filter(({ resourceNames }) => !resourceNames?.length);
  return BY_NAME.filter((verb) => rules.some(({ verbs }) => allows(verbs, verb)));
}

interface AccountsInUse {
  /** As `namespace:name`. */
  seen: ReadonlySet<string>;
  /** Where not all workloads were listed, any service account may be in use. `*` asks about every namespace. */
  isUnknownIn(namespace: string): boolean;
}

/** The first service account in use among a binding's subjects, as `namespace:name`. */
function accountIn({ subjects, metadata }: Binding, { seen, isUnknownIn }: AccountsInUse): string | undefined {
  for (const { kind, name, namespace = metadata?.namespace ?? '' } of subjects ?? []) {
    // Kubernetes' own roles are for the controllers inside kube-controller-manager.
    if (metadata?.labels?.['kubernetes.io/bootstrapping'] && namespace === 'kube-system') continue;
    const user = kind === 'ServiceAccount' ? { namespace, name } : kind === 'User' && serviceAccountOf(name);
    if (user && (seen.has(`${user.namespace}:${user.name}`) || isUnknownIn(user.namespace)))
      return `${user.namespace}:${user.name}`;
    const group = kind === 'Group' && /^system:(?:authenticated|serviceaccounts(?::(.+))?)$/.exec(name);
    if (!group) continue;
    const [, home = '*'] = group;
    const member = [...seen].find((account) => home === '*' || account.startsWith(`${home}:`));
    if (member || isUnknownIn(home)) return member ?? `${home}:*`;
  }
  return undefined;
}

async function findReaders({ client, namespace }: ReadContext, accounts: AccountsInUse): Promise<ReaderFinder> {
  const verbsByRole = new Map<string, string[]>();
  const bindings: { role: string; namespace: string | undefined; account: string }[] = [];
  const addRole = (role: Json<V1Role>): unknown =>
    verbsByRole.set(pathOf({ name: '', ...role.metadata }), readingVerbsOf(role));
  const addBinding = (binding: Binding): void => {
    const { roleRef, metadata } = binding;
    const account = accountIn(binding, accounts);
    const role = pathOf({ name: roleRef.name, namespace: roleRef.kind === 'Role' ? metadata?.namespace : null });
    if (account) bindings.push({ role, namespace: metadata?.namespace, account });
  };
  const list = { namespace, optional: true };
  const outcomes = await Promise.all([
    listPages(client, { ...list, resource: namespacedResource(RBAC, 'roles') }, addRole),
    listPages(client, { ...list, resource: clusterResource(RBAC, 'clusterroles') }, addRole),
    listPages(client, { ...list, resource: namespacedResource(RBAC, 'rolebindings') }, addBinding),
    listPages(client, { ...list, resource: clusterResource(RBAC, 'clusterrolebindings') }, addBinding),
  ]);
  const problem = outcomes.find((outcome) => outcome.problem)?.problem;
  const grants = bindings.flatMap((binding) =>
    (verbsByRole.get(binding.role) ?? []).map((verb) => ({ ...binding, verb })),
  );
  const readers = groupBy(grants, (grant) => `${grant.verb} ${grant.namespace ?? '*'}`);
  return (where, verbs) => {
    for (const verb of verbs) {
      const [reader] = readers.get(`${verb} ${where}`) ?? readers.get(`${verb} *`) ?? [];
      if (reader) return `service account ${reader.account.replace(':', '/')} may ${verb} ConfigMaps here`;
    }
    return problem ? `RBAC could not be read to see who may get it (${problem.message})` : undefined;
  };
}

/**
 * Marks the orphans that a program may read although nothing in the cluster refers to them. Operators fetch names that
 * are compiled into them or that they count up, and sidecars list by label.
 */
export async function markReadableByName(
  context: ReadContext,
  orphans: readonly ConfigMapRecord[],
  generations: Generations,
  accounts: AccountsInUse,
): Promise<void> {
  const findable = orphans.filter((record) => !generations.isHashed(record) || generations.isFoundByLabel(record));
  if (findable.length === 0) return;
  context.progress('reading who may read ConfigMaps');
  const readerIn = await findReaders(context, accounts);
  for (const record of findable)
    record.readableByName = readerIn(record.namespace, generations.isHashed(record) ? BY_LABEL : BY_NAME);
}
