import type { Seen } from '../../diagnosis.ts';

/** The age at which the path ends watches, and what is known of its nature. Null or absent means unknown. */
export interface PathLimit {
  /** The middle measurement, or the top of the range. */
  seconds: number;
  min: number;
  max: number;
  /** False where only a range is known. */
  timed: boolean;
  /** In words: "after 50 s". */
  when: string;
  /** `idle-timeout` is assumed unless `proven` says that a busy watch or connection told the two apart. */
  kind: 'idle-timeout' | 'max-age';
  proven: boolean;
  layer: 'connection' | 'stream' | null;
  http2: boolean | null;
  /** Whether a watch that behaved in each way outlived the limit. */
  survived: Partial<Record<'http1' | 'client-go' | 'ping' | 'tcp-keepalive', boolean | null>>;
}

export interface WatchesCut extends Seen<'watches-cut'> {
  server: string;
  count: number;
  cut: 'fin' | 'rst' | 'stream-reset' | 'silent' | null;
  limit: PathLimit | null;
  /** What the client reported, as a clause. */
  symptom?: string;
  /** They ended without an error, as every watch does in time. */
  isOrderly?: boolean;
  /** The `-n` that another probe would need. */
  probeNamespace?: string | null;
}
