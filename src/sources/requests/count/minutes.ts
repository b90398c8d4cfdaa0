import type { RequestRecord } from '../record.ts';
import { minuteOf } from '../span.ts';
import { isForOneObject } from '../traits.ts';
import { BoundedMap } from './bounded-map.ts';
import { type ClientAccount, clientMinute, type Sender } from './clients.ts';

const MAX_MINUTES = 100_000;
const MAX_CLIENT_TIMES = 8000;

/** All requests that arrived in one minute. Long-running ones count only where they were throttled. */
export interface Minute {
  minute: number;
  requests: number;
  /** Without the wait for a seat. */
  micros: number;
  forOneObject: number;
  /** Reads of one object, and their time. */
  gets: number;
  getMicros: number;
  throttled: number;
}

/** One client's part of a minute's `requests` and `micros`. */
export interface ClientTime {
  minute: number;
  sender: Sender;
  requests: number;
  micros: number;
}

export interface MinutesSeen {
  minutes: Minute[];
  /** In a long log, only the largest. */
  clientTimes: ClientTime[];
}

/** The server's work, minute by minute and client by client. */
export class Minutes {
  private readonly minutes = new BoundedMap<Minute, number>(MAX_MINUTES, ({ requests }) => requests);
  private readonly clientTimes = new BoundedMap<ClientTime, number>(MAX_CLIENT_TIMES, ({ micros }) => micros);

  get hasDroppedHeavy(): boolean {
    return this.minutes.hasDropped;
  }

  /** For the last stage of a request that is not long-running. */
  ended(record: RequestRecord, client: ClientAccount): void {
    const { sender } = client;
    const { verb, resource, subresource, shares } = record;
    const micros = Math.max(0, (record.micros ?? 0) - (shares?.queue ?? 0));
    const total = this.at(record);
    const { minute } = total;
    const own = this.clientTimes.at(clientMinute(client, minute), () => ({ minute, sender, requests: 0, micros: 0 }));
    own.requests += 1;
    own.micros += micros;
    total.requests += 1;
    total.micros += micros;
    if (resource && isForOneObject(verb)) total.forOneObject += 1;
    if (verb !== 'get' || !resource || subresource) return;
    total.gets += 1;
    total.getMicros += micros;
  }

  throttled(record: RequestRecord): void {
    this.at(record).throttled += 1;
  }

  finish(): MinutesSeen {
    return { minutes: this.minutes.sorted(), clientTimes: this.clientTimes.sorted() };
  }

  private at({ receivedAt }: RequestRecord): Minute {
    const minute = minuteOf(receivedAt);
    return this.minutes.at(minute, () => ({
      minute,
      requests: 0,
      micros: 0,
      forOneObject: 0,
      gets: 0,
      getMicros: 0,
      throttled: 0,
    }));
  }
}
