import { most } from '../../../collections.ts';
import type { WebhookType } from '../../../kube/metrics/webhooks.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import type { Answer, Probe, Sample } from '../observation.ts';

/** A webhook that holds one pod this long is not sent another. */
export const STUCK_MS = 10_000;

/** What the stopwatch alone says about one namespace. */
export interface Timing {
  medianMs: number;
  maxMs: number;
  /** The whole creation would have taken longer: it was cut off, or only its first phase was run. */
  atLeast: boolean;
  /** Null where the invalid pod did not split the phases, or the phase was not reached. */
  phaseMs: Record<WebhookType, number | null>;
  /** What a read from etcd costs on top of the round trip. */
  etcdMs: number;
  /** How many of the dry runs entered each phase. */
  runs: Record<WebhookType, number>;
  /** The dry runs that the median is taken from. */
  timed: Sample[];
  /** The sample that best tells how a creation ends here. */
  ending: Sample;
}

const PASSED_WEBHOOKS: readonly Answer[] = ['admitted', 'over-quota'];
const ENDED_BY_WEBHOOK: readonly Answer[] = ['denied', 'call-failed', 'call-timed-out', 'cut-off'];

const timesOf = (samples: readonly Sample[]): number[] => samples.map(({ ms }) => ms).sort((a, b) => a - b);

export function medianOf(samples: readonly Sample[]): number {
  const times = timesOf(samples);
  const middle = (times.length - 1) / 2;
  return ((times[Math.floor(middle)] ?? 0) + (times[Math.ceil(middle)] ?? 0)) / 2;
}

export function timingOf(probe: Probe, roundTripMs: number, webhooks: readonly Webhook[]): Timing {
  const samples = probe.samples.filter(({ answer }) => answer !== 'error');
  // A pod that a LimitRange refused is sent again in another form, and only that one counts.
  const valid = samples.filter(
    ({ pod, answer }, index) => pod === 'valid' && (answer !== 'limit-range' || index === samples.length - 1),
  );
  const timed = valid.length > 0 ? valid : samples;
  const split = samples.filter(({ pod, answer }) => pod === 'invalid' && answer === 'invalid');
  const endsInValidating = ({ pod, answer, webhook }: Sample): boolean => {
    const named = webhooks.filter(({ name }) => name === webhook);
    const isMutating = named.length > 0 && named.every(({ type }) => type === 'mutating');
    return pod === 'valid' && ENDED_BY_WEBHOOK.includes(answer) && split.length > 0 && !isMutating;
  };
  const validated = samples.filter((sample) => PASSED_WEBHOOKS.includes(sample.answer) || endsInValidating(sample));
  const ending = (samples.findLast(({ answer }) => answer !== 'denied' && ENDED_BY_WEBHOOK.includes(answer)) ??
    timed.at(-1)) as Sample;

  // The round trip is timed once, perhaps at a busy moment. It cannot be longer than a read that includes one.
  const networkMs = Math.min(roundTripMs, probe.readMs ?? roundTripMs);
  const etcdMs = Math.max(0, (probe.readMs ?? 0) - networkMs);
  const firstPhase = validated.length === 0 && split.length === 0 ? timed : split;
  const reachesEtcd = validated.some(({ answer }) => answer === 'admitted');
  const secondPhaseMs = medianOf(validated) - medianOf(split) - (reachesEtcd ? etcdMs : 0);
  return {
    medianMs: medianOf(timed),
    maxMs: most(samples, ({ ms }) => ms),
    atLeast: ending.answer === 'cut-off' || (ending.pod === 'invalid' && ending.answer === 'invalid'),
    phaseMs: {
      mutating: firstPhase.length > 0 ? Math.max(0, medianOf(firstPhase) - networkMs) : null,
      validating: validated.length > 0 && split.length > 0 ? Math.max(0, secondPhaseMs) : null,
    },
    etcdMs,
    runs: { mutating: samples.length, validating: validated.length },
    timed,
    ending,
  };
}

/** How far two measurements of the same thing may differ. */
export function toleranceMs(ms: number): number {
  return Math.max(25, ms * 0.08);
}
