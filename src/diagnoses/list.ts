import { admissionPolicySlow } from './codes/admission-policy-slow.ts';
import { apfThrottled } from './codes/apf-throttled.ts';
import { apiErrors } from './codes/api-errors.ts';
import { apiNotReady } from './codes/api-not-ready.ts';
import { apiSlow } from './codes/api-slow.ts';
import { apiUnreachable } from './codes/api-unreachable.ts';
import { apiserverImbalance } from './codes/apiserver-imbalance.ts';
import { apiserverRestarted } from './codes/apiserver-restarted.ts';
import { apiserverUnresponsive } from './codes/apiserver-unresponsive.ts';
import { apiserviceDown } from './codes/apiservice-down.ts';
import { authFlood } from './codes/auth-flood.ts';
import { authSlow } from './codes/auth-slow.ts';
import { cacheSyncTimeout } from './codes/cache-sync-timeout.ts';
import { certExpired } from './codes/cert-expired.ts';
import { clientThrottled } from './codes/client-throttled.ts';
import { configmapsOrphaned } from './codes/configmaps-orphaned.ts';
import { controlPlaneOom } from './codes/control-plane-oom.ts';
import { controllerManagerDown } from './codes/controller-manager-down.ts';
import { conversionWebhookDown } from './codes/conversion-webhook-down.ts';
import { costlyLister } from './codes/costly-lister.ts';
import { crdCountHigh } from './codes/crd-count-high.ts';
import { etcdCompactionStalled } from './codes/etcd-compaction-stalled.ts';
import { etcdDown } from './codes/etcd-down.ts';
import { etcdElections } from './codes/etcd-elections.ts';
import { etcdFull } from './codes/etcd-full.ts';
import { etcdSlow } from './codes/etcd-slow.ts';
import { etcdThrottled } from './codes/etcd-throttled.ts';
import { eventFlood } from './codes/event-flood.ts';
import { execFormat } from './codes/exec-format.ts';
import { fileLimit } from './codes/file-limit.ts';
import { hotWriter } from './codes/hot-writer.ts';
import { jobsPiledUp } from './codes/jobs-piled-up.ts';
import { kmsDown } from './codes/kms-down.ts';
import { leaseLost } from './codes/lease-lost.ts';
import { listTooLarge } from './codes/list-too-large.ts';
import { namespaceStuck } from './codes/namespace-stuck.ts';
import { nodeHeartbeatsLate } from './codes/node-heartbeats-late.ts';
import { objectCountHigh } from './codes/object-count-high.ts';
import { objectPile } from './codes/object-pile.ts';
import { objectTooLarge } from './codes/object-too-large.ts';
import { relistRisk } from './codes/relist-risk.ts';
import { relistStorm } from './codes/relist-storm.ts';
import { requestFlood } from './codes/request-flood.ts';
import { resourceVersionTooLarge } from './codes/resource-version-too-large.ts';
import { schedulerCrashing } from './codes/scheduler-crashing.ts';
import { schedulerMissing } from './codes/scheduler-missing.ts';
import { slowWatcher } from './codes/slow-watcher.ts';
import { streamExhaustion } from './codes/stream-exhaustion.ts';
import { throttleLeftOver } from './codes/throttle-left-over.ts';
import { tunnelDown } from './codes/tunnel-down.ts';
import { watchCacheStale } from './codes/watch-cache-stale.ts';
import { watchCut } from './codes/watch-cut/diagnosis.ts';
import { watchFanout } from './codes/watch-fanout.ts';
import { watchLoop } from './codes/watch-loop.ts';
import { webhookRisky } from './codes/webhook-risky.ts';
import { webhookSlow } from './codes/webhook-slow.ts';
import { webhookUnreachable } from './codes/webhook-unreachable.ts';
import { writeConflict } from './codes/write-conflict.ts';

/** In the order that ranks findings of one severity: what stops the whole cluster before what stops one client. */
export const DIAGNOSES = {
  'control-plane-oom': controlPlaneOom,
  'cert-expired': certExpired,
  'file-limit': fileLimit,
  'etcd-down': etcdDown,
  'api-unreachable': apiUnreachable,
  'etcd-full': etcdFull,
  'etcd-elections': etcdElections,
  'etcd-slow': etcdSlow,
  'etcd-throttled': etcdThrottled,
  'etcd-compaction-stalled': etcdCompactionStalled,
  'kms-down': kmsDown,
  'auth-slow': authSlow,
  'apiserver-unresponsive': apiserverUnresponsive,
  'api-not-ready': apiNotReady,
  'tunnel-down': tunnelDown,
  'webhook-unreachable': webhookUnreachable,
  'webhook-slow': webhookSlow,
  'admission-policy-slow': admissionPolicySlow,
  'conversion-webhook-down': conversionWebhookDown,
  'controller-manager-down': controllerManagerDown,
  'list-too-large': listTooLarge,
  'object-too-large': objectTooLarge,
  'watch-cache-stale': watchCacheStale,
  'resource-version-too-large': resourceVersionTooLarge,
  'relist-storm': relistStorm,
  'costly-lister': costlyLister,
  'write-conflict': writeConflict,
  'hot-writer': hotWriter,
  'event-flood': eventFlood,
  'watch-loop': watchLoop,
  'watch-fanout': watchFanout,
  'auth-flood': authFlood,
  'request-flood': requestFlood,
  'slow-watcher': slowWatcher,
  'apf-throttled': apfThrottled,
  'node-heartbeats-late': nodeHeartbeatsLate,
  'api-slow': apiSlow,
  'api-errors': apiErrors,
  'apiserver-restarted': apiserverRestarted,
  'exec-format': execFormat,
  'scheduler-crashing': schedulerCrashing,
  'scheduler-missing': schedulerMissing,
  'stream-exhaustion': streamExhaustion,
  'watch-cut': watchCut,
  'apiservice-down': apiserviceDown,
  'lease-lost': leaseLost,
  'cache-sync-timeout': cacheSyncTimeout,
  'namespace-stuck': namespaceStuck,
  'object-pile': objectPile,
  'jobs-piled-up': jobsPiledUp,
  'webhook-risky': webhookRisky,
  'configmaps-orphaned': configmapsOrphaned,
  'object-count-high': objectCountHigh,
  'apiserver-imbalance': apiserverImbalance,
  'crd-count-high': crdCountHigh,
  'client-throttled': clientThrottled,
  'relist-risk': relistRisk,
  'throttle-left-over': throttleLeftOver,
};

type Diagnoses = typeof DIAGNOSES;

export type FindingCode = keyof Diagnoses;

type FactsOf<One> = One extends { diagnose(fact: infer Facts, ...rest: never): unknown } ? Facts : never;

/** Whatever some diagnosis takes. */
export type Fact = FactsOf<Diagnoses[FindingCode]>;

export type Thresholds = { [Code in FindingCode]: Record<keyof Diagnoses[Code]['thresholds'], number> };

export type ThresholdOverrides = Partial<Record<string, Partial<Record<string, number>>>>;

export const FINDING_CODES = Object.keys(DIAGNOSES) as FindingCode[];

export function thresholdsWith(overrides: ThresholdOverrides = {}): Thresholds {
  const byCode = Object.entries(DIAGNOSES).map(([code, { thresholds }]) => [
    code,
    Object.fromEntries(
      Object.entries(thresholds).map(([name, threshold]) => [name, overrides[code]?.[name] ?? threshold.default]),
    ),
  ]);
  return Object.fromEntries(byCode) as Thresholds;
}
