import { most } from '../collections.ts';
import type { KubeClient } from '../kube/client.ts';
import { attempt, type Problem } from '../kube/problem.ts';
import { pause } from '../kube/transport/pause.ts';

const LOOK_EVERY_MS = 500;
/** After this long without an answer to anything, the server is asked for its version. */
const QUIET_MS = 2000;
const SILENT_MS = 5000;
const PROBE = { timeoutMs: 10_000, retries: 0, optional: true };

/** How a server has stopped answering. */
export interface Silence {
  seconds: number;
  /** Set where no connection can be made, which is sure at once. */
  unreachable: Problem | undefined;
}

/**
 * Calls `onSilence` again and again while the server does not answer, until the signal fires. The requests of a window
 * find that out too, but only after their retries and deadlines, which take half a minute.
 */
export async function watchContact(
  client: KubeClient,
  signal: AbortSignal,
  onSilence: (silence: Silence) => void,
): Promise<void> {
  let answeredAt = Date.now();
  let probedAt = 0;
  let isProbing = false;
  let unreachable: Problem | undefined;

  async function probe(): Promise<void> {
    isProbing = true;
    const { problem } = await attempt(client.get('/version', PROBE));
    unreachable = problem?.kind === 'network' ? problem : undefined;
    probedAt = Date.now();
    isProbing = false;
  }

  while (!signal.aborted) {
    answeredAt = Math.max(answeredAt, lastAnswerAt(client));
    const silentMs = Date.now() - answeredAt;
    if (answeredAt > probedAt) unreachable = undefined;
    if (unreachable || silentMs > SILENT_MS) onSilence({ seconds: Math.round(silentMs / 1000), unreachable });
    if (!isProbing && Date.now() - Math.max(answeredAt, probedAt) > QUIET_MS) void probe();
    await pause(LOOK_EVERY_MS, signal);
  }
}

/** A balancer with no server behind it answers 5xx, so those do not count. */
function lastAnswerAt({ requestLog }: KubeClient): number {
  const answered = requestLog.entries.filter(({ outcome }) => typeof outcome === 'number' && outcome < 500);
  return most(answered, ({ startedAt, ms }) => startedAt + ms);
}
