import type { Stage } from '../../../text/stages.ts';
import { type StageRow, stageRows } from '../../stages.ts';
import type { RequestRecord, Shares } from '../record.ts';
import { extend, periodOf, type Span } from '../span.ts';
import { durationOf } from '../traits.ts';
import { BoundedMap } from './bounded-map.ts';

/** The server says where the time went for every request that takes longer. */
export const ANNOTATED_MICROS = 500_000;

/** Five weeks of periods. */
const MAX_PERIODS = 10_000;

export const AUTH_STEPS = ['authentication', 'authorization'] as const;

/** The requests of one period, and those that one step held for long. */
export interface AuthPeriod extends Record<(typeof AUTH_STEPS)[number], Span & { slow: number; micros: number }> {
  period: number;
  requests: number;
  micros: number;
}

export interface StageTimeSeen {
  /** Of the requests that have latency annotations. */
  stages: StageRow[];
  /** Only those with a slow step. */
  authPeriods: AuthPeriod[];
}

type MicrosByStage = Partial<Record<Stage, number>>;

/** What the annotations leave of a request's time is `other`. */
function microsByStage(record: RequestRecord, shares: Shares): MicrosByStage {
  const { queue, authentication, authorization, etcd, response } = shares;
  const admission = shares.mutating + shares.validating;
  const known = queue + authentication + authorization + admission + etcd + response;
  const other = Math.max(0, durationOf(record) - known);
  return { queue, authentication, authorization, admission, storage: etcd, response, other };
}

/** The stage that took at least half of `ownMicros`: a request's time without webhooks and the queue. */
export function leadingStageOf({ shares }: RequestRecord, ownMicros: number): Stage | undefined {
  if (!shares) return undefined;
  if (shares.etcd >= ownMicros / 2) return 'storage';
  return ([...AUTH_STEPS, 'response'] as const).find((stage) => shares[stage] >= ownMicros / 2);
}

const slowCountOf = (row: AuthPeriod): number => row.authentication.slow + row.authorization.slow;

/** Adds up where slow requests spent their time. */
export class StageTime {
  private readonly micros: MicrosByStage = {};
  private readonly periods = new BoundedMap<AuthPeriod, number>(MAX_PERIODS, slowCountOf);

  constructor(private readonly slowAuthSeconds: number) {}

  get hasDroppedHeavy(): boolean {
    return this.periods.hasDroppedHeavy;
  }

  /** For the last stage of a request that is not long-running. */
  ended(record: RequestRecord): void {
    const { shares, receivedAt } = record;
    const micros = durationOf(record);
    const period = periodOf(receivedAt);
    const row = this.periods.at(period, () => emptyPeriod(period));
    row.requests += 1;
    row.micros += micros;
    // Some versions annotate quick requests instead, which would be no fair sample.
    if (!shares || micros <= ANNOTATED_MICROS) return;
    for (const [stage, part] of Object.entries(microsByStage(record, shares)) as [Stage, number][])
      this.micros[stage] = (this.micros[stage] ?? 0) + part;
    for (const step of AUTH_STEPS) {
      if (shares[step] <= this.slowAuthSeconds * 1e6) continue;
      extend(row[step], receivedAt).slow += 1;
      row[step].micros += shares[step];
    }
  }

  finish(): StageTimeSeen {
    const seconds = Object.entries(this.micros).map(([stage, micros]) => [stage, micros / 1e6]);
    return {
      stages: stageRows(Object.fromEntries(seconds)),
      authPeriods: this.periods.sorted((row) => slowCountOf(row) > 0),
    };
  }
}

function emptyPeriod(period: number): AuthPeriod {
  const none = { slow: 0, micros: 0, first: Number.MAX_SAFE_INTEGER, last: 0 };
  return { period, requests: 0, micros: 0, authentication: { ...none }, authorization: { ...none } };
}
