import { sum } from '../../../collections.ts';
import { formatCount } from '../../../text/quantities.ts';
import { type Canvas, colourize } from '../../draw/canvas.ts';
import { spaced } from '../../draw/fit.ts';
import { blockEntries, GAP, type Origin } from './blocks.ts';
import { type Entry, orElse, type Page, type PageContext, pageOf } from './page.ts';
import { findingEntries, triagePage } from './triage.ts';

/** Below this many rows, nothing is spent on space between the parts. */
const LEAST_FOR_GAPS = 20;

const isRow = ({ key }: Entry): boolean => key !== undefined;

/** Takes rows from the longest table until all fit. Each keeps at least one, and its title says how many. */
function cutToFit(parts: Entry[][], room: number, canvas: Canvas): Entry[][] {
  const rows = parts.map((part) => part.filter(isRow));
  const kept = rows.map(({ length }) => Math.min(length, Math.max(1, room)));
  const cut = (): Entry[][] =>
    parts.map((part, index) => {
      const shown = new Set(rows[index]?.slice(0, kept[index]));
      return part.filter((entry) => !isRow(entry) || shown.has(entry));
    });
  let used = sum(cut().flat(), (entry) => entry.lines().length);
  for (let longest = Math.max(...kept); used > room && longest > 1; longest = Math.max(...kept)) {
    const index = kept.lastIndexOf(longest);
    kept[index] = longest - 1;
    used -= rows[index]?.[longest - 1]?.lines().length ?? 1;
  }
  return cut().map(([title = GAP, ...rest], index) => {
    const all = rows[index]?.length ?? 0;
    const note = kept[index] === all ? '' : colourize(canvas, 'muted', `  ${kept[index]} of ${formatCount(all)}`);
    return [note && !isRow(title) ? { lines: () => [title.lines()[0] + note] } : title, ...rest];
  });
}

/** The first tab of `top` or of a fleet: the findings in brief, and then the overview's blocks. */
export function overviewPage(context: PageContext): Page {
  const { presentation, canvas, height } = context;
  const findings = findingEntries(context);
  const most = Math.max(2, Math.floor(height / 5));
  if (findings.length > most) {
    const more = colourize(canvas, 'muted', `… and ${findings.length - most + 1} more findings`);
    findings.splice(most - 1, findings.length, { key: 'more', lines: () => [more], opens: { build: triagePage } });
  }
  const origin: Origin = { names: [], blocksIn: ({ overview }) => overview?.blocks, findings: [], singleLine: true };
  const parts = blockEntries(origin, context).filter(({ length }) => length > 0);
  // Where no other tab has the rest of a table, it stays whole and scrolls.
  if (presentation.sections.length === 0)
    return pageOf('overview', orElse(spaced([findings, ...parts], GAP), 'No result yet.', context));
  const hasGaps = height >= LEAST_FOR_GAPS;
  const all = [findings, ...cutToFit(parts, height - findings.length - (hasGaps ? parts.length : 0), canvas)];
  return pageOf('overview', orElse(hasGaps ? spaced(all, GAP) : all.flat(), 'No result yet.', context));
}
