import { isControlPlaneUser } from '../../../text/kubernetes-names.ts';
import type { AuditEvent } from '../read/event.ts';
import type { Client } from './clients.ts';
import type { Span } from './table.ts';
import { addCounts, BoundedTable, extend, kept, keyOf } from './table.ts';

const MAX_ROWS = 3000;
const MAX_MINUTES = 50_000;
const RECENT_WRITES = 2 ** 16;

/** An object that is written less often in a minute is not being rewritten. */
const FEWEST_REWRITES = 3;

/** What one client did to one resource in one minute. */
export interface Use extends Span {
  user: string;
  userAgent: string;
  resource: string;
  minute: number;
  /** First pages and streaming lists. */
  lists: number;
  /** Of all pages, without the wait for a seat. */
  listMicros: number;
  watches: number;
  briefWatches: number;
  writes: number;
  conflicts: number;
}

/** The part of a use that went to rewriting one object. */
export type ObjectUse = Use & { namespace: string; name: string; subresource: string };

export interface ActivitySeen {
  uses: Use[];
  objects: ObjectUse[];
  /** Reads of one object, by minute. */
  gets: Record<number, { count: number; micros: number }>;
}

export const isEvents = (resource: string): boolean => resource === 'events' || resource === 'events.events.k8s.io';

const minuteOf = ({ receivedAt }: AuditEvent): number => Math.floor(receivedAt / 60e6);

const weigh = ({ lists, listMicros, watches, writes }: Use): number => lists + listMicros / 10_000 + watches + writes;

/** What each client does to each resource, minute by minute. */
export class Activity {
  private readonly uses = new BoundedTable<Use>(MAX_ROWS, weigh);
  private readonly objects = new BoundedTable<ObjectUse>(MAX_ROWS, weigh);
  /** Most objects are written once in a minute, so an object gets its row at its second write. These are keys. */
  private readonly recentWrites = new Float64Array(RECENT_WRITES);
  private readonly gets = new Map<number, { count: number; micros: number }>();

  of(event: AuditEvent, client: Client): Use {
    // The client's key is a hash, so adding the minute gives each minute a seed of its own.
    const key = keyOf(client.key + minuteOf(event), event.resource);
    return extend(
      this.uses.at(key, () => newUse(event, client)),
      event.receivedAt,
    );
  }

  written(event: AuditEvent, client: Client): void {
    const { verb, code, resource, namespace, name, subresource } = event;
    // Heartbeats, rollouts and batches make the control plane write a great deal on a healthy cluster.
    if (!resource || isControlPlaneUser(client.user) || event.uri.includes('dryRun=')) return;
    const use = this.of(event, client);
    use.writes += 1;
    if (code === 409) use.conflicts += 1;
    if (verb === 'create' || code >= 300 || !name || isEvents(resource)) return;
    const key = keyOf(client.key + use.minute, resource, namespace, name, subresource);
    const isKnown = this.recentWrites[key & (RECENT_WRITES - 1)] === key;
    this.recentWrites[key & (RECENT_WRITES - 1)] = key;
    if (!isKnown) return;
    const object = this.objects.at(key, () => ({
      namespace: kept(namespace),
      name: kept(name),
      subresource: kept(subresource),
      ...newUse(event, client),
      writes: 1,
    }));
    extend(object, event.receivedAt).writes += 1;
  }

  got(event: AuditEvent, micros: number): void {
    const gets = this.gets.get(minuteOf(event));
    if (gets) addCounts(gets, { count: 1, micros });
    else if (this.gets.size < MAX_MINUTES) this.gets.set(minuteOf(event), { count: 1, micros });
  }

  finish(): ActivitySeen {
    return {
      uses: this.uses.sorted(({ first, last }) => last > first),
      objects: this.objects.sorted(({ writes }) => writes >= FEWEST_REWRITES),
      gets: Object.fromEntries(this.gets),
    };
  }
}

function newUse(event: AuditEvent, { user, userAgent }: Client): Use {
  return {
    user,
    userAgent,
    resource: kept(event.resource),
    minute: minuteOf(event),
    first: event.receivedAt,
    last: event.receivedAt,
    lists: 0,
    listMicros: 0,
    watches: 0,
    briefWatches: 0,
    writes: 0,
    conflicts: 0,
  };
}
