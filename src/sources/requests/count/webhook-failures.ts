import { groupBy, sum } from '../../../collections.ts';
import { isoTime } from '../../../text/timestamps.ts';
import { classifyCallError, failedCallIn } from '../../../troubles/webhook-calls.ts';
import type { RequestsData } from '../data.ts';
import { copyOfName, type RequestRecord } from '../record.ts';
import { extend, periodOf, type Span, spanOf } from '../span.ts';
import { durationOf, targetOf } from '../traits.ts';
import { safeName } from '../wording.ts';
import { BoundedMap } from './bounded-map.ts';

const MAX_ROWS = 10_000;
const REPORTED = 200;

/** No webhook's timeout is below one second, so a quicker failure was something else. */
const SHORTEST_TIMEOUT_MICROS = 990_000;

/** The failed calls to one webhook in one period. */
export interface WebhookFailures extends Span {
  period: number;
  name: string;
  failedOpen: number;
  failedClosed: number;
  timeouts: number;
  /** The longest wait that ended in a timeout. */
  maxMicros: number;
  /** Of the last failure. */
  latest: { request: string; namespace: string; reason?: string; service?: { name: string; namespace: string } };
}

const failuresOf = (row: { failedOpen: number; failedClosed: number }): number => row.failedOpen + row.failedClosed;

export class WebhookTally {
  private readonly table = new BoundedMap<WebhookFailures>(MAX_ROWS, failuresOf);

  get hasDroppedHeavy(): boolean {
    return this.table.hasDroppedHeavy;
  }

  /** Counts the calls that failed for a request. True where one of them timed out, or had the request refused. */
  ended(record: RequestRecord): boolean {
    let hasTimedOut = false;
    for (const [name, phase] of record.failedOpen ?? []) {
      const waited = record.shares?.[phase] ?? durationOf(record);
      const isTimeout = waited >= SHORTEST_TIMEOUT_MICROS;
      this.add(name, record, isTimeout ? waited : null).failedOpen += 1;
      hasTimedOut ||= isTimeout;
    }
    const call = record.code >= 500 && failedCallIn(record.message);
    if (!call) return hasTimedOut;
    // The error may quote a body, so only its kind is kept.
    const { outcome, reason } = classifyCallError(call.error);
    const [, name, namespace] = /https:\/\/([a-z\d-]{1,63})\.([a-z\d-]{1,63})\.svc/.exec(record.message) ?? [];
    const row = this.add(call.webhook, record, outcome === 'timed-out' ? durationOf(record) : null);
    row.failedClosed += 1;
    if (record.receivedAt < row.last) return true;
    if (reason) row.latest.reason = reason;
    if (name && namespace) row.latest.service = { name: copyOfName(name), namespace: copyOfName(namespace) };
    return true;
  }

  finish(): WebhookFailures[] {
    return this.table.sorted();
  }

  /** For each webhook over the whole log, most failures first. */
  totals(): RequestsData['webhooks'] {
    const totals = [...groupBy(this.finish(), ({ name }) => name)].map(([name, rows]) => ({
      name: safeName(name),
      failedOpen: sum(rows, (row) => row.failedOpen),
      failedClosed: sum(rows, (row) => row.failedClosed),
      timeouts: sum(rows, (row) => row.timeouts),
      last: isoTime(spanOf(rows).last),
    }));
    return totals.sort((a, b) => failuresOf(b) - failuresOf(a)).slice(0, REPORTED);
  }

  private add(name: string, record: RequestRecord, timedOutAfter: number | null): WebhookFailures {
    const { verb, namespace, receivedAt } = record;
    const period = periodOf(receivedAt);
    const latest = { request: `${verb} ${targetOf(record)}`, namespace };
    const row = this.table.at(`${period} ${name}`, () => ({
      period,
      name: copyOfName(name),
      failedOpen: 0,
      failedClosed: 0,
      timeouts: 0,
      maxMicros: 0,
      first: receivedAt,
      last: receivedAt,
      latest,
    }));
    if (timedOutAfter !== null) row.timeouts += 1;
    row.maxMicros = Math.max(row.maxMicros, timedOutAfter ?? 0);
    if (receivedAt >= row.last) Object.assign(row.latest, latest);
    return extend(row, receivedAt);
  }
}
