import { formatCount, formatList, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { kubectl, look } from '../fix.ts';

/** When each node last renewed its Lease. */
export interface NodeHeartbeats extends Seen<'node-heartbeats'> {
  /** The longest silent first. */
  nodes: readonly { name: string; silentSeconds: number }[];
}

export const nodeHeartbeatsLate = defineDiagnosis({
  title: "Many nodes' heartbeats are late",
  meaning:
    'A node whose Lease is not renewed for 40 to 50 s is marked NotReady: its pods leave their Services at once, and are evicted 5 minutes later, though they may be well.',
  subject: '`nodes`',
  rule: 'A warning when `minimumCount` nodes, and `nodesPercent` of all, have been silent for `lateSeconds`; critical when as many have for `missedSeconds`. Nodes silent for `goneSeconds` are left out. The Leases are read only where the metrics show too few renewals, or failed or rejected ones.',
  thresholds: {
    lateSeconds: { default: 20, about: 'A late heartbeat, in seconds; kubelets send one every 10' },
    missedSeconds: { default: 40, about: "A missed heartbeat, in seconds (the duration of a kubelet's Lease)" },
    goneSeconds: { default: 3600, about: 'The silence after which a node counts as switched off, in seconds' },
    minimumCount: { default: 3, about: 'The fewest late nodes that count' },
    nodesPercent: { default: 20, about: 'The percentage of nodes' },
  },
  takes: ['node-heartbeats'],
  diagnose(fact: NodeHeartbeats, { lateSeconds, missedSeconds, goneSeconds, minimumCount, nodesPercent }) {
    const nodes = fact.nodes.filter(({ silentSeconds }) => silentSeconds < goneSeconds);
    const late = nodes.filter(({ silentSeconds }) => silentSeconds >= lateSeconds);
    const missed = late.filter(({ silentSeconds }) => silentSeconds >= missedSeconds);
    const many = Math.max(minimumCount, Math.ceil((nodes.length * nodesPercent) / 100));
    if (late.length < many) return undefined;
    const names = late.map(({ name }) => name);
    return {
      severity: missed.length >= many ? 'critical' : 'warning',
      subject: 'nodes',
      summary: `${formatCount(late.length)} of ${plural(nodes.length, 'node')} have not renewed their Lease for ${lateSeconds} s or more.`,
      measure: { value: late.length, unit: 'nodes', threshold: many },
      explanation: [
        `The longest silent: ${formatList(names, 3)}.`,
        missed.length > 0 && `${formatCount(missed.length)} are past ${missedSeconds} s, so evictions are near.`,
      ],
      fixes: [
        look(
          'See whether the late nodes share a zone or a pool',
          kubectl`get nodes -L topology.kubernetes.io/zone --chunk-size=250`,
        ),
        'If they do, check their route to the API server and its balancer. If not, look for "Failed to update lease" in the log of a kubelet. Do not drain or delete them: their pods may still be serving.',
      ],
    };
  },
});
