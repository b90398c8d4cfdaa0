import { expect, it } from 'vitest';
import { resolveName, storageCheck } from '../../../../src/sources/storage/check.ts';
import { breakDown } from '../../../../src/sources/storage/read/breakdown.ts';
import { diagnose } from '../../diagnose.ts';

const CRDS = 'customresourcedefinitions.apiextensions.k8s.io';
const row = (resource, count, bytes = null) => ({ resource, count, bytes, bytesEstimated: false });
const judge = (resources, more = {}) =>
  diagnose(storageCheck, {
    quotaBytes: null,
    databaseBytes: 1e9,
    resources,
    breakdowns: [],
    definitionGroups: [],
    unread: [],
    metricsProblem: null,
    ...more,
  });

it.each([
  ['25,000 certificate requests', [row('certificaterequests.cert-manager.io', 25_000)], ['warning object-pile']],
  ['as many pods on 400 nodes', [row('pods', 25_000), row('nodes', 400)], []],
  ['as many pods on 10 nodes', [row('pods', 25_000), row('nodes', 10)], ['warning object-pile']],
  ['an hour of Events on a busy cluster', [row('events', 60_000, 5e7)], []],
  ['a pile of Jobs, which has its own code', [row('jobs.batch', 90_000, 6e8)], []],
  ['the largest resource of a healthy cluster', [row('pods', 3000, 3e8), row('nodes', 100)], []],
  ['30,000 large pods on 500 nodes', [row('pods', 30_000, 6e8), row('nodes', 500)], []],
  ['300 definitions', [row(CRDS, 300)], []],
  ['900 definitions', [row(CRDS, 900)], ['warning crd-count-high']],
])('judges %s', (_name, resources, expected) => {
  expect(judge(resources).findings.map(({ severity, code }) => `${severity} ${code}`)).toEqual(expected);
});

it('is partial while a restarted server has no counts', () => {
  expect(judge([row('pods', 3)], { uncounted: true }).status).toBe('partial');
  expect(judge([row('pods', 3)]).status).toBe('complete');
});

const REQUESTS = 'certificaterequests.cert-manager.io';
/** A pile of which one object was read for each age, in hours. */
function judgePile(count, ages) {
  const members = ages.map((hours, number) => ({
    namespace: 'shop',
    name: `api-${number}`,
    created: 1e9 - hours * 3600,
    owner: 'Certificate api',
    manager: 'issuer',
    labels: [],
  }));
  const breakdown = breakDown(REQUESTS, { count, members, namespaces: [{ name: 'shop', count }] }, 1e9);
  return judge([row(REQUESTS, count, 6e8)], { breakdowns: [breakdown], quotaBytes: 2e9 });
}

it('says of the start of a pile only what it counted there, and blames no owner for the rest', () => {
  const [{ evidence, fixes, summary }] = judgePile(25_012, Array(5000).fill(30)).findings;
  expect(evidence.join(' ')).toMatch(/Of the first 5,000 by name, .*5,000 are owned by Certificate api/);
  expect(summary + JSON.stringify(fixes)).not.toMatch(/Certificate api|issuer/);
  expect(judgePile(6000, Array(5000).fill(30)).findings[0].summary).toContain('made by issuer');
});

it.each([
  ['one import', Array(96).fill(0.5), { createdPerDay: 96, bytesPerDay: null, daysLeft: null }],
  ['one an hour', Array.from({ length: 96 }, (_age, hours) => hours), { createdPerDay: 24, bytesPerDay: 1.5e8 }],
])('forecasts only growth that has lasted: %s', (_name, ages, expected) => {
  expect(judgePile(96, ages).data.breakdowns[0]).toMatchObject(expected);
});

it('says how much is not live only where nearly every size is known', () => {
  expect(judge([row('pods', 1000, 3e8), row('secrets', 10)]).data.notLiveBytes).toBe(7e8);
  expect(judge([row('pods', 1000, 3e8), row('secrets', 900)]).data.notLiveBytes).toBeNull();
});

it.each([
  ['event', ['events']],
  ['networkpolicy', ['networkpolicies.networking.k8s.io']],
  ['reports', ['reports.a.io', 'reports.b.io']],
  ['reports.b', ['reports.b.io']],
])('takes the name %s', (asked, expected) => {
  expect(
    resolveName(asked, [
      'events',
      'events.events.k8s.io',
      'networkpolicies.networking.k8s.io',
      'reports.a.io',
      'reports.b.io',
    ]),
  ).toEqual(expected);
});
