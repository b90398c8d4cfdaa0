import http from 'node:http';
import https from 'node:https';
import pLimit from 'p-limit';
import { z } from 'zod';
import { compact } from '../../../collections.ts';
import { codeOf, messageOf, StartError } from '../../../errors.ts';
import { decode, receive } from '../../../kube/transport/reply.ts';
import { formatSeconds } from '../../../text/durations.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import type { FileContext } from '../../log-contract.ts';
import type { PrometheusAccess } from './options.ts';

const AT_ONCE = 4;
const MAX_BYTES = 32e6;

const point = z.tuple([z.number(), z.string()]);
const seriesSchema = z.object({
  metric: z.record(z.string(), z.string()),
  value: point.optional(),
  values: z.array(point).optional(),
});
const replySchema = z.object({
  status: z.enum(['success', 'error']),
  errorType: z.string().optional(),
  error: z.string().optional(),
  warnings: z.array(z.string()).nullish(),
  isPartial: z.boolean().optional(),
  data: z.object({ result: z.array(seriesSchema).nullable() }).nullish(),
});

interface Answer {
  status: number;
  text: string;
}

export interface QuerySeries {
  labels: Record<string, string>;
  /** Seconds since 1970, and the value then. An instant query gives one. */
  points: [number, number][];
  value: number;
}

/** Prometheus's HTTP API, four queries at a time. A failed query throws a `StartError`. */
export class PrometheusApi {
  /** Each means that a reply may lack data. */
  readonly warnings = new Set<string>();
  readonly failures = new Set<string>();
  private readonly turns = pLimit(AT_ONCE);
  private timeoutsInARow = 0;

  constructor(
    private readonly access: PrometheusAccess,
    private readonly context: Pick<FileContext<unknown>, 'signal' | 'spend'>,
  ) {}

  /** Every value that it gives is a finite number. */
  async query(query: string, atMs: number): Promise<QuerySeries[]> {
    const all = await this.turns(() => this.ask('query', { query, time: atMs / 1000 }));
    const numbers = all.filter(({ points }) => points.length > 0);
    if (numbers.length < all.length) this.warnings.add('some values are not numbers');
    return numbers;
  }

  range(query: string, start: number, end: number, step: number): Promise<QuerySeries[]> {
    return this.turns(() => this.ask('query_range', { query, start, end, step }));
  }

  /** For a query that the run can do without: its failure is noted in `failures`. */
  orNothing(query: Promise<QuerySeries[]>): Promise<QuerySeries[]> {
    return query.catch((error) => {
      if (!(error instanceof StartError)) throw error;
      this.failures.add(error.message);
      return [];
    });
  }

  private async ask(endpoint: string, parameters: Record<string, string | number>): Promise<QuerySeries[]> {
    const { url: address, query } = this.access;
    const url = new URL(`${address}/api/v1/${endpoint}${query}`);
    for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, String(value));
    const { status, text } = await this.get(url).catch((error) => {
      const { aborted, reason } = this.context.signal;
      const why = messageOf(error) || codeOf(error);
      const advice = /certificate/.test(messageOf(error)) ? 'Give its CA with --prometheus-ca.' : undefined;
      throw new StartError(`Cannot query ${address}: ${aborted ? messageOf(reason) : why}.`, advice);
    });
    if (status === 401 || status === 403)
      throw new StartError(
        `${address} refused the query (${status}).`,
        'Set PROMETHEUS_TOKEN, or PROMETHEUS_USERNAME and PROMETHEUS_PASSWORD. Mimir also needs --prometheus-tenant.',
      );
    const reply = replySchema.safeParse(await new Response(text).json().catch(() => undefined)).data;
    if (!reply)
      throw new StartError(
        `${address} answered ${status}, and not as Prometheus's API does.`,
        "Give the address that /api/v1/query is under; Mimir's ends in /prometheus.",
      );
    if (reply.status === 'error')
      throw new StartError(
        `${address} answered ${status} ${this.quote(reply.errorType ?? '', 40)}: ${this.quote(reply.error ?? '')}.`,
      );
    // Before version 3, remarks on a query's style come as warnings too.
    for (const warning of reply.warnings ?? [])
      if (!warning.startsWith('PromQL info')) this.warnings.add(this.quote(warning));
    if (reply.isPartial) this.warnings.add('the reply is partial');
    return (reply.data?.result ?? []).map(seriesOf);
  }

  /** The server's own words, which may repeat the request. */
  private quote(text: string, most?: number): string {
    const longestFirst = this.access.secrets.toSorted((a, b) => b.length - a.length);
    return quoteBriefly(
      longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text),
      most,
    );
  }

  /** Once a whole round of queries has got no answer, the rest are not sent. */
  private async get(url: URL): Promise<Answer> {
    const { timeoutMs } = this.access;
    const silence = new Error(`no answer in ${formatSeconds(timeoutMs / 1000)}`);
    if (this.timeoutsInARow >= AT_ONCE) throw silence;
    // Not AbortSignal.timeout: inside AbortSignal.any it can be garbage-collected, and then never fires.
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    try {
      const answer = await this.exchange(url, AbortSignal.any([this.context.signal, deadline.signal]));
      this.timeoutsInARow = 0;
      return answer;
    } catch (error) {
      if (!deadline.signal.aborted) throw error;
      this.timeoutsInARow += 1;
      throw silence;
    } finally {
      clearTimeout(timer);
    }
  }

  private async exchange(url: URL, signal: AbortSignal): Promise<Answer> {
    const { headers, ca } = this.access;
    const options = { headers: { ...headers, 'accept-encoding': 'gzip' }, ca, signal };
    const body = await new Promise<http.IncomingMessage>((resolve, reject) => {
      (url.protocol === 'https:' ? https : http).get(url, options, resolve).on('error', reject);
    });
    const status = body.statusCode ?? 0;
    const bytes = await receive({ status, headers: body.headers, body }, MAX_BYTES, () => undefined);
    this.context.spend(bytes.length);
    return { status, text: await decode(bytes, body.headers, MAX_BYTES) };
  }
}

function seriesOf({ metric: { __name__, ...labels }, value, values }: z.infer<typeof seriesSchema>): QuerySeries {
  const points = (values ?? compact([value]))
    .map(([time, figure]): [number, number] => [time, Number(figure)])
    .filter(([, figure]) => Number.isFinite(figure));
  return { labels, points, value: points[0]?.[1] ?? Number.NaN };
}
