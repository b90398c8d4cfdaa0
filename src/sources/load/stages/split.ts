import { sum } from '../../../collections.ts';
import { type Activity, histogramOf, rowOf, sumOf, type Table } from '../../../kube/metrics/reading.ts';
import type { Window } from '../../../kube/metrics/window.ts';
import type { Stage } from '../../../text/stages.ts';
import { type StageRow, stageRows } from '../../stages.ts';

type Measured = Exclude<Stage, 'response' | 'other'>;

/**
 * Where the server's time went during a window, the largest stage first.
 * Each stage has a metric of its own, and what they leave of the whole is `response` for reads, otherwise `other`.
 */
export function timeByStage(window: Window): StageRow[] {
  const { activity } = window;
  const parts = measuredParts(activity);
  const timed = sumOf(activity.timedSeconds);
  // The request metrics leave out 403s, discovery and aggregated APIs. Flow control times those, from the queue's exit.
  const executed = rowOf(activity.executedSeconds, 'regular') - ownUntimedSeconds(window);
  const whole = Math.max(timed, parts.authentication + parts.queue + executed);
  // The parts can pass the whole: they count 401s, time-outs in a queue, and the start of watches.
  const rest = Math.max(0, whole - sumOf(parts));

  const etcdReads = Math.min(parts.storage, rowOf(activity.etcdSeconds, 'list') + rowOf(activity.etcdSeconds, 'get'));
  const unexplainedReads = Math.max(0, secondsOf('read', activity) - etcdReads - parts.cache);
  const response = Math.min(rest, unexplainedReads);
  return stageRows(
    { ...parts, response, other: rest - response },
    {
      authorization: leaderOf(activity.authorizerSeconds, parts.authorization),
      admission: slowestInAdmission(activity),
      conversion: leaderOf(activity.conversionSeconds, parts.conversion),
    },
  );
}

/** The server also calls etcd, converts and decrypts for its caches, so those count only up to what requests took. */
function measuredParts(activity: Activity): Record<Measured, number> {
  const { timedSeconds, etcdSeconds } = activity;
  const timed = sumOf(timedSeconds);
  const readsOf = (resource: string): number => rowOf(timedSeconds, `read ${resource}`);
  const requestsOf = (resource: string): number => readsOf(resource) + rowOf(timedSeconds, `write ${resource}`);
  const etcdLists = Math.min(rowOf(etcdSeconds, 'list'), secondsOf('read', activity));
  const conversions = Object.entries(activity.conversionSeconds);
  const cacheWaits = Object.entries(activity.cacheWait);
  return {
    queue: sum(Object.values(activity.queueWait), (waits) => waits.sum),
    authentication: histogramOf(activity.authentication, 'all').sum,
    authorization: histogramOf(activity.authorization, 'all').sum,
    admission: sumOf(activity.admissionSeconds),
    conversion: sum(conversions, ([resource, seconds]) => Math.min(seconds, requestsOf(resource))),
    storage: Math.min(timed, etcdLists + sumOf(etcdSeconds, (operation) => operation !== 'list')),
    encryption: Math.min(timed, sumOf(activity.encryptionSeconds)),
    // Streaming lists wait too, and they are watches, which the whole leaves out.
    cache: sum(cacheWaits, ([resource, waits]) => Math.min(waits.sum, readsOf(resource))),
  };
}

function secondsOf(kind: 'read' | 'write', { timedSeconds }: Activity): number {
  return sumOf(timedSeconds, (key) => key.startsWith(`${kind} `));
}

/** This run's readings of /metrics and of the queues, which would lead on an idle server. */
function ownUntimedSeconds({ own }: Window): number {
  return sum(own, ({ key, ms }) => (key.includes(' /') ? ms / 1000 : 0));
}

/** The name that has at least half of these seconds. */
function leaderOf(secondsByName: Table, seconds: number): string | undefined {
  const [name, most = 0] = Object.entries(secondsByName).sort((a, b) => b[1] - a[1])[0] ?? [];
  return most >= seconds / 2 ? name : undefined;
}

/** The plugin that took longest or, where that one calls webhooks, the slowest. Validating ones overlap: none are added. */
function slowestInAdmission({ pluginSeconds, webhooks }: Activity): string | undefined {
  const plugin = leaderOf(pluginSeconds, 0);
  if (plugin && !plugin.endsWith('AdmissionWebhook')) return plugin;
  const secondsByName = new Map<string, number>();
  for (const [key, calls] of Object.entries(webhooks)) {
    const name = key.split(' ')[2] ?? '';
    secondsByName.set(name, (secondsByName.get(name) ?? 0) + calls.sum);
  }
  return leaderOf(Object.fromEntries(secondsByName), 0) ?? plugin;
}
