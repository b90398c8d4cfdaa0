import { compact, groupBy, ranked, sum } from '../../../collections.ts';
import type { Refusals } from '../../../diagnoses/codes/auth-flood.ts';
import type { ClientRequests } from '../../../diagnoses/codes/request-flood.ts';
import type { Client } from '../../../diagnoses/facts/client.ts';
import { rowOf, type State, sumOf } from '../../../kube/metrics/reading.ts';
import { formatMs, formatSeconds } from '../../../text/durations.ts';
import { formatCount, formatList, plural } from '../../../text/quantities.ts';
import type { LoadObservation, Measured } from '../observation.ts';
import { type Account, type Portion, shareOf, type Tally, targetOf, totalOf, type Work } from './account.ts';
import { whyUnseen } from './clients.ts';

/** A user seen less often, or with a smaller part of a tally's requests, may be a bystander. */
const FEWEST_SEEN = 3;
const LEAST_PART = 0.3;
/** Heartbeats are most of these, so where no user stands out, only the facts about writes speak of them. */
const REWRITES = ['update', 'patch'];

/** What the facts about floods are drawn from. */
export interface Accounted {
  account: Account;
  measured: Measured;
  observation: LoadObservation;
  serverVersion: string | null;
}

/** Objects are not counted just after the server starts. Each kubelet watches its Node. */
export const nodeCount = (state: State): number => rowOf(state.objects, 'nodes') || rowOf(state.watchers, 'nodes');

const requestsSeen = (portions: readonly Portion[]): number => sum(portions, ({ sampled }) => sampled.requests);
const byUser = (portions: readonly Portion[]): Map<string, Portion[]> =>
  groupBy(portions, ({ sampled }) => sampled.user);

/** The users who send much of these requests, the busiest first. */
function sendersOf(portions: readonly Portion[]): string[] {
  const least = Math.max(FEWEST_SEEN, LEAST_PART * requestsSeen(portions));
  return ranked(
    portions,
    ({ sampled }) => sampled.user,
    ({ sampled }) => sampled.requests,
  )
    .filter(([, seen]) => seen >= least)
    .map(([user]) => user);
}

/** The one that was seen most often. */
function usualOf(portions: readonly Portion[]): Portion | undefined {
  return portions.toSorted((a, b) => b.sampled.requests - a.sampled.requests)[0];
}

function clientOf(user: string, portions: readonly Portion[], { observation }: Accounted): Client {
  const { priorityLevel, concurrency } = usualOf(byUser(portions).get(user) ?? [])?.sampled ?? {};
  return { user, priorityLevel, concurrency, ...new Map(Object.entries(observation.workloads ?? {})).get(user) };
}

function describeSenders(users: readonly string[], portions: readonly Portion[], from: Accounted): string {
  if (portions.length === 0) return `The users are not known: ${whyUnseen(from.observation.dump, from.serverVersion)}.`;
  const seen = `${formatCount(requestsSeen(portions))} such requests seen in the Priority and Fairness dump`;
  if (users.length === 0) return `No user stands out among ${seen}: ${formatList([...byUser(portions).keys()], 3)}.`;
  const theirs = requestsSeen(portions.filter(({ sampled }) => users.includes(sampled.user)));
  return `${users.length > 1 ? 'These users' : 'This user'} sent ${formatCount(theirs)} of the ${seen}.`;
}

/** Whether 403s are most of what the request metrics leave out. */
function areRefusals({ account, measured }: Accounted): boolean {
  return 2 * sumOf(measured.activity.unauthorized) > account.uncounted.requests;
}

function requestsFact(tally: Tally, users: readonly string[], work: readonly Work[], from: Accounted): ClientRequests {
  const { account, measured } = from;
  const inTally = account.portions.filter((portion) => portion.tally === tally);
  const usual = usualOf(inTally.filter(({ sampled }) => users.includes(sampled.user)))?.sampled;
  const { requests, seconds } = totalOf(work);
  const resource = usual ? targetOf(usual) : tally.resource;
  const verb = usual?.verb ?? tally.verb;
  const isRead = ['get', 'list', 'watch', ''].includes(verb);
  return {
    kind: 'client-requests',
    confidence: tally.of === 'uncounted' ? 'inferred' : 'measured',
    evidence: compact([
      `In ${formatSeconds(measured.seconds)}: ${formatCount(requests)} of the server's ${plural(account.total.requests, 'request')}, which took it ${formatMs(1000 * seconds)} of ${formatMs(1000 * account.total.seconds)}.`,
      tally.of === 'uncounted' && 'The request metrics leave these out, so they were counted in flow control.',
      describeSenders(users, inTally, from),
    ]),
    about: isRead ? {} : { resource: [resource.split('/')[0] ?? ''] },
    share: shareOf(work, account),
    verb,
    resource,
    requests,
    serverSeconds: seconds,
    seconds: measured.seconds,
    all: { requests: account.total.requests, serverSeconds: account.total.seconds },
    nodes: nodeCount(measured.state),
    clients: users.map((user) => clientOf(user, inTally, from)),
  };
}

/** All of each client's requests, under the tally where it weighs most; and each tally in which nobody stands out. */
export function clientRequestFacts(from: Accounted): ClientRequests[] {
  const { tallies, uncounted, portions, total } = from.account;
  const isServed = (tally: Tally): boolean => tally !== uncounted || !areRefusals(from);
  const served = portions.filter(({ tally }) => isServed(tally));
  const ofUsers = byUser(served);
  const ofTallies = groupBy(served, ({ tally }) => tally);
  const weigh = ({ requests, seconds }: Work): number =>
    requests / (total.requests || 1) + seconds / (total.seconds || 1);
  const mainTally = (user: string): Tally | undefined =>
    ranked(ofUsers.get(user) ?? [], ({ tally }) => tally, weigh)[0]?.[0];

  return tallies.filter(isServed).flatMap((tally) => {
    if (tally.requests === 0) return [];
    const senders = sendersOf(ofTallies.get(tally) ?? []);
    if (senders.length === 0)
      return tally.of === 'watches' || REWRITES.includes(tally.verb) ? [] : requestsFact(tally, [], [tally], from);
    const users = senders.filter((user) => mainTally(user) === tally);
    const theirs = users.flatMap((user) => ofUsers.get(user) ?? []);
    return users.length > 0 ? requestsFact(tally, users, theirs, from) : [];
  });
}

/** The 401s and the 403s of the window. */
export function refusalFacts(from: Accounted): Refusals[] {
  const { account, measured } = from;
  const { activity, seconds } = measured;
  const unauthenticated = sumOf(activity.unauthenticated);
  const forbidden = Math.max(
    0,
    sumOf(activity.unauthorized) - measured.own.filter(({ status }) => status === 403).length,
  );
  const allRequests = Math.max(account.total.requests, forbidden) + unauthenticated;
  const counted = (count: number): string =>
    `In ${formatSeconds(seconds)}: ${formatCount(count)} of the server's ${plural(allRequests, 'request')}.`;
  const unnamed = { kind: 'refusals', confidence: 'measured', seconds, allRequests, resource: '' } as const;

  const uncounted = account.portions.filter(({ tally }) => tally === account.uncounted);
  const users = areRefusals(from) ? sendersOf(uncounted) : [];
  const theirs = uncounted.filter(({ sampled }) => users.includes(sampled.user));
  const usual = usualOf(theirs)?.sampled;
  return compact<Refusals>([
    unauthenticated > 0 && {
      ...unnamed,
      step: 'authentication',
      count: unauthenticated,
      clients: [],
      evidence: [
        counted(unauthenticated),
        'They are refused before they have a user. Only the audit log names the sender.',
      ],
    },
    forbidden > 0 && {
      ...unnamed,
      ...(usual && { verb: usual.verb, resource: targetOf(usual), confidence: 'inferred' }),
      step: 'authorization',
      count: forbidden,
      share: areRefusals(from) ? shareOf([account.uncounted], account) : undefined,
      clients: users.map((user) => clientOf(user, uncounted, from)),
      evidence: compact([
        counted(forbidden),
        describeSenders(users, uncounted, from),
        usual && 'The dump shows no status: these are the requests in it that the server did not count as served.',
      ]),
    },
  ]);
}
