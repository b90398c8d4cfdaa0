import type { RequestRecord, Stage } from '../record.ts';
import { fingerprint } from './fingerprint.ts';

/** What is known of a request is a sum of these marks. */
const STARTED = 1;
const ENDED = 2;
const FAILED = 4;
const WATCH = 8;
const RECEIVED = 16;
const STAGE_MARKS: Record<Stage, number> = { received: RECEIVED, started: STARTED, ended: ENDED };

const GENERATION = 500_000;
const SHELVES = 1024;

/** What a record adds to what is known of its request. */
interface StageChange {
  isNew: boolean;
  hasFailed: boolean;
  hasEnded: boolean;
}

/**
 * A client may choose its audit ID and use it again, so the time is part of a request's identity. An export without
 * durations has one time only, which may differ from stage to stage. The lowest bits name a shelf of `Marks`.
 */
export function identityOf({ id, user, verb, uri, receivedAt, micros }: RequestRecord): number {
  if (!id) return fingerprint(`${receivedAt} ${user} ${verb} ${uri}`);
  if (micros === null) return fingerprint(id);
  const shelf = Math.floor(receivedAt / 1e6) % SHELVES;
  return Math.floor(fingerprint(id, Math.floor(receivedAt / 1000)) / SHELVES) * SHELVES + shelf;
}

/** Marks by identity. The requests of one second share a small Map, which stays in the processor's cache. */
class Marks {
  size = 0;
  readonly shelves = Array.from({ length: SHELVES }, () => new Map<number, number>());

  get(identity: number): number | undefined {
    return this.shelfOf(identity).get(identity);
  }

  set(identity: number, marks: number): void {
    const shelf = this.shelfOf(identity);
    const before = shelf.size;
    this.size += shelf.set(identity, marks).size - before;
  }

  private shelfOf(identity: number): Map<number, number> {
    return this.shelves[identity & (SHELVES - 1)] as Map<number, number>;
  }
}

/**
 * Lets each request count once, in whatever order its stages come and however often. It remembers two generations of
 * requests, and of older ones those that still lack a stage.
 */
export class SeenStages {
  /** Requests that were forgotten with a stage missing. Each counts again if that stage still comes. */
  forgotten = 0;
  private recent = new Marks();
  private older = new Marks();
  private readonly waiting = new Map<number, number>();
  private logsStarts = false;

  constructor(private readonly generation: number = GENERATION) {}

  enter(identity: number, { stage, code, verb }: RequestRecord): StageChange {
    const marks = STAGE_MARKS[stage] | (code >= 400 ? FAILED : 0) | (verb === 'watch' ? WATCH : 0);
    this.logsStarts ||= stage === 'started';
    const before = this.recent.get(identity) ?? this.older.get(identity) ?? this.waiting.get(identity) ?? 0;
    const added = marks & ~before;
    if (added !== 0) this.remember(identity, before | marks);
    return { isNew: before === 0, hasFailed: (added & FAILED) !== 0, hasEnded: (added & ENDED) !== 0 };
  }

  private remember(identity: number, marks: number): void {
    if (this.recent.size >= this.generation) this.forgetOlder();
    this.recent.set(identity, marks);
  }

  private forgetOlder(): void {
    const { older, recent, waiting } = this;
    for (const identity of waiting.keys()) if (recent.get(identity)) waiting.delete(identity);
    for (const shelf of older.shelves) {
      for (const [identity, marks] of shelf) {
        if (!this.lacksStage(marks) || recent.get(identity)) continue;
        if (waiting.size < this.generation / 2) waiting.set(identity, marks);
        else this.forgotten += 1;
      }
    }
    this.older = recent;
    this.recent = new Marks();
  }

  private lacksStage(marks: number): boolean {
    const expected = this.logsStarts && marks & WATCH ? STARTED | ENDED : ENDED;
    return (marks & expected) !== expected;
  }
}
