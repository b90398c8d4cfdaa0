import type { KubeClient } from '../../../kube/client.ts';
import { locateResource } from '../../../kube/discovery.ts';
import { listPages } from '../../../kube/lists/paging.ts';
import { REWRITES, writesOf } from '../../../kube/metrics/writes.ts';
import { attempt } from '../../../kube/problem.ts';
import { type Resource, resourcePath } from '../../../kube/resources.ts';
import type { BusyResource, ObjectName, SharedSecret, Writer } from '../busy-resource.ts';
import type { Measured } from '../observation.ts';
import { type Bookmark, watchWrites } from './metadata-watch.ts';
import { sharedSecretOf } from './shared-secret.ts';
import { AGAIN_AND_AGAIN } from './writers.ts';

const MOST_WATCHED = 3;
/** For all watches together. */
const WATCH_BYTES = 1_200_000;
/** More than etcd stores by default. */
const OBJECT_BYTES = 2_000_000;
const BOUNDS = { timeoutMs: 3000, retries: 0, optional: true };
/** A controller reports on an object fewer times than this for each Secret that it writes. */
const WRITES_FOR_A_SECRET = 20;

/** Watches the metadata of the busiest for a few seconds, to see who writes what. */
export function watchBusyResources(
  client: KubeClient,
  unwatched: readonly BusyResource[],
  measured: Measured,
  bookmark: Bookmark,
): Promise<BusyResource[]> {
  const watchable = unwatched.filter(({ resource }) => resource !== 'secrets').slice(0, MOST_WATCHED);
  const maxBytes = WATCH_BYTES / watchable.length;

  async function watch(busy: BusyResource): Promise<BusyResource['watched']> {
    if (busy.resource === 'secrets') return 'Secrets are never read';
    if (!watchable.includes(busy)) return 'busier resources were watched instead';
    const resource = await locateResource(client, busy.resource, measured.state);
    if (!resource) return 'discovery does not list it';
    const scope = { client, resource, measured, bookmark, maxBytes };
    const { value: watched, problem } = await attempt(watchWrites(scope, busy));
    if (problem) return problem.message;

    const readObjects = async (writer: Writer): Promise<Writer> => {
      const bytesEach = busy.isHeavy && writer.hottest && (await sizeOf(client, resource, writer.hottest));
      const mayShare = resource.group !== '' && loopsWithSecrets(writer, watched.seconds, measured);
      const sharedSecret = mayShare && (await readSharedSecret(client, resource, writer));
      return { ...writer, ...(bytesEach && { bytesEach }), ...(sharedSecret && { sharedSecret }) };
    };
    return { ...watched, writers: await Promise.all(watched.writers.map(readObjects)) };
  }

  return Promise.all(unwatched.map(async (busy) => ({ ...busy, watched: await watch(busy) })));
}

/** Whether it rewrites several objects without pause, while Secrets are rewritten at a pace to match. */
function loopsWithSecrets({ objects, writes, hottest }: Writer, watchSeconds: number, measured: Measured): boolean {
  const { objectPerSecond } = measured.thresholds['hot-writer'];
  const secretWrites = writesOf(measured.activity.succeeded, 'secrets', REWRITES);
  const writesInWindow = (writes * measured.seconds) / watchSeconds;
  const keepsPace = secretWrites >= Math.max(AGAIN_AND_AGAIN, writesInWindow / WRITES_FOR_A_SECRET);
  return objects > 1 && (hottest?.writes ?? 0) >= objectPerSecond * watchSeconds && keepsPace;
}

/** The metrics have only a resource's mean size, by which a small object beside a large one would be blamed too. */
async function sizeOf(client: KubeClient, resource: Resource, { namespace, name }: ObjectName): Promise<number> {
  // By a list, which the printed role allows.
  const options = { ...BOUNDS, query: { fieldSelector: `metadata.name=${name}` }, maxBytes: OBJECT_BYTES };
  const { value } = await attempt(client.get(resourcePath(resource, namespace), { ...options, truncates: true }));
  return Buffer.byteLength(value?.text ?? '');
}

/** Secrets are never read, so one that is fought over can be told only from the objects that name it. */
async function readSharedSecret(
  client: KubeClient,
  resource: Resource,
  { rewritten = [] }: Writer,
): Promise<SharedSecret | undefined> {
  const objects: (ObjectName & { spec?: unknown })[] = [];
  for (const { namespace, name } of rewritten) {
    const list = { resource, namespace, fieldSelector: `metadata.name=${name}`, ...BOUNDS };
    await listPages<{ spec?: unknown }>(client, list, ({ spec }) => {
      objects.push({ namespace, name, spec });
    });
  }
  return sharedSecretOf(objects);
}
