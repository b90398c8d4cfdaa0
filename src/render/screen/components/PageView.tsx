import { stripVTControlCharacters } from 'node:util';
import type { ReactElement } from 'react';
import { type Canvas, colourize } from '../../draw/canvas.ts';
import { padEnd, truncate } from '../../draw/fit.ts';
import { type Entry, GUTTER, indented } from '../pages/page.ts';
import type { Scene } from '../scene.ts';
import { Line, Lines } from './Line.tsx';

/** A band that is readable on any background. In a chart only the label has it: an inverted bar reads as its opposite. */
function highlight({ lines, block }: Entry, { chalk, width }: Canvas): string[] {
  if (!block || block.kind === 'table')
    return lines().map((line) => chalk.inverse(padEnd(truncate(stripVTControlCharacters(line), width), width)));
  return lines().map((line, row) => (row > 0 ? line : line.replace(/^.+?(?= {2}|$)/, (label) => chalk.inverse(label))));
}

/** The entries that are in view, under the page's title. The selection's mark needs no colour. */
export function PageView({ page, viewport, height, canvas }: Scene): ReactElement {
  const { top, end, heading, selected } = viewport;
  const lines = page.entries.slice(top, end + 1).flatMap((entry) => {
    if (entry.key === undefined) return entry.lines();
    const opens = entry.opens && entry.block ? colourize(canvas, 'muted', '+') : ' ';
    const [first, ...rest] = entry === selected ? highlight(entry, canvas) : entry.lines();
    return [`${entry === selected ? canvas.chalk.bold('❯') : opens} ${first}`, ...indented(rest)];
  });
  return (
    <>
      {page.title && <Line text={page.title} paddingLeft={GUTTER} flexShrink={0} />}
      <Lines lines={[...heading, ...lines].slice(0, height)} height={height} />
    </>
  );
}
