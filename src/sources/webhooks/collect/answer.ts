import { isWebPage, problemOfReply, type Reply, statusOf } from '../../../kube/transport/reply.ts';
import { quoteBriefly } from '../../../text/quote.ts';
import { classifyCallError, failedCallIn } from '../../../troubles/webhook-calls.ts';
import type { Answer, Sample } from '../observation.ts';
import { maskValues } from './mask.ts';

const DENIED = /^admission webhook "([^"]{1,253})" denied the request:? ?(.*)/s;

/** A webhook's URL may hold a token. */
const CALLED_URL = /Post "?https:\S+: /g;

const REFUSALS: readonly [RegExp, Answer][] = [
  [/ cannot create resource "pods"/, 'forbidden'],
  [/error looking up service account|No API token found for service account/, 'no-service-account'],
  [/forbidden: (?:exceeded quota|failed quota|status unknown for quota|insufficient quota)/, 'over-quota'],
  [/(?:minimum|maximum) \S+ usage per |limit to request ratio per /, 'limit-range'],
];

/** What the reply to a dry run says, with the pod's environment values taken out of its words. */
export function readAnswer(reply: Reply, envValues: readonly string[]): Omit<Sample, 'pod' | 'ms'> {
  if (isWebPage(reply))
    return { answer: reply.status === 504 ? 'cut-off' : 'error', message: problemOfReply(reply).message };
  if (reply.status < 300) return { answer: 'admitted' };
  const status = statusOf(reply);
  const said = String(status?.message ?? reply.text).slice(0, 8192);
  const quote = (text: string): string => quoteBriefly(maskValues(text.replace(CALLED_URL, ''), envValues), 240);

  const [, denier, reason = ''] = DENIED.exec(said) ?? [];
  if (denier) return { answer: 'denied', webhook: denier, message: quote(reason) };
  const call = failedCallIn(said);
  if (call) {
    const answer = classifyCallError(call.error).outcome === 'timed-out' ? 'call-timed-out' : 'call-failed';
    return { answer, webhook: call.webhook, message: quote(call.error) };
  }
  if (reply.status === 504) return { answer: 'cut-off', message: 'no answer in the time allowed' };
  if (reply.status === 422 && /^Pod "[^"]*" is invalid/.test(said)) return { answer: 'invalid', message: quote(said) };
  const known = REFUSALS.find(([pattern]) => pattern.test(said))?.[1];
  if (known === 'forbidden') return { answer: known, message: problemOfReply(reply).message };
  if (!known && (reply.status >= 500 || reply.status === 429 || reply.status === 401))
    return { answer: 'error', message: `the server answered ${reply.status}: ${quote(said)}` };
  return { answer: known ?? 'refused', message: quote(said.replace(/^pods "[^"]*" is forbidden: /, '')) };
}
