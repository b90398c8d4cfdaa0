import type { Tone } from '../../../report/blocks.ts';
import type { Finding } from '../../../report/model.ts';
import { isIncomplete, isPending, type Presentation, type Section } from '../../../report/presentation.ts';
import { colourize } from '../../draw/canvas.ts';
import { drawStatusWord } from '../../draw/finding.ts';
import { padEnd, truncate, widest } from '../../draw/fit.ts';
import { describeNotLookedAt } from '../../wording.ts';
import { findingPage } from './finding.ts';
import { type Entry, matches, orElse, type Page, type PageContext, pageOf, remark } from './page.ts';

const STATUS_WIDTH = 10;
const DEEPEST_INDENT = 3;
/** A summary shorter than this says too little to be worth its column. */
const NARROWEST_SUMMARY = 36;

/** A row of the list: a finding, or a check that has something other than findings to say. */
interface Item extends Pick<Entry, 'key' | 'opens' | 'findings'> {
  status: string;
  tone: Tone;
  name: string;
  /** Without one, the summary takes its column as well. */
  subject?: string;
  baseline?: string;
  summary: string;
}

function findingItems(findings: readonly Finding[], asTree: boolean): Item[] {
  const depths = new Map<string | undefined, number>();
  return findings.map((finding) => {
    const { id, code, subject, namespace, severity, ignored, causedBy, baseline, summary } = finding;
    const depth = asTree && ignored === undefined ? (depths.get(causedBy) ?? -1) + 1 : 0;
    depths.set(id, depth);
    return {
      key: `finding ${id}`,
      status: ignored === undefined ? severity : 'ignored',
      tone: ignored === undefined ? severity : 'muted',
      name: depth > 0 ? `${'  '.repeat(Math.min(depth, DEEPEST_INDENT) - 1)}└ ${code}` : code,
      subject: namespace && !subject.includes(namespace) ? `${subject} in ${namespace}` : subject,
      baseline,
      summary,
      opens: { build: findingPage(finding) },
      findings: [finding],
    };
  });
}

function resolvedItem({ id, code, subject, summary }: Finding): Item {
  return { key: `resolved ${id}`, status: 'resolved', tone: 'good', name: code, subject, summary: `Was: ${summary}` };
}

function checkItem(section: Section, tab: number): Item {
  const { name, status, activity, notes } = section;
  const item = { key: `check ${name}`, name, opens: { tab } };
  if (status === 'complete') return { ...item, status: 'ok', tone: 'good', summary: 'Nothing found.' };
  const tone = isIncomplete(section) ? 'warning' : status === 'running' ? 'info' : 'muted';
  return { ...item, status, tone, summary: (isPending(section) ? activity : notes[0]) ?? '' };
}

function itemsOf({ report, sections }: Presentation, asTree: boolean): Item[] {
  const findings = findingItems(report.findings, asTree);
  // What could not be seen may be worse than what is merely worth knowing.
  const urgent = findings.findLastIndex(({ status }) => status === 'critical' || status === 'warning') + 1;
  const withFindings = new Set(report.findings.map(({ check }) => check));
  const checks = (wanted: (section: Section) => boolean): Item[] =>
    sections.flatMap((section, index) => (wanted(section) ? checkItem(section, index + 1) : []));
  return [
    ...findings.slice(0, urgent),
    ...checks(isIncomplete),
    ...findings.slice(urgent),
    ...(report.resolved ?? []).map(resolvedItem),
    ...checks(({ status, name }) => status === 'complete' && !withFindings.has(name)),
    // After what is known, so that the list opens on the verdict so far and not on a probe's progress.
    ...checks(isPending),
    ...checks(({ status }) => status === 'skipped'),
  ];
}

function entriesOf(items: readonly Item[], { canvas, filter }: PageContext): Entry[] {
  const room = canvas.width - STATUS_WIDTH;
  const widthOfAll = (field: 'name' | 'subject' | 'baseline'): number => widest(items.map((item) => item[field] ?? ''));
  const nameWidth = Math.min(widthOfAll('name'), Math.max(room >> 1, 20));
  const markWidth = widthOfAll('baseline');
  const rest = room - nameWidth - 2 - (markWidth && markWidth + 2);
  const subjectWidth = Math.min(widthOfAll('subject'), Math.max(40, Math.floor(rest / 3)));
  const cell = (text: string, width: number): string => padEnd(truncate(text, width), width);
  const draw = ({ status, tone, name, subject, baseline = '', summary }: Item): string => {
    const cells = [drawStatusWord(status, tone, canvas), cell(name, nameWidth)];
    const mark = colourize(canvas, baseline === 'unchanged' ? 'muted' : 'warning', cell(baseline, markWidth));
    const muted = colourize(canvas, 'muted', summary);
    if (subject === undefined) return [...cells, muted].join('  ');
    if (markWidth > 0) cells.push(mark);
    return [
      ...cells,
      ...(rest - subjectWidth - 2 < NARROWEST_SUMMARY ? [subject] : [cell(subject, subjectWidth), muted]),
    ].join('  ');
  };
  const textOf = ({ status, name, subject, baseline, summary, findings }: Item): string =>
    [status, name, subject, baseline, summary, findings?.[0]?.check].join(' ');
  return items.filter((item) => matches(textOf(item), filter)).map((item) => ({ ...item, lines: () => [draw(item)] }));
}

export function findingEntries(context: PageContext): Entry[] {
  return entriesOf(findingItems(context.presentation.report.findings, context.filter === ''), context);
}

/** The first tab: everything that the run has to say, the most urgent first. */
export function triagePage(context: PageContext): Page {
  // In a filtered list, the row above a symptom need not be its cause.
  const items = itemsOf(context.presentation, context.filter === '');
  const unseen = context.filter === '' && describeNotLookedAt(context.presentation.report);
  return pageOf('triage', [
    ...orElse(entriesOf(items, context), 'No check ran.', context),
    ...(unseen ? remark(`Not looked at: ${unseen}.`, context.canvas) : []),
  ]);
}
