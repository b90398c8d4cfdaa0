import { compact } from '../../collections.ts';
import type { LeaderLease } from '../../diagnoses/codes/controller-manager-down.ts';
import type { FailedConversion } from '../../diagnoses/codes/conversion-webhook-down.ts';
import type { TerminatingNamespace } from '../../diagnoses/codes/namespace-stuck.ts';
import { LEASES, resourceName } from '../../kube/resources.ts';
import { splitResource } from '../../text/kubernetes-names.ts';
import { formatList } from '../../text/quantities.ts';
import { classifyCallError } from '../../troubles/webhook-calls.ts';
import { apiServiceFact } from '../api-services.ts';
import type { AnalyzeContext, Assessment } from '../contract.ts';
import type { ControllersData, ControllersObservation, ConversionRow, LeaseRow, NamespaceRow } from './data.ts';

const MOST_ROWS = 100;
const CONTROLLER_MANAGER = 'kube-controller-manager';

export function analyze(observation: ControllersObservation, { now }: AnalyzeContext): Assessment<ControllersData> {
  const { lease, terminating, conversions, apiServices } = observation;
  // A namespace's conditions name a kind, and findings name its definition.
  const definitionOf = (kind: string): string =>
    conversions.rows.find((row) => `${row.kind}.${splitResource(row.definition).group}` === kind)?.definition ?? kind;
  const namespaces = terminating.namespaces.map((row) => ({
    ...row,
    failedConversions: row.failedConversions.map(definitionOf),
  }));
  const holding = new Set(namespaces.flatMap(({ failedDiscovery }) => failedDiscovery));
  const heldBy = new Set(namespaces.flatMap(({ failedConversions }) => failedConversions));
  const failing = conversions.rows.filter(
    ({ state, definition }) => state === 'failing' || (state === 'unknown' && heldBy.has(definition)),
  );
  const unknown = conversions.rows.filter((row) => row.state === 'unknown' && !failing.includes(row));
  // The metrics speak for those that were not asked for.
  const isNotAsked = ({ detail }: ConversionRow): boolean => /^(?:missing permission|too many)/.test(detail ?? '');
  const gaps = compact([
    lease.problem && `The controller manager's Lease was not read: ${lease.problem.message}.`,
    terminating.problem && `Namespaces were not read: ${terminating.problem.message}.`,
    conversions.problem && `Definitions were not read: ${conversions.problem.message}.`,
    conversions.spared &&
      'The server is throttling or not ready, so conversions were judged by the metrics alone. To list anyway, add --full.',
    describeUnknown(unknown.filter((row) => !isNotAsked(row))),
  ]);
  const noLease = 'The controller manager has no Lease here, as on some managed clusters, so it was not checked.';
  return {
    gaps,
    notes: compact([!lease.row && !lease.problem && noLease, describeUnknown(unknown.filter(isNotAsked))]),
    sawNothing: Boolean(lease.problem && terminating.problem && conversions.problem) && failing.length === 0,
    data: {
      lease: lease.row,
      terminating: namespaces.slice(0, MOST_ROWS),
      conversions: conversions.rows.slice(0, MOST_ROWS),
    },
    facts: compact([
      lease.row && leaseFact(lease.row),
      ...failing.map(conversionFact),
      ...apiServices.filter(({ name }) => holding.has(name)).map((service) => apiServiceFact(service, now)),
      ...namespaces.map(namespaceFact),
    ]),
  };
}

function describeUnknown(rows: readonly ConversionRow[]): string | false {
  const kinds = rows.map(({ definition, detail }) => `${definition} (${detail})`);
  return kinds.length > 0 && `Conversion was not tried for ${formatList(kinds, 3)}.`;
}

function leaseFact({ holder, renewedSecondsAgo, durationSeconds, recentChanges }: LeaseRow): LeaderLease {
  return {
    kind: 'controller-manager-lease',
    confidence: 'measured',
    about: { service: [CONTROLLER_MANAGER], resource: [resourceName(LEASES)] },
    evidence: [
      `${holder ? `It is held by ${holder}` : 'Its last holder gave it up'}, and lasts ${durationSeconds} s. Times are by the server's clock.`,
    ],
    renewedSecondsAgo,
    recentChanges,
    overdueSeconds: renewedSecondsAgo - durationSeconds,
  };
}

function conversionFact({ definition, service, state, detail, refused }: ConversionRow): FailedConversion {
  const about = { resource: [definition] };
  const seen = { kind: 'failed-conversion', about, definition, service } as const;
  if (state !== 'failing')
    return { ...seen, confidence: 'inferred', evidence: ['The conditions of a namespace report it.'], reason: null };
  if (!detail?.includes('conversion webhook'))
    return { ...seen, confidence: 'measured', evidence: [`By the metrics, ${detail}.`], reason: null };
  const { reason = null } = classifyCallError(detail);
  return { ...seen, confidence: 'measured', evidence: [`On a read, ${detail}`], reason, refused };
}

function namespaceFact(row: NamespaceRow): TerminatingNamespace {
  const { failedDiscovery, failedConversions, finalizers, failure } = row;
  const hasOwnCause = failedDiscovery.length + failedConversions.length + finalizers.length > 0 || failure !== null;
  return {
    kind: 'terminating-namespace',
    confidence: 'measured',
    evidence: [],
    namespace: row.name,
    about: { resource: failedConversions, service: hasOwnCause ? failedDiscovery : [CONTROLLER_MANAGER] },
    ...row,
  };
}
