import { parentPort } from 'node:worker_threads';
import type { BlockParser } from './block-parser.ts';

/** All that a worker thread does: it answers each block with its result. */
export function serve(parser: BlockParser<unknown, unknown>): void {
  parentPort?.on('message', ([bytes, setting]: [ArrayBuffer, unknown]) =>
    parentPort?.postMessage(parser.parse(Buffer.from(bytes), setting)),
  );
}
