import { sum } from '../collections.ts';
import type { Thresholds } from '../diagnoses/list.ts';
import { likelyCount } from '../kube/metrics/objects.ts';
import { type Reading, type State, sumOf } from '../kube/metrics/reading.ts';
import type { ApiServers } from '../kube/servers/api-servers.ts';
import { isOwnLimit } from '../text/kubernetes-names.ts';

/** Longer than the wait that a 429 usually asks for, so that a client which is turned away is seen again. */
const WINDOW_SECONDS = 2;
/** Most of what the checks list. */
const LISTED = ['pods', 'jobs.batch', 'configmaps'];
/** Ten pages: a queue that turns nobody away is hardly longer for them than for the counts that would replace them. */
const FEW_OBJECTS = 5000;

/** Rows are by priority level, or by "reason level". What this tool's own limit holds back is a fix at work. */
const isOthers = (row: string): boolean => !isOwnLimit(row.split(' ').at(-1));

/** With Priority and Fairness off, there are no seats, and rejections are counted elsewhere. */
function rejectedIn({ activity, state }: Reading): number {
  return sumOf(state.seats) > 0 ? sumOf(activity.shed, isOthers) : sumOf(activity.turnedAway);
}

/**
 * Whether any API server is turning anyone away, or keeps a long queue while there is much to list. Counters run from
 * the server's start, so a second reading tells whether it still does. That is not made where it never has.
 */
export async function isThrottling(servers: ApiServers, thresholds: Thresholds): Promise<boolean> {
  const { merged: first } = await servers.first();
  if (!first) return false;
  const hasLongQueue = (state: State): boolean =>
    sumOf(state.waiting, isOthers) >= thresholds['apf-throttled'].waitingCount;
  const queueMatters = hasLongQueue(first.state) && sum(LISTED, (name) => likelyCount(first, name)) > FEW_OBJECTS;
  if (rejectedIn(first) === 0 && !queueMatters) return false;
  const { window, state } = await servers.window(WINDOW_SECONDS);
  if (!window || !state) return false;
  return rejectedIn({ activity: window.activity, state }) > 0 || (queueMatters && hasLongQueue(state));
}
