import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { runCheck } from '../fix.ts';

export const listTooLarge = defineDiagnosis({
  title: 'A list is too large to finish',
  meaning:
    'One resource has so many objects, or such large ones, that listing it fails. Each retry loads the API server and etcd again.',
  subject: 'the resource',
  rule: "Critical where a list exceeds etcd's message size or is cut off at the request timeout; a warning where its continue token expires.",
  causes: ['apiserver-unresponsive', 'cache-sync-timeout', 'relist-storm', 'watch-cut'],
  takes: ['list-errors'],
  diagnose(fact: Errors<'list-errors'>) {
    const { trouble, names, namespace } = fact;
    return {
      severity: trouble === 'continue-expired' ? 'warning' : 'critical',
      subject: names.resource ?? 'a resource',
      ...describeErrors(`${names.resource ? `The list of ${names.resource}` : 'A list'} is too large`, fact),
      confirm: runCheck('storage', 'See how many there are, and who made them', namespace),
      fixes: [
        'Delete those that are no longer needed, one namespace at a time, and stop whatever piles them up.',
        trouble === 'list-over-limit'
          ? 'The API server itself cannot load them. If kubectl cannot list them either, pass --chunk-size=100 with a namespace.'
          : 'In the client: list one namespace, a label selector or only metadata, in pages (limit=500).',
        trouble === 'continue-expired' &&
          'Read all pages before working on them: a continue token lasts about five minutes.',
      ],
    };
  },
});
