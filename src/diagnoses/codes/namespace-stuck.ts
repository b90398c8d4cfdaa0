import { formatAge, formatList } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { kubectl, look } from '../fix.ts';

/** A namespace that is being deleted, and what its conditions report. */
export interface TerminatingNamespace extends Seen<'terminating-namespace'> {
  name: string;
  seconds: number;
  /** By APIService name. */
  failedDiscovery: string[];
  /** The CRDs whose conversion fails. */
  failedConversions: string[];
  /** Any other failure to delete its content. */
  failure: string | null;
  finalizers: string[];
  /** The resources that still have objects in it. */
  remaining: string[];
}

const WITH_FINALIZERS = 'custom-columns=KIND:.kind,NAME:.metadata.name,FINALIZERS:.metadata.finalizers';
const LAST_RESORT =
  "Only if that controller is gone for good, remove the finalizer from the objects. Whatever it would have cleaned up, such as disks or load balancers, is left behind. Leave the namespace's own finalizer alone: without it the objects stay in etcd, unseen.";

function describeHold(fact: TerminatingNamespace): string {
  const { failedConversions, failedDiscovery, failure, finalizers } = fact;
  const remaining = formatList(fact.remaining, 3);
  if (failedConversions.length > 0) return `held by the conversion webhook of ${formatList(failedConversions, 3)}`;
  if (failedDiscovery.length > 0) return `held by the unavailable APIService ${formatList(failedDiscovery, 3)}`;
  if (failure) return `and deleting its content fails: ${failure}`;
  if (finalizers.length > 0)
    return `held by the finalizer ${formatList(finalizers, 3)}${remaining && ` on ${remaining}`}`;
  return remaining ? `and ${remaining} remain` : 'and the namespace controller has reported nothing';
}

export const namespaceStuck = defineDiagnosis({
  title: 'A namespace is stuck in Terminating',
  meaning: 'Its name cannot be used again, what is in it stays, and the namespace controller keeps retrying.',
  subject: 'the namespace',
  rule: 'A warning once it has been Terminating for `warningSeconds`, or at once where a condition reports a failure. Info once only a finalizer has held it for `finalizerSeconds`, since the clean-up of a cloud load balancer can take minutes.',
  thresholds: {
    warningSeconds: { default: 600, about: 'Seconds in Terminating' },
    finalizerSeconds: { default: 60, about: 'The same, with no pod left and a finalizer that has not run' },
  },
  takes: ['terminating-namespace'],
  diagnose(fact: TerminatingNamespace, { warningSeconds, finalizerSeconds }) {
    const { name, seconds, failedDiscovery, failedConversions, failure, finalizers, remaining } = fact;
    const fails = failedDiscovery.length + failedConversions.length > 0 || failure !== null;
    const waitsForFinalizer = finalizers.length > 0 && !remaining.includes('pods');
    const isStuck = fails || seconds >= warningSeconds;
    if (!isStuck && !(waitsForFinalizer && seconds >= finalizerSeconds)) return undefined;
    const listRemaining = kubectl`-n ${name} get ${remaining.slice(0, 5).join()} -o ${WITH_FINALIZERS}`;
    return {
      severity: isStuck ? 'warning' : 'info',
      subject: name,
      summary: `Namespace ${name} has been Terminating for ${formatAge(seconds)}, ${describeHold(fact)}.`,
      measure: { value: Math.round(seconds), unit: 's', threshold: warningSeconds },
      fixes: [
        failedConversions.map(
          (crd) => `Bring the conversion webhook of ${crd} back; the deletion then goes on by itself.`,
        ),
        failedDiscovery.map((api) =>
          look(
            'Bring that API back, or remove its APIService if it was uninstalled',
            kubectl`describe apiservice ${api}`,
          ),
        ),
        remaining.length > 0 &&
          look(
            'See what is left. Start or repair the controller that owns each finalizer, so that it can clean up',
            listRemaining,
          ),
        look('Read its conditions', kubectl`get namespace ${name} -o jsonpath={.status.conditions}`),
        !fails && finalizers.length > 0 && LAST_RESORT,
      ],
    };
  },
});
