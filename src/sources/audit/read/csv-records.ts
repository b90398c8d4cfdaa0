import { finished } from 'node:stream/promises';
import { type Parser, parse } from 'csv-parse';
import { parse as parseSync } from 'csv-parse/sync';
import { StartError } from '../../../errors.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import { parseTime } from '../../../text/timestamps.ts';
import { MAX_LINE_BYTES } from '../../input/line-splitter.ts';
import type { Fields } from './event.ts';
import { AKS_COLUMNS } from './native.ts';
import { type RecordSink, takeRecord } from './unwrap.ts';

const SEPARATORS = [',', ';', '\t'];
/** A column that only an audit export has, or one that holds each event whole. */
const KNOWN_COLUMN = /(?:^|\.)(?:auditID|protoPayload\.methodName|@?message|log_s)$/i;
const TIME_COLUMN = /^(?:RequestReceivedTime|requestReceivedTimestamp|timestamp)$/;
const LENIENT = { ltrim: true, relax_quotes: true, relax_column_count: true, skip_records_with_error: true };

/** Reads a table with an event in each row: in one cell, or a column for each field. */
export class CsvRecords {
  private readonly parser: Parser;

  /** Undefined for a line that heads no such table. */
  static under(header: string, sink: RecordSink): CsvRecords | undefined {
    for (const delimiter of SEPARATORS) {
      const [titles = []] = parseSync(header, { ...LENIENT, delimiter });
      if (!columnsOf(titles).some((column) => KNOWN_COLUMN.test(column))) continue;
      if (titles.some((title) => /Time \[Local/i.test(title)))
        throw new StartError('This export has local times and does not say of which zone.', 'Export it again in UTC.');
      return new CsvRecords(titles, delimiter, sink);
    }
    return undefined;
  }

  private constructor(titles: readonly string[], delimiter: string, sink: RecordSink) {
    const columns = columnsOf(titles);
    const timeColumn = columns.findIndex((column) => TIME_COLUMN.test(column));
    const takeRow = (cells: string[]): null => {
      // Exports that were joined repeat their header.
      if (cells.every((cell, column) => cell === '' || cell === titles[column])) return null;
      refuseLocalDate(cells[timeColumn] ?? '');
      if (cells.length < columns.length || !takeRecord(recordOf(columns, cells), sink)) sink.skip('torn');
      return null;
    };
    this.parser = parse({ ...LENIENT, delimiter, max_record_size: MAX_LINE_BYTES, on_record: takeRow });
    this.parser
      .on('skip', () => sink.skip('torn'))
      .on('error', () => undefined)
      .resume();
  }

  line(line: string): void {
    this.parser.write(`${line}\n`);
  }

  end(): Promise<void> {
    return finished(this.parser.end());
  }
}

/** Without the zone that the Azure portal adds, and with AKSAudit's names however a spreadsheet has spelt them. */
function columnsOf(titles: readonly string[]): string[] {
  const names = titles.map((title) => title.trim().replace(/ \[[^[]*\]$/, ''));
  const bare = (name: string): string => name.toLowerCase().replace(/[ _-]/g, '');
  const inAks = names.map((name) => Object.values(AKS_COLUMNS).find((column) => bare(column) === bare(name)) ?? name);
  return inAks.includes(AKS_COLUMNS.requestReceivedTimestamp) ? inAks : names;
}

function recordOf(columns: readonly string[], cells: readonly string[]): Fields {
  const record = Object.create(null);
  for (const [index, column] of columns.entries()) {
    if (!cells[index]) continue;
    // `user.username` is nested, and the dots in an annotation's name are not.
    const path = column.replaceAll('"', '').split(/(?<!\b(?:annotations|labels)\..*)\./);
    const name = path.pop() ?? '';
    let parent = record;
    for (const field of path) {
      if (typeof parent[field] !== 'object') parent[field] = Object.create(null);
      parent = parent[field];
    }
    parent[name] = cells[index];
  }
  return record;
}

function refuseLocalDate(cell: string): void {
  if (!/^\d\d?[./-]\d\d?[./-]\d\d/.test(cell) || !Number.isNaN(parseTime(cell))) return;
  throw new StartError(
    `Cannot tell the day from the month in the time "${quoteBriefly(cell, 40)}".`,
    'Export the log again as JSON, or with times such as 2026-01-05T10:00:00Z.',
  );
}
