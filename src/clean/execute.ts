import { messageOf } from '../errors.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Problem } from '../kube/problem.ts';
import { CONFIGMAPS, JOBS, PODS } from '../kube/resources.ts';
import { formatCount } from '../text/quantities.ts';
import { BackupFile } from './backup-file.ts';
import { Deleter, type Deletion } from './deleter.ts';
import { type CleanKind, type LeftOut, leaveOut, type Plan, type Target } from './plan.ts';
import { type Reading, readConfigMaps } from './read-configmaps.ts';

const MOST_FAILURES_IN_A_ROW = 5;
const CHANGED = 'it changed after the plan was made';
const OWNED_CHANGED = 'a ConfigMap that it owns changed after the plan was made';

interface ExecutionSettings {
  client: KubeClient;
  /** For DELETE requests. It stays open for a few seconds after `signal`, so that one in flight is counted. */
  deleting: KubeClient;
  signal: AbortSignal;
  kind: CleanKind;
  /** Null for a timestamped file. */
  backupPath: string | null;
  /** How long a plan is trusted. A reference that appears later changes no version, so no precondition would notice. */
  trustedForMs: number;
  replan(): Promise<Plan>;
  progress(activity: string): void;
  onBackup(backup: Backup): void;
}

export interface Backup {
  path: string;
  configMaps: number;
}

export interface ExecutionResult {
  backup: Backup | null;
  deleted: number;
  /** How many of the deleted a finalizer still holds. */
  terminating: number;
  alreadyGone: number;
  skipped: LeftOut[];
  failed: LeftOut[];
  /** Not tried, because the run stopped. */
  remaining: number;
  stoppedBecause: string | null;
}

/** Backs up every ConfigMap that the targets take with them, and only then deletes. */
export function executePlan(targets: readonly Target[], settings: ExecutionSettings): Promise<ExecutionResult> {
  return new Execution(settings).run(targets);
}

function fingerprintOf(target: Target): string {
  const versions = [target, ...target.configMaps, ...target.secrets];
  return [target.leavesDependents, ...versions.map(({ uid, resourceVersion }) => `${uid}@${resourceVersion}`)].join();
}

class Execution {
  private readonly result: ExecutionResult = {
    backup: null,
    deleted: 0,
    terminating: 0,
    alreadyGone: 0,
    skipped: [],
    failed: [],
    remaining: 0,
    stoppedBecause: null,
  };
  private readonly deleter: Deleter;
  private readonly refusals = new Map<string, string>();
  private plannedAt = performance.now();
  /** The targets of the latest plan; undefined while that is the first. */
  private confirmed: Set<string> | undefined;
  private failuresInARow = 0;

  constructor(private readonly settings: ExecutionSettings) {
    this.deleter = new Deleter(settings.deleting, settings.signal);
  }

  async run(targets: readonly Target[]): Promise<ExecutionResult> {
    const { result, settings } = this;
    const unsaved = await this.backUp(targets);
    for (const [index, target] of targets.entries()) {
      if (!this.stopped() && performance.now() - this.plannedAt > settings.trustedForMs) await this.planAgain();
      if (this.stopped()) break;
      const pace = this.deleter.slowed ? ', slowed down for the server' : '';
      settings.progress(`deleting ${formatCount(index + 1)} of ${formatCount(targets.length)}${pace}`);
      await this.remove(target, unsaved);
    }
    result.remaining =
      targets.length - result.deleted - result.alreadyGone - result.skipped.length - result.failed.length;
    if (result.remaining === 0) result.stoppedBecause = null;
    else this.stopped();
    return result;
  }

  private stopped(): boolean {
    const { signal } = this.settings;
    if (signal.aborted) this.result.stoppedBecause = messageOf(signal.reason);
    return this.result.stoppedBecause !== null;
  }

  /** Gives what is not in the backup, by UID. */
  private async backUp(targets: readonly Target[]): Promise<Map<string, Reading>> {
    const { client, backupPath, progress, onBackup } = this.settings;
    const all = targets.flatMap((target) => target.configMaps);
    const versions = [...new Map(all.map((version) => [version.uid, version])).values()];
    const unsaved = new Map<string, Reading>();
    if (versions.length === 0 || this.stopped()) return unsaved;
    const file = await BackupFile.create(backupPath);
    try {
      for await (const reading of readConfigMaps(client, versions)) {
        if (reading.configMap) await file.add(reading.configMap);
        else unsaved.set(reading.version.uid, reading);
        this.countFailure(reading.problem, 'the backup could not be made');
        if (this.stopped()) break;
        progress(`backing up ${formatCount(file.count)} of ${formatCount(versions.length)}`);
      }
      if (!this.stopped() && file.count > 0) {
        await file.finish();
        this.result.backup = { path: file.path, configMaps: file.count };
        onBackup(this.result.backup);
      }
    } finally {
      if (!this.result.backup) await file.discard();
    }
    this.failuresInARow = 0;
    return unsaved;
  }

  private async planAgain(): Promise<void> {
    const plan = await this.settings.replan();
    this.confirmed = new Set(plan.targets.map(fingerprintOf));
    this.plannedAt = performance.now();
    if (!plan.complete && plan.targets.length === 0)
      this.result.stoppedBecause = 'the evidence could not be read again';
  }

  private async remove(target: Target, unsaved: ReadonlyMap<string, Reading>): Promise<void> {
    const { result } = this;
    const ownsOthers = this.settings.kind === 'jobs';
    const refusal = this.refusals.get(target.namespace);
    if (refusal) return void result.failed.push(leaveOut(target, refusal));
    if (this.confirmed?.has(fingerprintOf(target)) === false)
      return void result.skipped.push(leaveOut(target, 'a fresh look no longer put it in the plan'));
    const lacking =
      target.configMaps.map(({ uid }) => unsaved.get(uid)).find(Boolean) ??
      (ownsOthers ? await this.firstChanged(target) : undefined);
    if (lacking?.problem) return this.fail(target, lacking.problem, 'no backup: ');
    if (lacking) return void result.skipped.push(leaveOut(target, ownsOthers ? OWNED_CHANGED : CHANGED));

    const deletion = await this.delete(target);
    if (deletion.outcome === 'failed') return this.fail(target, deletion.problem, '');
    this.failuresInARow = 0;
    if (deletion.outcome === 'changed') result.skipped.push(leaveOut(target, CHANGED));
    else if (deletion.outcome === 'gone') result.alreadyGone += 1;
    else result.deleted += 1;
    if (deletion.outcome === 'terminating') result.terminating += 1;
  }

  /**
   * Pods that the garbage collector will not get go before their Job, so that a run which is cut short leaves none
   * behind. A dry run first shows that the Job is unchanged, and may be deleted.
   */
  private async delete(target: Target): Promise<Deletion> {
    const { deleter } = this;
    const { leavesDependents, pods } = target;
    if (leavesDependents && pods.length > 0) {
      const trial = await deleter.delete(JOBS, target, { leavesDependents, dryRun: true });
      if (trial.outcome !== 'deleted' && trial.outcome !== 'terminating') return trial;
      for (const pod of pods) {
        const deletion = await deleter.delete(PODS, pod, { leavesDependents });
        if (deletion.outcome === 'failed' || deletion.outcome === 'changed') return deletion;
      }
    }
    return deleter.delete(this.settings.kind === 'jobs' ? JOBS : CONFIGMAPS, target, { leavesDependents });
  }

  /** The garbage collector checks no precondition, so a Job's ConfigMaps are compared with their backup once more. */
  private async firstChanged({ configMaps }: Target): Promise<Reading | undefined> {
    for await (const reading of readConfigMaps(this.settings.client, configMaps))
      if (!reading.configMap) return reading;
    return undefined;
  }

  private fail(target: Target, problem: Problem, prefix: string): void {
    if (problem.kind === 'interrupted') return;
    const reason = prefix + problem.message;
    this.result.failed.push(leaveOut(target, reason));
    if (problem.message.startsWith('missing permission')) this.refusals.set(target.namespace, reason);
    else this.countFailure(problem, `${MOST_FAILURES_IN_A_ROW} deletions in a row failed`);
  }

  /** Stops the run after several server failures in a row. A 403 or 422 is about one object, and does not count. */
  private countFailure(problem: Problem | undefined, stopReason: string): void {
    const serverFailed = problem && !['forbidden', 'rejected'].includes(problem.kind);
    this.failuresInARow = serverFailed ? this.failuresInARow + 1 : 0;
    if (this.failuresInARow >= MOST_FAILURES_IN_A_ROW)
      this.result.stoppedBecause = `${stopReason}: ${problem?.message}`;
  }
}
