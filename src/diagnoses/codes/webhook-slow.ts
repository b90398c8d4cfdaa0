import { compact } from '../../collections.ts';
import { formatMs, formatSeconds } from '../../text/quantities.ts';
import { defineDiagnosis, type Optional } from '../diagnosis.ts';
import { areRare, describeCalls, type WebhookCalls } from '../facts/webhook.ts';
import { bypass, failOpen, fixesForCalls, shortenTimeout } from '../fixes/webhook.ts';
import { WEBHOOK_SYMPTOMS } from '../symptoms.ts';

const FABRIC8_TIMEOUT_MS = 10_000;

function summaryOf(fact: WebhookCalls): string {
  const { subject, isNamed, outcome, refused, ms, request } = fact;
  const who = isNamed ? subject : subject.replace(/^(\w+) webhooks$/, 'the $1 phase');
  const hangs = outcome === 'timed-out';
  if (request) {
    const time = compact([request.bound, formatMs(request.ms)]).join(' ');
    const share = `and ${who} is ${formatMs(Math.min(ms ?? 0, request.ms))} of it`;
    const why = hangs && isNamed ? `because ${who} does not answer` : share;
    return `${request.what} ${refused ? 'fails after' : 'takes'} ${time}, ${why}.`;
  }
  if (hangs)
    return `${describeCalls(fact)} timed out waiting for ${who}${ms === null ? '' : `, after ${formatMs(ms)}`}.`;
  return `${describeCalls(fact)} waited ${ms === null ? 'too long' : `as long as ${formatMs(ms)}`} for ${who}.`;
}

function explain({ outcome, refused, webhooks, ms, request }: WebhookCalls): Optional<string>[] {
  const waitMs = request?.ms ?? ms ?? 0;
  const hangs = outcome === 'timed-out';
  const failsOpen = !refused && webhooks.some((webhook) => webhook.failsOpen);
  const fabric8 = 'fabric8 clients (Flink, Spark)';
  return [
    hangs && refused && 'It hangs and fails closed, so the request is refused.',
    hangs && failsOpen && 'It hangs and fails open: the request is admitted late and unchecked, and no error names it.',
    hangs && 'If every call times out, a firewall that drops its traffic would look the same.',
    waitMs >= FABRIC8_TIMEOUT_MS || request?.bound === 'at least'
      ? `${fabric8} give up first, after 10 s, and see only their own timeout. kubectl, client-go and Python clients wait it out.`
      : request && `${fabric8} give up at 10 s: ${formatSeconds((FABRIC8_TIMEOUT_MS - waitMs) / 1000)} to spare.`,
  ];
}

export const webhookSlow = defineDiagnosis({
  title: 'An admission webhook is slow, or hangs',
  meaning:
    'Every request that it matches waits for it. Where it fails open the wait ends in success, so a client sees only its own timeout.',
  subject: "the webhook's name; the phase of admission where several webhooks remain suspect",
  rule: 'Warning when one webhook reaches `warningSeconds`; where only the whole chain does, the webhook with the largest share is named. Critical from `criticalSeconds`, and on any timeout. In the metrics, `minimumShare` of its calls must be that slow, and `minimumCount` of them (in an audit log, `minimumAuditCount`) unless they reach `criticalSeconds`. Counts since the API server started give a warning at most.',
  thresholds: {
    warningSeconds: {
      default: 1,
      about: 'Seconds that webhooks may add. Kubernetes allows 1 s for a write without them',
    },
    criticalSeconds: { default: 10, about: 'Seconds from which it is critical. fabric8 clients give up at 10 s.' },
    minimumShare: { default: 0.25, about: "The share of a webhook's calls in the metrics that must be slow" },
    minimumCount: { default: 2, about: 'The fewest slow calls in the metrics' },
    minimumAuditCount: {
      default: 3,
      about: "The fewest slow calls in an audit log, since a webhook's first calls after a restart are often slow",
    },
  },
  causes: WEBHOOK_SYMPTOMS,
  takes: ['webhook-calls'],
  diagnose(fact: WebhookCalls, limits, { serverVersion }) {
    const { warningSeconds, criticalSeconds, minimumShare, minimumCount, minimumAuditCount } = limits;
    const { subject, key, outcome, refused, ms, chainMs = 0, calls = 1, namespace, sinceStart } = fact;
    const hangs = outcome === 'timed-out';
    const seconds = Math.max(ms ?? 0, chainMs) / 1000;
    const isSlowAlone = hangs || ms === null || ms >= warningSeconds * 1000;
    if (outcome === 'unreachable' || (!isSlowAlone && seconds < warningSeconds)) return undefined;
    if ((fact.slowCallsInAll ?? Infinity) < minimumAuditCount && seconds < criticalSeconds) return undefined;
    if (areRare(fact, minimumShare, seconds >= criticalSeconds ? 1 : minimumCount)) return undefined;
    return {
      severity: (hangs || seconds >= criticalSeconds) && !sinceStart ? 'critical' : 'warning',
      subject,
      key,
      summary: summaryOf(fact),
      measure:
        ms === null
          ? { value: calls, unit: 'occurrences' }
          : { value: Math.round(ms) / 1000, unit: 's', threshold: warningSeconds },
      explanation: [!isSlowAlone && 'No webhook is slow alone; this is the largest share.', ...explain(fact)],
      ...fixesForCalls(fact, (webhook) => [
        isSlowAlone && shortenTimeout(webhook, ms === null || ms > 3500 ? 3 : 1),
        refused && !sinceStart && failOpen(webhook),
        isSlowAlone && !webhook.failsOpen && namespace && bypass(webhook, namespace, serverVersion),
      ]),
    };
  },
});
