import { most } from '../../../collections.ts';
import { anyOf } from '../../../troubles/wording.ts';
import { stampIn } from './clock.ts';
import { type Line, parseLine, plainText } from './line.ts';

/** One message of a log: a line with its stack trace, or with the lines that it was wrapped into. */
export interface Entry {
  lines: Line[];
  /** Its lines joined by spaces. */
  text: string;
  /** Its bytes in the page. */
  start: number;
  end: number;
}

const HEADER_PARTS = [
  // A time, after a date or a level.
  /[[<]?(?:[A-Za-z]{1,9}[ ,[:=]{0,2}"?)?(?:[\d/.-]{1,10}[T _])?\d\d:\d\d:\d\d(?![\d.]{0,7}\))/,
  /\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)[\]: ]|(?:info|warn|fail|crit|dbug): [A-Z]|level=[a-z]/,
  /1\.\d{9,17}e\+09|\[ ?\d{1,9}\.\d{6}\]|\{"(?:level|L|ts|@?time|severity|type|log)/,
  // A prompt, kubectl's error, and an Event.
  /\$ [a-z]|Error from server|(?:Normal|Warning) [A-Z][a-z]/,
];
export const HEADER: RegExp = new RegExp(`^(?:${anyOf(...HEADER_PARTS).source})`);
const TRACE_LINE =
  /^(?:\s|Trace(?:back|\[)|Caused by|During handling|The above exception|Reason:|HTTP response|goroutine |[\w.$]{0,200}(?:Error|Exception)\b|$)/;
/** JSON logging has the time in a field, so the message begins with the trace. */
const NEW_TRACE = /^Trace\[\d{1,12}\]: "/;

const LF = 0x0a;
const MOST_LINES = 300;
/** Lines that begin alike for so long are one message that was logged again. */
const SAME_BEGINNING = 12;
/** A collector stamps the lines of one message within this time. */
const SAME_MESSAGE_MS = 2000;
const WRAP_WIDTHS = { least: 40, most: 250 };

/** Groups a page's lines into entries, parsing only those that are asked about. */
export class Entries {
  private readonly lines = new Map<number, Line>();
  private readonly byLineStart = new Map<number, Entry>();
  /** In a paste, the width at which a terminal may have cut its lines, and the indent that all have. */
  private readonly wrap: { width: number; indent: number } | undefined;

  /** A paste is a whole small file. */
  constructor(
    private readonly page: Buffer,
    private readonly isPaste: boolean,
  ) {
    if (isPaste) this.wrap = this.findWrap();
  }

  /** The entry that holds a byte. */
  at(offset: number): Entry | undefined {
    if (offset < 0 || offset >= this.page.length) return undefined;
    const lineStart = this.startOfLine(offset);
    let start = lineStart;
    for (let back = 0; back < MOST_LINES && start > 0 && !this.byLineStart.has(lineStart); back += 1) {
      if (this.opensEntry(start) || this.byLineStart.has(this.startOfLine(start - 1))) break;
      start = this.startOfLine(start - 1);
    }
    while (!this.byLineStart.has(lineStart)) start = this.readEntry(start).end;
    return this.byLineStart.get(lineStart);
  }

  /** Up to so many entries on one side, the nearest first. */
  beside(entry: Entry, side: 'before' | 'after', count: number): Entry[] {
    const next = count > 0 ? this.at(side === 'before' ? entry.start - 1 : entry.end) : undefined;
    return next ? [next, ...this.beside(next, side, count - 1)] : [];
  }

  /** The entry's text with its full lines joined to the next without a space, where they seem cut inside words. */
  rejoined({ lines }: Entry): string | undefined {
    if (!this.wrap) return undefined;
    const { width, indent } = this.wrap;
    const pieces = lines.map(
      (line, index) => line.message.slice(index > 0 ? indent : 0) + (line.width === width ? '' : ' '),
    );
    return plainText(pieces.join(''));
  }

  /** Which of an entry's lines holds a place in its text. */
  lineWithin({ lines }: Entry, position: number, isRejoined: boolean = false): number {
    let end = 0;
    for (const [index, { text, width }] of lines.entries()) {
      const hasSpace = text !== '' && !(isRejoined && width === this.wrap?.width);
      end += text.length + Number(hasSpace);
      if (end > position) return index;
    }
    return lines.length - 1;
  }

  private readEntry(start: number): Entry {
    const first = this.lineAt(start);
    const entry = { lines: [first], text: first.text, start, end: this.endOfLine(start) };
    this.byLineStart.set(start, entry);
    // In a long log without headers, each line is a message.
    const mayBeWrapped = this.isPaste || this.opensEntry(start);
    while (entry.end < this.page.length && entry.lines.length < MOST_LINES && !this.byLineStart.has(entry.end)) {
      const line = this.lineAt(entry.end);
      const goesOn = TRACE_LINE.test(line.message) || (mayBeWrapped && !beginAlike(first, line));
      if (!goesOn || this.opensEntry(entry.end)) break;
      this.byLineStart.set(entry.end, entry);
      entry.lines.push(line);
      if (line.text) entry.text += ` ${line.text}`;
      entry.end = this.endOfLine(entry.end);
    }
    return entry;
  }

  private opensEntry(start: number): boolean {
    const line = this.lineAt(start);
    if (start === 0 || HEADER.test(line.text)) return true;
    const previous = this.lineAt(this.startOfLine(start - 1));
    if (line.program !== '' && line.program !== previous.program) return true;
    if (TRACE_LINE.test(line.message)) return line.time !== undefined && NEW_TRACE.test(line.message);
    const pauseMs = (stampIn(line.time ?? '', 0)?.ms ?? 0) - (stampIn(previous.time ?? '', 0)?.ms ?? 0);
    return pauseMs > (line.isRecord ? 0 : SAME_MESSAGE_MS) || beginAlike(previous, line);
  }

  /** A terminal fills every line that it cuts, so those are the longest. */
  private findWrap(): Entries['wrap'] {
    const lines: Line[] = [];
    for (let start = 0; start < this.page.length; start = this.endOfLine(start)) lines.push(this.lineAt(start));
    const width = most(lines, (line) => line.width);
    if (width < WRAP_WIDTHS.least || width > WRAP_WIDTHS.most) return undefined;
    const indent = width - most(lines, ({ message, text }) => (text ? width - message.search(/\S/) : 0));
    return { width, indent };
  }

  private lineAt(start: number): Line {
    const line = this.lines.get(start) ?? parseLine(this.page.toString('utf8', start, this.endOfLine(start) - 1));
    this.lines.set(start, line);
    return line;
  }

  private startOfLine(offset: number): number {
    return offset === 0 ? 0 : this.page.lastIndexOf(LF, offset - 1) + 1;
  }

  private endOfLine(start: number): number {
    return this.page.indexOf(LF, start) + 1;
  }
}

function beginAlike(one: Line, other: Line): boolean {
  return other.text.length >= SAME_BEGINNING && one.text.startsWith(other.text.slice(0, SAME_BEGINNING));
}
