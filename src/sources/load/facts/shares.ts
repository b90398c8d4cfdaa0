import { groupBy } from '../../../collections.ts';
import type { Seen } from '../../../diagnoses/diagnosis.ts';
import type { Attributed } from '../../../diagnoses/facts/client.ts';
import { rounded } from '../../../text/quantities.ts';
import type { LoadData } from '../data.ts';
import type { Dump } from '../observation.ts';
import { type Account, shareOf, shareOfTraffic, targetOf } from './account.ts';
import { clientRows, dumpShowsRunning, isReadFault, verbsOf, whyUnseen } from './clients.ts';
import type { Accounted } from './floods.ts';

const MOST_CLIENTS = 100;
const WRITES = ['create', 'update', 'patch', 'delete'];

/** Adds the share of the server's time to a fact about the readers or the writers of a resource. */
export function withShare<One extends Seen & Attributed>(fact: One, account: Account): One {
  const users = fact.clients.map(({ user }) => user);
  const share = isReadFault(fact)
    ? shareOfTraffic(account, fact.resource, verbsOf(fact), users)
    : shareOfTraffic(account, fact.about?.resource?.[0] ?? '', WRITES, users);
  return { ...fact, share };
}

function whyNobody(dump: Dump, version: string | null): string {
  const couldSee = dump.samples > 0 && dumpShowsRunning(version);
  return couldSee ? `no request was under way in any of ${dump.samples} samples` : whyUnseen(dump, version);
}

/** Time by client, the largest share first. */
export function accountData(from: Accounted): Pick<LoadData, 'busySeconds' | 'clients' | 'clientsUnknown'> {
  const { account, observation, serverVersion } = from;
  const { dump, workloads = {}, busy = [] } = observation;
  const runners = new Map([workloads, ...busy.map((one) => one.runners ?? {})].flatMap(Object.entries));
  const portions = groupBy(account.portions, ({ sampled }) => sampled.user);
  const clients = clientRows(dump.sampled).map((row) => {
    const own = portions.get(row.user) ?? [];
    const costliest = own.toSorted((a, b) => b.seconds - a.seconds)[0]?.sampled;
    const share = shareOf(own, account);
    return {
      ...row,
      workload: runners.get(row.user)?.workload,
      share: share && Number(share.toFixed(3)),
      weight: rounded(row.weight / dump.samples),
      mostly: costliest ? `${costliest.verb} ${targetOf(costliest)}` : row.mostly,
    };
  });
  return {
    busySeconds: account.total.seconds > 0 ? Number(account.total.seconds.toFixed(3)) : undefined,
    clients: clients.sort((a, b) => (b.share ?? 0) - (a.share ?? 0)).slice(0, MOST_CLIENTS),
    clientsUnknown: clients.length === 0 ? whyNobody(dump, serverVersion) : undefined,
  };
}
