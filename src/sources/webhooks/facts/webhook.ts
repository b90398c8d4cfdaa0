import { compact } from '../../../collections.ts';
import type { KnownWebhook, WebhookCalls } from '../../../diagnoses/facts/webhook.ts';
import { formatAge } from '../../../text/durations.ts';
import { formatList, pathOf } from '../../../text/quantities.ts';
import type { AnalyzeContext } from '../../contract.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { configurationsOf, webhookKey } from '../../webhook-traffic.ts';
import type { Backend, Namesakes, Observation } from '../observation.ts';

/** What every fact is made from. */
export interface Setting extends Pick<AnalyzeContext, 'now' | 'thresholds'> {
  observation: Observation;
}

export function backendOf({ service }: Webhook, { observation }: Setting): Backend | undefined {
  return observation.backends.find(({ namespace, name }) => namespace === service?.namespace && name === service.name);
}

/** Why the API server has nowhere to send a call, as a clause. */
export function backendDefect(webhook: Webhook, setting: Setting): string | undefined {
  const backend = backendOf(webhook, setting);
  if (backend?.state === 'no-service') return `its Service ${pathOf(backend)} does not exist`;
  return backend?.state === 'no-endpoints' ? `its Service ${pathOf(backend)} has no ready endpoint` : undefined;
}

/** Why the API server cannot trust the webhook, as a clause. */
export function authorityDefect({ authority }: Webhook, { now }: Setting): string | undefined {
  if (authority === 'unreadable') return 'its CA bundle holds no certificate';
  if (authority === null || authority.notAfter > now) return undefined;
  return `its CA bundle expired ${formatAge((now - authority.notAfter) / 1000)} ago`;
}

export function knownDefect({ members }: Namesakes, setting: Setting): string | undefined {
  return members.map((member) => backendDefect(member, setting) ?? authorityDefect(member, setting)).find(Boolean);
}

export function describePolicy({ type, configuration, failsOpen, timeoutSeconds }: Webhook): string {
  return `It is a ${type} webhook in configuration "${configuration}", and fails ${failsOpen ? 'open' : 'closed'} after ${timeoutSeconds} s.`;
}

function describeMembers(group: Namesakes): string[] {
  if (group.members.length < 2) return group.members.map(describePolicy);
  const figure = group.type === 'mutating' ? 'their sum' : 'that of the slowest';
  return [
    `Configurations ${formatList(configurationsOf(group.members), 5)} share this name, and the metrics do not tell them apart. The time is ${figure}.`,
  ];
}

/** What the API says of the webhooks of one name. */
export function knownWebhooks({ type, name, members }: Namesakes, setting: Setting): KnownWebhook[] {
  if (members.length > 0) return members.map((member) => ({ ...member, backend: backendOf(member, setting) }));
  return [{ type, name, definedInFiles: !setting.observation.unlisted.includes(type) }];
}

type Calls = Partial<Omit<WebhookCalls, 'evidence'>> & { ms: number | null; evidence: (string | false)[] };

/** Unless `calls` says otherwise, they were measured and answered. */
export function callsFact(group: Namesakes, setting: Setting, calls: Calls): WebhookCalls {
  return {
    kind: 'webhook-calls',
    subject: group.name,
    isNamed: true,
    key: webhookKey(group, group.members),
    webhooks: knownWebhooks(group, setting),
    confidence: 'measured',
    outcome: 'answered',
    refused: false,
    ...calls,
    evidence: [...compact(calls.evidence), ...describeMembers(group)],
  };
}
