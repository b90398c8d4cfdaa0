import type { Culprit } from '../../report/model.ts';
import { formatList, pathOf } from '../../text/quantities.ts';
import type { Seen, Verdict } from '../diagnosis.ts';
import { runCheck } from '../fix.ts';
import { isExcerpt } from './errors.ts';

/** What runs under a service account. */
export interface Runners {
  /** The only workload. */
  workload?: Culprit['workload'];
  /** Those that share the account, where the one that sends the requests cannot be told. */
  suspects?: Culprit['suspects'];
  /** How many pods the workload asks for, where scaling back to that undoes a stop. */
  replicas?: number;
  /** Its pods have the priority or the access to nodes that network and storage plugins have. */
  servesNodes?: boolean;
}

/** Someone who sends requests. */
export interface Client extends Runners {
  user: string;
  priorityLevel?: string;
  /** How many of these requests it had in the server at once, on average while it had any. */
  concurrency?: number;
}

/** A fact that may know who is behind it. */
export interface Attributed {
  /** The busiest first. */
  clients: readonly Client[];
  /** The source's own words for them, where it knows more, such as their user agents. */
  who?: string;
  /** Where no client is known: workloads that could be it. */
  suspects?: Culprit['suspects'];
  /** Of a sender whose user is not known. */
  userAgent?: string;
  address?: string;
}

/** The time over which a rate was measured. */
export interface Measured {
  seconds: number;
  /** How long the source looked, where `seconds` runs only from the first of the requests to the last. */
  observedSeconds?: number;
}

/** What some clients did to one resource in so many seconds. */
export interface Traffic<Kind extends string = string> extends Seen<Kind>, Attributed, Measured {
  resource: string;
}

/** A start-up, a failover or a rollout is over sooner. */
const LASTING_SECONDS = 8;

/** Whether traffic was over too soon to be a fault. In a short log, half of its length is enough. */
export function isBurst(fact: Measured & Pick<Seen, 'among'>): boolean {
  const { seconds, observedSeconds } = fact;
  if (observedSeconds === undefined) return false;
  // An excerpt of a flood may cover less than a second.
  return seconds < Math.max(isExcerpt(fact) ? 0 : 1, Math.min(LASTING_SECONDS, observedSeconds / 2));
}

/** The subject of a summary. */
export function whoOf({ clients, who }: Attributed, unknown: string = 'Someone'): string {
  const nameOf = ({ user, workload }: Client) => (workload ? `${workload.kind} ${pathOf(workload)} (${user})` : user);
  return who ?? (formatList(clients.map(nameOf), 2) || unknown);
}

export function culpritOf({ clients: [first, ...others], suspects, userAgent, address }: Attributed): Culprit {
  const otherUsers = others.map(({ user }) => user);
  return {
    user: first?.user,
    otherUsers,
    workload: first?.workload,
    suspects: first?.suspects ?? suspects,
    userAgent,
    address,
  };
}

export const CONFIRM_LOAD = runCheck('load', 'See whether it is still going on');

/** What every verdict on traffic says alike. */
export function blame(fact: Traffic, more?: Verdict['culprit']): Pick<Verdict, 'subject' | 'culprit' | 'confirm'> {
  return { subject: fact.resource, culprit: { ...culpritOf(fact), ...more }, confirm: CONFIRM_LOAD };
}
