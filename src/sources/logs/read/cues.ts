import { unique } from '../../../collections.ts';

/** Wherever seven bytes lie in a text, they hold one of the four-byte words that it divides into. */
export const CUE_LENGTH = 7;

const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[?*+]|\{[\d,]+\})\??|./gs;
const QUANTIFIER = /^[?*+{]/;
const LOOKAROUND = /^\(\?<?[=!]/;
const PLAIN = /^(?:\\\W|[^\\[.^$])$/;

/** Phrases in lower case, of which every match of the pattern holds one. Throws where it has none that is long enough. */
export function cuesOf({ source }: RegExp): string[] {
  const cues = cuesOfAlternatives([...(source.match(TOKEN) ?? [])]);
  if (shortest(cues) < CUE_LENGTH) throw new Error(`/${source}/ needs ${CUE_LENGTH} plain characters in a row.`);
  // A log may have escaped the quotation marks.
  return unique(cues.flatMap((cue) => [cue, cue.replaceAll('"', '\\"')]));
}

const shortest = (cues: readonly string[]): number => Math.min(...cues.map(({ length }) => length));

/** Takes tokens up to the end of their group. */
function cuesOfAlternatives(tokens: string[]): string[] {
  const cues = cuesOfSequence(tokens);
  while (tokens.shift() === '|') cues.push(...cuesOfSequence(tokens));
  return cues;
}

/** The best of a sequence's runs of plain characters and of its groups. */
function cuesOfSequence(tokens: string[]): string[] {
  const choices: string[][] = [];
  let run = '';
  while (tokens.length > 0 && tokens[0] !== '|' && tokens[0] !== ')') {
    const token = tokens.shift() as string;
    const inner = token.startsWith('(') ? cuesOfAlternatives(tokens) : undefined;
    const isRequired = !QUANTIFIER.test(tokens[0] ?? '');
    if (!isRequired) tokens.shift();
    if (isRequired && !inner && PLAIN.test(token)) {
      run += token.slice(-1).toLowerCase();
      continue;
    }
    choices.push([withoutQuotes(run)]);
    if (isRequired && inner && !LOOKAROUND.test(token)) choices.push(inner);
    run = '';
  }
  choices.push([withoutQuotes(run)]);
  return choices.reduce((best, choice) => (shortest(choice) > shortest(best) ? choice : best));
}

/** The longest part between quotation marks, which logs write in many ways, if that is enough. */
function withoutQuotes(run: string): string {
  const longest = run.split(/["']/).reduce((a, b) => (b.length > a.length ? b : a));
  return longest.length >= CUE_LENGTH ? longest : run;
}
