import { compact, groupBy, most, ranked, sum } from '../../../collections.ts';
import type { Refusals } from '../../../diagnoses/codes/auth-flood.ts';
import type { ListCost } from '../../../diagnoses/codes/costly-lister.ts';
import type { Relists } from '../../../diagnoses/codes/relist-storm.ts';
import type { ClientRequests } from '../../../diagnoses/codes/request-flood.ts';
import type { Seen } from '../../../diagnoses/diagnosis.ts';
import type { Traffic } from '../../../diagnoses/facts/client.ts';
import type { Fact, Thresholds } from '../../../diagnoses/list.ts';
import { isControlPlane } from '../../../text/kubernetes-names.ts';
import { formatAge, plural } from '../../../text/quantities.ts';
import type { FactWindow, Series } from '../../contract.ts';
import type { Use } from '../../requests/count/activity.ts';
import type { ClientsData } from '../../requests/data.ts';
import { seenIn, windowsOf } from '../../requests/facts/seen.ts';
import { requestSeries } from '../../requests/series.ts';
import { PERIOD_MINUTES, periodOf, secondsOf, spanOf } from '../../requests/span.ts';
import { describeAnonymous, safeName } from '../../requests/wording.ts';
import type { Quote } from '../count/tally.ts';
import type { Locate } from '../facts.ts';
import { formatStamp } from '../read/clock.ts';
import type { RequestKind, RequestsSeen } from './count.ts';

/** A log names no user and no webhook's outcome, so of an audit log's facts only those about reads hold. */
const READS: readonly string[] = ['list-cost', 'relists', 'brief-watches'];
const SLOW_ONLY = 'Only requests of half a second or more leave a trace, so the rate is a lower bound.';
/** A rate from a shorter time may be that of a burst. */
const SURE_SECONDS = 8;
/** A client that pauses no longer than this is still at it. */
const PAUSE_SECONDS = 10;

const nameOf = ({ verb, target, userAgent }: RequestKind): string => `${verb} ${target} ${userAgent}`;
const requestsOf = (kinds: readonly RequestKind[]): number => sum(kinds, ({ requests }) => requests);
const costOf = (kinds: readonly RequestKind[]) => ({
  requests: requestsOf(kinds),
  serverSeconds: sum(kinds, ({ micros }) => micros) / 1e6,
});

/** A time as the log has it. klog gives no zone. */
export const formatTime = (ms: number): string => formatStamp({ ms, offsetMs: null, hasDate: true });

/** What each client did, minute by minute. Every fact quotes one of its slowest requests. */
export class RequestFacts {
  /** The requests behind each fact. */
  readonly behind = new Map<Seen, { quote: Quote; requests: number }>();
  private readonly senders: Map<string, ClientsData['clients'][number]>;
  private readonly byTarget: Map<string, RequestKind[]>;
  /** When each kind of request was last sent, in microseconds. */
  private readonly lastSent = new Map<string, number>();

  constructor(
    private readonly seen: RequestsSeen,
    private readonly among: NonNullable<Seen['among']>,
    private readonly locate: Locate,
  ) {
    this.senders = new Map(seen.counts.data.clients.map((sender) => [sender.userAgent, sender]));
    this.byTarget = groupBy(seen.kinds, ({ target }) => target);
    for (const [name, own] of groupBy(seen.kinds, nameOf)) this.lastSent.set(name, spanOf(own).last);
  }

  series(thresholds: Thresholds): Series {
    const { counts, kinds, areSlowOnly } = this.seen;
    const ofAudit = requestSeries(counts, thresholds)?.windows ?? [];
    const reads = [...ofAudit, ...this.restartWindows()].map((window) => this.readsIn(window));
    const floods = windowsOf(
      areSlowOnly ? [] : kinds,
      1,
      ({ minute }) => minute,
      (own) => this.floodsAmong(own),
    );
    const refused = kinds.filter(({ refusal }) => refusal);
    const refusals = windowsOf(
      refused,
      PERIOD_MINUTES,
      ({ first }) => periodOf(first),
      (own) => this.refusalsAmong(own),
    );
    // It has no edges, since each fact says for itself whether its client went on to the end.
    return { from: -Infinity, to: Infinity, windows: [...reads, ...floods, ...refusals] };
  }

  private readsIn({ from, to, facts }: FactWindow): FactWindow {
    const reads = facts.filter(({ kind }) => READS.includes(kind)) as (Fact & Traffic)[];
    const isBehind = ({ userAgent }: Traffic, kind: RequestKind): boolean =>
      ['list', 'watch'].includes(kind.verb) &&
      kind.first >= from * 1000 &&
      kind.first < to * 1000 &&
      (!userAgent || userAgent === safeName(kind.userAgent));
    const quoted = reads.map((fact) => {
      const own = (this.byTarget.get(fact.resource) ?? []).filter((kind) => isBehind(fact, kind));
      return this.quoting(fact.kind === 'list-cost' ? this.whileRunning(fact) : fact, own);
    });
    return { from, to, facts: quoted };
  }

  /** A line is written when its request ends, so an excerpt may show long lists that arrived almost together. */
  private whileRunning(fact: ListCost): ListCost {
    const seconds = Math.max(fact.seconds, fact.serverSeconds / fact.lists);
    return { ...fact, seconds, observedSeconds: this.among.seconds };
  }

  /** An excerpt is too short for the rate of a storm, but may show a watch that ends at once, and the lists after it. */
  private restartWindows(): FactWindow[] {
    const relists = ({ sender, resource, lists, first, last }: Use): Relists => ({
      ...seenIn([{ first, last }]),
      ...this.senderOf(sender.userAgent),
      kind: 'relists',
      confidence: 'likely',
      evidence: [],
      resource: safeName(resource),
      seconds: 60,
      lists: 0,
      shortWatches: 0,
      queued: 0,
      throttling: false,
      restarts: { perMinute: lists, symptom: 'its watches end at once', isFromRequests: true },
      among: this.among,
    });
    const uses = this.seen.counts.uses.filter(({ briefWatches, lists }) => briefWatches > 0 && lists > 0);
    return windowsOf(
      uses,
      1,
      ({ minute }) => minute,
      (own) => own.map(relists),
    );
  }

  private floodsAmong(all: readonly RequestKind[]): ClientRequests[] {
    const everyone = costOf(all);
    return [...groupBy(all, ({ userAgent }) => userAgent)].flatMap(([userAgent, own]) => {
      // Kubernetes' own programs send many requests on a healthy cluster.
      if (isControlPlane(userAgent.split('/', 1)[0] ?? '')) return [];
      const traffic = this.trafficOf(own);
      const fact: ClientRequests = {
        ...traffic,
        ...costOf(own),
        kind: 'client-requests',
        confidence: traffic.seconds < SURE_SECONDS ? 'likely' : 'measured',
        all: everyone,
        // An agent on every node has one user agent, and an address for each.
        nodes: this.senders.get(safeName(userAgent))?.addresses,
      };
      return this.quoting(fact, own);
    });
  }

  private refusalsAmong(all: readonly RequestKind[]): Refusals[] {
    return [...groupBy(all, ({ refusal, userAgent }) => `${refusal} ${userAgent}`).values()].map((own) => {
      const step = own[0]?.refusal === 401 ? 'authentication' : 'authorization';
      const count = requestsOf(own);
      return this.quoting<Refusals>({ ...this.trafficOf(own), kind: 'refusals', step, count, allRequests: null }, own);
    });
  }

  /** One client's requests, filed under the kind that it sent most of. */
  private trafficOf(own: readonly RequestKind[]): Omit<Traffic, 'kind'> & { verb: string } {
    const [commonest] = ranked(
      own,
      ({ verb, target }) => `${verb} ${target}`,
      ({ requests }) => requests,
    );
    const [verb = '', resource = ''] = commonest?.[0].split(' ') ?? [];
    return {
      ...seenIn(own),
      ...this.senderOf(own[0]?.userAgent ?? ''),
      evidence: [],
      verb,
      resource,
      seconds: Math.max(0.001, secondsOf(spanOf(own))),
      observedSeconds: this.among.seconds,
      among: this.among,
    };
  }

  private senderOf(written: string): Pick<Traffic, 'about' | 'clients' | 'userAgent' | 'address' | 'who'> {
    const userAgent = safeName(written);
    const sender = this.senders.get(userAgent);
    const who = describeAnonymous({ ...sender, userAgent });
    return { about: { user: [userAgent] }, clients: [], userAgent, address: sender?.address, who };
  }

  private quoting<Own extends Seen>(fact: Own, own: readonly RequestKind[]): Own {
    const [slowest] = own.toSorted((a, b) => b.quote.micros - a.quote.micros);
    if (!slowest) return fact;
    const { file, line, text } = slowest.quote;
    const quote = { file, line, text: safeName(text) };
    const requests = requestsOf(own);
    const { first, last } = spanOf(own);
    const evidence = compact([
      `${this.locate(quote)}: ${quote.text}`,
      `Seen ${plural(requests, 'time')}, from ${formatTime(first / 1000)} to ${formatTime(last / 1000)}.`,
      ...fact.evidence,
      this.describeEnd(own, slowest.quote.micros / 1e6),
      this.seen.areSlowOnly && SLOW_ONLY,
    ]);
    const quoted = { ...fact, evidence, when: undefined };
    this.behind.set(quoted, { quote, requests });
    return quoted;
  }

  private describeEnd(own: readonly RequestKind[], slowestSeconds: number): string {
    const lastSent = most(own, (kind) => this.lastSent.get(nameOf(kind)) ?? 0);
    const quietSeconds = ((this.seen.counts.span?.last ?? 0) - lastSent) / 1e6;
    if (quietSeconds <= PAUSE_SECONDS + slowestSeconds) return 'It was still sending such requests where the log ends.';
    return `It sent the last of them ${formatAge(quietSeconds)} before the log ends.`;
  }
}
