import type { Version } from '../inventory/workloads/metadata.ts';
import type { KubeClient } from '../kube/client.ts';
import type { KubeObject } from '../kube/objects.ts';
import { attempt, interruption, isTransient, type Problem } from '../kube/problem.ts';
import { type Resource, resourcePath } from '../kube/resources.ts';
import { pause } from '../kube/transport/pause.ts';
import { jsonObjectIn, problemOfReply, type Reply, statusOf } from '../kube/transport/reply.ts';
import { retryAfterMs } from '../kube/transport/retry.ts';

/** The rate of change for which Kubernetes states its latency objectives. */
const DELETIONS_PER_SECOND = 20;
const LEAST_GAP_MS = 1000 / DELETIONS_PER_SECOND;
const LONGEST_GAP_MS = 5000;
const LONGEST_WAIT_MS = 60_000;
/** After a 429 the gap doubles, and each success takes this share off it again. */
const RECOVERY = 0.05;
const MOST_THROTTLED_TRIES = 8;
const MOST_FAILED_TRIES = 3;

const UNANSWERED: Problem = { kind: 'timeout', message: 'the run ended with no answer, so it may have been deleted' };

/** `terminating` has been accepted, and waits for a finalizer. */
export type Deletion =
  { outcome: 'deleted' | 'terminating' | 'gone' | 'changed' } | { outcome: 'failed'; problem: Problem };

interface DeleteOptions {
  /** Keeps what the object owns from the garbage collector. */
  leavesDependents: boolean;
  dryRun?: boolean;
}

/** Deletes one object at a time, and slows down when the server throttles or fails. */
export class Deleter {
  private gapMs = LEAST_GAP_MS;
  private nextAt = 0;

  constructor(
    private readonly client: KubeClient,
    private readonly signal: AbortSignal,
  ) {}

  get slowed(): boolean {
    return this.gapMs > LEAST_GAP_MS;
  }

  /** The preconditions make a second try safe. */
  async delete(
    resource: Resource,
    { namespace, name, uid, resourceVersion }: Version,
    { leavesDependents, dryRun }: DeleteOptions,
  ): Promise<Deletion> {
    // All options go in the body: beside a body the server ignores the query, and by default it orphans a Job's pods.
    const body = {
      apiVersion: 'v1',
      kind: 'DeleteOptions',
      propagationPolicy: leavesDependents ? 'Orphan' : 'Background',
      dryRun: dryRun ? ['All'] : undefined,
      preconditions: { uid, resourceVersion },
    };
    // Without a name, the path would be that of the whole collection.
    if (!name || !namespace || !uid || !resourceVersion) return { outcome: 'changed' };
    const path = resourcePath(resource, namespace, name);
    let mayHaveWorked = false;
    for (let tries = 1; ; tries += 1) {
      await pause(Math.max(0, this.nextAt - performance.now()), this.signal);
      if (this.signal.aborted)
        return { outcome: 'failed', problem: mayHaveWorked ? UNANSWERED : interruption(this.signal).problem };
      this.nextAt = performance.now() + this.gapMs;
      const { value: reply, problem: unanswered } = await attempt(this.client.send('DELETE', path, { body }));
      const outcome = reply && outcomeOf(reply);
      if (outcome) {
        this.gapMs = Math.max(LEAST_GAP_MS, this.gapMs * (1 - RECOVERY));
        return { outcome: outcome === 'gone' && mayHaveWorked ? 'deleted' : outcome };
      }
      mayHaveWorked ||= !reply;
      if (unanswered?.kind === 'interrupted') return { outcome: 'failed', problem: UNANSWERED };
      const problem = reply ? problemOfReply(reply) : unanswered;
      const throttled = reply?.status === 429;
      if (!isTransient(problem) || tries >= (throttled ? MOST_THROTTLED_TRIES : MOST_FAILED_TRIES))
        return { outcome: 'failed', problem };
      this.gapMs = Math.min(LONGEST_GAP_MS, this.gapMs * 2);
      const askedMs = (reply && retryAfterMs(reply)) ?? (throttled ? 1000 : 0);
      this.nextAt = performance.now() + Math.max(this.gapMs, Math.min(askedMs, LONGEST_WAIT_MS));
    }
  }
}

/** Only a Kubernetes reply counts: a proxy's own 200 or 404 says nothing about the object. */
function outcomeOf(reply: Reply): Exclude<Deletion['outcome'], 'failed'> | undefined {
  const status = statusOf(reply);
  if (reply.status === 404 && status) return 'gone';
  if (reply.status === 409 && status) return 'changed';
  if (reply.status >= 300) return undefined;
  if (status) return 'deleted';
  const metadata = jsonObjectIn<KubeObject>(reply.text)?.metadata;
  return metadata && (metadata.finalizers?.length ? 'terminating' : 'deleted');
}
