import { formatSeconds } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { destroy } from '../fix.ts';
import { removeLimit } from '../fixes/flow-schema.ts';

/** A FlowSchema that one of this tool's fixes made, and how much it had to do. */
export interface OwnLimit extends Seen<'own-limit'> {
  name: string;
  /** Served, rejected or still waiting. */
  requests: number;
  seconds: number;
}

export const throttleLeftOver = defineDiagnosis({
  title: "This tool's limit is still in place",
  meaning:
    'A FlowSchema from an earlier fix is idle. Left in place, it slows or blocks its client when that is started again.',
  subject: 'the FlowSchema',
  rule: 'Info, when no request reached its priority level during the window.',
  takes: ['own-limit'],
  diagnose({ name, requests, seconds }: OwnLimit) {
    if (requests > 0) return undefined;
    return {
      severity: 'info',
      subject: name,
      summary: `FlowSchema ${name}, from an earlier fix, is still in place and had no request in ${formatSeconds(seconds)}.`,
      fixes: destroy('Once its client is mended, remove the limit', removeLimit(name)),
    };
  },
});
