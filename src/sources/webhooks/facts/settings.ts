import { compact, unique } from '../../../collections.ts';
import type { WebhookSettings } from '../../../diagnoses/codes/webhook-risky.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { webhookKey } from '../../webhook-traffic.ts';
import { allOf, LEASE_NAMESPACES, type Match, matchNamespaceNamed, requirementsOf, selects } from '../matching.ts';
import { authorityDefect, backendDefect, backendOf, describePolicy, type Setting } from './webhook.ts';

export function settingsFact(webhook: Webhook, setting: Setting): WebhookSettings {
  const { observation, now } = setting;
  const { authority, covers, objectSelector, namespaceSelector } = webhook;

  const ofSystemLeases = LEASE_NAMESPACES.some((name) => matchNamespaceNamed(webhook, name, observation) === 'yes');
  const period = authority === null || authority === 'unreadable' ? undefined : authority;
  const isSure = (applies: boolean): boolean => applies && matchUnknownObjects(webhook) === 'yes';
  return {
    kind: 'webhook-settings',
    confidence: 'measured',
    evidence: [describePolicy(webhook)],
    key: webhookKey(webhook, [webhook]),
    webhook: { ...webhook, backend: backendOf(webhook, setting) },
    backendDefect: backendDefect(webhook, setting),
    authorityDefect: authorityDefect(webhook, setting),
    authority: period && {
      leftSeconds: (period.notAfter - now) / 1000,
      lifeSeconds: (period.notAfter - period.notBefore) / 1000,
    },
    takes: {
      // Only pods that ask for it by a label wait for an opt-in webhook.
      ...(covers.includes('pods') && { pods: selects(objectSelector, {}) }),
      ...(covers.includes('leases') && { leases: isSure(ofSystemLeases) }),
      // A namespace selector never excludes Nodes.
      ...(covers.includes('nodes') && { nodes: isSure(true) }),
      ...(covers.includes('everything') && { everything: isSure(requirementsOf(namespaceSelector).length === 0) }),
    },
    vitalPods: covers.includes('pods') ? vitalPods(webhook, setting) : [],
  };
}

/** Whether it takes in objects whose labels are not known, or known only as far as `labels`. */
function matchUnknownObjects({ objectSelector, conditional }: Webhook, labels: Record<string, string> = {}): Match {
  if (!selects(objectSelector, labels)) return 'no';
  const open = requirementsOf(objectSelector).some(({ key }) => !Object.hasOwn(labels, key));
  return open || conditional ? 'maybe' : 'yes';
}

function vitalPods(webhook: Webhook, setting: Setting): WebhookSettings['vitalPods'] {
  const home = webhook.service?.namespace;
  const ownLabels = backendOf(webhook, setting)?.selector ?? {};
  return unique(compact([home, 'kube-system'])).flatMap((namespace) => {
    const byNamespace = matchNamespaceNamed(webhook, namespace, setting.observation);
    // A selector that needs a label is an opt-in, which a namespace that could not be read is unlikely to have.
    if (byNamespace === 'maybe' && !selects(webhook.namespaceSelector, {})) return [];
    const match = allOf(byNamespace, matchUnknownObjects(webhook, namespace === home ? ownLabels : {}));
    return match === 'no' ? [] : [{ namespace, sure: match === 'yes' }];
  });
}
