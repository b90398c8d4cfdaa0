import type { Selector } from '../../diagnoses/facts/webhook.ts';
import type { Webhook } from '../webhook-configurations.ts';
import type { Labels, Namespace, Observation } from './observation.ts';

/** The API server puts it on every namespace from Kubernetes 1.21. */
export const NAME_LABEL = 'kubernetes.io/metadata.name';

/** Those of the control plane's leader elections and of the nodes' heartbeats. */
export const LEASE_NAMESPACES = ['kube-system', 'kube-node-lease'];

export type Match = 'yes' | 'maybe' | 'no';

type Requirement = NonNullable<Selector['matchExpressions']>[number];

export function requirementsOf({ matchLabels = {}, matchExpressions = [] }: Selector): Requirement[] {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return [...equalities, ...matchExpressions];
}

function meets({ key, operator, values = [] }: Requirement, labels: Labels): boolean {
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
  if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

export function selects(selector: Selector, labels: Labels): boolean {
  return requirementsOf(selector).every((requirement) => meets(requirement, labels));
}

export const isOnPods = ({ covers }: Webhook): boolean => covers.includes('pods');

/** Dry runs meet only the webhooks on pods. */
export const goesBeyondPods = ({ resources = [] }: Webhook): boolean => resources.some((name) => name !== 'pods');

export function matchNamespace({ namespaceSelector }: Webhook, { name, labels }: Namespace): Match {
  if (labels) return selects(namespaceSelector, labels) ? 'yes' : 'no';
  return allOf(
    ...requirementsOf(namespaceSelector).map((requirement) => {
      if (requirement.key !== NAME_LABEL) return 'maybe';
      return meets(requirement, { [NAME_LABEL]: name }) ? 'yes' : 'no';
    }),
  );
}

/** For the namespace that was asked for, and the others whose labels the observation keeps. */
export function matchNamespaceNamed(webhook: Webhook, name: string, { namespaces }: Observation): Match {
  return matchNamespace(webhook, namespaces.find((known) => known.name === name) ?? { name, labels: null });
}

export function isInScope(webhook: Webhook, observation: Observation): boolean {
  return observation.scope === null || matchNamespaceNamed(webhook, observation.scope, observation) !== 'no';
}

export function allOf(...matches: Match[]): Match {
  if (matches.includes('no')) return 'no';
  return matches.includes('maybe') ? 'maybe' : 'yes';
}

/** Whether creating a pod calls the webhook. `admitted` are its labels after mutation, which selectors see too. */
export function matchPod(webhook: Webhook, namespace: Namespace, sent: Labels, admitted: Labels | null = null): Match {
  if (!isOnPods(webhook)) return 'no';
  const after = selects(webhook.objectSelector, admitted ?? sent);
  const changed = webhook.type === 'mutating' && after !== selects(webhook.objectSelector, sent);
  const byLabels = after ? 'yes' : 'no';
  return allOf(changed ? 'maybe' : byLabels, matchNamespace(webhook, namespace), webhook.conditional ? 'maybe' : 'yes');
}

/** Keeps the labels that some webhook selects by. The rest decide nothing, and are not recorded. */
export function labelFilter(webhooks: readonly Webhook[]): (labels: Labels | undefined) => Labels {
  const selectors = webhooks.flatMap(({ namespaceSelector, objectSelector }) => [namespaceSelector, objectSelector]);
  const keys = new Set([NAME_LABEL, ...selectors.flatMap(requirementsOf).map(({ key }) => key)]);
  return (labels) => Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => keys.has(key)));
}

/** As kubectl's `-l` takes it. */
export function formatSelector(selector: Selector): string {
  const format = ({ key, operator, values = [] }: Requirement): string => {
    if (operator === 'Exists') return key;
    if (operator === 'DoesNotExist') return `!${key}`;
    if (values.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${values[0]}`;
    return `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  };
  return requirementsOf(selector).map(format).join(',');
}
