const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const DAY_MS = 86_400_000;
const YEAR_MS = 365.25 * DAY_MS;

const TIME =
  /([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:[.,](\d{1,9}))?(?:(Z| ?(?:UTC|GMT)(?![+-]))| ?([+-])(0\d|1[0-4]):?(00|30|45))?/;
const EPOCH = /^(?:1\.\d{9,17}e\+(?:0?9|12)|[12]\d{9}(?:\.\d{1,9}|(?:\d{3}|\d{6})(?:\.\d{1,9})?)?)(?![\d.])/;
/** Each ends where the time begins. */
const DATES = [
  /(?:(?<year>20\d\d)[-/.]|\d\d[-/.]|[IWEF])(?<month>0[1-9]|1[0-2])[-/.]?(?<day>[0-3]\d)[T _-]$/,
  /(?<day>[0-3]\d)[-/ ](?<name>[A-Z][a-z]{2})[-/ ](?<year>20\d\d)[ :]$/,
  /(?<name>[A-Z][a-z]{2}) {1,2}(?<day>[0-3]?\d)(?:,? (?<year>20\d\d))? $/,
];
const FULL_DATE = /\b20\d\d-[01]\d-[0-3]\d(?=[T ]\d\d:)|\b[0-3]\d-[A-Z][a-z]{2}-20\d\d(?= \d\d:)/;

export interface Stamp {
  /** Since 1970, in UTC. A time without a zone is taken as it is written. */
  ms: number;
  /** How far its zone is ahead of UTC, where the log says. */
  offsetMs: number | null;
  /** False for a time of day alone. */
  hasDate: boolean;
}

/** The first date with a year that a text has, in milliseconds. */
export function dateIn(text: string): number | undefined {
  return Date.parse(`${FULL_DATE.exec(text)?.[0]} 00:00 UTC`) || undefined;
}

/** The date in the middle of the year before a file was last written, which is when its lines are from. */
export const middleOfYearBefore = (ms: number): number => ms + DAY_MS - YEAR_MS / 2;

/** The same day and time, in the year that brings it closest to another. */
export function inYearNear(ms: number, near: number): number {
  const date = new Date(ms);
  return date.setUTCFullYear(date.getUTCFullYear() + Math.round((near - ms) / YEAR_MS));
}

/** The first timestamp in a text. One without a year gets that which brings it closest to `near`. */
export function stampIn(text: string, near: number): Stamp | undefined {
  const time = TIME.exec(text);
  if (!time) return epochIn(text);
  const [, hours, minutes, seconds, fraction = '0', utc, sign, zoneHours, zoneMinutes] = time;
  const inDay = 1000 * (Number(hours) * 3600 + Number(minutes) * 60 + Number(`${seconds}.${fraction}`));
  const before = text.slice(Math.max(0, time.index - 16), time.index);
  for (const pattern of DATES) {
    const { year, month, name = '', day } = pattern.exec(before)?.groups ?? {};
    const monthIndex = month ? Number(month) - 1 : MONTHS.indexOf(name);
    if (monthIndex < 0) continue;
    // 2000 is a leap year, so every date has its place in it.
    const midnight = Date.UTC(Number(year ?? 2000), monthIndex, Number(day));
    const zoneMs = sign ? Number(`${sign}1`) * 60_000 * (Number(zoneHours) * 60 + Number(zoneMinutes)) : null;
    const ms = (year ? midnight : inYearNear(midnight, near)) + inDay - (zoneMs ?? 0);
    return { ms, offsetMs: utc ? 0 : zoneMs, hasDate: true };
  }
  return { ms: near - (near % DAY_MS) + inDay, offsetMs: null, hasDate: false };
}

function epochIn(text: string): Stamp | undefined {
  const written = EPOCH.exec(text)?.[0];
  if (written === undefined) return undefined;
  let seconds = Number(written);
  while (seconds > 1e10) seconds /= 1000;
  return { ms: seconds * 1000, offsetMs: 0, hasDate: true };
}

export const asWritten = ({ ms, offsetMs }: Stamp): number => ms + (offsetMs ?? 0);

/** "Feb 17 04:20:11 +02:00", without the date or zone where the log gave none. */
export function formatStamp(stamp: Stamp): string {
  const date = new Date(asWritten(stamp));
  const clock = date.toISOString().slice(11, 19) + formatZone(stamp.offsetMs);
  return stamp.hasDate ? `${MONTHS[date.getUTCMonth()]} ${date.getUTCDate()} ${clock}` : clock;
}

function formatZone(offsetMs: number | null): string {
  if (offsetMs === null) return '';
  if (offsetMs === 0) return ' UTC';
  return ` ${offsetMs < 0 ? '-' : '+'}${new Date(Math.abs(offsetMs)).toISOString().slice(11, 16)}`;
}
