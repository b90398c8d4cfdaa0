import { compact, most } from '../../collections.ts';
import type { WatchCutVerdict } from '../../diagnoses/codes/watch-cut/diagnosis.ts';
import type { WatchesCut } from '../../diagnoses/codes/watch-cut/fact.ts';
import { formatSeconds } from '../../text/durations.ts';
import { plural } from '../../text/quantities.ts';
import type { AnalyzeContext, Assessment } from '../contract.ts';
import { classify, type Fault } from './classify/classify.ts';
import { sinceReply } from './classify/cuts.ts';
import { tenths } from './classify/limit.ts';
import { hasSurvived } from './classify/survival.ts';
import type { StreamData, WatchData } from './data.ts';
import { compareAddresses, type Run, remarksOn } from './notes.ts';
import { type CutKind, STREAM_KINDS, type StreamRecord, type WatchObservation } from './observation.ts';

const COMMON_TIMEOUTS_SECONDS = [50, 60, 240, 300, 350];

const MANNER: Record<CutKind, string> = {
  fin: 'closed (FIN)',
  rst: 'reset (RST)',
  'stream-reset': 'cut by a stream reset',
  silent: 'dropped without a sign',
};

export function analyze(observation: WatchObservation, context: AnalyzeContext): Assessment<WatchData> {
  const run = { ...observation, ...classify(observation) };
  const { verdict, fault, durationSeconds, running, http2, resource, namespace } = run;
  const opened = run.onPath.filter(({ answeredAt }) => answeredAt !== null);
  const observedSeconds =
    verdict === 'healthy' ? durationSeconds : most(opened, (stream) => streamData(stream, run).ageSeconds);
  const compare = compareAddresses(run);
  const fact = fault && factOf(fault, http2, compare, context);
  const data: WatchData = {
    verdict,
    basis: fault && (fault.proven ? 'measured' : 'inferred'),
    cut: fault?.cut ?? null,
    layer: fault?.layer ?? null,
    limitSeconds: fault && { min: fault.min, max: fault.max },
    observedSeconds,
    durationSeconds,
    summary: fault ? describeFault(fault) : describeNoFault(run),
    running,
    unseenTimeoutsSeconds: fault ? [] : COMMON_TIMEOUTS_SECONDS.filter((seconds) => seconds >= observedSeconds),
    http2,
    resource,
    namespace,
    streams: run.streams.map((stream) => streamData(stream, run)),
    clients: [],
    candidates: [],
    compare,
  };
  return {
    ...remarksOn(run, data, context),
    data,
    facts: compact([fact]),
    finish([cut]) {
      if (!cut) return {};
      const { clients, candidates } = cut.verdict as WatchCutVerdict;
      return { data: { ...data, clients: clients.map(({ fixedBy, ...client }) => client), candidates } };
    },
  };
}

function streamData(stream: StreamRecord, { elapsedSeconds, fault }: Run): StreamData {
  const { kind, compared, protocol, timeoutSeconds, ending, events } = stream;
  const start = (fault?.clock ?? sinceReply)(stream);
  const times = { startSeconds: tenths(start), ageSeconds: tenths((stream.endedAt ?? elapsedSeconds) - start) };
  const survived = hasSurvived(fault?.survival.of(stream));
  const detail = stream.problem?.message ?? null;
  return { kind, compared, protocol, timeoutSeconds, ...times, ending, survived, events, detail };
}

function factOf(
  fault: Fault,
  http2: boolean | null,
  compare: WatchData['compare'],
  context: AnalyzeContext,
): WatchesCut {
  const { cut, cutStreams, clock, survival, ...limit } = fault;
  const survived = Object.fromEntries(STREAM_KINDS.map((kind) => [kind, hasSurvived(survival.ofKind(kind))]));
  return {
    kind: 'watches-cut',
    confidence: 'measured',
    evidence: compact([describePattern(fault), describeKind(fault), compare?.survived !== null && compare?.summary]),
    server: context.server,
    count: cutStreams.length,
    cut,
    limit: { ...limit, when: describeAge(fault), http2, survived },
    probeNamespace: context.namespace,
  };
}

function describeNoFault({ verdict, durationSeconds, running }: Run): string {
  if (verdict === 'healthy')
    return `Healthy for ${formatSeconds(durationSeconds)}: quiet watches lasted that long, and ended on time.`;
  if (running) return 'No verdict yet.';
  return verdict === 'server-ended'
    ? 'Ended by the server: the path is neither blamed nor cleared. Run this again when the server is steady.'
    : 'Inconclusive: the path is neither blamed nor cleared.';
}

/** The verdict, the kind of cut and its layer, in one sentence. */
function describeFault(fault: Fault): string {
  const { kind, proven, layer, cut } = fault;
  const what =
    kind === 'max-age' ? 'Maximum age: every watch' : `Idle timeout${proven ? '' : ' (inferred)'}: a quiet watch`;
  const where = layer ? `, at the ${layer} (${layer === 'stream' ? 'L7' : 'L4'})` : '';
  return `${what} is ${MANNER[cut]} ${describeAge(fault)}${where}.`;
}

function describeAge({ timed, min, max, seconds }: Fault): string {
  if (timed || min === max) return `after ${formatSeconds(seconds)}`;
  return `${min === 0 ? 'within' : `after ${min} to`} ${formatSeconds(max)}`;
}

function describePattern({ timed, cutStreams, min, max }: Fault): string {
  if (timed)
    return `${plural(cutStreams.length, 'watch', 'watches')}, started at different times, all ended at the same age. A restart would have ended them at the same moment.`;
  const lasted = min > 0 ? `A watch of ${formatSeconds(min)} ended on time; one` : 'A watch';
  return `${lasted} of ${formatSeconds(max)} never ended. A client gets no error, and waits for events that cannot come.`;
}

function describeKind({ kind, proven, layer, survival }: Fault): string {
  if (kind === 'max-age')
    return `A busy ${layer === 'connection' ? 'connection' : 'watch'} ended at that age too, so this is a maximum age, and no PING helps.`;
  const keepAlive = hasSurvived(survival.ofKind('tcp-keepalive'));
  const tcp = keepAlive === null ? '' : ` TCP keep-alive ${keepAlive ? 'helps too' : 'does not'}.`;
  if (layer === 'connection') return `HTTP/2 PINGs keep a watch alive if they come sooner than that.${tcp}`;
  const pings = layer === 'stream' ? 'PINGs do not help, as a proxy times each stream. ' : '';
  if (proven) return `${pings}A watch with real traffic outlived the limit.`;
  return `${pings}That the limit is on idleness, and not on a request's whole length, is inferred: no watch had enough traffic to show it.`;
}
