import { compact } from '../../collections.ts';
import { formatCount, formatMs, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { fewestIn } from '../facts/errors.ts';
import type { TimedReads } from '../facts/timed-reads.ts';
import { runCheck } from '../fix.ts';
import { MEMBER_STATUS } from '../fixes/etcd.ts';
import { FAILED_WRITE_SYMPTOMS } from '../symptoms.ts';

/** The API server's reads and writes of one object. Lists are left out: their time follows their size. */
export interface EtcdLatency extends Seen<'etcd-latency'> {
  /** Null where the source sees only slow ones. Those are then counted in the worst minute. */
  requests: number | null;
  /** Those that took longer than `warningSeconds`, and than `criticalSeconds`. */
  slow: number;
  stalled: number;
  /** Those that failed with "etcdserver: request timed out". */
  timeouts: number;
  /** The mean, or where a source sees only slow requests, the longest. */
  seconds: number;
  isMean: boolean;
  /** etcd's own warnings that state no time, such as of a missed heartbeat. */
  warnings?: number;
  /** What was reported, as a clause. */
  symptom?: string;
}

const COMMON = {
  subject: 'etcd',
  confirm: runCheck('load', "Confirm it, and see etcd's latency and what loads it"),
  fixes: [
    MEMBER_STATUS,
    'Look in its log for "slow fdatasync" (the disk) and "took too long" (CPU, or large lists). On a managed cluster, send these figures to the provider.',
  ],
};

export const etcdSlow = defineDiagnosis({
  title: 'etcd is slow',
  meaning: 'Every write and every uncached read waits for etcd, so leases expire and watchers fall behind.',
  subject: 'etcd',
  rule: "A warning when half of the reads and writes of one object are slow, or some stall; critical when half stall, or requests time out. Each takes `minimumCount` requests; where the number of all is not known, so many slow ones, stalls or warnings of etcd's own within a minute suffice. In an excerpt one stall, timeout or warning is a warning. Where the metrics have too few requests, by how much longer the tool's own reads take when they reach etcd.",
  thresholds: {
    warningSeconds: { default: 0.1, about: 'A slow request, in seconds; etcd logs a warning from the same time' },
    criticalSeconds: { default: 1, about: 'A stalled request, in seconds' },
    tailPercent: { default: 1, about: 'The percentage of requests that may stall' },
    minimumCount: { default: 3, about: 'The fewest slow or stalled requests that count' },
  },
  causes: [
    'relist-storm',
    'apf-throttled',
    'api-slow',
    'watch-cache-stale',
    'node-heartbeats-late',
    ...FAILED_WRITE_SYMPTOMS,
  ],
  takes: ['etcd-latency', 'timed-reads'],
  diagnose(fact: EtcdLatency | TimedReads, { warningSeconds, criticalSeconds, tailPercent, minimumCount }) {
    if (fact.kind === 'timed-reads') {
      const [etcdMs, plainMs] = [fact.etcdMs ?? 0, fact.plainMs.at(-1) ?? Infinity];
      const seconds = (etcdMs - plainMs) / 1000;
      if (seconds <= warningSeconds) return undefined;
      return {
        ...COMMON,
        severity: seconds > criticalSeconds ? 'critical' : 'warning',
        summary: `A read that reaches etcd takes ${fact.atLeast ? 'at least ' : ''}${formatMs(etcdMs)}, and one that does not ${formatMs(plainMs)}.`,
        measure: { value: seconds, unit: 's', threshold: warningSeconds },
      };
    }
    const { requests, slow, stalled, timeouts, seconds, isMean, warnings = 0, symptom } = fact;
    const fewest = fewestIn(fact, minimumCount);
    const isUsual = (count: number): boolean => count >= minimumCount && count >= (requests ?? 0) / 2;
    const hasTail = stalled >= fewest && 100 * stalled > tailPercent * (requests ?? 0);
    const timesOut = timeouts >= minimumCount;
    const [count, limit] = hasTail ? [stalled, criticalSeconds] : [slow, warningSeconds];
    const [summary, ...others] = compact([
      isMean && isUsual(slow) && `etcd takes ${formatMs(seconds * 1000)} to answer the API server`,
      (hasTail || isUsual(slow)) &&
        `${requests === null ? plural(count, 'request') : `${formatCount(count)} of ${formatCount(requests)} reads and writes of one object`} waited over ${formatMs(limit * 1000)} for etcd`,
      timeouts >= fewest &&
        `${plural(timeouts, 'request')} ${symptom ? 'timed out' : 'failed with "etcdserver: request timed out"'}`,
      warnings >= fewest && `${plural(warnings, 'warning')} came within a minute`,
    ]);
    if (!summary) return undefined;
    return {
      ...COMMON,
      severity: timesOut || isUsual(stalled) ? 'critical' : 'warning',
      summary: symptom
        ? `etcd is slow: ${symptom}${seconds > 0 ? ` (up to ${formatMs(seconds * 1000)})` : ''}.`
        : summary,
      measure:
        seconds > 0
          ? { value: seconds, unit: 's', threshold: warningSeconds }
          : { value: timeouts || warnings, unit: 'requests' },
      explanation: [
        ...(symptom ? [summary, ...others] : others).map((other) => `${other}.`),
        'A healthy etcd answers in a few milliseconds. Every write waits for it, leases too.',
      ],
    };
  },
});
