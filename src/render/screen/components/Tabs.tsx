import { Box } from 'ink';
import { Fragment, type ReactElement } from 'react';
import { isIncomplete, isPending, type Presentation, type Section } from '../../../report/presentation.ts';
import { type Canvas, colourize } from '../../draw/canvas.ts';
import { truncate, widthOf } from '../../draw/fit.ts';
import { findingsOf, worstSeverity } from '../../tally.ts';
import { GUTTER } from '../pages/page.ts';
import type { World } from '../state.ts';
import { Line, underlined } from './Line.tsx';

const SEVERITY_MARKS = { critical: '✗', warning: '!', info: '•' };
const LONGEST_NAME = 16;

const GAPS = [3, 2, 1];

function drawMarks(section: Section, { report, overview }: Presentation, canvas: Canvas): string {
  if (isPending(section)) return colourize(canvas, section.status === 'running' ? 'info' : 'muted', '…');
  if (section.status === 'skipped') return colourize(canvas, 'muted', '-');
  const worst = worstSeverity(findingsOf(section, report));
  const found = worst ? colourize(canvas, worst, SEVERITY_MARKS[worst]) : '';
  if (isIncomplete(section)) return found + colourize(canvas, 'warning', '?');
  // An overview's tabs are views of one check, so none of them can say that it found nothing.
  return found || (overview ? '' : colourize(canvas, 'good', '✓'));
}

/** The tabs, over a line that is heavy under the current one: that shows without colour. */
export function Tabs({ current, world: { presentation, canvas } }: { current: number; world: World }): ReactElement {
  const { sections, overview } = presentation;
  const marked = sections.map((section) => ({ name: section.name, marks: drawMarks(section, presentation, canvas) }));
  const tabs = [{ name: overview?.name ?? 'triage', marks: '' }, ...marked];
  // From roomy to cramped. Names are shown whole or not at all, and those nearest to the current tab stay longest.
  const styles = [
    ...GAPS.map((gap) => ({ gap, reach: tabs.length })),
    ...tabs.map((_tab, index) => ({ gap: 1, reach: tabs.length - 1 - index })),
  ];
  const candidates = styles.map(({ gap, reach }) => {
    const labels = tabs.map(({ name, marks }, index) => {
      const whole = Math.abs(index - current) <= reach ? ` ${truncate(name, LONGEST_NAME)}` : '';
      const shown = index === current ? canvas.chalk.bold(whole) : whole;
      return `${colourize(canvas, 'muted', String(index + 1))}${shown}${gap > 2 && marks ? ' ' : ''}${marks}`;
    });
    return { gap, labels, spare: canvas.width + GUTTER - widthOf(labels.join(' '.repeat(gap))) };
  });
  const fitting = candidates.find(({ spare }) => spare >= 0);
  const { gap = 0, labels = [], spare = 0 } = fitting ?? candidates.at(-1) ?? {};
  const thin = underlined(canvas);
  const heavy = {
    ...thin,
    borderStyle: 'bold',
    borderDimColor: false,
    borderColor: canvas.chalk.level > 0 ? 'ansi256(32)' : undefined,
  } as const;
  return (
    <Box flexShrink={0} height={2}>
      {labels.map(
        (label, index) =>
          (fitting || index === current) && (
            // A new key, because ink forgets which sides are off when a border changes its style.
            <Fragment key={label + String(index === current)}>
              <Box {...thin} width={index === 0 ? Math.min(GUTTER, Math.max(0, spare)) : gap} />
              <Line text={label} height={2} {...(index === current ? heavy : thin)} />
            </Fragment>
          ),
      )}
      <Box {...thin} flexGrow={1} />
    </Box>
  );
}
