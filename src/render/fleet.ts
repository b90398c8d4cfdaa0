import { compact, groupBy, sum, unique } from '../collections.ts';
import { type Block, hasContent, numeric, type TableBlock, type TableRow, type Tone } from '../report/blocks.ts';
import { type Finding, type Report, SCHEMA_VERSION, type Severity, severityRank } from '../report/model.ts';
import { isIncomplete, isPending, type Member, type Presentation } from '../report/presentation.ts';
import { formatBytes, formatList, plural } from '../text/quantities.ts';
import { VERSION } from '../version.ts';
import { active, countAt, worstSeverity } from './tally.ts';
import { headline, leadingFinding, summaryOf } from './wording.ts';

/** Worst first. A cluster that was not seen may be worse than one with a warning. */
const STATES = {
  critical: 'critical',
  error: 'critical',
  warning: 'warning',
  incomplete: 'warning',
  running: 'info',
  waiting: 'muted',
  ok: 'good',
} as const satisfies Record<string, Tone>;

type State = keyof typeof STATES;

const columnsOf = (...labels: string[]): TableBlock['columns'] => labels.map((label) => ({ label }));

const NO_REPORT: Report = {
  schemaVersion: SCHEMA_VERSION,
  toolVersion: VERSION,
  generatedAt: '',
  source: {},
  findings: [],
  checks: {},
  cost: { requests: 0, bytes: 0, seconds: 0 },
};

const activeIn = ({ presentation }: Member): Finding[] => active(presentation?.report.findings ?? []);

export const isUnfinished = ({ presentation, error }: Member): boolean =>
  presentation?.sections.some(isPending) ?? error === undefined;

function stateOf(member: Member): State {
  const { presentation, error } = member;
  if (!presentation) return error === undefined ? 'waiting' : 'error';
  const worst = worstSeverity(presentation.report.findings);
  if (worst === 'critical' || worst === 'warning') return worst;
  if (isUnfinished(member)) return 'running';
  return presentation.sections.some(isIncomplete) ? 'incomplete' : 'ok';
}

function worstFirst(members: readonly Member[]): Member[] {
  const place = (member: Member): number => Object.keys(STATES).indexOf(stateOf(member));
  const more = (level: Severity, a: Member, b: Member): number =>
    countAt(level, activeIn(b)) - countAt(level, activeIn(a));
  return members.toSorted(
    (a, b) =>
      place(a) - place(b) ||
      more('critical', a, b) ||
      more('warning', a, b) ||
      a.context.localeCompare(b.context, 'en', { numeric: true }),
  );
}

/** The cluster's verdict, behind what limits it. */
function verdictOf({ presentation, error = '' }: Member): string {
  if (!presentation) return error;
  const { report, sections } = presentation;
  const leading = leadingFinding(report);
  if (!leading) return headline(presentation);
  const changed = active(report.findings).filter(({ baseline }) => baseline === 'new' || baseline === 'worse');
  const notes = compact([
    report.resolved && (changed.length > 0 ? `${changed.length} new or worse` : 'unchanged'),
    sections.some(isPending) ? 'running' : sections.some(isIncomplete) && 'incomplete',
  ]);
  return `${leading.code}${notes.length > 0 ? ` (${notes.join(', ')})` : ''}: ${summaryOf(leading)}`;
}

function clusterRow(member: Member): TableRow {
  const { context, presentation, error } = member;
  const state = stateOf(member);
  return {
    key: context,
    cells: [context, state.toUpperCase(), presentation ? String(activeIn(member).length) : '', verdictOf(member)],
    tone: state === 'ok' ? undefined : STATES[state],
    cluster: presentation && context,
    detail: error === undefined ? undefined : [{ kind: 'paragraph', text: error }],
  };
}

/** By code, since the same fault has another subject in each cluster where that is an address or a node. */
function sharedRows(members: readonly Member[]): TableRow[] {
  const all = members.flatMap((member) => activeIn(member).map((finding) => ({ context: member.context, ...finding })));
  const groups = [...groupBy(all, ({ code }) => code)].map(([code, findings]) => ({
    code,
    findings,
    contexts: unique(findings.map(({ context }) => context)),
    severity: worstSeverity(findings) ?? 'info',
  }));
  return groups
    .filter(({ contexts }) => contexts.length > 1)
    .sort((a, b) => severityRank(b.severity) - severityRank(a.severity) || b.contexts.length - a.contexts.length)
    .map(({ code, findings, contexts, severity }) => {
      const subjects = unique(findings.map(({ subject }) => subject));
      const rows = findings.map(({ context, summary }) => ({ cells: [context, summary], cluster: context }));
      const subject = subjects.length > 1 ? plural(subjects.length, 'subject') : subjects.join();
      return {
        key: code,
        cells: [code, severity.toUpperCase(), subject, String(contexts.length), formatList(contexts, 4)],
        tone: severity === 'info' ? undefined : severity,
        detail: [{ kind: 'table', title: 'Where it was found', columns: columnsOf('context', 'finding'), rows }],
      };
    });
}

/** "30 clusters: 1 critical, 1 error, 28 ok." */
export function fleetHeadline(members: readonly Member[]): string {
  const counts = [...groupBy(members, stateOf)].map(
    ([state, { length }]) => `${length} ${state === 'error' ? 'not checked' : state}`,
  );
  return `${plural(members.length, 'cluster')}: ${counts.join(', ')}.`;
}

/** That of the worst cluster. */
export const fleetTone = ([worst]: readonly Member[]): Tone => (worst ? STATES[stateOf(worst)] : 'muted');

function statusOf(members: readonly Member[]): string {
  const done = members.filter((member) => !isUnfinished(member)).length;
  if (done < members.length) return `${done} of ${plural(members.length, 'cluster')} done`;
  const costs = members.flatMap(({ presentation }) => presentation?.report.cost ?? []);
  const [requests, bytes] = [sum(costs, (cost) => cost.requests), sum(costs, (cost) => cost.bytes)];
  return `This run cost the API servers ${plural(requests, 'request')} and ${formatBytes(bytes)} in all.`;
}

/** A line for each cluster, worst first, and then the findings that several share. */
export function presentFleet(members: readonly Member[]): Presentation {
  const fleet = worstFirst(members);
  const table = (title: string, columns: TableBlock['columns'], rows: TableRow[]): TableBlock => ({
    kind: 'table',
    title,
    columns,
    rows,
    singleLine: true,
    printedRows: rows.length,
  });
  const blocks: Block[] = [
    table(
      'Clusters',
      [...columnsOf('context', 'state'), numeric('findings'), { label: 'verdict' }],
      fleet.map(clusterRow),
    ),
    table(
      'In several clusters',
      [...columnsOf('finding', 'severity', 'subject'), numeric('clusters'), { label: 'contexts' }],
      sharedRows(fleet),
    ),
    {
      kind: 'facts',
      title: 'Not checked',
      rows: fleet.flatMap(({ context, error }) => (error ? { label: context, value: error } : [])),
    },
  ];
  const overview = { name: 'fleet', blocks: blocks.filter(hasContent), status: statusOf(fleet) };
  return { report: NO_REPORT, sections: [], meanings: {}, overview, fleet };
}
