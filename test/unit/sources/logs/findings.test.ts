import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { thresholdsWith } from '../../../../src/diagnoses/list.ts';
import { explainReader } from '../../../../src/sources/logs/reader.ts';
import { diagnose } from '../../diagnose.ts';
import { explain, observe, SAMPLES, sample } from './explain-text.ts';
import { hardWrap, wordWrap } from './saved-forms.ts';

const firstOf = async (file: string) => (await explain(sample(file))).findings[0];

const failedCall = (webhook: string) =>
  `failed calling webhook "${webhook}": Post "https://a.b.svc:443/?timeout=5s": context deadline exceeded\n`;

describe('a finding', () => {
  it.each([
    ['incident-2.log', 'quota.example.com', { configuration: ['quota'], service: ['quota-webhook.quota-system'] }],
    ['incident-3.log', 'https://192.0.2.10:6443', { namespace: ['reports'], resource: ['configmaps'] }],
    ['incident-4.log', 'pods', { pod: ['orders-jm', 'clicks-jm', 'fraud-jm', 'ledger-jm'] }],
    ['06-kubectl.log', 'v1beta1.metrics.k8s.io', {}],
    ['11-bash.log', '/tmp/kubectl', {}],
    ['12-kube-scheduler.log', 'kube-scheduler', { namespace: ['kube-system'] }],
    ['20-email.log', 'validate.kyverno.svc-fail', {}],
    ['apf-throttled-httplog.log', 'workload-low', { userAgent: ['inventory/v0.3.1'], resource: ['pods'] }],
    ['apiservice-down-table.log', 'v1beta1.custom.metrics.k8s.io', {}],
  ])('pulls out what %s names', async (file, subject, names) => {
    expect((await explain(sample(file))).data.causes[0]).toMatchObject({ subject, names });
  });

  it.each([
    ['09-spark-operator.log', 50],
    ['15-kubectl.log', 20],
    ['23-linkerd.log', 261],
    ['watch-cut-go-streamwatcher.log', 50],
    ['watch-cut-node-premature.log', 300],
    ['watch-cut-python-one-line.log', 350],
  ])('states the interval in %s', async (file, seconds) => {
    expect((await firstOf(file))?.summary).toContain(`watches after ${seconds} s`);
  });

  it('states no interval for one cut, or for irregular ones', async () => {
    const cut = (time: string) => `I0412 ${time}.000000 1 streamwatcher.go:114] Unexpected EOF during watch stream\n`;
    const irregular = await explain(['08:00:00', '08:03:10', '08:04:00', '08:19:30'].map(cut).join(''));
    expect(irregular.data.causes[0]).toMatchObject({ occurrences: 4, intervalSeconds: null });
    expect((await firstOf('02-python.log'))?.summary).not.toContain('after');
  });

  it.each([
    ['02-python.log', 1],
    ['17-airflow.log', 4],
    ['21-kubelet.log', 2],
    ['incident-4.log', 4],
  ])('counts the repeats in %s, and a stack trace once', async (file, occurrences) => {
    expect((await explain(sample(file))).data.causes[0]?.occurrences).toBe(occurrences);
  });

  it.each([
    ['04-k3s.log', 6.118],
    ['client-throttled-waited.log', 64.59],
    ['incident-2.log', 9.997],
  ])('measures the longest duration in %s', async (file, value) => {
    expect((await firstOf(file))?.measure).toMatchObject({ value, unit: 's' });
  });

  it('quotes a line and gives a confirming command, for every sample', async () => {
    for (const { file, text } of SAMPLES.filter(({ cause }) => cause !== 'none')) {
      const [finding] = (await explain(text)).findings;
      // A path that cuts watches only after minutes is info, whichever source sees it.
      if (finding?.code !== 'watch-cut') expect(finding?.severity, file).not.toBe('info');
      expect(finding?.evidence[0], file).toMatch(/^line \d+: \S/);
      expect(finding?.fixes.some(({ command }) => command?.startsWith('kubectl apipressure '))).toBe(true);
    }
  });

  it('quotes only the part of a line that is the evidence', async () => {
    const padding = 'lorem ipsum '.repeat(40_000);
    const { findings } = await explain(`one\n${padding}etcdserver: request timed out ${padding}\nthree\n`);
    expect(findings[0]?.evidence[0]).toBe('line 2: etcdserver: request timed out');
  });

  it('quotes a URL in one piece, without its path and query', async () => {
    const line = failedCall('a.example.com').replace('/?', '/hooks/s3cr3t?');
    for (const text of [line, hardWrap(58)(line)])
      expect((await explain(text)).findings[0]?.evidence[0]).toMatch(/ "https:\/\/a\.b\.svc:443\/…": context dead/);
  });

  const SECRETS = readFileSync(new URL('../../../../fixtures/secrets.txt', import.meta.url), 'utf8')
    .trim()
    .split('\n');
  it.each(SECRETS)('does not show %s, wherever it stands', async (secret) => {
    const lines = [
      `${secret}: ${failedCall('a.example.com')}`,
      `${failedCall('a.example.com').trim()}: ${secret}\n`,
      `failed calling webhook "a.example.com": ${secret} context deadline exceeded\n`,
      `Error from server (BadRequest): bad ${secret} given\n`,
    ];
    for (const line of lines) {
      const result = JSON.stringify(await explain(line));
      expect(result).toMatch(/deadline exceeded|BadRequest/);
      expect(result).not.toContain('s3cr3t');
    }
  });

  it('gives times with their zone, and compares them in UTC', async () => {
    const at = (time: string, text: string) => `2026-03-04T${time} ${text}\n`;
    const { data, findings } = await explain(
      at('12:00:00+02:00', 'etcdserver: request timed out'),
      at('10:00:20.5Z', 'leader election lost'),
    );
    expect(data.causes.map(({ firstSeen }) => firstSeen)).toEqual(['Mar 4 12:00:00 +02:00', 'Mar 4 10:00:20 UTC']);
    expect(findings[1]?.causedBy).toBe('etcd-slow/etcd');
  });

  it.each([
    ['conversion-webhook-down-field-15.log', 'rollplans.fleet.example.com', 'describe service fleet-webhook'],
    ['object-too-large-field-11.log', 'queueclusters.queue.example.com', '--server-side'],
    ['object-too-large-field-18.log', 'edge-proxy', 'Split the object'],
    ['list-too-large-field-22.log', 'secrets', 'apipressure storage'],
    ['list-too-large-field-35.log', 'configmaps', 'limit=500'],
    ['control-plane-oom-field-19.log', 'kube-apiserver', 'more memory'],
    ['cache-sync-timeout-field-26.log', 'configmaps', 'CacheSyncTimeout'],
    ['cache-sync-timeout-forbidden.log', 'ingresses.networking.k8s.io', 'Give its service account'],
    ['write-conflict-field-10.log', 'validatingwebhookconfigurations.admissionregistration.k8s.io', 'back off'],
    ['etcd-down-field-29.log', '192.0.2.21:2379', 'crictl'],
    ['api-unreachable-field-31.log', 'https://192.0.2.1', 'kube-proxy'],
    ['api-unreachable-no-kubeconfig.log', 'http://localhost:8080', 'KUBECONFIG'],
    ['api-unreachable-python-dns.log', 'https://api.example.com', 'apipressure load -n etl'],
  ])('names the subject of %s, and advises by its reason', async (file, subject, advice) => {
    const finding = await firstOf(file);
    expect(finding?.subject).toBe(subject);
    expect(JSON.stringify(finding?.fixes)).toContain(advice);
  });

  it('obeys the configured thresholds', async () => {
    const severities = async (file: string, overrides: object) => {
      const setting = { name: 'explain', thresholds: thresholdsWith(overrides) };
      return diagnose(explainReader, await observe(sample(file)), setting).findings.map(({ severity }) => severity);
    };
    expect(await severities('etcd-slow-field-34.log', {})).toEqual(['critical']);
    expect(await severities('etcd-slow-field-34.log', { 'etcd-slow': { criticalSeconds: 10 } })).toEqual(['warning']);
    expect(await severities('write-conflict-field-10.log', { 'write-conflict': { minimumCount: 50 } })).toEqual([]);
  });

  it.each([
    ['none-occasional-410s.log', 'none'],
    ['relist-storm-listing-loop.log', 'relist-storm'],
    ['17-airflow.log', 'relist-storm'],
  ])('reads the times in %s when a mail program has run its lines together', async (file, cause) => {
    expect((await explain(wordWrap(72)(sample(file).replace(/\s+/g, ' ')))).answer).toBe(cause);
  });

  it('names the file where there are several', async () => {
    const { findings } = await explain('nothing\n', `\n${sample('incident-5.log')}`);
    expect(findings[0]?.evidence[0]).toMatch(/2\.log:5: exec format error/);
  });

  it('calls a bare timeout on pod creation a guess, which gives way to a known cause', async () => {
    const bare = sample('webhook-slow-spark-guess.log');
    expect((await explain(bare)).findings).toMatchObject([
      { confidence: 'inferred', severity: 'warning', summary: expect.stringMatching(/^A guess: /) },
    ]);
    expect((await explain(bare, sample('etcd-slow-kubectl.log'))).codes).toEqual(['etcd-slow']);
  });

  it.each([
    ['04-k3s.log', 'etcd-slow/etcd'],
    ['etcd-slow-then-storm.log', 'etcd-slow/etcd'],
    ['webhook-unreachable-costs-a-lease.log', 'webhook-unreachable/all.policy.example.com'],
  ])('puts the cause above its symptom in %s', async (file, id) => {
    expect((await explain(sample(file))).findings).toMatchObject([{ id }, { causedBy: id }]);
  });

  it('is critical for a webhook that fails closed, and a warning for one that fails open', async () => {
    expect((await firstOf('33-kubectl.log'))?.severity).toBe('critical');
    expect((await firstOf('webhook-unreachable-fails-open.log'))?.severity).toBe('warning');
  });

  it('shows no credential, wrapped or not', async () => {
    const token = `eyJhbGciOiJSUzI1NiJ9.${'aB3dE6gH9jK2mN5p'.repeat(12)}.c2lnbmF0dXJl`;
    const line = `Authorization: Bearer ${token} etcdserver: request timed out password=hunter2hunter2\n`;
    for (const text of [line, hardWrap(60)(line), hardWrap(72)(line)]) {
      const result = await explain(text);
      expect(result.answer).toBe('etcd-slow');
      expect(JSON.stringify(result)).not.toMatch(/aB3dE6|dE6gH9|mN5p|c2lnbm|hunter2/);
    }
  });
});

describe('the outcome', () => {
  it('keeps webhooks apart, the most frequent first', async () => {
    const { findings } = await explain(['a.example.com', 'b.example.com', 'b.example.com'].map(failedCall).join(''));
    expect(findings.map(({ subject, measure }) => [subject, measure?.value])).toEqual([
      ['b.example.com', 2],
      ['a.example.com', 1],
    ]);
  });

  it('stays small for thousands of subjects, and says what it left out', async () => {
    const outcome = await explain(Array.from({ length: 3000 }, (_, n) => failedCall(`w${n}.example.com`)).join(''));
    expect(outcome.findings).toHaveLength(100);
    expect(outcome.notes).toEqual([expect.stringContaining('2,900 matches')]);
  });

  it('finds the subject that fails most, though a hundred others came first', async () => {
    const names = [...Array.from({ length: 150 }, (_, n) => `w${n}`), ...Array(50).fill('late')];
    const { findings, notes } = await explain(names.map((name) => failedCall(`${name}.example.com`)).join(''));
    expect(findings[0]).toMatchObject({ subject: 'late.example.com', measure: { value: 50 } });
    expect(notes).toEqual([expect.stringContaining('51 matches')]);
  });

  it('shows the commonest errors about the Kubernetes API where it knows no cause', async () => {
    const denied = (n: number) =>
      `E0808 01:02:0${n}.000400 1 reflector.go:147] Failed to watch *v1.Pod: pods "p${n}" is odd, id ${n}7\n`;
    const { notes } = await explain(
      `Error from server (Teapot): no tea\nfailed to open /tmp/x\n${[1, 2, 3].map(denied).join('')}`,
    );
    expect(notes).toEqual([
      'An error about the Kubernetes API, 3 times from line 3: Failed to watch *v1.Pod: pods … is odd, id …',
      'An error about the Kubernetes API, at line 1: Error from server (Teapot): no tea',
    ]);
  });

  it('skips a line above 8 MiB with a note, and keeps the line numbers', async () => {
    const outcome = await explain(`${'x'.repeat(8 * 2 ** 20 + 1)}\n${sample('exec-format-containerd.log')}`);
    expect(outcome.notes).toEqual([expect.stringContaining('8 MiB')]);
    expect(outcome.data).toMatchObject({ skippedLines: 1, causes: [{ quotes: [{ line: 2 }] }] });
  });

  it.each([
    ['08-prometheus.log', 'At line 3: a client that lists afresh'],
    ['31-helm.log', "Helm's --wait"],
    ['none-node-own-timeout.log', "the client's own timeout"],
  ])('says why %s is no known cause', async (file, note) => {
    expect((await explain(sample(file))).notes[0]).toContain(note);
  });

  it('points from an audit log to audit', async () => {
    const event = { kind: 'Event', apiVersion: 'audit.k8s.io/v1', auditID: '1', requestURI: '/api', verb: 'get' };
    expect((await explain(`${JSON.stringify(event)}\n`)).notes).toEqual([expect.stringContaining('apipressure audit')]);
  });

  it.each([
    ['an empty file', '', /no text/],
    ['blank lines', ' \n\n', /no text/],
    ['binary data', Buffer.from(Array.from({ length: 50_000 }, (_, n) => (n * n + 7 * n) % 251)), /binary data/],
  ])('refuses %s', async (_name, content, message) => {
    await expect(explain(content)).rejects.toMatchObject({
      name: 'StartError',
      message: expect.stringMatching(message),
    });
  });
});

it('takes the year of a time from a dated line, in whichever file that is', async () => {
  const klog = 'E0304 10:00:20.000000 1 main.go:1] leader election lost\n';
  const dated = '2019-03-04T10:00:00Z etcdserver: request timed out\n';
  for (const files of [
    [klog, dated],
    [dated, klog],
  ]) {
    const { facts } = explainReader.analyze(await observe(...files), { thresholds: thresholdsWith() });
    expect(facts.map(({ during }) => new Date(during.from).getUTCFullYear())).toEqual([2019, 2019]);
  }
});
