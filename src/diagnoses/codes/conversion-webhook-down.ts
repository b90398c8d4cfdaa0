import { pathOf } from '../../text/quantities.ts';
import { defineDiagnosis, type Remedies, type Seen } from '../diagnosis.ts';
import { kubectl, look, runCheck } from '../fix.ts';
import { sharing } from '../symptoms.ts';

export interface FailedConversion extends Seen<'failed-conversion'> {
  /** The CRD's name, which is also its resource. */
  definition: string | null;
  service: { namespace: string; name: string } | null;
  /** Why, as a clause. */
  reason: string | null;
  /** An object, as `namespace/name`, that it fails on although it converts others. */
  refused?: string;
}

function adviceFor(crd: string | null, { namespace, name }: { namespace?: string; name?: string }): Remedies {
  const showService = namespace && name && kubectl`-n ${namespace} describe service ${name}`;
  const showConversion = crd && kubectl`get customresourcedefinition ${crd} -o jsonpath={.spec.conversion}`;
  return {
    explanation: [
      'It stalls the garbage collector, quota updates and the deletion of namespaces, and every controller that watches the kind.',
    ],
    fixes: [
      showService && look('Bring its Service back: see whether it has ready pods', showService),
      showConversion && look('See where it is called, and with which CA', showConversion),
      'If its operator was removed, install it again. Deleting the CRD would delete every object of the kind.',
    ],
  };
}

export const conversionWebhookDown = defineDiagnosis({
  title: "A CRD's conversion webhook is down",
  meaning:
    'Reads of the kind fail in every version that needs converting. The garbage collector, quotas and namespace deletion list every kind, so they stall with it.',
  subject: 'the CRD',
  rule: 'Critical when a list or one of its objects fails to convert, conversions fail in the metrics of the window, or a log shows it.',
  causes: [...sharing('resource', 'namespace-stuck', 'api-errors', 'api-slow'), ...sharing('service', 'jobs-piled-up')],
  takes: ['failed-conversion'],
  diagnose: ({ definition, service, reason, refused }: FailedConversion) => ({
    severity: 'critical',
    subject: definition ?? 'a CRD',
    summary: `${definition ?? 'A CRD'} cannot be read, because its conversion webhook${service ? ` (Service ${pathOf(service)})` : ''} ${refused ? `fails on ${refused}` : 'is down'}${reason ? `: ${reason}` : ''}.`,
    culprit: {
      object: service
        ? { resource: 'services', ...service }
        : definition && {
            resource: 'customresourcedefinitions.apiextensions.k8s.io',
            namespace: null,
            name: definition,
          },
    },
    confirm: runCheck('controllers', 'Confirm it, and see what it stalls'),
    ...adviceFor(definition, service ?? {}),
  }),
});
