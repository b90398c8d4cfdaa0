import { sum } from '../../../collections.ts';
import { durationSeconds } from '../../../text/durations.ts';
import { kindOf, NAME_LABELS, type NameKind, type Names } from '../../../troubles/troubles.ts';
import type { Stamp } from '../read/clock.ts';
import type { Meaning, Sighting } from '../read/sightings.ts';
import { detach, NAME_PATTERNS, tidyName } from '../rules/names.ts';
import { excerpt } from './excerpt.ts';
import type { Moment } from './interval.ts';

export const QUOTES = 3;
const MOMENTS = 200;
const MINUTES = 120;
const DURATIONS_A_MINUTE = 100;
const NAMES_OF_A_KIND = 32;
/** Past so many occurrences, only one in `SAMPLED` is searched for names. */
const ALWAYS_NAMED = 500;
const SAMPLED = 61;
/** Quoting is slow, and durations may rise on every line. */
const LONGEST_QUOTED = 200;
/** A client starts its informers together, and several may list one resource. */
const STARTED_TOGETHER_MS = 300;

export interface Quote {
  file: string;
  line: number;
  text: string;
}

/** The occurrences within a minute of the first of them, or all that have no time. */
export interface Minute {
  fromMs: number | null;
  toMs: number;
  count: number;
  /** The sizes that they state, together. */
  bytes: number;
  /** The longest times that they state, in seconds. */
  durations: number[];
}

/** The occurrences of one wording about one subject, in bounded memory. */
export interface Tally extends Meaning {
  /** The place of its rule among all. */
  rank: number;
  subject: string | null;
  count: number;
  /** Calls to a webhook whose failure let the request through. */
  failedOpen: number;
  /** The busiest are kept. */
  minutes: Minute[];
  /** The first occurrences. */
  moments: Moment[];
  quotes: Quote[];
  longest?: { seconds: number; quote: Quote; rises: number };
  firstStamp?: Stamp;
  lastStamp?: Stamp;
  last?: Omit<Quote, 'text'>;
  /** How often each name was seen, in a sample of the occurrences. */
  names: { kind: NameKind; name: string; count: number }[];
}

export const NAME_KINDS = Object.keys(NAME_LABELS) as NameKind[];

export function emptyTally({ wording, rank }: Sighting, subject: string | null): Tally {
  return { ...wording, rank, subject, count: 0, failedOpen: 0, minutes: [], moments: [], quotes: [], names: [] };
}

/** What the match and the rest of its entry name, as written. */
export function namesIn({ wording, groups, text, pod }: Sighting): Names {
  const names: Names = { ...groups };
  for (const pattern of NAME_PATTERNS[kindOf(wording.trouble)] ?? [])
    for (const [kind, name] of Object.entries(pattern.exec(text)?.groups ?? {})) names[kind as NameKind] ??= name;
  names.pod ??= pod;
  return names;
}

export function addTo(tally: Tally, sighting: Sighting, file: string): void {
  const { groups, line, stamp, lifetime } = sighting;
  const sinceLastMs = Math.abs((stamp?.ms ?? Infinity) - (tally.lastStamp?.ms ?? 0));
  if (tally.trouble === 'listed-again' && sinceLastMs < STARTED_TOGETHER_MS) return;

  const seconds = groups.duration === undefined ? undefined : durationSeconds(groups.duration);
  const names = tally.count < ALWAYS_NAMED || tally.count % SAMPLED === 0 ? namesIn(sighting) : {};
  for (const kind of NAME_KINDS) countName(tally, kind, names[kind]);
  addQuote(tally, sighting, file, seconds);
  addToMinute(tally, stamp?.ms ?? null, seconds, Number(groups.bytes ?? 0));
  tally.count += 1;
  tally.last = { file, line };
  if (groups.failedOpen !== undefined) tally.failedOpen += 1;
  if (stamp && stamp.ms < (tally.firstStamp?.ms ?? Infinity)) tally.firstStamp = { ...stamp };
  if (stamp && stamp.ms > (tally.lastStamp?.ms ?? -Infinity)) tally.lastStamp = { ...stamp };
  if (tally.moments.length >= MOMENTS) return;
  const series = detach([file, names.pod, names.resource].join('/'));
  tally.moments.push({ series, time: stamp && stamp.ms / 1000, lifetime });
}

function addQuote(tally: Tally, { text, start, end, line }: Sighting, file: string, seconds: number | undefined): void {
  const quote = (): Quote => ({ file, line, text: excerpt(text.slice(start, end)) });
  if (tally.quotes.length < QUOTES) tally.quotes.push(quote());
  const { longest } = tally;
  if (seconds === undefined || seconds <= (longest?.seconds ?? -1)) return;
  const rises = (longest?.rises ?? 0) + 1;
  tally.longest = { seconds, rises, quote: longest && rises > LONGEST_QUOTED ? longest.quote : quote() };
}

function addToMinute(tally: Tally, ms: number | null, seconds: number | undefined, bytes: number): void {
  const holds = ({ fromMs }: Minute): boolean =>
    fromMs === null || ms === null ? fromMs === ms : ms > fromMs - 1000 && ms <= fromMs + 60_000;
  let minute = tally.minutes.findLast(holds);
  if (!minute) {
    const weight = ({ count, durations }: Minute): number => count + 10 * sum(durations, (one) => one);
    if (tally.minutes.length >= 2 * MINUTES) tally.minutes.sort((a, b) => weight(b) - weight(a)).length = MINUTES;
    minute = { fromMs: ms, toMs: ms ?? 0, count: 0, bytes: 0, durations: [] };
    tally.minutes.push(minute);
  }
  minute.count += 1;
  minute.bytes += bytes;
  minute.toMs = Math.max(minute.toMs, ms ?? 0);
  if (seconds === undefined) return;
  minute.durations.push(seconds);
  if (minute.durations.length >= 2 * DURATIONS_A_MINUTE)
    minute.durations.sort((a, b) => b - a).length = DURATIONS_A_MINUTE;
}

function countName({ names }: Tally, kind: NameKind, written: string | undefined): void {
  if (!written) return;
  const name = tidyName(kind, written);
  const ofKind = names.filter((one) => one.kind === kind);
  const known = ofKind.find((one) => one.name === name);
  if (known) known.count += 1;
  else if (ofKind.length < NAMES_OF_A_KIND) names.push({ kind, name, count: 1 });
}
