import type { CheckResult, Report } from '../report/model.ts';
import { isIncomplete, type Presentation, type Section } from '../report/presentation.ts';
import { headline } from './wording.ts';

/** The verdict and the findings alone. A check keeps its status, and its notes where they say what it could not see. */
export function briefOf(presentation: Presentation): Presentation {
  const { report, sections, fleet } = presentation;
  if (fleet) {
    const members = fleet.map((member) => ({
      ...member,
      presentation: member.presentation && briefOf(member.presentation),
    }));
    return { ...presentation, fleet: members, isBrief: true };
  }
  const checks = Object.entries(report.checks).map(([name, result]): [string, CheckResult] => [
    name,
    { status: result.status, notes: notesOn(result), data: {} },
  ]);
  const briefReport: Report = { ...report, verdict: headline(presentation), checks: Object.fromEntries(checks) };
  return {
    ...presentation,
    report: briefReport,
    sections: sections.map((section) => ({ ...section, notes: notesOn(section), blocks: [] })),
    overview: undefined,
    isBrief: true,
  };
}

function notesOn(check: Pick<Section, 'status' | 'notes'>): string[] {
  return isIncomplete(check) ? check.notes : [];
}
