import { compact } from '../../collections.ts';
import { CLASSES, type ConfigMapClass } from '../../inventory/configmaps/classify.ts';
import { type BarsBlock, type Block, numeric, type Tone } from '../../report/blocks.ts';
import { formatAge, formatCount, formatList, pathOf, plural } from '../../text/quantities.ts';
import { unlistedRemark } from '../drill-down.ts';
import type { ConfigMapsData } from './data.ts';

const LOOKS: Record<ConfigMapClass, { label: string; tone: Tone }> = {
  inUse: { label: 'in use', tone: 'good' },
  heldByFinished: { label: 'held only by finished Jobs and pods', tone: 'info' },
  protected: { label: 'protected', tone: 'good' },
  orphaned: { label: 'orphaned (no reference found)', tone: 'warning' },
  unknown: { label: 'unknown', tone: 'muted' },
};

function describeSearch({ searched }: ConfigMapsData): string {
  const names = searched.map((resource) => resource.replace(/\.(?:apps|batch|[a-z.]+\.k8s\.io)$/, ''));
  return formatList(names, 40);
}

export function viewConfigMaps(data: ConfigMapsData): Block[] {
  if (data.explained) return viewExplained(data);
  const total = `${data.exact ? '' : 'At least '}${plural(data.total, 'ConfigMap')}`;
  if (data.namespaces.length === 0) return [{ kind: 'paragraph', text: `${total}.` }];
  const protections: Block = {
    kind: 'table',
    title: 'Why they are protected',
    columns: [numeric('count'), { label: 'reason' }],
    rows: data.protections.map(({ reason, count }) => ({ cells: [formatCount(count), reason] })),
  };
  const details: Partial<Record<ConfigMapClass, Block[]>> = {
    protected: [protections],
    orphaned: [{ kind: 'paragraph', text: `Searched: ${describeSearch(data)}.` }],
  };
  const classes = CLASSES.map((name) => ({
    ...LOOKS[name],
    value: data[name],
    note: formatCount(data[name]),
    detail: details[name],
  }));
  return [
    { kind: 'bars', title: total, rows: classes.filter(({ value }) => value > 0) },
    { kind: 'bars', title: 'By namespace', printedRows: 5, rows: data.namespaces.map(namespaceBar) },
    {
      kind: 'table',
      title: 'Orphans, by family of names',
      columns: [{ label: 'namespace' }, { label: 'name' }, ...['count', 'newest', 'oldest'].map(numeric)],
      rows: data.families.map(({ namespace, pattern, count, newestSeconds, oldestSeconds, examples }) => {
        const rest = count > examples.length && `${formatCount(count - examples.length)} more`;
        return {
          cells: [namespace, pattern, formatCount(count), formatAge(newestSeconds), formatAge(oldestSeconds)],
          detail: [{ kind: 'paragraph', text: formatList(compact([...examples, rest])) }],
        };
      }),
    },
    {
      kind: 'table',
      title: 'Orphans that a program may fetch by name or label, which clean leaves out',
      printedRows: 5,
      columns: [{ label: 'configmap' }, { label: 'why' }],
      rows: (data.readableByName ?? []).map((row) => ({ cells: [pathOf(row), row.reason] })),
    },
  ];
}

function namespaceBar(row: ConfigMapsData['namespaces'][number]): BarsBlock['rows'][number] {
  const clutter = Object.entries({ orphaned: row.orphaned, held: row.heldByFinished, unknown: row.unknown })
    .filter(([, count]) => count > 0)
    .map(([word, count]) => `${formatCount(count)} ${word}`);
  const configMaps: Block = {
    kind: 'table',
    title: `ConfigMaps in ${row.namespace}`,
    columns: [{ label: 'name' }, { label: 'class' }, numeric('written')],
    rows: row.configMaps.map(({ name, class: found, ageSeconds }) => ({
      cells: [name, LOOKS[found].label, `${formatAge(ageSeconds)} ago`],
      tone: found === 'orphaned' ? 'warning' : undefined,
    })),
  };
  return {
    label: row.namespace,
    value: row.total,
    note: `${formatCount(row.total)}${clutter.length > 0 ? `: ${clutter.join(', ')}` : ''}`,
    tone: clutter.length > 0 ? 'info' : 'good',
    detail: [...unlistedRemark(row.configMaps.length, row.total), configMaps],
  };
}

function viewExplained(data: ConfigMapsData): Block[] {
  return (data.explained ?? []).map(({ namespace, name, class: found, reasons, ageSeconds }) => ({
    kind: 'facts',
    title: `${namespace}/${name}`,
    rows: compact([
      { label: 'Class', value: LOOKS[found].label, tone: LOOKS[found].tone },
      ...reasons.map((reason, index) => ({ label: index === 0 ? 'Because' : 'Also', value: reason })),
      { label: 'Last written', value: `${formatAge(ageSeconds)} ago` },
      (found === 'orphaned' || found === 'heldByFinished') && { label: 'Searched', value: describeSearch(data) },
    ]),
  }));
}
