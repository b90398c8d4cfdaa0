import { gzipSync } from 'node:zlib';
import { beforeAll, expect, it } from 'vitest';
import { startHttpRelay } from '../../lab/http-relay.ts';
import { freePort } from '../../lab/ports.ts';
import { eventually } from '../../lab/processes.ts';
import { describeWith, useLab } from '../../lab/suite.ts';

const JOBS = 23;
const PAGE = 5;
const ERROR_PAGE = '<html><head><title>502 Bad Gateway</title></head><body>\x1b[31m<hr>nginx</body></html>';

describeWith(['kubernetes'], 'on a sick cluster', () => {
  // Without the cache, a compaction expires continue tokens at once on every version.
  const lab = useLab({ apiServerFlags: ['--watch-cache=false'] });

  beforeAll(async () => {
    await lab().createNamespace('work');
    const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: 'pause' }] } };
    for (let n = 0; n < JOBS; n++)
      await lab().api.create('/apis/batch/v1/namespaces/work/jobs', {
        metadata: { name: `job-${n}` },
        spec: { template },
      });
    await lab().api.create('/api/v1/namespaces/work/configmaps', { metadata: { name: 'stray' } });
  });

  /**
   * Runs the list checks through a relay that makes Jobs come in small pages. `fault` gets each try at the second
   * page, and returns false to let it through.
   */
  async function withFault(fault, flags = []) {
    const tries = [];
    let secondPage;
    const relay = await startHttpRelay(lab(), async (exchange) => {
      const { url } = exchange;
      if (!url.pathname.endsWith('/jobs')) return exchange.pass();
      const path = exchange.request.url.replace('limit=500', `limit=${PAGE}`);
      const token = url.searchParams.get('continue');
      secondPage ??= token;
      if (token === null || token !== secondPage) return exchange.pass(path);
      tries.push(Date.now());
      if ((await fault({ ...exchange, path, attempt: tries.length })) === false) await exchange.pass(path);
    });
    // Without --full, a busy machine makes etcd look slow, and the Jobs are only counted.
    const ran = await lab().apipressure(['--only=jobs,configmaps', '--full', '-n=work', '-o=json', ...flags], {
      server: relay.url,
    });
    return { ...ran, tries, ...ran.json.checks, report: ran.json };
  }

  const answer =
    (status, body, headers = {}) =>
    ({ response }) =>
      response.writeHead(status, headers).end(body);
  const halfOfPage =
    (then) =>
    async ({ fetch, path, response }) => {
      const { status, headers, body } = await fetch(path);
      response.writeHead(status, headers).write(body.subarray(0, body.length / 2), () => then(response));
    };

  const FAULTS = {
    'a 500': [
      answer(500, '{"kind":"Status","message":"etcdserver: leader changed"}'),
      /500: etcdserver: leader changed/,
      5,
    ],
    "a proxy's error page": [answer(502, ERROR_PAGE), /a proxy answered 502 with a web page \("502 Bad Gateway"\)/, 5],
    'a login page with status 200': [answer(200, '<!DOCTYPE html><title>Sign in</title>'), /web page \("Sign in"\)/, 5],
    'a connection cut in mid-page': [halfOfPage((response) => response.destroy()), /closed the connection/, 5],
    'a reply that stalls': [halfOfPage(() => undefined), /stalled/, 2],
  };
  const faults = Object.entries(FAULTS).map(([name, [fault, reason, mostTries]]) => ({
    name,
    fault,
    reason,
    mostTries,
  }));

  it.concurrent.for(faults)('counts exactly after $name', async ({ fault }, { expect }) => {
    const { code, jobs, configmaps } = await withFault(
      (exchange) => exchange.attempt === 1 && fault(exchange),
      ['--request-timeout=4s'],
    );
    expect([code, jobs.status, jobs.data.total, configmaps.data.orphaned]).toEqual([0, 'complete', JOBS, 1]);
  });

  it.concurrent.for(faults)(
    'gives a lower bound and no orphan when $name does not pass',
    async ({ fault, reason, mostTries }, { expect }) => {
      const { code, jobs, configmaps, tries } = await withFault(fault, ['--request-timeout=4s']);
      expect([code, jobs.status, jobs.data.total, tries.length]).toEqual([3, 'partial', PAGE, mostTries]);
      expect(jobs.notes.join(' ')).toMatch(reason);
      expect(jobs.notes.join(' ')).toMatch(/lower bound|at least/i);
      expect(configmaps.data).toMatchObject({ orphaned: 0, unknown: 1 });
    },
  );

  it.concurrent('waits as long as Retry-After says', async ({ expect }) => {
    const throttle = answer(429, 'Too many requests, please try again later.', { 'retry-after': '2' });
    const { jobs, tries } = await withFault((exchange) => exchange.attempt === 1 && throttle(exchange));
    expect([jobs.status, jobs.data.total]).toEqual(['complete', JOBS]);
    expect(tries[1] - tries[0]).toBeGreaterThanOrEqual(2000);
  });

  it.concurrent('does not come back when told to stay away for an hour', async ({ expect }) => {
    const { jobs, tries } = await withFault(answer(429, '', { 'retry-after': '3600' }));
    expect([jobs.status, tries.length]).toEqual(['partial', 1]);
  });

  it.concurrent('refuses a reply past the size limit', async ({ expect }) => {
    const body = Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(1e6, `# HELP ${'x'.repeat(992)}\n`))));
    const relay = await startHttpRelay(lab(), (exchange) =>
      exchange.url.pathname === '/metrics'
        ? answer(200, body, { 'content-encoding': 'gzip' })(exchange)
        : exchange.pass(),
    );
    const { json } = await lab().apipressure(['load', '--window=1s', '-o=json'], { server: relay.url });
    expect(json.checks.load.status).toBe('partial');
    expect(json.checks.load.notes.join(' ')).toContain('larger than the limit of 128 MB');
  });

  it.concurrent('ends at --timeout with what it has', async ({ expect }) => {
    const { code, jobs } = await withFault(() => undefined, ['--timeout=6s']);
    expect([code, jobs.status, jobs.data.total]).toEqual([3, 'partial', PAGE]);
    expect(jobs.notes.join(' ')).toContain('--timeout of 6 s');
  });

  it.concurrent.for([
    ['SIGINT', 130],
    ['SIGTERM', 143],
  ])('prints what it has on %s', async ([signal, exitCode], { expect }) => {
    const relay = await startHttpRelay(lab(), ({ url, pass }) =>
      url.pathname.endsWith('/jobs') ? running.child.kill(signal) : pass(),
    );
    const running = lab().apipressure(['--only=jobs,load', '-o=json'], { server: relay.url });
    const { code, json } = await running;
    expect(code).toBe(exitCode);
    expect(json.checks.jobs.notes.join(' ')).toContain('interrupted');
    expect(json.checks.load.status).toBe('partial');
  });

  it.concurrent('counts instead of listing while /readyz fails, unless told --full', async ({ expect }) => {
    const limits = [];
    const relay = await startHttpRelay(lab(), (exchange) => {
      if (exchange.url.searchParams.has('limit')) limits.push(exchange.url.searchParams.get('limit'));
      return exchange.url.pathname === '/readyz'
        ? answer(500, '[+]ping ok\n[-]etcd failed: reason withheld\n')(exchange)
        : exchange.pass();
    });
    const light = (await lab().apipressure(['--only=jobs,configmaps', '-n=work', '-o=json'], { server: relay.url }))
      .json.checks.jobs;
    expect([light.status, light.data.total, [...new Set(limits)]]).toEqual(['partial', JOBS, ['1']]);
    expect(light.notes.join(' ')).toContain('--full');
    expect((await lab().apipressure(['jobs', '--full'], { server: relay.url })).code).toBe(0);
  });

  it.concurrent('keeps four requests in flight at most, reports their cost, and lets one failure cost no other check', async ({
    expect,
  }) => {
    const seen = { total: 0, open: 0, most: 0 };
    const relay = await startHttpRelay(lab(), async ({ url, response, fetch }) => {
      seen.total += 1;
      seen.most = Math.max(seen.most, ++seen.open);
      const { status, headers, body } = url.pathname.endsWith('/configmaps')
        ? { status: 400, headers: {}, body: 'no' }
        : await fetch();
      seen.open -= 1;
      response.writeHead(status, headers).end(body);
    });
    const { json } = await lab().apipressure(['--only=jobs,configmaps,schedulers', '-o=json'], { server: relay.url });
    expect(json.checks).toMatchObject({
      jobs: { status: 'complete' },
      configmaps: { status: 'failed' },
      schedulers: { status: 'complete' },
    });
    expect(seen.most).toBeLessThanOrEqual(4);
    expect(json.cost.requests).toBe(seen.total);
  });

  it('counts exactly, and calls nothing an orphan, when a continue token expires', async () => {
    const { jobs, configmaps } = await withFault(async () => {
      const { metadata } = await lab().api.patch('/api/v1/namespaces/work', {
        metadata: { labels: { touched: 'yes' } },
      });
      const compaction = {
        method: 'POST',
        body: JSON.stringify({ revision: metadata.resourceVersion, physical: true }),
      };
      await fetch(`http://127.0.0.1:${lab().etcd.port}/v3/kv/compaction`, compaction);
      return false;
    });
    expect(
      lab()
        .auditEvents()
        .some(({ responseStatus }) => responseStatus?.code === 410),
    ).toBe(true);
    expect(jobs.data.total).toBe(JOBS);
    expect(configmaps).toMatchObject({ status: 'partial', data: { orphaned: 0, unknown: 1 } });
  });

  it('goes on with a list after the API server restarts', async () => {
    let restarted;
    const { jobs } = await withFault(async ({ attempt, response }) => {
      restarted ??= lab().apiServer.restart();
      if (attempt === 1) return response.destroy();
      await restarted;
      return false;
    });
    expect([jobs.status, jobs.data.total]).toEqual(['complete', JOBS]);
  });

  it('is not held up by a broken aggregated API, and names it', async () => {
    const port = await freePort();
    await lab().api.create('/api/v1/namespaces/work/services', {
      metadata: { name: 'metrics' },
      spec: { ports: [{ port }] },
    });
    const spec = {
      group: 'metrics.k8s.io',
      version: 'v1beta1',
      service: { namespace: 'work', name: 'metrics', port },
      insecureSkipTLSVerify: true,
      groupPriorityMinimum: 100,
      versionPriority: 100,
    };
    const apiServices = '/apis/apiregistration.k8s.io/v1/apiservices';
    await lab().api.create(apiServices, { metadata: { name: 'v1beta1.metrics.k8s.io' }, spec });
    await eventually(
      'the condition',
      async () =>
        (await lab().api.get(`${apiServices}/v1beta1.metrics.k8s.io`)).status.conditions?.[0].status === 'False',
    );
    const { json } = await lab().apipressure(['--only=configmaps,load', '--window=1s', '-o=json']);
    expect(json.checks.configmaps).toMatchObject({ status: 'complete', data: { orphaned: 1 } });
    expect(json.findings).toContainEqual(
      expect.objectContaining({ code: 'apiservice-down', subject: 'v1beta1.metrics.k8s.io' }),
    );
  });
});
