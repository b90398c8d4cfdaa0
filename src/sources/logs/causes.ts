import { compact, groupBy, most, ranked, sum } from '../../collections.ts';
import { kindOf, type NameKind, type Trouble } from '../../troubles/troubles.ts';
import { type Minute, NAME_KINDS, QUOTES, type Quote, type Tally } from './count/tally.ts';
import type { Stamp } from './read/clock.ts';
import { COUNTED_BY } from './rules/names.ts';

/** The tallies that make one fact. */
export interface Cause {
  /** The most telling first. */
  tallies: Tally[];
  lead: Tally;
  count: number;
  longestSeconds?: number;
  firstStamp?: Stamp;
  lastStamp?: Stamp;
  last: Omit<Quote, 'text'>;
  quotes: Quote[];
  /** By kind, the most frequent first. */
  names: Map<NameKind, string[]>;
}

/** Troubles that are one measurement together. Each of the others is a fact by itself. */
const MEASURED_TOGETHER: readonly (readonly Trouble[])[] = [
  ['etcd-timeout', 'etcd-delay', 'slow-disk'],
  ['quota-full', 'quota-alarm', 'disk-full'],
  ['throttled', 'queue-wait'],
  ['lease-wait', 'client-wait'],
  ['webhook-timeout', 'webhook-delay'],
  ['watch-reset', 'watch-closed', 'stream-reset', 'watch-silent', 'watch-broken'],
];

const doubtOf = ({ confidence }: Tally): number => [undefined, 'likely', 'guess'].indexOf(confidence);
const familyOf = ({ trouble }: Tally): Trouble =>
  MEASURED_TOGETHER.find((one) => one.includes(trouble))?.[0] ?? trouble;

/** The sure and the frequent first. */
export function causesOf(tallies: readonly Tally[]): Cause[] {
  const groups = [...groupBy(tallies, (tally) => `${familyOf(tally)} ${tally.confidence === 'guess'}`).values()];
  const byKind = groupBy(tallies, ({ trouble }) => kindOf(trouble));
  const causes = groups.flatMap(bySubject).map((own) => {
    const { trouble } = own[0] as Tally;
    // Where a kind has one subject, what any of its lines names holds for all.
    return merge(own, COUNTED_BY[trouble] ? own : (byKind.get(kindOf(trouble)) ?? own));
  });
  return causes.sort((a, b) => doubtOf(a.lead) - doubtOf(b.lead) || b.count - a.count);
}

/** Lines that name nobody are taken to be about the subject that other lines name. */
function bySubject(tallies: Tally[]): Tally[][] {
  const named = groupBy(
    tallies.filter(({ subject }) => subject !== null),
    ({ subject }) => subject,
  );
  return named.size > 1 ? [...named.values()] : [tallies];
}

function merge(own: readonly Tally[], naming: readonly Tally[]): Cause {
  const tallies = own.toSorted((a, b) => doubtOf(a) - doubtOf(b) || a.rank - b.rank);
  const [longest] = compact(tallies.map((one) => one.longest)).sort((a, b) => b.seconds - a.seconds);
  const stamps = compact(tallies.flatMap((one) => [one.firstStamp, one.lastStamp])).sort((a, b) => a.ms - b.ms);
  const inTurns = Array.from({ length: QUOTES }, (_, place) => tallies.map((one) => one.quotes[place])).flat();
  const quotes = distinct(compact([inTurns[0], longest?.quote, ...inTurns]), ({ file, line }) => `${file}:${line}`);
  return {
    tallies,
    lead: tallies[0] as Tally,
    count: sum(tallies, ({ count }) => count),
    longestSeconds: longest?.seconds,
    firstStamp: stamps.at(0),
    lastStamp: stamps.at(-1),
    last: compact(tallies.map(({ last }) => last)).reduce((a, b) => (b.line > a.line ? b : a)),
    quotes: quotes.slice(0, QUOTES).sort((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line),
    names: mergeNames(naming),
  };
}

/** The first quote with each key. */
export function distinct(quotes: readonly Quote[], keyOf: (quote: Quote) => string): Quote[] {
  return [...groupBy(quotes, keyOf).values()].map(([first]) => first as Quote);
}

function mergeNames(tallies: readonly Tally[]): Map<NameKind, string[]> {
  const seen = groupBy(
    tallies.flatMap(({ names }) => names),
    ({ kind }) => kind,
  );
  const commonestFirst = (kind: NameKind): string[] =>
    ranked(
      seen.get(kind) ?? [],
      ({ name }) => name,
      ({ count }) => count,
    ).map(([name]) => name);
  return new Map(NAME_KINDS.filter((kind) => seen.has(kind)).map((kind) => [kind, commonestFirst(kind)]));
}

/** The most that are counted within so many minutes. Those without a time are all within one. */
export function mostWithin(
  length: number,
  tallies: readonly Tally[],
  countIn: (minute: Minute) => number = ({ count }) => count,
): number {
  const counts = tallies.flatMap(({ minutes }) => minutes.map((one) => ({ at: one.fromMs ?? 0, count: countIn(one) })));
  return most(counts, (first) =>
    sum(counts, ({ at, count }) => (at >= first.at && at < first.at + length * 60_000 ? count : 0)),
  );
}
