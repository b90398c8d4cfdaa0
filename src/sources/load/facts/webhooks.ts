import type { Fact } from '../../../diagnoses/list.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { findSeries, namesakesIn, webhookSeriesIn } from '../../../kube/metrics/webhooks.ts';
import { readConfigurations, type Webhook } from '../../webhook-configurations.ts';
import { conversionFacts, hasSlowOrFailedCalls, webhookFactsOf, webhookTrafficIn } from '../../webhook-traffic.ts';
import type { Measured } from '../observation.ts';

const slowMsOf = ({ thresholds }: Measured): number => thresholds['webhook-slow'].warningSeconds * 1000;

/** The settings of the webhooks that had slow or failed calls, for their findings' ids and fixes. */
export async function readTroubledWebhooks(client: KubeClient, measured: Measured): Promise<Webhook[]> {
  const troubled = webhookSeriesIn(measured.activity).filter((one) => hasSlowOrFailedCalls(one, slowMsOf(measured)));
  if (troubled.length === 0) return [];
  const { webhooks } = await readConfigurations(client, { timeoutMs: 5000, retries: 0, optional: true });
  return webhooks.filter((webhook) => findSeries(troubled, webhook));
}

/** What the window shows of admission and conversion webhooks. It ended at `now`. */
export function webhookFacts(measured: Measured, configured: readonly Webhook[], now: number): Fact[] {
  const { activity, seconds } = measured;
  const traffic = webhookTrafficIn(measured);
  const admission = traffic.series.flatMap((series) =>
    webhookFactsOf(series, traffic, slowMsOf(measured), { webhooks: namesakesIn(configured, series) }),
  );
  const during = { from: now - 1000 * seconds, to: now };
  return [...admission, ...conversionFacts(activity, seconds)].map((fact) => ({ ...fact, during }));
}
