import { compact } from '../../collections.ts';
import { formatCount, formatList, plural } from '../../text/quantities.ts';
import { inputNotes } from '../input/summary.ts';
import { MAX_CLIENTS } from '../requests/count/clients.ts';
import type { AuditObservation } from './collect.ts';

/** What was not read, then what this log cannot show. */
export function notesOf(observation: AuditObservation): string[] {
  const blindSpots = observation.span ? blindSpotsOf(observation) : [];
  return compact([...inputNotes(observation.input), ...lossesOf(observation), ...blindSpots]);
}

function lossesOf({ skipped, data, forgotten }: AuditObservation): (string | false)[] {
  const { torn, files, others } = skipped;
  return [
    torn > 0 && `Skipped ${plural(torn, 'line that is', 'lines that are')} torn or no audit event.`,
    files.length > 0 && `No audit event in ${formatList(files, 3)}.`,
    others > 0 && `Passed over ${plural(others, 'entry', 'entries')} of other logs in the same export.`,
    data.clientCountIsLowerBound &&
      `The log has more than ${formatCount(MAX_CLIENTS)} clients, and the cheapest were dropped. Totals are exact; a count marked ≥ is a lower bound.`,
    forgotten > 0 &&
      `${plural(forgotten, 'request')} lacked a stage for too long to be remembered, and may have counted twice. Narrow the log with --since and --until.`,
  ];
}

function blindSpotsOf({ data, isTimed, slow, formats, skipped }: AuditObservation): (string | false)[] {
  const isGke = formats.includes('gke');
  const isAdminOnly = formats.includes('aks-admin') && !formats.includes('aks');
  const missing = compact([data.lists + data.streamingLists === 0 && 'list', data.watches === 0 && 'watch']);
  const remedy = isGke
    ? 'GKE logs reads only with Data Access logs turned on.'
    : 'The audit policy may leave them out.';
  return [
    isGke &&
      'GKE entries have no query and no duration, so they cannot show time spent, unpaged or streaming lists, or how long watches last.',
    isAdminOnly && 'kube-audit-admin leaves out get and list, so it cannot show relists. Export kube-audit for those.',
    formats.includes('eks') &&
      skipped.torn + skipped.oversized > 0 &&
      'CloudWatch Logs cuts off large events, so requests with large bodies may be missing.',
    !isAdminOnly &&
      missing.length > 0 &&
      `There is no ${missing.join(' or ')} request here, so a relist storm would not show. ${remedy}`,
    !isTimed && !isGke && 'No request has its ResponseComplete stage here, so durations and most errors are unknown.',
    slow.count > 0 &&
      slow.annotated === 0 &&
      'The slow requests have no latency annotations, so their webhook, etcd and queue shares are unknown. Kubernetes writes none before 1.24, in 1.34.0 to 1.34.6, or in 1.35.0 to 1.35.3.',
  ];
}
