import { groupBy, sum } from '../../collections.ts';
import { sparedNote } from '../../inventory/workloads/counting.ts';
import { familiesOf } from '../../inventory/workloads/families.ts';
import { describeGaps, type Gap } from '../../inventory/workloads/gaps.ts';
import type { Count } from '../../kube/lists/paging.ts';
import type { Attempt } from '../../kube/problem.ts';
import { type AnalyzeContext, type Assessment, nothingSeen } from '../contract.ts';
import { listedPerGroup } from '../drill-down.ts';
import { causeFinder, exampleOf, ownerKey, pilesOf } from './causes.ts';
import type { JobsData, ListedJobs, Tally } from './data.ts';
import { lingeringFact, streamFacts } from './facts.ts';
import { watchesOf } from './node-watches.ts';
import type { JobsObservation, JobsSurvey } from './observation.ts';
import { agesOf, type Judged, oldestOf, tallyOf } from './tally.ts';
import { unfinishedFacts } from './unfinished.ts';

const MOST_ROWS = 50;

export function analyzeJobs(observation: JobsObservation, context: AnalyzeContext): Assessment<JobsData> {
  if ('counted' in observation) return onlyCounted(observation.counted);
  const { survey } = observation;
  const { jobs, gaps } = survey;
  const streams = streamFacts(survey, context);
  if (gaps.jobs && !gaps.jobs.readIn && jobs.length === 0)
    return { ...nothingSeen(`Could not run: ${describeGaps([gaps.jobs])}.`), facts: streams };

  const nowSeconds = context.now / 1000;
  const finished = jobs.filter(({ finishedAt }) => finishedAt !== undefined);
  const causeOf = causeFinder(finished, context);
  const piles = pilesOf(finished, causeOf);
  const podsKnown = !gaps.pods || (gaps.pods.readIn !== undefined && gaps.pods.readIn === gaps.jobs?.readIn);
  const judged = { nowSeconds, causeOf, podsKnown };
  const data: ListedJobs = {
    ...tallyOf(jobs, judged),
    exact: !gaps.jobs,
    strayPods: podsKnown && survey.strayPods ? sum(survey.strayPods, ({ count }) => count) : null,
    causes: piles.map((pile) => ({ cause: pile.cause, count: pile.jobs.length, example: exampleOf(pile) })),
    ages: agesOf(finished, nowSeconds),
    ...breakdowns(survey, judged),
    streamLimit: survey.streamLimit,
    nodes: survey.nodes
      .map((node) => ({ name: node.name, kubeletVersion: node.kubeletVersion, ...watchesOf(node) }))
      .sort((a, b) => b.watches - a.watches)
      .slice(0, MOST_ROWS),
  };
  return {
    ...remarksOn(gaps),
    data,
    facts: [lingeringFact(data, piles, survey, context), ...unfinishedFacts(survey), ...streams],
  };
}

function onlyCounted({ value, problem }: Attempt<Count>): Assessment<JobsData> {
  if (problem) return nothingSeen(`Could not count Jobs: ${problem.message}.`);
  const data = { total: value.count, exact: value.exact, complete: null, failed: null, unreaped: null };
  return { gaps: [sparedNote('Jobs')], notes: [], data, facts: [] };
}

function breakdowns({ jobs }: JobsSurvey, judged: Judged): Pick<ListedJobs, 'namespaces' | 'families' | 'owners'> {
  const worst = <Row extends Tally>(rows: Row[]): Row[] =>
    rows.sort((a, b) => b.lingering - a.lingering || b.total - a.total).slice(0, MOST_ROWS);
  const byNamespace = groupBy(jobs, (job) => job.namespace);
  const namespaces = worst([...byNamespace].map(([namespace, own]) => ({ namespace, ...tallyOf(own, judged) })));
  const owned = jobs.filter(({ owner }) => owner);
  const owners = [...groupBy(owned, ownerKey).values()].map((members) => {
    const { namespace = '', owner } = members[0] ?? {};
    return { namespace, kind: owner?.kind ?? '', name: owner?.name ?? '', ...tallyOf(members, judged) };
  });
  return {
    namespaces: namespaces.map((row) => ({
      ...row,
      jobs: oldestOf(byNamespace.get(row.namespace) ?? [], listedPerGroup(namespaces.length), judged),
    })),
    families: worst(familiesOf(jobs).map(({ members, ...family }) => ({ ...family, ...tallyOf(members, judged) }))),
    owners: worst(owners),
  };
}

function remarksOn({ jobs, pods, cronJobs, nodes }: JobsSurvey['gaps']): Pick<Assessment, 'gaps' | 'notes'> {
  // A list that fell back to the same namespace as the Jobs' lacks nothing more.
  const note = (gap: Gap | undefined, loss: string): string[] =>
    gap && (gap === jobs || !gap.readIn || gap.readIn !== jobs?.readIn) ? [`${loss}: ${describeGaps([gap])}.`] : [];
  const notes = [
    ...note(pods, "The Jobs' pods and the kubelets' watches were not counted"),
    ...note(cronJobs, "CronJobs' history limits are not known"),
    ...note(nodes, "The kubelets' versions are not known, so stream exhaustion was not judged"),
  ];
  const gaps = note(jobs, jobs?.readIn ? `Only namespace "${jobs.readIn}" was read` : 'The counts are lower bounds');
  const wasStopped = [pods, cronJobs, nodes].some((gap) => gap?.kind === 'interrupted');
  return { gaps: wasStopped ? [...gaps, ...notes] : gaps, notes };
}
