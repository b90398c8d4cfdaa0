import type { Severity } from '../../report/model.ts';
import { formatMs } from '../../text/quantities.ts';
import type { Names, Trouble, TroubleKind } from '../../troubles/troubles.ts';
import type { Seen, Verdict } from '../diagnosis.ts';

/** How often one trouble was reported about one subject: by log lines, audit events or replies. */
export interface Errors<Kind extends TroubleKind> extends Seen<Kind> {
  trouble: Trouble<Kind>;
  /** What its wording means, as a clause. */
  says: string;
  count: number;
  /** The most within one minute, where that is known. */
  perMinute?: number;
  /** The longest time that one of them states. */
  longestSeconds?: number;
  /** The most frequent of each kind. */
  names: Names;
}

const FEW_RECORDS = 20;
const SHORT_EXCERPT = { records: 500, seconds: 300 };

/**
 * Whether the source read so little that someone must have cut it out for what it shows. One error in an excerpt stands
 * for an unknown number, where one in an hour of log is a stray.
 */
export function isExcerpt({ among }: Pick<Seen, 'among'>): boolean {
  if (!among) return false;
  if (among.records <= FEW_RECORDS) return true;
  return among.records <= SHORT_EXCERPT.records && among.seconds <= SHORT_EXCERPT.seconds;
}

/** The fewest errors that count: the minimum, or in an excerpt one. */
export function fewestIn(fact: Seen, minimum: number): number {
  return isExcerpt(fact) ? 1 : minimum;
}

/** Critical from the minimum. Fewer errors are a warning in an excerpt, and otherwise nothing. */
export function severityByCount(fact: Seen & { count: number }, minimum: number): Severity | undefined {
  if (fact.count >= minimum) return 'critical';
  return isExcerpt(fact) ? 'warning' : undefined;
}

/** A summary that goes on from `opening` with what the errors say, and their longest time or their number. */
export function describeErrors(opening: string, fact: Errors<TroubleKind>): Pick<Verdict, 'summary' | 'measure'> {
  const { says, count, longestSeconds } = fact;
  if (longestSeconds === undefined)
    return { summary: `${opening}: ${says}.`, measure: { value: count, unit: 'occurrences' } };
  return {
    summary: `${opening}: ${says} (up to ${formatMs(longestSeconds * 1000)}).`,
    measure: { value: longestSeconds, unit: 's' },
  };
}
