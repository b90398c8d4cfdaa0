import { findSeries, meanMs } from '../../../kube/metrics/webhooks.ts';
import { pause } from '../../../kube/transport/pause.ts';
import type { Webhook } from '../../webhook-configurations.ts';
import { stuckSets, traceChains } from '../chain/trace.ts';
import type { Answer, Namespace, Omission, Probe } from '../observation.ts';
import type { Meter } from './meter.ts';
import { type Group, groupNamespaces, searchAccess } from './namespaces.ts';
import { type Sampling, timeDryRuns, timeEtcdRead } from './prober.ts';
import type { Session } from './session.ts';

/** Namespaces of one group to try, where a pod is refused before it meets a webhook. */
const MAX_TRIES_PER_GROUP = 3;
const MAX_REFUSALS = 10;
const MAX_PROBES = 100;
/** The time that is left is shared among at most this many, since most probes need almost none. */
const MOST_SHARERS = 10;
/** A webhook may hang for 30 s, and whoever is on call should not wait that long for its name. */
const FIRST_LOOK_MS = 8000;
const SHORTEST_PROBE_MS = 2000;
/** The API server counts a call that was cut off a moment after it has answered. */
const SETTLING_MS = 250;

const SLOW_ETCD_MS = 500;
const BEFORE_WEBHOOKS: readonly Answer[] = ['forbidden', 'no-service-account', 'limit-range', 'refused', 'error'];

type Obstacle = Pick<Omission, 'reason'> & Partial<Omission>;

/** Probes one namespace of each group, one after another. */
export class NamespaceProbes {
  /** Where the user may create pods. It is searched for once a dry run is forbidden. */
  private allowed: Set<string> | undefined;
  private forbiddenMessage: string | undefined;
  private refusals = 0;
  private stuck: Webhook[][] = [];

  constructor(
    private readonly session: Session,
    private readonly meter: Meter,
  ) {}

  async probeAll(candidates: readonly Namespace[]): Promise<void> {
    const { observation, context } = this.session;
    const groups = groupNamespaces(candidates, observation, context.contextNamespace);
    for (const [index, group] of groups.entries()) {
      const omission = await this.probeGroup(group, groups.slice(index));
      const { namespaces } = group;
      if (omission)
        observation.omissions.push({ namespace: namespaces[0]?.name ?? '', count: namespaces.length, ...omission });
    }
  }

  private async probeGroup({ namespaces, webhooks }: Group, waiting: readonly Group[]): Promise<Obstacle | undefined> {
    const { context, observation, leftMs } = this.session;
    const { probes } = observation;
    if (context.readiness.failing.includes('etcd') || probes.at(-1)?.etcdStalled) return { reason: 'etcd' };
    if (probes.length === MAX_PROBES || this.refusals >= MAX_REFUSALS) return { reason: 'limit' };
    if (this.stuck.some((set) => set.every((webhook) => webhooks.includes(webhook)))) return { reason: 'stuck' };

    const isOpen = ({ name }: Namespace): boolean => this.allowed?.has(name) ?? true;
    const refused: Obstacle[] = [];
    for (const namespace of namespaces) {
      if (!isOpen(namespace)) continue;
      if (leftMs() < SHORTEST_PROBE_MS) return { reason: 'time' };
      const { name } = namespace;
      const sharers = Math.min(MOST_SHARERS, waiting.filter((group) => group.namespaces.some(isOpen)).length);
      const from = context.client.serverClock.now();
      const sampling = await this.sample(name, webhooks, leftMs() / sharers);
      const [first] = sampling.samples;
      if (!first) return { reason: 'time' };
      if (!sampling.samples.every(({ answer }) => BEFORE_WEBHOOKS.includes(answer))) {
        const during = { from, to: context.client.serverClock.now() };
        await this.record({ namespace, standsFor: namespaces.length, during, ...sampling });
        return undefined;
      }
      if (first.answer === 'forbidden') {
        this.forbiddenMessage ??= first.message;
        this.allowed ??= await searchAccess(this.session, waiting, name);
        continue;
      }
      refused.push({
        reason: 'refused',
        namespace: name,
        message: first.message,
        webhooks: webhooks.map((one) => one.name),
      });
      this.refusals += 1;
      if (refused.length === MAX_TRIES_PER_GROUP || first.answer === 'error') break;
    }
    return refused[0] ?? { reason: 'forbidden', message: this.forbiddenMessage };
  }

  private async sample(namespace: string, webhooks: Webhook[], shareMs: number): Promise<Sampling> {
    this.session.context.progress(`creating dry-run pods in ${namespace}`);
    let looking: Promise<void> | undefined;
    const timer = setTimeout(() => {
      looking = this.lookWhileWaiting(namespace, webhooks);
    }, FIRST_LOOK_MS);
    const sampling = await timeDryRuns(this.session, namespace, webhooks, shareMs);
    clearTimeout(timer);
    await looking;
    this.session.observation.waiting = undefined;
    return sampling;
  }

  /** A call is counted when it ends, so the webhook that holds a dry run is the one that has no quick call yet. */
  private async lookWhileWaiting(namespace: string, webhooks: readonly Webhook[]): Promise<void> {
    const counted = await this.meter({ peek: true });
    const [first, second] = webhooks.flatMap(({ type, name, conditional }) => {
      const series = findSeries(counted, { type, name });
      const ms = series ? meanMs(series) : FIRST_LOOK_MS - 1000;
      return (series || !conditional) && ms >= SHORTEST_PROBE_MS ? [{ type, name, namespace, ms }] : [];
    });
    // Mutating webhooks are called in turn, and validating ones all at once.
    if (!counted || !first || (first.type === 'validating' && second)) return;
    const { readMs } = await timeEtcdRead(this.session, namespace);
    if ((readMs ?? 0) > SLOW_ETCD_MS) return;
    this.session.observation.waiting = first;
    this.session.report();
  }

  private async record(sampled: Omit<Probe, 'window' | 'readMs'>): Promise<void> {
    const { observation, limits, report } = this.session;
    const { samples, namespace } = sampled;
    if (samples.at(-1)?.answer === 'cut-off') await pause(SETTLING_MS, limits.signal);
    const window = await this.meter();
    observation.probes.push({ ...sampled, window, ...(await timeEtcdRead(this.session, namespace.name)) });
    if (samples.some(({ ms }) => ms >= SHORTEST_PROBE_MS)) report();
    this.stuck = traceChains(observation).flatMap(stuckSets);
  }
}
