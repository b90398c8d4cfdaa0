import Table from 'cli-table3';
import { sum } from '../../collections.ts';
import type { TableBlock, TableRow } from '../../report/blocks.ts';
import { type Canvas, colourize, type Layout } from './canvas.ts';
import { hang, truncate, truncateMiddle, widest, wrap } from './fit.ts';

const GAP = 2;
const NARROWEST_COLUMN = 6;
/** cli-table3's time grows with the square of the rows, so a longer table is drawn in pages of this many. */
const PAGE_ROWS = 50;
const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle'
    .split(' ')
    .map((part) => [part, '']),
);

export function layOutTable(block: TableBlock, canvas: Canvas): Layout {
  const { columns, rows } = block;
  const widths = columns.map(({ label }, column) =>
    Math.max(1, widest([label, ...rows.map(({ cells }) => cells[column] ?? '')])),
  );
  if (!shrinkToFit(widths, canvas.width - GAP * (columns.length - 1))) return layOutRecords(block, canvas);
  const all = [{ cells: columns.map(({ label }) => label.toUpperCase()), tone: 'muted' as const }, ...rows];
  const linesIn = (text: string, width: number, column: number): string[] => {
    if (!block.singleLine) return wrap(text, width);
    return [column === columns.length - 1 ? truncate(text, width) : truncateMiddle(text, width)];
  };
  const drawPage = (page: typeof all): string[][] => {
    const table = new Table({
      chars: NO_BORDERS,
      colWidths: widths.map((width) => width + GAP),
      colAligns: columns.map(({ align }) => align ?? 'left'),
      style: { head: [], border: [], 'padding-left': 0, 'padding-right': GAP },
    });
    const wrapped = page.map(({ cells }) => widths.map((width, column) => linesIn(cells[column] ?? '', width, column)));
    table.push(...wrapped.map((cells) => cells.map((cell) => cell.join('\n'))));
    const lines = table.toString().split('\n');
    return wrapped.map((cells, index) =>
      lines
        .splice(0, Math.max(...cells.map(({ length }) => length)))
        .map((line) => colourize(canvas, page[index]?.tone, line.trimEnd())),
    );
  };
  const pages: string[][][] = [];
  const linesOf = (index: number): string[] => {
    const page = Math.floor(index / PAGE_ROWS);
    pages[page] ??= drawPage(all.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS));
    return pages[page][index % PAGE_ROWS] ?? [];
  };
  return { head: linesOf(0), rows: rows.map((_row, index) => () => linesOf(index + 1)) };
}

/** Takes from the widest column each time, so that numbers and short names stay whole. */
function shrinkToFit(widths: number[], room: number): boolean {
  for (const [column, width] of widths.entries()) widths[column] = Math.min(width, Math.max(room, NARROWEST_COLUMN));
  for (let excess = sum(widths, Number) - room; excess > 0; excess -= 1) {
    const most = Math.max(...widths);
    if (most <= NARROWEST_COLUMN) return false;
    widths[widths.lastIndexOf(most)] = most - 1;
  }
  return true;
}

/** Where the columns cannot stand side by side, each cell gets a line, behind its label. */
function layOutRecords({ columns, rows }: TableBlock, canvas: Canvas): Layout {
  const draw = ({ cells, tone }: TableRow): string[] =>
    cells
      .flatMap((cell, column) => {
        if (column === 0) return wrap(cell, canvas.width);
        return cell === '' ? [] : hang('  ', `${columns[column]?.label}: ${cell}`, canvas.width);
      })
      .map((line) => colourize(canvas, tone, line));
  return { rows: rows.map((row) => () => draw(row)) };
}
