import { groupBy } from '../../../collections.ts';

/** One occurrence. */
export interface Moment {
  /** Tells apart the clients and watches that share a log. */
  series: string;
  time?: number;
  /** The seconds that its stream had lasted. */
  lifetime?: number;
}

/** Occurrences closer than this are one event: a connection takes all its watches with it. */
const SAME_EVENT_SECONDS = 2.5;

/** The fixed interval that the moments show: of the streams' lifetimes where known, or else between occurrences. */
export function fixedInterval(moments: readonly Moment[]): number | null {
  return intervalInSeries(moments) ?? commonValue(gapsBetween(moments));
}

/** The same, but never from the gaps between one watch and another. */
export function intervalInSeries(moments: readonly Moment[]): number | null {
  const lifetimes = moments.flatMap(({ lifetime }) => lifetime ?? []);
  return (
    commonValue(lifetimes) ?? commonValue([...groupBy(moments, ({ series }) => series).values()].flatMap(gapsBetween))
  );
}

function gapsBetween(moments: readonly Moment[]): number[] {
  const times = moments.flatMap(({ time }) => time ?? []).sort((a, b) => a - b);
  const starts = times.filter((time, index) => time - (times[index - 1] ?? -Infinity) > SAME_EVENT_SECONDS);
  return starts.slice(1).map((time, index) => time - (starts[index] as number));
}

/** The value that at least two, and two thirds of all, lie close to. */
function commonValue(values: readonly number[]): number | null {
  const median = values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
  if (median === undefined || median < SAME_EVENT_SECONDS) return null;
  const close = values.filter((value) => Math.abs(value - median) <= Math.max(1, median * 0.04));
  if (close.length < 2 || close.length * 3 < values.length * 2) return null;
  return Number((close.reduce((sum, value) => sum + value) / close.length).toFixed(1));
}
