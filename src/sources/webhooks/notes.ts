import { compact, unique } from '../../collections.ts';
import type { WebhookSeries } from '../../kube/metrics/webhooks.ts';
import { formatList, formatMs, plural } from '../../text/quantities.ts';
import type { Assessment } from '../contract.ts';
import { type Chain, type Link, timeOf, webhookTotalMs } from './chain/chain.ts';
import type { StepFact } from './facts/dry-runs.ts';
import type { Setting } from './facts/webhook.ts';
import { formatSelector, goesBeyondPods, isInScope, isOnPods, selects } from './matching.ts';
import type { Observation, Omission } from './observation.ts';
import { unprobedWebhooks } from './rows.ts';

const MOST_NAMED = 4;

/** Makes a remark. It is a gap where the check's question went unanswered because of it. */
type Say = (text: string, isGap?: boolean) => void;

type Remarks = Pick<Assessment, 'gaps' | 'notes' | 'sawNothing'>;

const sentence = (text: string): string => text.replace(/[.\s]*$/, '.');

export function remarksOn(chains: readonly Chain[], observation: Observation): Remarks {
  const { interruption, probing, unlisted, metrics, webhooks } = observation;
  const gaps: string[] = [];
  const notes: string[] = [];
  const say: Say = (text, isGap) => (isGap ? gaps : notes).push(text);
  const links = chains.flatMap((chain) => chain.links);
  const reached = new Set(links.filter((link) => link.reached).map(({ name }) => name));

  if (interruption !== null) say(`Stopped early: ${interruption}.`, true);
  if (probing) noteOmissions(observation, reached, say);
  else say('No dry run was sent (--no-probe): times are from the calls since the API server started.');
  noteReadings(observation, chains, say);
  for (const chain of chains) noteEnding(chain, observation, reached, say);
  if (chains.length > 0) noteUntriggered(observation, chains, say);

  const isEmpty = chains.length === 0 && unlisted.length > 0 && webhooks.length === 0 && metrics === null;
  return { gaps, notes, sawNothing: isEmpty && gaps.length > 0 && interruption === null };
}

function noteOmissions({ probes, omissions, untried }: Observation, reached: Set<string>, say: Say): void {
  const nothing = probes.length === 0;
  const of = (reason: Omission['reason']): Omission[] => omissions.filter((omission) => omission.reason === reason);
  const leftOut = (reason: Omission['reason'], why: string, isGap: boolean = true): void => {
    const names = of(reason).map(({ namespace, count }) =>
      count > 1 ? `${namespace} (and ${count - 1} like it)` : namespace,
    );
    if (names.length > 0) say(`Left out ${formatList(names, MOST_NAMED)}: ${why}.`, isGap);
  };

  if (nothing && omissions.length === 0) say('No namespace was found to probe.', true);
  if (nothing && of('forbidden').length > 0 && of('refused').length === 0) {
    const refusal = of('forbidden').find(({ message }) => message)?.message ?? 'missing permission: create pods';
    const search = untried > 0 ? ` ${plural(untried, 'namespace')} went untried; name yours with -n.` : '';
    const remedy = 'To allow it in one namespace: kubectl apipressure rbac --probe-namespace NAME';
    say(`No dry run could be sent: ${refusal}.${search} ${remedy}`, true);
  } else {
    leftOut('forbidden', `missing permission: create pods${untried > 0 ? ', in those that were tried' : ''}`, nothing);
  }
  for (const { namespace, message, webhooks = [] } of of('refused')) {
    const isGap = nothing || !webhooks.every((name) => reached.has(name));
    say(sentence(`The dry run in "${namespace}" was turned away before any webhook: ${message}`), isGap);
  }
  leftOut('time', 'the check ran out of time; probe them with -n');
  leftOut('stuck', 'a webhook that is already stuck would be called again', nothing);
  leftOut('limit', 'too many were tried already; probe them with -n');
  leftOut('etcd', 'etcd is not answering, so no time could be laid to a webhook. See: kubectl apipressure load');
}

function noteReadings(observation: Observation, chains: readonly Chain[], say: Say): void {
  const { problems, probing, pod, webhooks, windowLost } = observation;
  const { configurations, namespaces, backends, metrics } = problems;
  const mayFailUnseen = ({ members, fault }: Link): boolean => !fault && members.some(({ failsOpen }) => failsOpen);
  const isUncounted = ({ failedOpen }: WebhookSeries): boolean => failedOpen === null;
  if (chains.some(({ window, links }) => window?.some(isUncounted) && links.some(mayFailUnseen)))
    say(
      'Before 1.23 the API server does not count calls that fail open, so a refused or untrusted one shows only in its log.',
    );
  if (namespaces) say(`Not all namespaces were considered: ${namespaces.message}. Name one with -n.`, probing);
  if (configurations) say(`Webhook settings were not checked: ${configurations.message}.`, !probing);
  if (metrics) {
    const effect = chains.length > 0 ? ' Times are inferred.' : '';
    say(`The metrics could not be read: ${metrics.message}.${effect}`, !probing);
    const unseen = webhooks.filter((one) => isInScope(one, observation) && (one.failsOpen || goesBeyondPods(one)));
    const names = formatList(unique(unseen.map(({ name }) => name)), MOST_NAMED);
    if (names)
      say(`Only the metrics show calls that fail open, or that are not for pods, so ${names} may be failing.`, true);
  } else if (chains.some(({ metered, links }) => !metered && links.some(({ reached }) => reached))) {
    say('The metrics came from another API server than the dry runs, so times are inferred.');
  }
  if (windowLost) say(`Other clients' calls could not be measured: ${windowLost}.`, true);
  if (backends) say(`Not every webhook's Service was checked: ${backends.message}.`);
  if (pod.otherWorkloads > 0)
    say(`The manifest holds ${pod.otherWorkloads + 1} workloads; the first, ${pod.source}, was used.`);
}

function noteEnding(chain: Chain, { unlisted, pod }: Observation, reached: Set<string>, say: Say): void {
  const { namespace, samples, links, runs, medianMs } = chain;
  const { answer, webhook, message, ms, pod: sent } = chain.ending;
  const where = `In "${namespace.name}"`;
  const unseen = links.map(({ name }) => name).filter((name) => !reached.has(name));
  const lost = unseen.length > 0 ? ` It never reached ${formatList(unseen, MOST_NAMED)}.` : '';
  const isShort = unseen.length > 0 || (unlisted.length > 0 && runs.validating === 0);
  const hint = pod.source ? '' : ' Pass a pod that is allowed with -f, or an allowed image with --probe-image.';
  const failure = samples.find((sample) => sample.answer === 'error');

  if (failure) {
    say(sentence(`${where} a dry run failed: ${failure.message}`), sent === 'invalid');
  } else if (answer === 'denied') {
    const denial = sentence(`${where} ${webhook} denies the probe pod, which is policy and no fault: ${message}`);
    say(`${denial}${lost}${isShort ? hint : ''}`, isShort);
  } else if (answer === 'over-quota') {
    say(sentence(`${where} a quota refuses the pod after all webhooks have run, so the times hold: ${message}`));
  } else if (sent === 'valid' && ['invalid', 'refused', 'limit-range', 'no-service-account'].includes(answer)) {
    say(`${sentence(`${where} the pod is refused before the validating webhooks: ${message}`)}${lost}${hint}`, isShort);
  } else if (answer === 'cut-off' && !links.some((link) => link.fault || timeOf(link) > medianMs / 2)) {
    say(`${where} the dry run was given up after ${formatMs(ms)}: ${message}.`, true);
  } else if (lost) {
    say(`${where} the dry run ended early.${lost}`);
  }
}

function noteUntriggered(observation: Observation, chains: readonly Chain[], say: Say): void {
  const links = chains.flatMap((chain) => chain.links);
  const needLabels = unprobedWebhooks(chains, observation).flatMap(({ name, members }) => {
    const selectors = members.filter(isOnPods).map(({ objectSelector }) => objectSelector);
    const isSelected = selectors.some((selector) => selects(selector, observation.pod.labels));
    return selectors[0] && !isSelected ? [`${name} (${formatSelector(selectors[0])})`] : [];
  });
  if (needLabels.length > 0)
    say(`The probe pod cannot trigger ${formatList(needLabels, MOST_NAMED)}. Pass a pod with such labels with -f.`);

  const timed = new Set(links.filter(({ latencyMs }) => latencyMs !== null).map(({ name }) => name));
  const unsure = links.filter(({ members, certain }) => certain === 0 && members.some((one) => one.conditional));
  const names = unique(unsure.map(({ name }) => name)).filter((name) => !timed.has(name));
  const unseen = formatList(names, MOST_NAMED);
  if (unseen) say(`${unseen} may match, by match conditions, but no call was seen. Try your own pod with -f.`);
}

/** Says what else takes the time, for each namespace in which a creation is slow and no finding blames a webhook. */
export function notesOnBlamelessDelays(
  chains: readonly Chain[],
  blamed: readonly StepFact[],
  setting: Setting,
): string[] {
  const { roundTripMs } = setting.observation;
  const slowMs = setting.thresholds['webhook-slow'].warningSeconds * 1000;
  return chains.flatMap(({ namespace, links, medianMs, etcdMs, ending, metered }) => {
    const isExplained = blamed.some(({ fact }) => fact.namespace === namespace.name && fact.outcome !== 'unreachable');
    if (medianMs < slowMs || isExplained || ending.answer === 'cut-off') return [];
    const parts = compact([
      metered && `webhooks take ${formatMs(webhookTotalMs(links))}`,
      roundTripMs !== null && `a round trip takes ${formatMs(roundTripMs)}`,
      `a read from etcd adds ${formatMs(etcdMs)}`,
    ]);
    const creation = `Creating a pod in "${namespace.name}" takes ${formatMs(medianMs)}`;
    return `${creation}, but no webhook can be blamed: ${formatList(parts)}. See: kubectl apipressure load`;
  });
}
