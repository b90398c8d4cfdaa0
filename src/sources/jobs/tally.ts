import { sum } from '../../collections.ts';
import { tenths } from '../../text/quantities.ts';
import { type Cause, willGo } from './causes.ts';
import type { JobRow, ListedJobs, Tally } from './data.ts';
import type { JobRecord } from './observation.ts';

const HOUR = 3600;
const DAY = 24 * HOUR;
const GROWTH_WINDOW = 7 * DAY;
const AGE_LIMITS = [HOUR, DAY, 7 * DAY, 30 * DAY];

export interface Judged {
  nowSeconds: number;
  podsKnown: boolean;
  causeOf(job: JobRecord): Cause;
}

export function tallyOf(jobs: readonly JobRecord[], { nowSeconds, podsKnown, causeOf }: Judged): Tally {
  const counts = { complete: 0, failed: 0, running: 0, suspended: 0, unreaped: 0, lingering: 0 };
  const configMaps = new Map<string, Set<string>>();
  let pods = 0;
  let recent = 0;
  let oldest = 0;
  let oldestLingering = 0;
  for (const job of jobs) {
    counts[job.state] += 1;
    if (job.finishedAt === undefined) continue;
    const age = nowSeconds - job.finishedAt;
    const cause = causeOf(job);
    oldest = Math.max(oldest, age);
    pods += job.pods;
    for (const name of job.configMaps ?? [])
      configMaps.set(job.namespace, (configMaps.get(job.namespace) ?? new Set<string>()).add(name));
    if (willGo(cause)) continue;
    if (job.ttlSeconds === undefined) counts.unreaped += 1;
    counts.lingering += 1;
    oldestLingering = Math.max(oldestLingering, age);
    if (age <= GROWTH_WINDOW) recent += 1;
  }
  // Less than a day is not scaled up, or a short burst would look like fast growth.
  const days = Math.min(GROWTH_WINDOW, Math.max(DAY, oldestLingering)) / DAY;
  return {
    total: jobs.length,
    ...counts,
    pods: podsKnown ? pods : null,
    configMaps: sum([...configMaps.values()], ({ size }) => size),
    growthPerDay: tenths(recent / days),
    oldestSeconds: counts.complete + counts.failed > 0 ? Math.round(oldest) : null,
  };
}

export function agesOf(finished: readonly JobRecord[], nowSeconds: number): ListedJobs['ages'] {
  const ages = [...AGE_LIMITS, null].map((underSeconds) => ({ underSeconds, count: 0 }));
  for (const { finishedAt = 0 } of finished) {
    const bucket = ages.find(({ underSeconds }) => underSeconds === null || nowSeconds - finishedAt < underSeconds);
    if (bucket) bucket.count += 1;
  }
  return ages;
}

/** The Jobs that finished longest ago, and then those that have not finished. */
export function oldestOf(jobs: readonly JobRecord[], most: number, { nowSeconds, causeOf }: Judged): JobRow[] {
  const finish = ({ finishedAt }: JobRecord): number => finishedAt ?? Number.MAX_SAFE_INTEGER;
  return jobs
    .toSorted((a, b) => finish(a) - finish(b))
    .slice(0, most)
    .map((job) => ({
      name: job.name,
      state: job.state,
      finishedSeconds: job.finishedAt === undefined ? null : Math.round(nowSeconds - job.finishedAt),
      cause: job.finishedAt === undefined ? null : causeOf(job),
    }));
}
