import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { stagePoller } from '../lab/incidents/poller.ts';
import { stageOrdinaryCluster } from '../lab/ordinary-cluster.ts';
import { describeWith, useLab } from '../lab/suite.ts';

const ORDINARY_SECONDS = 600;
const EMPTY_KINDS = 10;
const POLLING_SECONDS = 25;

describeWith(['current-etcd'], "explain, on the control plane's own logs", () => {
  // From this level the API server logs every request.
  const lab = useLab({ apiServerFlags: ['--v=3'], audit: false });

  async function warningsSoFar(name: string) {
    const { folder, apiServer, etcd } = lab();
    const files = Object.entries({ apiServer, etcd }).map(([program, { daemon }]) => {
      const file = join(folder, `${name}-${program}.log`);
      writeFileSync(file, daemon.log());
      return file;
    });
    const { json } = await lab().apipressure(['explain', ...files, '-o', 'json']);
    expect(json.checks.explain.data.requests.requests).toBeGreaterThan(100);
    return json.findings.filter(({ severity }) => severity !== 'info');
  }

  it('is quiet for a start, ordinary work and a planned restart, and then names a poller', async () => {
    expect.soft(await warningsSoFar('start')).toEqual([]);

    await stageOrdinaryCluster(lab(), ORDINARY_SECONDS, EMPTY_KINDS);
    await sleep(ORDINARY_SECONDS * 1000);
    expect.soft(await warningsSoFar('ordinary')).toEqual([]);

    await lab().apiServer.restart('SIGTERM');
    await sleep(10_000);
    expect.soft(await warningsSoFar('restart')).toEqual([]);

    const poller = await stagePoller(lab(), 'configmaps');
    poller.start({ seconds: POLLING_SECONDS, perSecond: 100 });
    await sleep((POLLING_SECONDS + 2) * 1000);
    const [first] = await warningsSoFar('poller');
    expect(first).toMatchObject({
      // On a quick machine its lists cost too little each for the first.
      id: expect.stringMatching(/^(?:costly-lister\/|request-flood\/list )configmaps$/),
      culprit: { userAgent: expect.stringContaining('shipper'), address: '127.0.0.1' },
    });
  }, 1_200_000);
});
