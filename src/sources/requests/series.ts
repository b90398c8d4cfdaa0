import type { Thresholds } from '../../diagnoses/list.ts';
import type { Series } from '../contract.ts';
import { activityWindows } from './facts/activity.ts';
import { authWindows } from './facts/auth.ts';
import { floodWindows } from './facts/floods.ts';
import { pressureWindows } from './facts/pressure.ts';
import { relistWindows } from './facts/relists.ts';
import type { WholeLog } from './facts/seen.ts';
import { webhookWindows } from './facts/webhooks.ts';
import { secondsOf } from './span.ts';
import type { Counts } from './tally.ts';

/** The facts of a log's requests: what clients did in each minute, and how requests fared in each five. */
export function requestSeries(seen: Counts, thresholds: Thresholds): Series | undefined {
  const { span } = seen;
  if (!span) return undefined;
  const log: WholeLog = {
    thresholds,
    among: { records: seen.data.requests, seconds: secondsOf(span) },
    isTimed: seen.isTimed,
    hasWatches: seen.data.watches > 0,
    hasShares: seen.slow.annotated > 0,
    minutes: new Map(seen.minutes.map((row) => [row.minute, row])),
  };
  return {
    from: span.first / 1000,
    to: span.last / 1000,
    windows: [webhookWindows, relistWindows, activityWindows, floodWindows, pressureWindows, authWindows].flatMap(
      (make) => make(seen, log),
    ),
  };
}
