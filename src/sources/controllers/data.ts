import { z } from 'zod';
import type { Problem } from '../../kube/problem.ts';
import type { UnavailableApiService } from '../api-services.ts';

const names = z.array(z.string());

const leaseSchema = z.object({
  holder: z.string().nullable(),
  renewedSecondsAgo: z.number(),
  durationSeconds: z.number(),
  /** Changes of its holder in the last 15 minutes. */
  recentChanges: z.number(),
});

const namespaceSchema = z.object({
  name: z.string(),
  seconds: z.number(),
  failedDiscovery: names,
  failedConversions: names,
  failure: z.string().nullable(),
  finalizers: names,
  remaining: names,
});

const conversionSchema = z.object({
  definition: z.string(),
  kind: z.string().optional(),
  service: z.object({ namespace: z.string(), name: z.string() }).nullable(),
  state: z.enum(['working', 'failing', 'empty', 'unknown']),
  /** What the API server said, or why the state is unknown. */
  detail: z.string().nullable(),
  /** An object that fails to convert although others do. */
  refused: z.string().optional(),
});

export const controllersDataSchema = z.object({
  /** Null where it is hidden or absent. */
  lease: leaseSchema.nullable(),
  terminating: z.array(namespaceSchema),
  conversions: z.array(conversionSchema),
});

export type ControllersData = z.infer<typeof controllersDataSchema>;
export type LeaseRow = z.infer<typeof leaseSchema>;
export type NamespaceRow = z.infer<typeof namespaceSchema>;
export type ConversionRow = z.infer<typeof conversionSchema>;

export interface ControllersObservation {
  lease: { row: LeaseRow | null; problem: Problem | null };
  terminating: { namespaces: NamespaceRow[]; problem: Problem | null };
  conversions: { rows: ConversionRow[]; problem: Problem | null; spared: boolean };
  apiServices: UnavailableApiService[];
}
