import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { type Advice, kubectl, look, runCheck } from '../fix.ts';

function fixesFor(resource: string, trouble: Errors<'cache-errors'>['trouble']): Advice {
  if (trouble === 'cache-kind-missing')
    return look(
      'Install the CRD, in the version that the controller asks for. See what is served',
      kubectl`api-resources`,
    );
  const canList = kubectl`auth can-i list ${resource} -A --as system:serviceaccount:NAMESPACE:NAME`;
  if (trouble === 'cache-forbidden')
    return look('Give its service account list and watch on that resource, and check', canList);
  return [
    look('Rule out a missing permission, which ends in the same way', canList),
    'Cache less, by namespace, label or metadata only, or allow longer (CacheSyncTimeout in controller-runtime, 2 minutes by default).',
  ];
}

export const cacheSyncTimeout = defineDiagnosis({
  title: 'A controller cannot fill its cache',
  meaning:
    'A controller lists each resource before it starts work. When one list never finishes it gives up, and most often exits and lists everything again.',
  subject: 'the resource, where the log names it',
  rule: "Critical where a controller gives up waiting, unless it had been told to stop. A warning from `mountsPerMinute` timeouts of a kubelet's cache of ConfigMaps and Secrets.",
  thresholds: { mountsPerMinute: { default: 3, about: "The fewest timeouts of a kubelet's cache within a minute" } },
  takes: ['cache-errors'],
  diagnose(fact: Errors<'cache-errors'>, { mountsPerMinute }) {
    const {
      trouble,
      names: { resource },
      namespace,
      perMinute = 0,
    } = fact;
    const isMount = trouble === 'mount-not-synced';
    if (isMount && perMinute < mountsPerMinute) return undefined;
    return {
      severity: isMount ? 'warning' : 'critical',
      subject: resource ?? 'a controller',
      ...describeErrors(`A controller gave up on its cache${resource ? ` of ${resource}` : ''}`, fact),
      confirm: runCheck('storage', 'See how much it has to list', namespace),
      fixes: fixesFor(resource ?? 'RESOURCE', trouble),
    };
  },
});
