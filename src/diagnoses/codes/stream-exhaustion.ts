import { formatCount, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { apipressure, kubectl, look } from '../fix.ts';
import { cleanJobsFix, type RemovableJobs } from '../fixes/finished-jobs.ts';
import { sharing } from '../symptoms.ts';

/** How full one client's HTTP/2 connection is: counted for a kubelet, or shown by requests that failed. */
export interface StreamUse extends Seen<'stream-use'> {
  /** The kubelet's node, or else the server. */
  subject: string;
  use:
    | { kubeletVersion: string; watches: number; exact: boolean; limit: number }
    | { failures: number /** A clause. */; effect: string };
  /** Finished Jobs whose pods hold some of the streams. */
  removable?: RemovableJobs;
}

const UPGRADE =
  "For good, upgrade the client: current ones, and kubelets from 1.14, open more connections. Or set the kubelet's configMapAndSecretChangeDetectionStrategy to Cache, or raise the API server's --http2-max-streams-per-connection.";

export const streamExhaustion = defineDiagnosis({
  title: 'A kubelet is running out of HTTP/2 streams',
  meaning:
    'A kubelet before 1.14 watches each ConfigMap and Secret of its pods, finished ones too, on one connection. When that is full it cannot report its status, and the node goes NotReady.',
  subject: 'the node; in a log, the server',
  rule: "Warning where the watches of a kubelet before 1.14 reach `warningPercent` of the server's stream limit. Critical at the limit, or where a client's requests fail for lack of a stream.",
  thresholds: { warningPercent: { default: 80, about: 'Percent of the stream limit from which to warn.' } },
  causes: sharing('resource', 'lease-lost'),
  takes: ['stream-use'],
  diagnose({ subject, use, removable, about }: StreamUse, { warningPercent }) {
    const counted = 'watches' in use;
    const percent = counted ? (100 * use.watches) / use.limit : 100;
    if (percent < Math.min(warningPercent, 100)) return undefined;
    const pods = about?.node ? `spec.nodeName=${subject}` : 'status.phase=Succeeded';
    const listPods = kubectl`get pods -A --field-selector ${pods}`;
    return {
      severity: percent >= 100 ? 'critical' : 'warning',
      subject,
      summary: counted
        ? `The kubelet on ${subject} (${use.kubeletVersion}) needs ${use.exact ? '' : 'at least '}${plural(use.watches, 'watch', 'watches')}, and its connection has ${formatCount(use.limit)} streams.`
        : `A client has used up the HTTP/2 streams of its connection to the API server: ${use.effect}.`,
      measure: counted
        ? { value: use.watches, unit: 'watches', threshold: use.limit }
        : { value: use.failures, unit: 'occurrences' },
      culprit: about?.node && { object: { resource: 'nodes', namespace: null, name: subject } },
      explanation: [
        'A kubelet with no stream left cannot report its status: it logs "no cached connection was available", and the node goes NotReady.',
      ],
      confirm: look(
        'A kubelet before 1.14 keeps a watch for each ConfigMap of a finished pod. See what has piled up',
        apipressure`check --only jobs,configmaps`,
      ),
      fixes: [
        removable
          ? cleanJobsFix('Deleting the finished Jobs frees their streams. See the plan', removable)
          : look('On such a node, delete the finished pods or move others off it. See them', listPods),
        UPGRADE,
      ],
    };
  },
});
