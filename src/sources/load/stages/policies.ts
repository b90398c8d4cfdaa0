import type { V1ValidatingAdmissionPolicy, V1ValidatingAdmissionPolicyBinding } from '@kubernetes/client-node';
import type { KubeClient } from '../../../kube/client.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import { countAbove } from '../../../kube/metrics/histogram.ts';
import { histogramOf } from '../../../kube/metrics/reading.ts';
import { ALL_WRITES } from '../../../kube/metrics/writes.ts';
import { clusterResource } from '../../../kube/resources.ts';
import { splitResource } from '../../../text/kubernetes-names.ts';
import type { Measured } from '../observation.ts';

/** A ValidatingAdmissionPolicy that is bound, and the requests that it matches. */
export interface Policy {
  name: string;
  rules: { apiGroups: string[]; resources: string[]; operations: string[] }[];
}

interface Write {
  verb: string;
  resource: string;
}

const MOST_POLICIES = 1000;
/** What admission calls each verb. An apply or a PUT can also create. */
const OPERATIONS: Record<string, string[]> = { POST: ['CREATE'], DELETE: ['DELETE'], DELETECOLLECTION: ['DELETE'] };

export function slowPolicyCalls({ activity, thresholds }: Measured): number {
  return countAbove(histogramOf(activity.policies, 'all'), thresholds['admission-policy-slow'].slowSeconds);
}

/** The writes that slow policies can have held, the longest in all first: most of their kind took that long. */
export function slowlyWritten({ activity, thresholds }: Measured): Write[] {
  const { slowSeconds } = thresholds['admission-policy-slow'];
  return Object.entries(activity.latency)
    .filter(([, latency]) => latency.sum >= (latency.count * slowSeconds) / 2 && countAbove(latency, slowSeconds) > 0)
    .sort((a, b) => b[1].sum - a[1].sum)
    .flatMap(([key]) => {
      const [verb = '', resource = ''] = key.split(' ');
      return ALL_WRITES.includes(verb) ? { verb, resource } : [];
    });
}

export function policiesMatching(policies: readonly Policy[], writes: readonly Write[]): string[] {
  const isMatched = ({ rules }: Policy): boolean => rules.some((rule) => writes.some((write) => matches(rule, write)));
  return policies.filter(isMatched).map(({ name }) => name);
}

function matches({ apiGroups, resources, operations }: Policy['rules'][number], { verb, resource }: Write): boolean {
  const [parent = '', subresource] = resource.split('/');
  const { plural, group } = splitResource(parent);
  const patterns = [plural, '*'].flatMap((name) => [subresource ? `${name}/${subresource}` : name, `${name}/*`]);
  const hasAny = (listed: readonly string[], wanted: readonly string[]): boolean =>
    wanted.some((one) => listed.includes(one));
  return (
    hasAny(apiGroups, ['*', group]) &&
    hasAny(resources, patterns) &&
    hasAny(operations, ['*', ...(OPERATIONS[verb] ?? ['UPDATE', 'CREATE'])])
  );
}

/** Asks only where policies were slow. Gives nothing where they cannot be read, since they only add suspects. */
export async function readPolicies(client: KubeClient, measured: Measured): Promise<Policy[] | undefined> {
  if (slowPolicyCalls(measured) < measured.thresholds['admission-policy-slow'].minimumCount) return undefined;
  const listOf = async <Item>(plural: string): Promise<Item[] | undefined> => {
    const items: Item[] = [];
    const resource = clusterResource('admissionregistration.k8s.io', plural);
    const list = { resource, namespace: null, maxItems: MOST_POLICIES, timeoutMs: 5000, retries: 0, optional: true };
    const { complete } = await listPages<Item>(client, list, (item) => items.push(item));
    return complete ? items : undefined;
  };
  const [policies, bindings] = await Promise.all([
    listOf<V1ValidatingAdmissionPolicy>('validatingadmissionpolicies'),
    listOf<V1ValidatingAdmissionPolicyBinding>('validatingadmissionpolicybindings'),
  ]);
  const bound = bindings && new Set(bindings.map(({ spec }) => spec?.policyName));
  return policies
    ?.filter(({ metadata }) => !bound || bound.has(metadata?.name))
    .map(({ metadata, spec }) => ({
      name: metadata?.name ?? '',
      rules: (spec?.matchConstraints?.resourceRules ?? []).map(
        ({ apiGroups = [], resources = [], operations = [] }) => ({
          apiGroups,
          resources,
          operations,
        }),
      ),
    }));
}
