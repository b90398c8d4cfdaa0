import { isoTime } from '../../../text/timestamps.ts';
import type { Bucket, RequestsData } from '../data.ts';
import { addCounts } from './bounded-map.ts';

/** Each divides the next, so that buckets merge exactly. Past a day they double. */
const STEPS_SECONDS = [1, 5, 10, 30, 60, 300, 600, 1800, 3600, 10_800, 21_600, 86_400];
const MAX_HELD = 4096;
const REPORTED = 60;

const emptyBucket = (): Bucket => ({ requests: 0, lists: 0, throttled: 0, serverErrors: 0 });

/** Requests by the time of their arrival, in buckets that widen as the log grows. */
export class Timeline {
  private stepSeconds = 1;
  private buckets = new Map<number, Bucket>();

  at(micros: number): Bucket {
    while (this.buckets.size > MAX_HELD) this.widen();
    return this.bucketAt(micros);
  }

  /** With no gaps. */
  finish(): RequestsData['timeline'] {
    const first = Math.min(...this.buckets.keys());
    const length = Math.max(0, Math.max(...this.buckets.keys()) - first + 1);
    if (length > REPORTED) {
      this.widen();
      return this.finish();
    }
    const starts = Array.from({ length }, (_start, offset) => (first + offset) * this.stepSeconds * 1e6);
    return {
      stepSeconds: this.stepSeconds,
      buckets: starts.map((start) => ({ start: isoTime(start), ...this.at(start) })),
    };
  }

  private bucketAt(micros: number): Bucket {
    const index = Math.floor(micros / (this.stepSeconds * 1e6));
    const known = this.buckets.get(index);
    if (known) return known;
    const bucket = emptyBucket();
    this.buckets.set(index, bucket);
    return bucket;
  }

  private widen(): void {
    const { buckets, stepSeconds } = this;
    this.stepSeconds = STEPS_SECONDS.find((step) => step > stepSeconds) ?? stepSeconds * 2;
    this.buckets = new Map();
    for (const [index, bucket] of buckets) addCounts(this.bucketAt(index * stepSeconds * 1e6), bucket);
  }
}
