/** One line of a log, apart from what collectors and mail programs put around it. */
export interface Line {
  /** As the program wrote it. */
  message: string;
  /** The same as rules see it. */
  text: string;
  /** How long it is with its prefixes. */
  width: number;
  /** Tells apart the programs that share a log. */
  program: string;
  /** From `kubectl logs --prefix`. */
  pod?: string;
  /** The collector's timestamp, as written. */
  time?: string;
  /** The program logged it as a record of its own, with a level. */
  isRecord?: boolean;
}

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/.source;
const SYSLOG_TIME = /\S{3,9} {1,2}\d{1,2} \d\d:\d\d:\d\d(?:\.\d{1,9})?/.source;
// With no process id, only a known name tells a host and a unit from the first two words of a message.
const UNIT = /[\w./@-]{1,80}\[\d{1,8}\]|kernel|kubelet|kube-[a-z-]{1,24}|k3s|rke2/.source;

const PREFIXES = [
  // A quoted mail, and Terraform's frame.
  / {0,8}(?:(?:>|&gt;|│) ?){1,6}/.source,
  /\[pod\/(?<pod>[a-z\d][a-z\d.-]{0,252})[\w/.-]{0,64}\] ?/.source,
  // Docker Compose.
  /(?<container>[\w.-]{1,80}) {1,24}\| /.source,
  // journald and syslog.
  String.raw`(?:(?<unitTime>${SYSLOG_TIME}|${ISO_TIME}) (?:[\w.-]{1,253} )?)?(?!Trace\[)(?<unit>${UNIT}): ?`,
  // CRI, and the nanoseconds of --timestamps.
  String.raw`(?<time>${ISO_TIME})(?: std(?:out|err) [FP] ?|(?<=\.\d{9}(?:Z|.{6})) )`,
];
const PREFIX = new RegExp(`^(?:${PREFIXES.join('|')})`);
const MOST_LAYERS = 8;

/** Under these keys a collector stores a whole line. */
const COLLECTED_KEYS = ['log', 'MESSAGE', 'textPayload'];
const MESSAGE_KEYS = ['msg', 'message', 'line'];
const TIME_KEYS = ['ts', 'time', 'timestamp', '@timestamp', 'asctime', '__REALTIME_TIMESTAMP'];
const SHIPPER_KEYS = ['@timestamp', 'kubernetes', 'source_type'];
const ERROR_KEY = /^(?:err|exc|stack|throwable)/;
const METADATA_KEY =
  /^(?:@?time(?:stamp)?|ts|date|asctime|(?:log\.)?level\w*|severity|stream|logger\w*|caller|host(?:name)?|pod|container|app|pid|v|name|module|thread\w*|@version)$/;

// biome-ignore lint/suspicious/noControlCharactersInRegex: colours begin with an escape
const COLOUR = /(?:\x1b|\\u001b|\\x1b|\\033)\[[\d;]{0,24}[mK]/g;
const ESCAPE = /\\{1,16}(?:(["'])|[nrt]|u([\da-f]{4}))|\\{0,16}&(quot|apos|amp|gt|lt|nbsp|#3[49]);|[“”‘’]/g;
const CHARACTERS: Record<string, string> = {
  quot: '"',
  '#34': '"',
  '“': '"',
  '”': '"',
  apos: "'",
  '#39': "'",
  '‘': "'",
  '’': "'",
  amp: '&',
  gt: '>',
  lt: '<',
};

const withoutColours = (text: string): string =>
  text.includes('\x1b') || text.includes('\\') ? text.replace(COLOUR, '') : text;

/** Without colours and escapes, and with single spaces. */
export function plainText(message: string): string {
  const decode = (written: string, quote?: string, code?: string, entity?: string): string =>
    quote ?? (code ? String.fromCharCode(Number.parseInt(code, 16)) : (CHARACTERS[entity ?? written] ?? ' '));
  return withoutColours(message)
    .replace(ESCAPE, decode)
    .replace(/ {2,}| ?[\t\n\r\xa0]\s*/g, ' ')
    .trim();
}

export function parseLine(written: string): Line {
  const line: Line = { message: withoutColours(written), text: '', width: written.length, program: '' };
  for (let layer = 0; layer < MOST_LAYERS; layer += 1) if (!removePrefix(line) && !unwrapRecord(line)) break;
  line.text = plainText(line.message);
  return line;
}

function removePrefix(line: Line): boolean {
  const found = PREFIX.exec(line.message);
  if (!found) return false;
  const { pod, container, unit, unitTime, time } = found.groups ?? {};
  line.message = line.message.slice(found[0].length);
  line.program += pod ?? container ?? unit ?? '';
  line.pod = pod ?? line.pod;
  line.time = time ?? unitTime ?? line.time;
  return true;
}

function unwrapRecord(line: Line): boolean {
  const record = line.message.startsWith('{"') ? parseRecord(line.message) : undefined;
  const key = record && messageKeyOf(record);
  if (!record || !key) return false;
  const timeKey = TIME_KEYS.find((one) => one in record);
  line.message = withoutColours(String(record[key])).replace(/\r?\n$/, '');
  line.program += typeof record.caller === 'string' ? record.caller : '';
  line.isRecord ||= 'level' in record || 'severity' in record;
  if (timeKey) line.time = JSON.stringify(record[timeKey]).replaceAll('"', '');
  return true;
}

function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The key of the message, where no other field is part of it. */
function messageKeyOf(record: Record<string, unknown>): string | undefined {
  const hasText = (key: string): boolean => typeof record[key] === 'string';
  const key = COLLECTED_KEYS.find(hasText) ?? MESSAGE_KEYS.find(hasText);
  if (!key || COLLECTED_KEYS.includes(key)) return key;
  const others = Object.keys(record).filter((other) => other !== key);
  const isShipped = SHIPPER_KEYS.some((one) => one in record) && !others.some((other) => ERROR_KEY.test(other));
  return isShipped || others.every((other) => METADATA_KEY.test(other)) ? key : undefined;
}
