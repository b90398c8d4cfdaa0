import { type ThresholdOverrides, thresholdsWith } from '../../../../src/diagnoses/list.ts';
import type { WebhookSeries } from '../../../../src/kube/metrics/webhooks.ts';
import { reduceWebhook, type Webhook } from '../../../../src/sources/webhook-configurations.ts';
import { webhooksCheck } from '../../../../src/sources/webhooks/check.ts';
import type { Observation, Probe, Sample } from '../../../../src/sources/webhooks/observation.ts';
import { commandsFor } from '../../../../src/text/shell.ts';
import type { AnyObject } from '../../../lab/api.ts';
import { diagnose } from '../../diagnose.ts';

export const NOW = Date.UTC(2026, 0, 1);
export const NAME = 'kubernetes.io/metadata.name';
export const FORBIDDEN = { kind: 'forbidden', message: 'missing permission: get /metrics' } as const;

const BOUNDS_MS = [5, 25, 100, 500, 1000, 2500, 10_000, 25_000, null];

export const rule = (resources: string[], apiGroups = [''], more = {}) => ({
  apiGroups,
  apiVersions: ['*'],
  operations: ['CREATE', 'UPDATE'],
  resources,
  ...more,
});

/** On pods and failing open, unless the fields, which are the API's, say otherwise. */
export function webhook(
  name: string,
  { type = 'validating', configuration = name, ...fields }: AnyObject = {},
): Webhook {
  const defaults = { clientConfig: { url: 'https://hooks.test/x' }, failurePolicy: 'Ignore', rules: [rule(['pods'])] };
  return reduceWebhook(type, configuration, { name, ...defaults, ...fields });
}

export const times = (count: number, ms: number): number[] => Array(count).fill(ms);

/** The series that calls of these lengths make. */
export function series({ type, name }: Webhook, calls: number[], more: Partial<WebhookSeries> = {}): WebhookSeries {
  const buckets = BOUNDS_MS.map((toMs, index) => {
    const fromMs = BOUNDS_MS[index - 1] ?? 0;
    return { fromMs, toMs, calls: calls.filter((ms) => ms > fromMs && (toMs === null || ms <= toMs)).length };
  }).filter((bucket) => bucket.calls > 0);
  const totalMs = calls.reduce((sum, ms) => sum + ms, 0);
  return {
    type,
    name,
    operations: ['CREATE'],
    calls: calls.length,
    totalMs,
    failedOpen: 0,
    failedClosed: 0,
    buckets,
    ...more,
  };
}

/** Three invalid pods and five valid ones: 8 calls to a mutating webhook, and 5 to a validating one. */
export function samples(mutatingMs: number, validatingMs: number, ending: Partial<Sample> = {}): Sample[] {
  return [
    ...Array(3).fill({ pod: 'invalid', ms: mutatingMs + 3, answer: 'invalid' }),
    ...Array(5).fill({ pod: 'valid', ms: mutatingMs + validatingMs + 6, answer: 'admitted', ...ending }),
  ];
}

export function probe(taken: Sample[], window: WebhookSeries[] | null, more: Partial<Probe> = {}): Probe {
  const namespace = { name: 'etl', labels: { [NAME]: 'etl' } };
  return { namespace, standsFor: 1, samples: taken, admittedLabels: {}, readMs: 2, window, ...more };
}

/** Analyses an observation after a trip through JSON, and checks that its data can be read back. */
export function conclude(given: Partial<Observation>, overrides: ThresholdOverrides = {}, serverVersion = 'v1.34.3') {
  const metered = !given.probes?.some(({ window }) => window === null);
  const observation: Observation = {
    probing: true,
    scope: null,
    pod: { source: null, labels: {}, otherWorkloads: 0 },
    webhooks: [],
    unlisted: [],
    backends: [],
    namespaces: [],
    roundTripMs: 1,
    probes: [],
    omissions: [],
    untried: 0,
    metrics: metered ? { sinceStart: [] } : null,
    problems: { configurations: null, namespaces: null, backends: null, metrics: metered ? null : FORBIDDEN },
    interruption: null,
    ...given,
  };
  const { status, notes, data, findings } = diagnose(webhooksCheck, observation, {
    thresholds: thresholdsWith(overrides),
    commands: commandsFor(['--context=prod']),
    now: NOW,
    server: 'https://api.test',
    serverVersion,
    namespace: observation.scope,
  });
  return {
    status,
    notes: notes.join('\n'),
    data,
    findings,
    ids: findings.map(({ id }) => id),
    verdicts: findings
      .filter(({ code }) => code !== 'webhook-risky')
      .map(({ code, subject, severity, confidence }) => `${code} ${subject} ${severity} ${confidence}`),
    latency: (name: string) => data.webhooks.find((row) => row.name === name)?.latencyMs,
  };
}
