import type { RequestRecord } from '../../requests/record.ts';
import { type Fields, type Format, fieldsOf, parseJson, textOf } from './event.ts';
import { fromGke, isKubernetesEntry } from './gke.ts';
import { fromAksTable, fromNative } from './native.ts';

const MAX_DEPTH = 8;
/** Only an entry of a log export has one of these. */
const EXPORT_FIELDS = ['protoPayload', 'category', 'Category', 'logStreamName', 'id', '_index'];

/** Why a record gave no event: it is cut off or is none, is too long, or belongs to another log in the same export. */
export type SkipReason = 'torn' | 'oversized' | 'others';

export interface RecordSink {
  event(event: RequestRecord, format: Format): void;
  skip(reason: SkipReason): void;
}

/** Takes the audit events of one record of a file. False where it is neither those nor an entry of another log. */
export function takeRecord(value: unknown, sink: RecordSink): boolean {
  if (findEvents(value, sink, 'native', 0) || takeOther(value, sink)) return true;
  // An export may be a list of other entries alone, or have one in a field.
  const entries = Object.values(fieldsOf(value)).flatMap((item) =>
    Array.isArray(value) || Array.isArray(item) ? item : [],
  );
  return entries.filter((entry) => takeOther(entry, sink)).length > 0;
}

function takeOther(value: unknown, sink: RecordSink): boolean {
  const isOther = EXPORT_FIELDS.some((field) => field in fieldsOf(value));
  if (isOther) sink.skip('others');
  return isOther;
}

function isEvent({ auditID, AuditId, stage, verb, apiVersion, kind }: Fields): boolean {
  if (auditID !== undefined || stage !== undefined) return verb !== undefined;
  return AuditId !== undefined || (kind === 'Event' && textOf(apiVersion).startsWith('audit.k8s.io/'));
}

/** Every exporter wraps events in its own way, so they are sought in any field, as an object or as JSON text. */
function findEvents(value: unknown, sink: RecordSink, format: Format, depth: number): boolean {
  if (depth > MAX_DEPTH) return false;
  if (typeof value === 'string') return findInText(value.trim(), sink, format, depth);
  if (Array.isArray(value)) {
    const rest = value.filter((item) => !findEvents(item, sink, format, depth + 1));
    if (rest.length < value.length) for (const item of rest) takeOther(item, sink);
    return rest.length < value.length;
  }
  const record = fieldsOf(value);
  const deliver = (event: RequestRecord | undefined, source: Format): true => {
    if (event) sink.event(event, source);
    else sink.skip('torn');
    return true;
  };
  if (record.AuditId !== undefined)
    return deliver(fromAksTable(record), record.Type === 'AKSAuditAdmin' ? 'aks-admin' : 'aks');
  if (isEvent(record)) return deliver(fromNative(record), format);
  if (isKubernetesEntry(record)) return deliver(fromGke(record), 'gke');
  return Object.values(record).some((field) => findEvents(field, sink, exporterOf(record) ?? format, depth + 1));
}

/** The exports that leave something out. */
function exporterOf(record: Fields): Format | undefined {
  const category = record.category ?? record.Category;
  if (category === 'kube-audit' || category === 'kube-audit-admin')
    return category === 'kube-audit' ? 'aks' : 'aks-admin';
  return '@message' in record || record.field === '@message' || ('message' in record && 'timestamp' in record)
    ? 'eks'
    : undefined;
}

function findInText(text: string, sink: RecordSink, format: Format, depth: number): boolean {
  if (!text.startsWith('{')) return false;
  const value = parseJson(text);
  if (value !== undefined) return findEvents(value, sink, format, depth + 1);
  const isTorn = /audit(?:ID|\.k8s\.io)/.test(text);
  if (isTorn) sink.skip('torn');
  return isTorn;
}
