import type { Block } from '../../../report/blocks.ts';
import type { Finding } from '../../../report/model.ts';
import type { Presentation } from '../../../report/presentation.ts';
import { type Canvas, colourize } from '../../draw/canvas.ts';
import { wrap } from '../../draw/fit.ts';
import type { Sorts } from './sort.ts';

/** The columns at the left that hold the selection mark. */
export const GUTTER = 2;
const NEAR_TOP = 12;

export interface PageContext {
  presentation: Presentation;
  canvas: Canvas;
  filter: string;
  tab: number;
  copied: string | undefined;
  sorts: Sorts;
  /** The rows that the page may fill. */
  height: number;
}

export type PageBuilder = (context: PageContext) => Page;

/** The unit of scrolling: a row that can be selected, or one line of text. */
export interface Entry {
  /** Only a row has one. A row stands right of the gutter, and text starts at the margin. */
  key?: string;
  /** Called only for entries near the part that is in view. */
  lines(): string[];
  /** Stays in view above this entry when it is the first one shown. */
  heading?: string[];
  /** Where Enter leads: to a tab, a cluster, or a page with the filter to take along. */
  opens?: { tab: number } | { cluster: string } | { build: PageBuilder; filter?: string };
  /** What `c` takes its commands from, if not from the page's findings. */
  findings?: Finding[];
  /** The table or chart that a row belongs to. */
  block?: Block;
}

export interface Page {
  kind: 'triage' | 'overview' | 'blocks' | 'finding' | 'fixes' | 'help';
  /** A line that stays at the top. */
  title: string;
  entries: Entry[];
  /** The indexes of the entries that can be selected, in order. */
  selectable: number[];
  /** An entry's place in `selectable`, by its key. */
  ranks: ReadonlyMap<string, number>;
  /** The place in `selectable` of what is selected until the user moves. */
  firstRank: number;
  findings: Finding[];
}

/** Stands for whichever row is first in the block of the row with this key. */
export const firstRowKey = (key: string): string => key.replace(/\/.*/s, '/');

export function pageOf(kind: Page['kind'], entries: Entry[], title: string = '', findings: Finding[] = []): Page {
  const selectable: number[] = [];
  const ranks = new Map<string, number>();
  for (const [index, { key, block }] of entries.entries()) {
    if (key === undefined) continue;
    if (block && !ranks.has(firstRowKey(key))) ranks.set(firstRowKey(key), selectable.length);
    ranks.set(key, selectable.push(index) - 1);
  }
  // A row that opens is preferred if it is near the top, so that Enter leads somewhere at once.
  const opening = selectable.slice(0, NEAR_TOP).findIndex((index) => index < NEAR_TOP && entries[index]?.opens);
  return { kind, title, entries, selectable, ranks, firstRank: Math.max(0, opening), findings };
}

export const canFilter = ({ kind }: Page): boolean => ['triage', 'overview', 'blocks'].includes(kind);
export const indented = (lines: readonly string[]): string[] => lines.map((line) => ' '.repeat(GUTTER) + line);
export const textEntries = (lines: readonly string[]): Entry[] => lines.map((line) => ({ lines: () => [line] }));
export const drawHeading = (text: string, canvas: Canvas): string => canvas.chalk.bold(colourize(canvas, 'info', text));

export function remark(text: string, canvas: Canvas): Entry[] {
  return textEntries(indented(wrap(text, canvas.width).map((line) => colourize(canvas, 'muted', line))));
}

/** Text matches when it holds every word of the filter, in any order and any case. */
export function matches(text: string, filter: string): boolean {
  const lowered = text.toLowerCase();
  return filter
    .toLowerCase()
    .split(' ')
    .every((word) => lowered.includes(word));
}

export function orElse(entries: Entry[], text: string, { filter, canvas }: PageContext): Entry[] {
  if (entries.length > 0) return entries;
  return remark(filter ? `Nothing here matches "${filter}". Esc clears the filter.` : text, canvas);
}
