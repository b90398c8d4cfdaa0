import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { stagePoller } from '../../../lab/incidents/poller.ts';
import {
  stageShop,
  startConflictLoop,
  startEventFlood,
  startFight,
  startHotConfigMap,
} from '../../../lab/incidents/writers.ts';
import { eventually } from '../../../lab/processes.ts';
import { describeWith, useLab } from '../../../lab/suite.ts';
import { during, repeat } from '../../../lab/traffic.ts';
import { configMapsIn } from '../../../lab/workloads.ts';
import { alarmsOf, findingIn } from '../../findings.ts';

describeWith(['kubernetes'], 'who loads the server', () => {
  const lab = useLab({ audit: false });
  let monitor;
  beforeAll(async () => {
    monitor = await lab().createUser('monitor', [{ nonResourceURLs: ['/metrics'], verbs: ['get'] }]);
    await stageShop(lab());
  });
  const load = async (access = {}, ...flags) =>
    (await lab().apipressure(['load', '--window=3s', '-o=json', ...flags], access)).json;

  it('finds a poller, and names it or says why it cannot', async () => {
    const poller = await stagePoller(lab());
    const [full, blind] = await during([poller.start()], () => Promise.all([load(), load(monitor)]));
    const finding = findingIn(full, 'costly-lister/pods');
    expect(finding.measure.value).toBeGreaterThan(3e6);
    if (lab().minor >= 28) expect(finding.culprit.workload.name).toBe('shipper');
    else expect(finding.evidence.join()).toContain('before Kubernetes 1.28');
    expect(findingIn(blind, 'costly-lister/pods').evidence.join()).toContain(
      'missing permission: get /debug/api_priority',
    );
    expect(alarmsOf(await load())).toEqual([]);
  });

  it('finds the writers, and from the metrics alone where it may not watch', async () => {
    // Writers that wait for each reply fall to half their pace on a busy machine, so the limits are a quarter of it.
    // The default limits are tested on the ordinary cluster, which runs alone.
    const config = join(lab().folder, 'slow-writers.json');
    const thresholds = {
      'hot-writer': { objectPerSecond: 0.5, minimumCount: 3 },
      'write-conflict': { minimumCount: 3 },
      'event-flood': { warningPerSecond: 3 },
    };
    writeFileSync(config, JSON.stringify({ thresholds }));
    const traffic = [startFight(lab()), startHotConfigMap(lab(), 2000), startEventFlood(lab())];
    const [full, blind] = await during(traffic, async () => {
      // On a busy machine, the writers need some seconds to open their connections and reach their pace.
      await eventually('the flood', async () => {
        const { metadata } = await lab().api.get('/api/v1/namespaces/shop/events?limit=1');
        return metadata.remainingItemCount > 100;
      });
      return Promise.all([{}, monitor].map((access) => load(access, `--config=${config}`)));
    });
    // A machine that is short of CPU really has a slow etcd or server. Those findings blame no client.
    const blaming = alarmsOf(full).filter((id) => !/^(?:etcd|api)-slow\//.test(id));
    expect(blaming.sort()).toEqual(['event-flood/events', 'hot-writer/configmaps', 'write-conflict/deployments.apps']);
    for (const id of ['event-flood/events', 'hot-writer/configmaps', 'hot-writer/deployments.apps']) {
      expect(findingIn(blind, id).confidence).toBe('inferred');
      expect(findingIn(blind, id).evidence.join()).toContain('missing permission: list');
    }
  });

  it('finds a loop of conflicts, a loop of watches and a change that goes to very many', async () => {
    const api = lab().apiAs('agent');
    const { metadata } = await lab().api.create('/api/v1/namespaces/shop/services', {
      metadata: { name: 'cart' },
      spec: { ports: [{ port: 80 }] },
    });
    const watch = `/api/v1/services?watch=true&timeoutSeconds=60&resourceVersion=${metadata.resourceVersion}`;
    for (let program = 0; program < 4; program += 1) {
      const watcher = lab().apiAs('proxy');
      for (let count = 0; count < 50; count += 1) watcher.request('GET', watch).catch(() => undefined);
    }
    const { metadata: now } = await lab().api.get(`${configMapsIn('shop')}?limit=1`);
    const traffic = [
      startConflictLoop(lab()),
      repeat(lab(), 15, () =>
        api.request('GET', `/api/v1/podtemplates?watch=true&timeoutSeconds=1&resourceVersion=${now.resourceVersion}`),
      ),
      repeat(lab(), 5, (round) =>
        api.patch('/api/v1/namespaces/shop/services/cart', { metadata: { labels: { round: `r${round}` } } }),
      ),
    ];
    const report = await during(traffic, async () => {
      await load(monitor);
      return load();
    });
    expect(findingIn(report, 'write-conflict/configmaps').summary).toContain('409 Conflict');
    expect(findingIn(report, 'watch-loop/podtemplates').measure.value).toBeGreaterThan(5);
    expect(findingIn(report, 'watch-fanout/services').causedBy).toBe('hot-writer/services');
  });
});
