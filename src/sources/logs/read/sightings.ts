import { compact } from '../../../collections.ts';
import { durationSeconds } from '../../../text/durations.ts';
import { kindOf } from '../../../troubles/troubles.ts';
import { type Call, DURATION, firstMatch, type Match, regex, type Wording } from '../../../troubles/wording.ts';
import { callOf, OPENINGS, WATCH_START } from '../rules/calls.ts';
import { RULES } from '../rules/list.ts';
import { NEIGHBOURS } from '../rules/neighbours.ts';
import { type Stamp, stampIn } from './clock.ts';
import { Entries, type Entry, HEADER } from './entries.ts';
import type { Page } from './pages.ts';
import { Prefilter } from './prefilter.ts';

/** What a wording says. It is plain data, which a worker can send. */
export type Meaning = Omit<Wording, 'pattern' | 'during'>;

/** One occurrence of a trouble. */
export interface Sighting extends Omit<Match, 'wording'> {
  wording: Meaning;
  /** What the match was found in. */
  text: string;
  line: number;
  /** The place of its rule among all. */
  rank: number;
  pod?: string;
  stamp?: Stamp;
  /** For a watch: how long it had lasted, in seconds. */
  lifetime?: number;
}

/** A match in a part of an entry, which begins `from` characters into it. */
type Found = Match & { text: string; from: number; isRejoined?: boolean };

const NEIGHBOURING_ENTRIES = 4;
/** A longer entry is read in overlapping parts. */
const PART = { length: 12_000, step: 8000 };
const HEADER_LENGTH = 64;
const SAMPLE_BYTES = 128 * 1024;
/** Where another entry begins, in lines that were run together or have a prefix that is not known. */
const INNER_HEADER =
  / (?=[IWEF]\d{4} \d\d:\d\d:\d\d|\[\d{4}-\d\d-\d\d[ T]\d\d:|\d{4}-\d\d-\d\d[ T][\d:.,Z]{8,20} [A-Z]{4})/;
const TIME_FIELD = /\b(?:ts|time|timestamp|date|T)"?[:=] ?"?([\d/.:, TZe+-]{10,36})/;
const STATED_LIFETIME = regex`(?:real|lasted|(?:closed|ended|failed|died) after) ${DURATION}`;
/** Calls that say too little to rule out one that began on an earlier line. */
const VAGUE_CALLS: readonly Call[] = ['unknown', 'kubernetes', 'api'];

const RANKED_RULES = RULES.map((wording, rank) => ({ pattern: wording.pattern, wording, rank }));
const RANKS = new Map(RULES.map(({ pattern }, rank) => [pattern, rank]));
const UNTUNED = new Prefilter(RANKED_RULES, Buffer.alloc(0));

/** Finds the troubles in the pages of a log. */
export class Finder {
  private prefilter = UNTUNED;

  /** `near` is a date close to those of the page, for times without a year. */
  sightingsIn(page: Page, near: number): Sighting[] {
    const { isPaste } = page.place;
    if (this.prefilter === UNTUNED && !isPaste)
      this.prefilter = new Prefilter(RANKED_RULES, page.bytes.subarray(0, SAMPLE_BYTES));
    const entries = new Entries(page.bytes, isPaste);
    const sightings: Sighting[] = [];
    for (const entry of this.entriesToRead(page, entries)) {
      for (const found of this.matchesIn(entry, entries)) {
        const { wording, groups, text, start, end } = amongNeighbours(found, entry, entries);
        const { trouble, says, confidence, caveat } = wording;
        if (trouble === 'unrelated') continue;
        const stamp = stampOf(text, entry, near);
        sightings.push({
          wording: { trouble, says, confidence, caveat },
          groups,
          text,
          start,
          end,
          line: page.lineAt(entry.start) + entries.lineWithin(entry, found.from + start, found.isRejoined),
          rank: RANKS.get(wording.pattern) ?? 0,
          pod: entry.lines[0]?.pod,
          stamp,
          lifetime: kindOf(trouble) === 'watches-cut' ? lifetimeOf(found, stamp, entry, entries) : undefined,
        });
      }
    }
    return sightings;
  }

  /** Those that the prefilter picks. In a paste, all: wrapping may have cut the phrases that it looks for. */
  private entriesToRead({ bytes, place: { from, to, isPaste } }: Page, entries: Entries): Entry[] {
    const picked: Entry[] = [];
    if (isPaste) {
      for (let entry = entries.at(0); entry; entry = entries.at(entry.end)) picked.push(entry);
      return picked;
    }
    let readUpTo = 0;
    this.prefilter.search(bytes.subarray(from), ({ wording }, at) => {
      const entry = wording.trouble !== 'unrelated' && from + at >= readUpTo && entries.at(from + at);
      if (!entry) return;
      readUpTo = entry.end;
      if (entry.start >= from && entry.start < to) picked.push(entry);
    });
    return picked;
  }

  private matchesIn(entry: Entry, entries: Entries): Found[] {
    const inText = (whole: string): Found[] =>
      partsOf(whole).flatMap(({ text, from }) => {
        const match = this.matchIn(text, () => [text, ...readingsBeside(entry, 'before', entries)]);
        return match ? { ...match, text, from } : [];
      });
    const rejoined = entries.rejoined(entry) ?? entry.text;
    const ofRejoined = rejoined === entry.text ? [] : inText(rejoined).map((one) => ({ ...one, isRejoined: true }));
    const found = ofRejoined.length > 0 ? ofRejoined : inText(entry.text);
    return found.length === 1 && entry.lines.length > 1
      ? [...found, ...this.otherMatches(entry, found[0] as Found)]
      : found;
  }

  private matchIn(text: string, recentTexts: () => string[]): Match | undefined {
    const wordings = this.candidatesFor(text);
    let call: Call | undefined;
    const match = firstMatch(wordings, text, () => (call ??= callOf(text)));
    if (match || !call || !VAGUE_CALLS.includes(call)) return match;
    const openings = OPENINGS.filter((opening) => wordings.some(({ during }) => during?.includes(opening.call)));
    for (const recent of openings.length > 0 ? recentTexts() : []) {
      const opening = openings.find(({ pattern }) => pattern.test(recent));
      if (!opening) continue;
      // An API call's other errors say for themselves where they went.
      const own = wordings.filter(({ during }) => opening.call === 'lease' || !during?.includes('api'));
      const later = firstMatch(own, text, () => opening.call);
      if (opening.call === 'lease' && later?.wording.trouble !== 'lease-lost') continue;
      const confidence = later?.wording.confidence ?? opening.confidence;
      return later && { ...later, wording: { ...later.wording, confidence } };
    }
    return undefined;
  }

  /** Lines without a header may be separate messages. Each counts too, if by itself it surely shows another trouble. */
  private otherMatches({ lines }: Entry, first: Found): Found[] {
    const kinds = new Set([kindOf(first.wording.trouble), 'lookalike', 'milestone']);
    const others: Found[] = [];
    let from = 0;
    for (const { text } of lines) {
      const isApart = from + text.length < first.from + first.start || from > first.from + first.end;
      const match = isApart && firstMatch(this.candidatesFor(text), text.slice(0, PART.length), () => 'unknown');
      if (match && !match.wording.confidence && !kinds.has(kindOf(match.wording.trouble))) {
        kinds.add(kindOf(match.wording.trouble));
        others.push({ ...match, text, from });
      }
      from += text ? text.length + 1 : 0;
    }
    return others;
  }

  /** The rules whose phrases a text has, in their order. */
  private candidatesFor(text: string): Wording[] {
    const rules = new Set<(typeof RANKED_RULES)[number]>();
    this.prefilter.search(Buffer.from(text), (rule) => rules.add(rule));
    return [...rules].sort((a, b) => a.rank - b.rank).map(({ wording }) => wording);
  }
}

/** The texts of the entries on one side, the nearest first, in each way that they can be read. */
function readingsBeside(entry: Entry, side: 'before' | 'after', entries: Entries): string[] {
  const texts = entries.beside(entry, side, NEIGHBOURING_ENTRIES).flatMap((one) => [one.text, entries.rejoined(one)]);
  return compact(texts).map((text) => text.slice(0, PART.length));
}

function partsOf(whole: string): { text: string; from: number }[] {
  const parts = [];
  let from = 0;
  for (const piece of whole.split(INNER_HEADER)) {
    for (let at = 0; at === 0 || at + PART.length - PART.step < piece.length; at += PART.step)
      parts.push({ text: piece.slice(at, at + PART.length), from: from + at });
    from += piece.length + 1;
  }
  return parts;
}

/** The match as the lines around it make it. */
function amongNeighbours(found: Found, entry: Entry, entries: Entries): Found {
  for (const { side, pattern, troubles, become, says, confidence } of NEIGHBOURS) {
    if (!troubles.includes(found.wording.trouble)) continue;
    const own = side === 'before' ? found.text.slice(0, found.start) : found.text.slice(found.end);
    const others = readingsBeside(entry, side, entries);
    const near = pattern.exec([own, ...others].join('\n'));
    if (!near) continue;
    return {
      ...found,
      wording: { pattern: found.wording.pattern, trouble: become, says, confidence },
      groups: { ...found.groups, ...near.groups },
    };
  }
  return found;
}

/** The program's own stamp comes before a collector's. */
export function stampOf(text: string, { lines: [first] }: Pick<Entry, 'lines'>, near: number): Stamp | undefined {
  const field = /^(?:\{|\w{1,9}=)/.test(text) ? TIME_FIELD.exec(text)?.[1] : undefined;
  const header = HEADER.test(text) ? text.slice(0, HEADER_LENGTH) : '';
  return stampIn(field ?? header, near) ?? stampIn(first?.time ?? '', near);
}

/** How long a watch had lasted, where the log says so or shows its start. */
function lifetimeOf(
  { text, end }: Found,
  stamp: Stamp | undefined,
  entry: Entry,
  entries: Entries,
): number | undefined {
  const stated = STATED_LIFETIME.exec(text.slice(end, end + 120))?.groups?.duration;
  if (stated) return durationSeconds(stated);
  if (!stamp) return undefined;
  const start = entries.beside(entry, 'before', NEIGHBOURING_ENTRIES).find((one) => WATCH_START.test(one.text));
  const began = start && stampOf(start.text, start, stamp.ms);
  return began && began.ms < stamp.ms ? (stamp.ms - began.ms) / 1000 : undefined;
}
