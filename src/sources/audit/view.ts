import { compact, sum } from '../../collections.ts';
import { type BarsBlock, type Block, numeric } from '../../report/blocks.ts';
import { formatAge } from '../../text/durations.ts';
import { describeTime, describeTimes } from '../../text/periods.ts';
import { formatCount, formatMs, plural } from '../../text/quantities.ts';
import type { Bucket, SlowRequest } from '../requests/data.ts';
import { clientTables } from '../requests/view-clients.ts';
import { describeCount, describeSpent, shortUser } from '../requests/wording.ts';
import { stageBars } from '../stages.ts';
import type { AuditData } from './data.ts';

const TIMELINE_ROWS = 12;

export function view(data: AuditData): Block[] {
  return [
    overview(data),
    stageBars(data.stages, 'Time by stage of the requests over 500 ms'),
    timelineBlock(data),
    ...clientTables(data),
    slowestTable(data),
    webhookTable(data),
  ];
}

function overview(data: AuditData): Block {
  const { from, to, lists, unpagedLists, clusterWideLists, watches, streamingLists, throttled, serverErrors } = data;
  const clients = `${describeCount(data.clientCount, data.clientCountIsLowerBound)} ${data.clientCount === 1 ? 'client' : 'clients'}`;
  const spent = data.seconds === null ? '' : `, taking ${describeSpent(data.seconds)} without watches`;
  const unpaged = data.formats.includes('gke') ? '' : `${formatCount(unpagedLists)} unpaged, `;
  const streaming = streamingLists > 0 ? ` (${plural(streamingLists, 'streaming list')})` : '';
  return {
    kind: 'facts',
    rows: [
      ...(from && to ? [{ label: 'Time', value: describeTimes(from, to) }] : []),
      { label: 'Requests', value: `${formatCount(data.requests)} from ${clients}${spent}` },
      { label: 'Lists', value: `${formatCount(lists)} (${unpaged}${formatCount(clusterWideLists)} cluster-wide)` },
      { label: 'Watches', value: `${formatCount(watches)}${streaming}` },
      { label: 'Failed', value: `${formatCount(throttled)} with 429, ${formatCount(serverErrors)} with 5xx` },
    ],
  };
}

function timelineBlock({ timeline, storms }: AuditData): Block {
  const { buckets } = timeline;
  const perRow = Math.max(1, Math.ceil(buckets.length / TIMELINE_ROWS));
  const stepSeconds = timeline.stepSeconds * perRow;
  const isOneDay = buckets[0]?.start.slice(0, 10) === buckets.at(-1)?.start.slice(0, 10);
  const rows = buckets.flatMap(({ start }, index): BarsBlock['rows'] => {
    if (index % perRow !== 0) return [];
    const total = (field: keyof Bucket): number => sum(buckets.slice(index, index + perRow), (bucket) => bucket[field]);
    const from = Date.parse(start);
    const isStormy = storms.some(
      (storm) => Date.parse(storm.start) < from + stepSeconds * 1000 && Date.parse(storm.end) >= from,
    );
    const remarks = compact([
      total('lists') && plural(total('lists'), 'list'),
      total('throttled') && `${formatCount(total('throttled'))}×429`,
      total('serverErrors') && `${formatCount(total('serverErrors'))}×5xx`,
      isStormy && 'storm',
    ]).join(', ');
    const label = describeTime(start).slice(isOneDay ? 11 : 5, timeline.stepSeconds < 60 ? undefined : -3);
    const note = formatCount(total('requests')) + (remarks && ` (${remarks})`);
    return [{ label, value: total('requests'), note, ...(isStormy && { tone: 'warning' }) }];
  });
  return {
    kind: 'bars',
    title: `Requests in each ${describeStep(stepSeconds)} (UTC)`,
    rows,
    printedRows: TIMELINE_ROWS,
  };
}

function describeStep(seconds: number): string {
  if (seconds % 86_400 === 0 && seconds > 86_400) return formatAge(seconds);
  if (seconds % 3600 === 0) return `${seconds / 3600} h`;
  return seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
}

function slowestTable({ slowest }: AuditData): Block {
  const hasShares = slowest.some(({ shares }) => shares);
  const shareColumns = hasShares ? ['webhook', 'etcd', 'queue'] : [];
  const shareCells = ({ shares }: SlowRequest): string[] => {
    const times = shares && [shares.mutatingWebhookMs + shares.validatingWebhookMs, shares.etcdMs, shares.queueMs];
    return shareColumns.map((_label, column) => (times?.[column] ? formatMs(times[column]) : '-'));
  };
  return {
    kind: 'table',
    title: 'Slowest requests',
    printedRows: 5,
    columns: [{ label: 'request' }, ...['took', ...shareColumns, 'code'].map(numeric)],
    rows: slowest.map((request) => ({
      cells: [
        `${request.verb} ${request.target}${request.namespace ? ` in ${request.namespace}` : ''} by ${shortUser(request.user)}`,
        formatMs(request.ms),
        ...shareCells(request),
        String(request.code ?? '-'),
      ],
      detail: [requestDetail(request)],
    })),
  };
}

function requestDetail({ time, auditID, user, userAgent, name }: SlowRequest): Block {
  const rows = [
    { label: 'Arrived', value: `${describeTime(time)} UTC` },
    { label: 'Audit ID', value: auditID },
    { label: 'User', value: user },
    { label: 'User agent', value: userAgent },
    { label: 'Object', value: name ?? '' },
  ];
  return { kind: 'facts', rows: rows.filter(({ value }) => value) };
}

function webhookTable({ webhooks }: AuditData): Block {
  return {
    kind: 'table',
    title: 'Webhooks that failed',
    columns: [{ label: 'webhook' }, ...['failed open', 'failed closed', 'timeouts'].map(numeric)],
    rows: webhooks.map(({ name, failedOpen, failedClosed, timeouts }) => ({
      cells: [name, ...[failedOpen, failedClosed, timeouts].map(formatCount)],
      tone: failedClosed + timeouts > 0 ? 'critical' : 'warning',
    })),
  };
}
