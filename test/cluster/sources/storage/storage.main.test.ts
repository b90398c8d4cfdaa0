import { beforeAll, expect, it } from 'vitest';
import { REPORT_BYTES, stageHelmRelease, stageReports } from '../../../lab/incidents/object-pile.ts';
import { run } from '../../../lab/run.ts';
import { describeWith, useLab } from '../../../lab/suite.ts';
import { alarmsOf, findingIn } from '../../findings.ts';

const COUNT = 3000;

describeWith(['kubernetes'], 'storage', () => {
  const lab = useLab();
  beforeAll(async () => {
    await stageReports(lab(), COUNT);
    await stageHelmRelease(lab(), 'shop', 'cart', 300);
  });
  const storage = (flags, access = {}) => lab().apipressure(['storage', ...flags, '-o=json'], access);

  it('names a pile with its namespace, manager and size, for little read', async () => {
    const { json, code } = await storage(['--etcd-quota=64MB']);
    const finding = findingIn(json, 'object-pile/reports.scan.example.com');
    expect([code, finding.culprit]).toEqual([1, { namespace: 'scans', managers: ['image-scanner'] }]);
    const [largest] = json.checks.storage.data.resources;
    expect(largest).toMatchObject({ resource: 'reports.scan.example.com', count: COUNT });
    expect(Math.abs(largest.bytes / (COUNT * REPORT_BYTES) - 1)).toBeLessThan(0.3);
    expect(json.cost.bytes).toBeLessThan(5e6);
    expect(finding.fixes[0].description).toContain('stop image-scanner');

    const tried = await run('sh', ['-c', finding.fixes[1].command.replace(' | xargs', ' | head -3 | xargs')], {
      env: lab().env(),
    });
    expect(tried.stdout.match(/server dry run/g)).toHaveLength(3);
  });

  it('finds it under check too, and is quiet where the quota leaves room', async () => {
    const check = (...flags) =>
      lab().apipressure(['--skip=watch,webhooks,jobs,configmaps,load,schedulers,controllers', '-o=json', ...flags]);
    expect(
      findingIn((await check('--etcd-quota=64MB')).json, 'object-pile/reports.scan.example.com').culprit.namespace,
    ).toBe('scans');
    const { json } = await check();
    expect(alarmsOf(json)).toEqual([]);
    expect(json.cost.requests).toBeLessThanOrEqual(12);
  });

  it('breaks down the resource that is named, and says when there is none', async () => {
    const { breakdowns } = (await storage(['Report'])).json.checks.storage.data;
    expect(breakdowns).toMatchObject([
      { resource: 'reports.scan.example.com', families: [{ name: 'scan-*', count: COUNT }], selector: 'tool=scanner' },
    ]);
    const unknown = await storage(['nonesuch']);
    expect([unknown.code, unknown.json.checks.storage.notes[0]]).toEqual([
      3,
      'The cluster stores no resource called "nonesuch".',
    ]);
  });

  it('breaks down within a namespace, for one more reading of discovery', async () => {
    const discoveries = () =>
      lab()
        .pluginRequests()
        .filter(({ requestURI }) => requestURI === '/apis').length;
    const inScope = async (...flags) => {
      const before = discoveries();
      const [{ count }] = (await storage(['reports', ...flags])).json.checks.storage.data.breakdowns;
      return { count, discoveries: discoveries() - before };
    };
    const [all, scoped] = [await inScope(), await inScope('-n', 'shop')];
    expect([all.count, scoped.count]).toEqual([COUNT, 0]);
    expect(scoped.discoveries).toBeLessThanOrEqual(all.discoveries + 1);
  });

  it('counts by lists without the metrics, and is incomplete under plain check too', async () => {
    const viewer = await lab().createUser('viewer', [
      { apiGroups: ['scan.example.com'], resources: ['*'], verbs: ['list'] },
    ]);
    const { json } = await storage(['--etcd-quota=64MB'], viewer);
    expect([json.checks.storage.status, alarmsOf(json)]).toEqual([
      'partial',
      lab().minor > 20 ? ['object-pile/reports.scan.example.com'] : [],
    ]);
    const plain = await lab().apipressure(['--skip=watch,webhooks,jobs,configmaps,load,schedulers', '-o=json'], viewer);
    expect(plain.code).not.toBe(0);
    for (const name of ['storage', 'controllers']) expect(plain.json.checks[name].status).toMatch(/partial|failed/);
    expect(plain.json.checks.storage.notes.join()).toContain('get /metrics');
  });

  it("asks for no Secret until --secrets, and then names Helm's revisions", async () => {
    const forSecrets = () =>
      lab()
        .pluginRequests()
        .filter(({ objectRef }) => objectRef?.resource === 'secrets');
    expect((await storage(['secrets'])).json.checks.storage.notes.join()).toContain('add --secrets');
    expect(forSecrets()).toEqual([]);
    const { json, stdout } = await storage(['--secrets']);
    const finding = findingIn(json, 'object-pile/secrets');
    expect(finding.summary).toContain('300 revisions of release shop/cart');
    expect(finding.fixes[0].description).toContain('--history-max');
    expect(stdout).not.toContain('private-to-the-secret');
  });
});
