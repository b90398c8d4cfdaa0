import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { BlockParser } from './block-parser.ts';

/** So much input is parsed in the time that a worker takes to start. */
export const BYTES_BEFORE_WORKERS: number = 8 * 2 ** 20;
/** The main thread cannot take the results of more. */
const MAX_WORKERS = 2;
/** Enough to keep a worker busy while the main thread does something else. */
const BLOCKS_PER_WORKER = 6;
/** A smaller block is parsed sooner than it is sent. */
const SMALLEST_SENT_BYTES = 16 * 1024;

class ParserThread<Result> {
  private readonly worker: Worker;
  private readonly waiting: { resolve(result: Result): void; reject(error: unknown): void }[] = [];
  private failure: unknown;

  constructor(script: string) {
    // A worker keeps nothing from one block to the next.
    const resourceLimits = { maxYoungGenerationSizeMb: 6 };
    this.worker = new Worker(script, { eval: true, execArgv: [], resourceLimits });
    this.worker.on('message', (result: Result) => this.waiting.shift()?.resolve(result));
    this.worker.on('error', (error) => {
      this.failure = error;
      for (const { reject } of this.waiting.splice(0)) reject(error);
    });
  }

  get hasRoom(): boolean {
    return this.waiting.length < BLOCKS_PER_WORKER;
  }

  parse(block: Buffer, setting: unknown): Promise<Result> {
    if (this.failure) return Promise.reject(this.failure);
    const copy = new Uint8Array(block).buffer;
    this.worker.postMessage([copy, setting], [copy]);
    return new Promise((resolve, reject) => this.waiting.push({ resolve, reject }));
  }

  stop(): Promise<number> {
    return this.worker.terminate();
  }
}

/** Parses each block in a worker that has room for it, or else on this thread. */
export class ParserPool<Result, Setting = void> {
  private threads: ParserThread<Result>[] | undefined;
  private bytes = 0;

  constructor(private readonly parser: BlockParser<Result, Setting>) {}

  /** The block may be used again as soon as this returns. */
  async parse(block: Buffer, setting: Setting): Promise<Result> {
    this.bytes += block.length;
    if (this.bytes > BYTES_BEFORE_WORKERS) this.threads ??= this.start();
    const thread = block.length >= SMALLEST_SENT_BYTES && this.threads?.find(({ hasRoom }) => hasRoom);
    return thread ? thread.parse(block, setting) : this.parser.parse(block, setting);
  }

  async stop(): Promise<void> {
    await Promise.all((this.threads ?? []).map((thread) => thread.stop()));
  }

  private start(): ParserThread<Result>[] {
    const length = Math.min(MAX_WORKERS, availableParallelism() - 1);
    return Array.from({ length }, () => new ParserThread<Result>(this.parser.workerScript));
  }
}
