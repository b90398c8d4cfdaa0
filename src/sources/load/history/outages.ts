import { compact, groupBy, most, unique } from '../../../collections.ts';
import type { FailedScrapes } from '../../../diagnoses/codes/api-unreachable.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import type { HistoryOptions } from './options.ts';
import type { PrometheusApi, QuerySeries } from './prometheus-api.ts';
import { anyOf, clusterLabelsOf, type Labels, refuseMixed, serversOfTheDay, written } from './targets.ts';

/** An API server that Prometheus could not scrape, for all or part of the window. */
export type Outage = Pick<FailedScrapes, 'instance' | 'failedShare' | 'isDownAtEnd'>;

const idOf = ({ job, instance }: Labels): string => `${job} ${instance}`;
const instanceOf = ({ labels }: QuerySeries): string => labels.instance ?? '';

/**
 * Reads `up`. A server that is down has no other series, so it is not among those that were `scraped`: it is known by
 * what it counted earlier in the day, or by a job that scrapes nothing but API servers.
 */
export async function findOutages(
  api: PrometheusApi,
  { match, at }: HistoryOptions,
  scraped: readonly Labels[],
  seconds: number,
): Promise<Outage[]> {
  const ask = (query: string): Promise<QuerySeries[]> => api.orNothing(api.query(query, at));
  const servers = [...scraped, ...(await serversOfTheDay(api, match, at))];
  if (servers.length === 0) return [];
  const up = `up{${written([...match, anyOf('job', servers)])}}[${seconds}s]`;
  const shares = await ask(`avg_over_time(${up})`);

  const ids = new Set(servers.map(idOf));
  const isKnown = ({ labels }: QuerySeries): boolean => ids.has(idOf(labels));
  const mixedJobs = new Set(shares.filter((one) => one.value > 0 && !isKnown(one)).map(({ labels }) => labels.job));
  const ofServers = shares.filter((one) => isKnown(one) || !mixedJobs.has(one.labels.job));
  if (ofServers.every(({ value }) => value >= 1)) return [];
  const targets = ofServers.map(({ labels }) => labels);
  refuseMixed(targets, clusterLabelsOf(targets), match);

  const atEnd = await ask(`last_over_time(${up})`);
  const upAtEnd = unique(atEnd.filter(({ value }) => value > 0).map(instanceOf));
  // Of two jobs or replicas that scrape one server, either shows that it was up.
  const outages = [...groupBy(ofServers, instanceOf)].map(([instance, own]) => {
    const failedShare = 1 - most(own, ({ value }) => value);
    const isDownAtEnd = atEnd.length > 0 && !upAtEnd.includes(instance);
    return failedShare > 0 && { instance: quoteBriefly(instance, 100), failedShare, isDownAtEnd };
  });
  return compact(outages);
}
