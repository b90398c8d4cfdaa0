import { compact, sum } from '../../collections.ts';
import { type BarsBlock, type Block, numeric } from '../../report/blocks.ts';
import { formatMs } from '../../text/durations.ts';
import { formatCount, formatShare, pathOf } from '../../text/quantities.ts';
import type { ClientRow, LoadData } from './data.ts';

/** A smaller remainder gets no bar. */
const NOTICEABLE_SHARE = 0.05;

function clientBar({ user, workload, share = 0, mostly, requests, waiting }: ClientRow): BarsBlock['rows'][number] {
  const rows = [
    { label: 'User', value: user },
    { label: 'Requests seen in the samples', value: formatCount(requests) },
    { label: 'Of those, waiting', value: formatCount(waiting) },
  ];
  return {
    label: workload ? `${workload.kind} ${pathOf(workload)}` : user.replace('system:serviceaccount:', ''),
    value: share,
    note: compact([formatShare(share, 1), mostly, waiting > 0 && `${formatCount(waiting)} waiting`]).join(', '),
    detail: [{ kind: 'facts', rows }],
  };
}

/** Where there are no shares: without metrics, and in reports of 0.2. */
function samplesTable(clients: readonly ClientRow[]): Block {
  const columns = [{ label: 'user' }, numeric('seen'), numeric('waiting'), { label: 'mostly' }];
  const rows = clients.map(({ user, requests, waiting, mostly }) => ({
    cells: [user, formatCount(requests), formatCount(waiting), mostly],
  }));
  return { kind: 'table', title: 'Users, from samples of the requests under way', columns, printedRows: 4, rows };
}

/** Why the picture of clients is empty, where it is. */
export function whyNoClients({ clientsUnknown }: LoadData): Block[] {
  return clientsUnknown ? [{ kind: 'paragraph', tone: 'muted', text: `No time by client: ${clientsUnknown}.` }] : [];
}

export function timeByClient(data: LoadData): Block[] {
  const { clients, busySeconds, windowSeconds } = data;
  if (clients.length === 0) return whyNoClients(data);
  if (!busySeconds) return [samplesTable(clients)];
  const rest = 1 - sum(clients, ({ share = 0 }) => share);
  const unseen = rest >= NOTICEABLE_SHARE && {
    label: 'not in the samples',
    value: rest,
    note: formatShare(rest, 1),
    tone: 'muted' as const,
  };
  const rows = compact([...clients.map(clientBar), unseen]);
  const title = `Time by client, of ${formatMs((1000 * busySeconds) / windowSeconds)} of work a second`;
  return [{ kind: 'bars', title, max: 1, printedRows: 5, rows }];
}
