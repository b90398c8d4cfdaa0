import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { kubectl, look, runCheck } from '../fix.ts';

export const leaseLost = defineDiagnosis({
  title: 'A leader lost its Lease',
  meaning:
    'A controller or scheduler could not renew its Lease in time, so it stopped working and, most often, exited. It is usually a symptom of a slow API server or etcd.',
  subject: 'the Lease, where the log names it',
  rule: 'Critical when a log shows the loss, unless the leader had been told to stop.',
  takes: ['lease-errors'],
  diagnose(fact: Errors<'lease-errors'>) {
    const { namespace, lease } = fact.names;
    return {
      severity: 'critical',
      subject: lease ?? 'a leader',
      ...describeErrors(`A leader lost ${lease ? `Lease ${lease}` : 'its Lease'}`, fact),
      confirm: runCheck('load', 'See whether the API server or etcd was too slow for it'),
      fixes: namespace && lease && look('See who holds it now', kubectl`-n ${namespace} get lease ${lease}`),
    };
  },
});
