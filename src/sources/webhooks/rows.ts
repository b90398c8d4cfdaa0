import { groupBy, most, sum } from '../../collections.ts';
import type { WebhookCalls } from '../../diagnoses/facts/webhook.ts';
import { findSeries, meanMs, meanOfSlowestMs, namesakesIn, type WebhookName } from '../../kube/metrics/webhooks.ts';
import { tenths } from '../../text/quantities.ts';
import { configurationsOf, webhookKey } from '../webhook-traffic.ts';
import type { Chain, Link } from './chain/chain.ts';
import { idOfStep, type ProbeRow, type Step, type WebhookRow, type WebhooksData } from './data.ts';
import type { StepFact } from './facts/dry-runs.ts';
import { trafficSinceStart } from './facts/traffic.ts';
import { isInScope, isOnPods, selects } from './matching.ts';
import type { Answer, Namesakes, Observation } from './observation.ts';

/** The facts that became findings. */
interface Blamed {
  steps: readonly StepFact[];
  traffic: readonly WebhookCalls[];
}

const MAX_WEBHOOK_ROWS = 500;
const MAX_STEPS = 100;

const RESULTS: Partial<Record<Answer, ProbeRow['result']>> = {
  admitted: 'admitted',
  'over-quota': 'over-quota',
  denied: 'denied',
  'call-failed': 'failed',
  'call-timed-out': 'failed',
};

const FAULTS: Record<WebhookCalls['outcome'], Step['state']> = {
  answered: 'slow',
  'timed-out': 'hangs',
  unreachable: 'unreachable',
};

const rounded = (ms: number | null): number | null => ms && tenths(ms);

const isTrouble = ({ state }: Step): number => Number(Object.values(FAULTS).includes(state));

const worstFirst = (a: Step, b: Step): number =>
  isTrouble(b) - isTrouble(a) || (b.latencyMs ?? -1) - (a.latencyMs ?? -1);

export function dataOf(chains: readonly Chain[], observation: Observation, blamed: Blamed): WebhooksData {
  const { pod, roundTripMs, omissions } = observation;
  const probes = chains.map((chain) => probeRow(chain, blamed));
  probes.sort((a, b) => Number(b.result === 'failed') - Number(a.result === 'failed') || b.medianMs - a.medianMs);

  // A webhook that was met in several namespaces is shown at its worst.
  const met = chains.flatMap((chain) =>
    chain.links.map((link) => webhookRow(probedStep(link, chain, blamed), link, chain.namespace.name, observation)),
  );
  const probed = [...groupBy(met.sort(worstFirst), idOfStep).values()].flatMap(([worst]) => worst ?? []);
  const others = unprobedWebhooks(chains, observation).map((group) => unprobedRow(group, chains, observation, blamed));
  return {
    pod: pod.source,
    roundTripMs,
    probes,
    webhooks: [...probed, ...others].sort(worstFirst).slice(0, MAX_WEBHOOK_ROWS),
    namespacesLeftOut: sum(omissions, ({ count }) => count),
  };
}

/** The webhooks that no dry run met, grouped by name. Where configurations are unlisted, the metrics name them. */
export function unprobedWebhooks(chains: readonly Chain[], observation: Observation): Namesakes[] {
  const { webhooks, unlisted } = observation;
  const met = new Set(chains.flatMap(({ links }) => links).flatMap(({ members }) => members));
  const unmet = webhooks.filter((webhook) => !met.has(webhook) && isInScope(webhook, observation));
  const onlyInMetrics = (trafficSinceStart(observation)?.series ?? []).filter(
    (series) => unlisted.includes(series.type) && namesakesIn(webhooks, series).length === 0,
  );
  const names = new Map<string, WebhookName>(
    [...unmet, ...onlyInMetrics].map((one) => [`${one.type}/${one.name}`, one]),
  );
  return [...names.values()].map(({ type, name }) => ({ type, name, members: namesakesIn(unmet, { type, name }) }));
}

function probeRow(chain: Chain, blamed: Blamed): ProbeRow {
  return {
    namespace: chain.namespace.name,
    standsFor: chain.standsFor,
    samples: chain.timed.length,
    medianMs: tenths(chain.medianMs),
    maxMs: chain.maxMs,
    atLeast: chain.atLeast,
    mutatingMs: rounded(chain.phaseMs.mutating),
    validatingMs: rounded(chain.phaseMs.validating),
    etcdMs: tenths(chain.etcdMs),
    result: chain.atLeast ? 'unfinished' : (RESULTS[chain.ending.answer] ?? 'refused'),
    chain: chain.links.slice(0, MAX_STEPS).map((link) => probedStep(link, chain, blamed)),
  };
}

function probedStep(link: Link, chain: Chain, blamed: Blamed): Step {
  const { name, type, members, latencyMs, attribution, certain, crowded } = link;
  const isCalled = certain > 0 || (attribution === 'measured' && !crowded);
  return {
    name,
    configuration: configurationsOf(members).join(',') || null,
    type,
    latencyMs: rounded(latencyMs),
    attribution,
    state: stateOf(link, chain, blamed),
    match: isCalled ? 'yes' : 'maybe',
  };
}

function stateOf(link: Link, chain: Chain, blamed: Blamed): Step['state'] {
  const own = blamed.steps.findLast(({ step }) => step === link);
  if (own) return FAULTS[own.fact.outcome];
  if (blamed.steps.some(({ step }) => 'suspects' in step && step.suspects.includes(link))) return 'suspect';
  if (chain.ending.answer === 'denied' && chain.named === link) return 'denies';
  if (!link.reached) return 'not-reached';
  return link.latencyMs === null ? 'unknown' : 'ok';
}

/** With the time of other clients' calls, unless a namesake's dry runs are among them. */
function unprobedRow(group: Namesakes, chains: readonly Chain[], observation: Observation, blamed: Blamed): WebhookRow {
  const { name, type, members } = group;
  const hasProbedNamesake = chains.some(({ links }) => namesakesIn(links, group).length > 0);
  const traffic = hasProbedNamesake ? undefined : (trafficSinceStart(observation) ?? observation.window);
  const series = findSeries(traffic?.series, group);
  const key = webhookKey(group, members).join('/');
  const fault = blamed.traffic.find((fact) => fact.key?.join('/') === key);
  const ms = fault?.ms ?? (series ? meanOfSlowestMs(series, series.calls / (members.length || 1)) : null);
  const step: Step = {
    name,
    configuration: configurationsOf(members).join(',') || null,
    type,
    latencyMs: rounded(ms),
    attribution: ms === null ? 'unknown' : 'measured',
    state: fault ? FAULTS[fault.outcome] : 'not-probed',
    match: unprobedMatch(group, observation),
  };
  return webhookRow(step, group, null, observation);
}

function unprobedMatch({ members }: Namesakes, { pod, probes }: Observation): Step['match'] {
  if (members.length === 0) return 'maybe';
  if (!members.some(isOnPods)) return 'not-pods';
  if (!members.some(({ objectSelector }) => selects(objectSelector, pod.labels))) return 'needs-labels';
  return probes.length > 0 ? 'elsewhere' : 'maybe';
}

function webhookRow(
  step: Step,
  { members }: Namesakes,
  namespace: string | null,
  { metrics }: Observation,
): WebhookRow {
  const policy = members.every(({ failsOpen }) => failsOpen) ? 'Ignore' : 'Fail';
  const row: WebhookRow = {
    ...step,
    failurePolicy: members.length > 0 ? policy : null,
    timeoutSeconds: most(members, ({ timeoutSeconds }) => timeoutSeconds) || null,
    sinceStart: null,
    namespace,
  };
  const series = findSeries(metrics?.sinceStart, step);
  if (!series) return row;
  const { calls, failedOpen, failedClosed } = series;
  return { ...row, sinceStart: { calls, meanMs: tenths(meanMs(series)), failedOpen, failedClosed } };
}
