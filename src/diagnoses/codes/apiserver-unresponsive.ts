import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { look, runCheck } from '../fix.ts';
import { auditFix } from '../fixes/clients.ts';

/** Requests of this run that need no etcd, and timed out one after another. */
export interface Unanswered extends Seen<'unanswered'> {
  server: string;
  count: number;
  /** It has answered nothing since. */
  isSilent: boolean;
}

const FIXES = [
  look(
    "On a control-plane node, see whether kube-apiserver is short of CPU or memory. On a managed cluster, open the provider's metrics",
    'sudo crictl stats',
  ),
  auditFix('Find the clients that load it'),
];

export const apiserverUnresponsive = defineDiagnosis({
  title: 'The API server accepts requests and does not answer',
  meaning:
    'It is frozen, or too short of CPU or memory to finish a request or a TLS handshake in time. Controllers lose their Leases, and nodes go NotReady.',
  subject: 'the server',
  rule: 'Live: when requests that need no etcd time out one after another; critical unless it answers again. In a log: on handler and TLS handshake timeouts.',
  thresholds: { minimumCount: { default: 2, about: 'The fewest timeouts in a row' } },
  causes: ['api-errors', 'controller-manager-down', 'lease-lost', 'cache-sync-timeout', 'api-slow'],
  takes: ['unanswered'],
  diagnose({ server, count, isSilent }: Unanswered, { minimumCount }) {
    if (count < minimumCount) return undefined;
    return {
      severity: isSilent ? 'critical' : 'warning',
      subject: server,
      summary: `The API server ${isSilent ? 'has stopped answering' : 'stopped answering for a while'}: ${count} requests in a row timed out, though they need no etcd.`,
      measure: { value: count, unit: 'requests', threshold: minimumCount },
      explanation: ['A network path that has begun to drop packets would look the same.'],
      fixes: FIXES,
    };
  },
  diagnoseLog: () => ({
    opening: 'The API server is not answering in time',
    // A log does not say whether the requests that timed out were waiting for one of these.
    explainedBy: ['etcd-slow', 'etcd-full', 'webhook-slow', 'conversion-webhook-down', 'apf-throttled'],
    confirm: runCheck('load', 'See whether it answers now, and what loads it'),
    fixes: FIXES,
  }),
});
