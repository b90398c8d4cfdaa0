import { describeTimes } from '../../text/periods.ts';
import { formatAge, formatCount, formatMs, plural } from '../../text/quantities.ts';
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

/** For a log that names no user: "shipper/2.1 at 10.0.3.7 and 4 other addresses". */
export function describeAnonymous({ userAgent, address, addresses = 1 }: Omit<Sender, 'user' | 'via'>): string {
  const others = addresses > 1 ? ` and ${plural(addresses - 1, 'other address', 'other addresses')}` : '';
  return `${userAgent ? describeUserAgent(userAgent) : 'A client'}${address ? ` at ${address}${others}` : ''}`;
}

export function describeSender(sender: Sender): string {
  const { user, userAgent, via } = sender;
  if (!user) return describeAnonymous(sender);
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
