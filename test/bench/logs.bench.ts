// BENCH_LOG_MB sets the size of each log, and BENCH_RUNS the number of runs whose median counts.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { removeScratchFolder, scratchFolder } from '../lab/processes.ts';
import { programPath } from '../lab/programs.ts';
import { PLUGIN, PLUGIN_NODE } from '../lab/run.ts';
import { writeAuditLog } from './audit-log.ts';
import { writeExplainLog } from './explain-log.ts';
import { type Benchmark, type Goal, type Measured, measure, median } from './measure.ts';

const MEGABYTES = Number(process.env.BENCH_LOG_MB || 1000);
const RUNS = Number(process.env.BENCH_RUNS || 3);
const MAX_MIB = 250;
const TIMES_JQ = 3;

// Counting in jq itself, with `reduce`, is over four times slower in jq 1.6 and would be too easy to beat.
const JQ_KEYS = 'select(.stage == "ResponseComplete") | .user.username + " " + .verb + " " + .objectRef.resource';
const JQ_PIPELINE = `"$0" -r '${JQ_KEYS}' "$1" | awk '{ count[$0]++ } END { print NR }'`;

type Timed = Measured & { label: string };

async function time(label: string, program: string, args: readonly string[]): Promise<Timed> {
  const runs: Measured[] = [];
  for (let run = 0; run < RUNS; run += 1) runs.push(await measure(program, args));
  const failed = runs.find(({ code }) => code !== 0);
  if (failed) throw new Error(`${label} ended with ${failed.code}: ${failed.stderr}`);
  const seconds = median(runs.map((run) => run.seconds));
  const cpuSeconds = median(runs.map((run) => run.cpuSeconds));
  const peakMiB = Math.max(...runs.map((run) => run.peakMiB));
  const figures = [`${seconds.toFixed(1)} s`, `${cpuSeconds.toFixed(1)} s CPU`, `${Math.round(peakMiB)} MiB`];
  console.log(label.padEnd(36) + figures.map((figure) => figure.padStart(12)).join(''));
  return { ...(runs[0] as Measured), label, seconds, cpuSeconds, peakMiB };
}

function plugin(label: string, command: string, log: string): Promise<Timed> {
  return time(label, PLUGIN_NODE, [PLUGIN, command, log, '-o', 'json', '--fail-on', 'never']);
}

function faster(quick: Timed, slow: Timed, factor: number): Goal {
  const ratio = slow.seconds / quick.seconds;
  return {
    name: `${quick.label} is at least ${factor === 1 ? '' : `${factor} times `}as fast as ${slow.label}`,
    measured: `${ratio.toFixed(1)} times (${(slow.cpuSeconds / quick.cpuSeconds).toFixed(1)} by CPU time)`,
    holds: ratio >= factor,
  };
}

function small({ label, peakMiB }: Timed): Goal {
  return {
    name: `${label} stays within ${MAX_MIB} MiB`,
    measured: `${Math.round(peakMiB)} MiB`,
    holds: peakMiB <= MAX_MIB,
  };
}

function counts({ label, stdout }: Timed, expected: number): Goal {
  const { requests } = JSON.parse(stdout).checks.audit.data;
  return {
    name: `${label} counts each request once`,
    measured: `${requests} of ${expected}`,
    holds: requests === expected,
  };
}

const benchmark: Benchmark = async () => {
  const folder = scratchFolder();
  const log = join(folder, 'log');
  const bytes = MEGABYTES * 1e6;
  console.log(`${MEGABYTES} MB each, median of ${RUNS}`);
  try {
    writeAuditLog(log, bytes);
    const jq = await time('jq', 'sh', ['-c', JQ_PIPELINE, programPath('jq'), log]);
    const audit = await plugin('audit', 'audit', log);
    const explainAudit = await plugin('explain (on the audit log)', 'explain', log);
    const crowdRequests = writeAuditLog(log, bytes, { distinctClients: true });
    const crowd = await plugin('audit (a new client each request)', 'audit', log);
    rmSync(log);
    await writeExplainLog(log, bytes);
    const explain = await plugin('explain', 'explain', log);
    return [
      faster(audit, jq, TIMES_JQ),
      faster(explain, audit, 1),
      faster(explainAudit, audit, 1),
      counts(audit, Number(jq.stdout)),
      counts(crowd, crowdRequests),
      ...[audit, crowd, explain, explainAudit].map(small),
    ];
  } finally {
    removeScratchFolder(folder);
  }
};

export default benchmark;
