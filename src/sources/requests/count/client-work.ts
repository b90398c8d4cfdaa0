import { copyOfName, type RequestRecord } from '../record.ts';
import { extend, minuteOf, type Span } from '../span.ts';
import { targetOf } from '../traits.ts';
import { BoundedMap } from './bounded-map.ts';
import { type ClientAccount, clientMinute, type Sender } from './clients.ts';

const MAX_ROWS = 8000;
/** Of each row. A kind that outweighs an eighth of the row is sure to stay among them. */
const MAX_KINDS = 8;
/** A request weighs as much as this much time, so that many quick ones count too. */
const REQUEST_MICROS = 1000;
/** How authorization words a 403. Admission, which refuses what exceeds a quota, has other words. */
const NOT_ALLOWED = / cannot \w+ /;

interface RequestKind {
  verb: string;
  /** Or the path, where there is no resource. */
  resource: string;
  subresource: string;
  weight: number;
}

/** Some of one client's requests in one minute. */
export interface ClientWork extends Span {
  minute: number;
  sender: Sender;
  requests: number;
  /** Without the wait for a seat. */
  micros: number;
  kinds: RequestKind[];
}

function countKind(kinds: RequestKind[], record: RequestRecord, weight: number): void {
  const { verb, subresource } = record;
  const resource = record.resource || targetOf(record);
  let lightest: RequestKind | undefined;
  for (const kind of kinds) {
    if (kind.resource === resource && kind.verb === verb && kind.subresource === subresource) {
      kind.weight += weight;
      return;
    }
    if (!lightest || kind.weight < lightest.weight) lightest = kind;
  }
  const names = { verb, resource: copyOfName(resource), subresource };
  // The newcomer takes over the lightest one's weight, which may have been its own.
  if (lightest && kinds.length >= MAX_KINDS) Object.assign(lightest, names, { weight: lightest.weight + weight });
  else kinds.push({ ...names, weight });
}

/** What clients asked for, minute by minute. */
export class WorkByClient {
  private readonly rows = new BoundedMap<ClientWork, number>(
    MAX_ROWS,
    ({ micros, requests }) => micros + requests * REQUEST_MICROS,
  );

  add(record: RequestRecord, client: ClientAccount, micros: number): void {
    const { receivedAt } = record;
    const minute = minuteOf(receivedAt);
    const row = this.rows.at(clientMinute(client, minute), () => ({
      minute,
      sender: client.sender,
      requests: 0,
      micros: 0,
      first: receivedAt,
      last: receivedAt,
      kinds: [],
    }));
    extend(row, receivedAt);
    row.requests += 1;
    row.micros += micros;
    countKind(row.kinds, record, micros + REQUEST_MICROS);
  }

  /** Each row keeps only its heaviest kind. */
  finish(): ClientWork[] {
    const name = ({ verb, resource, subresource }: RequestKind): string => `${verb} ${resource}/${subresource}`;
    for (const row of this.rows.rows.values())
      row.kinds = row.kinds.sort((a, b) => b.weight - a.weight || (name(a) < name(b) ? -1 : 1)).slice(0, 1);
    return this.rows.sorted();
  }
}

export function isForbidden({ code, message }: RequestRecord): boolean {
  return code === 403 && (!message || NOT_ALLOWED.test(message));
}
