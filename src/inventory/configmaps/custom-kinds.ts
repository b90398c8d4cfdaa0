import type { KubeClient } from '../../kube/client.ts';
import { discoverKinds } from '../../kube/discovery.ts';
import { DEFINITIONS, namespacedResource, type Resource, resourceName } from '../../kube/resources.ts';
import { splitResource } from '../../text/kubernetes-names.ts';
import type { ReadContext } from '../context.ts';
import { readDefinitions } from '../definitions.ts';
import { type Gap, gapOf } from '../workloads/gaps.ts';
import type { Metadata } from '../workloads/metadata.ts';
import { searchAnyObject } from './any-object.ts';
import type { ReferringKind } from './referrers.ts';
import { readSchema } from './schema.ts';

const BUILT_IN_GROUP =
  /^(?:[a-z]+|(?:admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|(?:flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration|(?:\w+\.)?metrics)\.k8s\.io)$/;
/** Scanners write a report about every ConfigMap, used or not. */
const REPORT_GROUP = /^(?:wgpolicyk8s\.io|openreports\.io|reports\.kyverno\.io|aquasecurity\.github\.io)$/;

export const isReportGroup = (group: string): boolean => REPORT_GROUP.test(group);
export const isCustomGroup = (group: string): boolean =>
  group !== '' && !BUILT_IN_GROUP.test(group) && !isReportGroup(group);

interface CustomKinds {
  sources: ReferringKind[];
  /** Where kinds may have been missed. */
  gaps: Gap[];
}

function sourceOf(kind: string, resource: Resource, describedKeys?: ReadonlySet<string>): ReferringKind {
  return {
    kind,
    resource,
    search: (references, referrer, object) => searchAnyObject(references, referrer, object, describedKeys),
  };
}

/** These have pod templates but no definition: OpenShift's own API server serves them. */
const OPENSHIFT_SOURCES = [
  sourceOf('DeploymentConfig', namespacedResource('apps.openshift.io', 'deploymentconfigs')),
  sourceOf('BuildConfig', namespacedResource('build.openshift.io', 'buildconfigs')),
];

/** The custom kinds that could name a ConfigMap. Definitions tell that without a request to any aggregated API. */
export async function findCustomKinds(
  context: ReadContext,
  isEmpty?: (definition: Metadata) => boolean,
): Promise<CustomKinds> {
  const sources: ReferringKind[] = [];
  let openShift = false;
  const isWanted = (metadata: Metadata): boolean => {
    const { group } = splitResource(metadata.name ?? '');
    openShift ||= group === 'config.openshift.io';
    return !isReportGroup(group) && !isEmpty?.(metadata);
  };
  const outcome = await readDefinitions(context, isWanted, ({ spec }) => {
    const { group, names, scope, versions, preserveUnknownFields } = spec;
    const served = versions.filter((version) => version.served);
    // The stored version needs no conversion webhook.
    const version = served.find(({ storage }) => storage) ?? served[0];
    if (!version) return;
    const schema = version.schema?.openAPIV3Schema;
    const { couldName, describedKeys } = readSchema(schema);
    if (schema && !preserveUnknownFields && !couldName) return;
    const resource = { group, version: version.name, plural: names.plural, namespaced: scope === 'Namespaced' };
    sources.push(sourceOf(names.kind, resource, describedKeys));
  });
  sources.sort((a, b) => resourceName(a.resource).localeCompare(resourceName(b.resource)));
  const gap = gapOf(DEFINITIONS, outcome);
  if (gap?.kind === 'forbidden') return kindsByDiscovery(context.client);
  return { sources: openShift ? [...sources, ...OPENSHIFT_SOURCES] : sources, gaps: gap ? [gap] : [] };
}

/** Discovery has no schemas, so any kind could name a ConfigMap. */
async function kindsByDiscovery(client: KubeClient): Promise<CustomKinds> {
  const { kinds, failures } = await discoverKinds(client, isCustomGroup);
  return {
    sources: kinds.map(({ kind, ...resource }) => sourceOf(kind, resource)),
    gaps: failures.map(([resource, { kind, message }]) => ({ resource, kind, reason: message })),
  };
}
