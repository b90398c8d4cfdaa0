export { formatAge, formatMs, formatSeconds } from './durations.ts';

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** "1 Job", "1,200 Jobs". */
export function plural(count: number, one: string, many: string = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  let value = bytes;
  let unit = 0;
  while (value >= 999.5 && unit < units.length - 1) {
    value /= 1000;
    unit += 1;
  }
  return `${unit === 0 || value >= 100 ? Math.round(value) : value.toFixed(1)} ${units[unit]}`;
}

/** "a, b and c", or "a, b, c and 4 more" past `most`. */
export function formatList(items: readonly string[], most: number = Number.POSITIVE_INFINITY): string {
  const shown = items.length > most ? [...items.slice(0, most), `${formatCount(items.length - most)} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

/** "0", "0.3", "18", "1,200". */
export function formatRate(perSecond: number): string {
  if (perSecond > 0 && perSecond < 0.05) return '<0.1';
  return perSecond < 9.95 ? String(Number(perSecond.toFixed(1))) : formatCount(perSecond);
}

export function formatShare(part: number, whole: number): string {
  return `${Math.round((100 * part) / whole)}%`;
}

/** To two decimals, as figures are stored. */
export function rounded(value: number): number {
  return Math.round(value * 100) / 100;
}

export function tenths(value: number): number {
  return Math.round(value * 10) / 10;
}

export function toMs(seconds: number | null): number | null {
  return seconds === null ? null : rounded(seconds * 1000);
}

/** "a/b", or "b" for an object that has no namespace. */
export function pathOf({ namespace, name }: { namespace?: string | null; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}
