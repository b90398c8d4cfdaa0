import { type Metadata, secondsOf } from '../workloads/metadata.ts';
import type { ConfigMapRecord } from './records.ts';

/** What Kustomize, Helm and checksums put at the end of a name. */
const HASH_SUFFIX = /[-.](?:[b-df-hj-np-tv-xz\d]{8,}|(?=[a-f]*\d)[\da-f]{7,})$/;
/** A number, a time or a UUID identifies something, so a program can work the name out. */
const IDENTIFIER = /[-.](?:[a-z]{0,3}\d+[a-z]?|\d{8}t\d+z?|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

/** A name without the hash at its end; undefined where it has none. */
export function stemOf(name: string): string | undefined {
  return HASH_SUFFIX.test(name) && !IDENTIFIER.test(name) ? name.replace(HASH_SUFFIX, '') : undefined;
}

interface Generation {
  /** The namespace and the stem. */
  family: string;
  isLabelled: boolean;
  createdAt: number;
  /** Orders those that were created in the same second. */
  resourceVersion: number;
}

const isNewer = (one: Generation, other: Generation): boolean =>
  (one.createdAt - other.createdAt || one.resourceVersion - other.resourceVersion) > 0;

/** The ConfigMaps whose names end in a hash. Those with one stem are generations of the same settings. */
export class Generations {
  private readonly hashed = new Map<ConfigMapRecord, Generation>();
  private newestInUse: Map<string, Generation> | undefined;

  add(record: ConfigMapRecord, { labels = {}, creationTimestamp, resourceVersion }: Metadata): void {
    const stem = stemOf(record.name);
    if (stem === undefined) return;
    this.hashed.set(record, {
      family: `${record.namespace}/${stem}`,
      isLabelled: Object.keys(labels).length > 0,
      createdAt: secondsOf(creationTimestamp) ?? 0,
      resourceVersion: Number(resourceVersion),
    });
  }

  isHashed(record: ConfigMapRecord): boolean {
    return this.hashed.has(record);
  }

  /** Whether it has labels, and no newer generation is in use. Ask only once all references are known. */
  isFoundByLabel(record: ConfigMapRecord): boolean {
    const generation = this.hashed.get(record);
    if (!generation?.isLabelled) return false;
    this.newestInUse ??= this.findNewestInUse();
    const newest = this.newestInUse.get(generation.family);
    return !(newest && isNewer(newest, generation));
  }

  private findNewestInUse(): Map<string, Generation> {
    const newest = new Map<string, Generation>();
    for (const [{ usedBy }, generation] of this.hashed) {
      const known = newest.get(generation.family);
      if (usedBy && (!known || isNewer(generation, known))) newest.set(generation.family, generation);
    }
    return newest;
  }
}
