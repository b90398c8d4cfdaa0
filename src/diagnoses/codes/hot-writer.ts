import { formatRate, plural } from '../../text/quantities.ts';
import { defineDiagnosis } from '../diagnosis.ts';
import { isBurst } from '../facts/client.ts';
import { blameWriters, type Rewrites, showWriters, targetOf, WRITE_VERBS, writerOf } from '../facts/writes.ts';
import { limitFix, stopFixes } from '../fixes/clients.ts';
import { sharing, WRITE_SYMPTOMS } from '../symptoms.ts';

export const hotWriter = defineDiagnosis({
  title: 'One writer rewrites objects without pause',
  meaning:
    'Each write stores the whole object in etcd again, and is sent to every watcher. Most often a controller is woken by its own write.',
  subject: 'the resource',
  rule: "A warning when one object is rewritten `objectPerSecond`, or several, other than Leases, together reach `totalPerSecond` or `warningBytesPerSecond`; or on `unchangedPerSecond` writes that change nothing. Where objects cannot be seen, from twice `objectPerSecond` on the whole resource. Critical from `criticalBytesPerSecond`. Kubernetes' own controllers do not count.",
  thresholds: {
    objectPerSecond: { default: 2, about: 'Rewrites a second of one object' },
    totalPerSecond: { default: 10, about: 'Rewrites a second of all the objects that one writer keeps rewriting' },
    unchangedPerSecond: { default: 20, about: 'Writes a second that change nothing' },
    warningBytesPerSecond: { default: 500_000, about: 'Bytes a second that the rewrites add to etcd, for a warning' },
    criticalBytesPerSecond: { default: 5_000_000, about: 'The same, for a critical finding' },
    minimumCount: { default: 6, about: 'The fewest rewrites' },
  },
  causes: [...WRITE_SYMPTOMS, ...sharing('resource', 'watch-fanout')],
  takes: ['rewrites'],
  diagnose(fact: Rewrites, limits) {
    const { resource, seconds, writes, objects, hottest, noChange, bytesEach, contested, conflicts } = fact;
    if (contested || conflicts || writes < limits.minimumCount || isBurst(fact)) return undefined;
    const rate = writes / seconds;
    const bytesPerSecond = noChange ? 0 : rate * (bytesEach ?? 0);
    const isHeavy = rate >= limits.totalPerSecond || bytesPerSecond >= limits.warningBytesPerSecond;
    const objectRate = hottest ? hottest.writes / seconds : rate / 2;
    const isHot = objectRate >= limits.objectPerSecond || (isHeavy && !resource.startsWith('leases.'));
    if (noChange ? rate < limits.unchangedPerSecond : !isHot) return undefined;
    const others = hottest && objects > 1 ? ` and ${plural(objects - 1, 'other')}` : '';
    return {
      ...blameWriters(fact),
      severity: bytesPerSecond >= limits.criticalBytesPerSecond ? 'critical' : 'warning',
      summary: `${writerOf(fact)} rewrites ${targetOf(fact)}${others} ${formatRate(rate)} times a second${noChange ? ', and changes nothing' : ''}`,
      measure: { value: rate, unit: 'writes/s', threshold: limits.objectPerSecond },
      fixes: [
        showWriters(fact),
        stopFixes(fact),
        limitFix(fact, WRITE_VERBS),
        'In the writer: write only when something differs, keep timestamps and counters out of the object, and ignore its own updates.',
      ],
    };
  },
});
