import type { AuthLatency } from '../../../diagnoses/codes/auth-slow.ts';
import type { FactWindow } from '../../contract.ts';
import { AUTH_STEPS, type AuthPeriod } from '../count/stage-time.ts';
import { PERIOD_MINUTES } from '../span.ts';
import type { Counts } from '../tally.ts';
import { seenIn, windowsOf } from './seen.ts';

/** The periods in which requests waited long to be authenticated or authorized. */
export function authWindows({ authPeriods }: Counts): FactWindow[] {
  const factsOf = (rows: AuthPeriod[]): AuthLatency[] => rows.flatMap(authFacts);
  return windowsOf(authPeriods, PERIOD_MINUTES, ({ period }) => period, factsOf);
}

function authFacts(row: AuthPeriod): AuthLatency[] {
  return AUTH_STEPS.filter((step) => row[step].slow > 0).map((step) => {
    const share = Math.min(1, row[step].micros / row.micros);
    return {
      kind: 'auth-latency',
      ...seenIn([row[step]]),
      evidence: [`That was ${Math.round(100 * share)}% of the time of the logged requests.`],
      step,
      requests: row.requests,
      slow: row[step].slow,
      share,
      webhook: null,
    };
  });
}
