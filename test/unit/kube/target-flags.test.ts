import { expect, it } from 'vitest';
import { targetFlags } from '../../../src/kube/config/target-flags.ts';
import { apipressure } from '../../lab/run.ts';

const server = 'https://api.lab.test';

it.each([
  ['the current context', {}, { context: 'prod' }, '--context=prod'],
  ['a context and --server', { server }, { context: 'prod' }, `--context=prod --server=${server}`],
  ['--server alone', { server, token: 'hunter2', password: 'hunter2' }, { context: null }, `--server=${server}`],
  ['a pod', {}, { context: null }, '--context=YOUR-CONTEXT'],
  ['a log', {}, undefined, '--context=YOUR-CONTEXT'],
  ['a log and flags', { context: 'a', asGroup: ['b', 'c'] }, undefined, '--context=a --as-group=b --as-group=c'],
])('aims commands for %s', (_name, flags, target, expected) => {
  expect(targetFlags(flags, target).join(' ')).toBe(expected);
});

it("aims the demo's commands at the recorded cluster, and not at the reader's", async () => {
  const { json } = await apipressure(['demo', '-o=json']);
  const commands = json.findings.flatMap(({ fixes }) => fixes.map(({ command, undo }) => [command, undo])).flat();
  const withKubectl = commands.filter((command) => /^kubectl /.test(command));
  expect(withKubectl.length).toBeGreaterThan(5);
  expect(withKubectl.filter((command) => !command.includes(`--context=${json.source.context}`))).toEqual([]);
});
