import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { scratchFolder } from '../../lab/processes.ts';
import { apipressure, ROOT } from '../../lab/run.ts';

const REPORTS = `${ROOT}fixtures/reports`;
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

describe('--brief', () => {
  it('prints the verdict and every finding with no data, and still saves the whole report', async () => {
    const saved = join(scratchFolder(), 'report.json');
    const { json, stdout } = await apipressure(['demo', '--brief', '-o', 'json', '--save', saved]);
    const whole = readJson(saved);
    expect(json.findings).toEqual(whole.findings);
    expect(json.verdict).toContain(whole.findings[0].summary);
    expect(json.checks.jobs).toEqual({ status: 'complete', notes: [], data: {} });
    expect(whole.checks.jobs.data.total).toBeGreaterThan(0);
    expect(stdout.trimEnd()).not.toContain('\n');
  });

  it.for(['text', 'markdown', 'html'])('leaves the tables out of %s', async (format) => {
    const args = ['report', `${REPORTS}/v1-check-0.2.0.json`, '-o', format];
    const [whole, brief] = await Promise.all([apipressure(args), apipressure([...args, '--brief'])]);
    expect(brief.code).toBe(whole.code);
    expect(brief.stdout).toContain('Most likely:');
    expect(brief.stdout.length).toBeLessThan(whole.stdout.length * 0.8);
  });
});

it('ends text with the verdict, the context and the time', async () => {
  const file = `${REPORTS}/v1-check-0.2.0.json`;
  const { source } = readJson(file);
  const { stdout } = await apipressure(['report', file]);
  const ending = stdout.split('\n\n').at(-1);
  expect(ending).toMatch(/^Most likely:/);
  expect(ending).toContain(`${source.context} at ${source.recordedAt.slice(0, 19).replace('T', ' ')} UTC`);
});

it('prints a JSON Schema that takes every stored report, and refuses a broken one', async () => {
  const schema = z.fromJSONSchema((await apipressure(['schema'])).json);
  const reports = readdirSync(REPORTS).map((name) => readJson(`${REPORTS}/${name}`));
  const { json: demo } = await apipressure(['demo', '-o', 'json']);
  for (const report of [...reports, demo]) expect(schema.safeParse(report).error).toBeUndefined();
  demo.findings[0].severity = 'fatal';
  expect(schema.safeParse(demo).success).toBe(false);
});
