import { defineDiagnosis } from '../diagnosis.ts';
import { areRare, describeCalls, type WebhookCalls } from '../facts/webhook.ts';
import { failOpen, fixesForCalls } from '../fixes/webhook.ts';
import { WEBHOOK_SYMPTOMS } from '../symptoms.ts';

export const webhookUnreachable = defineDiagnosis({
  title: 'An admission webhook cannot be called',
  meaning:
    'No connection can be made, its certificate is not trusted, it has no endpoint, or it answers with an error. Failing closed, it blocks requests; failing open, it lets them in unchecked.',
  subject: "the webhook's name",
  rule: 'Critical when it fails closed; a warning when it fails open, or when the failures are counted since the API server started. In the metrics, `minimumShare` of its calls must fail, and `minimumCount` of them.',
  thresholds: {
    minimumShare: { default: 0.5, about: "The share of a webhook's calls in the metrics that must fail" },
    minimumCount: { default: 2, about: 'The fewest failed calls in the metrics' },
  },
  causes: WEBHOOK_SYMPTOMS,
  takes: ['webhook-calls'],
  diagnose(fact: WebhookCalls, { minimumShare, minimumCount }) {
    const { subject, key, outcome, reason, refused, calls, request, sinceStart, webhooks } = fact;
    if (outcome !== 'unreachable' || areRare(fact, minimumShare, minimumCount)) return undefined;
    const blocks = refused && !sinceStart;
    const why = reason ? `: ${reason}` : '';
    const failsOpen = !refused && webhooks.some((webhook) => webhook.failsOpen);
    return {
      severity: blocks ? 'critical' : 'warning',
      subject,
      key,
      summary: request
        ? `${request.what} ${refused ? 'fails' : 'goes unchecked'}, because ${subject} cannot be called${why}.`
        : `The API server could not call ${subject} for ${describeCalls(fact)}${why}.`,
      measure: calls === undefined ? null : { value: calls, unit: 'occurrences' },
      explanation: [
        failsOpen && 'It fails open, so requests are admitted without it and no client sees an error.',
        failsOpen && !reason && `The API server's log says why, at "failing open ${subject}".`,
      ],
      ...fixesForCalls(fact, (webhook) => [blocks && failOpen(webhook)]),
    };
  },
});
