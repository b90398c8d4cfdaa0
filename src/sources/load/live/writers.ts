import { compact, groupBy, ranked, sum, unique } from '../../../collections.ts';
import type { Metadata } from '../../../inventory/workloads/metadata.ts';
import { isControlPlane } from '../../../text/kubernetes-names.ts';
import type { Writer } from '../busy-resource.ts';

/** Fewer rewrites of one object in a few seconds are a rollout, or a heartbeat. */
export const AGAIN_AND_AGAIN = 3;
/** A new object is updated several times as it starts. */
const STARTING_WRITES = 6;
const MOST_WRITERS = 5;
const MOST_NAMED_OBJECTS = 5;

export interface Change {
  type: string;
  metadata: Metadata;
}

type Entry = NonNullable<Metadata['managedFields']>[number];

/** One object's rewrites by one program, or by those that fight over it. */
interface ObjectWrites {
  namespace: string | null;
  name: string;
  writes: number;
  programs: string[];
  managers: string[];
  contestedField?: string;
}

/** `{"f:spec": {"f:replicas": {}}}` is `spec.replicas`. */
function fieldsOf(set: unknown, prefix: string = ''): string[] {
  const children = Object.entries(set ?? {}).filter(([key]) => key !== '.');
  if (children.length === 0) return compact([prefix]);
  return children.flatMap(([key, child]) =>
    fieldsOf(child, key.startsWith('f:') ? compact([prefix, key.slice(2)]).join('.') : `${prefix}[${key.slice(2)}]`),
  );
}

function ownersOf({ managedFields = [] }: Metadata): Map<string, string> {
  return new Map(
    managedFields.flatMap(({ manager = '', fieldsV1 }) => fieldsOf(fieldsV1).map((field) => [field, manager])),
  );
}

/** Who made a change. The times of managed fields are in whole seconds, so the generation breaks a tie. */
export function writerOfChange(now: Metadata, before?: Metadata): string {
  const isStatus = ({ subresource }: Entry): boolean => subresource === 'status';
  const wroteStatus = now.generation !== undefined && now.generation === before?.generation;
  const [latest] = (now.managedFields ?? []).toSorted(
    (a, b) =>
      (b.time ?? '').localeCompare(a.time ?? '') ||
      Number(isStatus(b) === wroteStatus) - Number(isStatus(a) === wroteStatus),
  );
  return latest?.manager ?? '';
}

/** What the field managers of one program's parts have in common: the first word of their names. */
export const familyOf = (manager: string): string => (isControlPlane(manager) ? manager : manager.replace(/-.*/, ''));

const isStatusField = (field: string): boolean => /^status\b/.test(field);

/** The parts of a controller pass work to each other through an object's status, which is no fight. */
const isHandOff = (field: string, from: string, to: string): boolean =>
  isStatusField(field) && familyOf(from) === familyOf(to);

/** The field that changed hands most often, where that happened again and again. */
function fightAmong(owners: readonly Map<string, string>[]): Omit<ObjectWrites, 'namespace' | 'name'> | undefined {
  const takeovers = owners.flatMap((now, index) =>
    [...now].flatMap(([field, to]) => {
      const from = owners[index - 1]?.get(field) ?? to;
      return from === to || isHandOff(field, from, to) ? [] : [{ field, managers: [from, to] }];
    }),
  );
  const [contestedField, count = 0] = ranked(takeovers, ({ field }) => field)[0] ?? [];
  if (count < AGAIN_AND_AGAIN) return undefined;
  const managers = unique(takeovers.filter(({ field }) => field === contestedField).flatMap((one) => one.managers));
  // The first change that was seen has none before it to compare with.
  return { contestedField, managers, programs: managers.toSorted(), writes: count + 1 };
}

function writesOfObject(changes: readonly Change[]): ObjectWrites[] {
  const { namespace = null, name = '' } = changes[0]?.metadata ?? {};
  const owners = changes.map(({ metadata }) => ownersOf(metadata));
  const fight = fightAmong(owners);
  if (fight) return [{ ...fight, namespace, name }];

  const statusFields = owners.flatMap((owner) => [...owner].filter(([field]) => isStatusField(field)));
  const statusWriters = new Set(statusFields.map(([, manager]) => manager));
  const programOf = (manager: string): string => (statusWriters.has(manager) ? familyOf(manager) : manager);
  const managers = changes.flatMap(({ type, metadata }, index) =>
    type === 'MODIFIED' ? [writerOfChange(metadata, changes[index - 1]?.metadata)] : [],
  );
  const fewest = changes[0]?.type === 'ADDED' ? STARTING_WRITES : AGAIN_AND_AGAIN;
  return [...groupBy(managers, programOf)]
    .filter(([, own]) => own.length >= fewest)
    .map(([program, own]) => ({ namespace, name, writes: own.length, programs: [program], managers: unique(own) }));
}

/** `objects` have the most writes first. */
function writerOfObjects(objects: readonly ObjectWrites[]): Writer {
  const [top] = objects;
  const writes = sum(objects, (object) => object.writes);
  return {
    managers: compact(unique(objects.flatMap(({ managers }) => managers))).sort(),
    writes,
    objects: objects.length,
    hottest: top ? { namespace: top.namespace, name: top.name, writes: top.writes } : null,
    rewritten: objects.slice(0, MOST_NAMED_OBJECTS).map(({ namespace, name }) => ({ namespace, name })),
    ...(top?.contestedField && { contested: { field: top.contestedField, takeovers: writes } }),
  };
}

/** Who keeps rewriting objects, the busiest first. */
export function writersIn(changes: readonly Change[]): Writer[] {
  const busiestFirst = (a: { writes: number }, b: { writes: number }): number => b.writes - a.writes;
  const objects = [...groupBy(changes, ({ metadata }) => metadata.uid).values()].flatMap(writesOfObject);
  const keyOf = ({ programs, contestedField }: ObjectWrites): string => JSON.stringify([programs, contestedField]);
  const byWriter = groupBy(objects.sort(busiestFirst), keyOf);
  return [...byWriter.values()].map(writerOfObjects).sort(busiestFirst).slice(0, MOST_WRITERS);
}
