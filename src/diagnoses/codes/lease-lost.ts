import { defineDiagnosis } from '../diagnosis.ts';
import { kubectl, look, runCheck } from '../fix.ts';

export const leaseLost = defineDiagnosis({
  title: 'A leader lost its Lease',
  meaning:
    'A controller or scheduler could not renew its Lease in time, so it stopped working and, most often, exited. It is usually a symptom of a slow API server or etcd.',
  subject: 'the Lease, where the log names it',
  rule: 'Critical when a log shows the loss, unless the leader had been told to stop. A warning, as a guess, where renewals only time out.',
  diagnoseLog: ({ names: { namespace, lease } }) => ({
    opening: `A leader lost ${lease ? `Lease ${lease}` : 'its Lease'}`,
    confirm: runCheck('load', 'See whether the API server or etcd was too slow for it'),
    fixes: namespace && lease && look('See who holds it now', kubectl`-n ${namespace} get lease ${lease}`),
  }),
});
