import type { KubeObject } from '../../../kube/objects.ts';
import { attempt } from '../../../kube/problem.ts';
import { NAMESPACES, PODS, resourcePath } from '../../../kube/resources.ts';
import { pause } from '../../../kube/transport/pause.ts';
import { jsonObjectIn, type Reply } from '../../../kube/transport/reply.ts';
import { retryAfterMs } from '../../../kube/transport/retry.ts';
import { tenths } from '../../../text/quantities.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { timeoutMsOf } from '../chain/chain.ts';
import { STUCK_MS } from '../chain/timing.ts';
import { labelFilter } from '../matching.ts';
import type { Answer, Probe, Sample } from '../observation.ts';
import { madeInvalid, type PodBody } from '../pod/probe-pod.ts';
import { readAnswer } from './answer.ts';
import type { Session } from './session.ts';

const INVALID_SAMPLES = 3;
const THROTTLED_RETRIES = 2;
/** The API server gives no write longer. */
const LONGEST_WRITE_SECONDS = 34;
/** How long a lost connection must have been waiting for the wait to count as a measurement. */
const LOST_AFTER_MS = 1000;
/** After one of these, another try would teach nothing. */
const FINAL: readonly Answer[] = ['call-timed-out', 'cut-off', 'forbidden', 'no-service-account', 'error'];

export type Sampling = Pick<Probe, 'samples' | 'admittedLabels'>;

/** Times dry runs one at a time. Stops early when a webhook looks stuck, or when no more would fit in `shareMs`. */
export async function timeDryRuns(
  session: Session,
  namespace: string,
  webhooks: Webhook[],
  shareMs: number,
): Promise<Sampling> {
  const sampling: Sampling = { samples: [], admittedLabels: null };
  const send = async (pod: Sample['pod'], body: PodBody): Promise<Sample | undefined> => {
    const { sample, reply } = await dryRun(session, namespace, pod, body);
    if (sample) sampling.samples.push(sample);
    const admitted = reply && sample?.answer === 'admitted' && jsonObjectIn<KubeObject>(reply.text);
    if (admitted) sampling.admittedLabels = labelFilter(session.observation.webhooks)(admitted.metadata?.labels);
    return sample;
  };
  const endsAt = performance.now() + shareMs;
  const { pod, samples } = session.context.options;
  let { body } = pod;
  let mutatingMs = 0;
  for (let round = 0; round < samples; round += 1) {
    let roundMs = 0;
    if (round < INVALID_SAMPLES) {
      const invalid = await send('invalid', madeInvalid(body));
      if (!invalid || FINAL.includes(invalid.answer)) break;
      if (invalid.ms >= STUCK_MS && performance.now() + invalid.ms > endsAt) break;
      roundMs = mutatingMs = invalid.ms;
    }
    let valid = await send('valid', body);
    if (valid?.answer === 'limit-range' && pod.withoutResources && body !== pod.withoutResources) {
      // Without resources of its own the pod gets the LimitRange's defaults, which it allows.
      body = pod.withoutResources;
      valid = await send('valid', body);
    }
    if (!valid || FINAL.includes(valid.answer) || looksStuck(valid.ms, mutatingMs, webhooks)) break;
    if (sampling.samples.every(({ answer }) => answer === 'refused')) break;
    if (performance.now() + roundMs + valid.ms > endsAt) break;
  }
  return sampling;
}

async function dryRun(
  session: Session,
  namespace: string,
  pod: Sample['pod'],
  body: PodBody,
  retries: number = THROTTLED_RETRIES,
): Promise<{ sample?: Sample; reply?: Reply }> {
  const { pinned, limits, leftMs, context } = session;
  const seconds = Math.min(LONGEST_WRITE_SECONDS, Math.floor(leftMs() / 1000));
  if (seconds < 1) return {};
  // With `timeout` the API server lets go of the webhook when this client stops waiting.
  const query = { dryRun: 'All', timeout: `${seconds}s` };
  const options = { query, body, timeoutMs: seconds * 1000 + 500, signal: limits.signal };
  const sentAt = performance.now();
  const { value: reply, problem } = await attempt(pinned.send('POST', resourcePath(PODS, namespace), options));
  const ms = tenths(reply?.ms ?? performance.now() - sentAt);
  if (problem) {
    const waited = ms >= LOST_AFTER_MS && (problem.stage ?? 'HTTP') === 'HTTP';
    if (problem.kind === 'interrupted' && !waited) return {};
    return { sample: { pod, ms, answer: waited ? 'cut-off' : 'error', message: problem.message } };
  }

  // Flow control turns a request away before admission, and says when to come back.
  const waitMs = reply.status === 429 ? retryAfterMs(reply) : undefined;
  if (waitMs !== undefined) {
    await pause(Math.min(waitMs, leftMs()), limits.signal);
    if (retries > 0 && leftMs() >= 1000) return dryRun(session, namespace, pod, body, retries - 1);
  }
  const sample: Sample = { pod, ms, ...readAnswer(reply, context.options.pod.envValues) };
  // The deadline was this check's own, and says nothing about the webhook's.
  if (sample.answer === 'call-timed-out' && ms > seconds * 1000 - 100) sample.answer = 'cut-off';
  if (pod === 'invalid' && sample.answer === 'invalid') sample.message = undefined;
  return { sample, reply };
}

/** A webhook that fails open gives no sign of a timeout but the time itself. */
function looksStuck(wholeMs: number, mutatingMs: number, webhooks: readonly Webhook[]): boolean {
  const hasRunOut = (webhook: Webhook): boolean => {
    const timeoutMs = timeoutMsOf(webhook);
    const fitsWhole = wholeMs >= timeoutMs && wholeMs < timeoutMs + mutatingMs + 500;
    return fitsWhole || (webhook.type === 'mutating' && mutatingMs >= timeoutMs);
  };
  return wholeMs >= STUCK_MS || webhooks.some(hasRunOut);
}

type Read = Pick<Probe, 'readMs' | 'etcdStalled'>;

/** The quickest of a few requests that meet no webhook. */
async function timeRead(
  { pinned, limits: { signal, timeoutMs } }: Session,
  path: string,
  tries: number,
): Promise<Read> {
  const read: Read = { readMs: null };
  for (let sent = 0; sent < tries; sent += 1) {
    const { value: reply, problem } = await attempt(pinned.send('GET', path, { signal, timeoutMs }));
    if (problem?.kind === 'timeout') return { readMs: read.readMs ?? timeoutMs, etcdStalled: true };
    read.etcdStalled = reply ? reply.status >= 500 && reply.ms > 1000 : problem.kind === 'interrupted';
    if (!reply || (reply.status >= 400 && reply.status < 500)) break;
    read.readMs = Math.min(read.readMs ?? Infinity, tenths(reply.ms));
    if (reply.ms > 2000) break;
  }
  return read;
}

/** The network, and the API server at its quickest. */
export async function timeRoundTrip(session: Session): Promise<number | null> {
  return (await timeRead(session, '/version', 3)).readMs;
}

/** A dry run reads etcd once, and so do these. Everyone may read `/readyz`. */
export async function timeEtcdRead(session: Session, namespace: string): Promise<Read> {
  const read = session.mayReadNamespaces && (await timeRead(session, resourcePath(NAMESPACES, null, namespace), 2));
  if (read && read.readMs !== null) return read;
  session.mayReadNamespaces = false;
  return timeRead(session, '/readyz', 2);
}
