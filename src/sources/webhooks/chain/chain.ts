import { most, sum } from '../../../collections.ts';
import type { WebhookName, WebhookSeries, WebhookType } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import type { Namesakes, Probe } from '../observation.ts';
import type { Timing } from './timing.ts';

/** One step of a pod's admission: a webhook, or several of one name, which the metrics do not tell apart. */
export interface Link extends Namesakes {
  /** How many of the members are sure to match. */
  certain: number;
  /** False where the pod was turned away before this step. */
  reached: boolean;
  /** All clients' calls to it while the dry runs ran. */
  series?: WebhookSeries;
  /** Other clients called it while it was measured. */
  crowded?: boolean;
  /** What it adds to one creation: the sum of mutating members, the slowest of validating ones. */
  latencyMs: number | null;
  attribution: 'measured' | 'inferred' | 'unknown';
  fault?: 'timeout' | 'unreachable';
}

/** Time that admission took and that could not be pinned on one link. */
export interface Unattributed {
  /** Null where the phase is not known. */
  type: WebhookType | null;
  ms: number;
  suspects: Link[];
  timedOut?: boolean;
}

/** The way of a pod through admission in one namespace, and who took how much of its time. */
export interface Chain extends Probe, Timing {
  /** In calling order. */
  links: Link[];
  /** The link that the API server's answer names. */
  named?: Link;
  /** The metrics saw the dry runs. */
  metered: boolean;
  unattributed: Unattributed[];
}

export const timeOf = ({ latencyMs }: Link): number => latencyMs ?? 0;

export const timeoutMsOf = ({ timeoutSeconds }: Webhook): number => timeoutSeconds * 1000;

export const mostCallsOf = ({ reinvoked }: Webhook): number => (reinvoked ? 2 : 1);

export function ofType<Typed extends WebhookName>(all: readonly Typed[], type: WebhookType): Typed[] {
  return all.filter((one) => one.type === type);
}

/** What webhooks add to one creation: mutating ones run in series, validating ones side by side. */
export function webhookTotalMs(links: readonly Link[]): number {
  return sum(ofType(links, 'mutating'), timeOf) + most(ofType(links, 'validating'), timeOf);
}
