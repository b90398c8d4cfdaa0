import { parseISO } from 'date-fns/parseISO';
import { StartError } from '../errors.ts';
import { parseDuration } from './durations.ts';

/** As the Azure portal writes it in English: `1/5/2026, 3:04:05.678 PM`. */
const AMERICAN = /^\d\d?\/\d\d?\/\d{4},? [\d:]+\s[AP]M$/;

const AS_KUBERNETES_WRITES = /^\d{4}-\d\d-\d\dT\d\d:\d\d:[0-5]\d\.\d{6}Z$/;

const minutes = new Map<string, number>();
let lastMinute = '';
let lastMinuteMicros = Number.NaN;

/** `parseTime` for `2026-01-05T10:00`. Nearly every time in a log is in the same minute as the one before it. */
function parseMinute(text: string): number {
  if (text !== lastMinute) {
    if (minutes.size > 1000) minutes.clear();
    lastMinute = text;
    lastMinuteMicros = minutes.get(text) ?? parseTime(text);
    // A copy, since the text may be a slice of a large block.
    if (!minutes.has(text)) minutes.set([...text].join(''), lastMinuteMicros);
  }
  return lastMinuteMicros;
}

/** Microseconds since 1970, or NaN. A time without a zone is in UTC. */
export function parseTime(text: string): number {
  if (AS_KUBERNETES_WRITES.test(text))
    return parseMinute(text.slice(0, 16)) + Math.round(Number(text.slice(17, -1)) * 1e6);
  // Dates hold only milliseconds, so the fraction is added apart.
  const [part = '', fraction = ''] = /(?<=:\d\d:\d\d)[.,](\d+)/.exec(text) ?? [];
  const whole = text
    .replace(part, '')
    .toUpperCase()
    .replace(/ ?UTC$/, '')
    .replace(/ (?=[Z+-])/, '');
  const zoned = /:.*[Z+-]/.test(whole) ? whole : `${whole}${whole.includes(':') ? '' : 'T00'}Z`;
  const micros = Number(fraction.padEnd(6, '0').slice(0, 6));
  if (AMERICAN.test(whole)) return Date.parse(`${whole} UTC`) * 1000 + micros;
  return /^\d{4}-\d\d-\d\d/.test(whole) ? parseISO(zoned).getTime() * 1000 + micros : Number.NaN;
}

/** Go writes the year 1 for a time that was never set. */
export function isPlausible(micros: number): boolean {
  return micros > 0 && micros <= Number.MAX_SAFE_INTEGER;
}

export function elapsed(receivedAt: number, stageAt: number): number | null {
  return isPlausible(stageAt) ? Math.max(0, stageAt - receivedAt) : null;
}

export function isoTime(micros: number): string {
  return new Date(Math.floor(micros / 1000)).toISOString();
}

/** `isoTime` to the second: "2026-01-05T10:00:00Z". */
export function utcTime(ms: number): string {
  return isoTime(ms * 1000).replace(/\.\d+Z$/, 'Z');
}

/** A time, in UTC unless it names a zone, or a duration back from now, as in `kubectl logs --since`. */
export function parseMoment(text: string, now: number = Date.now()): number {
  if (/^\d[\d.hdms]*[hdms]$/.test(text)) return Math.max(0, Math.round((now - parseDuration(text) * 1000) * 1000));
  const time = parseTime(text.trim());
  if (!Number.isNaN(time)) return time;
  throw new StartError('Give a time such as 2026-01-05T10:00:00Z, or a duration back from now such as 90m.');
}
