import type { Backup, ExecutionResult } from '../../clean/execute.ts';
import { type Criteria, isTooWide, type LeftOut, NOUNS, type Plan, type Target } from '../../clean/plan.ts';
import { compact, groupBy, sum } from '../../collections.ts';
import { familiesOf } from '../../inventory/workloads/families.ts';
import { drawBlock } from '../../render/draw/block.ts';
import { type Canvas, colourize } from '../../render/draw/canvas.ts';
import { hang, wrap } from '../../render/draw/fit.ts';
import { numeric, type TableBlock } from '../../report/blocks.ts';
import type { Source } from '../../report/model.ts';
import { formatAge, formatCount, formatList, plural } from '../../text/quantities.ts';
import { plainLine } from '../../text/sanitize.ts';

/** A plan of up to this many objects names each. A longer one names their families. */
const MOST_NAMED = 30;
const MOST_OFFERS = 10;

/** The command that takes a family which the plan left out only because it was not chosen. */
export interface Offer {
  namespace: string;
  name: string;
  count: number;
  command: string;
}

const podsOf = (targets: readonly Target[]): number => sum(targets, ({ pods }) => pods.length);
const configMapsOf = (targets: readonly Target[]): number =>
  new Set(targets.flatMap(({ configMaps }) => configMaps.map(({ uid }) => uid))).size;

const prose = (text: string, canvas: Canvas): string[] => wrap(text, canvas.proseWidth);
const heading = (text: string, canvas: Canvas): string[] => prose(text, canvas).map((line) => canvas.chalk.bold(line));

function describePlan({ targets, leftOut, complete }: Plan, criteria: Criteria): string {
  const { kind, olderThanSeconds, selector, name } = criteria;
  if (targets.length === 0) {
    if (!complete) return 'Nothing can be deleted safely.';
    const reason = selector === null && name === null ? `there is no ${NOUNS[kind]}` : `no ${NOUNS[kind]} matches`;
    return leftOut.length > 0 ? 'Nothing to delete.' : `Nothing to delete: ${reason}.`;
  }
  const age = olderThanSeconds > 0 && `over ${formatAge(olderThanSeconds)} ago`;
  if (kind === 'configmaps')
    return `Plan: delete ${plural(targets.length, 'orphaned ConfigMap')}${age ? `, last written ${age}` : ''}.`;
  const pods = podsOf(targets);
  const configMaps = configMapsOf(targets);
  const secrets = sum(targets, (target) => target.secrets.length);
  const company = compact([
    pods && plural(pods, 'pod'),
    configMaps && plural(configMaps, 'owned ConfigMap'),
    secrets && `${plural(secrets, 'owned Secret')} (not backed up)`,
  ]);
  const jobs = age ? `${plural(targets.length, 'Job')} that finished ${age}` : plural(targets.length, 'finished Job');
  return `Plan: delete ${jobs}${company.length > 0 ? `, with ${formatList(company)}` : ''}.`;
}

function targetTable({ targets }: Plan, { kind }: Criteria): TableBlock {
  const named = targets.length <= MOST_NAMED;
  const sortKey = ({ namespace, name }: Target): string => `${namespace} ${name}`;
  const groups = named
    ? targets
        .toSorted((a, b) => sortKey(a).localeCompare(sortKey(b), 'en', { numeric: true }))
        .map((target) => ({ namespace: target.namespace, pattern: target.name, members: [target] }))
    : familiesOf(targets);
  const ownedBy = (members: readonly Target[]): string => {
    const patterns = familiesOf(members.flatMap(({ configMaps }) => configMaps)).map(({ pattern }) => pattern);
    return patterns.length > 0 ? formatList(patterns, 3) : '-';
  };
  const owning = kind === 'jobs' && configMapsOf(targets) > 0;
  return {
    kind: 'table',
    title: '',
    // Whoever is about to delete must see all of it.
    printedRows: groups.length,
    columns: [
      { label: 'namespace' },
      { label: 'name' },
      ...(named ? ['age'] : ['count', 'newest']).map(numeric),
      ...compact([kind === 'jobs' && numeric('pods'), owning && { label: 'owned configmaps' }]),
    ],
    rows: groups.map(({ namespace, pattern, members }) => ({
      cells: [
        namespace,
        pattern,
        ...(named ? [] : [formatCount(members.length)]),
        formatAge(members.reduce((least, { ageSeconds }) => Math.min(least, ageSeconds), Number.POSITIVE_INFINITY)),
        ...compact([kind === 'jobs' && formatCount(podsOf(members)), owning && ownedBy(members)]),
      ],
    })),
  };
}

/** One entry for each reason, with the names that it applies to. */
function drawLeftOut(title: string, leftOut: readonly LeftOut[], criteria: Criteria, canvas: Canvas): string[] {
  if (leftOut.length === 0) return [];
  const groups = [...groupBy(leftOut, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length);
  const width = formatCount(groups[0]?.[1].length ?? 0).length + 2;
  const lines = groups.flatMap(([reason, members]) => {
    const items = members.length > 3 ? familiesOf(members) : members.map((item) => ({ ...item, pattern: item.name }));
    const names = items.map(({ namespace, pattern }) => (criteria.namespace ? pattern : `${namespace}/${pattern}`));
    const listed = hang(' '.repeat(width + 4), formatList(names, 6), canvas.proseWidth);
    return [
      ...hang(`${formatCount(members.length).padStart(width)}  `, plainLine(reason), canvas.proseWidth),
      ...listed.map((line) => colourize(canvas, 'muted', line)),
    ];
  });
  return ['', canvas.chalk.bold(`${title}: ${plural(leftOut.length, NOUNS[criteria.kind])}`), ...lines];
}

export function drawPlan({ context, server }: Source, plan: Plan, criteria: Criteria, canvas: Canvas): string[] {
  const { targets, leftOut, notes } = plan;
  const where = compact([context, server, criteria.namespace ? `namespace ${criteria.namespace}` : 'all namespaces']);
  return [
    ...wrap([canvas.chalk.bold(`clean ${criteria.kind}`), ...where.map(plainLine)].join(' · '), canvas.width),
    '',
    ...heading(describePlan(plan, criteria), canvas),
    ...(targets.length > 0 ? drawBlock(targetTable(plan, criteria), canvas) : []),
    ...(targets.length > MOST_NAMED ? [colourize(canvas, 'muted', 'With -o json, the plan names each one.')] : []),
    ...drawLeftOut('Left out', leftOut, criteria, canvas),
    ...(notes.length > 0 ? ['', ...notes.flatMap((note) => hang('Note: ', plainLine(note), canvas.proseWidth))] : []),
  ];
}

export function drawOffers(offers: readonly Offer[], canvas: Canvas): string[] {
  if (offers.length === 0) return [];
  const lines = offers
    .slice(0, MOST_OFFERS)
    .map(({ command, count }) => `  ${colourize(canvas, 'info', command)}  # ${formatCount(count)}`);
  const more = offers.length > MOST_OFFERS ? [colourize(canvas, 'muted', 'With -o json, the plan has more.')] : [];
  return ['', ...prose('If you know that nothing reads a family, choose it by name:', canvas), ...lines, ...more];
}

export function drawBackup({ configMaps }: Backup, restoreCommand: string, canvas: Canvas): string[] {
  const description = `Backed up ${plural(configMaps, 'ConfigMap')}. To restore:`;
  return ['', ...prose(description, canvas), `  ${colourize(canvas, 'info', restoreCommand)}`];
}

/** Without a result, says how to get one. */
export function drawResult(result: ExecutionResult | null, plan: Plan, criteria: Criteria, canvas: Canvas): string[] {
  const { targets } = plan;
  if (targets.length === 0) return [];
  if (!result) {
    const flags = isTooWide(criteria) ? '--yes, and -l or --name' : '--yes';
    const backup = configMapsOf(targets) > 0 ? ' ConfigMaps are first written to a backup file.' : '';
    return ['', ...prose(`Nothing was changed. To delete, run the same command with ${flags}.${backup}`, canvas)];
  }
  const { deleted, terminating, alreadyGone, skipped, failed, remaining, stoppedBecause } = result;
  const owning = criteria.kind === 'jobs' && deleted > 0;
  const remarks = compact([
    alreadyGone > 0 && `Already gone: ${formatCount(alreadyGone)}.`,
    terminating > 0 && `Still waiting for a finalizer: ${formatCount(terminating)}.`,
    owning &&
      targets.some((target) => !target.leavesDependents) &&
      "The cluster's garbage collector now removes what they own.",
    owning &&
      targets.some((target) => target.leavesDependents) &&
      'Where dependents were left in place, only the pods went too.',
    stoppedBecause &&
      `Stopped with ${formatCount(remaining)} to go, because ${stoppedBecause}. Run it again to finish.`,
  ]);
  const share = deleted < targets.length ? `${formatCount(deleted)} of ` : '';
  return [
    ...drawLeftOut('Skipped', skipped, criteria, canvas),
    ...drawLeftOut('Failed', failed, criteria, canvas),
    '',
    ...heading(`Deleted ${share}${plural(targets.length, NOUNS[criteria.kind])}.`, canvas),
    ...remarks.flatMap((remark) => prose(remark, canvas)),
  ];
}
