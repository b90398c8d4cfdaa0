import { formatAge } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { type Advice, destroy, kubectl, look, runCheck } from '../fix.ts';
import { sharing } from '../symptoms.ts';

export interface UnavailableService extends Seen<'unavailable-apiservice'> {
  name: string | null;
  service: { namespace: string; name: string } | null;
  reason: string | null;
  seconds: number | null;
}

const fixesFor = (name: string, service: UnavailableService['service']): Advice => [
  service
    ? look('See whether its Service has ready pods', kubectl`-n ${service.namespace} describe service ${service.name}`)
    : look('See what it points to', kubectl`describe apiservice ${name}`),
  destroy('If it was uninstalled, remove it', kubectl`delete apiservice ${name}`),
];

export const apiserviceDown = defineDiagnosis({
  title: 'An aggregated API is unavailable',
  meaning: 'Discovery fails for its group, deleted namespaces stay Terminating, and whatever uses that API stops.',
  subject: 'the APIService',
  rule: 'Warning, when its Available condition is not true, the metrics say so, or a log shows its discovery failing.',
  causes: sharing('service', 'namespace-stuck', 'api-errors'),
  takes: ['unavailable-apiservice'],
  diagnose: ({ name, service, reason, seconds }: UnavailableService) => ({
    severity: 'warning',
    subject: name ?? 'an aggregated API',
    summary: `${name ? `APIService ${name}` : 'An aggregated API'} ${seconds === null ? 'is unavailable' : `has been unavailable for ${formatAge(seconds)}`}${reason ? ` (${reason})` : ''}.`,
    explanation: ['Until it is back, discovery fails for its group and deleted namespaces stay Terminating.'],
    confirm: runCheck('load', 'Confirm it'),
    fixes: name
      ? fixesFor(name, reason === 'ServiceNotFound' ? null : service)
      : look('See which one is unavailable', kubectl`get apiservices`),
  }),
});
