import { compact, unique } from '../collections.ts';
import type { FailedConversion } from '../diagnoses/codes/conversion-webhook-down.ts';
import type { KnownWebhook, WebhookCalls } from '../diagnoses/facts/webhook.ts';
import type { Activity, Table } from '../kube/metrics/reading.ts';
import {
  callsOver,
  failedCalls,
  meanMs,
  meanOfSlowestMs,
  type WebhookName,
  type WebhookSeries,
  webhookSeriesIn,
} from '../kube/metrics/webhooks.ts';
import type { Window } from '../kube/metrics/window.ts';
import { ALL_WRITES, writesOf, writtenResources } from '../kube/metrics/writes.ts';
import { formatMs, formatSeconds } from '../text/durations.ts';
import { splitResource } from '../text/kubernetes-names.ts';
import { formatCount, formatList, plural } from '../text/quantities.ts';

/** The longest that a connection takes to fail: "no route to host" takes about 3 s. */
const CONNECTION_FAILURE_MS = 3500;
/** The mean wait from which a resource's writes may have been held by a webhook. */
const HELD_SECONDS = 0.5;

/** All clients' calls to admission webhooks, and the resources that they may have been for. */
export interface WebhookTraffic {
  /** Null where the counts are since the API server started. */
  seconds: number | null;
  series: WebhookSeries[];
  resources: Record<'written' | 'failing' | 'waiting', string[]>;
}

/** What a source knows of a webhook beyond its series. Saved metrics know none of it. */
interface WebhookBackground {
  /** The configured webhooks of that type and name. */
  webhooks: readonly KnownWebhook[];
  /** Its calls before the window. */
  earlier?: WebhookSeries;
  /** Why no call can succeed, as a clause. */
  defect?: string;
}

export function webhookTrafficIn({ seconds, activity }: Pick<Window, 'seconds' | 'activity'>): WebhookTraffic {
  const written = writtenResources(activity);
  const writes = (table: Table, resource: string): number => writesOf(table, resource, ALL_WRITES);
  const failing = written.filter((resource) => writes(activity.failed, resource) > 0);
  const waiting = written.filter(
    (resource) => writes(activity.waitSeconds, resource) >= HELD_SECONDS * writes(activity.requests, resource),
  );
  return { seconds, series: webhookSeriesIn(activity), resources: { written, failing, waiting } };
}

export function hasSlowOrFailedCalls(series: WebhookSeries, slowMs: number): boolean {
  return failedCalls(series) + callsOver(series, slowMs) > 0;
}

export function configurationsOf(webhooks: readonly KnownWebhook[]): string[] {
  return unique(compact(webhooks.map(({ configuration }) => configuration)));
}

/** What follows the code in a finding's id. */
export function webhookKey({ type, name }: WebhookName, webhooks: readonly KnownWebhook[]): string[] {
  return [type, configurationsOf(webhooks).join(',') || 'unknown', name];
}

/** A timeout is set in whole seconds. Where it is not known, a failure after such a time is the only mark of one. */
export function isWholeSeconds(ms: number): boolean {
  return ms >= 990 && Math.abs(ms - Math.round(ms / 1000) * 1000) < 50;
}

/** One fact about a webhook's calls that took `slowMs` or longer, and one about those that failed sooner. */
export function webhookFactsOf(
  series: WebhookSeries,
  { seconds, resources }: WebhookTraffic,
  slowMs: number,
  { webhooks, earlier, defect }: WebhookBackground,
): WebhookCalls[] {
  const { type, name, calls, failedOpen, failedClosed } = series;
  const failed = failedCalls(series);
  const slow = callsOver(series, slowMs);
  const ms = slow > 0 ? meanOfSlowestMs(series, slow) : meanMs(series);
  const timedOut = isTimeout(series, slow, ms, webhooks);
  // A call that its client gave up on counts as failed too, and no client gives up as soon as a connection does.
  const slowCallsConnected = timedOut || ms >= Math.max(slowMs, CONNECTION_FAILURE_MS);
  const waited = slowCallsConnected ? slow || failed : slow - failed;
  const unconnected = slowCallsConnected ? failed - waited : failed;

  const operations = formatList(series.operations);
  const span = seconds === null ? 'Since the API server started' : `In ${formatSeconds(seconds)}`;
  const counts = `${formatCount(failed)} failed and ${formatCount(slow)} took over ${formatMs(slowMs)}`;
  const factAbout = (troubled: string[]): Omit<WebhookCalls, 'outcome' | 'ms'> => {
    const hit = resourcesHit(webhooks, troubled, resources.written);
    return {
      kind: 'webhook-calls',
      confidence: seconds === null ? 'inferred' : 'measured',
      isOutline: true,
      evidence: [`${span}, in all namespaces: ${plural(calls, 'call')} for ${operations}, of which ${counts}.`],
      about: { resource: hit },
      subject: name,
      isNamed: true,
      key: webhookKey(series, webhooks),
      webhooks: webhooks.length > 0 ? webhooks : [{ type, name, failsOpen: Boolean(failedOpen) }],
      target: hit.length > 0 ? `${operations} ${formatList(hit, 3)}` : undefined,
      refused: failedClosed > 0,
      outOf: calls,
      sinceStart: seconds === null,
    };
  };

  const facts: WebhookCalls[] = [];
  if (waited > 0) {
    const earlierCalls = earlier && callsOver(earlier, slowMs);
    const outcome = timedOut ? 'timed-out' : 'answered';
    facts.push({ ...factAbout(resources.waiting), outcome, ms, calls: waited, earlierCalls });
  }
  if (unconnected > 0) {
    facts.push({
      ...factAbout(failedClosed > 0 ? resources.failing : []),
      outcome: 'unreachable',
      reason: defect,
      ms: null,
      calls: unconnected,
      earlierCalls: earlier && failedCalls(earlier),
    });
  }
  return facts;
}

/** Whether the `slow` calls, which took `ms`, ended at the webhook's timeout. */
function isTimeout(series: WebhookSeries, slow: number, ms: number, webhooks: readonly KnownWebhook[]): boolean {
  const haveFailed = failedCalls(series) >= Math.max(1, slow / 2);
  const timeouts = compact(webhooks.map(({ timeoutSeconds }) => timeoutSeconds));
  if (timeouts.length === 0) return haveFailed && isWholeSeconds(ms);
  const mayHaveFailed = haveFailed || series.failedOpen === null;
  return mayHaveFailed && timeouts.some((seconds) => ms >= 0.95 * seconds * 1000);
}

/** The metrics of a webhook name no resource, so its rules are set beside the writes that were `troubled`. */
function resourcesHit(webhooks: readonly KnownWebhook[], troubled: string[], written: string[]): string[] {
  const patterns = unique(webhooks.flatMap(({ resources = [] }) => resources));
  // Without rules, several troubled resources may each have a cause of their own.
  if (patterns.length === 0) return troubled.length === 1 ? troubled : [];

  const rules = patterns.map(splitResource);
  const isInRules = (resource: string): boolean => {
    const own = splitResource(resource);
    return rules.some(({ plural, group }) => ['*', own.plural].includes(plural) && ['*', own.group].includes(group));
  };
  const named = patterns.filter((pattern) => !pattern.includes('*'));
  return [troubled.filter(isInRules), written.filter(isInRules)].find((names) => names.length > 0) ?? named;
}

/** One fact for each CRD whose conversion webhook failed in the window. */
export function conversionFacts({ failedConversions }: Activity, seconds: number): FailedConversion[] {
  return Object.entries(failedConversions).map(([definition, count]) => ({
    kind: 'failed-conversion',
    confidence: 'measured',
    isOutline: true,
    evidence: [`By the metrics, ${plural(count, 'conversion')} failed in ${formatSeconds(seconds)}.`],
    about: { resource: [definition] },
    definition,
    service: null,
    reason: null,
  }));
}
