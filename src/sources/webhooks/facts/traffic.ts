import type { WebhookCalls } from '../../../diagnoses/facts/webhook.ts';
import { findSeries, namesakesIn, type WebhookName } from '../../../kube/metrics/webhooks.ts';
import type { Period } from '../../contract.ts';
import { type WebhookTraffic, webhookFactsOf } from '../../webhook-traffic.ts';
import { isInScope, isOnPods } from '../matching.ts';
import type { Namesakes, Observation } from '../observation.ts';
import { describePolicy, knownDefect, knownWebhooks, type Setting } from './webhook.ts';

type Traffic = WebhookTraffic & { during?: Period };

/** The totals since start-up, where no dry run tells of the present. */
export function trafficSinceStart({ metrics, probes, omissions }: Observation): Traffic | undefined {
  // A pod that was refused for a reason of its own is no ground to turn to old figures.
  if (!metrics || probes.length > 0 || omissions.some(({ reason }) => reason === 'refused')) return undefined;
  const resources = { written: [], failing: [], waiting: [] };
  return { seconds: null, series: metrics.sinceStart, resources, during: metrics.during };
}

/** From all clients' calls: during the window, and since start-up for the webhooks on pods where none was probed. */
export function trafficFacts(setting: Setting): WebhookCalls[] {
  const { window, webhooks, unlisted } = setting.observation;
  const recent = window ? factsOf(window, setting) : [];
  const totals = trafficSinceStart(setting.observation);
  if (!totals) return recent;

  const mayBeOnPods = (series: WebhookName): boolean => {
    const namesakes = namesakesIn(webhooks, series);
    return namesakes.length > 0 ? namesakes.some(isOnPods) : unlisted.includes(series.type);
  };
  return [...recent, ...factsOf({ ...totals, series: totals.series.filter(mayBeOnPods) }, setting)];
}

function factsOf(traffic: Traffic, setting: Setting): WebhookCalls[] {
  const { observation, thresholds } = setting;
  const groupOf = ({ type, name }: WebhookName): Namesakes => {
    const members = namesakesIn(observation.webhooks, { type, name }).filter((one) => isInScope(one, observation));
    return { type, name, members };
  };
  const slowMs = thresholds['webhook-slow'].warningSeconds * 1000;
  return traffic.series.flatMap((series) => {
    const group = groupOf(series);
    const isOutOfScope = group.members.length === 0 && namesakesIn(observation.webhooks, series).length > 0;
    if (isOutOfScope) return [];
    const facts = webhookFactsOf(series, traffic, slowMs, {
      webhooks: knownWebhooks(group, setting),
      defect: knownDefect(group, setting),
      earlier: traffic.seconds === null ? undefined : findSeries(observation.metrics?.sinceStart, series),
    });
    const settings = group.members.slice(0, 3).map(describePolicy);
    return facts.map((fact) => ({ ...fact, during: traffic.during, evidence: [...fact.evidence, ...settings] }));
  });
}
