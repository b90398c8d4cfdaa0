import type { KubeClient } from '../../../kube/client.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import type { Reading } from '../../../kube/metrics/reading.ts';
import type { KubeObject } from '../../../kube/objects.ts';
import { clusterResource } from '../../../kube/resources.ts';
import { flowControlVersion, isOwnLimit, OWN_LIMIT } from '../../../text/kubernetes-names.ts';

/**
 * The FlowSchemas that this tool's fixes made. The metrics keep a level's series after it is deleted, so they only say
 * whether it is worth asking.
 */
export async function readOwnLimits(client: KubeClient, { state }: Reading, version: string | null): Promise<string[]> {
  if (!Object.keys(state.seats).some(isOwnLimit)) return [];
  const resource = clusterResource('flowcontrol.apiserver.k8s.io', 'flowschemas', flowControlVersion(version));
  const list = { resource, namespace: null, labelSelector: OWN_LIMIT.label, metadataOnly: true, maxItems: 500 };
  const names: string[] = [];
  await listPages<KubeObject>(client, { ...list, timeoutMs: 3000, retries: 0, optional: true }, ({ metadata }) => {
    names.push(metadata?.name ?? '');
  });
  return names.filter(isOwnLimit);
}
