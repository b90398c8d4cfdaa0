import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { FINDING_CODES } from '../../../src/diagnoses/list.ts';
import { SAMPLES } from '../sources/logs/explain-text.ts';
import { SOURCES } from './sources.ts';

const undeclared = (source, codes) => codes.filter((code) => !source.sees.includes(code));

// Each file of snapshots/ sets one code's findings side by side. After a change of wording, run this with -u.
it.each(FINDING_CODES)('%s comes from each source that declares it', async (code) => {
  const row = {};
  for (const source of SOURCES.filter(({ sees }) => sees.includes(code))) {
    expect(source.cells[code], `the cell for ${source.name}`).toBeDefined();
    const { findings } = await source.read(source.cells[code]);
    const raised = findings.map((finding) => finding.code);
    expect(raised, `what ${source.name} raises`).toContain(code);
    expect(undeclared(source, raised), `what ${source.name} raises and does not declare`).toEqual([]);
    const { check: _check, ...finding } = findings[raised.indexOf(code)];
    row[source.name] = finding;
  }
  expect(Object.keys(row), 'the sources that declare it').not.toEqual([]);
  await expect(stringify(row, { lineWidth: 0, aliasDuplicateObjects: false })).toMatchFileSnapshot(
    `snapshots/${code}.yaml`,
  );
});

it.each(SOURCES)('$name declares the code of each of its cells', (source) => {
  expect(undeclared(source, Object.keys(source.cells))).toEqual([]);
});

it('explain declares whatever a sample may show', () => {
  const codes = SAMPLES.flatMap(({ cause, also }) => [cause, ...also]).filter((code) => code !== 'none');
  const explain = SOURCES.find(({ name }) => name === 'explain');
  expect(undeclared(explain, codes)).toEqual([]);
});

it.each(['webhook-slow', 'webhook-unreachable'])('%s has one id wherever no configuration is known', async (code) => {
  for (const source of SOURCES.filter(({ name }) => ['files', 'prometheus', 'explain', 'audit'].includes(name))) {
    const { findings } = await source.read(source.cells[code]);
    expect([source.name, findings[0].id]).toEqual([source.name, `${code}/quota.example.com`]);
  }
});
