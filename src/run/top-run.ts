import { harmlessSoFar } from '../diagnoses/lasting.ts';
import { SharedLists } from '../kube/lists/shared-lists.ts';
import { pause } from '../kube/transport/pause.ts';
import type { Presentation } from '../report/presentation.ts';
import { loadCheck } from '../sources/load/check.ts';
import type { LoadData } from '../sources/load/data.ts';
import type { LoadObservation, LoadOptions } from '../sources/load/observation.ts';
import { loadSpec } from '../sources/load/spec.ts';
import { Trends } from '../sources/load/trends.ts';
import { formatSeconds } from '../text/durations.ts';
import { formatBytes, plural } from '../text/quantities.ts';
import { type ClusterPlan, ClusterRun } from './cluster-run.ts';
import { type Conclusion, conclude } from './conclude.ts';
import { type Silence, watchContact } from './contact.ts';
import { RunState } from './run-state.ts';

const LONGEST_BACKOFF_SECONDS = 60;

/** `load`, window after window, until it is stopped. Each reading ends one window and starts the next. */
export class TopRun extends ClusterRun<ClusterPlan & { options: LoadOptions }> {
  private readonly trends = new Trends();
  private forgottenRequests = 0;
  /** The last whole window. */
  private shown: Presentation | undefined;
  private lastConclusion: Conclusion | undefined;
  /** The ids of the last window's alarms, those that were held back included. */
  private lastAlarms = new Set<string>();

  protected present(): Presentation {
    if (this.shown) return this.shown;
    const waiting = this.newState();
    waiting.progress(loadSpec, `measuring for ${formatSeconds(this.plan.options.window)}`);
    return { ...waiting.present(), overview: { name: 'top', blocks: [] } };
  }

  protected async work(): Promise<void> {
    await this.preflight();
    const contact = watchContact(this.client, this.stopper.signal, (silence) => this.showSilence(silence));
    await Promise.all([this.measureUntilStopped(), contact]);
  }

  private async measureUntilStopped(): Promise<void> {
    const { client, servers } = this;
    const { signal } = this.stopper;
    const asked = this.plan.options.window;
    let seconds = asked;
    do {
      const began = { at: Date.now(), ...this.describe().cost };
      client.health.forget();
      const presentation = await this.measure(seconds);
      // A window that was cut short says less than the one before it.
      if (signal.aborted && this.shown) break;
      const pauseMs = (await servers.after(seconds)).merged ? 0 : 1000 * seconds;
      const { requests, bytes } = this.describe().cost;
      const spent = `${plural(requests - began.requests, 'request')} and ${formatBytes(bytes - began.bytes)}`;
      await servers.advance(seconds);
      this.forgottenRequests += client.requestLog.forgetBefore(began.at);
      const doubled = Math.max(seconds, Math.min(2 * seconds, LONGEST_BACKOFF_SECONDS));
      seconds = client.health.rejected > 0 ? doubled : Math.max(asked, seconds / 2);
      this.show(presentation, `${spent} every ${formatSeconds(seconds)}${seconds > asked ? ', slowed by 429s' : ''}`);
      await pause(pauseMs, signal);
    } while (!signal.aborted);
  }

  protected override requestCount(): number {
    return this.forgottenRequests + super.requestCount();
  }

  private async measure(seconds: number): Promise<Presentation> {
    const options = { ...this.plan.options, window: seconds, isInSeries: true };
    const observed = await this.observe({ spec: loadSpec, check: loadCheck, options, byName: true }, this.newState(), {
      lists: new SharedLists(this.client, null),
      readiness: { ready: null, failing: [], problem: null },
      spareServer: () => false,
    });
    const { problem, window, servers } = (observed.observation as LoadObservation).metrics;
    this.trends.noteRestarts(servers);
    // A new one, so that the report is dated at the end of its window.
    const state = this.newState();
    this.reportConnection(state, !window && problem?.kind === 'network' ? problem : undefined);
    this.lastConclusion = this.holdBackBursts(conclude(loadSpec.name, loadCheck, observed, this.setting()));
    state.conclude(loadSpec, this.lastConclusion, loadCheck);
    return state.present();
  }

  /** An alarm that hurts nobody is only info in the first window that has it. */
  private holdBackBursts({ result, findings }: Conclusion): Conclusion {
    const all = findings.map(({ finding }) => finding);
    const fresh = harmlessSoFar(all).filter(({ id }) => !this.lastAlarms.has(id));
    this.lastAlarms = new Set(all.filter(({ severity }) => severity !== 'info').map(({ id }) => id));
    // Old totals would outlast a fix, and a client that rests shows in a later window.
    const present = findings.filter(({ fact }) => !('sinceStart' in fact));
    const held = present.map((one) => {
      if (!fresh.includes(one.finding)) return one;
      const evidence = [...one.finding.evidence, 'It hurts nobody so far. The next window tells whether it lasts.'];
      return { ...one, finding: { ...one.finding, severity: 'info' as const, evidence } };
    });
    return { result, findings: held };
  }

  /** Takes back the last window's verdict. Its findings and tables stay, since they may say what brought the server down. */
  private showSilence({ seconds, unreachable }: Silence): void {
    const silence = `no answer for ${formatSeconds(seconds)}`;
    const note = `The API server has given ${silence}, so the figures are from before that.`;
    const state = this.newState();
    const last = this.lastConclusion;
    this.reportConnection(state, unreachable);
    if (last)
      state.conclude(loadSpec, { ...last, result: { ...last.result, status: 'partial', notes: [note] } }, loadCheck);
    else state.concludeWithout(loadSpec, 'failed', `The API server has given ${silence}.`);
    const blocks = this.shown?.overview?.blocks ?? [];
    this.shown = { ...state.present(), overview: { name: 'top', blocks, status: silence } };
    this.changed();
  }

  private show(presentation: Presentation, status: string): void {
    const { checks, findings } = presentation.report;
    const blocks = this.trends.add(checks.load?.data as LoadData, findings);
    this.shown = { ...presentation, overview: { name: 'top', blocks, status } };
    this.changed();
  }

  private newState(): RunState {
    return new RunState([loadSpec], this.plan.policy, () => this.describe());
  }
}
