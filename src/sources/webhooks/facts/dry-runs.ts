import { compact, sum } from '../../../collections.ts';
import type { WebhookCalls } from '../../../diagnoses/facts/webhook.ts';
import { namesakesIn } from '../../../kube/metrics/webhooks.ts';
import { formatList } from '../../../text/quantities.ts';
import { classifyCallError } from '../../../troubles/webhook-calls.ts';
import { configurationsOf } from '../../webhook-traffic.ts';
import { type Chain, type Link, timeOf, type Unattributed, webhookTotalMs } from '../chain/chain.ts';
import { toleranceMs } from '../chain/timing.ts';
import { callsFact, knownDefect, knownWebhooks, type Setting } from './webhook.ts';

/** A fact from one namespace's dry runs, with the step of admission that it is about. */
export interface StepFact {
  step: Link | Unattributed;
  fact: WebhookCalls;
}

/** The time of each step, that of what could not be pinned on one, and the steps that could not be called. */
export function stepFacts(chain: Chain, setting: Setting): StepFact[] {
  const { links, unattributed, maxMs } = chain;
  const timed = links.filter(({ fault, latencyMs }) => fault === 'timeout' || latencyMs);
  const facts: StepFact[] = [
    ...timed.map((step) => ({ step, fact: linkFact(step, chain, setting) })),
    ...unattributed.map((step) => ({ step, fact: phaseFact(step, chain, setting) })),
  ];
  const [largest] = facts.sort((a, b) => (b.fact.ms ?? 0) - (a.fact.ms ?? 0));
  if (largest) largest.fact.chainMs = Math.min(maxMs, webhookTotalMs(links) + sum(unattributed, ({ ms }) => ms));

  for (const step of links) {
    const fact = unreachableFact(step, chain, setting);
    if (fact) facts.push({ step, fact });
  }
  return facts.map(({ step, fact }) => ({ step, fact: { ...fact, during: chain.during } }));
}

type Creation = Pick<WebhookCalls, 'request' | 'namespace'>;

function creation(namespace: string, ms: number, bound?: 'at least' | 'up to'): Creation {
  return { namespace, request: { what: `Creating a pod in "${namespace}"`, ms, bound } };
}

/** With the median time, unless only some dry runs were slow. */
function creationIn({ namespace, medianMs, maxMs, atLeast }: Chain, causeMs: number): Creation {
  if (medianMs < causeMs - toleranceMs(causeMs)) return creation(namespace.name, maxMs, atLeast ? 'at least' : 'up to');
  return creation(namespace.name, medianMs, atLeast ? 'at least' : undefined);
}

function linkFact(link: Link, chain: Chain, setting: Setting): WebhookCalls {
  const { name, type, fault, attribution } = link;
  const { answer, webhook, message } = chain.ending;
  const refused = answer === 'call-timed-out' && webhook === name;
  const method = chain.metered
    ? 'Other clients called it too; the time is the mean of all calls.'
    : `Without metrics this is an inference: no other ${type} webhook fits the timing.`;
  return callsFact(link, setting, {
    ...creationIn(chain, timeOf(link)),
    confidence: attribution === 'measured' ? 'measured' : 'inferred',
    outcome: fault === 'timeout' ? 'timed-out' : 'answered',
    refused,
    ms: timeOf(link),
    evidence: [
      refused && `The API server says: ${message}`,
      answer === 'cut-off' && fault !== 'timeout' && `The dry run was given up unanswered (${message}).`,
      attribution !== 'measured' && !refused && method,
    ],
  });
}

function phaseFact({ type, ms, suspects, timedOut }: Unattributed, chain: Chain, setting: Setting): WebhookCalls {
  const phase = type ?? 'admission';
  const names = suspects.map((link) => `${link.name} (${configurationsOf(link.members).join(', ') || link.type})`);
  return {
    kind: 'webhook-calls',
    subject: `${phase} webhooks`,
    isNamed: false,
    key: [phase, 'unresolved', suspects.map(({ name }) => name).join(',') || chain.namespace.name],
    webhooks: suspects.flatMap((link) => knownWebhooks(link, setting)),
    ...creationIn(chain, ms),
    confidence: 'inferred',
    outcome: timedOut ? 'timed-out' : 'answered',
    refused: false,
    ms,
    evidence: compact([
      names.length > 0
        ? `The evidence does not single one out of ${formatList(names)}.`
        : "The webhook configurations could not be read, so none can be named, nor the API server's own admission ruled out.",
      timedOut && 'The time equals their timeout, so one of them hangs.',
      chain.metered && "Other clients' calls blur the metrics of each.",
    ]),
  };
}

/** Where calls to it fail: seen, or sure from its configuration where the server does not count such failures. */
function unreachableFact(link: Link, chain: Chain, setting: Setting): WebhookCalls | undefined {
  const { name, fault, series, reached, certain, members } = link;
  const defect = knownDefect(link, setting);
  const isCounted = chain.metered && series?.failedOpen !== null;
  const mustFail = defect && reached && certain > 0 && members.every(({ failsOpen }) => failsOpen);
  const isUnreachable = fault ? fault === 'unreachable' : mustFail && !isCounted;
  if (!isUnreachable) return undefined;

  const { answer, webhook, message = '' } = chain.ending;
  const refused = answer === 'call-failed' && webhook === name;
  const letPass = series?.failedOpen ? `${series.failedOpen} of ${series.calls} calls failed and were let pass.` : '';
  return callsFact(link, setting, {
    ...creationIn(chain, 0),
    confidence: chain.metered && fault ? 'measured' : 'inferred',
    outcome: 'unreachable',
    reason: (refused && classifyCallError(message).reason) || defect,
    refused,
    ms: null,
    evidence: [refused ? `The API server says: ${message}` : letPass],
  });
}

/** Stands in the report until the dry run has ended. */
export function waitingFact(setting: Setting): WebhookCalls | undefined {
  const { waiting, webhooks } = setting.observation;
  if (!waiting) return undefined;
  return callsFact({ ...waiting, members: namesakesIn(webhooks, waiting) }, setting, {
    ...creation(waiting.namespace, waiting.ms, 'at least'),
    confidence: 'inferred',
    during: { from: setting.now - waiting.ms, to: setting.now },
    ms: waiting.ms,
    evidence: ['The dry runs are still under way, and the webhooks before it have answered.'],
  });
}
