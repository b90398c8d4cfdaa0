import { minorOf } from '../../text/kubernetes-names.ts';
import { type Advice, apipressure, destroy, inNamespace, kubectl, look, runCheck, type Step } from '../fix.ts';

/** Finished Jobs that `clean jobs` would take. */
export interface RemovableJobs {
  /** Null where they are in several. */
  namespace: string | null;
  medianAgeSeconds: number;
  mostlyFailed: boolean;
}

/** A plan that covers most of these Jobs. */
export function cleanJobsFix(opening: string, { namespace, medianAgeSeconds, mostlyFailed }: RemovableJobs): Step {
  const age = medianAgeSeconds >= 86_400 ? [] : ['--older-than', medianAgeSeconds >= 3600 ? '1h' : '0s'];
  const failed = mostlyFailed ? ['--include-failed'] : [];
  return look(`${opening}, then add --yes`, apipressure`clean jobs ${inNamespace(namespace, '-A')} ${age} ${failed}`);
}

/** Why finished Jobs are still there, with one of them. */
export interface StayingJobs {
  cause:
    | 'no-ttl'
    | 'deployer'
    | 'history-limit'
    | 'owner-keeps'
    | 'owner-gone'
    | 'ttl-overdue'
    | 'finalizer'
    | 'ttl-pending'
    | 'owner-prunes';
  /** Of their names. */
  pattern: string;
  namespace: string;
  name: string;
  owner?: { kind: string; name: string; historyLimits?: object };
  deployer?: string;
  heldBy?: string;
}

/** What stops a pile from growing again. */
export function lastingFix(jobs: StayingJobs, serverVersion: string | null): Advice {
  const { pattern, namespace, name, owner, deployer, heldBy } = jobs;
  const gate = (minorOf(serverVersion) ?? 21) < 21 ? ' Before 1.21 it needs the TTLAfterFinished feature gate.' : '';
  const limits = JSON.stringify({ spec: { successfulJobsHistoryLimit: 3, failedJobsHistoryLimit: 1 } });
  const seeLease = 'See whether kube-controller-manager still renews its Lease';
  const isStuck = (controller: string): Step =>
    runCheck('controllers', `The ${controller} is stuck or turned off. ${seeLease}, then read its log`);
  const byCause: Partial<Record<StayingJobs['cause'], Advice>> = {
    'no-ttl': `For good, set spec.ttlSecondsAfterFinished (86400 keeps a day) in whatever creates ${pattern}.${gate}`,
    deployer: `Have ${deployer} remove ${pattern}, by a hook deletion policy or by dropping them from the source. Deleted any other way, they would be created and run again.`,
    'history-limit': destroy(
      `Lower the history limits of CronJob ${owner?.name}, here and in its source. Without --dry-run, this deletes its older Jobs`,
      kubectl`-n ${namespace} patch cronjob ${owner?.name ?? ''} -p ${limits} --dry-run=server`,
    ),
    'owner-keeps': owner?.historyLimits
      ? runCheck('controllers', `CronJob ${owner.name} has more Jobs than its limits allow. ${seeLease}`)
      : `Give ${owner?.kind} ${owner?.name} a history limit, or a TTL in its Job template.`,
    'owner-gone': isStuck('garbage collector'),
    'ttl-overdue': isStuck('TTL controller'),
    finalizer: look(
      `Repair the controller behind the finalizer ${heldBy}. See what one Job waits for`,
      kubectl`-n ${namespace} get job ${name} -o jsonpath={.metadata.finalizers}`,
    ),
  };
  return byCause[jobs.cause];
}
