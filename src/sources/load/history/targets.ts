import { compact, groupBy, most, unique } from '../../../collections.ts';
import { StartError } from '../../../errors.ts';
import { PROCESS_START } from '../../../kube/metrics/scrape.ts';
import { formatList } from '../../../text/quantities.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import { shellCommand } from '../../../text/shell.ts';
import type { HistoryOptions, Matcher } from './options.ts';
import type { PrometheusApi, QuerySeries } from './prometheus-api.ts';

/** Aggregated API servers count requests under the same name, but only kube-apiserver serves the core group. */
const CORE_REQUESTS = 'group="",version="v1",resource!=""';
const OWN_LABELS = 'code,component,dry_run,group,resource,scope,subresource,verb,version';
const CLUSTER_LABEL = /cluster|tenant|^(?:env|environment|prometheus|region|site)$/;
/** Windows to choose from, in seconds. */
const WINDOWS = [60, 120, 300, 600, 1800];
const ENOUGH_SCRAPES = 4;

export type Labels = Record<string, string>;

/** The API servers of one cluster. */
export interface Targets {
  /** The label matchers that pick their series, without braces. */
  selector: string;
  /** The shortest usual window that holds enough scrapes, in seconds. */
  scrapeWindow: number;
  /** The labels of each target, also of those that repeat another. */
  scraped: Labels[];
  /** The scrapes stop well before the end of the window. */
  endEarly: boolean;
}

// PromQL's strings take JSON's escapes.
export const written = (matchers: readonly Matcher[]): string =>
  matchers.map(({ label, operator, value }) => `${label}${operator}${JSON.stringify(value)}`).join();

export function anyOf(label: string, targets: readonly Labels[]): Matcher {
  const patterns = targets.map((target) => (target[label] ?? '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return { label, operator: '=~', value: unique(patterns).join('|') };
}

function differing(targets: readonly Labels[]): string[] {
  const labels = unique(targets.flatMap((one) => Object.keys(one)));
  return labels.filter((label) => unique(targets.map((one) => one[label])).length > 1);
}

/** The labels that show these targets to be of several clusters. */
export function clusterLabelsOf(targets: readonly Labels[]): string[] {
  return differing(targets).filter((label) => CLUSTER_LABEL.test(label));
}

/** The targets that were API servers at any time in the day before. One resource's few series keep the query cheap. */
export async function serversOfTheDay(api: PrometheusApi, match: readonly Matcher[], at: number): Promise<Labels[]> {
  const selector = compact([CORE_REQUESTS, 'resource="namespaces"', written(match)]).join();
  const query = `max without (${OWN_LABELS}) (count_over_time(apiserver_request_total{${selector}}[1d]))`;
  return (await api.orNothing(api.query(query, at))).map(({ labels }) => labels);
}

/** Finds the API servers that were scraped in the window, whatever their job is called. Null where there are none. */
export async function findTargets(api: PrometheusApi, { match, at, window }: HistoryOptions): Promise<Targets | null> {
  const core = compact([CORE_REQUESTS, written(match)]).join();
  const scrapedIn = (seconds: number): Promise<QuerySeries[]> =>
    api.query(`max without (${OWN_LABELS}) (count_over_time(apiserver_request_total{${core}}[${seconds}s]))`, at);
  let scrapeWindow = 0;
  let found: QuerySeries[] = [];
  for (const seconds of WINDOWS) {
    [scrapeWindow, found] = [seconds, await scrapedIn(seconds)];
    if (most(found, ({ value }) => value) >= ENOUGH_SCRAPES) break;
  }
  // Scrapes that ended long before the time say nothing of it.
  const isRecent = window === undefined && scrapeWindow === WINDOWS[0];
  const recent = isRecent ? found : await scrapedIn(Math.round(window ?? scrapeWindow / 2));
  if (most(recent, ({ value }) => value) < 2) return null;
  const all = recent.map(({ labels }) => labels).sort((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));
  const labels = unique(all.flatMap((one) => Object.keys(one)));
  const selectorOf = (among: readonly Labels[]): string => {
    const own = unique(['job', 'instance', ...differing(all)]).map((label) => anyOf(label, among));
    return written([...match, ...own]);
  };
  refuseMixed(all, clusterLabelsOf(all), match);

  // Two jobs, or two replicas of Prometheus, may scrape one process.
  const seconds = Math.round(window ?? scrapeWindow);
  const starts = await api.query(`last_over_time(${PROCESS_START}{${selectorOf(all)}}[${seconds}s])`, at);
  const processOf = (target: Labels): unknown =>
    starts.find((start) => Object.entries(target).every(([label, value]) => start.labels[label] === value))?.value ??
    target.instance;
  const chosen = compact([...groupBy(all, processOf).values()].map(([first]) => first));
  const hasClusterLabel = labels.some((label) => label.includes('cluster'));
  if (!hasClusterLabel && differing(chosen).includes('job')) refuseMixed(chosen, ['job'], match);
  const hasLongGap = window !== undefined && scrapeWindow !== WINDOWS[0];
  const endEarly = hasLongGap && (await scrapedIn(scrapeWindow / 2)).length === 0;
  return { selector: selectorOf(chosen), scrapeWindow, scraped: all, endEarly };
}

export function refuseMixed(targets: readonly Labels[], differing: readonly string[], match: readonly Matcher[]): void {
  // Whoever matches a label by a pattern has chosen to add up its values.
  const open = differing.filter((label) => !match.some((one) => one.label === label && one.operator === '=~'));
  if (open.length === 0) return;
  const nameOf = (target: Labels): string => open.map((label) => `${label}=${target[label] ?? ''}`).join();
  const clusters = unique(targets.map((target) => quoteBriefly(nameOf(target))));
  throw new StartError(
    `The series are of ${clusters.length} clusters: ${formatList(clusters, 30)}.`,
    `Pick one with --match, such as: ${shellCommand('--match', clusters[0] ?? '')}`,
  );
}
