import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { apipressure, ROOT } from '../../../lab/run.ts';
import { sample } from './explain-text.ts';
import { ENCODINGS } from './saved-forms.ts';

it.concurrent('reads UTF-16 from standard input, and aims its commands at the context', async () => {
  const input = ENCODINGS['UTF-16 from PowerShell']?.(sample('incident-2.log'));
  const { code, json } = await apipressure(['explain', '-o', 'json', '--context', 'prod'], { input });
  expect(code).toBe(1);
  expect(json.findings).toMatchObject([{ id: 'webhook-slow/quota.example.com' }]);
  expect(json.findings[0].fixes[0].command).toMatch(/^kubectl apipressure webhooks --context[= ]prod$/);
});

it.concurrent('says that a look-alike is no known cause', async () => {
  const { code, stdout } = await apipressure(['explain', `${ROOT}fixtures/logs/26-spring.log`]);
  expect(code).toBe(0);
  expect(stdout).toContain('No known cause');
});

it('obeys --config', async () => {
  const config = join(mkdtempSync(join(tmpdir(), 'explain-')), 'config.yaml');
  onTestFinished(() => rmSync(dirname(config), { recursive: true }));
  writeFileSync(config, 'thresholds:\n  etcd-slow: {warningSeconds: 20, criticalSeconds: 30}\n');
  const args = ['explain', `${ROOT}fixtures/logs/etcd-slow-field-34.log`];
  const codesWith = async (...flags: string[]) =>
    (await apipressure([...args, '-o', 'json', ...flags])).json.findings.map(({ code }) => code);
  expect(await codesWith()).toEqual(['etcd-slow']);
  // With the store called well, its failed compactions stand alone.
  expect(await codesWith('--config', config)).toEqual(['etcd-compaction-stalled']);
});

it.concurrent('refuses empty input', async () => {
  const { code, stderr } = await apipressure(['explain'], { input: '' });
  expect(code).toBe(2);
  expect(stderr).toContain('there is no text in standard input');
});
