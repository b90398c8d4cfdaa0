import { compact, groupBy, most, ranked, unique } from '../../../collections.ts';
import type { WebhookCalls } from '../../../diagnoses/facts/webhook.ts';
import { formatList, plural } from '../../../text/quantities.ts';
import type { FactWindow } from '../../contract.ts';
import type { ProblemSeen } from '../count/problems.ts';
import type { WebhookFailures } from '../count/webhook-failures.ts';
import { PERIOD_MINUTES, spanOf } from '../span.ts';
import type { Counts } from '../tally.ts';
import { describeSpan, safeName } from '../wording.ts';
import { countOf, mostOften, seenIn, type WholeLog, windowsOf } from './seen.ts';

/** A request gives the time of a phase. That names a webhook only where it is the one mutating webhook called. */
const webhookOf = ({ detail }: ProblemSeen): string => (detail.includes(' ') ? '' : detail);

const slowKey = (row: ProblemSeen): string => `${row.problem} ${webhookOf(row)}`;

/** The failed and the slow calls of each period. */
export function webhookWindows({ webhooks, problems }: Counts, log: WholeLog): FactWindow[] {
  const slow = problems.filter(({ problem }) => problem === 'mutating' || problem === 'validating');
  const slowInAll = new Map(ranked(slow, slowKey, ({ count }) => count));
  const failedFacts = (rows: WebhookFailures[]): WebhookCalls[] => rows.map((row) => failedCalls(row, log.hasShares));
  const slowFacts = (rows: ProblemSeen[]): (WebhookCalls | undefined)[] =>
    [...groupBy(rows, slowKey)].map(([key, own]) => slowCalls(own, slowInAll.get(key), log));
  return [
    ...windowsOf(webhooks, PERIOD_MINUTES, ({ period }) => period, failedFacts),
    ...windowsOf(slow, PERIOD_MINUTES, ({ period }) => period, slowFacts),
  ];
}

function failedCalls(webhook: WebhookFailures, hasShares: boolean): WebhookCalls {
  const { failedOpen, failedClosed, timeouts, maxMicros, latest } = webhook;
  const name = safeName(webhook.name);
  const timedOut = timeouts * 2 >= failedOpen + failedClosed;
  return {
    kind: 'webhook-calls',
    // The annotation names a webhook that failed open, and does not say why it failed.
    confidence: timedOut && failedClosed === 0 && !hasShares ? 'inferred' : 'measured',
    evidence: compact([
      `Seen ${describeSpan(webhook)}, last on ${safeName(latest.request)}.`,
      failedOpen > 0 && `${plural(failedOpen, 'request')} went on without it.`,
      failedClosed > 0 && `${plural(failedClosed, 'request')} got a 500.`,
    ]),
    namespace: /^[a-z\d][a-z\d-]*$/.test(latest.namespace) ? latest.namespace : null,
    during: seenIn([webhook]).during,
    subject: name,
    isNamed: true,
    webhooks: [{ name, service: latest.service ?? null, failsOpen: failedClosed === 0 }],
    outcome: timedOut ? 'timed-out' : 'unreachable',
    reason: latest.reason,
    refused: failedClosed > 0,
    ms: maxMicros / 1000 || null,
    calls: timedOut ? timeouts : failedOpen + failedClosed,
  };
}

function slowCalls(rows: ProblemSeen[], slowCallsInAll: number | undefined, log: WholeLog): WebhookCalls | undefined {
  if (!rows[0]) return undefined;
  const phase = rows[0].problem;
  const name = safeName(webhookOf(rows[0]));
  const limitSeconds = log.thresholds['webhook-slow'].warningSeconds;
  const called = unique(compact(rows.flatMap(({ detail }) => detail.split(' ')))).map(safeName);
  return {
    kind: 'webhook-calls',
    confidence: 'measured',
    evidence: compact([
      `They took ${limitSeconds} s or more, ${describeSpan(spanOf(rows))}, on ${mostOften(rows)}.`,
      !name && (called.length > 0 ? `These were called: ${formatList(called, 5)}.` : 'The log does not say which.'),
    ]),
    about: { resource: unique(rows.map(({ resource }) => safeName(resource))) },
    during: seenIn(rows).during,
    subject: name || `${phase} webhooks`,
    isNamed: name !== '',
    key: [name || phase],
    webhooks: name ? [{ name }] : [],
    outcome: 'answered',
    refused: false,
    ms: most(rows, ({ maxMicros }) => maxMicros) / 1000,
    slowCallsInAll,
    calls: countOf(rows),
  };
}
