import { groupBy } from '../../../collections.ts';
import { type Definition, readDefinitions } from '../../../inventory/definitions.ts';
import type { Metadata } from '../../../inventory/workloads/metadata.ts';
import { isCountedEmpty } from '../../../kube/metrics/objects.ts';
import { rowOf } from '../../../kube/metrics/reading.ts';
import { namespacedResource, type Resource } from '../../../kube/resources.ts';
import { plural } from '../../../text/quantities.ts';
import type { CollectContext } from '../../contract.ts';
import type { ControllersObservation, ConversionRow } from '../data.ts';
import { type Outcome, tryConversion } from './try-conversion.ts';

const MOST_LISTED = 30;
/** How many objects are fetched: of one kind, and of all kinds together. */
const MOST_FETCHED = { each: 10, all: 30 };
const WINDOW_SECONDS = 10;

const NOT_LISTED: Outcome = { state: 'unknown', detail: 'too many were listed already' };

/** Managed fields show who set `spec.conversion.webhook`, so a definition without that is not read whole. */
function mayConvertByWebhook({ managedFields }: Metadata): boolean {
  type Fields = { 'f:spec'?: { 'f:conversion'?: object } } | undefined;
  const keys = managedFields?.flatMap(({ fieldsV1 }) =>
    Object.keys((fieldsV1 as Fields)?.['f:spec']?.['f:conversion'] ?? {}),
  );
  return keys?.some((key) => key.startsWith('f:webhook')) ?? true;
}

export async function readConversions(
  context: CollectContext<unknown>,
): Promise<ControllersObservation['conversions']> {
  const { client, servers } = context;
  const spared = context.spareServer();
  const kinds: { row: ConversionRow; served: Resource[] }[] = [];
  const keep = ({ spec: { group, names, versions, conversion } }: Definition): void => {
    if (conversion?.strategy !== 'Webhook') return;
    const named = conversion.webhook?.clientConfig?.service;
    const service = named ? { namespace: named.namespace, name: named.name } : null;
    const served = versions.filter((version) => version.served).sort((a, b) => Number(a.storage) - Number(b.storage));
    kinds.push({
      row: { definition: `${names.plural}.${group}`, kind: names.kind, service, state: 'empty', detail: null },
      served: served.map(({ name }) => namespacedResource(group, names.plural, name)),
    });
  };
  const [{ problem }, { merged }] = await Promise.all([
    spared ? { problem: null } : readDefinitions(context, mayConvertByWebhook, keep),
    servers.first(),
  ]);
  client.failedReads.record(problem, {});
  const failures = merged?.activity.failedConversions ?? {};
  const hasFailed = (definition: string): boolean => rowOf(failures, definition) > 0;

  // With no object there is nothing to convert.
  const inUse = kinds.filter(({ row }) => !(merged && isCountedEmpty(merged, row.definition)));
  // Kinds that have failed come first, and then one kind of each webhook.
  const byService = groupBy(inUse, ({ row }) => JSON.stringify(row.service));
  const firstOfService = new Set([...byService.values()].map(([first]) => first?.row));
  const urgency = (row: ConversionRow): number =>
    2 * Number(hasFailed(row.definition)) + Number(firstOfService.has(row));
  inUse.sort((a, b) => urgency(b.row) - urgency(a.row));
  const tried = inUse.slice(0, MOST_LISTED);
  for (const { row } of inUse.slice(MOST_LISTED)) Object.assign(row, NOT_LISTED);
  const objects = Math.min(MOST_FETCHED.each, Math.floor(MOST_FETCHED.all / tried.length));
  await Promise.all(
    tried.map(async ({ row, served }) => Object.assign(row, await tryConversion(client, served, objects))),
  );

  // A failure since the server started may be long over, so only the window counts. It sees objects that were not tried.
  const rows = kinds
    .map(({ row }) => row)
    .sort((a, b) => Number(b.state === 'failing') - Number(a.state === 'failing'));
  const settled = rows.filter(({ state }) => state === 'failing').map((row) => row.definition);
  const open = Object.keys(failures).filter((definition) => hasFailed(definition) && !settled.includes(definition));
  if (open.length === 0) return { rows, problem, spared };
  context.progress('seeing whether conversions still fail');
  const { window } = await servers.window(WINDOW_SECONDS);
  const failing = open.flatMap((definition): ConversionRow[] => {
    const count = rowOf(window?.activity.failedConversions ?? {}, definition);
    const known = rows.find((row) => row.definition === definition) ?? { definition, service: null };
    const detail = `${plural(count, 'conversion')} failed in ${WINDOW_SECONDS} s`;
    return count > 0 ? [{ ...known, state: 'failing', detail }] : [];
  });
  const others = rows.filter((row) => !failing.some(({ definition }) => definition === row.definition));
  return { rows: [...failing, ...others], problem, spared };
}
