import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { BYTES_BEFORE_WORKERS } from '../../../../src/sources/input/parser-pool.ts';
import { apipressure, PLUGIN, PLUGIN_NODE, ROOT } from '../../../lab/run.ts';
import { audit, jsonLines, request, times } from './events.ts';

const SAMPLES = `${ROOT}fixtures/audit`;

describe('kubectl apipressure audit', () => {
  it('names the client and the webhook in a real log', async () => {
    const { code, stdout } = await apipressure(['audit', 'native.log'], { cwd: SAMPLES });
    expect(code).toBe(1);
    expect(stdout).toMatch(/CRITICAL +webhook-slow +quota\.example\.com/);
    expect(stdout).toMatch(/WARNING +relist-storm +pods/);
    expect(stdout).toMatch(/^flink:flink-operator fabric8\S+ +109 ms +2% +70 +35 +35 +0$/m);
  });

  it.each([
    ['eks-filter-log-events.json', 'eks'],
    ['aks-event-hub.jsonl', 'aks'],
    ['aks-table.csv', 'aks'],
    ['gke-logging-read.json', 'gke'],
  ])('reads the sample %s', async (file, format) => {
    const { data } = await audit([readFileSync(`${SAMPLES}/${file}`)]);
    expect(data).toMatchObject({ formats: [format], requests: 3, lists: 1, watches: 1, skippedLines: 0 });
    expect(data.webhooks).toMatchObject([{ name: 'quota.example.com', failedOpen: 1, timeouts: 1 }]);
  });

  it.each([
    ['impersonation.jsonl', 14, 'analyst@example.com'],
    ['gke-logging-read.yaml', 18, 'system:serviceaccount:vault:secret-mirror'],
    ['elasticsearch-search.json', 18, 'system:serviceaccount:ops:config-scanner'],
  ])('finds the top user in %s', async (file, requests, user) => {
    const { data } = await audit([readFileSync(`${SAMPLES}/${file}`)]);
    expect([data.requests, data.skippedLines, data.clients[0].user]).toEqual([requests, 0, user]);
    expect(data.clients[0].requests).toBeGreaterThan(requests / 2);
  });

  it('reads a log that is large enough for workers, from the bundle', async () => {
    const input = jsonLines(times(15_000, (index) => request({ at: index / 100 })));
    const { json } = await apipressure(['audit', '-o', 'json'], { input });
    expect(input.length).toBeGreaterThan(1.5 * BYTES_BEFORE_WORKERS);
    expect(json.checks.audit.data).toMatchObject({ requests: 15_000, unfinished: 0, skippedLines: 0 });
  });

  it('exits 2 for a log with no audit event, and for a bad time', async () => {
    const foreign = await apipressure(['audit'], { input: 'E0105 watch closed\n' });
    expect([foreign.code, foreign.stdout]).toEqual([2, '']);
    expect(foreign.stderr).toContain('No audit event in standard input');
    expect((await apipressure(['audit', '--since', 'noon'])).code).toBe(2);
  });

  it('reports what it has, as partial, when standard input stays open past --timeout', async () => {
    const child = spawn(PLUGIN_NODE, [PLUGIN, 'audit', '--timeout', '3s', '-o', 'json']);
    child.stdin.write(jsonLines(request()));
    const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    const { status, data, notes } = JSON.parse(output).checks.audit;
    expect([code, status, data.requests]).toEqual([3, 'partial', 1]);
    expect(notes[0]).toContain('--timeout of 3 s');
  });
});
