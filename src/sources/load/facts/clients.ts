import { groupBy, sum } from '../../../collections.ts';
import type { ListCost } from '../../../diagnoses/codes/costly-lister.ts';
import type { Relists } from '../../../diagnoses/codes/relist-storm.ts';
import type { BriefWatches } from '../../../diagnoses/codes/watch-loop.ts';
import type { Seen } from '../../../diagnoses/diagnosis.ts';
import { minorOf } from '../../../text/kubernetes-names.ts';
import { formatCount, formatList, formatShare } from '../../../text/quantities.ts';
import type { ClientRow } from '../data.ts';
import type { Dump, LoadObservation, SampledRequests } from '../observation.ts';

/** A user seen less often, or with a smaller share of the cost, may be a bystander. */
const CULPRIT_REQUESTS = 2;
const CULPRIT_SHARE = 0.15;
/** Before this version the dump shows only requests that wait. */
const FIRST_WITH_RUNNING_REQUESTS = 28;

export type ReadFault = Relists | ListCost | BriefWatches;

/** Each way of reading too much: the requests that show who does it, and a culprit's share of their cost. */
export const READ_FAULTS = {
  relists: { verbs: ['list', 'watch'], share: CULPRIT_SHARE },
  // Higher than in a storm, since cheap readers of the same resource are common.
  'list-cost': { verbs: ['list'], share: 0.3 },
  'brief-watches': { verbs: ['watch'], share: CULPRIT_SHARE },
} as const;

export const isReadFault = (fact: Seen): fact is ReadFault => Object.hasOwn(READ_FAULTS, fact.kind);

type Sampled = readonly SampledRequests[];
type User = Required<ClientRow> & Pick<SampledRequests, 'concurrency'>;

const weightOf = ({ weight, requests }: SampledRequests | User): number => weight ?? requests;
const requestsOf = (groups: Sampled | readonly User[]): number =>
  sum<{ requests: number }>(groups, ({ requests }) => requests);

export const dumpShowsRunning = (version: string | null): boolean =>
  (minorOf(version) ?? Infinity) >= FIRST_WITH_RUNNING_REQUESTS;

/** The users behind these requests, the most costly first. */
export function clientRows(sampled: Sampled): User[] {
  const heaviestFirst = sampled.toSorted((a, b) => weightOf(b) - weightOf(a));
  return [...groupBy(heaviestFirst, ({ user }) => user)]
    .map(([user, own]) => ({
      user,
      requests: requestsOf(own),
      waiting: sum(own, ({ waiting }) => waiting),
      weight: sum(own, weightOf),
      priorityLevel: own[0]?.priorityLevel ?? '',
      mostly: `${own[0]?.verb} ${own[0]?.resource}`,
    }))
    .sort((a, b) => b.weight - a.weight);
}

/** The requests with these verbs for more than one object of a resource. */
export function readsOf(resource: string, sampled: Sampled, verbs: readonly string[] = ['list', 'watch']): Sampled {
  return sampled.filter((group) => group.resource === resource && !group.single && verbs.includes(group.verb));
}

export const sightingsOf = (resource: string, sampled: Sampled): number => requestsOf(readsOf(resource, sampled));

export function culpritsAmong(groups: Sampled, share: number = CULPRIT_SHARE): User[] {
  const least = share * sum(groups, weightOf);
  return clientRows(groups)
    .filter(({ requests, weight }) => requests >= CULPRIT_REQUESTS && weight >= least)
    .map((row) => ({ ...row, concurrency: groups.find(({ user }) => user === row.user)?.concurrency }));
}

export function culpritsOf({ kind, resource }: ReadFault, sampled: Sampled): User[] {
  return culpritsAmong(readsOf(resource, sampled, READ_FAULTS[kind].verbs), READ_FAULTS[kind].share);
}

/** Adds who sent the requests, and a line that says how that is known, or why it is not. */
export function withCulprits(
  fault: ReadFault,
  { dump, workloads }: LoadObservation,
  version: string | null,
): ReadFault {
  const seen = clientRows(readsOf(fault.resource, dump.sampled, READ_FAULTS[fault.kind].verbs));
  const culprits = culpritsOf(fault, dump.sampled);
  const runnersOf = new Map(Object.entries(workloads ?? {}));
  const line =
    seen.length > 0 ? describeUsers(seen, culprits) : `The users are not known: ${whyUnseen(dump, version)}.`;
  return {
    ...fault,
    clients: culprits.map(({ user, priorityLevel, concurrency }) => ({
      user,
      priorityLevel,
      concurrency,
      ...runnersOf.get(user),
    })),
    evidence: [...fault.evidence, line],
  };
}

function whyUnseen({ problem, samples }: Dump, version: string | null): string {
  if (problem) return problem.message;
  if (samples === 0) return 'metrics name none. The audit log does';
  return dumpShowsRunning(version)
    ? 'the Priority and Fairness dump showed none of these requests. The audit log names them'
    : `before Kubernetes 1.${FIRST_WITH_RUNNING_REQUESTS} the Priority and Fairness dump shows only requests that wait. The audit log names them`;
}

function describeUsers(seen: readonly User[], culprits: readonly User[]): string {
  const sampled = `${formatCount(requestsOf(seen))} such requests seen in the Priority and Fairness dump`;
  const names = seen.map(({ user }) => user);
  if (culprits.length === 0) return `No user stands out among ${sampled}: ${formatList(names, 3)}.`;
  if (seen.length === 1) return `This user sent all ${sampled}.`;
  const cost = formatShare(sum(culprits, weightOf), sum(seen, weightOf));
  if (culprits.length === 1)
    return `This user sent ${formatCount(requestsOf(culprits))} of the ${sampled}, with ${cost} of their cost.`;
  return `Of ${sampled}, ${formatList(culprits.map(({ user, requests }) => `${user} sent ${formatCount(requests)}`))}.`;
}
