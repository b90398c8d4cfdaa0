import type { V1Container, V1EphemeralContainer, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import type { Json } from '../../kube/objects.ts';

export type Pod = Json<V1Pod>;
export type PodSpec = Json<V1PodSpec>;
export type Container = Json<V1Container | V1EphemeralContainer>;

const SECRET_VOLUMES = ['rbd', 'cinder', 'cephfs', 'flexVolume', 'iscsi', 'scaleIO', 'storageos'] as const;

export function containersOf(spec: PodSpec): Container[] {
  return [...(spec.containers ?? []), ...(spec.initContainers ?? []), ...(spec.ephemeralContainers ?? [])];
}

export function isFinishedPod({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** Where a node keeps its network plugins, and the sockets of its storage drivers. */
const PLUGIN_FOLDER = /\/cni\b|\/kubelet\/(?:plugins|csi-plugins)|\/xtables\.lock$/;

/** Whether a pod has the marks of a network or storage plugin, or says itself that the cluster needs it. */
export function servesNodes(spec: PodSpec): boolean {
  const containers = containersOf(spec);
  const setsRoutes = containers.some(
    ({ securityContext }) => securityContext?.privileged || securityContext?.capabilities?.add?.includes('NET_ADMIN'),
  );
  return (
    /^system-(?:node|cluster)-critical$/.test(spec.priorityClassName ?? '') ||
    (spec.hostNetwork === true && setsRoutes) ||
    (spec.volumes ?? []).some(({ hostPath }) => PLUGIN_FOLDER.test(hostPath?.path ?? '')) ||
    containers.some(({ args = [] }) => args.some((arg) => arg.startsWith('--csi-address')))
  );
}

/** Visits each ConfigMap that the kubelet fetches for a pod. `via` says where the spec names it. */
export function visitConfigMaps(spec: PodSpec, visit: (name: string, via: string) => void): void {
  for (const { configMap, projected } of spec.volumes ?? []) {
    if (configMap?.name) visit(configMap.name, 'a volume');
    for (const source of projected?.sources ?? []) {
      if (source.configMap?.name) visit(source.configMap.name, 'a projected volume');
    }
  }
  for (const { env, envFrom } of containersOf(spec)) {
    for (const { valueFrom } of env ?? []) {
      if (valueFrom?.configMapKeyRef?.name) visit(valueFrom.configMapKeyRef.name, 'configMapKeyRef');
    }
    for (const { configMapRef } of envFrom ?? []) {
      if (configMapRef?.name) visit(configMapRef.name, 'envFrom');
    }
  }
}

/** Visits the name of each Secret that the kubelet fetches for a pod. */
export function visitSecrets(spec: PodSpec, visit: (name: string) => void): void {
  const named = (name: string | undefined): void => {
    if (name) visit(name);
  };
  for (const { name } of spec.imagePullSecrets ?? []) named(name);
  for (const volume of spec.volumes ?? []) {
    named(volume.secret?.secretName);
    named(volume.azureFile?.secretName);
    named(volume.csi?.nodePublishSecretRef?.name);
    for (const type of SECRET_VOLUMES) named(volume[type]?.secretRef?.name);
    for (const { secret } of volume.projected?.sources ?? []) named(secret?.name);
  }
  for (const { env, envFrom } of containersOf(spec)) {
    for (const { valueFrom } of env ?? []) named(valueFrom?.secretKeyRef?.name);
    for (const { secretRef } of envFrom ?? []) named(secretRef?.name);
  }
}
