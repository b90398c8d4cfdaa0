import type { V1EndpointSlice, V1Endpoints, V1Service } from '@kubernetes/client-node';
import { compact } from '../../../collections.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import { attempt, type Problem } from '../../../kube/problem.ts';
import { namespacedResource, resourcePath } from '../../../kube/resources.ts';
import { pathOf } from '../../../text/quantities.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { isOnPods } from '../matching.ts';
import type { Backend } from '../observation.ts';
import type { ReadLimits } from './session.ts';

const MAX_SERVICES = 50;
const SERVICES = namespacedResource('', 'services');
const ENDPOINTS = namespacedResource('', 'endpoints');
const ENDPOINT_SLICES = namespacedResource('discovery.k8s.io', 'endpointslices');

const TOO_MANY: Problem = { kind: 'too-large', message: `only the first ${MAX_SERVICES} are read` };

/** The Services that webhooks name, those on pod creation first. */
export async function readBackends(
  client: KubeClient,
  webhooks: readonly Webhook[],
  limits: ReadLimits,
): Promise<{ backends: Backend[]; problem: Problem | null }> {
  const services = compact([...webhooks.filter(isOnPods), ...webhooks].map(({ service }) => service));
  const distinct = [...new Map(services.map((service) => [pathOf(service), service])).values()];
  const problems: Problem[] = [];

  /** Gives null for an object that does not exist, and undefined for one that could not be read. */
  const get = async <Found>(path: string): Promise<Found | null | undefined> => {
    const { value, problem } = await attempt(client.getJson<Found>(path, limits));
    if (problem?.kind === 'not-found') return null;
    if (problem) problems.push(problem);
    return value;
  };

  const stateOf = async (namespace: string, name: string, service?: V1Service | null): Promise<Backend['state']> => {
    if (service === null) return 'no-service';
    if (!service || service.spec?.type === 'ExternalName') return 'unknown';
    const labelSelector = `kubernetes.io/service-name=${name}`;
    const list = { resource: ENDPOINT_SLICES, namespace, labelSelector, pageSize: 20, maxItems: 100, ...limits };
    let ready = false;
    const slices = await listPages<V1EndpointSlice>(client, list, ({ endpoints }) => {
      ready ||= endpoints?.some(({ conditions }) => conditions?.ready !== false) ?? false;
    });
    if (ready) return 'ready';
    if (slices.complete && slices.items > 0) return 'no-endpoints';

    // Kubernetes 1.20 has no v1 EndpointSlices, and Endpoints made by hand may have none.
    const endpoints = await get<V1Endpoints>(resourcePath(ENDPOINTS, namespace, name));
    if (endpoints === undefined) return 'unknown';
    return endpoints?.subsets?.some(({ addresses }) => addresses?.length) ? 'ready' : 'no-endpoints';
  };

  const backends = await Promise.all(
    distinct.slice(0, MAX_SERVICES).map(async ({ namespace, name }) => {
      const service = await get<V1Service>(resourcePath(SERVICES, namespace, name));
      const state = await stateOf(namespace, name, service);
      return { namespace, name, state, selector: service?.spec?.selector ?? null };
    }),
  );
  return { backends, problem: problems[0] ?? (distinct.length > MAX_SERVICES ? TOO_MANY : null) };
}
