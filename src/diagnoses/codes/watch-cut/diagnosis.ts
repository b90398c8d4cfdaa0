import { formatList } from '../../../text/quantities.ts';
import { defineDiagnosis, type Verdict } from '../../diagnosis.ts';
import { type Advice, apipressure, inNamespace, look } from '../../fix.ts';
import { bookmarksMayHelp, type ClientImpact, clientImpacts } from './clients.ts';
import type { PathLimit, WatchesCut } from './fact.ts';
import { type Candidate, candidatesFor } from './products.ts';

/** `watch` shows these two lists in its tables and its data. */
export type WatchCutVerdict = Verdict & { clients: ClientImpact[]; candidates: Candidate[] };

const BOOKMARKS =
  "Bookmarks may spare fabric8, kube-rs and client-go's informers: one comes about every 60 s, once any object of the watched kind has changed.";
const RAISE_TIMEOUT =
  "Raise the idle timeout of the balancer or proxy, or set the watch's timeoutSeconds below it and watch again when it ends.";

function whatIsCut(limit: PathLimit | null): string {
  if (!limit) return 'watches or streams';
  return `${limit.kind === 'max-age' ? 'every watch' : limit.proven ? 'quiet watches' : 'watches'} ${limit.when}`;
}

function whoIsHurt(clients: readonly ClientImpact[]): string | false {
  const hurt = clients.filter(({ survives }) => survives === false).map(({ name }) => name);
  return hurt.length > 0 && `Hurt: ${hurt.length === clients.length ? 'every client' : formatList(hurt)}.`;
}

function productFix({ product, matchesDefault, setting }: Candidate): string {
  return `If it is ${product}${matchesDefault ? ', where this limit is usual' : ''}: set ${setting}.`;
}

function clientFixes(clients: readonly ClientImpact[], cut: WatchesCut['cut']): Advice {
  const advice = { timeout: 'have clients end each watch in time, and resume it', ping: 'have them ping sooner' };
  const fixes = Object.entries(advice).flatMap(([by, what]) => {
    const settings = clients.filter(({ fixedBy }) => fixedBy === by).map(({ name, setting }) => `${name}: ${setting}`);
    return settings.length > 0 ? `Or ${what}. ${settings.join('; ')}.` : [];
  });
  if (fixes.length > 0) return fixes;
  const giveUp = cut === 'silent' ? 'give up on a watch that outstays its timeoutSeconds, and ' : '';
  return `No client setting avoids this. Have each client ${giveUp}resume from its last resourceVersion, as informers do.`;
}

export const watchCut = defineDiagnosis({
  title: 'The network path ends watches',
  meaning:
    'A balancer, proxy or firewall before the API server ends watches that are quiet, or old. Clients crash, list everything again, or wait for events that never come.',
  subject: 'the server',
  rule: "Info where the limit is `infoSeconds` or more; a range counts as its upper end. Otherwise a warning, and critical where client-go's 30 s PINGs do not help: an idle limit under 30 s, a limit on each stream, or a maximum age. Watches that end without an error count only at a fixed age below `infoSeconds`.",
  thresholds: {
    infoSeconds: { default: 240, about: 'A limit of at least this many seconds is only info.' },
  },
  takes: ['watches-cut'],
  diagnose(
    { server, count, limit, cut, symptom, probeNamespace, isOrderly }: WatchesCut,
    { infoSeconds },
  ): WatchCutVerdict | undefined {
    // client-go asks for watches of 5 to 10 minutes, and kube-rs for 290 s.
    if (isOrderly && (limit?.max ?? Infinity) >= infoSeconds) return undefined;
    const clients = limit ? clientImpacts(limit) : [];
    const candidates = limit ? candidatesFor(cut, limit) : [];
    const clientGo = clients[0]?.survives;
    // Without HTTP/2 there are no PINGs, so only a measured rescue by TCP keep-alive counts.
    const hurtsClientGo = clientGo === false || (clientGo === null && limit?.http2 === false);
    const kubectl = clientGo ? ', though kubectl survives it' : hurtsClientGo ? ", kubectl's included" : '';
    const duration = limit ? ['--duration', `${Math.min(7200, Math.ceil(limit.max / 4 + 1) * 5)}s`] : [];
    const probe = apipressure`watch ${duration} ${inNamespace(probeNamespace)}`;
    return {
      severity: limit && limit.max >= infoSeconds ? 'info' : hurtsClientGo ? 'critical' : 'warning',
      subject: server,
      measure: limit
        ? { value: limit.seconds, unit: 's', threshold: infoSeconds }
        : { value: count, unit: 'occurrences' },
      summary: `The path to the API server ${cut === 'silent' ? 'silently drops' : 'cuts'} ${whatIsCut(limit)}${kubectl}${symptom ? `: ${symptom}` : ''}.`,
      explanation: limit ? [whoIsHurt(clients), bookmarksMayHelp(limit) && BOOKMARKS] : [],
      fixes: [
        candidates.length > 0 ? candidates.map(productFix) : RAISE_TIMEOUT,
        limit && [clientFixes(clients, cut), look('After changing the path, check that the limit is gone', probe)],
      ],
      confirm: look("Confirm it and measure the limit, from the client's network", probe),
      clients,
      candidates,
    };
  },
});
