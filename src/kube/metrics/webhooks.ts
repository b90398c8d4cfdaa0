import { groupBy, sum } from '../../collections.ts';
import type { Histogram } from './histogram.ts';
import { type Activity, histogramOf, rowOf, type Table } from './reading.ts';

/** In the order in which the API server runs them. */
export const WEBHOOK_TYPES = ['mutating', 'validating'] as const;
export type WebhookType = (typeof WEBHOOK_TYPES)[number];

/** The API server allows no webhook more. */
export const LONGEST_TIMEOUT_MS = 30_000;

/** The metrics count webhooks that share these two as one. */
export interface WebhookName {
  type: WebhookType;
  name: string;
}

/** The calls that took longer than `fromMs`, and at most `toMs`. */
interface Bucket {
  fromMs: number;
  toMs: number | null;
  calls: number;
}

/** Calls to all admission webhooks of one type and name, by every client. */
export interface WebhookSeries extends WebhookName {
  /** Such as `CREATE`. */
  operations: string[];
  calls: number;
  totalMs: number;
  /** Calls that failed and were let pass; null before Kubernetes 1.23, which does not count them. */
  failedOpen: number | null;
  /** Calls that failed, and so failed their request. A denial is not one. */
  failedClosed: number;
  /** Those that are not empty, in rising order. */
  buckets: Bucket[];
}

/** The series of each webhook that was called, for one operation or for all. */
export function webhookSeriesIn(activity: Activity, onlyOperation?: string): WebhookSeries[] {
  const rows = Object.entries(activity.webhooks)
    .map(([key, { count }]) => {
      const [type, operation = '', name = ''] = key.split(' ');
      return { key, count, operation, webhook: { type: type as WebhookType, name } };
    })
    .filter(({ count, operation }) => count > 0 && (onlyOperation === undefined || operation === onlyOperation));

  const byWebhook = groupBy(rows, ({ webhook }) => `${webhook.type} ${webhook.name}`);
  return [...byWebhook.values()].map((own) => {
    const histograms = own.map(({ key }) => histogramOf(activity.webhooks, key));
    const total = (table: Table): number => sum(own, ({ key }) => rowOf(table, key));
    return {
      ...(own[0]?.webhook as WebhookName),
      operations: own.map(({ operation }) => operation).sort(),
      calls: sum(own, ({ count }) => count),
      totalMs: 1000 * sum(histograms, (histogram) => histogram.sum),
      failedOpen: total(activity.webhookRequests) > 0 ? total(activity.webhookFailuresLetPass) : null,
      failedClosed: total(activity.webhookFailures),
      buckets: histograms.flatMap(bucketsOf).sort((a, b) => a.fromMs - b.fromMs),
    };
  });
}

function bucketsOf({ count, buckets }: Histogram): Bucket[] {
  const cumulative: [bound: number | null, calls: number][] = [...buckets, [null, count]];
  return cumulative.flatMap(([bound, upTo], index) => {
    const [lowerBound, below] = buckets[index - 1] ?? [0, 0];
    return upTo > below ? [{ fromMs: lowerBound * 1000, toMs: bound && bound * 1000, calls: upTo - below }] : [];
  });
}

/** Those of the same type and name. */
export function namesakesIn<Named extends WebhookName>(all: readonly Named[], { type, name }: WebhookName): Named[] {
  return all.filter((one) => one.type === type && one.name === name);
}

export function findSeries(
  all: readonly WebhookSeries[] | null | undefined,
  of: WebhookName,
): WebhookSeries | undefined {
  return namesakesIn(all ?? [], of)[0];
}

export function meanMs({ totalMs, calls }: WebhookSeries): number {
  return totalMs / calls;
}

export function failedCalls(series: Pick<WebhookSeries, 'failedOpen' | 'failedClosed'>): number {
  return (series.failedOpen ?? 0) + series.failedClosed;
}

/** The mean of the `count` slowest calls. Each of the others is taken to lie in the middle of its bucket. */
export function meanOfSlowestMs(series: WebhookSeries, count: number): number {
  const mean = meanMs(series);
  let quickerCalls = series.calls - count;
  let totalMs = series.totalMs;
  for (const { fromMs, toMs, calls } of series.buckets) {
    const taken = Math.min(calls, quickerCalls);
    totalMs -= taken * Math.min(mean, toMs === null ? mean : (fromMs + toMs) / 2);
    quickerCalls -= taken;
  }
  return Math.min(totalMs / count, series.buckets.at(-1)?.toMs ?? Infinity);
}

/** How many calls may have taken between these times. */
export function callsBetween({ buckets }: WebhookSeries, leastMs: number, mostMs: number): number {
  const overlapping = buckets.filter(({ fromMs, toMs }) => fromMs <= mostMs && (toMs ?? Infinity) > leastMs);
  return sum(overlapping, ({ calls }) => calls);
}

/**
 * How many calls took `ms` or longer. Where the limit lies inside a bucket, as 1 s does on older servers, that
 * bucket's calls count if the mean says so.
 */
export function callsOver(series: WebhookSeries, ms: number): number {
  const above = series.buckets.filter(({ fromMs }) => fromMs >= ms);
  const surely = sum(above, ({ calls }) => calls);
  const perhaps = callsBetween(series, ms, Infinity) - surely;
  if (perhaps === 0) return surely;
  const mostAboveMs = sum(above, ({ toMs, calls }) => (toMs ?? LONGEST_TIMEOUT_MS) * calls);
  const slowestMs = meanOfSlowestMs(series, surely + perhaps) * (surely + perhaps);
  return slowestMs - mostAboveMs >= perhaps * ms ? surely + perhaps : surely;
}
