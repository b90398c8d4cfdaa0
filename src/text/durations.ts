import { StartError } from '../errors.ts';
import { formatCount } from './quantities.ts';

const UNIT_SECONDS: Record<string, number> = { ns: 1e-9, us: 1e-6, ms: 1e-3, s: 1, m: 60, h: 3600, d: 86400 };
const MAX_LENGTH = 64;
const MILLISECONDS = /^\d+(?:\.\d+)?ms$/;

/** A duration as Go writes it (`1m4.2s`, `985.3µs`), in seconds. 0 for text that holds none. */
export function durationSeconds(text: string): number {
  if (text.length > MAX_LENGTH) return 0;
  // Most are of this form, and a log may hold millions.
  if (MILLISECONDS.test(text)) return Number.parseFloat(text) * 1e-3;
  let seconds = 0;
  for (const [, amount, unit = ''] of text.toLowerCase().matchAll(/(\d+(?:\.\d+)?)([nuµμm]s|[smhd])/g))
    seconds += Number(amount) * (UNIT_SECONDS[unit.replace(/[µμ]/, 'u')] ?? 0);
  return seconds;
}

/** A duration that the user typed, as kubectl takes it (`90s`, `1h30m`) or in days (`7d`), in seconds. */
export function parseDuration(text: string): number {
  if (text.length > MAX_LENGTH || !/^(?:0|(?:\d+(?:\.\d+)?(?:ms|s|m|h|d))+)$/.test(text))
    throw new StartError('Write a duration with its unit, such as 90s, 1h30m or 7d.');
  return durationSeconds(text);
}

export function durationBetween(least: string, most: string): (text: string) => number {
  return (text) => {
    const seconds = parseDuration(text);
    if (seconds < parseDuration(least) || seconds > parseDuration(most)) {
      throw new StartError(`Give a duration from ${least} to ${most}.`);
    }
    return seconds;
  };
}

/** A measured time: "4 ms", "812 ms", "30.0 s". */
export function formatMs(ms: number): string {
  return Math.round(ms) < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** A limit or a period, in seconds as balancers state them: "2.5 s", "350 s". */
export function formatSeconds(seconds: number): string {
  return `${Number(seconds.toFixed(seconds < 100 ? 1 : 0))} s`;
}

/** An age, in its largest natural unit: "45 s", "12 min", "5 h", "30 d". */
export function formatAge(seconds: number): string {
  if (seconds < 120) return `${Math.max(0, Math.round(seconds))} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.round(seconds / 3600)} h`;
  return `${formatCount(seconds / 86400)} d`;
}
