import { unescape as unescapeQuery } from 'node:querystring';
import { compact } from '../../../collections.ts';
import { StartError } from '../../../errors.ts';
import { readTextFile } from '../../../text/read-text-file.ts';
import { parseMoment, utcTime } from '../../../text/timestamps.ts';

const SECRET_BYTES = 1e6;
const QUERY_SECONDS = 30;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;
/** A shorter value in the query is a switch, such as dedup=true. */
const SHORTEST_SECRET = 6;
const MATCHER = /\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^,]*?))\s*(?:,|$)/y;

export interface HistoryFlags {
  prometheus?: string;
  at?: string;
  match?: string;
  prometheusTokenFile?: string;
  prometheusCa?: string;
  prometheusTenant?: string;
  metrics?: string[];
  window?: number;
  etcdQuota?: number;
  /** Seconds; 0 is the default. */
  requestTimeout?: number;
}

export interface Matcher {
  label: string;
  operator: string;
  value: string;
}

export interface PrometheusAccess {
  /** Without credentials or a query, so it is safe to print. */
  url: string;
  query: string;
  headers: Record<string, string>;
  ca: string | undefined;
  /** Of each query. */
  timeoutMs: number;
  /** What must not be printed, should the server quote it. */
  secrets: string[];
}

export interface HistoryOptions {
  prometheus: PrometheusAccess | undefined;
  /** In milliseconds. */
  at: number;
  match: Matcher[];
  window: number | undefined;
  quotaBytes: number | null;
}

export async function readHistoryOptions(flags: HistoryFlags, env: NodeJS.ProcessEnv): Promise<HistoryOptions> {
  const { prometheus, metrics, at, match, prometheusCa, prometheusTenant, prometheusTokenFile } = flags;
  if (prometheus !== undefined && metrics) throw new StartError('Give either --prometheus or --metrics.');
  const forPrometheus = [at, match, prometheusCa, prometheusTenant, prometheusTokenFile];
  if (prometheus === undefined && forPrometheus.some((value) => value !== undefined))
    throw new StartError('--at, --match and the --prometheus-… flags need --prometheus URL.');
  const end = at === undefined ? Date.now() : parseMoment(at) / 1000;
  if (end > Date.now() + 60_000)
    throw new StartError(`--at is in the future: ${utcTime(end)}.`, 'A time is in UTC, unless it names a zone.');
  return {
    prometheus: prometheus === undefined ? undefined : await readAccess(prometheus, flags, env),
    at: end,
    match: parseMatchers(match ?? ''),
    window: flags.window,
    quotaBytes: flags.etcdQuota ?? null,
  };
}

/** `cluster=prod,env!=test`, also with PromQL's braces and quotes. */
export function parseMatchers(given: string): Matcher[] {
  const text = given.trim().replace(/^\{(.*)\}$/s, '$1');
  const matchers: Matcher[] = [];
  for (MATCHER.lastIndex = 0; MATCHER.lastIndex < text.length; ) {
    const [, label, operator = '', quoted, single, bare] = MATCHER.exec(text) ?? [];
    if (!label) throw new StartError('Write --match as labels and their values, such as cluster=prod,region=eu.');
    matchers.push({ label, operator, value: quoted?.replace(/\\(["\\])/g, '$1') ?? single ?? bare ?? '' });
  }
  return matchers;
}

async function readAccess(address: string, flags: HistoryFlags, env: NodeJS.ProcessEnv): Promise<PrometheusAccess> {
  const hasScheme = /^\w+:\/\//.test(address);
  const withScheme = hasScheme ? address : `http://${address}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new StartError('Give --prometheus an address such as http://localhost:9090.');
  const { prometheusTokenFile: tokenFile, prometheusCa: caFile, prometheusTenant: tenant } = flags;
  const token =
    tokenFile === undefined ? env.PROMETHEUS_TOKEN : await readTextFile(tokenFile, 'token file', SECRET_BYTES);
  const user = env.PROMETHEUS_USERNAME ?? unescapeQuery(url.username);
  const password = env.PROMETHEUS_PASSWORD ?? unescapeQuery(url.password);
  const basic = user && Buffer.from(`${user}:${password}`).toString('base64');
  const authorization = token?.trim() ? `Bearer ${token.trim()}` : basic && `Basic ${basic}`;
  if (/[^ -~]/.test(`${authorization}${tenant}`))
    throw new StartError('The token or the tenant holds a character that a header cannot carry.');
  // A credential crosses a network in the clear only where the user wrote http://.
  const needsTls = !hasScheme && authorization && !LOOPBACK.test(url.hostname);
  const { origin } = needsTls ? new URL(`https://${address}`) : url;
  return {
    timeoutMs: 1000 * (flags.requestTimeout || QUERY_SECONDS),
    secrets: compact([token?.trim(), basic, ...[password].filter(isLongEnough), ...secretsInQuery(url)]),
    url: origin + url.pathname.replace(/(?:\/api\/v1(?:\/query(?:_range)?)?|\/graph|\/query)?\/*$/, ''),
    query: url.search,
    headers: { ...(authorization && { authorization }), ...(tenant && { 'x-scope-orgid': tenant }) },
    ca: caFile === undefined ? undefined : await readTextFile(caFile, 'CA file', SECRET_BYTES),
  };
}

const isLongEnough = (value: string): boolean => value.length >= SHORTEST_SECRET;

/** Any parameter may be a credential. Each is given as it was typed, as it is sent, and as the server reads it. */
function secretsInQuery({ search, searchParams }: URL): string[] {
  const pairs = [search.slice(1), searchParams.toString()].flatMap((query) => query.split('&'));
  const values = [...pairs.map((pair) => pair.slice(pair.indexOf('=') + 1)), ...searchParams.values()];
  return [...pairs.filter((pair) => pair.includes('=')), ...values.filter(isLongEnough)];
}
