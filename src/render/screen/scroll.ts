import { type Entry, firstRowKey, type Page } from './pages/page.ts';
import type { View } from './state.ts';

export type Position = Pick<View, 'cursor' | 'top'>;

/** The part of a page that is in view. */
export interface Viewport {
  top: number;
  /** One past the last entry that is wholly in view. */
  end: number;
  /** The selected entry's place among those that can be selected. */
  rank: number;
  /** The selected entry, unless it has been scrolled out of view. */
  selected: Entry | undefined;
  /** The heading of the rows at the top, which stays in view. */
  heading: string[];
}

function endOfView({ entries }: Page, top: number, height: number): number {
  let used = headingOf(entries[top], height).length;
  let end = top;
  for (let entry = entries[end]; entry; entry = entries[end]) {
    used += entry.lines().length;
    if (used > height && end > top) break;
    end += 1;
  }
  return end;
}

function headingOf(entry: Entry | undefined, height: number): string[] {
  return entry?.heading && entry.heading.length <= height / 3 ? entry.heading : [];
}

/** The earliest top from which the entry at `last` is wholly in view. */
function topEndingAt(page: Page, last: number, height: number): number {
  let top = Math.max(0, last);
  for (let used = page.entries[top]?.lines().length ?? 0; top > 0; top -= 1) {
    used += page.entries[top - 1]?.lines().length ?? 0;
    if (used > height) break;
  }
  while (top < last && endOfView(page, top, height) <= last) top += 1;
  return top;
}

export function rankOf({ ranks, firstRank }: Page, cursor: string = ''): number {
  return ranks.get(cursor) ?? ranks.get(firstRowKey(cursor)) ?? firstRank;
}

export function viewportOf(page: Page, position: Position, height: number): Viewport {
  const { entries } = page;
  const top = Math.max(0, Math.min(position.top, topEndingAt(page, entries.length - 1, height)));
  const end = endOfView(page, top, height);
  const rank = rankOf(page, position.cursor);
  const index = page.selectable[rank] ?? -1;
  const selected = index >= top && index < end ? entries[index] : undefined;
  return { top, end, rank, selected, heading: headingOf(entries[top], height) };
}

/** Selects an entry, and scrolls as little as brings it into view. */
export function select(page: Page, rank: number, top: number, height: number): Position {
  const index = page.selectable[rank];
  if (index === undefined) return { cursor: undefined, top };
  // The text that follows a row, such as a fix's command or a chart's axis, comes into view with it.
  const following = Math.min(page.selectable[rank + 1] ?? page.entries.length, index + 1 + Math.floor(height / 3)) - 1;
  const lowest = topEndingAt(page, following, height);
  return { cursor: page.entries[index]?.key, top: Math.min(index, Math.max(top, lowest)) };
}

/** Moves to the next row, or scrolls by a line where text lies in between or no row is left. */
export function step(page: Page, position: Position, direction: 1 | -1, height: number): Position {
  const { top, end, rank } = viewportOf(page, position, height);
  const here = page.selectable[rank] ?? -1;
  const isAhead = direction > 0 ? here >= end : here >= 0 && here < top;
  const nextRank = isAhead ? rank : rank + direction;
  const next = page.selectable[nextRank];
  const reach = Math.ceil(height / 3);
  if (next !== undefined && next >= top - reach && next < end + reach) return select(page, nextRank, top, height);
  return { cursor: position.cursor, top: Math.max(0, top + direction) };
}

/** Scrolls by a screenful, less a line, and takes the selection along. */
export function leaf(page: Page, position: Position, direction: 1 | -1, height: number): Position {
  const before = viewportOf(page, position, height);
  if (direction > 0 ? before.end >= page.entries.length : before.top === 0) return jump(page, direction, height);
  const wanted =
    direction > 0
      ? Math.max(before.top + 1, before.end - 1)
      : Math.min(before.top - 1, topEndingAt(page, before.top, height));
  const { top, end } = viewportOf(page, { cursor: undefined, top: wanted }, height);
  const inView = page.entries.slice(top, end).find(({ key }) => key !== undefined);
  const passed = page.selectable.findLast((index) => index < top) ?? -1;
  return { top, cursor: inView?.key ?? page.entries[passed]?.key };
}

export function jump(page: Page, direction: 1 | -1, height: number): Position {
  if (direction < 0) return { cursor: undefined, top: 0 };
  const top = topEndingAt(page, page.entries.length - 1, height);
  return { cursor: page.entries[page.selectable.at(-1) ?? -1]?.key, top };
}
