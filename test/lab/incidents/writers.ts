import { randomUUID } from 'node:crypto';
import type { Lab } from '../lab.ts';
import type { Traffic } from '../traffic.ts';
import { repeat, repeatInTurn } from '../traffic.ts';
import { configMapsIn, podSpec } from '../workloads.ts';

export const DEPLOYMENTS_IN_SHOP = '/apis/apps/v1/namespaces/shop/deployments';
/** In every object that the writers write, and in no report. */
export const PRIVATE_TEXT = 'private-to-the-object';

export async function stageShop(lab: Lab): Promise<void> {
  await lab.createNamespace('shop');
  const labels = { app: 'cart' };
  await lab.api.create(DEPLOYMENTS_IN_SHOP, {
    metadata: { name: 'cart' },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec({ restartPolicy: 'Always' }) },
    },
  });
  await lab.api.create(configMapsIn('shop'), { metadata: { name: 'flags' }, data: { flags: '' } });
}

/** Two programs set `replicas` in turn, five writes a second between them. */
export function startFight(lab: Lab): Traffic {
  const [one, other] = [lab.apiAs('argocd-controller'), lab.apiAs('policy-agent')];
  return repeatInTurn(lab, 5, (round) =>
    (round % 2 ? one : other).patch(`${DEPLOYMENTS_IN_SHOP}/cart`, { spec: { replicas: 2 + (round % 2) } }),
  );
}

/** A ConfigMap that is rewritten five times a second. */
export function startHotConfigMap(lab: Lab, bytes: number = 200_000): Traffic {
  const api = lab.apiAs('flag-sync');
  return repeatInTurn(lab, 5, () =>
    api.request('PUT', `${configMapsIn('shop')}/flags`, {
      metadata: { name: 'flags' },
      data: { flags: `${randomUUID()}${PRIVATE_TEXT}`.padEnd(bytes, '.') },
    }),
  );
}

export function startEventFlood(lab: Lab): Traffic {
  const api = lab.apiAs('mesh-agent');
  return repeat(lab, 30, () =>
    api.create('/api/v1/namespaces/shop/events', {
      metadata: { generateName: 'cart.' },
      involvedObject: { kind: 'Deployment', namespace: 'shop', name: 'cart' },
      ...{ type: 'Warning', reason: 'SyncFailed', message: PRIVATE_TEXT, source: { component: 'mesh-controller' } },
    }),
  );
}

/** A writer that retries with a resource version that is long out of date. */
export function startConflictLoop(lab: Lab): Traffic {
  const api = lab.apiAs('stale-writer');
  return repeat(lab, 10, () =>
    api.request('PUT', `${configMapsIn('shop')}/flags`, { metadata: { name: 'flags', resourceVersion: '1' } }),
  );
}
