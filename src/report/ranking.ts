import { groupBy, most } from '../collections.ts';
import { type Finding, severityRank } from './model.ts';

const weight = (finding: Finding): number => (finding.ignored === undefined ? severityRank(finding.severity) : 0);

/** The worst group first, and in a group the cause before its symptoms. Between equals, the share decides, or else `codeOrder`. */
export function rank(findings: readonly Finding[], codeOrder: readonly string[]): Finding[] {
  const place = ({ code }: Finding): number => (codeOrder.includes(code) ? codeOrder.indexOf(code) : codeOrder.length);
  const sorted = findings.toSorted((a, b) => weight(b) - weight(a) || place(a) - place(b));
  const active = new Set(sorted.filter((finding) => finding.ignored === undefined).map(({ id }) => id));
  const isSymptom = ({ causedBy = '', ignored }: Finding): boolean => active.has(causedBy) && ignored === undefined;
  const symptoms = groupBy(sorted.filter(isSymptom), ({ causedBy }) => causedBy);
  const roots = sorted.filter((finding) => !isSymptom(finding));
  const placed = new Set<Finding>();
  const group = (finding: Finding): Finding[] => {
    if (placed.has(finding)) return [];
    placed.add(finding);
    return [finding, ...(symptoms.get(finding.id) ?? []).flatMap(group)];
  };
  // Going over all findings after the roots keeps even a cycle of causes in the report.
  const groups = [...roots, ...sorted].map(group).filter((members) => members.length > 0);
  const first = (members: Finding[]): number =>
    members.reduce((least, member) => Math.min(least, place(member)), codeOrder.length);
  return largerSharesFirst(groups.sort((a, b) => most(b, weight) - most(a, weight) || first(a) - first(b))).flat();
}

/** Groups whose cause has a share change places among themselves. The others cannot be compared, and stay. */
function largerSharesFirst(groups: readonly Finding[][]): Finding[][] {
  const hasShare = ([cause]: Finding[]): boolean => cause?.share !== undefined;
  const shareOf = ([cause]: Finding[]): number => cause?.share ?? 0;
  const sorted = groups.filter(hasShare).sort((a, b) => most(b, weight) - most(a, weight) || shareOf(b) - shareOf(a));
  return groups.map((members) => (hasShare(members) ? (sorted.shift() ?? members) : members));
}
