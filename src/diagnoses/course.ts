import { formatAge } from '../text/quantities.ts';
import type { Seen, Verdict } from './diagnosis.ts';

/** How a trouble lies in time, where a source sees programs start and stop. */
export interface Course {
  /** The furthest that it reached from a start or a planned stop. */
  secondsFromStart: number;
  /** The program then became ready, went on without it, or stopped as it was told to. */
  hasEnded: boolean;
}

/** A control plane on modest machines is up within this time. */
const START_SECONDS = 60;

/** What parts of a healthy cluster report while others are not up yet. */
const USUAL_AT_START: readonly string[] = [
  'api-unreachable',
  'apiserver-unresponsive',
  'etcd-down',
  'etcd-elections',
  'etcd-slow',
  'apiservice-down',
  'tunnel-down',
  'webhook-unreachable',
  'conversion-webhook-down',
  'kms-down',
  'resource-version-too-large',
  'watch-cache-stale',
  'slow-watcher',
  'relist-storm',
  'costly-lister',
  'watch-cut',
  'write-conflict',
  'auth-flood',
  'apf-throttled',
  'client-throttled',
  'cache-sync-timeout',
];

/** Trouble that came with a start or a planned stop, and passed, is only info. */
export function afterCourse(code: string, { course }: Seen, verdict: Verdict): Verdict {
  if (!course?.hasEnded || course.secondsFromStart > START_SECONDS || !USUAL_AT_START.includes(code)) return verdict;
  const seconds = formatAge(Math.max(1, course.secondsFromStart));
  return {
    ...verdict,
    severity: 'info',
    criticalBeside: undefined,
    summary: `Passing trouble at a start or a stop. ${verdict.summary}`,
    explanation: [`It came within ${seconds} of a start or a planned stop, and passed. That is usual.`],
    confirm: undefined,
    fixes: verdict.confirm,
  };
}
