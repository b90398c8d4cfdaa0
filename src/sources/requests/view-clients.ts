import { compact } from '../../collections.ts';
import { type Block, numeric, type TableBlock } from '../../report/blocks.ts';
import { formatCount, formatShare, plural } from '../../text/quantities.ts';
import type { ClientsData, LoadData } from './data.ts';
import { describeAnonymous, describeCount, describeSpent, describeUserAgent, shortUser } from './wording.ts';

type Entry = LoadData & { userAgent: string; lowerBound: boolean; user?: string; via?: string | null };

/** Each with its label in a row's detail, and its heading if it has a column. */
const COUNTS: readonly [field: Exclude<keyof LoadData, 'seconds'>, label: string, heading?: string][] = [
  ['requests', 'Requests', 'reqs'],
  ['lists', 'Lists', 'lists'],
  ['unpagedLists', 'Unpaged lists', 'unpaged'],
  ['clusterWideLists', 'Cluster-wide lists', 'all-ns'],
  ['watches', 'Watches'],
  ['streamingLists', 'Streaming lists'],
  ['throttled', '429', '429'],
  ['serverErrors', '5xx', '5xx'],
];

export function clientTables(data: ClientsData): Block[] {
  const { clients, userAgents } = data;
  // Names are long and 80 columns few, so a column that is zero throughout the log is left out.
  const counts = COUNTS.filter(([field, , heading]) => heading && data[field]);
  const columns = compact([data.seconds && 'time', ...counts.map(([, , heading]) => heading)]).map(numeric);
  const rowOf = (entry: Entry, name: string): TableBlock['rows'][number] => {
    const time =
      data.seconds &&
      `${describeSpent(entry.seconds ?? 0)} ${formatShare(entry.seconds ?? 0, data.seconds).padStart(4)}`;
    const figures = compact([time, ...counts.map(([field]) => formatCount(entry[field]))]);
    return {
      cells: [name, ...figures.map((figure) => (entry.lowerBound ? `≥${figure}` : figure))],
      detail: [detailOf(entry)],
    };
  };
  const top = data.clientCount > clients.length ? ` (the top ${formatCount(clients.length)})` : '';
  const atLeast = data.clientCountIsLowerBound ? '≥' : '';
  return [
    {
      kind: 'table',
      title: `Clients by ${data.seconds === null ? 'requests' : 'time spent'}${top}`,
      printedRows: 6,
      columns: [{ label: 'client' }, ...columns],
      rows: clients.map((client) => {
        if (!client.user) return rowOf(client, describeAnonymous(client));
        const via = client.via ? ` via ${shortUser(client.via)}` : '';
        return rowOf(client, `${shortUser(client.user)}${via} ${describeUserAgent(client.userAgent)}`);
      }),
    },
    {
      kind: 'table',
      title: 'User agents that several users share',
      printedRows: 3,
      columns: [{ label: 'user agent' }, ...columns],
      rows: userAgents.map((agent) =>
        rowOf(agent, `${describeUserAgent(agent.userAgent)} (${atLeast}${plural(agent.users, 'user')})`),
      ),
    },
  ];
}

function detailOf(entry: Entry): Block {
  const rows = compact([
    entry.user && { label: 'User', value: entry.user },
    entry.via && { label: 'Impersonated by', value: entry.via },
    { label: 'User agent', value: entry.userAgent },
    ...COUNTS.map(([field, label]) => ({ label, value: describeCount(entry[field], entry.lowerBound) })),
  ]);
  return { kind: 'facts', rows };
}
