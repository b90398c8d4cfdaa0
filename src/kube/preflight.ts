import { StartError } from '../errors.ts';
import type { KubeClient } from './client.ts';
import { attempt, type Problem } from './problem.ts';
import { pause } from './transport/pause.ts';
import { isWebPage, problemOfReply, type Reply, statusOf } from './transport/reply.ts';

/** Unless `--request-timeout` is longer. All tries together get a second more. */
const PREFLIGHT_DEADLINE_MS = 10_000;
const MAX_TRIES = 3;
const READYZ_DEADLINE_MS = 3000;
const SLOW_ETCD_MS = 150;
const SMALL_REPLY_BYTES = 1e6;

export interface Readiness {
  /** Null where `/readyz` could not be read. */
  ready: boolean | null;
  /** Its failing parts, such as `etcd`. */
  failing: string[];
  problem: Problem | null;
  /** How long it took, which includes a read from etcd. */
  ms?: number;
}

type Preflight = { version: string | null; unreachable?: undefined } | { unreachable: Problem };

const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|INVALID_CA|INVALID_PURPOSE/;
const CLIENT_CERTIFICATE_REFUSED = /ALERT_(?:BAD_CERTIFICATE|CERTIFICATE_\w+|UNKNOWN_CA)/;

/** The first request. Throws a `StartError` where the fault is in the user's set-up and not in the cluster. */
export async function runPreflight(client: KubeClient, signal: AbortSignal): Promise<Preflight> {
  const deadlineMs = Math.max(PREFLIGHT_DEADLINE_MS, client.requestTimeoutMs);
  const giveUpAt = Date.now() + deadlineMs + 1000;
  let earlier: Problem | undefined;
  for (let tries = 1; ; tries += 1) {
    const timeoutMs = Math.min(deadlineMs, giveUpAt - Date.now());
    const { value: reply, problem: failure } = await attempt(
      client.send('GET', '/version', { timeoutMs, maxBytes: SMALL_REPLY_BYTES }),
    );
    const version = reply && versionIn(reply);
    if (version) return { version };
    const problem = reply ? problemOfVersionReply(reply) : failure;
    rejectBadSetUp(problem, client.route.address);
    // Only an API server refuses in these ways, so one is there.
    if (problem.kind === 'throttled' || (reply && reply.status < 500 && statusOf(reply))) return { version: null };
    // A try that ran its course says more than one that was stopped.
    if (signal.aborted) return { unreachable: earlier ?? problem };
    if (tries === MAX_TRIES || giveUpAt - Date.now() < 3000) return { unreachable: problem };
    earlier = problem;
    await pause(tries * (200 + Math.random() * 200), signal);
  }
}

function versionIn(reply: Reply): string | undefined {
  return reply.status === 200 ? /"gitVersion":\s*"([^"\\]{1,100})"/.exec(reply.text)?.[1] : undefined;
}

function problemOfVersionReply(reply: Reply): Problem {
  if (reply.status === 401)
    return { kind: 'unauthorized', status: 401, message: 'the server rejected the credentials (401)' };
  if (reply.status >= 300 || isWebPage(reply)) return problemOfReply(reply);
  return { kind: 'bad-reply', status: reply.status, message: 'what answered /version is not a Kubernetes API server' };
}

function rejectBadSetUp({ kind, code = '', stage, message }: Problem, address: string): void {
  const logIn = 'Log in again or get a fresh kubeconfig: the token or certificate may have expired.';
  if (kind === 'unauthorized' || CLIENT_CERTIFICATE_REFUSED.test(code))
    throw new StartError(`Cannot log in to ${address}: ${message}.`, logIn);
  if (message.includes('cannot impersonate')) {
    throw new StartError(`Cannot impersonate: ${message}.`, 'Leave out --as, or ask for the "impersonate" permission.');
  }
  if ((stage !== 'TLS' && stage !== 'proxy') || !UNTRUSTED.test(code)) return;
  const nextSteps: Record<string, string> = {
    ERR_TLS_CERT_ALTNAME_INVALID: 'Use an address that it holds, or pass one of its names with --tls-server-name.',
    CERT_HAS_EXPIRED: "Renew it (with kubeadm: kubeadm certs renew all), and check this machine's clock.",
  };
  throw new StartError(
    `The certificate is not trusted: ${message}.`,
    nextSteps[code] ?? "Check that the kubeconfig's certificate-authority belongs to this cluster.",
  );
}

export async function readReadiness(client: KubeClient): Promise<Readiness> {
  const options = { query: { verbose: true }, timeoutMs: READYZ_DEADLINE_MS, maxBytes: SMALL_REPLY_BYTES };
  const { value: reply, problem } = await attempt(client.send('GET', '/readyz', options));
  if (problem) return { ready: null, failing: [], problem };
  if (reply.status === 200 && !isWebPage(reply))
    return { ready: true, failing: [], problem: null, ms: Math.round(reply.ms) };
  const failing = [...reply.text.matchAll(/\[-\](\S+) failed/g)].map(([, part]) => part ?? '');
  client.health.etcdFails = failing.includes('etcd');
  return failing.length > 0
    ? { ready: false, failing, problem: null }
    : { ready: null, failing, problem: problemOfReply(reply) };
}

/** A get without a resource version is never answered from the cache. */
export const ETCD_READ_PATH = '/api/v1/namespaces/kube-public';

/**
 * Whether reads that reach etcd take much longer than one that does not. A quick /readyz does not rule that out: it
 * repeats its last answer about etcd when it is asked often.
 */
export async function isEtcdSlow(client: KubeClient): Promise<boolean> {
  const time = async (path: string): Promise<number> =>
    (await attempt(client.send('GET', path, { timeoutMs: READYZ_DEADLINE_MS }))).value?.ms ?? READYZ_DEADLINE_MS;
  const ms = await time(ETCD_READ_PATH);
  if (ms < SLOW_ETCD_MS) return false;
  const limitMs = (await time('/version')) + SLOW_ETCD_MS;
  return ms > limitMs && (await time(ETCD_READ_PATH)) > limitMs;
}
