import { most, sum } from '../../../collections.ts';
import { WEBHOOK_TYPES, type WebhookType } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { type Chain, type Link, mostCallsOf, ofType, timeoutMsOf, type Unattributed } from './chain.ts';
import { medianOf, type Timing, toleranceMs } from './timing.ts';

/** Below this, differences between namespaces are noise. */
const SHORTEST_TELLING_PHASE_MS = 250;

/** For a webhook that the answer names and the API does not list. */
const LONGEST_TIMEOUT_MS = 30_000;

type Phase = Pick<Unattributed, 'type' | 'ms'>;

/**
 * Narrows each phase down to the webhooks that can have caused it, from timeouts and from the other namespaces.
 * One that is left alone gets the time. `unlisted` are the types of which there may be webhooks beyond the links.
 */
export function attributeByInference(chain: Chain, others: Chain[], unlisted: WebhookType[]): Unattributed[] {
  if (chain.etcdStalled) return [];
  return phasesOf(chain).flatMap((phase): Unattributed[] => {
    const { type } = phase;
    const blind = unlisted.some((unknown) => type === null || unknown === type);
    const ms = phase.ms - (blind || type === null ? 0 : baselineMs(type, others));
    // A server that takes this long over one read from etcd may spend the whole phase on a few more.
    if (ms <= 2 * chain.etcdMs && phase.ms >= SHORTEST_TELLING_PHASE_MS) return [];
    const inPhase = chain.links.filter((link) => link.reached && (type === null || link.type === type));
    if (inPhase.some(({ latencyMs }) => latencyMs !== null && latencyMs >= ms - toleranceMs(ms))) return [];
    if (blind) return [{ type, ms, suspects: [] }];

    const open = inPhase.filter(({ fault }) => !fault);
    const { suspects, timedOut } =
      ms < SHORTEST_TELLING_PHASE_MS ? { suspects: open } : narrow(open, phase, chain, others);
    if (suspects.length > 1) return [{ type, ms, suspects, timedOut }];
    for (const only of suspects) {
      only.latencyMs = Math.max(0, ms);
      only.attribution = 'inferred';
      if (timedOut) only.fault = 'timeout';
    }
    return [];
  });
}

function phasesOf({ phaseMs, medianMs, maxMs, etcdMs, timed, ending }: Timing): Phase[] {
  const phases = WEBHOOK_TYPES.flatMap((type) => (phaseMs[type] === null ? [] : [{ type, ms: phaseMs[type] }]));
  if (phases.length === 0) return [{ type: null, ms: medianMs - etcdMs }];
  // Sampling stops at a dry run that got stuck, and the median of those before it would hide it.
  const earlier = timed.filter((sample) => sample !== ending);
  const outlierMs = maxMs - medianOf(earlier);
  const stuckOnce = earlier.length > 0 && ending.ms === maxMs && outlierMs >= 5000;
  return stuckOnce ? [{ type: ending.pod === 'invalid' ? 'mutating' : null, ms: outlierMs }] : phases;
}

/** What the phase costs in a namespace where it calls no webhook. */
function baselineMs(type: WebhookType, others: readonly Chain[]): number {
  const times = others.flatMap(({ links, phaseMs }) => (ofType(links, type).length > 0 ? [] : (phaseMs[type] ?? [])));
  return times.length > 0 ? Math.min(...times) : 0;
}

function narrow(links: Link[], { type, ms }: Phase, timing: Timing, others: Chain[]): Omit<Unattributed, keyof Phase> {
  // What was subtracted to get the phase is itself one noisy measurement.
  const subtractedMs = type === 'validating' ? (timing.phaseMs.mutating ?? 0) / 4 + timing.etcdMs : 0;
  const slack = Math.min(1000, Math.max(150, ms * 0.1) + subtractedMs);
  const longestMs = ({ type, members }: Link): number => {
    const combine = type === 'mutating' ? sum : most;
    return combine(members, (member) => timeoutMsOf(member) * mostCallsOf(member)) || LONGEST_TIMEOUT_MS;
  };
  const isSureIn = ({ links }: Chain, member: Webhook): boolean =>
    links.some(({ reached, certain, members }) => reached && certain === members.length && members.includes(member));
  const isQuickElsewhere = ({ type, members }: Link): boolean =>
    members.length > 0 &&
    others.some((other) => (other.phaseMs[type] ?? ms) < ms / 2 && members.every((one) => isSureIn(other, one)));
  // A timeout that fails closed would have been named in the answer.
  const fitsTimeout = (member: Webhook): boolean =>
    member.failsOpen && timing.maxMs >= timeoutMsOf(member) && Math.abs(ms - timeoutMsOf(member)) <= slack;

  // Clearing a webhook may leave an innocent one accused, so it takes a wider margin.
  const able = links.filter((link) => longestMs(link) + 2 * slack >= ms);
  // Mutating webhooks add up, so several may together take longer than any one could.
  const together = type !== 'validating' && sum(links, longestMs) + slack >= ms;
  const possible = able.length === 0 && together ? links : able;
  const uncleared = possible.filter((link) => !isQuickElsewhere(link));
  const suspects = uncleared.length > 0 ? uncleared : possible;
  const atTimeout = suspects.filter(({ members }) => timing.ending.answer !== 'cut-off' && members.some(fitsTimeout));
  return atTimeout.length > 0 ? { suspects: atTimeout, timedOut: true } : { suspects };
}
