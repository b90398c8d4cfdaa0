import type { CoreV1Event } from '@kubernetes/client-node';
import { compact, groupBy, ranked, sum, unique } from '../../../collections.ts';
import type { KubeClient } from '../../../kube/client.ts';
import { locateResource } from '../../../kube/discovery.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import { ALL_WRITES, writesOf } from '../../../kube/metrics/writes.ts';
import { attempt, KubeError } from '../../../kube/problem.ts';
import { type Resource, resourceName, resourcePath } from '../../../kube/resources.ts';
import { isControlPlane } from '../../../text/kubernetes-names.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import type { BusyResource, EventWriter, Measured } from '../observation.ts';
import { type Change, writerOfChange, writersIn } from './writers.ts';

const WATCH_SECONDS = 3;
const MOST_WATCHED = 3;
/** For all watches together. With the samples of the dump, naming stays under 2 MB. */
const WATCH_BYTES = 1_200_000;
const BOUNDS = { timeoutMs: (WATCH_SECONDS + 3) * 1000, retries: 0, optional: true };
const WATCH_OPTIONS = {
  ...BOUNDS,
  accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1',
  truncates: true,
};
const EVENTS_READ = 5;
const EVENT_OPTIONS = { ...BOUNDS, timeoutMs: 2000, maxBytes: 20_000 };

/** A resource version from late in the window, and when it was read. All resources of one etcd share its numbers. */
interface Bookmark {
  resourceVersion?: string | null;
  at: number;
}

interface Watched {
  seconds: number;
  changes: Change[];
  isCut: boolean;
}

/** Watches the metadata of the busiest for a few seconds, to see who writes what. */
export function watchBusyResources(
  client: KubeClient,
  busy: readonly BusyResource[],
  measured: Measured,
  bookmark: Bookmark,
): Promise<BusyResource[]> {
  const maxBytes = WATCH_BYTES / Math.min(MOST_WATCHED, busy.length);

  async function watchFrom(resource: Resource, resourceVersion: string, timeoutSeconds: number): Promise<Watched> {
    const query = { watch: true, resourceVersion, timeoutSeconds };
    const { text, ms } = await client.get(resourcePath(resource, null), { query, maxBytes, ...WATCH_OPTIONS });
    // The last line is empty, or was cut at the limit.
    const changes = text.split('\n').slice(0, -1).map(parseChange);
    return { seconds: ms / 1000, changes, isCut: Buffer.byteLength(text) > maxBytes };
  }

  /** Gives nothing where the changes do not fit the rate in the metrics, as when Events have an etcd of their own. */
  async function replay(resource: Resource): Promise<Watched | undefined> {
    const { value } = bookmark.resourceVersion ? await attempt(watchFrom(resource, bookmark.resourceVersion, 1)) : {};
    if (!value) return undefined;
    const rate = writesOf(measured.activity.succeeded, resourceName(resource), ALL_WRITES) / measured.seconds;
    const [seconds, byRate] = [(performance.now() - bookmark.at) / 1000, value.changes.length / (rate || 1)];
    if (value.isCut) return { ...value, seconds: Math.min(seconds, byRate) };
    return rate === 0 || (byRate > seconds / 3 && byRate < 3 * seconds) ? { ...value, seconds } : undefined;
  }

  async function watchFromNow(resource: Resource): Promise<Watched> {
    const list = { resource, namespace: null, metadataOnly: true, pageSize: 1, maxItems: 1, ...BOUNDS };
    const { resourceVersion, problem } = await listPages(client, list, () => undefined);
    if (resourceVersion) return watchFrom(resource, resourceVersion, WATCH_SECONDS);
    throw new KubeError(problem ?? { kind: 'bad-reply', message: 'the list had no resource version' });
  }

  async function watch(name: string, index: number): Promise<BusyResource['watched']> {
    if (name === 'secrets') return 'Secrets are never read';
    if (index >= MOST_WATCHED) return 'busier resources were watched instead';
    const resource = await locateResource(client, name, measured.state);
    if (!resource) return 'discovery does not list it';
    const { value, problem } = await attempt(replay(resource).then((replayed) => replayed ?? watchFromNow(resource)));
    if (problem) return problem.message;
    const { seconds, changes } = value;
    return name === 'events'
      ? { seconds, changes: changes.length, writers: [], eventSource: await eventSourceOf(client, resource, changes) }
      : { seconds, changes: changes.length, writers: writersIn(changes) };
  }

  return Promise.all(busy.map(async (one, index) => ({ ...one, watched: await watch(one.resource, index) })));
}

function parseChange(line: string): Change {
  try {
    const { type, object } = JSON.parse(line);
    if (type !== 'ERROR') return { type, metadata: object?.metadata ?? {} };
  } catch {
    // A line that is no event counts as an error too.
  }
  throw new KubeError({ kind: 'server', message: 'the watch ended with an error' });
}

/** Who writes the most Events. Metadata has no reason, so a few are read whole; their messages are not kept. */
async function eventSourceOf(
  client: KubeClient,
  resource: Resource,
  changes: Change[],
): Promise<EventWriter | undefined> {
  const written = changes.filter(({ type }) => type !== 'DELETED').map(({ metadata }) => metadata);
  const groups = [...groupBy(written, writerOfChange)].sort((a, b) => b[1].length - a[1].length);
  const componentOf = (event: CoreV1Event): string => event.reportingComponent || event.source?.component || '';
  // The second, in case the first is the control plane at its usual work.
  for (const [manager, own] of groups.slice(0, 2)) {
    const reads = own
      .filter((_metadata, index) => index % Math.ceil(own.length / EVENTS_READ) === 0)
      .map(({ namespace = null, name }) => resourcePath(resource, namespace, name))
      .map((path) => attempt(client.getJson<CoreV1Event>(path, EVENT_OPTIONS)));
    const events = compact((await Promise.all(reads)).map(({ value }) => value));
    const [component = ''] = ranked(events, componentOf)[0] ?? [];
    const theirs = events.filter((event) => componentOf(event) === component);
    const isBuiltIn = isControlPlane(manager) || isControlPlane(component);
    if (isBuiltIn && 2 * theirs.filter(({ type }) => type === 'Warning').length <= theirs.length) continue;

    const [namespace = null, inNamespace = 0] = ranked(own, (metadata) => metadata.namespace)[0] ?? [];
    const [reason] = ranked(theirs, (event) => event.reason)[0] ?? [];
    return {
      components: unique(compact([component && quoteBriefly(component, 100), manager])),
      reason: reason ? quoteBriefly(reason, 100) : null,
      namespace: 2 * inNamespace > own.length ? namespace : null,
      writes: Math.round(own.length * (events.length > 0 ? theirs.length / events.length : 1)),
      bytesEach: Math.round(sum(theirs, (event) => JSON.stringify(event).length) / theirs.length) || null,
    };
  }
  return undefined;
}
