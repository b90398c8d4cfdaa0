import { most } from '../../../collections.ts';
import { callsOver, findSeries, LONGEST_TIMEOUT_MS, namesakesIn } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { hasSlowOrFailedCalls, webhookTrafficIn } from '../../webhook-traffic.ts';
import { timeOf } from '../chain/chain.ts';
import { traceChains } from '../chain/trace.ts';
import { goesBeyondPods, isInScope } from '../matching.ts';
import type { Session } from './session.ts';

/** As long as `load` measures by default, so that the two share their readings. */
const WINDOW_SECONDS = 10;
const MARGIN_SECONDS = 2;

const slowMsOf = ({ context }: Session): number => context.thresholds['webhook-slow'].warningSeconds * 1000;

/** Measures other clients' calls, unless every webhook beyond pods has been called and has always answered quickly. */
export async function watchCallsBeyondPods(session: Session): Promise<void> {
  const { webhooks, unlisted, metrics } = session.observation;
  if (!metrics) return;
  const beyondPods = webhooks.filter(goesBeyondPods);
  const troubled = metrics.sinceStart.filter((series) => hasSlowOrFailedCalls(series, slowMsOf(session)));
  const suspects = beyondPods.filter((webhook) => findSeries(troubled, webhook));
  const hasUncalled = beyondPods.some((webhook) => !findSeries(metrics.sinceStart, webhook));
  const hasStrangers = troubled.some((series) => namesakesIn(webhooks, series).length === 0);
  if (suspects.length === 0 && !hasUncalled && !hasStrangers && unlisted.length === 0) return;
  await measure(session, WINDOW_SECONDS);

  // A call is counted when it ends, which may be at its timeout, and its client may rest as long before the next.
  const silent = suspects.filter((webhook) => {
    const record = findSeries(troubled, webhook);
    return record && callsOver(record, 1000) > 0 && !findSeries(session.observation.window?.series, webhook);
  });
  const timeoutSeconds = most(silent, (webhook) => webhook.timeoutSeconds);
  const neededSeconds = Math.min(2 * timeoutSeconds, LONGEST_TIMEOUT_MS / 1000) + MARGIN_SECONDS;
  if (session.observation.window && neededSeconds > WINDOW_SECONDS) await measure(session, neededSeconds);
}

/**
 * Measures other clients' calls where a webhook has had slow or failed ones that the dry runs did not reproduce.
 * It may treat real pods differently, as one that verifies images does.
 */
export async function watchCallsUnlikeProbes(session: Session): Promise<void> {
  const { observation } = session;
  const { webhooks, metrics, probes, window, windowLost } = observation;
  if (!metrics || window || windowLost || probes.length === 0 || session.leftMs() <= 0) return;
  const slowMs = slowMsOf(session);
  const record = [...metrics.sinceStart, ...probes.flatMap((probe) => probe.window ?? [])];
  const troubled = record.filter((series) => hasSlowOrFailedCalls(series, slowMs));
  const reproduced = traceChains(observation)
    .flatMap(({ links }) => links)
    .filter((link) => link.fault || timeOf(link) >= slowMs);
  const isUnexplained = (webhook: Webhook): boolean =>
    isInScope(webhook, observation) &&
    namesakesIn(troubled, webhook).length > 0 &&
    namesakesIn(reproduced, webhook).length === 0;
  if (webhooks.some(isUnexplained)) await measure(session, WINDOW_SECONDS);
}

async function measure({ context, observation, report }: Session, seconds: number): Promise<void> {
  const { window, problem } = await context.servers.window(seconds);
  if (!window) {
    observation.windowLost = problem?.message ?? 'other API servers answered at the end of the window';
    return;
  }
  const from = observation.metrics?.during?.to ?? 0;
  observation.window = { ...webhookTrafficIn(window), during: { from, to: from + 1000 * window.seconds } };
  report();
}
