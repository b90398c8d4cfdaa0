import { groupBy, most, sum } from '../../../collections.ts';
import type { ListCost } from '../../../diagnoses/codes/costly-lister.ts';
import type { Relists } from '../../../diagnoses/codes/relist-storm.ts';
import type { ClientRequests } from '../../../diagnoses/codes/request-flood.ts';
import type { BriefWatches } from '../../../diagnoses/codes/watch-loop.ts';
import type { Seen } from '../../../diagnoses/diagnosis.ts';
import type { Traffic } from '../../../diagnoses/facts/client.ts';
import type { RequestKind } from '../../../inventory/workloads/suspects.ts';
import { minorOf } from '../../../text/kubernetes-names.ts';
import { formatCount, formatList, formatShare, pathOf } from '../../../text/quantities.ts';
import type { ClientRow } from '../data.ts';
import type { Dump, LoadObservation, SampledRequests } from '../observation.ts';

/** A user seen less often, or with a smaller share of the cost, may be a bystander. */
const CULPRIT_REQUESTS = 2;
const CULPRIT_SHARE = 0.15;
/** A reader whose requests end so many times sooner than another's does not send the costly ones. */
const CHEAPER_FACTOR = 4;
/** Before this version the dump shows only requests that wait. */
const FIRST_WITH_RUNNING_REQUESTS = 28;

export type ReadFault = Relists | ListCost | BriefWatches;

/** Each way of reading too much: the requests that show who does it, and a culprit's share of their cost. */
const READ_FAULTS = {
  relists: { verbs: ['list', 'watch'], share: CULPRIT_SHARE },
  // Higher than in a storm, since cheap readers of the same resource are common.
  'list-cost': { verbs: ['list'], share: 0.3 },
  'brief-watches': { verbs: ['watch'], share: CULPRIT_SHARE },
} as const;

export const isReadFault = (fact: Seen): fact is ReadFault => Object.hasOwn(READ_FAULTS, fact.kind);

type Sampled = readonly SampledRequests[];
type User = Required<Omit<ClientRow, 'share' | 'workload'>> & Pick<SampledRequests, 'concurrency'>;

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

/** A streaming list is a watch. */
export function verbsOf(fault: ReadFault): readonly string[] {
  return fault.kind === 'list-cost' && fault.streams ? ['list', 'watch'] : READ_FAULTS[fault.kind].verbs;
}

/** The request that a fault is made of, where the dump could have named its sender. */
export function requestOf(fact: Traffic): RequestKind | undefined {
  const { resource } = fact;
  if (isReadFault(fact)) return { verb: verbsOf(fact).at(-1) ?? '', resource };
  return fact.kind === 'client-requests' && resource ? { verb: (fact as ClientRequests).verb, resource } : undefined;
}

/** On a busy server a frequent cheap reader is seen as often as a costly one, but never far into a request. */
function withoutCheapReaders(groups: Sampled): Sampled {
  const meanMs = ({ runningMs = 0, requests, waiting }: SampledRequests): number =>
    runningMs / (requests - waiting || 1);
  const heavy = culpritsAmong(groups).map(({ user }) => user);
  const longestMs = most(groups, (group) => (heavy.includes(group.user) ? meanMs(group) : 0));
  return groups.filter((group) => group.waiting === group.requests || CHEAPER_FACTOR * meanMs(group) >= longestMs);
}

function culpritsOf(fault: ReadFault, sampled: Sampled): User[] {
  const reads = readsOf(fault.resource, sampled, verbsOf(fault));
  return culpritsAmong(fault.kind === 'list-cost' ? withoutCheapReaders(reads) : reads, READ_FAULTS[fault.kind].share);
}

/** Where no user is known, adds the workloads that may send such requests. */
export function withSuspects<One extends Traffic>(fact: One, { suspects = [] }: LoadObservation): One {
  const request = requestOf(fact);
  const found = suspects.find(({ verb, resource }) => verb === request?.verb && resource === request.resource);
  if (!found || found.workloads.length === 0 || fact.clients.length > 0) return fact;
  const names = formatList(found.workloads.map((workload) => `${workload.kind} ${pathOf(workload)}`));
  const line = `Suspects, which may ${found.verb} ${found.resource}, those with the newest pods first: ${names}.`;
  return { ...fact, suspects: found.workloads, evidence: [...fact.evidence, line] };
}

/** Adds who sent the requests, and a line that says how that is known, or why it is not. */
export function withCulprits(
  fault: ReadFault,
  { dump, workloads }: LoadObservation,
  version: string | null,
): ReadFault {
  const seen = clientRows(readsOf(fault.resource, dump.sampled, verbsOf(fault)));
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

export function whyUnseen({ problem, samples }: Dump, version: string | null): string {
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
