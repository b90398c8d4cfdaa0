import { compact, sum } from '../../../collections.ts';
import type { Trouble } from '../../../troubles/troubles.ts';
import { inYearNear } from '../read/clock.ts';
import type { Sighting } from '../read/sightings.ts';
import { COUNTED_BY, tidyName } from '../rules/names.ts';
import { addTo, emptyTally, namesIn, type Tally } from './tally.ts';

const SUBJECTS_REPORTED = 100;
const SUBJECTS_HELD = 2000;

/** A tally for each wording and subject. Of a trouble with very many subjects, the most frequent are kept. */
export class Tallies {
  /** The occurrences about subjects that were not kept. */
  overflow = 0;
  private readonly byTrouble = new Map<Trouble, Map<string, Tally>>();

  add(sighting: Sighting, file: string): void {
    const { trouble, confidence } = sighting.wording;
    const tallies = this.byTrouble.get(trouble) ?? new Map<string, Tally>();
    this.byTrouble.set(trouble, tallies);
    const subject = subjectOf(sighting);
    const key = [sighting.rank, confidence, subject].join(' ');
    if (!tallies.has(key) && tallies.size >= SUBJECTS_HELD) this.keepBusiest(tallies, SUBJECTS_HELD / 2);
    const tally = tallies.get(key) ?? emptyTally(sighting, subject);
    tallies.set(key, tally);
    addTo(tally, sighting, file);
  }

  /** For when the first line with a year comes after lines that got theirs from a file's date. */
  moveToYearNear(near: number): void {
    for (const { firstStamp, lastStamp, minutes, moments } of this.all()) {
      for (const stamp of compact([firstStamp, lastStamp])) stamp.ms = inYearNear(stamp.ms, near);
      for (const minute of minutes) {
        minute.fromMs &&= inYearNear(minute.fromMs, near);
        minute.toMs &&= inYearNear(minute.toMs, near);
      }
      for (const moment of moments) moment.time &&= inYearNear(moment.time * 1000, near) / 1000;
    }
  }

  finish(): Tally[] {
    for (const tallies of this.byTrouble.values()) this.keepBusiest(tallies, SUBJECTS_REPORTED);
    return this.all();
  }

  private all(): Tally[] {
    return [...this.byTrouble.values()].flatMap((tallies) => [...tallies.values()]);
  }

  private keepBusiest(tallies: Map<string, Tally>, kept: number): void {
    const rarest = [...tallies].sort(([, a], [, b]) => b.count - a.count).slice(kept);
    for (const [key] of rarest) tallies.delete(key);
    this.overflow += sum(rarest, ([, { count }]) => count);
  }
}

function subjectOf(sighting: Sighting): string | null {
  const kind = COUNTED_BY[sighting.wording.trouble];
  const written = kind && (sighting.groups[kind] ?? namesIn(sighting)[kind]);
  if (!written) return null;
  // Objects of two resources may have one name.
  return tidyName(kind, kind === 'object' ? `${sighting.groups.resource}/${written}` : written);
}
