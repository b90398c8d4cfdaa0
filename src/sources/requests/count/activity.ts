import type { Thresholds } from '../../../diagnoses/list.ts';
import { isControlPlaneUser } from '../../../text/kubernetes-names.ts';
import type { ObjectNames, RequestRecord } from '../record.ts';
import { extend, minuteOf, type Span } from '../span.ts';
import { isEvents, startsFullRead } from '../traits.ts';
import { BoundedMap } from './bounded-map.ts';
import type { ClientAccount, Sender } from './clients.ts';

const MAX_ROWS = 16_000;

export const SLOT_SECONDS = 5;

/** A rate is taken from at least this many requests in a minute. */
export const FEWEST_REPEATS = 3;

/** What one client did to one resource in one minute. Reads of one object do not count. */
export interface Use extends Span {
  minute: number;
  sender: Sender;
  resource: string;
  /** First pages and streaming lists. */
  lists: number;
  /** Of all pages, without the wait for a seat. */
  listMicros: number;
  watches: number;
  /** Those that ended within the `briefSeconds` of `watch-loop`, and the `shortWatchSeconds` of `relist-storm`. */
  briefWatches: number;
  shortWatches: number;
  writes: number;
  conflicts: number;
}

/** One client's successful rewrites of one object in one minute. */
export interface ObjectUse extends Span, ObjectNames {
  minute: number;
  sender: Sender;
  writes: number;
}

/** The lists and short watches of one resource by all users of a user agent, in one slot of time. */
export interface Reads extends Span {
  slot: number;
  resource: string;
  userAgent: string;
  lists: number;
  streamingLists: number;
  shortWatches: number;
}

export interface ActivitySeen {
  uses: Use[];
  objects: ObjectUse[];
  reads: Reads[];
  areUsesDropped: boolean;
}

function weighUse({ lists, listMicros, shortWatches, writes, conflicts }: Use): number {
  return listMicros / 15e6 + (shortWatches + conflicts) / 60 + (lists + writes) / 240;
}

/** A Lease is meant to be renewed every few seconds. */
const weighObject = ({ resource, writes }: ObjectUse): number => writes / (resource.startsWith('leases.') ? 120 : 30);

const weighReads = ({ lists, shortWatches }: Reads): number => shortWatches / 3 + lists / 10_000;

/** What each client does to each resource, minute by minute. */
export class Activity {
  private readonly uses = new BoundedMap(MAX_ROWS, weighUse);
  private readonly objects = new BoundedMap(MAX_ROWS, weighObject);
  private readonly reads = new BoundedMap(MAX_ROWS, weighReads);

  constructor(private readonly thresholds: Thresholds) {}

  get hasDroppedHeavy(): boolean {
    return [this.uses, this.objects, this.reads].some((table) => table.hasDroppedHeavy);
  }

  /** For a list or a watch of a collection. */
  readArrived(record: RequestRecord, client: ClientAccount): void {
    const use = this.rowOf(record, client);
    const isWatch = record.verb === 'watch';
    if (isWatch) use.watches += 1;
    // Without durations, only the watches that keep following show that the earlier ones have ended.
    if (isWatch && record.micros === null && use.watches >= FEWEST_REPEATS) this.addShortWatch(record, use);
    if (!startsFullRead(record)) return;
    const reads = this.readsOf(record);
    use.lists += 1;
    reads.lists += 1;
    if (isWatch) reads.streamingLists += 1;
  }

  readEnded(record: RequestRecord, client: ClientAccount): void {
    const { verb, micros, shares } = record;
    if (micros === null) return;
    const use = this.rowOf(record, client);
    if (verb === 'list') {
      use.listMicros += micros - (shares?.queue ?? 0);
      return;
    }
    if (micros < this.thresholds['watch-loop'].briefSeconds * 1e6) use.briefWatches += 1;
    if (micros < this.thresholds['relist-storm'].shortWatchSeconds * 1e6) this.addShortWatch(record, use);
  }

  writeEnded(record: RequestRecord, client: ClientAccount): void {
    const { verb, code, user, uri, resource, namespace, name, subresource, receivedAt } = record;
    // Heartbeats, rollouts and batches make the control plane write a great deal on a healthy cluster.
    if (!resource || isControlPlaneUser(user) || uri.includes('dryRun=')) return;
    const use = this.rowOf(record, client);
    use.writes += 1;
    if (code === 409) use.conflicts += 1;
    if (verb === 'create' || code >= 300 || !name || isEvents(resource)) return;
    const key = `${use.minute} ${client.number} ${resource}/${subresource} ${namespace}/${name}`;
    const object = this.objects.at(key, () => ({
      minute: use.minute,
      sender: client.sender,
      resource,
      subresource,
      namespace,
      name,
      first: receivedAt,
      last: receivedAt,
      writes: 0,
    }));
    extend(object, receivedAt).writes += 1;
  }

  finish(): ActivitySeen {
    return {
      uses: this.uses.sorted(),
      objects: this.objects.sorted(({ writes }) => writes >= FEWEST_REPEATS),
      reads: this.reads.sorted(),
      areUsesDropped: this.uses.hasDropped,
    };
  }

  private addShortWatch(record: RequestRecord, use: Use): void {
    use.shortWatches += 1;
    this.readsOf(record).shortWatches += 1;
  }

  private rowOf({ resource, receivedAt }: RequestRecord, { number, sender }: ClientAccount): Use {
    const minute = minuteOf(receivedAt);
    const use = this.uses.at(`${minute} ${number} ${resource}`, () => ({
      minute,
      sender,
      resource,
      first: receivedAt,
      last: receivedAt,
      lists: 0,
      listMicros: 0,
      watches: 0,
      briefWatches: 0,
      shortWatches: 0,
      writes: 0,
      conflicts: 0,
    }));
    return extend(use, receivedAt);
  }

  private readsOf({ resource, userAgent, receivedAt }: RequestRecord): Reads {
    const slot = Math.floor(receivedAt / (SLOT_SECONDS * 1e6));
    const reads = this.reads.at(`${slot} ${resource} ${userAgent}`, () => ({
      slot,
      resource,
      userAgent,
      first: receivedAt,
      last: receivedAt,
      lists: 0,
      streamingLists: 0,
      shortWatches: 0,
    }));
    return extend(reads, receivedAt);
  }
}
