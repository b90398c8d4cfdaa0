import { StringDecoder } from 'node:string_decoder';
import type { KubeClient, ReadOptions } from '../client.ts';
import { KubeError } from '../problem.ts';

export interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
  /** A bucket's upper bound. */
  le?: string;
}

/** Takes the samples of one scrape, one after another. */
export interface SampleSink {
  add(sample: Sample): void;
}

interface ScrapeOrigin {
  /** When this API server started. Two scrapes can be subtracted only where it is the same. */
  processStart: number | null;
  connectionId: number;
  /** `Date.now()` halfway between the request and the start of the reply, which is when the server counts. */
  at: number;
}

export interface Scrape extends ScrapeOrigin {
  samples: Sample[];
}

export const PROCESS_START = 'process_start_time_seconds';
/** In seconds since 1970: the year 2286. */
const LATEST_TIME = 1e10;
const LONGEST_LINE = 1e6;
const NAME = /^[a-zA-Z_:][\w:]*/;
const LAST_BOUND = /(?:^|,)le="([^"]{1,12})",?$/;
const BUCKET_END = /^([^"]{1,12})",?\} (\S+)/;
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)",?/y;

/** A metric's value as a time in seconds since 1970, or null where it cannot be one, as with NaN. */
export function timeIn(value: number | undefined): number | null {
  return value !== undefined && value > 0 && value < LATEST_TIME ? value : null;
}

/** Reads Prometheus's text format. Only series whose full name is wanted are parsed. */
export function parseMetrics(text: string, wanted: (name: string) => boolean): Sample[] {
  const samples: Sample[] = [];
  // Nine lines in ten are buckets, which differ only in their last label. Those of one series share the others.
  let series: { prefix: string; sample: Sample } | undefined;
  const labelReader = new LabelReader();
  for (let start = 0; start < text.length; ) {
    const newline = text.indexOf('\n', start);
    const end = newline < 0 ? text.length : newline;
    const line = text.slice(start, end);
    start = end + 1;
    // Comparing a slice is several times quicker than `startsWith`.
    const isSameSeries = series && line.slice(0, series.prefix.length) === series.prefix;
    const rest = series && isSameSeries ? BUCKET_END.exec(line.slice(series.prefix.length)) : null;
    if (series && rest) {
      const { name, labels } = series.sample;
      samples.push({ name, labels, le: rest[1], value: Number(rest[2]) });
      continue;
    }
    const name = NAME.exec(line)?.[0];
    if (!name || !wanted(name)) continue;
    const sample = parseSample(line, name, labelReader);
    samples.push(sample);
    series = sample.le === undefined ? undefined : { prefix: line.slice(0, line.lastIndexOf('le="') + 4), sample };
  }
  return samples;
}

/** A slice of a string keeps the whole of it alive. */
const copyOf = (slice: string): string => Buffer.from(slice).toString();

/** Remembers the last labels, since the buckets, the sum and the count of a histogram repeat them. */
class LabelReader {
  private text = '';
  private labels: Sample['labels'] = {};

  read(text: string): Sample['labels'] {
    if (text === this.text) return this.labels;
    this.text = copyOf(text);
    this.labels = {};
    LABEL.lastIndex = 0;
    for (let match = LABEL.exec(this.text); match; match = LABEL.exec(this.text))
      this.labels[match[1] ?? ''] = unescaped(match[2] ?? '');
    return this.labels;
  }
}

function parseSample(line: string, name: string, labelReader: LabelReader): Sample {
  const labelsEnd = line[name.length] === '{' ? line.lastIndexOf('}') : name.length;
  const labelText = line.slice(name.length + 1, labelsEnd);
  const lastBound = name.endsWith('_bucket') ? LAST_BOUND.exec(labelText) : null;
  const labels = labelReader.read(lastBound ? labelText.slice(0, lastBound.index) : labelText);
  const value =
    line
      .slice(labelsEnd + 1)
      .trim()
      .split(' ')[0] || 'NaN';
  return {
    name: copyOf(name),
    labels,
    le: lastBound?.[1] ?? labels.le,
    value: Number(value.replace('Inf', 'Infinity')),
  };
}

function unescaped(text: string): string {
  return text.includes('\\') ? text.replace(/\\(.)/g, (_all, char) => (char === 'n' ? '\n' : char)) : text;
}

/** The text in blocks of whole lines. */
async function* blocksOf(chunks: AsyncIterable<Buffer>): AsyncIterable<string> {
  const decoder = new StringDecoder();
  let rest = '';
  for await (const chunk of chunks) {
    const text = rest + decoder.write(chunk);
    const end = text.lastIndexOf('\n') + 1;
    rest = text.slice(end);
    if (rest.length > LONGEST_LINE) throw notMetrics(200);
    yield text.slice(0, end);
  }
  yield rest;
}

function notMetrics(status: number): KubeError {
  return new KubeError({ kind: 'bad-reply', status, message: '/metrics did not answer with metrics' });
}

/**
 * Reads `/metrics` as it arrives, into a new sink for each try: a large cluster's is 60 MB. Use a pinned client to
 * reach the same API server twice.
 */
export function streamMetrics<Sink extends SampleSink>(
  client: KubeClient,
  wanted: (name: string) => boolean,
  newSink: () => Sink,
  options: ReadOptions = {},
): Promise<ScrapeOrigin & { sink: Sink }> {
  let read: { sink: Sink; processStart: number | null; answeredAt: number } | undefined;

  async function consume(chunks: AsyncIterable<Buffer>): Promise<void> {
    const answeredAt = Date.now();
    const sink = newSink();
    let processStart: number | null = null;
    let isMetrics = false;
    for await (const block of blocksOf(chunks)) {
      isMetrics ||= /^# (?:HELP|TYPE) /m.test(block);
      for (const sample of parseMetrics(block, (name) => name === PROCESS_START || wanted(name))) {
        if (sample.name === PROCESS_START) processStart ??= timeIn(sample.value);
        sink.add(sample);
      }
    }
    read = isMetrics ? { sink, processStart, answeredAt } : undefined;
  }

  return client.read('/metrics', { accept: 'text/plain', ...options, consume }, ({ status, ms, connectionId }) => {
    if (!read) throw notMetrics(status);
    const { sink, processStart, answeredAt } = read;
    const sentAt = Date.now() - ms;
    return { sink, processStart, connectionId, at: Math.round((sentAt + answeredAt) / 2) };
  });
}

class SampleList implements SampleSink {
  readonly samples: Sample[] = [];

  add(sample: Sample): void {
    this.samples.push(sample);
  }
}

/** Reads `/metrics`, and keeps every sample of a few families. */
export async function scrapeMetrics(
  client: KubeClient,
  wanted: (name: string) => boolean,
  options: ReadOptions = {},
): Promise<Scrape> {
  const { sink, ...origin } = await streamMetrics(client, wanted, () => new SampleList(), options);
  return { ...origin, samples: sink.samples };
}
