import type { ConnectionFailed } from '../diagnoses/codes/api-unreachable.ts';
import type { Fact } from '../diagnoses/list.ts';
import type { KubeClient } from '../kube/client.ts';
import { hostOf, portOf } from '../kube/config/proxy-choice.ts';
import type { Problem, Stage } from '../kube/problem.ts';
import type { Route } from '../kube/transport/route.ts';

const WHAT_WORKED: Record<Stage, string> = {
  DNS: 'The name did not resolve, so no connection was tried.',
  TCP: 'No TCP connection could be made.',
  proxy: 'The proxy accepted the connection, and did not open a tunnel to the server.',
  TLS: 'TCP connected, and the TLS handshake did not finish. A balancer with no healthy API server behind it does this.',
  HTTP: 'The connection was made, and GET /version got no answer from an API server.',
};

export function connectionFacts(client: KubeClient, unreachable: Problem | undefined): Fact[] {
  return unreachable ? [connectionFailed(unreachable, client.route)] : ownRequestFacts(client);
}

function connectionFailed({ stage = 'HTTP', code, kind, message }: Problem, route: Route): ConnectionFailed {
  const { address, proxyAddress, target } = route;
  return {
    kind: 'connection-failed',
    confidence: 'measured',
    evidence: [
      WHAT_WORKED[stage],
      ...(code === 'ECONNREFUSED' ? ['The host is up, and nothing listens on that port.'] : []),
      ...(proxyAddress ? [`The path goes through the proxy ${proxyAddress}.`] : []),
    ],
    address,
    host: hostOf(target.server),
    port: portOf(target.server),
    stage,
    reason: message,
    timedOut: kind === 'timeout',
    throughProxy: Boolean(proxyAddress),
  };
}

/** What happened to the run's own requests, whichever check sent them. */
function ownRequestFacts({ health, route }: KubeClient): Fact[] {
  const { requests, rejected, unanswered, isSilent } = health;
  const seen = { confidence: 'measured' as const, evidence: [] };
  const ownQueue = { level: null, subject: 'this client', whose: 'of this run', delayed: 0, waiting: 0 };
  return [
    { kind: 'unanswered', ...seen, server: route.address, count: unanswered, isSilent },
    { kind: 'queue-use', ...seen, ...ownQueue, requests, rejected },
  ];
}
