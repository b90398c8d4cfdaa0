import type { Topic } from './diagnosis.ts';

/** A code that another can explain. */
export interface Symptom {
  code: string;
  /** Only where both facts name a common value of this kind, or the symptom follows the cause. */
  sharing?: Topic;
}

export function sharing(topic: Topic, ...codes: string[]): Symptom[] {
  return codes.map((code) => ({ code, sharing: topic }));
}

/** What clients show while the control plane is down. */
export const OUTAGE_SYMPTOMS = [
  'api-unreachable',
  'apiserver-unresponsive',
  'lease-lost',
  'cache-sync-timeout',
  'node-heartbeats-late',
];
export const FAILED_WRITE_SYMPTOMS = ['api-errors', 'controller-manager-down', 'api-not-ready', 'lease-lost'];
const OVERLOAD = [
  'apf-throttled',
  'api-slow',
  'apiserver-unresponsive',
  'apiserver-restarted',
  'lease-lost',
  'node-heartbeats-late',
];

/** A client that loads the server explains trouble in etcd only where its requests get there. */
export const LOAD_SYMPTOMS = [...OVERLOAD, ...sharing('storage', 'etcd-slow')];
export const WRITE_SYMPTOMS = [
  ...LOAD_SYMPTOMS,
  ...sharing('storage', 'etcd-full'),
  ...sharing('resource', 'slow-watcher', 'watch-cache-stale'),
];

/** A webhook explains these only on a resource that it is called for. */
export const WEBHOOK_SYMPTOMS = sharing(
  'resource',
  'lease-lost',
  'controller-manager-down',
  'api-errors',
  'api-slow',
  'node-heartbeats-late',
);
