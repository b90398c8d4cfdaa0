import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import { LOOPBACK, listen } from '../../../lab/ports.ts';
import { ROOT } from '../../../lab/run.ts';
import { describeWith } from '../../../lab/suite.ts';
import { Terminal } from '../../../lab/terminal.ts';

const METRICS = `# HELP requests\n${readFileSync(`${ROOT}fixtures/metrics/storm-1.34-before.txt`, 'utf8')}`.replace(
  /^.*inqueue.*\n/gm,
  '',
);

describeWith(['tmux'], 'top', () => {
  it('takes back its all-clear when the server freezes, and says so when it is gone', async ({ onTestFinished }) => {
    let isFrozen = false;
    const server = createServer(({ url }, response) => {
      if (!isFrozen) response.end(url === '/metrics' ? METRICS : '{"gitVersion":"v1.34.3","metadata":{},"items":[]}');
    });
    const kill = () => server.close().closeAllConnections();
    onTestFinished(kill);
    const flags = ['--window=1s', `--server=http://${LOOPBACK}:${await listen(server)}`];
    const terminal = await Terminal.apipressure(['top', ...flags], { columns: 100 });
    onTestFinished(() => terminal.close());
    await terminal.waitFor('No problem found');

    isFrozen = true;
    expect(await terminal.waitFor('no answer for', 20_000)).not.toContain('No problem found');
    kill();
    await terminal.waitFor('api-unreachable');
  });
});
