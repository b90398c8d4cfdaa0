import { compact, groupBy, most, ranked, sum } from '../../collections.ts';
import type { UnreferencedConfigMaps } from '../../diagnoses/codes/configmaps-orphaned.ts';
import { CLASSES, type ConfigMapClass, classOf, reasonsFor } from '../../inventory/configmaps/classify.ts';
import { unsearchedNotes } from '../../inventory/configmaps/notes.ts';
import type { ConfigMapRecord, Survey } from '../../inventory/configmaps/records.ts';
import { sparedNote } from '../../inventory/workloads/counting.ts';
import { familiesOf, type Named } from '../../inventory/workloads/families.ts';
import { describeGaps } from '../../inventory/workloads/gaps.ts';
import type { Count } from '../../kube/lists/paging.ts';
import type { Attempt } from '../../kube/problem.ts';
import { formatAge } from '../../text/durations.ts';
import { formatCount, formatList, pathOf, plural } from '../../text/quantities.ts';
import { type AnalyzeContext, type Assessment, nothingSeen } from '../contract.ts';
import { listedPerGroup } from '../drill-down.ts';
import type { ClassCounts, ConfigMapsData } from './data.ts';

/** `name` is the one ConfigMap that was asked about. */
export type ConfigMapsObservation = { survey: Survey; name: string | null } | { counted: Attempt<Count> };

type Classes = Record<ConfigMapClass, ConfigMapRecord[]>;

const MOST_ROWS = 100;
const MOST_EXAMPLES = 20;

export function analyzeConfigMaps(
  observation: ConfigMapsObservation,
  context: AnalyzeContext,
): Assessment<ConfigMapsData> {
  if ('counted' in observation) return onlyCounted(observation.counted);
  const { survey, name } = observation;
  const { configMaps, listGap, gaps } = survey;
  if (listGap && !listGap.readIn && configMaps.length === 0)
    return nothingSeen(`Could not run: ${describeGaps([listGap])}.`);

  const ageOf = ({ writtenAt }: ConfigMapRecord): number => Math.max(0, Math.round(context.now / 1000 - writtenAt));
  const classes = classesOf(configMaps, gaps);
  const data = summarize(survey, classes, ageOf);
  const remarks = { gaps: shortfalls(survey, data), notes: unsearchedNotes(survey) };
  if (name === null) return { ...remarks, data, facts: [factOf(data, classes.heldByFinished, context)] };

  if (configMaps.length === 0) {
    const namespace = listGap?.readIn ?? context.namespace;
    const absent = `There is no ConfigMap "${name}" in ${namespace ? `namespace "${namespace}"` : 'any namespace'}.`;
    return nothingSeen(absent, ...remarks.gaps);
  }
  const explained = configMaps.slice(0, MOST_ROWS).map((record) => ({
    namespace: record.namespace,
    name,
    class: classOf(record, gaps),
    reasons: reasonsFor(record, gaps),
    ageSeconds: ageOf(record),
  }));
  return { ...remarks, data: { ...data, explained }, facts: [] };
}

/** Clutter comes first. */
function classesOf(records: readonly ConfigMapRecord[], gaps: Survey['gaps']): Classes {
  const classes: Classes = { orphaned: [], unknown: [], heldByFinished: [], protected: [], inUse: [] };
  for (const record of records) classes[classOf(record, gaps)].push(record);
  return classes;
}

function countsOf(classes: Classes): ClassCounts {
  const total = sum(CLASSES, (name) => classes[name].length);
  return { total, ...Object.fromEntries(CLASSES.map((name) => [name, classes[name].length])) } as ClassCounts;
}

function onlyCounted({ value, problem }: Attempt<Count>): Assessment<ConfigMapsData> {
  if (problem) return nothingSeen(`Could not count ConfigMaps: ${problem.message}.`);
  const counts = { total: value.count, inUse: 0, heldByFinished: 0, protected: 0, orphaned: 0, unknown: value.count };
  const lists = { orphans: [], families: [], namespaces: [], protections: [], searched: [], unread: [] };
  return { gaps: [sparedNote('ConfigMaps')], notes: [], data: { ...counts, exact: value.exact, ...lists }, facts: [] };
}

function shortfalls({ listGap, gaps }: Survey, { unknown }: ConfigMapsData): string[] {
  const relevant = gaps.filter(({ readIn }) => readIn === undefined || readIn !== listGap?.readIn);
  return compact([
    listGap?.readIn && `Only namespace "${listGap.readIn}" was read: ${listGap.reason}.`,
    unknown > 0 && `No verdict on ${plural(unknown, 'ConfigMap')}: ${describeGaps(relevant)}.`,
    listGap && !listGap.readIn && `The counts are lower bounds: ${describeGaps([listGap])}.`,
  ]);
}

function summarize(survey: Survey, classes: Classes, ageOf: (record: ConfigMapRecord) => number): ConfigMapsData {
  const clutter = (counts: ClassCounts): number => counts.orphaned + counts.heldByFinished + counts.unknown;
  const namespaces = [...groupBy(survey.configMaps, ({ namespace }) => namespace)]
    .map(([namespace, records]) => ({ namespace, own: classesOf(records, survey.gaps) }))
    .map((row) => ({ ...row, ...countsOf(row.own) }))
    .sort((a, b) => clutter(b) - clutter(a) || b.total - a.total)
    .slice(0, MOST_ROWS);
  const families = familiesOf(classes.orphaned).slice(0, MOST_ROWS);
  const protections = ranked(classes.protected, ({ marker }) => marker ?? 'it has a live owner').slice(0, MOST_ROWS);
  return {
    ...countsOf(classes),
    exact: survey.listGap === null,
    orphans: classes.orphaned.map(({ namespace, name }) => ({ namespace, name })),
    readableByName: classes.orphaned.flatMap(({ namespace, name, readableByName: reason }) =>
      reason ? { namespace, name, reason } : [],
    ),
    families: families.map(({ members, ...family }) => ({
      ...family,
      count: members.length,
      newestSeconds: members.reduce((least, member) => Math.min(least, ageOf(member)), Number.POSITIVE_INFINITY),
      oldestSeconds: most(members, ageOf),
      examples: members.slice(0, MOST_EXAMPLES).map(({ name }) => name),
    })),
    namespaces: namespaces.map(({ own, ...row }) => ({
      ...row,
      configMaps: Object.values(own)
        .flat()
        .slice(0, listedPerGroup(namespaces.length))
        .map((record) => ({ name: record.name, class: classOf(record, survey.gaps), ageSeconds: ageOf(record) })),
    })),
    protections: protections.map(([reason, count]) => ({ reason, count })),
    searched: survey.searched,
    unread: survey.unread.map(({ resource }) => resource),
  };
}

function factOf(data: ConfigMapsData, held: readonly Named[], { namespace }: AnalyzeContext): UnreferencedConfigMaps {
  const { orphans, families, unread, readableByName = [] } = data;
  const [largestHeld] = familiesOf(held);
  const describeFamily = ({ namespace, pattern, count, newestSeconds }: (typeof families)[number]): string =>
    `${namespace}/${pattern}: ${formatCount(count)} orphaned, last written ${formatAge(newestSeconds)} ago.`;
  const spreadOf = (records: readonly Named[]): UnreferencedConfigMaps['held'] => ({
    count: records.length,
    namespaces: ranked(records, (record) => record.namespace).map(([place]) => place),
  });
  return {
    kind: 'unreferenced-configmaps',
    confidence: 'measured',
    namespace,
    about: { resource: ['configmaps'] },
    evidence: compact([
      ...families.slice(0, 3).map(describeFamily),
      largestHeld &&
        `${largestHeld.namespace}/${largestHeld.pattern}: ${formatCount(largestHeld.members.length)} held by finished Jobs and pods.`,
      readableByName.length > 0 &&
        `A program may fetch ${formatCount(readableByName.length)} of them by name or label, so clean leaves out ${formatList(readableByName.map(pathOf), 3)}.`,
      unread.length > 0 && `Not searched: ${formatList(unread, 3)}.`,
    ]),
    orphaned: spreadOf(orphans),
    held: spreadOf(held),
  };
}
