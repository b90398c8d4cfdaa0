import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MARGIN_BYTES, PAGE_BYTES } from '../../../../src/sources/logs/read/pages.ts';
import { explain, observe, SAMPLES } from './explain-text.ts';
import { DRESSINGS, ENCODINGS, hardWrap, wordWrap } from './saved-forms.ts';

const seed = 20260304;
const samples = fc.constantFrom(...SAMPLES.map(({ file }) => file));
const sampleOf = (name: string) => SAMPLES.find(({ file }) => file === name) ?? { text: '', cause: '' };
const FILLER = 'I0101 00:00:00.000000       1 main.go:10] nothing to report\n';

function pick<T>(choices: Record<string, T>, name: string): T {
  return choices[name] as T;
}

it('gives the same answer however a log is wrapped and quoted', async () => {
  const wrapping = fc.tuple(fc.boolean(), fc.integer({ min: 40, max: 160 }));
  const dressing = fc.constantFrom('plain', 'quoted', 'quoted twice', 'indented');
  await fc.assert(
    fc.asyncProperty(samples, wrapping, dressing, async (file, [isHard, width], dress) => {
      const { text, cause } = sampleOf(file);
      const wrapped = (isHard ? hardWrap : wordWrap)(width)(text);
      expect((await explain(pick(DRESSINGS, dress)(wrapped))).answer).toBe(cause);
    }),
    { seed, numRuns: 250 },
  );
});

it('gives the same findings and line numbers however a log is prefixed and encoded', async () => {
  const summary = ({ findings, data }: Awaited<ReturnType<typeof explain>>, dress: string) => ({
    // A record with a level is an entry of its own, so a subject that only another line names is lost.
    ids: findings.map(({ id, code }) => (/JSON record a line|around JSON/.test(dress) ? code : id)),
    lines: data.causes.map(({ quotes }) => quotes[0]?.line),
  });
  const forms = [fc.constantFrom(...Object.keys(DRESSINGS)), fc.constantFrom(...Object.keys(ENCODINGS))] as const;
  await fc.assert(
    fc.asyncProperty(samples, ...forms, async (file, dress, encoding) => {
      const { text } = sampleOf(file);
      const saved = pick(ENCODINGS, encoding)(pick(DRESSINGS, dress)(text));
      expect(summary(await explain(saved), dress)).toEqual(summary(await explain(text), dress));
    }),
    { seed, numRuns: 150 },
  );
});

it('counts the same wherever the seam between two pages falls', async () => {
  const seam = PAGE_BYTES - MARGIN_BYTES;
  // Only in a paste is a phrase found that wrapping has cut in two.
  const unwrapped = samples.filter((file) => !/incident-2|email|terraform/.test(file));
  await fc.assert(
    fc.asyncProperty(unwrapped, fc.integer({ min: 0, max: 100 }), async (file, percent) => {
      const { text } = sampleOf(file);
      const before = Math.floor((seam - (text.length * percent) / 100) / FILLER.length);
      const alone = await observe(FILLER + text + FILLER);
      const inside = await observe(FILLER.repeat(before) + text + FILLER.repeat(4000));
      const places = ({ tallies }: typeof alone, shift: number) =>
        tallies.map(({ trouble, count, quotes }) => [trouble, count, quotes.map(({ line }) => line - shift)]);
      expect(places(inside, before)).toEqual(places(alone, 1));
    }),
    { seed, numRuns: 40 },
  );
});
