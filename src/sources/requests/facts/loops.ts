import { groupBy, most, ranked, sum, unique } from '../../../collections.ts';
import { type ActivitySeen, type Reads, SLOT_SECONDS, type Use } from '../count/activity.ts';
import { minuteOf, overlap, type Span, spanOf } from '../span.ts';

/** Rates are taken over stretches of two slots in a row. */
export const STRETCH_SECONDS: number = 2 * SLOT_SECONDS;

/** In a loop every list has its watch. The margin is for lists that are retried, and watches that hold. */
const LISTS_PER_SHORT_WATCH = 10;

/** A stretch with less than this share of the busiest one's rounds is another matter, and must not date the loop. */
const LEAST_SHARE_OF_PEAK = 0.1;

/** One minute of the user agents that both list a resource and fail to keep a watch on it, at whatever rate. */
export interface Loop extends Span {
  minute: number;
  resource: string;
  reads: Reads[];
  /** The reads of its busiest stretch. */
  peak: Reads[];
  /** Of the clients that had a short watch. */
  uses: Use[];
}

export const listsOf = (rows: readonly (Reads | Use)[]): number => sum(rows, ({ lists }) => lists);

export const shortWatchesOf = (rows: readonly Reads[]): number => sum(rows, ({ shortWatches }) => shortWatches);

const roundsOf = (rows: readonly Reads[]): number => Math.min(listsOf(rows), shortWatchesOf(rows));

export function listsByUserAgent(reads: readonly Reads[]): [userAgent: string, lists: number][] {
  return ranked(
    reads,
    ({ userAgent }) => userAgent,
    ({ lists }) => lists,
  );
}

export function loopsOf({ reads, uses }: ActivitySeen): Loop[] {
  const withShortWatches = uses.filter(({ shortWatches }) => shortWatches > 0);
  const watchers = groupBy(withShortWatches, ({ resource, minute }) => `${resource} ${minute}`);
  return [...groupBy(reads, ({ resource }) => resource)].flatMap(([resource, own]) =>
    [...groupBy(stretchesOf(own), ({ minute }) => minute)].map(([minute, stretches]) => {
      // A minute's last stretch reaches into the next.
      const nearby = [minute, minute + 1].flatMap((one) => watchers.get(`${resource} ${one}`) ?? []);
      return loopOf(
        resource,
        minute,
        stretches.map((stretch) => stretch.reads),
        nearby,
      );
    }),
  );
}

function stretchesOf(reads: readonly Reads[]): { minute: number; reads: Reads[] }[] {
  const bySlot = groupBy(reads, ({ slot }) => slot);
  const starts = unique([...bySlot.keys()].flatMap((slot) => [slot - 1, slot]));
  return starts.flatMap((slot) => {
    const both = [slot, slot + 1].flatMap((one) => bySlot.get(one) ?? []);
    const looping = [...groupBy(both, ({ userAgent }) => userAgent).values()].filter(isLooping).flat();
    return looping.length > 0 ? { minute: minuteOf(slot * SLOT_SECONDS * 1e6), reads: looping } : [];
  });
}

function isLooping(reads: readonly Reads[]): boolean {
  return listsOf(reads) > 0 && shortWatchesOf(reads) * LISTS_PER_SHORT_WATCH >= listsOf(reads);
}

function loopOf(resource: string, minute: number, stretches: readonly Reads[][], watchers: readonly Use[]): Loop {
  const [peak = []] = stretches.toSorted((a, b) => roundsOf(b) - roundsOf(a) || listsOf(b) - listsOf(a));
  const fewest = LEAST_SHARE_OF_PEAK * most(stretches, roundsOf);
  const busy = stretches.filter((stretch) => roundsOf(stretch) >= fewest);
  const reads = unique(busy.flat());
  const span = spanOf(reads.filter(({ shortWatches }) => shortWatches > 0));
  const userAgents = new Set(reads.map(({ userAgent }) => userAgent));
  const uses = watchers.filter((use) => userAgents.has(use.sender.userAgent) && overlap(use, span));
  return { ...span, minute, resource, reads, peak, uses };
}
