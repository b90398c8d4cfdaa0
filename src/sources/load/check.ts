import { most, unique } from '../../collections.ts';
import { runnersOfUser } from '../../inventory/workloads/by-user.ts';
import { likelyCount } from '../../kube/metrics/objects.ts';
import { EMPTY_READING } from '../../kube/metrics/reading.ts';
import { readReadiness } from '../../kube/preflight.ts';
import { pause } from '../../kube/transport/pause.ts';
import { formatSeconds } from '../../text/durations.ts';
import { readApiServices } from '../api-services.ts';
import type { Check, CollectContext } from '../contract.ts';
import { analyze } from './analyze.ts';
import { type LoadData, loadDataSchema } from './data.ts';
import { busyResources } from './facts/busy.ts';
import { culpritsOf, dumpShowsRunning, isReadFault, type ReadFault, sightingsOf } from './facts/clients.ts';
import { readTroubledWebhooks } from './facts/webhooks.ts';
import { watchBusyResources } from './live/busy-resources.ts';
import { nameWriters } from './live/name-writers.ts';
import { readOwnLimits } from './live/own-limits.ts';
import { DumpSampler } from './live/queue-dump.ts';
import { timeReads } from './live/timed-reads.ts';
import { type LoadObservation, type LoadOptions, measuredIn } from './observation.ts';
import { view } from './view.ts';

const READS_WITHOUT_METRICS_MS = 1000;
/** So many sightings of one resource's requests tell who sends most of them. */
const ENOUGH_SIGHTINGS = 8;
/** APIServices are listed this long before the window ends, and a watch can go back to that list's version. */
const REPLAY_MS = 2500;

export const loadCheck: Check<LoadOptions, LoadObservation, LoadData> = {
  collect,
  analyze,
  dataSchema: loadDataSchema,
  view,
};

async function collect(context: CollectContext<LoadOptions>): Promise<LoadObservation> {
  const { client, options, servers, signal, progress, thresholds } = context;
  progress('reading /metrics');
  const start = await servers.first();
  const pinned = start.servers.map((server) => server.client);
  const sampler = new DumpSampler(pinned.length > 0 ? pinned : [client], signal);
  const endsAt = most(start.servers, ({ at }) => at) + options.window * 1000;
  const ms = start.merged ? Math.max(0, endsAt - Date.now()) : READS_WITHOUT_METRICS_MS;

  progress(start.merged ? `measuring for ${formatSeconds(options.window)}` : 'timing a few reads');
  const listing = pause(Math.max(0, ms - REPLAY_MS), signal).then(async () => ({
    at: performance.now(),
    ...(await readApiServices(client)),
  }));
  const [metrics, { unavailable, problem, ...bookmark }, reads] = await Promise.all([
    servers.window(options.window),
    listing,
    // In the first half, so that slow ones still end inside the window.
    timeReads(pinned[0] ?? client, ms / 2, signal),
    sampler.sampleFor(ms),
  ]);

  const measured = measuredIn(metrics, sampler.result(), thresholds);
  const last = (await servers.after(options.window)).merged ?? EMPTY_READING;
  const unwatched = busyResources(measured, (resource) => likelyCount(last, resource), thresholds);
  const [readinessAfter, busy, ownLimits, webhooks] = await Promise.all([
    readReadiness(client),
    watchBusyResources(client, unwatched, measured, bookmark),
    readOwnLimits(client, measured, context.serverVersion),
    readTroubledWebhooks(client, measured),
  ]);
  const observation: LoadObservation = {
    quotaBytes: options.etcdQuota ?? null,
    ...{ metrics, reads, busy, readinessAfter },
    ownLimits,
    webhooks,
    readinessBefore: context.readiness,
    apiServices: { unavailable, problem },
    dump: sampler.result(),
  };
  context.afterVerdict(async ({ findings }) => {
    const faults = findings.map(({ fact }) => fact).filter(isReadFault);
    const [workloads, named] = await Promise.all([
      nameReaders(context, faults, sampler),
      nameWriters(context, findings, busy, measured, sampler),
    ]);
    return { ...observation, workloads, busy: named, dump: sampler.result() };
  });
  return observation;
}

/** Where the metrics show a client at fault, looks for its user, and for the workload behind that. */
async function nameReaders(
  context: CollectContext<LoadOptions>,
  faults: readonly ReadFault[],
  sampler: DumpSampler,
): Promise<LoadObservation['workloads']> {
  if (faults.length === 0) return {};
  context.progress('naming the clients');
  if (dumpShowsRunning(context.serverVersion))
    await sampler.burst((seen) => faults.every(({ resource }) => sightingsOf(resource, seen) >= ENOUGH_SIGHTINGS));

  const { sampled } = sampler.result();
  const users = unique(faults.flatMap((fault) => culpritsOf(fault, sampled).slice(0, 2)).map(({ user }) => user));
  const found = await Promise.all(users.slice(0, 5).map((user) => runnersOfUser(context.client, user)));
  return Object.fromEntries(found.flatMap((workload, index) => (workload ? [[users[index], workload]] : [])));
}
