import { groupBy, most, ranked, unique } from '../../collections.ts';
import { tenths } from '../../text/quantities.ts';
import { isoTime } from '../../text/timestamps.ts';
import type { Incident } from '../contract.ts';
import type { Use } from '../requests/count/activity.ts';
import { nameOf } from '../requests/count/clients.ts';
import { type Loop, listsByUserAgent, listsOf, loopsOf, shortWatchesOf } from '../requests/facts/loops.ts';
import { spanOf } from '../requests/span.ts';
import type { Counts } from '../requests/tally.ts';
import { safeName } from '../requests/wording.ts';
import type { AuditData } from './data.ts';

const MOST_STORMS = 20;
const MOST_CLIENTS = 20;

type Storm = AuditData['storms'][number];

const clientOf = ({ resource, sender }: Use): string => `${resource} ${nameOf(sender)}`;

/** The figures of each relist storm that the runner found, largest first. */
export function stormsOf(incidents: readonly Incident[], seen: Counts): Storm[] {
  const found = incidents.filter(({ finding }) => finding.code === 'relist-storm');
  if (found.length === 0) return [];
  const loops = groupBy(loopsOf(seen), ({ resource, first }) => `${safeName(resource)} ${first / 1000}`);
  const listsByClient = new Map(ranked(seen.uses, clientOf, ({ lists }) => lists));
  const storms = found.map(({ facts }) => {
    const relists = facts.filter((fact) => fact.kind === 'relists');
    const own = relists.flatMap(({ resource, during }) => loops.get(`${resource} ${during?.from}`) ?? []);
    return stormOf(
      own,
      listsByClient,
      most(relists, ({ lists, seconds }) => lists / seconds),
    );
  });
  return storms.sort((a, b) => b.lists - a.lists).slice(0, MOST_STORMS);
}

function stormOf(loops: readonly Loop[], listsByClient: Map<string, number>, peakListsPerSecond: number): Storm {
  const { first, last } = spanOf(loops);
  const reads = unique(loops.flatMap((loop) => loop.reads));
  const uses = new Map(loops.flatMap((loop) => loop.uses).map((use) => [clientOf(use), use]));
  const clients = [...uses].map(([client, { sender }]) => ({ ...sender, lists: listsByClient.get(client) ?? 0 }));
  const clientsByAgent = groupBy(clients, ({ userAgent }) => userAgent);
  return {
    resource: safeName(loops[0]?.resource ?? ''),
    start: isoTime(first),
    end: isoTime(last),
    lists: listsOf(reads),
    shortWatches: shortWatchesOf(reads),
    peakListsPerSecond: tenths(peakListsPerSecond),
    userAgents: listsByUserAgent(reads)
      .slice(0, MOST_CLIENTS)
      .map(([agent, lists]) => ({ userAgent: safeName(agent), lists, users: clientsByAgent.get(agent)?.length ?? 0 })),
    clients: clients
      .sort((a, b) => b.lists - a.lists)
      .slice(0, MOST_CLIENTS)
      .map(({ user, userAgent, lists }) => ({ user: safeName(user), userAgent: safeName(userAgent), lists })),
  };
}
