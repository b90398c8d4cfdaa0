import { isMainThread } from 'node:worker_threads';
import { scriptFor } from '../../../../src/sources/input/block-parser.ts';

export const parser = {
  parse(block) {
    const text = block.toString();
    if (!isMainThread && text.includes('poison')) throw new Error('The parser broke.');
    return { text, isMainThread };
  },
  workerScript: scriptFor(import.meta.url),
};
