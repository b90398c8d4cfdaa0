import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { createAuthority } from '../../../lab/certificates.ts';
import { startHaproxy } from '../../../lab/haproxy.ts';
import { freePort, isListening } from '../../../lab/ports.ts';
import { eventually, startDaemon } from '../../../lab/processes.ts';
import { programPath } from '../../../lab/programs.ts';
import { SlowEtcd } from '../../../lab/slow-etcd.ts';
import { describeWith, useLab } from '../../../lab/suite.ts';
import {
  configurationsPath,
  type Hook,
  POD_CREATION,
  registerWebhooks,
  WebhookServer,
} from '../../../lab/webhook-server.ts';
import {
  accuracyIn,
  CREATE_PODS,
  check,
  isProbe,
  OPEN,
  paste,
  READ_CONFIGURATION,
  recreate,
  stage,
  withOtherClients,
} from './stage.ts';

describeWith(['kubernetes', 'haproxy'], 'webhooks, under hard conditions', () => {
  const etcd = new SlowEtcd();
  const lab = useLab({ beforeEtcd: etcd.beforeEtcd });
  let noMetrics: { token: string };

  beforeAll(async () => {
    lab().own(etcd);
    await lab().addApiServer();
    noMetrics = await lab().createUser('no-metrics', [...READ_CONFIGURATION, CREATE_PODS]);
  });

  /** Unlike the lab's TCP balancer, it sends each request on a connection to another API server. */
  async function startRequestBalancer(): Promise<string> {
    const port = await freePort();
    const [config, pem] = ['cfg', 'pem'].map((ending) => join(lab().folder, `http-balancer.${ending}`));
    const { cert, key } = await lab().ca.server();
    writeFileSync(pem, cert + key);
    const lines = [
      'global\n  maxconn 100\n  nbthread 1',
      'listen api\n  mode http\n  balance roundrobin\n  timeout connect 5s\n  timeout client 60s\n  timeout server 60s',
      `  bind 127.0.0.1:${port} ssl crt ${pem} alpn h2,http/1.1`,
      ...lab().apiServers.map(
        (server, index) => `  server api${index} 127.0.0.1:${server.port} ssl ca-file ${join(lab().folder, 'ca.crt')}`,
      ),
    ];
    writeFileSync(config, `${lines.join('\n')}\n`);
    const daemon = lab().own(startDaemon(programPath('haproxy'), ['-db', '-f', config], `${config}.log`));
    await daemon.waitUntil(() => isListening(port));
    return `https://127.0.0.1:${port}`;
  }

  it('probes every set of webhooks, and no second namespace of a stuck one', async () => {
    const server = await WebhookServer.start(lab());
    const hooks = ['a', 'b', 'c', 'd'].map((key) => ({ key, hook: server.hook() }));
    for (let n = 1; n < 13; n++) {
      const labels = hooks.filter((_hook, bit) => n & (1 << bit)).map(({ key }) => [key, 'yes']);
      await lab().createNamespace(`set-${n}`, Object.fromEntries(labels));
    }
    const sets = await registerWebhooks(
      lab(),
      'validating',
      'sets',
      hooks.map(({ key, hook }) => ({
        ...OPEN,
        name: `${key}.sets.test`,
        clientConfig: hook.clientConfig,
        timeoutSeconds: 2,
        namespaceSelector: { matchLabels: { [key]: 'yes' } },
      })),
    );
    onTestFinished(() => sets.remove());
    const all = await check(lab(), ['--samples', '1']);
    expect(all).toMatchObject({ code: 0, status: 'complete' });
    expect(all.data.probes).toHaveLength(13);
    expect(all.data.webhooks.map(({ attribution }) => attribution)).toEqual(Array(4).fill('measured'));
    expect(all.notes).not.toContain('Left out');

    const stuck = hooks[0].hook;
    stuck.script = { hang: true };
    stuck.calls.length = 0;
    const { faults, notes } = await check(lab(), ['--samples', '1']);
    expect(faults).toMatchObject([{ subject: 'a.sets.test', severity: 'critical' }]);
    expect(stuck.calls).toHaveLength(1);
    expect(notes).toContain('already stuck');
  });

  // It takes over half a minute, so it runs while the tests after it do.
  let minute: { hooks: Hook[]; result: ReturnType<typeof check> };

  it('sends the first pod into a chain of webhooks that would hang for a minute', async () => {
    const hung = { ...OPEN, type: 'mutating', timeoutSeconds: 30, does: { hang: true } } as const;
    const { first, second } = await stage(lab(), 'minute', { first: hung, second: hung });
    minute = { hooks: [first, second], result: check(lab(), ['-n', 'minute', '--samples', '20']) };
    const { request } = await eventually('the probe', () => first.calls[0]);
    expect(request.dryRun).toBe(true);
  });

  it('does not blame a webhook for a slow etcd', async () => {
    await stage(lab(), 'etcd', { innocent: {} });
    etcd.delayMs = 1100;
    const runs = await Promise.all([{}, noMetrics].map((user) => check(lab(), ['-n', 'etcd', '--samples', '1'], user)));
    etcd.delayMs = 0;
    for (const { findings, notes, data } of runs) {
      expect(data.probes[0].medianMs).toBeGreaterThan(1000);
      expect(findings).toEqual([]);
      expect(notes).toContain('no webhook can be blamed');
    }
  });

  describe.concurrent('side by side', () => {
    it('gives up on that chain, and sends it no second pod', async () => {
      const { faults, data } = await minute.result;
      expect(faults[0]).toMatchObject({ subject: 'first.minute.test', severity: 'critical', confidence: 'measured' });
      expect(faults[0].evidence.join()).toMatch(/fabric8 .* give up first/);
      expect(data.probes).toMatchObject([{ atLeast: true, samples: 1 }]);
      expect(minute.hooks.map(({ calls }) => calls.length)).toEqual([1, 1]);
    });

    it('hands in what it has when it is interrupted', async () => {
      const { hung } = await stage(lab(), 'stopped', { hung: { ...OPEN, timeoutSeconds: 30, does: { hang: true } } });
      const running = lab().apipressure(['webhooks', '-n', 'stopped', '-o', 'json']);
      await eventually('the probe', () => hung.calls.length > 0);
      running.child.kill('SIGINT');
      const { code, json } = await running;
      expect([code, json.checks.webhooks.status]).toEqual([130, 'partial']);
      expect(json.findings.map((finding) => finding.code)).toContain('webhook-risky');
    });

    it.for(['connections', 'requests'])('attributes behind a balancer of %s, among other clients', async (unit) => {
      const hooks = await stage(lab(), unit, {
        inject: { type: 'mutating', does: { delayMs: 400 } },
        slow: { does: { delayMs: 1100 } },
        quick: { does: { delayMs: 300 } },
      });
      const server = unit === 'requests' ? await startRequestBalancer() : (await startHaproxy(lab(), 3)).url;
      const { faults, webhook } = await withOtherClients(lab(), unit, 4, () => check(lab(), ['-n', unit], { server }));
      expect(faults).toMatchObject([{ subject: `slow.${unit}.test`, confidence: 'measured' }]);
      const expectNear = accuracyIn(lab(), unit, [hooks.inject, hooks.slow]);
      for (const [key, hook] of Object.entries(hooks)) expectNear(webhook(key).latencyMs, hook);
    });

    it.for(['mutating', 'validating'] as const)('tells its own %s calls from slower and quicker ones', async (type) => {
      const { ours } = await stage(lab(), type, {
        ours: { type, does: (request) => ({ delayMs: isProbe(request) ? 1300 : 10 }) },
        theirs: { type, does: (request) => ({ delayMs: isProbe(request) ? 10 : 1300 }) },
      });
      const { faults, webhook } = await withOtherClients(lab(), type, 4, () => check(lab(), ['-n', type]));
      // Only what the dry runs found has a namespace.
      expect(faults.map(({ subject, namespace }) => [subject, namespace]).sort()).toEqual([
        [`ours.${type}.test`, type],
        [`theirs.${type}.test`, null],
      ]);
      accuracyIn(lab(), type, [ours])(webhook('ours').latencyMs, ours);
      expect(webhook('theirs').state).not.toBe('slow');
    });

    it('without metrics, knows a webhook by its timeout, or by the error', async () => {
      await stage(lab(), 'timed', { hung: { ...OPEN, timeoutSeconds: 8, does: { hang: true } }, other: OPEN });
      await stage(lab(), 'named', { hung: { timeoutSeconds: 2, does: { hang: true } }, other: { timeoutSeconds: 2 } });
      for (const namespace of ['timed', 'named']) {
        const { faults } = await check(lab(), ['-n', namespace], noMetrics);
        expect(faults).toMatchObject([
          { subject: `hung.${namespace}.test`, severity: 'critical', confidence: 'inferred' },
        ]);
      }
    });

    it('waits as long as a 429 asks before the next dry run', async () => {
      const arrivals: number[] = [];
      const busyOnce = () => (arrivals.push(Date.now()) === 1 ? { deny: 'busy', retryAfterSeconds: 2 } : {});
      await stage(lab(), 'busy', { busy: { does: busyOnce } });
      const { data } = await check(lab(), ['-n', 'busy', '--samples', '1']);
      expect(data.probes).toMatchObject([{ result: 'admitted' }]);
      expect(arrivals[1] - arrivals[0]).toBeGreaterThanOrEqual(2000);
    });

    it('follows a label that one webhook adds into the next, which answers with errors', async () => {
      const patch = [{ op: 'add', path: '/metadata/labels', value: { meshed: 'yes' } }];
      await stage(lab(), 'relabel', {
        label: { type: 'mutating', does: { patch } },
        mesh: { ...OPEN, objectSelector: { matchLabels: { meshed: 'yes' } }, does: { httpStatus: 500 } },
      });
      const { faults, webhook } = await check(lab(), ['-n', 'relabel', '--samples', '2']);
      expect(webhook('mesh')).toMatchObject({ match: 'yes', attribution: 'measured' });
      expect(faults.map(({ code }) => code)).toEqual(lab().minor >= 23 ? ['webhook-unreachable'] : []);
    });

    it('says "may match" for match conditions until a call is seen', async () => {
      const when = (expression) => ({ matchConditions: [{ name: 'when', expression }] });
      await stage(lab(), 'conditions', { met: when('true'), unmet: when('false') });
      const { webhook, notes } = await check(lab(), ['-n', 'conditions']);
      const known = lab().minor >= 28;
      expect(webhook('met')).toMatchObject({ match: 'yes', attribution: 'measured' });
      expect(webhook('unmet').match).toBe(known ? 'maybe' : 'yes');
      expect(notes.includes('unmet.conditions.test may match')).toBe(known);
    });
  });

  it('finds risky settings, and their fixes remove them', async () => {
    await lab().createNamespace('guard');
    const services = '/api/v1/namespaces/guard/services';
    const spec = { selector: { app: 'guard' }, ports: [{ port: 443 }] };
    await recreate(lab(), services, { metadata: { name: 'guard' }, spec });
    const expired = Buffer.from((await createAuthority('old', -2)).cert).toString('base64');
    const clientConfig = { service: { namespace: 'guard', name: 'guard' }, caBundle: expired };
    const notDefault = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['default'] };
    const guard = await registerWebhooks(lab(), 'validating', 'guard', [
      { name: 'pods.guard.test', clientConfig, namespaceSelector: { matchExpressions: [notDefault] } },
      { name: 'nodes.guard.test', clientConfig, rules: [{ ...POD_CREATION[0], resources: ['nodes'] }] },
    ]);
    onTestFinished(() => guard.remove());
    const risks = async () =>
      (await check(lab(), ['-n', 'guard', '--no-probe'])).findings.filter(({ id }) => id.includes('/guard/'));
    const before = await risks();
    expect(before.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
    for (const text of ['no ready endpoint', 'CA bundle expired', 'own namespace (guard) and kube-system', 'on Nodes'])
      expect(JSON.stringify(before)).toContain(text);

    for (const { command } of before.flatMap(({ fixes }) => fixes)) await paste(lab(), command);
    expect(JSON.stringify(await risks())).not.toContain('fails closed');
    const { webhooks } = await lab().api.get(`${configurationsPath('validating')}/guard`);
    expect(webhooks.find(({ name }) => name === 'pods.guard.test').namespaceSelector.matchExpressions).toEqual([
      notDefault,
      { ...notDefault, values: ['guard', 'kube-system'] },
    ]);
  });
});
