import { z } from 'zod';

const load = {
  requests: z.number(),
  lists: z.number(),
  unpagedLists: z.number(),
  clusterWideLists: z.number(),
  watches: z.number(),
  streamingLists: z.number(),
  /** Answered with 429. */
  throttled: z.number(),
  serverErrors: z.number(),
  /** Without watches and other long-running requests. Null where the log has no durations. */
  seconds: z.number().nullable(),
};

const time = z.iso.datetime();

const bucket = z.object(load).pick({ requests: true, lists: true, throttled: true, serverErrors: true });

const slowRequest = z.object({
  auditID: z.string(),
  time,
  ms: z.number(),
  user: z.string(),
  userAgent: z.string(),
  verb: z.string(),
  /** A resource, or a path without its query. */
  target: z.string(),
  namespace: z.string().nullable(),
  name: z.string().nullable(),
  code: z.number().nullable(),
  /** Null without latency annotations. */
  shares: z
    .object({ mutatingWebhookMs: z.number(), validatingWebhookMs: z.number(), etcdMs: z.number(), queueMs: z.number() })
    .nullable(),
});

export const clientsSchema = z.object({
  ...load,
  clientCount: z.number(),
  clientCountIsLowerBound: z.boolean(),
  clients: z.array(
    z.object({
      user: z.string(),
      /** The proxy that impersonated the user. */
      via: z.string().nullish(),
      userAgent: z.string(),
      /** Where the log names no user: the address that took most time, and the number of all. */
      address: z.string().optional(),
      addresses: z.number().optional(),
      /** Of all clients' `seconds`, from 0 to 1. */
      share: z.number().optional(),
      ...load,
      lowerBound: z.boolean(),
    }),
  ),
  userAgents: z.array(z.object({ userAgent: z.string(), users: z.number(), ...load, lowerBound: z.boolean() })),
});

export const requestsSchema = clientsSchema.extend({
  unfinished: z.number(),
  from: time.nullable(),
  to: time.nullable(),
  slowest: z.array(slowRequest),
  webhooks: z.array(
    z.object({ name: z.string(), failedOpen: z.number(), failedClosed: z.number(), timeouts: z.number(), last: time }),
  ),
  timeline: z.object({ stepSeconds: z.number(), buckets: z.array(z.object({ start: time, ...bucket.shape })) }),
});

export type ClientsData = z.infer<typeof clientsSchema>;
export type RequestsData = z.infer<typeof requestsSchema>;
export type LoadData = Pick<ClientsData, keyof typeof load>;
export type SlowRequest = z.infer<typeof slowRequest>;
export type Bucket = z.infer<typeof bucket>;
