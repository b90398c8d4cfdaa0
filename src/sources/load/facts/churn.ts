import { sum, unique } from '../../../collections.ts';
import { countAbove, countUpTo, meanOf } from '../../../kube/metrics/histogram.ts';
import { type Activity, histogramOf, type Reading, resourceRowOf, rowOf } from '../../../kube/metrics/reading.ts';
import type { OwnRequest } from '../../../kube/metrics/window.ts';
import { ALL_WRITES, writesOf, writtenResources } from '../../../kube/metrics/writes.ts';
import { rounded } from '../../../text/quantities.ts';
import type { RequestRow, ResourceRow } from '../data.ts';
import type { Measured } from '../observation.ts';
import { sightingsOf } from './clients.ts';

/** Kubelets watch these one object at a time. */
export const WATCHED_SINGLY: ReadonlySet<string> = new Set(['configmaps', 'secrets']);
/** A bucket bound of the reply sizes. Few single objects are larger. */
const LARGE_REPLY_BYTES = 10_000;
const SMALL_OBJECT_BYTES = 4000;
/** Above one, since the server's own lists add to the objects fetched. */
const OBJECTS_IN_A_REAL_LIST = 1.5;
/** A watch that resumes starts with a few events at most; one without a resource version, with every object. */
const EVENTS_IN_A_REPLAY = 10;

/** What was listed and watched of one resource during the window. */
export interface Churn {
  resource: string;
  lists: number;
  /** Those that asked for more than one object. */
  collectionLists: number;
  /** Watches that sent the collection first. */
  streamingLists: number;
  watches: number;
  shortWatches: number;
  /** Streaming watches of one object that began. A kubelet closes its own as soon as it sees `immutable`. */
  singleObjectStreams: number;
  bytes: number;
  /** The time that the server spent on the lists. */
  listSeconds: number;
  /** Null where the server does not count them. */
  objects: number | null;
}

export function churnByResource(requests: readonly RequestRow[], measured: Measured): Churn[] {
  const { activity, state, sampled } = measured;
  const limits = measured.thresholds['relist-storm'];
  const reads = requests.filter(({ verb }) => verb === 'LIST' || verb === 'WATCH');
  const active = [...reads.map(({ resource }) => resource), ...writtenResources(activity)];
  const readsByKey = new Map(reads.map((row) => [`${row.verb} ${row.resource}`, row]));

  return unique([...active, ...Object.keys(state.watchers)]).map((resource) => {
    const rowFor = (verb: string): Pick<RequestRow, 'count' | 'rejected'> =>
      readsByKey.get(`${verb} ${resource}`) ?? { count: 0, rejected: 0 };
    const lists = rowFor('LIST');
    const watches = rowFor('WATCH');
    const endedSoon = countUpTo(histogramOf(activity.watchLife, resource), limits.shortWatchSeconds);
    // A watch that is turned away ends at once too.
    const shortWatches = Math.min(watches.count, endedSoon + watches.rejected);

    // Beside kubelets' lists, a few scans of the whole collection fetch as much as a storm of small lists would.
    const inDoubt = WATCHED_SINGLY.has(resource) && sightingsOf(resource, sampled) < limits.minimumCount;
    const fewScans = inDoubt ? limits.minimumCount * rowOf(state.objects, resource) : 0;
    const served = lists.count - lists.rejected;
    // Lists that were turned away are taken to be like those that were served.
    const collectionShare = served > 0 ? countCollectionLists(resource, served, fewScans, measured) / served : 1;

    const initialEvents = resourceRowOf(activity.initialEvents, resource);
    const singleObjectStreams = resourceRowOf(activity.singleObjectStreams, resource);
    const ofCollections = Math.max(0, shortWatches - singleObjectStreams);
    // Where most short watches come with a list, what they begin with is history and not the collection.
    const replays = initialEvents >= EVENTS_IN_A_REPLAY * ofCollections && lists.count < ofCollections / 2;
    const streamingLists = Math.max(resourceRowOf(activity.streamingLists, resource), replays ? ofCollections : 0);
    const streams = streamingLists > 0;

    const own = measured.own.filter(({ key }) => key === `LIST ${resource}`);
    const lessOwn = (total: number, part: (request: OwnRequest) => number): number =>
      lists.count > 0 ? Math.max(0, total - sum(own, part)) : 0;
    const bytes = lessOwn(histogramOf(activity.listBytes, resource).sum, (request) => request.bytes ?? 0);
    const objects = lessOwn(returnedOf(resource, activity), ({ limit }) => limit ?? 0);
    return {
      resource,
      streamingLists,
      shortWatches,
      singleObjectStreams,
      lists: lists.count,
      collectionLists: Math.round(collectionShare * lists.count),
      watches: watches.count,
      bytes: bytes + (streams ? rowOf(activity.watchBytes, resource) : 0),
      listSeconds: lessOwn(histogramOf(activity.latency, `LIST ${resource}`).sum, ({ ms }) => ms / 1000),
      objects: state.tells.listedObjects || streams ? objects + (streams ? initialEvents : 0) : null,
    };
  });
}

const returnedOf = (resource: string, { returnedFromEtcd, returnedFromCache }: Activity): number =>
  resourceRowOf(returnedFromEtcd, resource) + resourceRowOf(returnedFromCache, resource);

/**
 * The request metrics file a list of one named object under its namespace, like any other. Such lists are told by
 * what they fetch, or on servers that do not count that, by their size and by whether etcd was asked for a range.
 * Up to `fewScans` objects fetched are not yet a sign that the small lists fetched them.
 */
function countCollectionLists(resource: string, served: number, fewScans: number, reading: Reading): number {
  const { activity, state } = reading;
  const sizes = histogramOf(activity.listBytes, resource);
  const large = Math.min(served, countAbove(sizes, LARGE_REPLY_BYTES));
  if (!state.tells.listedObjects) {
    const plainlyMany = !WATCHED_SINGLY.has(resource) && (meanOf(sizes) ?? 0) > SMALL_OBJECT_BYTES;
    return plainlyMany || resourceRowOf(activity.etcdLists, resource) >= served / 2 ? served : large;
  }
  if (!Object.hasOwn(state.singleObjectWatchers, resource)) return served;
  const fetched =
    resourceRowOf(activity.fetchedFromEtcd, resource) + resourceRowOf(activity.fetchedFromCache, resource);
  if (fetched < OBJECTS_IN_A_REAL_LIST * served) return 0;
  // One large list can account for every object returned; then only what selectors discarded speaks for the rest.
  const unexplained = large > 0 ? fetched - returnedOf(resource, activity) : fetched;
  return unexplained >= Math.max(OBJECTS_IN_A_REAL_LIST * (served - large), fewScans) ? served : large;
}

/** The changes that were stored. Where the server does not count those, the writes that it accepted. */
export const changesOf = (resource: string, activity: Activity): number =>
  resourceRowOf(activity.changes, resource) || writesOf(activity.succeeded, resource, ALL_WRITES);

/** The events that told watchers of a change. Those that a watch begins with count as its list. */
const deliveredEvents = (resource: string, { delivered, initialEvents }: Activity): number =>
  Math.max(0, resourceRowOf(delivered, resource) - resourceRowOf(initialEvents, resource));

export const watchersOfChange = (resource: string, activity: Activity): number =>
  deliveredEvents(resource, activity) / (changesOf(resource, activity) || Infinity);

/** 0 where no event was sent in the window. */
export const meanEventBytes = (resource: string, { encodedEventBytes, encodedEvents }: Activity): number =>
  resourceRowOf(encodedEventBytes, resource) / (resourceRowOf(encodedEvents, resource) || 1);

/** What watchers were sent. A watch's own bytes are counted only when it ends, so these are from the mean event. */
export function deliveriesOf(resource: string, { activity, state }: Reading): { events: number; bytes: number } {
  const events = deliveredEvents(resource, activity);
  const meanSoFar = resourceRowOf(state.eventBytesSent, resource) / (resourceRowOf(state.eventsSent, resource) || 1);
  return { events, bytes: events * (meanEventBytes(resource, activity) || meanSoFar) };
}

/** The busiest first. */
export function resourceRows(churns: readonly Churn[], measured: Measured, storming: Set<string>): ResourceRow[] {
  const { seconds, activity, state } = measured;
  const rate = (count: number): number => (seconds > 0 ? rounded(count / seconds) : 0);
  const rows = churns.map(({ resource, lists, watches, shortWatches, streamingLists, bytes, objects }) => ({
    resource,
    listsPerSecond: rate(lists),
    watchesPerSecond: rate(watches),
    watchers: rowOf(state.watchers, resource),
    shortWatchesPerSecond: rate(shortWatches),
    streamingListsPerSecond: rate(streamingLists),
    listBytesPerSecond: Math.round(rate(bytes)),
    watchBytesPerSecond: Math.round(rate(deliveriesOf(resource, measured).bytes)),
    listedObjectsPerSecond: objects === null || seconds === 0 ? null : rate(objects),
    writesPerSecond: rate(writesOf(activity.requests, resource, ALL_WRITES)),
    storm: storming.has(resource),
  }));
  return rows.sort(
    (a, b) =>
      Number(b.storm) - Number(a.storm) ||
      sentPerSecond(b) - sentPerSecond(a) ||
      callsPerSecond(b) - callsPerSecond(a) ||
      b.watchers - a.watchers,
  );
}

const sentPerSecond = (row: ResourceRow): number => row.listBytesPerSecond + (row.watchBytesPerSecond ?? 0);

export const callsPerSecond = (row: ResourceRow): number =>
  row.listsPerSecond + row.watchesPerSecond + (row.writesPerSecond ?? 0);
