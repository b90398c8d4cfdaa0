import { Box } from 'ink';
import type { ReactElement } from 'react';
import { isPending, type Presentation } from '../../../report/presentation.ts';
import { formatSeconds } from '../../../text/durations.ts';
import { formatBytes, formatCount, plural } from '../../../text/quantities.ts';
import { type Canvas, colourize } from '../../draw/canvas.ts';
import { truncate, widthOf, wrap } from '../../draw/fit.ts';
import { describeBaseline, describeCost } from '../../wording.ts';
import { commandFixes } from '../pages/fixes.ts';
import { GUTTER } from '../pages/page.ts';
import { type Scene, sortTarget } from '../scene.ts';
import type { State } from '../state.ts';
import { Line, Rule } from './Line.tsx';

/** A key, what it does here, and how soon it is dropped from a narrow screen: the highest number first. */
type Hint = [key: string, action: string, expendable: number];

const TYPING_HINTS: Hint[] = [
  ['enter', 'keep', 1],
  ['esc', 'clear', 0],
];

function hintsFor(scene: Scene, { tab, cluster }: State): Hint[] {
  const { view, page, trail, viewport, repeatable, presentation } = scene;
  const { selected } = viewport;
  const move: Hint = ['↑↓', page.selectable.length > 0 ? 'move' : 'scroll', 5];
  const back: Hint = ['esc', view.filter ? 'clear' : 'back', 2];
  const quit: Hint = ['q', 'quit', 0];
  if (page.kind === 'help') return [move, back, quit];
  if (page.kind === 'fixes') return [move, ['enter', 'copy', 1], ['1-9', 'copy that one', 6], back, quit];
  const hints: (Hint | false)[] = [
    move,
    selected?.opens !== undefined && ['enter', 'open', 2],
    (tab > 0 || trail.length > 1 || cluster !== undefined || view.filter !== '') && back,
    sortTarget(scene) !== undefined && ['o', 'sort', 3],
    commandFixes(selected?.findings ?? page.findings).length > 0 && ['c', 'copy fix', 3],
    presentation.sections.length > 0 && ['tab', 'next', 4],
    page.selectable.length > 0 && ['/', 'filter', 6],
    repeatable && ['r', 'rerun', 7],
    ['s', 'save', 8],
    ['?', 'help', 1],
    quit,
  ];
  return hints.filter((hint) => hint !== false);
}

function drawHints(hints: readonly Hint[], width: number, canvas: Canvas): string {
  const drawn = hints
    .map(([key, action]) => `${canvas.chalk.bold(key)} ${colourize(canvas, 'muted', action)}`)
    .join('  ');
  if (widthOf(drawn) <= width || hints.length === 0) return drawn;
  const first = hints.reduce((most, hint) => (hint[2] > most[2] ? hint : most));
  return drawHints(hints.toSpliced(hints.indexOf(first), 1), width, canvas);
}

function describeRun({ report, sections, overview }: Presentation, width: number): string {
  if (overview?.status !== undefined) return overview.status;
  const running = sections.filter(({ status }) => status === 'running');
  if (running.length > 0) return running.map(({ name, activity = 'running' }) => `${name}: ${activity}`).join(' · ');
  if (sections.some(isPending)) return 'Connecting…';
  const { requests, bytes, seconds } = report.cost;
  const brief = `Cost: ${plural(requests, 'request')}, ${formatBytes(bytes)}, ${formatSeconds(seconds)}.`;
  const compared = describeBaseline(report);
  const opening = compared ? `Against the baseline: ${compared}. ` : '';
  return opening + ((opening + describeCost(report)).length <= width ? describeCost(report) : brief);
}

function describePosition({ page, viewport: { top, end, rank, selected }, previewHeight }: Scene): string {
  const arrows = `${top > 0 ? '↑' : ''}${end < page.entries.length ? '↓' : ''}`;
  if (previewHeight > 0 || !arrows) return '';
  return `${selected ? `${formatCount(rank + 1)}/${formatCount(page.selectable.length)}  ` : ''}${arrows} more`;
}

/** A line about the run, or a message, and the keys that work here. */
export function Footer({ state, scene }: { state: State; scene: Scene }): ReactElement {
  const { message, typingFilter } = state;
  const { canvas, view, page } = scene;
  const position = describePosition(scene);
  const status = view.filter
    ? `Filter "${truncate(view.filter, 30)}": ${formatCount(page.selectable.length)} shown`
    : colourize(canvas, 'muted', describeRun(scene.presentation, canvas.width - (position ? position.length + 4 : 1)));
  const said =
    message && wrap(canvas.chalk.bold(colourize(canvas, message.tone, message.text)), canvas.width - 1).slice(0, 4);
  // The end of a long filter is the part being typed.
  const typed = [...view.filter].slice(-canvas.width);
  while (typed.length > 0 && widthOf(typed.join('')) > canvas.width - 2) typed.shift();
  const prompt = typingFilter ? `${canvas.chalk.bold('/')}${typed.join('')}▏` : '';
  const hints = drawHints(
    prompt ? TYPING_HINTS : hintsFor(scene, state),
    canvas.width - (prompt ? widthOf(prompt) + 3 : 0),
    canvas,
  );
  return (
    <Box flexDirection="column" flexShrink={0}>
      {said ? (
        [...new Set(said)].map((line) => <Rule key={line} left={line} canvas={canvas} />)
      ) : (
        <Rule left={status} right={position} canvas={canvas} />
      )}
      <Line text={[prompt, hints].filter(Boolean).join('   ')} paddingLeft={GUTTER} />
    </Box>
  );
}
