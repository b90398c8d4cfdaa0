import { formatRate } from '../../text/quantities.ts';
import { defineDiagnosis } from '../diagnosis.ts';
import { blame, isBurst, type Traffic, whoOf } from '../facts/client.ts';
import { limitFix, stopFixes } from '../fixes/clients.ts';
import { LOAD_SYMPTOMS } from '../symptoms.ts';

/** Watches of one resource that ended at once, and had no list before them. */
export interface BriefWatches extends Traffic<'brief-watches'> {
  watches: number;
  /** The same client's lists, where the source can tell. A relist loop has one before each watch. */
  lists?: number;
}

export const watchLoop = defineDiagnosis({
  title: 'Watches are opened again without pause',
  meaning:
    'A client whose watch ends at once opens the next from the same resource version. It gets no events, and each try is authenticated, authorized and queued.',
  subject: 'the resource',
  rule: 'A warning from `warningPerSecond` and `minimumCount` watches that end within `briefSeconds` and come with no list. Critical from `criticalPerSecond`.',
  thresholds: {
    briefSeconds: { default: 2, about: 'The longest life of a watch that counts as ending at once, in seconds' },
    warningPerSecond: { default: 5, about: 'Such watches a second, for a warning' },
    criticalPerSecond: { default: 200, about: 'Such watches a second, for a critical finding' },
    minimumCount: { default: 10, about: 'The fewest such watches' },
  },
  causes: LOAD_SYMPTOMS,
  takes: ['brief-watches'],
  diagnose(fact: BriefWatches, { warningPerSecond, criticalPerSecond, minimumCount }) {
    const rate = fact.watches / fact.seconds;
    if (fact.watches < minimumCount || rate < warningPerSecond || isBurst(fact)) return undefined;
    const isRelisting = fact.watches <= 2 * (fact.lists ?? 0);
    if (isRelisting) return undefined;
    return {
      ...blame(fact),
      severity: rate >= criticalPerSecond ? 'critical' : 'warning',
      summary: `${whoOf(fact)} ${fact.clients.length > 1 ? 'open' : 'opens'} ${formatRate(rate)} watches of ${fact.resource} a second, and each ends at once`,
      measure: { value: rate, unit: 'watches/s', threshold: warningPerSecond },
      explanation: ['Most often the client retries an expired resource version, and so has stopped seeing changes.'],
      fixes: [
        limitFix(fact, ['watch']),
        stopFixes(fact),
        'Restart the client. For good, have it list afresh after a 410, and back off before each new watch.',
      ],
    };
  },
});
