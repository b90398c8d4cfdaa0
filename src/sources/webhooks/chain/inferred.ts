import { most, sum } from '../../../collections.ts';
import { LONGEST_TIMEOUT_MS, WEBHOOK_TYPES, type WebhookType } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { type Chain, type Link, mostCallsOf, ofType, timeoutMsOf, type Unattributed } from './chain.ts';
import { medianOf, type Timing, toleranceMs } from './timing.ts';

/** Below this, differences between namespaces are noise. */
const SHORTEST_TELLING_PHASE_MS = 250;

/** A last dry run that took this much longer than those before it got stuck. */
const STUCK_ONCE_MS = 5000;

type Phase = Pick<Unattributed, 'type' | 'ms'>;

/**
 * Narrows each phase down to the webhooks that can have caused it, from timeouts and from the other namespaces.
 * One that is left alone gets the time. `unlisted` are the types of which there may be webhooks beyond the links.
 */
export function attributeByInference(chain: Chain, others: Chain[], unlisted: WebhookType[]): Unattributed[] {
  if (chain.etcdStalled) return [];
  return phasesOf(chain).flatMap((phase) => attributePhase(phase, chain, others, unlisted) ?? []);
}

function attributePhase(
  phase: Phase,
  chain: Chain,
  others: Chain[],
  unlisted: WebhookType[],
): Unattributed | undefined {
  const { type } = phase;
  const isInPhase = (ofWebhook: WebhookType): boolean => type === null || ofWebhook === type;
  const hasUnknownWebhooks = unlisted.some(isInPhase);
  const ms = hasUnknownWebhooks || type === null ? phase.ms : phase.ms - baselineMs(type, others);
  // A server that takes this long over one read from etcd may spend the whole phase on a few more.
  if (ms <= 2 * chain.etcdMs && phase.ms >= SHORTEST_TELLING_PHASE_MS) return undefined;

  const links = chain.links.filter((link) => link.reached && isInPhase(link.type));
  const isExplained = links.some(({ latencyMs }) => latencyMs !== null && latencyMs >= ms - toleranceMs(ms));
  if (isExplained) return undefined;
  if (hasUnknownWebhooks) return { type, ms, suspects: [] };

  const open = links.filter(({ fault }) => !fault);
  const { suspects, timedOut } =
    ms < SHORTEST_TELLING_PHASE_MS ? { suspects: open } : narrow(open, phase, chain, others);
  const [only, rival] = suspects;
  if (rival) return { type, ms, suspects, timedOut };
  if (only) {
    only.latencyMs = Math.max(0, ms);
    only.attribution = 'inferred';
    if (timedOut) only.fault = 'timeout';
  }
  return undefined;
}

function phasesOf({ phaseMs, medianMs, maxMs, etcdMs, timed, ending }: Timing): Phase[] {
  const phases = WEBHOOK_TYPES.flatMap((type) => (phaseMs[type] === null ? [] : [{ type, ms: phaseMs[type] }]));
  if (phases.length === 0) return [{ type: null, ms: medianMs - etcdMs }];
  // Sampling stops at a dry run that got stuck, and the median of those before it would hide it.
  const earlier = timed.filter((sample) => sample !== ending);
  const outlierMs = maxMs - medianOf(earlier);
  const stuckOnce = earlier.length > 0 && ending.ms === maxMs && outlierMs >= STUCK_ONCE_MS;
  return stuckOnce ? [{ type: ending.pod === 'invalid' ? 'mutating' : null, ms: outlierMs }] : phases;
}

/** What the phase costs in a namespace where it calls no webhook. */
function baselineMs(type: WebhookType, others: readonly Chain[]): number {
  const times = others.flatMap(({ links, phaseMs }) => (ofType(links, type).length > 0 ? [] : (phaseMs[type] ?? [])));
  return times.length > 0 ? Math.min(...times) : 0;
}

/** The longest that the link's timeouts let it hold one pod. */
function longestMs({ type, members }: Link): number {
  const combine = type === 'mutating' ? sum : most;
  return combine(members, (member) => timeoutMsOf(member) * mostCallsOf(member)) || LONGEST_TIMEOUT_MS;
}

function isSurelyCalledIn({ links }: Chain, webhook: Webhook): boolean {
  return links.some(
    ({ reached, certain, members }) => reached && certain === members.length && members.includes(webhook),
  );
}

/** Whether another namespace calls the same webhooks, and takes less than half of `ms` for their phase. */
function isQuickElsewhere({ type, members }: Link, ms: number, others: readonly Chain[]): boolean {
  const quick = others.filter(({ phaseMs }) => (phaseMs[type] ?? ms) < ms / 2);
  return members.length > 0 && quick.some((other) => members.every((member) => isSurelyCalledIn(other, member)));
}

/** The links that can have taken the phase's time, and whether that time is their timeout. */
function narrow(links: Link[], { type, ms }: Phase, timing: Timing, others: Chain[]): Omit<Unattributed, keyof Phase> {
  // What was subtracted to get the phase is itself one noisy measurement.
  const subtractedMs = type === 'validating' ? (timing.phaseMs.mutating ?? 0) / 4 + timing.etcdMs : 0;
  const slack = Math.min(1000, Math.max(150, ms * 0.1) + subtractedMs);
  // A timeout that fails closed would have been named in the answer.
  const fitsTimeout = (member: Webhook): boolean =>
    member.failsOpen && timing.maxMs >= timeoutMsOf(member) && Math.abs(ms - timeoutMsOf(member)) <= slack;

  // Clearing a webhook may leave an innocent one accused, so it takes a wider margin.
  const able = links.filter((link) => longestMs(link) + 2 * slack >= ms);
  // Mutating webhooks add up, so several may together take longer than any one could.
  const together = type !== 'validating' && sum(links, longestMs) + slack >= ms;
  const possible = able.length === 0 && together ? links : able;
  const uncleared = possible.filter((link) => !isQuickElsewhere(link, ms, others));
  const suspects = uncleared.length > 0 ? uncleared : possible;
  const atTimeout = suspects.filter(({ members }) => timing.ending.answer !== 'cut-off' && members.some(fitsTimeout));
  return atTimeout.length > 0 ? { suspects: atTimeout, timedOut: true } : { suspects };
}
