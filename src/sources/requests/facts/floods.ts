import { compact, groupBy, sum } from '../../../collections.ts';
import type { Refusals } from '../../../diagnoses/codes/auth-flood.ts';
import type { ClientRequests } from '../../../diagnoses/codes/request-flood.ts';
import type { Traffic } from '../../../diagnoses/facts/client.ts';
import type { Fact } from '../../../diagnoses/list.ts';
import { formatCount, plural } from '../../../text/quantities.ts';
import type { FactWindow } from '../../contract.ts';
import type { ActivitySeen, Use } from '../count/activity.ts';
import type { ClientWork } from '../count/client-work.ts';
import { nameOf } from '../count/clients.ts';
import type { MinutesSeen } from '../count/minutes.ts';
import { secondsOf } from '../span.ts';
import { describeSender, describeSpent, safeName } from '../wording.ts';
import { seenIn, type WholeLog, windowsOf } from './seen.ts';

const keyOf = ({ minute, sender }: ClientWork | Use): string => `${minute} ${nameOf(sender)}`;

/** Each client's part of the server's work, and the refusals that it got, minute by minute. */
export function floodWindows(seen: MinutesSeen & ActivitySeen, log: WholeLog): FactWindow[] {
  const { clientTimes, unauthenticated, forbidden } = seen;
  const uses = groupBy(seen.uses, keyOf);
  const byMinute = (rows: readonly ClientWork[], factOf: (row: ClientWork) => Fact): FactWindow[] =>
    windowsOf(
      rows.filter(({ requests }) => requests > 1),
      1,
      ({ minute }) => minute,
      (own) => own.map(factOf),
    );
  return [
    ...byMinute(clientTimes, (row) => clientRequests(row, uses.get(keyOf(row)) ?? [], log)),
    ...byMinute(unauthenticated, (row) => refusals(row, 'authentication', log)),
    ...byMinute(forbidden, (row) => refusals(row, 'authorization', log)),
  ];
}

function trafficOf(row: ClientWork, log: WholeLog): Omit<Traffic, 'kind' | 'evidence'> & { verb: string } {
  const { sender, kinds } = row;
  const user = safeName(sender.user);
  const userAgent = safeName(sender.userAgent);
  const allMicros = log.minutes.get(row.minute)?.micros;
  return {
    ...seenIn([row]),
    about: { user: [user || userAgent] },
    share: allMicros && row.micros ? Math.min(1, row.micros / allMicros) : undefined,
    verb: safeName(kinds[0]?.verb ?? ''),
    resource: safeName(compact([kinds[0]?.resource, kinds[0]?.subresource]).join('/')),
    seconds: secondsOf(row),
    observedSeconds: log.among.seconds,
    clients: user ? [{ user }] : [],
    ...(!user && { userAgent, address: sender.address }),
    who: describeSender(sender),
  };
}

/** Whether their time is the sender's doing. An informer must list once, however long that takes. */
function isOwnTime(verb: string, uses: readonly Use[]): boolean {
  const isPolling = sum(uses, ({ lists }) => lists) > 2 * sum(uses, ({ watches }) => watches);
  return verb !== 'list' || isPolling;
}

function clientRequests(row: ClientWork, uses: readonly Use[], log: WholeLog): ClientRequests {
  const { requests, micros } = row;
  const all = log.minutes.get(row.minute) ?? row;
  const traffic = trafficOf(row, log);
  const took = log.isTimed ? `, which took ${describeSpent(micros / 1e6)} of ${describeSpent(all.micros / 1e6)}` : '';
  return {
    ...traffic,
    kind: 'client-requests',
    evidence: [`It sent ${formatCount(requests)} of that minute's ${plural(all.requests, 'request')}${took}.`],
    requests,
    serverSeconds: log.isTimed && isOwnTime(traffic.verb, uses) ? micros / 1e6 : null,
    all: { requests: all.requests, serverSeconds: log.isTimed ? all.micros / 1e6 : null },
  };
}

function refusals(row: ClientWork, step: Refusals['step'], log: WholeLog): Refusals {
  const ended = log.minutes.get(row.minute)?.requests ?? 0;
  return {
    ...trafficOf(row, log),
    kind: 'refusals',
    evidence: [`It was refused ${plural(row.requests, 'time')} in that minute.`],
    step,
    count: row.requests,
    // The log has no last stage of a 401.
    allRequests: ended + (step === 'authentication' ? row.requests : 0),
  };
}
