import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { DIAGNOSES } from '../../../../src/diagnoses/list.ts';
import { RULES } from '../../../../src/sources/logs/rules/list.ts';
import { kindOf } from '../../../../src/troubles/troubles.ts';
import { explain, SAMPLES } from './explain-text.ts';

it.each(SAMPLES)('$file gives $cause, and nothing untrue', async ({ text, cause, also }) => {
  const { answer, codes } = await explain(text);
  expect(answer).toBe(cause);
  expect(codes.filter((code) => code !== cause && !also.includes(code))).toEqual([]);
});

it('has an answer for every sample, and samples for every cause', () => {
  const files = readdirSync(new URL('../../../../fixtures/logs/', import.meta.url));
  expect(SAMPLES.map(({ file }) => file).sort()).toEqual(files.filter((file) => file.endsWith('.log')).sort());
  const sampled = SAMPLES.flatMap(({ cause }) => DIAGNOSES[cause]?.takes ?? []);
  expect([...sampled, 'lookalike', 'milestone']).toEqual(
    expect.arrayContaining(RULES.map(({ trouble }) => kindOf(trouble))),
  );
});
