import { compact, unique } from '../collections.ts';
import { type ConfigMapClass, classOf } from '../inventory/configmaps/classify.ts';
import { unsearchedNotes } from '../inventory/configmaps/notes.ts';
import type { ConfigMapRecord } from '../inventory/configmaps/records.ts';
import { surveyConfigMaps } from '../inventory/configmaps/survey.ts';
import { affects, describeGaps } from '../inventory/workloads/gaps.ts';
import { type Metadata, type Version, versionOf } from '../inventory/workloads/metadata.ts';
import type { Plan, PlanContext, Selection } from './plan.ts';

export const NOT_SEARCHED = 'not everything that could refer to a ConfigMap was read';

export interface Judgement {
  version: Version;
  record: ConfigMapRecord;
  class: ConfigMapClass;
  /** Whether the server has recorded when it was written, as it does in `managedFields`. */
  dated: boolean;
}

type Evidence = Pick<Plan, 'complete' | 'notes'> & {
  judgements: Judgement[];
  /** The user may not see every place outside the namespace from which a ConfigMap can be used. */
  mayBeUsedOutside: boolean;
};

/**
 * Judges the chosen ConfigMaps as the `configmaps` check does, but more strictly: an unread custom resource leaves no
 * verdict in any namespace that it could refer to.
 */
export async function judgeConfigMaps(
  context: PlanContext,
  include: Selection,
  readsByName: boolean = false,
): Promise<Evidence> {
  const seen: Omit<Judgement, 'class'>[] = [];
  const onRecord = (record: ConfigMapRecord, metadata: Metadata): unknown =>
    seen.push({ record, version: versionOf(metadata), dated: Boolean(metadata.managedFields?.length) });
  const options = { thorough: true, readsByName, include, onRecord };
  const survey = await surveyConfigMaps({ ...context, spareServer: () => false }, options);
  const gaps = [...survey.gaps, ...survey.unread];
  const judgements = seen.map((item) => ({ ...item, class: classOf(item.record, gaps) }));
  const undecided = unique(judgements.filter((item) => item.class === 'unknown').map(({ record }) => record.namespace));
  const causes = gaps.filter((gap) => gap === survey.listGap || undecided.some((namespace) => affects(gap, namespace)));
  return {
    judgements,
    mayBeUsedOutside: survey.unsearched.length > 0 || gaps.some(({ readIn }) => readIn !== undefined),
    complete: causes.length === 0,
    notes: compact([
      causes.length > 0 && `No ConfigMap is deleted where the evidence is incomplete: ${describeGaps(causes)}.`,
      ...unsearchedNotes({ unread: [], unsearched: survey.unsearched }),
    ]),
  };
}
