import { unique } from '../../collections.ts';
import { formatCount, plural } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { apipressure, inNamespace, look } from '../fix.ts';
import { sharing } from '../symptoms.ts';

interface Spread {
  count: number;
  /** The one with the most comes first. */
  namespaces: string[];
}

export interface UnreferencedConfigMaps extends Seen<'unreferenced-configmaps'> {
  orphaned: Spread;
  /** Those that only finished Jobs and pods refer to. */
  held: Spread;
}

const JOBS_FIRST = 'Remove the finished Jobs first, which frees the ConfigMaps that they hold. See the plan';
const CLEAN_UP =
  'A program can read a ConfigMap by name and leave no reference: label those apipressure/keep=true. See what a clean-up would delete';

export const configmapsOrphaned = defineDiagnosis({
  title: 'ConfigMaps that nothing refers to',
  meaning:
    'No workload, role or custom resource names these ConfigMaps, or only finished Jobs and pods do. They take etcd storage, and memory in every controller that caches ConfigMaps.',
  subject: 'cluster, or the -n namespace',
  rule: 'Info from `infoCount` orphans. A warning from `warningCount`, those held only by finished Jobs and pods included.',
  thresholds: {
    infoCount: { default: 1, about: 'Orphaned ConfigMaps from which to report them.' },
    warningCount: { default: 250, about: 'The same for a warning, with those that only finished Jobs and pods hold' },
  },
  causes: sharing('resource', 'object-count-high', 'etcd-full'),
  takes: ['unreferenced-configmaps'],
  diagnose({ orphaned, held, namespace }: UnreferencedConfigMaps, { infoCount, warningCount }) {
    const warns = orphaned.count + held.count >= warningCount;
    if (!warns && orphaned.count < infoCount) return undefined;
    const [value, threshold] = warns ? [orphaned.count + held.count, warningCount] : [orphaned.count, infoCount];
    const heldIn = warns ? held.namespaces[0] : undefined;
    const namespaces = unique([...orphaned.namespaces, ...(warns ? held.namespaces : [])]);
    const only = namespaces.length > 1 ? null : namespaces[0];
    const where = only ? `in "${only}"` : `in ${plural(namespaces.length, 'namespace')}`;
    const heldOnly = `${held.count === 1 ? 'is' : 'are'} held only by finished Jobs and pods`;
    return {
      severity: warns ? 'warning' : 'info',
      subject: namespace ?? 'cluster',
      summary:
        orphaned.count === 0
          ? `${plural(held.count, 'ConfigMap')} ${where} ${heldOnly}.`
          : `No reference was found to ${plural(orphaned.count, 'ConfigMap')} ${where}${heldIn ? `, and ${formatCount(held.count)} more ${heldOnly}` : ''}.`,
      measure: { value, unit: 'ConfigMaps', threshold },
      fixes: [
        heldIn && look(JOBS_FIRST, apipressure`clean jobs -n ${heldIn}`),
        orphaned.count > 0 && look(CLEAN_UP, apipressure`clean configmaps ${inNamespace(only, '-A')}`),
        heldIn && 'For good, make each Job the owner of its ConfigMap (ownerReferences), so that both go together.',
      ],
    };
  },
});
