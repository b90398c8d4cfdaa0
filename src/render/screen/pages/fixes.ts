import type { Finding, Fix } from '../../../report/model.ts';
import { colourize } from '../../draw/canvas.ts';
import { hang } from '../../draw/fit.ts';
import { fixCaption } from '../../wording.ts';
import { drawCommand } from './finding.ts';
import { drawHeading, type Entry, type Page, type PageContext, pageOf, remark, textEntries } from './page.ts';

type CommandFix = Fix & { command: string };

/** Each command, followed by its undo. */
export function commandFixes(findings: readonly Finding[]): CommandFix[] {
  return findings
    .flatMap(({ fixes }) => fixes)
    .flatMap((fix): Fix[] => [fix, { description: 'Undo that', command: fix.undo }])
    .filter((fix): fix is CommandFix => Boolean(fix.command));
}

/** The commands of some findings, to choose from. */
export function fixesPage(findings: Finding[], { canvas, copied }: PageContext): Page {
  let count = 0;
  const entries = findings.flatMap((finding) =>
    commandFixes([finding]).flatMap((fix, index): Entry[] => {
      count += 1;
      const mark = fix.command === copied ? ` ${colourize(canvas, 'good', '✓ copied')}` : '';
      const caption = hang(`${count} `, fixCaption(fix) + mark, canvas.proseWidth);
      return [
        ...(index === 0 ? remark(`${finding.code}  ${finding.subject}`, canvas) : []),
        { key: String(count), lines: () => caption },
        // Lines of their own, so that a command taller than the screen can be scrolled through.
        ...textEntries([...drawCommand(fix.command, canvas), '']),
      ];
    }),
  );
  return pageOf('fixes', entries.slice(0, -1), drawHeading('Copy a command', canvas), findings);
}
