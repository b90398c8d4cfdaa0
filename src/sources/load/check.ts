import { most } from '../../collections.ts';
import { likelyCount } from '../../kube/metrics/objects.ts';
import { EMPTY_READING } from '../../kube/metrics/reading.ts';
import { readReadiness } from '../../kube/preflight.ts';
import { pause } from '../../kube/transport/pause.ts';
import { formatSeconds } from '../../text/durations.ts';
import { readApiServices } from '../api-services.ts';
import type { Check, CollectContext, VerdictSoFar } from '../contract.ts';
import { analyze } from './analyze.ts';
import { type LoadData, loadDataSchema } from './data.ts';
import { busyResources } from './facts/busy.ts';
import { readTroubledWebhooks } from './facts/webhooks.ts';
import { watchBusyResources } from './live/busy-resources.ts';
import { nameWorkloads, sampleMore } from './live/follow-up.ts';
import { nameWriters } from './live/name-writers.ts';
import { readOwnLimits } from './live/own-limits.ts';
import { DumpSampler } from './live/queue-dump.ts';
import { timeReads } from './live/timed-reads.ts';
import { type LoadObservation, type LoadOptions, type Measured, measuredIn } from './observation.ts';
import { readHeartbeats } from './stages/heartbeats.ts';
import { readPolicies } from './stages/policies.ts';
import { view } from './view.ts';

const READS_WITHOUT_METRICS_MS = 1000;
/** A window this long has averaged a burst out, and is not measured again. */
const LONG_WINDOW_SECONDS = 30;
/** While waiting for a client that rests. */
const MOST_WINDOWS = 4;
/** APIServices are listed this long before the window ends, and a watch can go back to that list's version. */
const REPLAY_MS = 2500;

export const loadCheck: Check<LoadOptions, LoadObservation, LoadData> = {
  collect: (context) => look(context, 1),
  analyze,
  dataSchema: loadDataSchema,
  view,
};

type Context = CollectContext<LoadOptions>;

/** Measures one window. After the verdict it measures the next, which replaces it, or names who is at fault. */
async function look(context: Context, number: number, earlier?: LoadObservation): Promise<LoadObservation> {
  const { observation, sampler } = await measure(context, number);
  if (earlier && !observation.metrics.window) return earlier;
  const withSamples = (): LoadObservation => ({ ...observation, dump: sampler.result() });
  const measured = (): Measured => measuredIn(observation.metrics, sampler.result(), context.thresholds);
  const wantsAnother = (verdict: VerdictSoFar): boolean => isWorthAnotherWindow(context.options, verdict, number);
  observation.looks = { windows: number, firstAlarms: earlier?.looks?.firstAlarms ?? [] };

  context.afterVerdict(async (verdict) => {
    if (!wantsAnother(verdict)) await sampleMore(context, verdict, measured(), sampler);
    return withSamples();
  });
  context.afterVerdict(async (verdict) => {
    if (wantsAnother(verdict)) {
      const next = await look(context, number + 1, withSamples());
      if (number === 1 && next.looks?.windows === 2) next.looks.firstAlarms = alarmsIn(verdict);
      return next;
    }
    const [busy, names] = await Promise.all([
      nameWriters(context, verdict.findings, observation.busy ?? [], measured(), sampler),
      nameWorkloads(context, verdict, withSamples()),
    ]);
    return { ...withSamples(), ...names, busy };
  });
  return observation;
}

function alarmsIn({ findings }: VerdictSoFar): string[] {
  return findings.filter(({ finding }) => finding.severity !== 'info').map(({ finding }) => finding.id);
}

/** To see whether a harmless alarm lasts, or whether a client that the totals tell of goes back to work. */
function isWorthAnotherWindow({ window, isInSeries }: LoadOptions, verdict: VerdictSoFar, number: number): boolean {
  if (isInSeries || window >= LONG_WINDOW_SECONDS) return false;
  if (alarmsIn(verdict).length > 0) return number === 1 && verdict.needsSecondLook;
  return number < MOST_WINDOWS && verdict.findings.some(({ fact }) => 'sinceStart' in fact);
}

/** Windows are counted from 1, and each begins with the reading that ended the one before. */
async function measure(
  context: Context,
  number: number,
): Promise<{ observation: LoadObservation; sampler: DumpSampler }> {
  const { client, options, servers, signal, progress, thresholds } = context;
  progress('reading /metrics');
  const start = await servers.first();
  const pinned = start.servers.map((server) => server.client);
  const sampler = new DumpSampler(pinned.length > 0 ? pinned : [client], signal);
  const delay = (number - 1) * options.window;
  const endsAt = most(start.servers, ({ at }) => at) + (delay + options.window) * 1000;
  const ms = start.merged ? Math.max(0, endsAt - Date.now()) : READS_WITHOUT_METRICS_MS;

  const measuring = `measuring for ${formatSeconds(options.window)}${number > 1 ? ' more, to tell a fault from a burst' : ''}`;
  progress(start.merged ? measuring : 'timing a few reads');
  const listing = pause(Math.max(0, ms - REPLAY_MS), signal).then(async () => ({
    at: performance.now(),
    ...(await readApiServices(client)),
  }));
  const [metrics, { unavailable, problem, ...bookmark }, reads] = await Promise.all([
    servers.window(options.window, delay),
    listing,
    // In the first half, so that slow ones still end inside the window.
    timeReads(pinned[0] ?? client, ms / 2, signal),
    sampler.sampleFor(ms, number > 1),
  ]);

  const measured = measuredIn(metrics, sampler.result(), thresholds);
  const last = (await servers.after(delay + options.window)).merged ?? EMPTY_READING;
  const unwatched = busyResources(measured, (resource) => likelyCount(last, resource), thresholds);
  const [readinessAfter, busy, ownLimits, webhooks, policies, heartbeats] = await Promise.all([
    readReadiness(client),
    watchBusyResources(client, unwatched, measured, bookmark),
    readOwnLimits(client, measured, context.serverVersion),
    readTroubledWebhooks(client, measured),
    readPolicies(client, measured),
    readHeartbeats(client, measured, metrics),
  ]);
  const observation: LoadObservation = {
    quotaBytes: options.etcdQuota ?? null,
    ...{ metrics, reads, busy, readinessAfter },
    ownLimits,
    webhooks,
    policies,
    heartbeats,
    readinessBefore: context.readiness,
    apiServices: { unavailable, problem },
    dump: sampler.result(),
  };
  return { observation, sampler };
}
