import { most } from '../../../collections.ts';
import { messageOf } from '../../../errors.ts';
import { findSeries, namesakesIn, webhookSeriesIn } from '../../../kube/metrics/webhooks.ts';
import type { Round } from '../../../kube/servers/api-servers.ts';
import type { CollectContext } from '../../contract.ts';
import { readConfigurations } from '../../webhook-configurations.ts';
import { labelFilter } from '../matching.ts';
import type { Observation } from '../observation.ts';
import { readBackends } from './backends.ts';
import { watchCallsBeyondPods, watchCallsUnlikeProbes } from './call-window.ts';
import { startMeter } from './meter.ts';
import { NamespaceProbes } from './namespace-probes.ts';
import { readNamespaces } from './namespaces.ts';
import { timeRoundTrip } from './prober.ts';
import { limitsUntil, type Options, type Session, WHOLE_CHECK_MS } from './session.ts';

/** Reading the configuration may not use up the time in which to probe. */
const PREPARATION_MS = 20_000;
/** Kept back for the scrape after the last probe. */
const CLOSING_MS = 3000;

export async function collect(context: CollectContext<Options>): Promise<Observation> {
  const { client, options, signal, progress } = context;
  const { source, otherWorkloads, body } = options.pod;
  const probesEndAt = performance.now() + WHOLE_CHECK_MS - CLOSING_MS;
  const limits = limitsUntil(WHOLE_CHECK_MS, signal);
  const preparation = limitsUntil(PREPARATION_MS, signal);

  progress('reading webhook configurations');
  const firstReading = context.servers.first();
  const { webhooks, unlisted, problem } = await readConfigurations(client, preparation);
  const scope = context.namespace ?? options.pod.namespace;
  const [namespaces, services] = await Promise.all([
    readNamespaces(context, scope, webhooks, preparation),
    readBackends(client, webhooks, preparation),
  ]);
  const observation: Observation = {
    probing: options.probe,
    scope,
    pod: { source, labels: labelFilter(webhooks)(body.metadata.labels), otherWorkloads },
    webhooks,
    unlisted,
    backends: services.backends,
    namespaces: namespaces.notable,
    roundTripMs: null,
    probes: [],
    omissions: [],
    untried: 0,
    metrics: null,
    problems: { configurations: problem, namespaces: namespaces.problem, backends: services.problem, metrics: null },
    interruption: null,
  };
  const leftMs = (): number => (signal.aborted ? 0 : probesEndAt - performance.now());
  const report = (): void => context.reportSoFar(observation);
  const pinned = client.pinned();
  const session: Session = { context, pinned, limits, observation, mayReadNamespaces: true, leftMs, report };

  if (options.probe) observation.roundTripMs = await timeRoundTrip(session);
  const start = await firstReading;
  recordTotals(session, start);
  const watching = watchCallsBeyondPods(session);
  const meter = await startMeter(session, start);
  // Also with no webhook in the API: from 1.36 they can be defined in files.
  if (options.probe) await new NamespaceProbes(session, meter).probeAll(namespaces.candidates);
  pinned.close();
  if (observation.probes.length > 0) report();
  progress("measuring other clients' calls");
  await watching;
  await watchCallsUnlikeProbes(session);

  // A webhook that was registered during the run is not one that is defined in files.
  const called = [...observation.probes.flatMap(({ window }) => window ?? []), ...(observation.window?.series ?? [])];
  const strangers = called.filter((series) => namesakesIn(webhooks, series).length === 0);
  if (strangers.length > 0 && unlisted.length === 0) {
    const latest = await readConfigurations(client, limits);
    webhooks.push(...latest.webhooks.filter((webhook) => findSeries(strangers, webhook)));
  }
  return { ...observation, interruption: signal.aborted ? messageOf(signal.reason) : null };
}

/** Keeps the calls that the API servers have counted since they started. */
function recordTotals({ context, observation }: Session, { merged, servers, problem }: Round): void {
  if (!merged) {
    observation.problems.metrics = problem;
    return;
  }
  const to = context.client.serverClock.now() - (Date.now() - most(servers, ({ at }) => at));
  const from = Math.min(to, ...servers.map(({ processStart }) => (processStart ?? Infinity) * 1000));
  observation.metrics = { sinceStart: webhookSeriesIn(merged.activity), during: { from, to } };
}
