import { z } from 'zod';
import { requestsSchema } from '../requests/data.ts';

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
});

export type AuditData = z.infer<typeof dataSchema>;
