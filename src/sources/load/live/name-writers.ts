import { compact, sum, unique } from '../../../collections.ts';
import { runnersOfUser } from '../../../inventory/workloads/by-user.ts';
import type { CollectContext, VerdictSoFar } from '../../contract.ts';
import type { BusyResource } from '../busy-resource.ts';
import { dumpShowsRunning } from '../facts/clients.ts';
import { requestsBehind, type WriteFact, writeFacts } from '../facts/writes.ts';
import type { LoadOptions, Measured, SampledRequests } from '../observation.ts';
import type { DumpSampler } from './queue-dump.ts';

/** So many sightings of a fault's requests tell who sends most of them. */
const ENOUGH_SIGHTINGS = 8;
const MOST_USERS = 5;

/** Samples the dump until it shows who sends each fault's writes, and adds what runs under those users. */
export async function nameWriters(
  context: CollectContext<LoadOptions>,
  findings: VerdictSoFar['findings'],
  busy: BusyResource[],
  measured: Measured,
  sampler: DumpSampler,
): Promise<BusyResource[]> {
  const isFault = ({ kind, about }: WriteFact): boolean =>
    findings.some(({ fact }) => fact.kind === kind && fact.about?.resource?.[0] === about?.resource?.[0]);
  const faultsIn = (sampled: readonly SampledRequests[]): WriteFact[] =>
    writeFacts(busy, { ...measured, sampled }).filter((fact) => fact.isMostWrites && isFault(fact));
  const faults = faultsIn(measured.sampled);
  if (faults.length === 0) return busy;
  context.progress('naming the writers');
  const isEnough = (sampled: SampledRequests[]): boolean =>
    faults.every((fault) => sum(requestsBehind(fault, sampled), ({ requests }) => requests) >= ENOUGH_SIGHTINGS);
  if (dumpShowsRunning(context.serverVersion)) await sampler.burst(isEnough);

  const users = unique(faultsIn(sampler.result().sampled).flatMap(({ clients }) => clients.map(({ user }) => user)));
  const found = await Promise.all(
    users.slice(0, MOST_USERS).map(async (user) => {
      const runners = await runnersOfUser(context.client, user);
      return runners && ([user, runners] as const);
    }),
  );
  const runners = Object.fromEntries(compact(found));
  return busy.map((one) => ({ ...one, runners }));
}
