import { groupBy, sum, unique } from '../../collections.ts';
import { meanOf } from './histogram.ts';
import { storedAs } from './objects.ts';
import { type Activity, histogramOf, rowOf, sumOf, type Table } from './reading.ts';

const FEWEST_FAILURES = 3;
/** A full etcd refuses at once. One that is down or slow makes writes time out. */
const QUICK_SECONDS = 1;

/** For keys such as "PUT leases.coordination.k8s.io". Reviews and tokens are posted, and never stored. */
export function isStoredWrite(key: string): boolean {
  return /^(?:POST|PUT|PATCH|APPLY|DELETE) /.test(key) && !/reviews\b|\/token$/.test(key);
}

/** Where nearly every write failed in etcd, at once, while reads did not: what a full etcd looks like from outside. */
export function failingWrites(activity: Activity): { failed: number; count: number } | undefined {
  const isRead = (key: string): boolean => /^(?:GET|LIST) /.test(key);
  const failed =
    sumOf(activity.failed, isStoredWrite) - sumOf(activity.webhookFailures) - sumOf(activity.failedConversions);
  const created = sumOf(activity.created, (resource) => isStoredWrite(`POST ${resource}`));
  // A write that changes nothing, or that a webhook refuses, never reaches etcd.
  const count = Math.min(sumOf(activity.requests, isStoredWrite), sumOf(activity.etcdWrites));
  const readsFail = sumOf(activity.failed, isRead) > sumOf(activity.requests, isRead) / 2;
  const isQuick = (meanOf(histogramOf(activity.etcd, 'all')) ?? 0) < QUICK_SECONDS;
  const guessed = sumOf(activity.etcdRequests) === 0 && count >= failed / 2 ? Math.min(failed, count) : 0;
  const inEtcd = sumOf(activity.etcdWriteErrors) || guessed;
  // An object that is too large fails in etcd too, but the writes of other resources then go on.
  const othersWork = Object.keys(activity.etcdWriteErrors).length === 1 && Object.keys(activity.etcdWrites).length > 1;
  const isFailing = Math.min(inEtcd, failed) >= FEWEST_FAILURES && inEtcd >= 0.9 * count && created < failed / 10;
  return isFailing && isQuick && !readsFail && !othersWork ? { failed, count: Math.max(failed, count) } : undefined;
}

export const REWRITES: readonly string[] = ['PUT', 'PATCH', 'APPLY'];
export const ALL_WRITES: readonly string[] = [...REWRITES, 'POST', 'DELETE'];

const storedResourceOf = (key: string): string => storedAs(key.split(/[ /]/)[1] ?? '');

export function writtenResources({ requests }: Activity): string[] {
  return unique(Object.keys(requests).filter(isStoredWrite).map(storedResourceOf));
}

/** Each table's keys of writes, by resource. Without it, a question about every resource would take quadratic time. */
const writeKeys = new WeakMap<Table, Map<string, string[]>>();

/** The requests with these verbs for a resource and its subresources, or for those of them that are `named`. */
export function writesOf(table: Table, resource: string, verbs: readonly string[], named: RegExp = /^/): number {
  const byResource = writeKeys.get(table) ?? groupBy(Object.keys(table).filter(isStoredWrite), storedResourceOf);
  writeKeys.set(table, byResource);
  return sum(byResource.get(resource) ?? [], (key) => {
    const [verb = '', name = ''] = key.split(' ');
    return verbs.includes(verb) && named.test(name) ? rowOf(table, key) : 0;
  });
}
