import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, expect, it, vi } from 'vitest';
import { MAX_LINE_BYTES } from '../../../../src/sources/input/line-splitter.ts';
import { parseLines } from '../../../../src/sources/input/parse-lines.ts';
import { BYTES_BEFORE_WORKERS } from '../../../../src/sources/input/parser-pool.ts';
import { parser } from './echo.parser.ts';

vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: vi.fn(() => 3) }));

const folder = mkdtempSync(join(tmpdir(), 'parse-lines-'));
afterAll(() => rmSync(folder, { recursive: true }));

const numbered = (bytes, word = 'é') =>
  Array.from({ length: bytes / 512 }, (_line, index) => `${index + 1} ${word.padEnd(512)}\n`).join('');
const LARGE = numbered(2 * BYTES_BEFORE_WORKERS);

async function parse(content, onTake = () => undefined) {
  const path = join(folder, 'log');
  writeFileSync(path, content);
  const blocks = [];
  const control = { signal: new AbortController().signal, progress: () => undefined };
  await parseLines([path], control, parser, () => ({
    take: (result, firstLine) => onTake(blocks.push({ ...result, firstLine })),
    longLine: (piece) => blocks.push({ text: piece.toString(), isMainThread: true }),
  }));
  const usedWorkers = blocks.some(({ isMainThread }) => !isMainThread);
  return { blocks, usedWorkers, text: blocks.map(({ text }) => text).join('') };
}

it('starts no worker for a small input, or on one core', async () => {
  expect((await parse(numbered(2 ** 20))).usedWorkers).toBe(false);
  availableParallelism.mockReturnValueOnce(1);
  expect((await parse(LARGE)).usedWorkers).toBe(false);
});

it.each([
  ['text', LARGE],
  ['gzip', gzipSync(LARGE)],
])('gives the results of workers in order, with their line numbers, from %s', async (_name, content) => {
  const { blocks, usedWorkers, text } = await parse(content);
  expect([usedWorkers, text === LARGE]).toEqual([true, true]);
  expect(blocks.map(({ firstLine }) => firstLine)).toEqual(blocks.map((block) => Number.parseInt(block.text, 10)));
});

it('keeps the pieces of a long line in their place', async () => {
  const content = `${LARGE}${'x'.repeat(MAX_LINE_BYTES + 1)}\nlast\n`;
  expect((await parse(content)).text === content).toBe(true);
});

it('throws what a worker or the sink throws', async () => {
  await expect(parse(numbered(2 * BYTES_BEFORE_WORKERS, 'poison'))).rejects.toThrow('The parser broke.');
  const refuse = (count) => {
    if (count === 90) throw new Error('The sink broke.');
  };
  await expect(parse(LARGE, refuse)).rejects.toThrow('The sink broke.');
});
