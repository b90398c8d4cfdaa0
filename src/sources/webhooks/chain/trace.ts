import { most } from '../../../collections.ts';
import { findSeries, meanMs, namesakesIn, WEBHOOK_TYPES, type WebhookName } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { type Match, matchPod } from '../matching.ts';
import type { Observation, Probe } from '../observation.ts';
import { type Chain, type Link, ofType, timeOf, timeoutMsOf } from './chain.ts';
import { attributeByInference } from './inferred.ts';
import { attributeByMetrics } from './metered.ts';
import { STUCK_MS, timingOf } from './timing.ts';

const NOTABLE_MS = 500;

export function traceChains(observation: Observation): Chain[] {
  const chains = observation.probes.map((probe) => chainOf(probe, observation));
  for (const chain of chains) {
    if (chain.metered) chain.unattributed = attributeByMetrics(chain);
    applyAnswer(chain);
  }
  for (const chain of chains.filter(({ metered }) => !metered)) {
    const others = chains.filter((other) => other !== chain);
    chain.unattributed = attributeByInference(chain, others, observation.unlisted);
  }
  return chains;
}

/** The steps that the pod took, as yet without their times. */
function chainOf(probe: Probe, { webhooks, unlisted, pod, roundTripMs }: Observation): Chain {
  const match = (webhook: Webhook): Match => matchPod(webhook, probe.namespace, pod.labels, probe.admittedLabels);
  const matching = webhooks.filter((webhook) => match(webhook) !== 'no');
  const timing = timingOf(probe, roundTripMs ?? 0, matching);
  const { runs, ending } = timing;
  const links: Link[] = [];
  const linkFor = ({ type, name }: WebhookName): Link => {
    const [known] = namesakesIn(links, { type, name });
    if (known) return known;
    const members = namesakesIn(matching, { type, name });
    const certain = members.filter((member) => match(member) === 'yes').length;
    const link: Link = {
      type,
      name,
      members,
      certain,
      reached: runs[type] > 0,
      latencyMs: null,
      attribution: 'unknown',
    };
    link.series = findSeries(probe.window, link);
    links.push(link);
    return link;
  };

  for (const webhook of matching) linkFor(webhook);
  for (const series of probe.window ?? []) {
    const { type, calls } = series;
    // One that the API does not list is defined in files, or was removed just now. Only a slow one is worth that doubt.
    const isFromFiles = namesakesIn(webhooks, series).length === 0 && meanMs(series) >= NOTABLE_MS;
    if ((isFromFiles || unlisted.includes(type)) && runs[type] > 0 && calls >= runs[type]) linkFor(series);
  }

  let named: Link | undefined;
  if (ending.webhook !== undefined) {
    const lastPhase = runs.validating > 0 ? 'validating' : 'mutating';
    const candidates = links.filter(({ name }) => name === ending.webhook);
    const [inPhase] = ofType(candidates, ending.pod === 'invalid' ? 'mutating' : lastPhase);
    named = inPhase ?? candidates[0] ?? linkFor({ type: lastPhase, name: ending.webhook });
    // A label added by an earlier webhook can bring in one that the pod, as it was sent, did not match.
    if (named.members.length === 0) named.members = namesakesIn(webhooks, named);
    named.certain ||= 1;
    if (lastPhase === 'mutating') for (const later of links.slice(links.indexOf(named) + 1)) later.reached = false;
  }

  const expected = links.filter(({ certain, reached }) => certain > 0 && reached);
  const metered = probe.window !== null && (expected.length === 0 || expected.some(({ series }) => series));
  const ordered = WEBHOOK_TYPES.flatMap((type) => ofType(links, type));
  return { ...probe, ...timing, links: ordered, named, metered, unattributed: [] };
}

/** A webhook that fails closed is named in the API server's answer. */
function applyAnswer({ named, ending: { answer, ms }, phaseMs, metered }: Chain): void {
  if (named && answer === 'call-failed') named.fault = 'unreachable';
  if (!named || answer !== 'call-timed-out') return;
  const expired = named.members.filter((member) => !member.failsOpen && timeoutMsOf(member) <= ms);
  named.fault = 'timeout';
  named.latencyMs = most(expired, timeoutMsOf) || (named.latencyMs ?? phaseMs[named.type] ?? ms);
  named.attribution = metered ? 'measured' : 'inferred';
}

/** Sets of webhooks, each sure to hold one that is stuck. */
export function stuckSets({ links, unattributed }: Chain): Webhook[][] {
  const stuck = links.filter((link) => link.fault === 'timeout' || timeOf(link) >= STUCK_MS);
  const phases = unattributed.filter(({ timedOut, ms }) => timedOut || ms >= STUCK_MS);
  return [
    ...stuck.map(({ members }) => members),
    ...phases.map(({ suspects }) => suspects.flatMap(({ members }) => members)),
  ].filter((webhooks) => webhooks.length > 0);
}
