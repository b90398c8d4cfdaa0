import { compact } from '../../collections.ts';
import type { Seen } from '../../diagnoses/diagnosis.ts';
import type { Fact, Thresholds } from '../../diagnoses/list.ts';
import { formatSeconds } from '../../text/durations.ts';
import { formatList, plural } from '../../text/quantities.ts';
import { kindOf, NAME_LABELS } from '../../troubles/troubles.ts';
import { type Cause, distinct } from './causes.ts';
import type { Milestones } from './course.ts';
import { factOf, intervalOf } from './measurements.ts';
import { asWritten, formatStamp, type Stamp } from './read/clock.ts';
import { COUNTED_BY } from './rules/names.ts';

const NAMES_SHOWN = 3;
/** How many lines before a symptom its cause may end, for the log to link the two. */
const LINKED_LINES = 30;

/** "line 4", or "api.log:4" where there are several files. */
export type Locate = (place: { file: string; line: number }) => string;

/** A fact for each cause, in the same order. */
export function factsOf(
  causes: readonly Cause[],
  among: Seen['among'],
  milestones: Milestones,
  locate: Locate,
  thresholds: Thresholds,
): Fact[] {
  // A time without a zone is most likely in that of the others, so zones count only where all have one.
  const hasZones = causes.every(({ firstStamp }) => firstStamp?.offsetMs !== null);
  const msOf = (stamp: Stamp): number => (hasZones ? stamp.ms : asWritten(stamp));

  const facts = causes.map((cause): Fact => {
    const { lead, names, firstStamp, lastStamp } = cause;
    const quotes = distinct(cause.quotes, ({ text }) => text).map((quote) => `${locate(quote)}: ${quote.text}`);
    const caveat = lead.confidence === 'guess' ? `This is a guess: ${lead.caveat}` : lead.caveat;
    const isDated = firstStamp?.hasDate && lastStamp?.hasDate;
    const seen: Omit<Seen, 'kind'> = {
      confidence: lead.confidence ?? 'measured',
      evidence: compact([
        ...quotes,
        describeRepeats(cause),
        describeNames(cause),
        milestones.describeEnd(cause),
        caveat,
      ]),
      namespace: names.get('namespace')?.length === 1 ? names.get('namespace')?.[0] : null,
      during: isDated ? { from: msOf(firstStamp), to: msOf(lastStamp) } : undefined,
      among,
      course: milestones.courseOf(cause),
    };
    return factOf(cause, seen, thresholds);
  });
  for (const [index, fact] of facts.entries())
    fact.follows = facts.filter(
      (_, other) => other !== index && follows(causes[index] as Cause, causes[other] as Cause),
    );
  return facts;
}

function follows({ quotes }: Cause, { quotes: [first], last }: Cause): boolean {
  return quotes.some(
    ({ file, line }) => file === last.file && line >= (first?.line ?? 0) && line <= last.line + LINKED_LINES,
  );
}

function describeRepeats(cause: Cause): string {
  const { lead, count, firstStamp, lastStamp } = cause;
  if (count === 1) return '';
  const first = firstStamp ? formatStamp(firstStamp) : '';
  const last = lastStamp ? formatStamp(lastStamp) : '';
  const span = first === last ? first && `, at ${first}` : `, from ${first} to ${last}`;
  // For watches, the summary has it.
  const seconds = kindOf(lead.trouble) !== 'watches-cut' && intervalOf(cause);
  return `Seen ${plural(count, 'time')}${span}${seconds ? `, every ${formatSeconds(Math.round(seconds))}` : ''}.`;
}

function describeNames({ lead, names }: Cause): string {
  const parts = [...names].flatMap(([kind, all]) => {
    if (kind === COUNTED_BY[lead.trouble] && kind !== 'object') return [];
    const shown = all.length > NAMES_SHOWN ? [...all.slice(0, NAMES_SHOWN), 'others'] : all;
    return `${NAME_LABELS[kind]}${all.length > 1 ? 's' : ''} ${formatList(shown)}`;
  });
  return parts.length > 0 ? `The log names ${parts.join('; ')}.` : '';
}
