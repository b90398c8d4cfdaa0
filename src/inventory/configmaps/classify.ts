import { affects, describeGaps, type Gap } from '../workloads/gaps.ts';
import type { ConfigMapRecord, Owner, Reference } from './records.ts';

export const CLASSES = ['inUse', 'heldByFinished', 'protected', 'orphaned', 'unknown'] as const;
export type ConfigMapClass = (typeof CLASSES)[number];

const mayBeLive = ({ state }: Owner): boolean => state === 'live' || state === 'unchecked';

export function classOf(record: ConfigMapRecord, gaps: readonly Gap[]): ConfigMapClass {
  if (record.usedBy) return 'inUse';
  if (record.marker || record.owners?.some(mayBeLive)) return 'protected';
  // The two classes that remain say that there is no other reference, which only whole lists can show.
  if (gaps.some((gap) => affects(gap, record.namespace))) return 'unknown';
  return record.heldBy || record.owners?.some(({ state }) => state === 'finished') ? 'heldByFinished' : 'orphaned';
}

function describeReference({ kind, name, namespace, via }: Reference): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name} names it in ${via}`;
}

function describeOwner({ kind, name, state }: Owner): string {
  if (state === 'absent') return `its owner, ${kind} ${name}, was not found`;
  return `${state === 'finished' ? 'finished ' : ''}${kind} ${name} owns it`;
}

/** Why a ConfigMap is in its class, as clauses. The deciding one comes first. */
export function reasonsFor(record: ConfigMapRecord, gaps: readonly Gap[]): string[] {
  const { usedBy = [], heldBy = [], owners = [], marker, namespace } = record;
  const found = classOf(record, gaps);
  return [
    ...(found === 'orphaned' ? ['no reference was found'] : []),
    ...(record.readableByName ? [`a program may fetch it by its name or labels: ${record.readableByName}`] : []),
    ...(found === 'unknown' ? [describeGaps(gaps.filter((gap) => affects(gap, namespace)))] : []),
    ...usedBy.map(describeReference),
    ...(marker ? [marker] : []),
    ...owners.filter(mayBeLive).map(describeOwner),
    ...heldBy.map((reference) => `finished ${describeReference(reference)}`),
    ...owners.filter((owner) => !mayBeLive(owner)).map(describeOwner),
  ];
}
