import { compact } from '../../../collections.ts';
import type { EventWrites } from '../../../diagnoses/codes/event-flood.ts';
import type { Client } from '../../../diagnoses/facts/client.ts';
import type { Rewrites } from '../../../diagnoses/facts/writes.ts';
import { meanStoredBytes } from '../../../kube/metrics/objects.ts';
import { resourceRowOf, rowOf, type State, type Table } from '../../../kube/metrics/reading.ts';
import { REWRITES, writesOf } from '../../../kube/metrics/writes.ts';
import { formatSeconds } from '../../../text/durations.ts';
import { isControlPlane } from '../../../text/kubernetes-names.ts';
import { formatList, formatRate, plural } from '../../../text/quantities.ts';
import type { BusyResource, WatchedWrites, Writer } from '../busy-resource.ts';
import { familyOf } from '../live/writers.ts';
import type { Measured, SampledRequests } from '../observation.ts';
import { meanBodyBytes } from './busy.ts';
import { watchersOfChange } from './churn.ts';
import { culpritsAmong } from './clients.ts';

/** The dump is sampled by resource, so its users stand for a writer only if that makes this share of the changes. */
const MOST_WRITES = 0.8;
/** A user's least share of the sampled writes. Higher than for readers, since few writes are caught. */
const CULPRIT_SHARE = 0.25;

const EVENT_RESOURCES = ['events', 'events.events.k8s.io'];

export type WriteFact = (Rewrites | EventWrites) & {
  /** It is about most of the writes to its resource, so those in the dump are its own. */
  isMostWrites: boolean;
};

type Totals = Pick<WriteFact, 'confidence' | 'about' | 'seconds' | 'writes' | 'bytesEach' | 'clients' | 'isMostWrites'>;
type RewriteFact = Rewrites & WriteFact;

/** Who writes the busy resources. Where one could not be watched, what the metrics alone say. */
export function writeFacts(busy: readonly BusyResource[], measured: Measured): WriteFact[] {
  const runners = new Map(busy.flatMap((one) => Object.entries(one.runners ?? {})));
  const clientsOf = (fact: WriteFact): Client[] =>
    culpritsAmong(requestsBehind(fact, measured.sampled), CULPRIT_SHARE).map(
      ({ user, priorityLevel, concurrency }) => ({
        user,
        priorityLevel,
        concurrency,
        ...runners.get(user),
      }),
    );
  const shared = busy.flatMap((one) => sharedSecretFacts(one, measured));
  const others = busy.flatMap((one) => factsOfResource(one, measured));
  return [...shared, ...others.filter((fact) => !shared.some((cause) => followsFrom(cause, fact)))].map((fact) => ({
    ...fact,
    clients: fact.isMostWrites ? clientsOf(fact) : [],
  }));
}

/** The sampled requests of the kind that a fact is about. */
export function requestsBehind(fact: WriteFact, sampled: readonly SampledRequests[]): SampledRequests[] {
  const isRewrite = ({ verb }: SampledRequests): boolean => verb === 'update' || verb === 'patch';
  if (fact.kind === 'event-writes')
    return sampled.filter((one) => /^events\b/.test(one.resource) && (one.verb === 'create' || isRewrite(one)));
  // A `create` that names its object is for a subresource, such as the scheduler's binding.
  const isTurnover = ({ verb, single }: SampledRequests): boolean =>
    verb === 'delete' || (verb === 'create' && !single);
  return sampled.filter(({ resource }) => resource === fact.resource).filter(fact.turnover ? isTurnover : isRewrite);
}

function factsOfResource(busy: BusyResource, measured: Measured): WriteFact[] {
  const { resource, excessWrites } = busy;
  const { activity, state, seconds } = measured;
  const totals: Totals = {
    confidence: 'measured',
    about: { resource: [resource], storage: ['etcd'] },
    seconds,
    writes: excessWrites,
    // A patch is smaller than the object that it makes etcd store, so the mean stored object counts too.
    bytesEach: Math.round(Math.max(meanBodyBytes(resource, activity), meanStoredBytes(resource, state))) || null,
    clients: [],
    isMostWrites: true,
  };
  return resource === 'events' ? eventFacts(busy, totals, state) : rewriteFacts(busy, totals, measured);
}

const unnamed = (what: string, why: string): string =>
  `${what} are not known: ${why}. A short watch of the metadata, or the audit log, would name them.`;

const describeWatch = ({ changes, seconds }: WatchedWrites): string =>
  `Seen in ${plural(changes, 'change')} over ${formatSeconds(seconds)}, by a watch of the metadata. The names are field managers.`;

function describeCount(what: string, resource: string, verbs: readonly string[], measured: Measured): string {
  const rate = writesOf(measured.activity.succeeded, resource, verbs) / measured.seconds;
  return `The API servers counted ${formatRate(rate)} ${what} of ${resource} a second.`;
}

function rewriteFacts({ resource, watched }: BusyResource, totals: Totals, measured: Measured): RewriteFact[] {
  const { activity } = measured;
  const rewritesIn = (table: Table): number => writesOf(table, resource, REWRITES);
  const stored = rewritesIn(activity.succeeded);
  const rate = describeCount('rewrites', resource, REWRITES, measured);
  const nobody = { objects: 0, hottest: null, managers: [] };
  const whole: RewriteFact = { ...totals, ...nobody, kind: 'rewrites', evidence: [rate], resource };

  const writers = typeof watched === 'string' ? [] : watched.writers;
  const { hottest, managers } =
    writers.find((writer) => writer.hottest && !writer.managers.some(isControlPlane)) ?? whole;
  const conflicts = { count: rewritesIn(activity.conflicts), of: rewritesIn(activity.requests) };
  const conflicting = conflicts.count > 0 && { ...whole, hottest, managers, conflicts, writes: stored };
  if (typeof watched === 'string') {
    const isMostWrites = totals.writes >= MOST_WRITES * stored;
    const evidence = [rate, unnamed('The objects and their writers', watched)];
    return compact([conflicting, { ...whole, confidence: 'inferred', evidence, isMostWrites }]);
  }

  const createdInWatch = (rowOf(activity.created, resource) * watched.seconds) / measured.seconds;
  const isMostWrites = ({ turnover, objects, writes }: Writer): boolean =>
    turnover ? 2 * objects > createdInWatch : writes >= MOST_WRITES * watched.changes;
  const factOf = (writer: Writer): RewriteFact => ({
    ...whole,
    ...writer,
    // The scheduler and the controllers record Events about each object that comes and goes.
    about: writer.turnover ? { ...whole.about, resource: [resource, ...EVENT_RESOURCES] } : whole.about,
    namespace: (writer.hottest ?? writer.turnover)?.namespace,
    seconds: watched.seconds,
    watchers: watchersOfChange(resource, activity),
    isMostWrites: isMostWrites(writer),
    evidence: [
      describeWatch(watched),
      writer.turnover ? describeCount('deletions', resource, ['DELETE'], measured) : rate,
    ],
  });
  const unchanged = Math.round(totals.writes - (watched.changes * totals.seconds) / watched.seconds);
  // A burst that had ended before the watch would look the same, but for etcd's own count.
  const neverStored = resourceRowOf(activity.etcdWrites, resource) < stored / 2 && unchanged > stored / 2;
  const idle = neverStored && { ...whole, about: { resource: [resource] }, writes: unchanged, noChange: true };
  return compact([...writers.map(factOf), conflicting, idle]);
}

/** A Secret that a controller rewrites for several objects in turn. */
function sharedSecretFacts({ resource, watched }: BusyResource, measured: Measured): RewriteFact[] {
  if (typeof watched === 'string') return [];
  const writes = writesOf(measured.activity.succeeded, 'secrets', REWRITES);
  return watched.writers.flatMap(({ sharedSecret, managers, writes: ownerWrites }): RewriteFact[] => {
    if (!sharedSecret) return [];
    const { namespace, name, field, owners } = sharedSecret;
    const pace = `${formatRate(ownerWrites / watched.seconds)} times a second`;
    return [
      {
        kind: 'rewrites',
        confidence: 'inferred',
        about: { resource: ['secrets', resource], storage: ['etcd'] },
        evidence: [
          `Each has it in ${field}. They are rewritten ${pace}, by ${formatList(managers, 3) || 'their controller'}.`,
          `${describeCount('rewrites', 'secrets', REWRITES, measured)} The Secret itself was not read.`,
        ],
        resource: 'secrets',
        namespace,
        seconds: measured.seconds,
        writes,
        objects: 1,
        hottest: { namespace, name, writes },
        managers,
        bytesEach: null,
        clients: [],
        isMostWrites: false,
        sharedBy: { resource, names: owners, field },
      },
    ];
  });
}

/** Whether these writes are only the controller's work on a shared Secret, which would end with the sharing. */
function followsFrom(shared: RewriteFact, fact: WriteFact): boolean {
  if (fact.kind !== 'rewrites') return false;
  if (fact.managers.length === 0) return shared.about?.resource?.includes(fact.resource) === true;
  const families = shared.managers.map(familyOf);
  const isNearby = (fact.hottest ?? fact.turnover)?.namespace === shared.namespace;
  return isNearby && fact.managers.every((manager) => families.includes(familyOf(manager)));
}

function eventFacts({ watched }: BusyResource, totals: Totals, state: State): WriteFact[] {
  const rate = `The API servers counted ${formatRate(totals.writes / totals.seconds)} writes of Events a second.`;
  const whole = { ...totals, kind: 'event-writes', nodes: rowOf(state.objects, 'nodes') } as const;
  if (typeof watched === 'string') {
    const evidence = [rate, unnamed('Their sources', watched)];
    return [{ ...whole, confidence: 'inferred', evidence, components: [], reason: null, isMostWrites: false }];
  }
  const { seconds, changes, eventSource: source } = watched;
  if (!source) return [];
  const seen = `Seen over ${formatSeconds(seconds)}, by a watch of their metadata${source.namespace ? `, mostly in "${source.namespace}"` : ''}.`;
  const bytesEach = source.bytesEach ?? whole.bytesEach;
  const isMostWrites = source.writes >= MOST_WRITES * changes;
  return [{ ...whole, ...source, evidence: [seen, rate], seconds, bytesEach, isMostWrites }];
}
