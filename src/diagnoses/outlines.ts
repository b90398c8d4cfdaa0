import { groupBy } from '../collections.ts';
import { severityRank } from '../report/model.ts';
import type { Diagnosed } from './causes.ts';

/**
 * Folds each finding that was made from an outline into the finding that a closer look at the same subject gave.
 * An outline that is the more severe stays, under the other's id where the code is the same.
 */
export function foldOutlines(all: readonly Diagnosed[]): Diagnosed[] {
  const subjectOf = ({ fact, finding }: Diagnosed): string => `${fact.kind} ${finding.subject}`;
  const closerLooks = groupBy(
    all.filter(({ fact }) => !fact.isOutline),
    subjectOf,
  );
  return all.flatMap((one) => {
    const closer = (one.fact.isOutline && closerLooks.get(subjectOf(one))) || [];
    for (const { fact } of closer) fact.about = { ...one.fact.about, ...fact.about };
    const { code, severity } = one.finding;
    if (closer.some(({ finding }) => severityRank(finding.severity) >= severityRank(severity))) return [];
    const id = closer.find(({ finding }) => finding.code === code)?.finding.id;
    return id ? { ...one, finding: { ...one.finding, id } } : one;
  });
}
