import { isoTime } from '../../../text/timestamps.ts';
import type { SlowRequest } from '../data.ts';
import type { RequestRecord } from '../record.ts';
import { durationOf, targetOf } from '../traits.ts';
import { safeName } from '../wording.ts';

const REPORTED = 20;

function slowestFirst(a: RequestRecord, b: RequestRecord): number {
  return durationOf(b) - durationOf(a) || a.receivedAt - b.receivedAt || (a.id < b.id ? -1 : 1);
}

/** The requests that took longest. */
export class Slowest {
  private readonly records: RequestRecord[] = [];

  add(record: RequestRecord): void {
    const quickest = this.records[REPORTED - 1];
    if (durationOf(record) === 0 || (quickest && slowestFirst(quickest, record) < 0)) return;
    this.records.push(record);
    this.records.sort(slowestFirst).splice(REPORTED);
  }

  finish(): SlowRequest[] {
    return this.records.map(dataOf);
  }
}

function dataOf(record: RequestRecord): SlowRequest {
  const { shares } = record;
  return {
    auditID: safeName(record.id),
    time: isoTime(record.receivedAt),
    ms: durationOf(record) / 1000,
    user: safeName(record.user),
    userAgent: safeName(record.userAgent),
    verb: safeName(record.verb),
    target: safeName(targetOf(record)),
    namespace: safeName(record.namespace) || null,
    name: safeName(record.name) || null,
    code: record.code || null,
    shares: shares
      ? {
          mutatingWebhookMs: shares.mutating / 1000,
          validatingWebhookMs: shares.validating / 1000,
          etcdMs: shares.etcd / 1000,
          queueMs: shares.queue / 1000,
        }
      : null,
  };
}
