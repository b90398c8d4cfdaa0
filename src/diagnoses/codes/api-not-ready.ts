import { formatList } from '../../text/quantities.ts';
import { defineDiagnosis, type Seen } from '../diagnosis.ts';
import { kubectl, look } from '../fix.ts';

export interface NotReady extends Seen<'not-ready'> {
  server: string;
  /** The parts of /readyz that failed. */
  failing: readonly string[];
  /** It passed at the end of the run. */
  recovered: boolean;
}

export const apiNotReady = defineDiagnosis({
  title: 'The API server is not ready',
  meaning: 'Parts of /readyz fail, so balancers take this API server out of service.',
  subject: 'the server',
  rule: 'Critical; a warning where it failed at the start of the run and passed at the end.',
  causes: ['lease-lost'],
  takes: ['not-ready'],
  diagnose: ({ server, failing, recovered }: NotReady) => ({
    severity: recovered ? 'warning' : 'critical',
    subject: server,
    summary: recovered
      ? `The API server was not ready when this run began: /readyz failed on ${formatList(failing, 4)}.`
      : `The API server is not ready: /readyz fails on ${formatList(failing, 4)}.`,
    measure: { value: failing.length, unit: 'checks' },
    explanation: [
      recovered && 'It passed at the end, so it has recovered, comes and goes, or is one of several.',
      failing.includes('shutdown') && 'It is shutting down.',
      'Balancers send no new connections to an API server that is not ready.',
    ],
    fixes: look("Ask the failing part why, or read the server's log", kubectl`get --raw /readyz/${failing[0] ?? ''}`),
  }),
});
