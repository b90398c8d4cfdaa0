import type { KnownWebhook } from '../../diagnoses/facts/webhook.ts';
import type { WebhookName, WebhookSeries, WebhookType } from '../../kube/metrics/webhooks.ts';
import type { Problem } from '../../kube/problem.ts';
import type { Period } from '../contract.ts';
import type { Webhook } from '../webhook-configurations.ts';
import type { WebhookTraffic } from '../webhook-traffic.ts';

export type Labels = Record<string, string>;

export interface Namesakes extends WebhookName {
  /** Empty where the configuration could not be read. */
  members: Webhook[];
}

export type Backend = NonNullable<Webhook['service']> & NonNullable<KnownWebhook['backend']>;

export interface Namespace {
  name: string;
  /** Only those that some webhook selects by, and the name label. Null where they could not be read. */
  labels: Labels | null;
}

/** How the API server answered a dry run. */
export type Answer =
  | 'admitted'
  | 'invalid'
  | 'over-quota'
  | 'denied'
  | 'call-failed'
  | 'call-timed-out'
  | 'cut-off'
  | 'forbidden'
  | 'no-service-account'
  | 'limit-range'
  | 'refused'
  | 'error';

export interface Sample {
  /** An invalid pod is turned away between the mutating and the validating webhooks. */
  pod: 'valid' | 'invalid';
  ms: number;
  answer: Answer;
  /** The webhook that the answer names. */
  webhook?: string;
  message?: string;
}

export interface Probe {
  namespace: Namespace;
  /** How many namespaces have the same webhooks, this one included. */
  standsFor: number;
  samples: Sample[];
  during?: Period;
  /** The pod's labels after the mutating webhooks, reduced like a namespace's. */
  admittedLabels: Labels | null;
  /** A read that reaches etcd and no webhook. */
  readMs: number | null;
  /** That read failed or got no answer, so a stopwatch cannot tell webhooks from etcd. */
  etcdStalled?: boolean;
  /** Creations that the metrics counted while the samples ran. */
  window: WebhookSeries[] | null;
}

/** Namespaces with one set of webhooks, none of which was probed. */
export interface Omission {
  reason: 'limit' | 'etcd' | 'stuck' | 'time' | 'forbidden' | 'refused';
  /** The first of them, or the one that was tried. */
  namespace: string;
  count: number;
  /** Where the pod was `forbidden` or `refused`: why. */
  message?: string | null;
  /** Where the pod was `refused`: the webhooks that it would have met. */
  webhooks?: string[];
}

export interface Observation {
  probing: boolean;
  /** The one namespace that was asked for; null for all. */
  scope: string | null;
  pod: { source: string | null; labels: Labels; otherWorkloads: number };
  /** In calling order. */
  webhooks: Webhook[];
  /** The types whose configurations could not be listed in full. */
  unlisted: WebhookType[];
  backends: Backend[];
  /** The namespace asked for, and those in which a blocked write would hinder recovery. */
  namespaces: Namespace[];
  roundTripMs: number | null;
  probes: Probe[];
  omissions: Omission[];
  /** Namespaces in which the right to create pods was not tried, past the limit of that search. */
  untried: number;
  /** A dry run that has been under way for some seconds, and the only webhook that can be holding it. */
  waiting?: WebhookName & { namespace: string; ms: number };
  /** Null where the metrics could not be read. */
  metrics: { sinceStart: WebhookSeries[]; during?: Period } | null;
  /** All clients' calls during a window, on every API server. */
  window?: WebhookTraffic & { during: Period };
  /** Why a window that was needed could not be measured. */
  windowLost?: string;
  problems: Record<'configurations' | 'namespaces' | 'backends' | 'metrics', Problem | null>;
  /** Why the run was stopped from outside. */
  interruption: string | null;
}
