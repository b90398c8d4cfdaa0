import { durationSeconds } from '../../../text/durations.ts';
import { objectOfUri } from '../../requests/object-names.ts';
import { boundedName, type RequestRecord } from '../../requests/record.ts';
import { stampIn } from '../read/clock.ts';
import { Entries, type Entry } from '../read/entries.ts';
import { parseLine, plainText } from '../read/line.ts';
import type { Page } from '../read/pages.ts';
import { stampOf } from '../read/sightings.ts';

/** A request in the API server's own log, which names no user. */
export interface LoggedRequest {
  record: RequestRecord;
  /** Where in its page it begins. */
  start: number;
  /** The text of its trace. Only requests that took half a second or more have one. */
  trace?: string;
}

interface Fields {
  verb: string;
  uri: string;
  seconds: number;
  userAgent?: string;
  address?: string;
  code?: string;
}

const LF = 0x0a;
const LONGEST_RECORD = 16_000;
/** Each record has one of these. They begin with a rare character, which makes the search quick. */
const LINE_CUE = 'Agent';
const OLD_LINE_CUES = [') 20', ') 40'];
const TRACE_CUE = '(total time: ';

/** "HTTP" lines, from `--v=3`, in klog or JSON. */
const HTTP = {
  verb: /verb"?[=:] ?"([A-Z]{3,16})"/,
  uri: /URI"?[=:] ?"(\/[^"]{0,4000})"/,
  latency: /latency"?[=:] ?"([^"]{2,24})"/,
  userAgent: /userAgent"?[=:] ?"([^"]{0,512})"/,
  address: /srcIP"?[=:] ?"\[?([\da-f.:]{2,45})\]?:\d{1,5}"/,
  code: /resp"?[=:] ?(\d{3})/,
  execution: /apf_execution_time"?[=:] ?"([^"]{2,24})"/,
};
/** The same before structured logging. */
const OLD_HTTP =
  /\] (?<verb>[A-Z]{3,6}) (?<uri>\/\S{0,4000}): \((?<latency>\S{2,24})\) (?<code>\d{3}) \[\[?(?<userAgent>.{0,512}?)\]? \[?(?<address>[\da-f.:]{2,45})\]?:\d{1,5}\]/;
const DRESSED = /\\["u]|&quot;|“/;

const TRACE = {
  name: /Trace\[\d{1,12}\]: "(List|Get|Create|Update|Patch|Delete)(?: (\/api[^" ]{0,1000}))?"/,
  uri: /\burl:(\/[^, ]{0,1000})/,
  verb: /\bverb:([A-Z]{3,16})/,
  userAgent: /user-agent:(.{0,512}?)(?=,[a-z-]{3,16}:| \((?:\d\d-|started))/,
  address: /\bclient:([\da-f.:]{2,45})/,
  total: /total time: ([\dhm.]{1,20}s)/,
};
/** A step with its length, in the layouts since and before Kubernetes 1.19. */
const STEP =
  /---"(?<step>[\w ]{1,60})".{0,200}? (?<took>\d{1,9}ms)\b|\[\S{2,20}\] \[(?<oldTook>\S{2,20})\] (?!END)(?<oldStep>[\w ]{1,60}?)(?= Trace\[|$)/g;

const KLOG_TIME = /([IWEF]\d{4} \d\d:\d\d:\d\d)\.(\d{6})/;
const VERBS: Record<string, string> = { POST: 'create', PUT: 'update', APPLY: 'patch', CONNECT: 'proxy' };
/** A shorter request cannot have waited long enough to matter. */
const QUEUED_SECONDS = 0.05;

/** The requests in a page. `near` is a date close to theirs. Those without a time are left out. */
export function readRequests(page: Page, near: number, take: (request: LoggedRequest) => void): void {
  const { bytes, place } = page;
  const entries = new Entries(bytes, place.isPaste);
  const clock = new Clock(near);

  function readLine(text: string, start: number, entry?: Entry): boolean {
    const record = recordOfLine(text, () => clock.microsOf(text, entry));
    if (record) take({ record, start });
    return record !== undefined;
  }

  function readTrace(trace: string, entry: Entry): boolean {
    const record = recordOfTrace(trace, () => clock.microsOf(trace, entry));
    if (record) take({ record, start: entry.start, trace });
    return record !== undefined;
  }

  if (place.isPaste) {
    for (let entry = entries.at(0); entry; entry = entries.at(entry.end))
      for (const reading of [entries.rejoined(entry), entry.text]) {
        const text = reading?.slice(0, LONGEST_RECORD);
        if (text && (readLine(text, entry.start, entry) || readTrace(text, entry))) break;
      }
    return;
  }
  for (const cue of [LINE_CUE, ...OLD_LINE_CUES])
    eachPlaceOf(cue, page, (at) => {
      const start = bytes.lastIndexOf(LF, at) + 1;
      const end = bytes.indexOf(LF, at);
      const line = bytes.toString('utf8', start, Math.min(end, start + LONGEST_RECORD));
      const isRead = cue !== LINE_CUE && line.includes(LINE_CUE);
      if (!isRead) readLine(DRESSED.test(line) ? plainText(line) : line, start);
      return end;
    });
  eachPlaceOf(TRACE_CUE, page, (at) => {
    const entry = entries.at(at) as Entry;
    if (entry.start >= place.from) readTrace(entry.text.slice(0, LONGEST_RECORD), entry);
    return entry.end;
  });
}

/** `read` gives the place from which to search on. */
function eachPlaceOf(cue: string, { bytes, place }: Page, read: (at: number) => number): void {
  const needle = Buffer.from(cue);
  let at = bytes.indexOf(needle, place.from);
  while (at >= 0 && at < place.to) at = bytes.indexOf(needle, read(at));
}

/** Tells when lines were written. A busy server writes many in a second, so it remembers the last. */
class Clock {
  private second = '';
  private secondMs = 0;

  constructor(private readonly near: number) {}

  microsOf(text: string, entry?: Pick<Entry, 'lines'>): number | undefined {
    const [, second, fraction] = KLOG_TIME.exec(text) ?? [];
    if (!second) {
      const lines = entry?.lines ?? [parseLine(text)];
      const stamp = stampOf(entry ? text : (lines[0]?.text ?? ''), { lines }, this.near);
      return stamp && Math.round(stamp.ms * 1000);
    }
    if (second !== this.second) this.secondMs = stampIn(second, this.near)?.ms ?? 0;
    this.second = second;
    return this.secondMs * 1000 + Number(fraction) || undefined;
  }
}

function recordOfLine(text: string, endedAt: () => number | undefined): RequestRecord | undefined {
  const verb = HTTP.verb.exec(text)?.[1];
  if (!verb) {
    const { verb: method, uri = '', latency = '', ...others } = OLD_HTTP.exec(text)?.groups ?? {};
    return method
      ? recordOf({ ...others, verb: method, uri, seconds: durationSeconds(latency) }, endedAt())
      : undefined;
  }
  const uri = HTTP.uri.exec(text)?.[1];
  const latency = HTTP.latency.exec(text)?.[1];
  if (!uri || !latency) return undefined;
  const seconds = durationSeconds(latency);
  const userAgent = HTTP.userAgent.exec(text)?.[1];
  const address = HTTP.address.exec(text)?.[1];
  const record = recordOf({ verb, uri, seconds, userAgent, address, code: HTTP.code.exec(text)?.[1] }, endedAt());
  // Flow control never runs what it rejects, and the line leaves out the message of another 429.
  if (record?.code === 429 && HTTP.execution.test(text)) record.message = 'storage is (re)initializing';
  if (!record || record.verb === 'watch' || seconds < QUEUED_SECONDS) return record;
  const execution = HTTP.execution.exec(text)?.[1];
  if (!execution) return record;
  const queue = Math.max(0, seconds - durationSeconds(execution)) * 1e6;
  record.shares = {
    total: seconds * 1e6,
    queue,
    etcd: 0,
    mutating: 0,
    validating: 0,
    authentication: 0,
    authorization: 0,
    response: 0,
  };
  return record;
}

function recordOfTrace(text: string, endedAt: () => number | undefined): RequestRecord | undefined {
  const [, name, oldUri] = TRACE.name.exec(text) ?? [];
  const uri = oldUri ?? TRACE.uri.exec(text)?.[1];
  const total = TRACE.total.exec(text)?.[1];
  if (!name || !uri || !total) return undefined;
  const fields = {
    verb: TRACE.verb.exec(text)?.[1] ?? name,
    uri,
    seconds: durationSeconds(total),
    userAgent: TRACE.userAgent.exec(text)?.[1],
    address: TRACE.address.exec(text)?.[1],
  };
  const record = recordOf(fields, endedAt());
  // A trace leaves out the query, so it cannot show whether a list is paged.
  return record?.resource ? { ...record, uri: '' } : undefined;
}

function recordOf(
  { verb, uri, seconds, userAgent = '', address, code }: Fields,
  endedAt?: number,
): RequestRecord | undefined {
  if (!endedAt) return undefined;
  const { resource, subresource, namespace, name } = objectOfUri(uri);
  const micros = Math.round(seconds * 1e6);
  return {
    resource,
    subresource,
    namespace,
    name,
    id: '-',
    stage: 'ended',
    user: '',
    via: '',
    userAgent: boundedName(userAgent),
    address,
    verb: verb === 'GET' && resource ? verbOfRead(uri, name) : (VERBS[verb] ?? verb.toLowerCase()),
    uri,
    code: Number(code ?? 0),
    message: '',
    receivedAt: endedAt - micros,
    micros,
  };
}

/** Old servers log lists and watches as GET. */
function verbOfRead(uri: string, name: string): string {
  if (/[?&]watch=(?:true|1)|\/v\d\w{0,8}\/watch\//.test(uri)) return 'watch';
  return name ? 'get' : 'list';
}

/** The step of a trace that took longest. */
export function longestStep(trace: string): { step: string; seconds: number } | undefined {
  const steps = [...trace.matchAll(STEP)].map(({ groups = {} }) => ({
    step: groups.step ?? groups.oldStep ?? '',
    seconds: durationSeconds(groups.took ?? groups.oldTook ?? ''),
  }));
  return steps.sort((a, b) => b.seconds - a.seconds)[0];
}
