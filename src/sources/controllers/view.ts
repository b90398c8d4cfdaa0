import { type Block, numeric } from '../../report/blocks.ts';
import { formatAge } from '../../text/durations.ts';
import { formatList, pathOf, plural } from '../../text/quantities.ts';
import type { ControllersData, NamespaceRow } from './data.ts';

function holdersOf({ failedConversions, failedDiscovery, finalizers, remaining }: NamespaceRow): string {
  return formatList([...failedConversions, ...failedDiscovery, ...finalizers], 3) || formatList(remaining, 3) || '-';
}

export function view({ lease, terminating, conversions }: ControllersData): Block[] {
  const failing = conversions.filter(({ state }) => state === 'failing').length;
  const changes = lease?.recentChanges ? `; it changed hands ${plural(lease.recentChanges, 'time')} lately` : '';
  const manager = lease ? `renewed its Lease ${formatAge(lease.renewedSecondsAgo)} ago${changes}` : 'not seen';
  const kinds = `${plural(conversions.length, 'kind')}${failing > 0 ? `, ${failing} failing` : ''}`;
  return [
    {
      kind: 'facts',
      rows: [
        { label: 'Controller manager', value: manager },
        { label: 'Terminating', value: plural(terminating.length, 'namespace') },
        { label: 'Conversion webhooks', value: kinds },
      ],
    },
    {
      kind: 'table',
      title: 'Namespaces in Terminating',
      columns: [{ label: 'namespace' }, numeric('for'), { label: 'held by' }],
      printedRows: 5,
      rows: terminating.map((row) => ({ cells: [row.name, formatAge(row.seconds), holdersOf(row)] })),
    },
    {
      kind: 'table',
      title: 'Kinds that convert by webhook',
      columns: [{ label: 'kind' }, { label: 'Service' }, { label: 'conversion' }],
      printedRows: 5,
      rows: conversions.map(({ definition, service, state }) => ({
        tone: state === 'failing' ? 'critical' : undefined,
        cells: [definition, service ? pathOf(service) : '-', state === 'empty' ? 'no objects' : state],
      })),
    },
  ];
}
