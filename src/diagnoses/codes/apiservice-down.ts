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

/** Removal is offered only where the Service is gone: otherwise the API may be wanted, and only down. */
function fixesFor({ name, service, reason }: Pick<UnavailableService, 'name' | 'service' | 'reason'>): Advice {
  if (!name) return look('See which one is unavailable', kubectl`get apiservices`);
  const describe = look('See what it points to', kubectl`describe apiservice ${name}`);
  if (reason === 'ServiceNotFound')
    return [describe, destroy('If it was uninstalled, remove it', kubectl`delete apiservice ${name}`)];
  if (!service) return describe;
  return look(
    'See whether its Service has ready pods',
    kubectl`-n ${service.namespace} describe service ${service.name}`,
  );
}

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
    fixes: fixesFor({ name, service, reason }),
  }),
});
