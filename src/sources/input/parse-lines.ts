import type { BlockParser } from './block-parser.ts';
import type { FileSink } from './line-splitter.ts';
import { ParserPool } from './parser-pool.ts';
import { type ReadControl, readLines } from './read-lines.ts';
import type { InputSummary } from './summary.ts';
import { Turns } from './turns.ts';

/** Takes what a parser made of one file, on the main thread and in the file's order. */
export interface ResultSink<Result> extends Pick<FileSink, 'longLine' | 'end'> {
  /** `firstLine` and `lastLine` are the numbers of the block's lines, from 1. */
  take(result: Result, firstLine: number, lastLine: number): void;
}

/** `readLines`, with the blocks of a large input parsed on several threads. */
export async function parseLines<Result>(
  files: readonly string[],
  control: ReadControl,
  parser: BlockParser<Result>,
  sinkFor: (name: string) => ResultSink<Result>,
): Promise<InputSummary> {
  const pool = new ParserPool(parser);
  try {
    return await readLines(files, control, (name) => inOrder(pool, sinkFor(name)));
  } finally {
    await pool.stop();
  }
}

function inOrder<Result>(pool: ParserPool<Result>, sink: ResultSink<Result>): FileSink {
  const turns = new Turns();
  return {
    lines: (block, firstLine, lastLine) =>
      turns.add(pool.parse(block), (result) => sink.take(result, firstLine, lastLine)),
    longLine: sink.longLine && ((piece) => turns.add(Buffer.from(piece), (copy) => sink.longLine?.(copy))),
    catchUp: () => turns.untilFew(),
    async end() {
      await turns.untilNone();
      await sink.end?.();
    },
  };
}
