import { sum } from '../../../collections.ts';
import { CUE_LENGTH, cuesOf } from './cues.ts';

const WORD = 4;
const HASH_BITS = 18;
const IGNORE_CASE = 0x20;

const hashOf = (word: number): number => Math.imul(word | 0x20202020, 0x9e3779b1) >>> (32 - HASH_BITS);

/** A cue, and how far into it one of its words lies. */
interface Anchor<Rule> {
  rule: Rule;
  cue: Buffer;
  offset: number;
}

/**
 * Finds where rules may match, by the plain phrases of their patterns. It looks up every fourth byte in a table, which
 * is many times as fast as one regular expression of all the phrases.
 */
export class Prefilter<Rule extends { pattern: RegExp }> {
  /** A bit for each hash, so that the table stays in the processor's nearest cache. */
  private readonly isAnchor = new Uint8Array(2 ** HASH_BITS / 8);
  private readonly anchors = new Map<number, Anchor<Rule>[]>();

  /** Each phrase is looked for by the part of it that is rarest in the sample. */
  constructor(rules: readonly Rule[], sample: Buffer) {
    const counts = new Uint32Array(2 ** HASH_BITS);
    for (let at = 0; at + WORD <= sample.length; at += 1) (counts[hashOf(sample.readInt32LE(at))] as number) += 1;
    for (const rule of rules) for (const cue of cuesOf(rule.pattern)) this.add(rule, Buffer.from(cue), counts);
  }

  /** Calls back in the order of the text, with a place inside the phrase. */
  search(text: Buffer, found: (rule: Rule, at: number) => void): void {
    const words = new DataView(text.buffer, text.byteOffset, text.length);
    const { isAnchor } = this;
    for (let at = 0, last = text.length - WORD; at <= last; at += WORD) {
      const hash = hashOf(words.getInt32(at, true));
      if (((isAnchor[hash >>> 3] as number) & (1 << (hash & 7))) === 0) continue;
      for (const { rule, cue, offset } of this.anchors.get(hash) ?? [])
        if (holds(text, at - offset, cue)) found(rule, at);
    }
  }

  private add(rule: Rule, cue: Buffer, counts: Uint32Array): void {
    const hashAt = (offset: number): number => hashOf(cue.readInt32LE(offset));
    const stretches = Array.from({ length: cue.length - CUE_LENGTH + 1 }, (_, at) => [at, at + 1, at + 2, at + 3]);
    const costs = stretches.map((offsets) => sum(offsets, (offset) => counts[hashAt(offset)] ?? 0));
    for (const offset of stretches[costs.indexOf(Math.min(...costs))] ?? []) {
      const hash = hashAt(offset);
      (this.isAnchor[hash >>> 3] as number) |= 1 << (hash & 7);
      this.anchors.set(hash, [...(this.anchors.get(hash) ?? []), { rule, cue, offset }]);
    }
  }
}

function holds(text: Buffer, start: number, cue: Buffer): boolean {
  if (start < 0 || start + cue.length > text.length) return false;
  for (let at = 0; at < cue.length; at += 1)
    if (((text[start + at] as number) | IGNORE_CASE) !== ((cue[at] as number) | IGNORE_CASE)) return false;
  return true;
}
