import { compact, groupBy, most, ranked, unique } from '../../../collections.ts';
import { familiesOf } from '../../../inventory/workloads/families.ts';
import type { Breakdown, Share } from '../data.ts';
import type { PileSample } from './pile.ts';

const MOST_SHARES = 10;
const DAY = 86_400;
const AGES = [
  ['under an hour', 3600],
  ['under a day', DAY],
  ['under a week', 7 * DAY],
  ['under 30 days', 30 * DAY],
  ['older', Infinity],
] as const;

export function breakDown(resource: string, { count, members, namespaces }: PileSample, nowSeconds: number): Breakdown {
  const scaled = (part: number): number => Math.round((part * count) / (members.length || 1));
  const sharesOf = (names: readonly (string | null)[]): Share[] =>
    ranked(compact(names), (name) => name)
      .slice(0, MOST_SHARES)
      .map(([name, part]) => ({ name, count: scaled(part) }));
  const ages = members.map(({ created }) => nowSeconds - created);
  const ageGroups = groupBy(ages, (age) => AGES.find(([, limit]) => age < limit)?.[0]);
  // A pile that began within the day has grown faster than one day's count says. An hour is the least to go by.
  const oldest = most(ages, (age) => age);
  const days = Math.min(1, Math.max(3600, oldest) / DAY);
  const owners = members.map(({ owner }) => owner);
  const hasFewOwners = unique(owners).length <= Math.max(MOST_SHARES, members.length / 10);
  const [label] = sharesOf(members.flatMap(({ labels }) => labels));
  const revisions = compact(members.map(({ namespace, release }) => release && `${namespace}/${release}`));
  return {
    resource,
    count,
    read: members.length,
    namespaces: namespaces.slice(0, MOST_SHARES),
    owners: sharesOf(hasFewOwners ? owners : owners.map((owner) => owner?.split(' ')[0] ?? null)),
    managers: sharesOf(members.map(({ manager }) => manager)),
    families: sharesOf(familiesOf(members).flatMap(({ pattern, members: own }) => own.map(() => pattern))),
    ages: AGES.map(([name]) => ({ name, count: scaled(ageGroups.get(name)?.length ?? 0) })),
    createdPerDay: Math.round(scaled(ages.filter((age) => age < DAY).length) / days),
    selector: label && label.count >= 0.8 * count ? label.name : null,
    hasFinalizers: members.some(({ hasFinalizer }) => hasFinalizer),
    releases: ranked(revisions, (path) => path)
      .slice(0, 5 * MOST_SHARES)
      .map(([path, count]) => ({
        namespace: path.split('/')[0] ?? '',
        name: path.split('/')[1] ?? '',
        revisions: count,
      })),
  };
}
