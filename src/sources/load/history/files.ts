import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { compact, groupBy, most } from '../../../collections.ts';
import { messageOf, StartError } from '../../../errors.ts';
import { isWanted, mergeReadings, ReadingBuilder, sumOf } from '../../../kube/metrics/reading.ts';
import { PROCESS_START, parseMetrics, timeIn } from '../../../kube/metrics/scrape.ts';
import { figuresOf, metricsBetween, NO_METRICS, type ServerReading } from '../../../kube/metrics/window.ts';
import { plural } from '../../../text/quantities.ts';
import { readLines } from '../../input/read-lines.ts';
import type { FileContext } from '../../log-contract.ts';
import type { HistoryOptions } from './options.ts';
import { PastedLines } from './pasted-lines.ts';
import type { Past } from './reader.ts';

/** Grows by one for each nanosecond since the server started, from 1.25. A saved reading holds no time of its own. */
const UPTIME = 'apiserver_flowcontrol_read_vs_write_current_requests_count';
/** At most two minutes old. */
const LAST_COLLECTION = 'go_memstats_last_gc_time_seconds';
const LONGEST_COLLECTION_GAP_MS = 130_000;

const SAVE_ONE = 'Save one with: kubectl get --raw /metrics';

interface SavedReading extends ServerReading {
  /** Whether `at` is the server's own time of the reading. */
  isTimed: boolean;
  savedAt: number;
}

/** One file's samples, added up as they are read. */
class SavedMetrics {
  readonly builder = new ReadingBuilder();
  readonly lines = new PastedLines();
  /** The first value of each series name. */
  readonly figures = new Map<string, number>();
  processStarts = 0;

  add(text: string): void {
    const wanted = (name: string): boolean => isWanted(name) || [PROCESS_START, UPTIME, LAST_COLLECTION].includes(name);
    for (const sample of parseMetrics(text, wanted)) {
      this.builder.add(sample);
      if (!this.figures.has(sample.name)) this.figures.set(sample.name, sample.value);
      if (sample.name === PROCESS_START) this.processStarts += 1;
    }
  }

  /** Why it is not the whole of an API server's metrics, as a clause. */
  flaw(): string | undefined {
    const { figures, lines } = this;
    if (lines.brokenLine) return `line ${lines.brokenLine} is cut short`;
    if (!figures.has('apiserver_request_total')) return 'it has no apiserver_request_total';
    if (lines.lacksBeginning) return 'its beginning is cut off';
    // A server writes its metrics in the order of their names, and this is the last of those that are read.
    return figures.has(PROCESS_START) ? undefined : `it is cut short, before ${PROCESS_START}`;
  }
}

/** Gives nothing where the run was stopped. */
async function readOne(file: string, context: FileContext<unknown>): Promise<SavedReading | undefined> {
  const saved = new SavedMetrics();
  const summary = await readLines([file], context, () => ({
    lines: (block, firstLine) => saved.add(saved.lines.add(block.toString(), firstLine)),
    end: () => saved.add(saved.lines.end()),
  }));
  if (summary.stopped) return undefined;
  if (summary.files > 1) throw new StartError(`${file} is a folder.`, 'Give --metrics once for each file.');
  if (saved.processStarts > 1)
    throw new StartError(`${file} holds several readings.`, 'Give each as a file of its own.');
  const flaw = summary.damaged.length > 0 ? 'its compressed data is damaged' : saved.flaw();
  if (flaw) throw new StartError(`${file} is not the whole /metrics of an API server: ${flaw}.`, SAVE_ONE);
  const processStart = timeIn(saved.figures.get(PROCESS_START));
  const readAt = timeIn((processStart ?? Number.NaN) + (saved.figures.get(UPTIME) ?? Number.NaN) / 1e9);
  const at = 1000 * (readAt ?? timeIn(saved.figures.get(LAST_COLLECTION)) ?? 0);
  const savedAt = file === '-' ? 0 : statSync(file).mtimeMs;
  return { ...saved.builder.build(), id: basename(file), processStart, at, isTimed: readAt !== null, savedAt };
}

/** Measures between the readings of each API server. Where none has two, it gives the totals since they started. */
export async function readSavedMetrics(context: FileContext<HistoryOptions>): Promise<Past> {
  const readings: SavedReading[] = [];
  for (const file of context.files) {
    const reading = await readOne(file, context);
    if (reading) readings.push(reading);
    else
      return {
        at: Date.now(),
        metrics: NO_METRICS,
        gaps: [`Stopped in ${file}: ${messageOf(context.signal.reason)}.`],
        notes: [],
      };
  }
  readings.sort((a, b) => sumOf(a.activity.requests) - sumOf(b.activity.requests) || a.at - b.at);
  const at = most(readings, (reading) => reading.at) || Date.now();
  const ofServers = [...groupBy(readings, ({ processStart }) => processStart).values()];
  const pairs = ofServers.flatMap(([first, ...later]) =>
    first ? later.slice(-1).map((last) => ({ first, last })) : [],
  );
  if (pairs.length === 0) return totalsSinceStart(readings, at);

  const { window } = context.options;
  const before = pairs.map(({ first }) => first);
  const after = pairs.map(({ first, last }) => ({
    ...last,
    at: first.at + (window ? 1000 * window : msBetween(first, last)),
  }));
  const unused = ofServers.length - pairs.length;
  const gaps = compact([
    unused && `${plural(unused, 'file')} had no second reading of the same server, and went unused.`,
  ]);
  const notes = compact([
    !window &&
      after.some(({ isTimed }) => !isTimed) &&
      'Before Kubernetes 1.25 a reading holds no exact time, so the time between them is an estimate. Give it with --window.',
  ]);
  return { at, metrics: metricsBetween(before, after), gaps, notes };
}

function totalsSinceStart(readings: readonly SavedReading[], at: number): Past {
  const { state, activity } = mergeReadings(readings);
  const seconds = most(readings, (reading) => reading.at / 1000 - (reading.processStart ?? Infinity));
  const why =
    readings.length > 1
      ? 'The files are of different API servers, or of one before and after a restart'
      : 'This is one reading';
  const gap = `${why}, so rates and times are averages since start-up. It cannot tell whether a storm, a lister, throttling or a slow etcd was going on. For that, give --metrics twice, with readings of one server some seconds apart.`;
  const sinceStart = seconds > 0 ? { seconds, activity, own: [] } : undefined;
  return {
    at,
    metrics: { ...NO_METRICS, state, servers: readings.map(figuresOf) },
    sinceStart,
    gaps: [gap],
    notes: [],
  };
}

function msBetween(first: SavedReading, last: SavedReading): number {
  const [ms, savedMs] = [last.at - first.at, last.savedAt - first.savedAt];
  // Files that were copied have lost their times.
  const between = !last.isTimed && savedMs >= 1000 && Math.abs(savedMs - ms) < LONGEST_COLLECTION_GAP_MS ? savedMs : ms;
  if (between > 0 && sumOf(last.activity.requests) + last.at > sumOf(first.activity.requests) + first.at)
    return between;
  throw new StartError(
    `No time can be seen to have passed between ${first.id} and ${last.id}.`,
    'If they are different readings, give the time between them with --window.',
  );
}
