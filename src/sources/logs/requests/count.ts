import type { Thresholds } from '../../../diagnoses/list.ts';
import { formatMs } from '../../../text/quantities.ts';
import { BoundedMap } from '../../requests/count/bounded-map.ts';
import { SeenStages } from '../../requests/count/stages.ts';
import { extend, minuteOf, type Span } from '../../requests/span.ts';
import { type Counts, Tally } from '../../requests/tally.ts';
import { isLongRunning, targetOf } from '../../requests/traits.ts';
import { safeName } from '../../requests/wording.ts';
import type { Quote } from '../count/tally.ts';
import type { Page } from '../read/pages.ts';
import { detach } from '../rules/names.ts';
import { type LoggedRequest, longestStep, readRequests } from './read.ts';

const MAX_KINDS = 10_000;
/** A request takes the place of the quoted one only where it is so many times as slow. */
const SLOWER = 1.2;

/** One client's requests of one verb and resource in one minute. They are kept to be quoted. */
export interface RequestKind extends Span {
  minute: number;
  userAgent: string;
  verb: string;
  /** A resource, or the beginning of a path. */
  target: string;
  /** With 401 or 403. */
  isRefused: boolean;
  requests: number;
  micros: number;
  /** One of the slowest. */
  quote: Quote & { micros: number };
}

export interface RequestsSeen {
  counts: Counts;
  kinds: RequestKind[];
  /** They are from traces, which only slow requests have. */
  areSlowOnly: boolean;
}

/** A log has one record for each request, so none need be remembered. */
class OneStage extends SeenStages {
  override enter(): ReturnType<SeenStages['enter']> {
    return { isNew: true, hasFailed: true, hasEnded: true };
  }
}

class Records {
  count = 0;
  private readonly tally: Tally;
  private readonly kinds = new BoundedMap<RequestKind>(MAX_KINDS, ({ requests, micros }) => requests + micros / 1e4);

  constructor(thresholds: Thresholds) {
    this.tally = new Tally(thresholds, new OneStage());
  }

  add(request: LoggedRequest, placeOf: (start: number) => Omit<Quote, 'text'>): void {
    const { record } = request;
    const { userAgent, verb, resource, code, receivedAt } = record;
    const micros = isLongRunning(record) ? 0 : (record.micros ?? 0) - (record.shares?.queue ?? 0);
    const minute = minuteOf(receivedAt);
    const target = resource ? targetOf(record) : targetOf(record).split('/', 2).join('/');
    const isRefused = code === 401 || code === 403;
    const quote = (): RequestKind['quote'] => ({ ...placeOf(request.start), text: describe(request, target), micros });
    const kind = this.kinds.at(`${minute} ${verb} ${target} ${isRefused} ${userAgent}`, () => ({
      minute,
      userAgent: detach(userAgent),
      verb,
      target: safeName(target),
      isRefused,
      first: receivedAt,
      last: receivedAt,
      requests: 0,
      micros: 0,
      quote: quote(),
    }));
    extend(kind, receivedAt).requests += 1;
    kind.micros += micros;
    if (micros > SLOWER * kind.quote.micros) kind.quote = quote();
    this.tally.add(record);
    this.count += 1;
  }

  finish(areSlowOnly: boolean): RequestsSeen {
    return { counts: this.tally.finish(), kinds: [...this.kinds.rows.values()], areSlowOnly };
  }
}

/** The request in the tool's own words, since its path and query may hold secrets. */
function describe({ record, trace }: LoggedRequest, target: string): string {
  const { verb, micros, code } = record;
  const longest = trace && longestStep(trace);
  const step = longest ? `, ${formatMs(longest.seconds * 1000)} of it up to "${longest.step}"` : '';
  return detach(
    `${verb} ${target} took ${formatMs((micros ?? 0) / 1000)}${step}${code >= 400 ? ` and got ${code}` : ''}`,
  );
}

/** Counts the requests in an API server's log. A slow one may have both a line and a trace, so these are kept apart. */
export class RequestLog {
  private readonly lines: Records;
  private readonly traces: Records;

  constructor(thresholds: Thresholds) {
    this.lines = new Records(thresholds);
    this.traces = new Records(thresholds);
  }

  scan(file: string, page: Page, near: number): void {
    const placeOf = (start: number) => ({ file, line: page.lineAt(start) });
    readRequests(page, near, (request) => (request.trace ? this.traces : this.lines).add(request, placeOf));
  }

  /** Whichever the log has more of. */
  finish(): RequestsSeen | null {
    const areSlowOnly = this.traces.count > this.lines.count;
    const records = areSlowOnly ? this.traces : this.lines;
    return records.count > 0 ? records.finish(areSlowOnly) : null;
  }
}
