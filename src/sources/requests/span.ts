/** The arrival of the first and the last of some requests, in microseconds. */
export interface Span {
  first: number;
  last: number;
}

const MINUTE_MICROS = 60e6;

export const minuteOf = (micros: number): number => Math.floor(micros / MINUTE_MICROS);

/** Kubernetes states its latency objectives over periods of five minutes. */
export const PERIOD_MINUTES = 5;

export const periodOf = (micros: number): number => Math.floor(minuteOf(micros) / PERIOD_MINUTES);

export const secondsOf = ({ first, last }: Span): number => (last - first) / 1e6;

export const overlap = (one: Span, other: Span): boolean => one.first <= other.last && one.last >= other.first;

export function extend<Row extends Span>(row: Row, time: number): Row {
  if (time < row.first) row.first = time;
  if (time > row.last) row.last = time;
  return row;
}

export function spanOf(rows: readonly Span[]): Span {
  return rows.reduce((span, { first, last }) => extend(extend(span, first), last), { first: Infinity, last: 0 });
}
