import type { ClientsData, LoadData } from '../data.ts';
import { copyOfName, type RequestRecord } from '../record.ts';
import { isLongRunning } from '../traits.ts';
import { safeName } from '../wording.ts';
import { addCounts, BoundedMap } from './bounded-map.ts';
import { fingerprint } from './fingerprint.ts';

export const MAX_CLIENTS = 20_000;
const MAX_USER_AGENTS = 4000;
const MAX_ADDRESSES = 50_000;
const MAX_DROPPED = 60_000;
const REPORTED_CLIENTS = 1000;
const REPORTED_USER_AGENTS = 50;

/** A request weighs as much as this much time, so that a client with many quick requests is kept too. */
const REQUEST_MICROS = 5000;

/** A user together with a user agent. */
export interface Sender {
  user: string;
  userAgent: string;
  /** Who impersonated the user; of several, the first by name. */
  via: string;
  /** Where the records name no user: the address that took most time, and the number of all. */
  address?: string;
  addresses?: number;
}

type Load = Omit<LoadData, 'seconds'> & { micros: number };

interface Account {
  load: Load;
  /** Part of the load may have been dropped with an earlier row. */
  lowerBound: boolean;
}

export interface ClientAccount extends Account {
  /** Stands for the sender in the keys of other tables. */
  number: number;
  sender: Sender;
  byAddress?: Map<string, { micros: number }>;
}

interface UserAgentAccount extends Account {
  userAgent: string;
  users: number;
}

export const nameOf = ({ user, userAgent }: Sender): string => `${user}\n${userAgent}`;

/** One number for a client in a minute. It is a quicker key than any text. */
export const clientMinute = ({ number }: ClientAccount, minute: number): number =>
  number * 2 ** 20 + (minute % 2 ** 20);

const noLoad = (): Load => ({
  requests: 0,
  lists: 0,
  unpagedLists: 0,
  clusterWideLists: 0,
  watches: 0,
  streamingLists: 0,
  throttled: 0,
  serverErrors: 0,
  micros: 0,
});

const weigh = ({ load }: Account): number => load.micros + load.requests * REQUEST_MICROS;

function costliestFirst<Row extends Account>({ rows }: BoundedMap<Row>): Row[] {
  const sorted = [...rows].sort(
    ([aName, { load: a }], [bName, { load: b }]) =>
      b.micros - a.micros || b.requests - a.requests || (aName < bName ? -1 : 1),
  );
  return sorted.map(([, row]) => row);
}

/** The load of each client and user agent. The totals stay exact when there are more clients than can be kept. */
export class Clients {
  private readonly total = noLoad();
  private count = 0;
  private lastNumber = 0;
  private addresses = 0;
  /** Fingerprints of the names of dropped rows. */
  private readonly dropped = new Set<number>();
  private readonly clients = new BoundedMap<ClientAccount>(MAX_CLIENTS, weigh, (client, name) => {
    this.markDropped(name);
    this.addToGroups(client);
  });
  private readonly userAgents = new BoundedMap<UserAgentAccount>(MAX_USER_AGENTS, weigh, (_agent, name) =>
    this.markDropped(name),
  );

  of(record: RequestRecord): ClientAccount {
    const { user, userAgent, via } = record;
    const name = nameOf(record);
    const client = this.clients.at(name, () => ({
      number: ++this.lastNumber,
      sender: { user, userAgent: copyOfName(userAgent), via },
      load: noLoad(),
      lowerBound: this.mayHaveDropped(name),
    }));
    if (via && (!client.sender.via || via < client.sender.via)) client.sender.via = via;
    if (record.address) this.addAddress(client, record.address, isLongRunning(record) ? 0 : (record.micros ?? 0));
    return client;
  }

  /** Call it once. */
  finish(isTimed: boolean): ClientsData {
    const dataOf = ({ micros, ...counts }: Load): LoadData => ({ ...counts, seconds: isTimed ? micros / 1e6 : null });
    const clients = costliestFirst(this.clients);
    for (const client of clients) this.addToGroups(client);
    const shared = costliestFirst(this.userAgents).filter(({ users }) => users > 1);
    return {
      ...dataOf(this.total),
      clientCount: this.count,
      clientCountIsLowerBound: this.clients.hasDropped,
      clients: clients.slice(0, REPORTED_CLIENTS).map(({ sender, load, lowerBound }) => ({
        user: safeName(sender.user),
        via: safeName(sender.via) || null,
        userAgent: safeName(sender.userAgent),
        ...(sender.address && { address: sender.address, addresses: sender.addresses }),
        ...(this.total.micros > 0 && { share: Number((load.micros / this.total.micros).toFixed(3)) }),
        ...dataOf(load),
        lowerBound,
      })),
      userAgents: shared.slice(0, REPORTED_USER_AGENTS).map(({ userAgent, users, load, lowerBound }) => ({
        userAgent: safeName(userAgent),
        users,
        ...dataOf(load),
        lowerBound,
      })),
    };
  }

  private addAddress(client: ClientAccount, address: string, micros: number): void {
    client.byAddress ??= new Map();
    const { sender, byAddress } = client;
    let own = byAddress.get(address);
    if (!own) {
      if (this.addresses >= MAX_ADDRESSES) return;
      own = { micros: 0 };
      byAddress.set(copyOfName(address), own);
      this.addresses += 1;
      sender.addresses = byAddress.size;
    }
    own.micros += micros;
    if (own.micros > (byAddress.get(sender.address ?? '')?.micros ?? -1)) sender.address = copyOfName(address);
  }

  private addToGroups({ sender: { userAgent }, load, lowerBound }: ClientAccount): void {
    const agent = this.userAgents.at(userAgent, () => ({
      userAgent,
      users: 0,
      load: noLoad(),
      lowerBound: this.userAgents.hasDropped && this.mayHaveDropped(userAgent),
    }));
    addCounts(this.total, load);
    addCounts(agent.load, load);
    // A client that came back was counted when it was dropped.
    if (lowerBound) return;
    this.count += 1;
    agent.users += 1;
  }

  private mayHaveDropped(name: string): boolean {
    return this.dropped.size >= MAX_DROPPED || this.dropped.has(fingerprint(name));
  }

  private markDropped(name: string): void {
    if (this.dropped.size < MAX_DROPPED) this.dropped.add(fingerprint(name));
  }
}
