import { defineDiagnosis } from '../diagnosis.ts';
import { describeErrors, type Errors } from '../facts/errors.ts';
import { runCheck } from '../fix.ts';

export const clientThrottled = defineDiagnosis({
  title: 'A client is throttling itself',
  meaning:
    "Requests wait in the client's own rate limiter before they are sent. The API server is not the cause, and more capacity there will not help.",
  subject: 'the client',
  rule: 'A warning for a wait of `waitSeconds` or of unknown length, or for `waitsPerMinute` shorter ones. Info beside another finding, where no wait reaches `backgroundSeconds` and none fails the renewal of a Lease.',
  thresholds: {
    waitSeconds: { default: 1, about: 'A wait that counts by itself, in seconds' },
    waitsPerMinute: { default: 3, about: 'The fewest shorter waits within a minute' },
    backgroundSeconds: { default: 5, about: 'The wait, in seconds, below which it is only info beside another cause' },
  },
  causes: ['lease-lost'],
  takes: ['client-waits'],
  diagnose(fact: Errors<'client-waits'>, { waitSeconds, waitsPerMinute, backgroundSeconds }) {
    const { longestSeconds, perMinute = 0 } = fact;
    if ((longestSeconds ?? Infinity) < waitSeconds && perMinute < waitsPerMinute) return undefined;
    return {
      severity: 'warning',
      subject: 'this client',
      ...describeErrors("The client's own rate limit holds it back, not the API server", fact),
      yieldsTo: () => fact.trouble !== 'lease-wait' && (longestSeconds ?? 0) < backgroundSeconds,
      confirm: runCheck('load', 'Confirm that the API server has room for more'),
      fixes:
        "Raise the client's QPS and burst (client-go's defaults are 5 and 10), often --kube-api-qps and --kube-api-burst.",
    };
  },
});
