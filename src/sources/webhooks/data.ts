import { z } from 'zod';
import { WEBHOOK_TYPES } from '../../kube/metrics/webhooks.ts';

const milliseconds = z.number().nullable();

const stepSchema = z.object({
  name: z.string(),
  /** Names joined by commas for webhooks that share a name; null where configurations could not be read. */
  configuration: z.string().nullable(),
  type: z.enum(WEBHOOK_TYPES),
  latencyMs: milliseconds,
  attribution: z.enum(['measured', 'inferred', 'unknown']),
  state: z.enum(['ok', 'slow', 'hangs', 'unreachable', 'denies', 'suspect', 'not-reached', 'not-probed', 'unknown']),
  match: z.enum(['yes', 'maybe', 'needs-labels', 'elsewhere', 'not-pods']),
});

const webhookSchema = stepSchema.extend({
  failurePolicy: z.enum(['Ignore', 'Fail']).nullable(),
  timeoutSeconds: z.number().nullable(),
  /** Where `latencyMs` was measured; null where it is from other clients' calls. */
  namespace: z.string().nullable(),
  sinceStart: z
    .object({ calls: z.number(), meanMs: z.number(), failedOpen: z.number().nullable(), failedClosed: z.number() })
    .nullable(),
});

const probeSchema = z.object({
  namespace: z.string(),
  standsFor: z.number(),
  samples: z.number(),
  medianMs: z.number(),
  maxMs: z.number(),
  atLeast: z.boolean(),
  mutatingMs: milliseconds,
  validatingMs: milliseconds,
  etcdMs: z.number(),
  result: z.enum(['admitted', 'over-quota', 'denied', 'refused', 'failed', 'unfinished']),
  chain: z.array(stepSchema),
});

export const dataSchema = z.object({
  /** The workload from `-f`; null for the built-in pod. */
  pod: z.string().nullable(),
  roundTripMs: milliseconds,
  /** Slowest first. */
  probes: z.array(probeSchema),
  /** Slowest first. */
  webhooks: z.array(webhookSchema),
  namespacesLeftOut: z.number(),
});

export type Step = z.infer<typeof stepSchema>;
export type WebhookRow = z.infer<typeof webhookSchema>;
export type ProbeRow = z.infer<typeof probeSchema>;
export type WebhooksData = z.infer<typeof dataSchema>;

export const idOfStep = ({ type, configuration, name }: Step): string => `${type}/${configuration}/${name}`;
