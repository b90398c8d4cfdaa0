import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { thresholdsWith } from '../../../../src/diagnoses/list.ts';
import { explainReader } from '../../../../src/sources/logs/reader.ts';
import { diagnose } from '../../diagnose.ts';

const FIXTURES = new URL('../../../../fixtures/logs/', import.meta.url);

export const sample = (file: string) => readFileSync(new URL(file, FIXTURES), 'utf8');

/** Every sample, with its cause and the other causes that it may show. */
export const SAMPLES = sample('expected.tsv')
  .split('\n')
  .slice(1, -1)
  .map((row) => {
    const [file = '', cause = '', also = ''] = row.split('\t');
    return { file, cause, also: also.split(',').filter(Boolean), text: sample(file) };
  });

export async function observe(...contents: (string | Buffer)[]) {
  const folder = mkdtempSync(join(tmpdir(), 'explain-'));
  try {
    const files = contents.map((content, index) => {
      writeFileSync(join(folder, `${index + 1}.log`), content);
      return join(folder, `${index + 1}.log`);
    });
    const signal = new AbortController().signal;
    return await explainReader.collect({
      options: {},
      thresholds: thresholdsWith(),
      files,
      signal,
      progress: () => undefined,
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Explains each content as a file of its own, and ranks the findings as a report does. */
export async function explain(...contents: (string | Buffer)[]) {
  const outcome = diagnose(explainReader, await observe(...contents), { name: 'explain', offline: true });
  const codes = outcome.findings.map(({ code }) => code);
  const hasPassed = outcome.findings[0]?.summary.includes('Passing trouble') && outcome.findings[0].severity === 'info';
  return { ...outcome, codes, answer: (!hasPassed && codes[0]) || 'none' };
}
