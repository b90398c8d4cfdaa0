import type { EventWrites } from '../../diagnoses/codes/event-flood.ts';
import type { Runners } from '../../diagnoses/facts/client.ts';
import type { Rewrites } from '../../diagnoses/facts/writes.ts';

export interface ObjectName {
  namespace: string | null;
  name: string;
}

/** A Secret that several objects name as their only one. */
export interface SharedSecret extends ObjectName {
  /** Where they name it, such as `spec.secretName`. */
  field: string;
  /** The objects' names. They are in the Secret's namespace. */
  owners: string[];
}

/** The objects of one resource that one program kept rewriting, or that several kept undoing. */
export interface Writer
  extends Pick<Rewrites, 'managers' | 'writes' | 'objects' | 'hottest' | 'contested' | 'turnover'> {
  /** The first few of the objects, the hottest first. */
  rewritten?: ObjectName[];
  /** The size of the hottest, where it was read. */
  bytesEach?: number;
  sharedSecret?: SharedSecret;
}

export type EventWriter = Pick<EventWrites, 'components' | 'reason' | 'namespace' | 'writes' | 'bytesEach'>;

/** What a short watch of a resource's metadata showed. */
export interface WatchedWrites {
  seconds: number;
  changes: number;
  writers: Writer[];
  eventSource?: EventWriter;
}

/** A resource that is written more than its objects can need. */
export interface BusyResource {
  resource: string;
  /** In the window, beyond what is usual for so many objects. */
  excessWrites: number;
  /** Its writes are so large that a slow writer matters. */
  isHeavy?: boolean;
  /** Where there was no watch, a clause that says why. */
  watched: WatchedWrites | string;
  /** What runs under the users that write it. */
  runners?: Record<string, Runners>;
}
