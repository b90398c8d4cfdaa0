import { compact, most, sum } from '../../collections.ts';
import { type BarsBlock, type Block, type FactsBlock, numeric } from '../../report/blocks.ts';
import { formatAge } from '../../text/durations.ts';
import { formatBytes, formatCount, formatList, formatShare, pathOf, plural } from '../../text/quantities.ts';
import type { Share, StorageData } from './data.ts';

type Pile = StorageData['breakdowns'][number];

export function view(data: StorageData): Block[] {
  const columns = [{ label: 'API group' }, numeric('kinds'), numeric('empty')];
  const rows = data.definitionGroups.map(({ name, kinds, empty }) => ({
    cells: [name, formatCount(kinds), formatCount(empty)],
  }));
  return [
    overview(data),
    resourceBars(data),
    ...data.breakdowns.flatMap(breakdownBlocks),
    { kind: 'table', title: 'Custom resource definitions', columns, printedRows: 5, rows },
  ];
}

function overview({ databaseBytes, quotaBytes, notLiveBytes, resources, definitions }: StorageData): FactsBlock {
  const quota = quotaBytes
    ? `, ${formatShare(databaseBytes ?? 0, quotaBytes)} of its quota of ${formatBytes(quotaBytes)}`
    : '';
  const objects = sum(resources, ({ count }) => count);
  const notLive = notLiveBytes && `about ${formatBytes(notLiveBytes)} of history and free pages`;
  const rows = compact([
    databaseBytes && { label: 'Database', value: `${formatBytes(databaseBytes)}${quota}` },
    { label: 'Objects', value: `${formatCount(objects)}, of ${plural(resources.length, 'resource')}` },
    notLive && { label: 'Not live', value: `${notLive}: for compaction, not deletion` },
    definitions && { label: 'CRDs', value: formatCount(definitions) },
  ]);
  return { kind: 'facts', rows };
}

function resourceBars({ resources, databaseBytes, breakdowns }: StorageData): BarsBlock {
  const rows = resources.map(({ resource, count, bytes, bytesEstimated }) => {
    const pile = breakdowns.find((one) => one.resource === resource);
    const size = bytes === null ? 'size unknown' : `${bytesEstimated ? '~' : ''}${formatBytes(bytes)}`;
    const detail =
      pile && Object.entries(partsOf(pile)).map(([part, shares]) => shareBars(titleOf(part, pile), shares));
    return { label: resource, value: bytes ?? 0, note: `${size}, ${plural(count, 'object')}`, detail };
  });
  const title = `Largest resources${databaseBytes ? ', against the database' : ''}${resources.some((row) => row.bytesEstimated) ? ' (~ is an estimate)' : ''}`;
  const largest = most(rows, ({ value }) => value);
  return { kind: 'bars', title, max: Math.max(databaseBytes ?? 0, largest) || 1, printedRows: 6, rows };
}

function partsOf({ namespaces, owners, managers, families, ages }: Pile): Record<string, Share[]> {
  const someAges = ages.filter(({ count }) => count > 0);
  return { Namespace: namespaces, Owner: owners, 'Made by': managers, Named: families, Age: someAges };
}

function titleOf(part: string, { read, count }: Pile): string {
  return read < count && part !== 'Namespace' ? `${part}, of the first ${formatCount(read)}` : part;
}

function shareBars(title: string, shares: readonly Share[]): BarsBlock {
  const rows = shares.map(({ name, count }) => ({ label: name, value: count, note: formatCount(count) }));
  return { kind: 'bars', title, rows };
}

function breakdownBlocks(pile: Pile): Block[] {
  const { resource, count, read, createdPerDay, steadyPerDay, bytesPerDay, daysLeft, releases } = pile;
  const rows = Object.entries(partsOf(pile)).map(([label, shares]) => {
    const names = shares.map((one) => `${one.name} (${formatCount(one.count)})`);
    return { label, value: formatList(names, label === 'Age' ? 5 : 3) };
  });
  const growth = compact([
    createdPerDay && `${formatCount(createdPerDay)} in the last 24 h`,
    steadyPerDay && bytesPerDay && `steadily ${formatBytes(bytesPerDay)} a day`,
    daysLeft !== null && `the quota is ${formatAge(daysLeft * 86_400)} away`,
  ]);
  const title = `${formatCount(count)} ${resource}${read < count ? `; but for namespaces, of the first ${formatCount(read)} by name` : ''}`;
  const revisions = releases.map((release) => ({ name: pathOf(release), count: release.revisions }));
  return [
    {
      kind: 'facts',
      title,
      rows: [...rows, { label: 'Growth', value: growth.join(', ') }].filter(({ value }) => value),
    },
    { ...shareBars('Helm revisions, by release', revisions), printedRows: 5 },
  ];
}
