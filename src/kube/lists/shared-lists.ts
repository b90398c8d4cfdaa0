import { setImmediate as nextTurn } from 'node:timers/promises';
import type { KubeClient } from '../client.ts';
import type { Attempt, FailedReads, Problem } from '../problem.ts';
import { DEFINITIONS, JOBS, PODS, type Resource, resourceName, resourcePath } from '../resources.ts';
import { type Count, countObjects, type ListOutcome, type ListRequest, listPages } from './paging.ts';

interface ScanOptions extends Omit<ListRequest, 'resource' | 'namespace' | 'skipFieldSets'> {
  /** Finish this list before the others begin: objects must be listed before whatever may refer to them. */
  first?: boolean;
  /** Pods and Jobs come without `managedFields[].fieldsV1`, unless one of their readers asks for it. */
  needsFieldSets?: boolean;
}

export interface Scope {
  /** The namespace that was read; null for all. */
  namespace: string | null;
  /** The refusal of a cluster-wide read, after which only the context's namespace was read. */
  narrowedBy: Problem | null;
}

type ScanOutcome = ListOutcome & Scope;

export type Lists = Pick<SharedLists, 'scan' | 'count'>;

interface Scan {
  resource: Resource;
  options: ScanOptions;
  readers: Reader[];
}

interface Reader {
  onItem(item: unknown): void;
  resolve(outcome: ScanOutcome): void;
  reject(error: unknown): void;
}

/**
 * Lists in the run's scope: the `-n` namespace, else all, else the context's where all are forbidden. Scans of one
 * kind that are asked for in the same turn of the event loop share one pass, so checks ask before their first `await`.
 */
export class SharedLists {
  private waiting = new Map<string, Scan>();
  private readonly definitions: unknown[] = [];
  private definitionsRead: Promise<ScanOutcome> | undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly namespace: string | null,
  ) {}

  scan<T>(resource: Resource, options: ScanOptions, onItem: (item: T) => void): Promise<ScanOutcome> {
    if (this.waiting.size === 0) void nextTurn().then(() => this.runWaiting());
    const { labelSelector, fieldSelector, maxItems } = options;
    const key = JSON.stringify([resourcePath(resource, null), labelSelector, fieldSelector, maxItems]);
    const scan = this.waiting.get(key) ?? { resource, options, readers: [] };
    scan.options = {
      ...scan.options,
      first: scan.options.first || options.first,
      needsFieldSets: scan.options.needsFieldSets || options.needsFieldSets,
      metadataOnly: scan.options.metadataOnly && options.metadataOnly,
    };
    this.waiting.set(key, scan);
    return new Promise((resolve, reject) => scan.readers.push({ onItem, resolve, reject }));
  }

  /** One `limit=1` request, for a server that should not be asked for more. */
  count(resource: Resource, options: ScanOptions = {}): Promise<Attempt<Count> & Scope> {
    return this.inScope(resource, (namespace) => countObjects(this.client, { ...options, resource, namespace }));
  }

  /** The same lists, with what one check does not get recorded for it. */
  forCheck(failedReads: FailedReads): Lists {
    const recorded = async <T extends Scope & { problem?: Problem | null }>(
      read: Promise<T>,
      options: ScanOptions,
    ): Promise<T> => {
      const outcome = await read;
      failedReads.record(outcome.problem ?? outcome.narrowedBy, options);
      return outcome;
    };
    return {
      scan: (resource, options, onItem) => recorded(this.scanForCheck(resource, options, onItem), options),
      count: (resource, options = {}) => recorded(this.count(resource, options), options),
    };
  }

  /** Checks want the metadata of all CRDs at different times, and get one list. `clean` always lists afresh. */
  private async scanForCheck<T>(
    resource: Resource,
    options: ScanOptions,
    onItem: (item: T) => void,
  ): Promise<ScanOutcome> {
    const isPart = options.labelSelector || options.fieldSelector || options.maxItems;
    if (resource !== DEFINITIONS || !options.metadataOnly || isPart) return this.scan(resource, options, onItem);
    this.definitionsRead ??= this.scan<{ metadata: object }>(resource, options, ({ metadata }) =>
      // After `kubectl apply`, an annotation holds the whole schema.
      this.definitions.push({ metadata: { ...metadata, annotations: undefined } }),
    );
    const outcome = await this.definitionsRead;
    for (const item of this.definitions) onItem(item as T);
    return outcome;
  }

  private async runWaiting(): Promise<void> {
    const scans = [...this.waiting.values()];
    this.waiting = new Map();
    await Promise.all(scans.filter((scan) => scan.options.first).map((scan) => this.run(scan)));
    await Promise.all(scans.filter((scan) => !scan.options.first).map((scan) => this.run(scan)));
  }

  private async run({ resource, options, readers }: Scan): Promise<void> {
    const listening = new Set(readers);
    // One check's bug costs no other check its list.
    const deliver = (item: unknown): void => {
      for (const reader of listening) {
        try {
          reader.onItem(item);
        } catch (error) {
          listening.delete(reader);
          reader.reject(error);
        }
      }
    };
    const skipFieldSets = !options.needsFieldSets && [PODS, JOBS].map(resourceName).includes(resourceName(resource));
    try {
      const outcome = await this.inScope(resource, (namespace) =>
        listPages(this.client, { ...options, resource, namespace, skipFieldSets }, deliver),
      );
      for (const reader of listening) reader.resolve(outcome);
    } catch (error) {
      for (const reader of listening) reader.reject(error);
    }
  }

  private async inScope<T extends { problem?: Problem | null; items?: number }>(
    resource: Resource,
    read: (namespace: string | null) => Promise<T>,
  ): Promise<T & Scope> {
    const namespace = resource.namespaced ? this.namespace : null;
    const result = await read(namespace);
    const mayNarrow = resource.namespaced && namespace === null && !result.items;
    if (result.problem?.kind !== 'forbidden' || !mayNarrow) return { ...result, namespace, narrowedBy: null };
    const own = this.client.route.target.namespace;
    return { ...(await read(own)), namespace: own, narrowedBy: result.problem };
  }
}
