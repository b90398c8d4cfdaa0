import { fileURLToPath } from 'node:url';

/** Work on lines that any thread can do. It is exported as `parser`, from a file named `*.parser.ts`. */
export interface BlockParser<Result, Setting = void> {
  /**
   * Takes whole lines in UTF-8, each ended by `\n` and free of CR. It knows nothing of other blocks, keeps no part of
   * the buffer, and returns what `structuredClone` can copy. The setting is copied in the same way.
   */
  parse(block: Buffer, setting: Setting): Result;
  /** Always written as `scriptFor(import.meta.url)`, which scripts/bundle.js replaces by the bundled worker. */
  workerScript: string;
}

/** The script of a worker that runs a parser from its TypeScript source. */
export function scriptFor(parserUrl: string): string {
  const parserPath = JSON.stringify(fileURLToPath(parserUrl));
  const workerPath = JSON.stringify(fileURLToPath(new URL('worker.ts', import.meta.url)));
  return `
    const load = require('node:module').createRequire(${workerPath});
    load('tsx/cjs');
    load(${workerPath}).serve(load(${parserPath}).parser);`;
}
