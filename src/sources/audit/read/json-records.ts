import { parseJson } from './event.ts';
import { type RecordSink, type SkipReason, takeRecord } from './unwrap.ts';

/** How many levels of brackets are taken off in search of records. It keeps the time linear. */
const MAX_OPENINGS = 8;

/** The first and the last line of an export that has a record on each line. */
const opensList = (text: string): boolean => text.trimEnd().endsWith('[') && !text.includes('auditID');
const closesList = (text: string): boolean => /^[\s,]*(?:\][\s\]},]*)?$/.test(text);

/** Such a line goes on with a document that an earlier one began. */
export const isIndented = (line: string): boolean => /^(?:[\s\]},]|$)/.test(line);

/** The usual case: one record fills the line, perhaps after a prefix. False for any other line. */
export function takeLine(line: string, sink: RecordSink): boolean {
  const start = line.startsWith('"') ? 0 : line.indexOf('{');
  const text = line.slice(start, line.endsWith(',') ? -1 : undefined);
  return start >= 0 && (text.endsWith('}') || text.endsWith('"')) && takeRecord(parseJson(text), sink);
}

/**
 * Reads the JSON that is not a record on a line of its own: documents of any size and layout. One that is too large to
 * parse, or damaged, has its outer brackets taken off, and what they held is read in the same way.
 */
export class JsonRecords {
  private held = '';
  /** These two are of the current document. */
  private records = 0;
  private losses: SkipReason[] = [];

  constructor(
    private readonly sink: RecordSink,
    private readonly maxRecordLength: number,
  ) {}

  line(line: string): void {
    if (!isIndented(line)) this.end();
    // A server that crashed in mid-line writes its next event on the same line.
    const start = line.lastIndexOf('{"kind":"Event"');
    const isAppended = start > 0 && this.held === '' && parseJson(line.slice(start)) !== undefined;
    if (isAppended) {
      this.piece(line.slice(0, start));
      this.end();
    }
    this.piece(`${isAppended ? line.slice(start) : line}\n`);
  }

  /** Any part of a line. */
  piece(text: string): void {
    this.held += text;
    if (this.held.length > 2 * this.maxRecordLength) this.held = this.read(this.held, 0, true);
  }

  /** Ends the current document. One without any record counts as one loss. */
  end(): void {
    const { held } = this;
    if (held === '' && this.records + this.losses.length === 0) return;
    this.read(held, 0, false);
    const isLayout = this.losses[0] !== 'oversized' && (closesList(held) || opensList(held));
    if (this.records === 0) this.losses = isLayout ? [] : [this.losses[0] ?? 'torn'];
    for (const reason of this.losses) this.sink.skip(reason);
    this.held = '';
    this.records = 0;
    this.losses = [];
  }

  /** Takes the records in a text. Where more is to come, it gives back the start of an unfinished one. */
  private read(text: string, openings: number, hasMore: boolean): string {
    const { values, rest } = splitValues(text);
    for (const value of values) {
      const parsed = value.length > this.maxRecordLength ? undefined : parseJson(value);
      if (parsed === undefined) this.open(value, openings, false);
      else if (takeRecord(parsed, this.sink)) this.records += 1;
    }
    if (hasMore && rest.length <= this.maxRecordLength) return rest;
    // Of a text that is too long to keep, only its quote matters to what follows.
    if (rest.startsWith('"')) return '"';
    return rest && this.open(rest, openings, hasMore);
  }

  /** A value in which no record is found is one loss, whatever it holds. */
  private open(value: string, openings: number, hasMore: boolean): string {
    const recordsBefore = this.records;
    const lossesBefore = this.losses.length;
    const rest = openings < MAX_OPENINGS ? this.read(value.slice(1), openings + 1, hasMore) : '';
    if (this.records === recordsBefore) {
      this.losses.length = lossesBefore;
      this.losses.push(value.length > this.maxRecordLength ? 'oversized' : 'torn');
    }
    return rest;
  }
}

/** The outermost objects and arrays of a text, and its end where that is inside one, or inside a string. */
function splitValues(text: string): { values: string[]; rest: string } {
  const values: string[] = [];
  let depth = 0;
  let start = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at += 1) {
    const character = text[at];
    if (isInString) {
      if (character === '\\') at += 1;
      // No string spans lines, so a lost quote spoils one line only.
      else if (character === '"' || character === '\n') isInString = false;
      continue;
    }
    if (depth === 0) start = at;
    if (character === '"') isInString = true;
    else if (character === '{' || character === '[') depth += 1;
    else if ((character === '}' || character === ']') && depth > 0) {
      depth -= 1;
      if (depth === 0) values.push(text.slice(start, at + 1));
    }
  }
  return { values, rest: depth > 0 || isInString ? text.slice(start) : '' };
}
