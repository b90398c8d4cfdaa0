import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors, severityByCount } from '../facts/errors.ts';
import { kubectl, look, runCheck } from '../fix.ts';

export const tunnelDown = defineDiagnosis({
  title: "The API server's tunnel to the nodes is down",
  meaning:
    'Where the API server reaches the cluster through Konnectivity or another tunnel, its loss breaks logs, exec, webhooks and aggregated APIs at once, though their pods are well.',
  subject: 'the tunnel',
  rule: 'Critical from `minimumCount` calls that fail for want of an agent or a session; fewer are a warning in an excerpt. A warning where an agent loses its connection that often within a minute.',
  thresholds: { minimumCount: { default: 2, about: 'The fewest failed calls, or lost connections' } },
  causes: ['apiservice-down', 'webhook-unreachable', 'webhook-slow', 'conversion-webhook-down'],
  takes: ['tunnel-errors'],
  diagnose(fact: Errors<'tunnel-errors'>, { minimumCount }) {
    const { trouble, namespace, perMinute = 0 } = fact;
    const isReconnecting = trouble === 'tunnel-dropped';
    const severity = severityByCount(fact, minimumCount);
    if (!severity || (isReconnecting && perMinute < minimumCount)) return undefined;
    return {
      severity: isReconnecting ? 'warning' : severity,
      subject: 'the tunnel to the nodes',
      ...describeErrors('The API server cannot reach the nodes', fact),
      confirm: runCheck('webhooks', 'See whether its calls into the cluster still fail', namespace),
      fixes: [
        trouble === 'no-konnectivity'
          ? look(
              'See whether the konnectivity-agent pods are running. "kubectl logs" needs the tunnel, so read their logs on the node',
              kubectl`-n kube-system get pods -o wide`,
            )
          : look(
              'See whether the nodes are ready, and read the log of the agent on one that fails',
              kubectl`get nodes -o wide`,
            ),
        'Check that firewalls and network policies let agents reach the control plane: usually port 8132 for Konnectivity, 6443 for k3s and 9345 for RKE2.',
      ],
    };
  },
});
