import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createAuthority } from '../../../lab/certificates.ts';
import { stageSlowWebhook } from '../../../lab/incidents/slow-webhook.ts';
import { freePort } from '../../../lab/ports.ts';
import { describeWith, useLab } from '../../../lab/suite.ts';
import { configurationsPath, WebhookServer } from '../../../lab/webhook-server.ts';
import { accuracyIn, CREATE_PODS, check, OPEN, paste, READ_CONFIGURATION, recreate, stage } from './stage.ts';

const METRICS = { nonResourceURLs: ['/metrics'], verbs: ['get'] };

describeWith(['kubernetes'], 'webhooks', () => {
  const lab = useLab();

  describe('over all namespaces', () => {
    it('finds nothing in a healthy cluster', async () => {
      const { code, status, findings, data } = await check(lab(), []);
      expect({ code, status, findings }).toEqual({ code: 0, status: 'complete', findings: [] });
      expect(data.probes).toMatchObject([{ namespace: 'default', samples: 5, result: 'admitted' }]);
    });

    it('names the slow webhook to everyone who may probe, and gives the others the metrics', async () => {
      const incident = await stageSlowWebhook(lab(), { delayMs: 1100 });
      onTestFinished(() => incident.remove());
      const id = 'webhook-slow/validating/quota/quota.example.com';
      const admin = await check(lab(), ['--samples', '2']);
      expect(admin.faults).toMatchObject([{ id, severity: 'warning', namespace: 'etl', confidence: 'measured' }]);
      expect(admin.data.probes.map(({ namespace }) => namespace)).toEqual(['etl', 'default']);
      const expectNear = accuracyIn(lab(), 'etl', [incident.quota]);
      expectNear(admin.webhook('quota').latencyMs, incident.quota);
      expect(admin.code).toBe(1);

      const reader = await lab().createUser(`reader-${Date.now()}`, [...READ_CONFIGURATION, METRICS]);
      const unprobed = await check(lab(), [], reader);
      expect(unprobed.status).toBe('partial');
      expect(unprobed.notes).toContain('missing permission: create pods');
      expect(unprobed.findings.map((finding) => finding.id)).toContain(id.replace('slow', 'risky'));
      expectNear(unprobed.webhook('quota').sinceStart.meanMs, incident.quota);

      const before = lab().pluginRequests().length;
      const asked = await check(lab(), ['--no-probe']);
      expect(asked).toMatchObject({ status: 'complete', faults: [{ id, confidence: 'inferred' }] });
      expect(
        lab()
          .pluginRequests()
          .slice(before)
          .filter(({ verb }) => verb === 'create'),
      ).toEqual([]);

      await lab().grant(reader, [CREATE_PODS], 'etl');
      const prober = await check(lab(), ['--samples', '1'], reader);
      expect(prober).toMatchObject({ status: 'complete', faults: [{ id }] });
      expect(prober.notes).toMatch(/Left out default.*create pods/);
    });
  });

  describe.concurrent('in one namespace', () => {
    it('adds up mutating webhooks, takes the slowest validating one, and blames the largest share', async () => {
      const hooks = await stage(lab(), 'sum', {
        first: { type: 'mutating', does: { delayMs: 300 } },
        second: { type: 'mutating', does: { delayMs: 200 } },
        large: { does: { delayMs: 700 } },
        small: { does: { delayMs: 250 } },
      });
      const { faults, data, webhook } = await check(lab(), ['-n', 'sum', '--samples', '3']);
      const expectNear = accuracyIn(lab(), 'sum', [hooks.first, hooks.second, hooks.large]);
      for (const [key, hook] of Object.entries(hooks)) expectNear(webhook(key).latencyMs, hook);
      // At most the round trip is taken off the stopwatch, and on a busy machine that is timed too long.
      expect(data.probes[0].mutatingMs).toBeGreaterThan(498 - data.roundTripMs);
      expect(data.probes[0].chain.map(({ name }) => name.split('.')[0])).toEqual(Object.keys(hooks));
      expect(faults).toMatchObject([{ subject: 'large.sum.test', severity: 'warning' }]);
    });

    it('sends one pod to a webhook that hangs and fails open, and its fix shortens the wait', async () => {
      const { hung } = await stage(lab(), 'open', {
        hung: { ...OPEN, timeoutSeconds: 4, does: { hang: true } },
        ok: {},
      });
      const { faults, webhook } = await check(lab(), ['-n', 'open']);
      expect(faults).toMatchObject([{ code: 'webhook-slow', subject: 'hung.open.test', severity: 'critical' }]);
      expect(faults[0].evidence[0]).toContain('fails open');
      expect(webhook('hung').state).toBe('hangs');
      expect(hung.calls).toHaveLength(1);
      for (const { command } of faults[0].fixes) await paste(lab(), command);
      const patched = await lab().api.get(`${configurationsPath('validating')}/open-hung`);
      expect(patched.webhooks).toMatchObject([{ timeoutSeconds: 3, clientConfig: hung.clientConfig }]);
    });

    it('offers no shorter timeout for one that hangs and fails closed', async () => {
      const hung = { type: 'mutating', timeoutSeconds: 2, does: { hang: true } } as const;
      const hooks = await stage(lab(), 'closed', { hung, later: {} });
      const { faults, webhook, status } = await check(lab(), ['-n', 'closed']);
      expect(faults).toMatchObject([
        { id: 'webhook-slow/mutating/closed-hung/hung.closed.test', severity: 'critical' },
      ]);
      expect(faults[0].evidence.join()).toContain('hangs and fails closed');
      expect([status, webhook('later').state, hooks.hung.calls.length]).toEqual(['complete', 'not-reached', 1]);
      for (const { command } of faults[0].fixes) if (command) await paste(lab(), command);
      const patched = await lab().api.get(`${configurationsPath('mutating')}/closed-hung`);
      expect(patched.webhooks).toMatchObject([
        { timeoutSeconds: 2, failurePolicy: 'Ignore', namespaceSelector: { matchLabels: { closed: 'yes' } } },
      ]);
    });

    const broken = {
      refused: async () => ({ url: `https://127.0.0.1:${await freePort()}/s3cr3t-path` }),
      untrusted: async () =>
        (await WebhookServer.start(lab(), await (await createAuthority('stranger')).server())).hook().clientConfig,
      deserted: async (name) => {
        const spec = { selector: { app: name }, ports: [{ port: 443 }] };
        await recreate(lab(), '/api/v1/namespaces/default/services', { metadata: { name }, spec });
        return { service: { namespace: 'default', name } };
      },
    };

    it.for([
      ['refused', 'refuses connections'],
      ['untrusted', 'certificate is not trusted'],
      ['deserted', 'no ready endpoint'],
    ])('says why a webhook that is %s blocks pods', async ([kind, cause]) => {
      await stage(lab(), kind, { down: { clientConfig: await broken[kind](kind) } });
      const { faults, output } = await check(lab(), ['-n', kind, '--samples', '1']);
      expect(faults).toMatchObject([
        { code: 'webhook-unreachable', subject: `down.${kind}.test`, severity: 'critical' },
      ]);
      expect(faults[0].summary).toContain(cause);
      expect(output).not.toContain('s3cr3t');
      await paste(lab(), faults[0].fixes[0].command);
    });

    it('finds unreachable webhooks that fail open', async () => {
      await stage(lab(), 'silent', {
        deserted: { ...OPEN, clientConfig: await broken.deserted('silent') },
        refused: { ...OPEN, clientConfig: await broken.refused() },
        untrusted: { ...OPEN, type: 'mutating', clientConfig: await broken.untrusted() },
        working: OPEN,
      });
      const { faults, notes } = await check(lab(), ['-n', 'silent', '--samples', '2']);
      const counted = lab().minor >= 23;
      expect(faults.map(({ code, severity, subject }) => `${code} ${severity} ${subject}`).sort()).toEqual(
        (counted ? ['deserted', 'refused', 'untrusted'] : ['deserted']).map(
          (key) => `webhook-unreachable warning ${key}.silent.test`,
        ),
      );
      expect(notes.includes('does not count')).toBe(!counted);
    });

    it('takes a denial for policy, and passes it with --probe-image', async () => {
      const allowlist = ({ object }) =>
        object.spec.containers[0].image.startsWith('own.test/') ? {} : { deny: 'registry not allowed' };
      await stage(lab(), 'policy', { images: { does: allowlist } });
      const denied = await check(lab(), ['-n', 'policy']);
      expect(denied).toMatchObject({ code: 0, findings: [], data: { probes: [{ result: 'denied' }] } });
      expect(denied.notes).toContain('registry not allowed');
      const allowed = await check(lab(), ['-n', 'policy', '--probe-image', 'own.test/pause:1']);
      expect(allowed.data.probes).toMatchObject([{ result: 'admitted' }]);
    });

    it('passes Pod Security, a LimitRange and a compute quota, and is not misled by a full one', async () => {
      await stage(lab(), 'strict', { quick: {} });
      const path = '/api/v1/namespaces/strict';
      await lab().api.patch(path, { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } } });
      const limits = [{ type: 'Container', min: { cpu: '50m' }, max: { cpu: '1', memory: '1Gi' } }];
      await recreate(lab(), `${path}/limitranges`, { metadata: { name: 'limits' }, spec: { limits } });
      const hard = { 'requests.cpu': '4', 'limits.memory': '4Gi', pods: '1' };
      await recreate(lab(), `${path}/resourcequotas`, { metadata: { name: 'quota' }, spec: { hard } });
      const use = (pods) =>
        lab().api.patch(`${path}/resourcequotas/quota/status`, {
          status: { hard, used: { 'requests.cpu': '0', 'limits.memory': '0', pods } },
        });
      await use('0');
      expect(await check(lab(), ['-n', 'strict'])).toMatchObject({
        code: 0,
        data: { probes: [{ result: 'admitted' }] },
      });
      await use('1');
      const full = await check(lab(), ['-n', 'strict']);
      expect(full).toMatchObject({ code: 0, findings: [], data: { probes: [{ result: 'over-quota' }] } });
      expect(full.webhook('quick').attribution).toBe('measured');
    });

    it('does not take a missing ServiceAccount for a slow webhook', async () => {
      await lab().api.request('POST', '/api/v1/namespaces', { metadata: { name: 'bare' } });
      const { code, findings, notes } = await check(lab(), ['-n', 'bare']);
      expect({ code, findings }).toEqual({ code: 3, findings: [] });
      expect(notes).toContain('serviceaccount "default" not found');
    });

    it("triggers a selective webhook with the user's workload, and keeps its environment to itself", async () => {
      const echo = ({ object }) => ({
        delayMs: 1100,
        deny: `bad env ${JSON.stringify(object.spec.containers[0].env)}`,
      });
      const hooks = await stage(lab(), 'own', {
        spark: { objectSelector: { matchLabels: { app: 'spark' } }, does: echo },
      });
      const plain = await check(lab(), ['-n', 'own']);
      expect(plain.faults).toEqual([]);
      expect(plain.notes).toContain('cannot trigger spark.own.test (app=spark)');
      expect(hooks.spark.calls).toEqual([]);

      const container = { name: 'app', image: 'app', env: [{ name: 'DB', value: 'hunter2 "and" more' }] };
      const template = {
        metadata: { labels: { app: 'spark' } },
        spec: { restartPolicy: 'Never', automountServiceAccountToken: false, containers: [container] },
      };
      await recreate(lab(), '/apis/batch/v1/namespaces/own/jobs', { metadata: { name: 'etl' }, spec: { template } });
      const file = join(lab().folder, 'job.yaml');
      writeFileSync(file, (await lab().kubectl(['-n', 'own', 'get', 'jobs', '-o', 'yaml'])).stdout);
      const own = await check(lab(), ['-f', file, '--samples', '1', '-v']);
      expect(own.faults).toMatchObject([{ subject: 'spark.own.test', namespace: 'own' }]);
      expect(own.notes).toContain('bad env');
      expect(own.output).not.toContain('hunter2');
    });

    it('reports webhooks of one name as a group, at the time of the slowest', async () => {
      const name = 'twin.twins.test';
      const { slow } = await stage(lab(), 'twins', { quick: { name }, slow: { name, does: { delayMs: 1200 } } });
      const { faults, data } = await check(lab(), ['-n', 'twins', '--samples', '2']);
      expect(faults).toMatchObject([{ id: `webhook-slow/validating/twins-quick,twins-slow/${name}` }]);
      const rows = data.webhooks.filter((row) => row.name === name);
      expect(rows).toHaveLength(1);
      accuracyIn(lab(), 'twins', [slow])(rows[0].latencyMs, slow);
    });

    it('without metrics, infers a lone suspect and accuses none of several', async () => {
      await stage(lab(), 'blind', {
        alone: { type: 'mutating', does: { delayMs: 1100 } },
        guilty: { does: { delayMs: 1500 } },
        innocent: {},
      });
      const user = await lab().createUser('blind', [...READ_CONFIGURATION, CREATE_PODS]);
      const { faults, notes, webhook } = await check(lab(), ['-n', 'blind', '--samples', '1'], user);
      expect(notes).toContain('Times are inferred');
      expect(faults.map(({ subject, confidence }) => `${subject} ${confidence}`).sort()).toEqual([
        'alone.blind.test inferred',
        'validating webhooks inferred',
      ]);
      expect(faults.flatMap(({ evidence }) => evidence).join()).toMatch(/guilty\.blind\.test.*innocent\.blind\.test/);
      expect(['guilty', 'innocent'].map((key) => webhook(key).attribution)).toEqual(['unknown', 'unknown']);
    });

    it('gives a user who may only create pods the slow phase, and with the metrics the name', async () => {
      await stage(lab(), 'tenant', { slow: { does: { delayMs: 1400 } } });
      const user = await lab().createUser(`tenant-${Date.now()}`, [CREATE_PODS], 'tenant');
      const alone = await check(lab(), ['--samples', '1'], { ...user, namespace: 'tenant' });
      expect(alone).toMatchObject({ status: 'partial', faults: [{ subject: 'validating webhooks' }] });
      await lab().grant(user, [METRICS]);
      const { faults } = await check(lab(), ['-n', 'tenant', '--samples', '2'], user);
      expect(faults).toContainEqual(
        expect.objectContaining({ id: 'webhook-slow/validating/unknown/slow.tenant.test' }),
      );
    });
  });

  it('wrote nothing but dry runs', () => {
    const writes = lab()
      .pluginRequests()
      .filter(({ verb }) => verb !== 'get' && verb !== 'list');
    expect(writes.length).toBeGreaterThan(0);
    const isDryRun = ({ verb, objectRef, requestURI }) =>
      verb === 'create' && objectRef.resource === 'pods' && requestURI.includes('dryRun=All');
    expect(writes.filter((write) => !isDryRun(write))).toEqual([]);
  });
});
