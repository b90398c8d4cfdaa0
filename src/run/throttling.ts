import type { Thresholds } from '../diagnoses/list.ts';
import { type Reading, sumOf } from '../kube/metrics/reading.ts';
import type { ApiServers } from '../kube/servers/api-servers.ts';
import { isOwnLimit } from '../text/kubernetes-names.ts';

/** Longer than the wait that a 429 usually asks for, so that a client which is turned away is seen again. */
const WINDOW_SECONDS = 2;

/** Rows are by priority level, or by "reason level". What this tool's own limit holds back is a fix at work. */
const isOthers = (row: string): boolean => !isOwnLimit(row.split(' ').at(-1));

/** With Priority and Fairness off, there are no seats, and rejections are counted elsewhere. */
function rejectedIn({ activity, state }: Pick<Reading, 'activity' | 'state'>): number {
  return sumOf(state.seats) > 0 ? sumOf(activity.shed, isOthers) : sumOf(activity.turnedAway);
}

/**
 * Whether any API server is turning anyone away, or keeps a long queue. Counters run from the server's start, so a
 * second reading tells whether it still does. That costs nothing where it never has.
 */
export async function isThrottling(servers: ApiServers, thresholds: Thresholds): Promise<boolean> {
  const hasLongQueue = ({ state }: Pick<Reading, 'state'>): boolean =>
    sumOf(state.waiting, isOthers) >= thresholds['apf-throttled'].waitingCount;
  const { merged: first } = await servers.first();
  if (!first || (rejectedIn(first) === 0 && !hasLongQueue(first))) return false;
  const { window, state } = await servers.window(WINDOW_SECONDS);
  if (!window || !state) return false;
  return rejectedIn({ activity: window.activity, state }) > 0 || (hasLongQueue(first) && hasLongQueue({ state }));
}
