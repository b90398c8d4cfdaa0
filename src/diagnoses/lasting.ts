import type { Finding } from '../report/model.ts';

/** What clients do. A start-up, a rollout or an import looks the same for a moment. */
const TRAFFIC = [
  'relist-storm',
  'costly-lister',
  'watch-loop',
  'watch-fanout',
  'hot-writer',
  'write-conflict',
  'event-flood',
  'request-flood',
  'auth-flood',
];

/** States that hold whatever the traffic, and so do not show that it hurts. */
const STANDING = ['apiservice-down', 'apiserver-imbalance', 'object-count-high', 'throttle-left-over', 'relist-risk'];

/** A fault lasts, or it hurts. These findings of one window hurt nobody, so they count only if another has them too. */
export function harmlessSoFar(findings: readonly Finding[]): Finding[] {
  const alarms = findings.filter(({ code, severity }) => severity !== 'info' && !STANDING.includes(code));
  return alarms.every(({ code }) => TRAFFIC.includes(code)) ? alarms : [];
}
