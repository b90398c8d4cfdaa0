import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { kubectl, look, runCheck } from '../fix.ts';

const APPLY_ON_SERVER = look(
  'A client-side apply copies the whole object into an annotation. Try applying it on the server (in Argo CD, ServerSideApply=true)',
  kubectl`apply --server-side --dry-run=server -f FILE`,
);

export const objectTooLarge = defineDiagnosis({
  title: 'An object is too large to store',
  meaning:
    'The API server or etcd refuses one object for its size, so whatever writes it makes no progress. etcd is not full.',
  subject: 'the object, where the log names it',
  rule: 'Critical where a write is refused for its size.',
  takes: ['size-errors'],
  diagnose(fact: Errors<'size-errors'>) {
    const {
      trouble,
      names: { object },
      namespace,
    } = fact;
    return {
      severity: 'critical',
      subject: object ?? 'an object',
      ...describeErrors(`${object ?? 'An object'} is too large`, fact),
      confirm: runCheck('storage', 'See which resources hold large objects', namespace),
      fixes: [
        trouble === 'annotations-over-limit' && APPLY_ON_SERVER,
        object?.startsWith('sh.helm.release.') &&
          'Helm stores every file of the chart in this Secret: list what it does not need in .helmignore, or split the chart.',
        trouble === 'body-over-limit' &&
          "If a proxy stands before the API server, raise its limit on a request's body (client_max_body_size in nginx).",
        trouble !== 'annotations-over-limit' &&
          'Split the object, or keep its bulk in a volume or an object store. If it grows by itself, look at its status and managedFields.',
      ],
    };
  },
});
