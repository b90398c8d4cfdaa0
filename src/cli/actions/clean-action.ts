import { stringify } from 'yaml';
import { type ExecutionResult, executePlan } from '../../clean/execute.ts';
import { makePlan, noPlan } from '../../clean/make-plan.ts';
import type { CleanKind, Criteria, Plan } from '../../clean/plan.ts';
import { EXIT } from '../../errors.ts';
import { SharedLists } from '../../kube/lists/shared-lists.ts';
import { readReadiness, runPreflight } from '../../kube/preflight.ts';
import type { Source } from '../../report/model.ts';
import { createStopper } from '../../run/stopper.ts';
import { plainDeep } from '../../text/sanitize.ts';
import { type Commands, commandsFor } from '../../text/shell.ts';
import { VERSION } from '../../version.ts';
import { type CleanFlags, criteriaOf } from '../flags/clean-flags.ts';
import type { Invocation } from '../invocation.ts';
import { cleanProgress } from '../output/clean-progress.ts';
import { drawBackup, drawOffers, drawPlan, drawResult, type Offer } from '../output/clean-text.ts';
import { canvasFor } from '../output/terminal.ts';
import { connectByFlags } from './connection.ts';

/** A plan is made again after this long, or after ten times as long as it took, whichever is later. */
const LEAST_TRUST_MS = 30_000;
const GRACE_MS = 3000;

export async function runClean(kind: CleanKind, flags: CleanFlags, invocation: Invocation): Promise<void> {
  const criteria = criteriaOf(kind, flags);
  const { namespace } = criteria;
  const connection = await connectByFlags(flags, invocation.signal);
  const { signal, release } = createStopper(invocation.signal, flags.timeout);
  const client = connection.openClient(signal);
  // A deletion that is under way when the run is stopped gets to hear its answer, so that it is counted.
  const grace = new AbortController();
  signal.addEventListener('abort', () => setTimeout(() => grace.abort(signal.reason), GRACE_MS).unref());
  const deleting = connection.openClient(grace.signal);
  const { show: progress, clear } = cleanProgress(flags.verbose === true);
  const asText = (flags.output ?? 'text') === 'text';
  const prose = asText ? process.stdout : process.stderr;
  const canvas = canvasFor(prose);
  const print = (lines: readonly string[]): void => {
    clear();
    prose.write(lines.map((line) => `${line}\n`).join(''));
  };
  try {
    const preflight = await runPreflight(client, signal);
    const serverVersion = preflight.unreachable ? null : preflight.version;
    const { target, address } = client.route;
    const source = { context: target.context, server: address, version: serverVersion, namespace };
    const context = { client, lists: new SharedLists(client, namespace), namespace, serverVersion, progress };
    if (!preflight.unreachable) await readReadiness(client);
    const startedAt = performance.now();
    const plan = preflight.unreachable
      ? noPlan(`the API server cannot be reached (${preflight.unreachable.message})`)
      : await makePlan(context, criteria);
    const trustedForMs = Math.max(LEAST_TRUST_MS, 10 * (performance.now() - startedAt));
    const { kubectl, apipressure } = commandsFor(connection.targetFlags);
    const offers = offersOf(plan, criteria, apipressure);
    if (asText) print([...drawPlan(source, plan, criteria, canvas), ...drawOffers(offers, canvas)]);
    const result = !flags.yes
      ? null
      : await executePlan(plan.targets, {
          client,
          deleting,
          signal,
          kind,
          backupPath: flags.backup ?? null,
          trustedForMs,
          replan: () => makePlan(context, criteria),
          progress,
          // Said at once, so that a run that is killed has still told where its backup is.
          onBackup: (backup) => print(drawBackup(backup, kubectl('create', '-f', backup.path), canvas)),
        });
    clear();
    if (asText) print(drawResult(result, plan, criteria, canvas));
    else process.stdout.write(serialize(documentOf(source, criteria, plan, offers, result), flags));
    // A server that cannot be reached, or that made the run give up, is a failure. A deadline only leaves work undone.
    const gaveUp = !signal.aborted && (preflight.unreachable || result?.remaining);
    if (gaveUp || result?.failed.length) invocation.exitCode = EXIT.findings;
    else if ((!plan.complete || result?.remaining) && !flags.allowIncomplete) invocation.exitCode = EXIT.incomplete;
  } finally {
    clear();
    release();
    client.close();
    deleting.close();
  }
}

/** The commands have no `--yes`, so each shows its own plan first. */
function offersOf(
  { choices = [] }: Plan,
  { olderThanSeconds }: Criteria,
  apipressure: Commands['apipressure'],
): Offer[] {
  const days = olderThanSeconds / 86_400;
  const age = Number.isInteger(days) ? `${days}d` : `${olderThanSeconds}s`;
  return choices.map(({ namespace, glob, count }) => ({
    namespace,
    name: glob,
    count,
    command: apipressure('clean', 'configmaps', '-n', namespace, '--name', glob, '--older-than', age),
  }));
}

/** The plan and its result for `-o json` and `-o yaml`. */
function documentOf(
  source: Source,
  criteria: Criteria,
  plan: Plan,
  offers: Offer[],
  result: ExecutionResult | null,
): object {
  const { kind, olderThanSeconds, selector, name, includeFailed } = criteria;
  const targets = plan.targets.map(
    ({ namespace, name, uid, ageSeconds, pods, configMaps, secrets, leavesDependents }) => ({
      namespace,
      name,
      uid,
      ageSeconds: Math.round(ageSeconds),
      leavesDependents,
      ...(kind === 'jobs' && {
        pods: pods.length,
        configMaps: configMaps.map((owned) => owned.name),
        secrets: secrets.map((owned) => owned.name),
      }),
    }),
  );
  return {
    toolVersion: VERSION,
    generatedAt: new Date().toISOString(),
    source,
    clean: kind,
    criteria: { olderThanSeconds, selector, name, ...(kind === 'jobs' && { includeFailed }) },
    status: plan.complete ? 'complete' : 'partial',
    notes: plan.notes,
    plan: { delete: targets, leftOut: plan.leftOut, commands: offers },
    result,
  };
}

function serialize(document: object, { output }: CleanFlags): string {
  const plain = plainDeep(document);
  // YAML 1.1's rules quote a name such as "no".
  return output === 'yaml' ? stringify(plain, { lineWidth: 0, version: '1.1' }) : `${JSON.stringify(plain, null, 2)}\n`;
}
