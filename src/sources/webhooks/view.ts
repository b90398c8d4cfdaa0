import { compact } from '../../collections.ts';
import { failedCalls, WEBHOOK_TYPES } from '../../kube/metrics/webhooks.ts';
import {
  type Block,
  numeric,
  type SpanEnding,
  type SpansBlock,
  type TableBlock,
  type TableRow,
  type Tone,
} from '../../report/blocks.ts';
import { formatCount, formatMs, plural } from '../../text/quantities.ts';
import { idOfStep, type ProbeRow, type Step, type WebhookRow, type WebhooksData } from './data.ts';

const MARKS: Partial<Record<Step['state'], { word: string; tone: Tone; ending?: SpanEnding }>> = {
  slow: { word: '← SLOW', tone: 'warning' },
  hangs: { word: '← HANGS', tone: 'critical', ending: 'cut' },
  unreachable: { word: '← UNREACHABLE', tone: 'critical' },
  suspect: { word: 'suspect', tone: 'warning', ending: 'lost' },
  denies: { word: 'denies', tone: 'info' },
  'not-reached': { word: 'not reached', tone: 'muted' },
};

const ON_PODS: Record<Step['match'], string> = {
  yes: 'yes',
  maybe: 'may match',
  'needs-labels': 'by label',
  elsewhere: 'elsewhere',
  'not-pods': 'no',
};

const time = (ms: number | null): string => (ms === null ? '-' : formatMs(ms));

const isHeldUp = ({ chain }: ProbeRow): boolean =>
  chain.some(({ state }) => ['slow', 'hangs', 'suspect'].includes(state));
const isWorthDrawing = ({ chain, medianMs }: ProbeRow): boolean => chain.length > 0 || medianMs >= 500;

export function view({ probes, webhooks, roundTripMs, pod }: WebhooksData): Block[] {
  const [drawn] = probes.filter(isWorthDrawing).sort((a, b) => Number(isHeldUp(b)) - Number(isHeldUp(a)));
  const drawnNames = new Set(drawn?.chain.map(idOfStep));
  const others = webhooks
    .filter((webhook) => !drawnNames.has(idOfStep(webhook)))
    .filter(({ match, state }) => probes.length === 0 || match !== 'not-pods' || state !== 'not-probed');
  return compact([
    probeTable(probes, roundTripMs, pod),
    drawn && waterfall(drawn, roundTripMs),
    webhookTable(drawn ? 'Other webhooks' : 'Webhooks', others),
  ]);
}

function probeTable(probes: readonly ProbeRow[], roundTripMs: number | null, pod: string | null): TableBlock {
  const network = roundTripMs === null ? '' : ` (round trip ${formatMs(roundTripMs)})`;
  return {
    kind: 'table',
    title: `Dry runs of ${pod ?? 'a pod'}${network}`,
    columns: [{ label: 'namespace' }, ...['median', 'max', 'mutating', 'validating'].map(numeric), { label: 'result' }],
    rows: probes.map((probe) => ({
      cells: [
        probe.standsFor > 1 ? `${probe.namespace} (+${formatCount(probe.standsFor - 1)} alike)` : probe.namespace,
        `${probe.atLeast ? '≥ ' : ''}${time(probe.medianMs)}`,
        ...[probe.maxMs, probe.mutatingMs, probe.validatingMs].map(time),
        probe.result.replace('-', ' '),
      ],
      tone: toneOf(probe.chain),
      detail: [waterfall(probe, roundTripMs)],
    })),
  };
}

function toneOf(steps: readonly Step[]): Tone | undefined {
  const tones = steps.map(({ state }) => MARKS[state]?.tone);
  return (['critical', 'warning'] as const).find((tone) => tones.includes(tone));
}

/** Mutating webhooks one after another, then the validating ones side by side. */
function waterfall(probe: ProbeRow, roundTripMs: number | null): SpansBlock {
  const { namespace, chain, etcdMs, medianMs } = probe;
  const rows: SpansBlock['rows'] = [];
  const addPart = (label: string, start: number, ms: number | null): void => {
    rows.push({ label, start, end: start + (ms ?? 0), note: time(ms), tone: 'muted' });
  };
  addPart('network', 0, roundTripMs);
  let at = roundTripMs ?? 0;
  for (const type of WEBHOOK_TYPES) {
    const phaseMs = probe[`${type}Ms`];
    const phaseStart = at;
    const steps = chain.filter((step) => step.type === type);
    if (steps.length === 0 && phaseMs === null) continue;
    addPart(steps.length > 1 ? `${type}, ${type === 'mutating' ? 'in series' : 'in parallel'}` : type, at, phaseMs);
    for (const step of steps) {
      // A suspect's time is somewhere within its phase.
      const suspect = step.state === 'suspect';
      const start = type === 'mutating' && !suspect ? at : phaseStart;
      const end = start + ((suspect ? phaseMs : step.latencyMs) ?? 0);
      const { tone, ending } = MARKS[step.state] ?? {};
      const note = noteOf(step) || (step.match === 'maybe' ? 'may match' : 'time unknown');
      rows.push({ label: `· ${labelOf(step)}`, start, end, ending, note, tone });
      at = Math.max(at, end);
    }
    at = Math.max(at, phaseStart + (phaseMs ?? 0));
  }
  if (etcdMs >= medianMs / 10 && etcdMs >= 50) addPart('etcd', at, etcdMs);
  const max = Math.max(medianMs, ...rows.map(({ end }) => end));
  return {
    kind: 'spans',
    title: `Where the time goes in ${namespace}`,
    unit: 'ms',
    max,
    rows,
    printedRows: rows.length,
  };
}

function labelOf({ name, configuration }: Step): string {
  const members = configuration?.split(',').length ?? 1;
  return members > 1 ? `${name} ×${members}` : name;
}

function noteOf({ latencyMs, attribution, state }: Step): string {
  const figure = latencyMs !== null && `${attribution === 'inferred' ? '~' : ''}${formatMs(latencyMs)}`;
  return compact([figure, MARKS[state]?.word]).join(' ');
}

function webhookTable(title: string, webhooks: readonly WebhookRow[]): TableBlock {
  const columns = ['webhook', 'on pods', 'fails', 'time'].map((label) => ({ label }));
  return { kind: 'table', title, columns, rows: webhooks.map(tableRowOf) };
}

function tableRowOf(webhook: WebhookRow): TableRow {
  const { failurePolicy, timeoutSeconds, sinceStart, state, match, type, configuration, namespace } = webhook;
  const policy = failurePolicy ? `${failurePolicy === 'Ignore' ? 'open' : 'closed'}, ${timeoutSeconds} s` : '-';
  const note = noteOf(webhook) || (sinceStart ? `${formatMs(sinceStart.meanMs)} since start` : '-');
  const failed = formatCount(sinceStart ? failedCalls(sinceStart) : 0);
  const average =
    sinceStart && `${formatMs(sinceStart.meanMs)} over ${plural(sinceStart.calls, 'call')}, ${failed} failed`;
  const rows = [
    { label: 'Type', value: type },
    { label: 'Configuration', value: configuration ?? 'not readable' },
    { label: 'Probed in', value: namespace ?? 'no namespace' },
    { label: 'Since start-up', value: average ?? 'no calls seen' },
  ];
  return {
    cells: [labelOf(webhook), ON_PODS[match], policy, note],
    tone: MARKS[state]?.tone,
    detail: [{ kind: 'facts', rows }],
  };
}
