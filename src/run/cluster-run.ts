import type { ConnectionFailed } from '../diagnoses/codes/api-unreachable.ts';
import { diagnoseAll } from '../diagnoses/diagnose.ts';
import { harmlessSoFar } from '../diagnoses/lasting.ts';
import type { Fact, Thresholds } from '../diagnoses/list.ts';
import { platformOf } from '../diagnoses/platform.ts';
import type { KubeClient } from '../kube/client.ts';
import { hostOf, portOf } from '../kube/config/proxy-choice.ts';
import type { Connection } from '../kube/connect.ts';
import type { SharedLists } from '../kube/lists/shared-lists.ts';
import { runPreflight } from '../kube/preflight.ts';
import type { Problem, Stage } from '../kube/problem.ts';
import { ApiServers } from '../kube/servers/api-servers.ts';
import type { Route } from '../kube/transport/route.ts';
import { CONNECTION, type Report } from '../report/model.ts';
import type { Check, CheckSpec, CollectContext, FollowUp } from '../sources/contract.ts';
import { commandsFor } from '../text/shell.ts';
import type { Policy } from './assemble.ts';
import { type Conclusion, conclude, type Observed, type Setting, verdictFinder } from './conclude.ts';
import { type Limits, Run } from './run.ts';
import type { RunState } from './run-state.ts';

const WHAT_WORKED: Record<Stage, string> = {
  DNS: 'The name did not resolve, so no connection was tried.',
  TCP: 'No TCP connection could be made.',
  proxy: 'The proxy accepted the connection, and did not open a tunnel to the server.',
  TLS: 'TCP connected, and the TLS handshake did not finish. A balancer with no healthy API server behind it does this.',
  HTTP: 'The connection was made, and GET /version got no answer from an API server.',
};

export interface ClusterPlan extends Limits {
  connection: Connection;
  namespace: string | null;
  thresholds: Thresholds;
  policy: Policy;
}

export interface PlannedCheck {
  spec: CheckSpec;
  check: Check;
  options: unknown;
  /** The user named it, as its own command or with `--only`. */
  byName: boolean;
}

/** What the checks that run side by side have in common. */
export type SharedByChecks = { lists: SharedLists } & Pick<CollectContext<unknown>, 'readiness' | 'spareServer'>;

/** What every run against one cluster has: a client, and a way to observe through it. */
export abstract class ClusterRun<Plan extends ClusterPlan> extends Run<Plan> {
  protected readonly client: KubeClient = this.plan.connection.openClient(this.stopper.signal);
  protected readonly servers: ApiServers = new ApiServers(this.client, this.stopper.signal);
  private serverVersion: string | null = null;

  /** Gives the reason where the server cannot be reached. */
  protected async preflight(): Promise<Problem | undefined> {
    const preflight = await runPreflight(this.client, this.stopper.signal);
    if (!preflight.unreachable) this.serverVersion = preflight.version;
    return preflight.unreachable;
  }

  protected async observe(
    { spec, check, options, byName }: PlannedCheck,
    state: RunState,
    { lists, ...strain }: SharedByChecks,
  ): Promise<Observed> {
    const client = this.client.forCheck();
    const soFar = (observation: unknown): Conclusion => conclude(spec.name, check, { observation }, this.setting());
    const followUps: FollowUp[] = [];
    let observation = await check.collect({
      ...strain,
      options,
      byName,
      client,
      lists: lists.forCheck(client.failedReads),
      servers: this.servers,
      namespace: this.plan.namespace,
      contextNamespace: client.route.target.namespace,
      serverVersion: this.serverVersion,
      thresholds: this.plan.thresholds,
      verdictOn: verdictFinder(this.setting()),
      signal: this.stopper.signal,
      progress: (activity) => state.progress(spec, activity),
      preview: (unfinished) => state.preview(spec, { ...soFar(unfinished), findings: [] }, check),
      reportSoFar: (unfinished) => state.preview(spec, soFar(unfinished), check),
      afterVerdict: (step) => followUps.push(step),
    });
    // The list may grow meanwhile.
    for (const step of followUps) {
      if (this.stopper.signal.aborted) break;
      const { findings } = soFar(observation);
      const needsSecondLook = harmlessSoFar(findings.map(({ finding }) => finding)).length > 0;
      observation = await step({ findings, needsSecondLook });
    }
    return { observation, failedReads: client.failedReads.problems };
  }

  /** Reports that the server is `unreachable`, or else what happened to the run's own requests. */
  protected reportConnection(state: RunState, unreachable?: Problem): void {
    const facts = unreachable ? [connectionFailed(unreachable, this.client.route)] : ownRequestFacts(this.client);
    state.learn(diagnoseAll(CONNECTION, facts, this.setting()));
  }

  protected describe(): Pick<Report, 'source' | 'cost'> {
    const { route, requestLog } = this.client;
    return {
      source: {
        context: route.target.context,
        server: route.address,
        version: this.serverVersion,
        namespace: this.plan.namespace,
        authority: route.credentials.authorityDigest,
      },
      cost: { requests: this.requestCount(), bytes: requestLog.bytes, seconds: this.elapsedSeconds() },
    };
  }

  protected requestCount(): number {
    return this.client.requestLog.entries.length;
  }

  protected setting(): Setting {
    const { client, plan, serverVersion } = this;
    return {
      thresholds: plan.thresholds,
      commands: commandsFor(plan.connection.targetFlags),
      now: client.serverClock.now(),
      server: client.route.address,
      serverVersion,
      platform: platformOf(serverVersion),
      namespace: plan.namespace,
      offline: false,
    };
  }

  protected override release(): void {
    super.release();
    this.stop();
    this.client.close();
  }
}

function connectionFailed({ stage = 'HTTP', code, kind, message }: Problem, route: Route): ConnectionFailed {
  const { address, proxyAddress, target } = route;
  return {
    kind: 'connection-failed',
    confidence: 'measured',
    evidence: [
      WHAT_WORKED[stage],
      ...(code === 'ECONNREFUSED' ? ['The host is up, and nothing listens on that port.'] : []),
      ...(proxyAddress ? [`The path goes through the proxy ${proxyAddress}.`] : []),
    ],
    address,
    host: hostOf(target.server),
    port: portOf(target.server),
    stage,
    reason: message,
    timedOut: kind === 'timeout',
    throughProxy: Boolean(proxyAddress),
  };
}

/** What happened to the run's own requests, whichever check sent them. */
function ownRequestFacts({ health, route }: KubeClient): Fact[] {
  const { requests, rejected, unanswered, isSilent } = health;
  const seen = { confidence: 'measured' as const, evidence: [] };
  const ownQueue = { level: null, subject: 'this client', whose: 'of this run', delayed: 0, waiting: 0 };
  return [
    { kind: 'unanswered', ...seen, server: route.address, count: unanswered, isSilent },
    { kind: 'queue-use', ...seen, ...ownQueue, requests, rejected },
  ];
}
