import { compact, groupBy } from '../../collections.ts';
import type { WebhookCalls } from '../../diagnoses/facts/webhook.ts';
import { formatList, formatMs } from '../../text/quantities.ts';
import type { AnalyzeContext, Assessment } from '../contract.ts';
import { traceChains } from './chain/trace.ts';
import type { WebhooksData } from './data.ts';
import { stepFacts, waitingFact } from './facts/dry-runs.ts';
import { settingsFact } from './facts/settings.ts';
import { trafficFacts } from './facts/traffic.ts';
import { isInScope } from './matching.ts';
import { notesOnBlamelessDelays, remarksOn } from './notes.ts';
import type { Observation } from './observation.ts';
import { dataOf } from './rows.ts';

export function analyze(observation: Observation, { now, thresholds }: AnalyzeContext): Assessment<WebhooksData> {
  const setting = { observation, now, thresholds };
  const chains = traceChains(observation);
  const steps = chains.flatMap((chain) => stepFacts(chain, setting));
  const probed = worstFirst(steps.map(({ fact }) => fact));
  const traffic = trafficFacts(setting);
  const inScope = observation.webhooks.filter((webhook) => isInScope(webhook, observation));
  const settings = inScope.map((webhook) => settingsFact(webhook, setting));
  return {
    ...remarksOn(chains, observation),
    data: dataOf(chains, observation, { steps: [], traffic: [] }),
    facts: compact([waitingFact(setting), ...probed, ...traffic, ...settings]),
    finish(findings) {
      const isFault = (fact: WebhookCalls): boolean => findings.some((found) => found.fact === fact);
      const blamed = { steps: steps.filter(({ fact }) => isFault(fact)), traffic: traffic.filter(isFault) };
      return {
        data: dataOf(chains, observation, blamed),
        notes: notesOnBlamelessDelays(chains, blamed.steps, setting),
      };
    },
  };
}

/** A webhook that was met in several namespaces gets one finding, from the first of its facts, which names the rest. */
function worstFirst(facts: readonly WebhookCalls[]): WebhookCalls[] {
  const sorted = facts.toSorted((a, b) => Number(b.refused) - Number(a.refused) || (b.ms ?? 0) - (a.ms ?? 0));
  const byFinding = groupBy(sorted, ({ key, outcome }) => `${key} ${outcome === 'unreachable'}`);
  for (const [worst, ...others] of byFinding.values()) {
    const places = others.map(({ namespace, ms }) => (ms === null ? `${namespace}` : `${namespace} (${formatMs(ms)})`));
    if (places.length > 0) worst?.evidence.push(`Also called in ${formatList(places, 5)}.`);
  }
  return sorted;
}
