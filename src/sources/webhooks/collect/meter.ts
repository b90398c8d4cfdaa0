import {
  type Activity,
  activitySince,
  isWanted,
  mergeReadings,
  type Reading,
  readingOf,
} from '../../../kube/metrics/reading.ts';
import { scrapeMetrics } from '../../../kube/metrics/scrape.ts';
import { type WebhookSeries, webhookSeriesIn } from '../../../kube/metrics/webhooks.ts';
import { attempt } from '../../../kube/problem.ts';
import type { Round } from '../../../kube/servers/api-servers.ts';
import { isOnPods } from '../matching.ts';
import type { Session } from './session.ts';

const MAX_SCRAPES_PER_READING = 8;

/** The reading of each API server that answered, by the time at which it started. */
type Readings = Map<number | null, Reading>;

/** Gives the creations counted since the last call that was no peek; null where other servers answered then. */
export type Meter = (options?: { peek: boolean }) => Promise<WebhookSeries[] | null>;

const isWebhookMetric = (name: string): boolean => name.startsWith('apiserver_admission_webhook_') && isWanted(name);

/**
 * Reads the webhook metrics between probes. One connection reaches one API server, unless a balancer spreads single
 * requests; then every server is read, and their counts are added up.
 */
export async function startMeter(session: Session, shared: Round): Promise<Meter> {
  const { probing, unlisted, webhooks } = session.observation;
  const mayCallWebhooks = probing && (unlisted.length > 0 || webhooks.some(isOnPods));
  let last: Readings = new Map(shared.servers.map((server) => [server.processStart, server]));
  // Of several servers, the probes reach those that answer on their connection until one does so twice.
  if (last.size > 1 && mayCallWebhooks) last = await readUntil(session, ({ size }, scrapes) => scrapes > size);
  if (last.size === 0) return async () => null;

  return async ({ peek } = { peek: false }) => {
    const before = last;
    const servers = [...before.keys()];
    const hasAll = (readings: Readings): boolean => servers.every((server) => readings.has(server));
    const total = (readings: Readings): Activity =>
      mergeReadings(servers.flatMap((server) => readings.get(server) ?? [])).activity;

    const after = await readUntil(session, (readings) => servers.length === 1 || hasAll(readings));
    if (!peek && after.size > 0) last = after;
    return hasAll(after) ? webhookSeriesIn(activitySince(total(before), total(after)), 'CREATE') : null;
  };
}

async function readUntil(
  { pinned, limits, observation: { problems } }: Session,
  isEnough: (readings: Readings, scrapes: number) => boolean,
): Promise<Readings> {
  const readings: Readings = new Map();
  for (let scrapes = 1; scrapes <= MAX_SCRAPES_PER_READING && !problems.metrics; scrapes += 1) {
    const { value, problem } = await attempt(scrapeMetrics(pinned, isWebhookMetric, limits));
    if (value) readings.set(value.processStart, readingOf(value.samples));
    else problems.metrics = problem;
    if (isEnough(readings, scrapes)) break;
  }
  return readings;
}
