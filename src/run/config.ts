import { distance } from 'fastest-levenshtein';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { DIAGNOSES, FINDING_CODES, type Thresholds, thresholdsWith } from '../diagnoses/list.ts';
import { messageOf, StartError } from '../errors.ts';
import { formatList } from '../text/quantities.ts';
import { readTextFile } from '../text/read-text-file.ts';

const MAX_CONFIG_BYTES = 1e6;

/** An object that refuses unknown keys, and says which it takes. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return 'must be a mapping of keys to values';
      return `is not a known key. ${choices(issue.keys[0] ?? '', Object.keys(shape))}`;
    },
  });
}

function choices(given: string, known: readonly string[]): string {
  const near = known.find((name) => distance(name.toLowerCase(), given.toLowerCase()) <= 2);
  if (near) return `Did you mean ${near}?`;
  return known.length > 0 ? `Known here: ${formatList(known, 8)}.` : 'There is nothing to set here.';
}

const NOT_A_THRESHOLD = 'must be a plain number above 0, without a unit';
const threshold = z.number(NOT_A_THRESHOLD).positive(NOT_A_THRESHOLD).optional();
const pattern = z
  .union([z.string().min(1), z.number().transform(String)], 'must be a name, or a pattern with *')
  .optional();

const ignoreRuleSchema = section({
  code: z
    .enum(FINDING_CODES, { error: ({ input }) => `is not a finding code. ${choices(String(input), FINDING_CODES)}` })
    .optional(),
  subject: pattern,
  namespace: pattern,
  user: pattern,
  workload: pattern.refine((value) => value === undefined || /[/*]/.test(value), 'must be namespace/name'),
  reason: z.string('is required: say why the finding is ignored').trim().min(1, 'must not be empty'),
}).refine(
  (rule) => rule.code ?? rule.subject ?? rule.namespace ?? rule.user ?? rule.workload,
  'needs a code, a subject, a namespace, a user or a workload',
);

const thresholdsOfCodes = Object.entries(DIAGNOSES).map(([code, { thresholds }]) => {
  const ofCode = section(Object.fromEntries(Object.keys(thresholds).map((name) => [name, threshold])));
  return [code, ofCode.nullish().transform((set) => set ?? {})] as const;
});

const configSchema = section({
  thresholds: section(Object.fromEntries(thresholdsOfCodes)).nullish(),
  ignore: z.array(ignoreRuleSchema, 'must be a list of rules').nullish(),
});

export type IgnoreRule = z.infer<typeof ignoreRuleSchema>;

export interface Config {
  thresholds: Thresholds;
  /** Null without a config file, which leaves a saved report's marks as they are. */
  ignore: IgnoreRule[] | null;
}

export async function loadConfig(path: string | undefined): Promise<Config> {
  if (path === undefined) return { thresholds: thresholdsWith(), ignore: null };
  return parseConfig(await readTextFile(path, 'config file', MAX_CONFIG_BYTES), path);
}

export function parseConfig(text: string, path: string): Config {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const fail = (offset: number, message: string): StartError => {
    const { line, col } = lineCounter.linePos(offset);
    return new StartError(`${path}:${line}:${col}: ${message.replace(/(?<![.?])$/, '.')}`);
  };
  const [syntaxError] = document.errors;
  if (syntaxError?.code === 'MULTIPLE_DOCS') throw fail(syntaxError.pos[0], 'the file must hold one YAML document');
  if (syntaxError) throw fail(syntaxError.pos[0], syntaxError.message);
  let tree: unknown;
  try {
    tree = document.toJS() ?? {};
  } catch (error) {
    throw fail(0, `${messageOf(error)}; quote a pattern that starts with *`);
  }
  const parsed = configSchema.safeParse(tree);
  if (parsed.success)
    return { thresholds: thresholdsWith(parsed.data.thresholds ?? {}), ignore: parsed.data.ignore ?? [] };
  // A misspelt key is also why a required one is missing, so it is reported first.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const keys = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const name = keys.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
  throw fail(offsetOf(document, keys), `${name.slice(1) || 'the file'} ${issue?.message}`);
}

/** Where the deepest part of `keys` that the file has begins. */
function offsetOf(document: Document, keys: readonly PropertyKey[]): number {
  if (keys.length === 0) return 0;
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === keys.at(-1))?.key
    : document.getIn(keys, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, keys.slice(0, -1));
}
