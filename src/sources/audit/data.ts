import { z } from 'zod';
import { requestsSchema } from '../requests/data.ts';
import { stageSchema } from '../stages.ts';

const storm = z.object({
  resource: z.string(),
  start: z.iso.datetime(),
  end: z.iso.datetime(),
  lists: z.number(),
  shortWatches: z.number(),
  peakListsPerSecond: z.number(),
  userAgents: z.array(z.object({ userAgent: z.string(), lists: z.number(), users: z.number() })),
  clients: z.array(z.object({ user: z.string(), userAgent: z.string(), lists: z.number() })),
});

export const dataSchema = requestsSchema.extend({
  skippedLines: z.number(),
  formats: z.array(z.string()),
  storms: z.array(storm),
  /** Of the requests over 500 ms, which alone say where their time went. */
  stages: z.array(stageSchema).optional(),
});

export type AuditData = z.infer<typeof dataSchema>;
