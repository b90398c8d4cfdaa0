import { compact, unique } from '../../../collections.ts';
import { durationSeconds } from '../../../text/durations.ts';
import { boundedName, type RequestRecord, type Shares } from '../../requests/record.ts';
import { type Fields, fieldsOf, textOf } from './event.ts';

/** The server writes these only for requests above 500 ms. */
const LATENCY_PREFIX = 'apiserver.latency.k8s.io/';
const FAILED_OPEN_PREFIX = 'failed-open.';
/** Validating webhooks leave no such trace. */
const MUTATOR_PREFIX = 'mutation.webhook.admission.';

/** Adds to a record what its annotations say of latency and webhooks. */
export function annotate(record: RequestRecord, annotations: Fields): RequestRecord {
  for (const key in annotations) {
    if (key.startsWith(LATENCY_PREFIX)) record.shares ??= sharesOf(annotations);
    if (!key.startsWith(FAILED_OPEN_PREFIX) || !textOf(annotations[key])) continue;
    record.failedOpen ??= new Map();
    record.failedOpen.set(
      boundedName(textOf(annotations[key])),
      key.includes('.validating.') ? 'validating' : 'mutating',
    );
  }
  if (record.shares) record.mutators = mutatorsOf(annotations);
  return record;
}

function sharesOf(annotations: Fields): Shares | undefined {
  const micros = (name: string): number =>
    Math.round(durationSeconds(textOf(annotations[LATENCY_PREFIX + name])) * 1e6);
  const shares = {
    total: micros('total'),
    etcd: micros('etcd'),
    queue: micros('apf-queue-wait'),
    authentication: micros('authentication'),
    authorization: micros('authorization'),
    // The encoder writes as it goes, so its time includes the writing.
    response:
      micros('transform-response-object') + Math.max(micros('serialize-response-object'), micros('response-write')),
    mutating: micros('mutating-webhook'),
    validating: micros('validating-webhook'),
  };
  return Object.values(shares).some(Boolean) ? shares : undefined;
}

function mutatorsOf(annotations: Fields): string[] {
  const calls = Object.entries(annotations).filter(([key]) => key.startsWith(MUTATOR_PREFIX));
  return unique(compact(calls.map(([, call]) => textOf(fieldsOf(call).webhook)))).sort();
}
