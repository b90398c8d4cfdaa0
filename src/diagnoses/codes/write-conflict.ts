import { formatCount, formatList, formatRate } from '../../text/quantities.ts';
import { defineDiagnosis } from '../diagnosis.ts';
import { isBurst } from '../facts/client.ts';
import { blameWriters, type Rewrites, showWriters, targetOf, WRITE_VERBS, writerOf } from '../facts/writes.ts';
import { limitFix } from '../fixes/clients.ts';
import { sharing, WRITE_SYMPTOMS } from '../symptoms.ts';

/** Where only the order of writes was seen, two clients that take turns less often may just share the object. */
const TURNS_PER_SECOND = 0.6;

const RETRY =
  'In the client: read the object again before each retry and back off, or send a patch, which needs no resource version. See that only one replica writes.';

export const writeConflict = defineDiagnosis({
  title: 'Writers undo each other, or keep conflicting',
  meaning:
    'Two programs set one field to different values, or a writer keeps getting 409 and trying again. The object never settles, and each round is a write to etcd.',
  subject: 'the resource',
  rule: 'A warning when a field changes hands `minimumCount` times in the window, or 409s reach `conflictsPerSecond` and `conflictPercent` of the writes. Also when one object gets `minimumCount` 409s within a minute.',
  thresholds: {
    minimumCount: { default: 6, about: 'The fewest times that a field changes hands, or the fewest 409s' },
    conflictsPerSecond: { default: 3, about: '409s a second on one resource' },
    conflictPercent: { default: 25, about: "The percentage of that resource's writes that get 409" },
  },
  causes: [...WRITE_SYMPTOMS, ...sharing('resource', 'watch-fanout', 'hot-writer')],
  takes: ['rewrites'],
  diagnose(fact: Rewrites, { minimumCount, conflictsPerSecond, conflictPercent }) {
    const { resource, seconds, contested, conflicts, conflictsOnOneObject = 0 } = fact;
    const { count = conflictsOnOneObject, of = 0 } = conflicts ?? {};
    const isLoop =
      conflictsOnOneObject >= minimumCount ||
      count >= Math.max(minimumCount, conflictsPerSecond * seconds, (conflictPercent * of) / 100);
    const fewestTakeovers = Math.max(minimumCount, contested?.isFromTurns ? TURNS_PER_SECOND * seconds : 0);
    const fight = contested && contested.takeovers >= fewestTakeovers ? contested : undefined;
    if ((!fight && !isLoop) || isBurst(fact)) return undefined;
    const rate = (fight?.takeovers ?? count) / seconds;
    const chooseOwner = `Decide which of them owns ${fight?.field ?? 'the field'}, and take it out of the other's manifest or tell that one to ignore it (in Argo CD, ignoreDifferences).`;
    return {
      ...blameWriters(fact),
      severity: 'warning',
      summary: fight
        ? `${formatList(fact.managers) || writerOf(fact)} undo each other's changes to ${fight.field ? `${fight.field} of ` : ''}${targetOf(fact)}, ${formatRate(rate)} times a second`
        : `${formatCount(count)} ${conflicts ? `of ${formatCount(of)} writes to` : 'writes to one of the'} ${resource} got 409 Conflict, ${formatRate(rate)} a second`,
      measure: fight
        ? { value: rate, unit: 'writes/s' }
        : { value: rate, unit: 'conflicts/s', threshold: conflictsPerSecond },
      fixes: [fight ? chooseOwner : RETRY, showWriters(fact), limitFix(fact, WRITE_VERBS)],
    };
  },
});
