import { describeTimes } from '../../text/periods.ts';
import { formatAge, formatCount, formatMs } from '../../text/quantities.ts';
import { quoteBriefly } from '../../text/quote.ts';
import { isoTime } from '../../text/timestamps.ts';
import type { Sender } from './count/clients.ts';
import { MAX_NAME_LENGTH } from './record.ts';
import type { Span } from './span.ts';

/** Clients choose their user agents and paths, and may put anything in them. */
export function safeName(name: string): string {
  return quoteBriefly(name, MAX_NAME_LENGTH);
}

export function describeUser(user: string): string {
  return safeName(user) || '(no user)';
}

/** A service account as `namespace:name`. */
export function shortUser(user: string): string {
  return describeUser(user).replace(/^system:serviceaccount:/, '');
}

/** `kubelet/v1.34.3`, without the platform and the commit. */
export function describeUserAgent(userAgent: string): string {
  return quoteBriefly(userAgent.replace(/ \([\w/]{1,32}\) kubernetes\/[\w$]{1,16}/, ''), 60) || '(no user agent)';
}

export function describeSender({ user, userAgent, via }: Sender): string {
  const through = via && `, through ${shortUser(via)}`;
  return `${describeUser(user)} (${describeUserAgent(userAgent)}${through})`;
}

export function describeSpan({ first, last }: Span): string {
  return describeTimes(isoTime(first), isoTime(last));
}

/** A sum of times, which may reach days. */
export function describeSpent(seconds: number): string {
  return seconds < 600 ? formatMs(seconds * 1000) : formatAge(seconds);
}

export function describeCount(count: number, isLowerBound: boolean): string {
  return `${isLowerBound ? 'at least ' : ''}${formatCount(count)}`;
}
