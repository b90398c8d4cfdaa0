import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from './lab.ts';

const MOST_UNDER_WAY = 40;

export interface Traffic {
  /** Lets the requests under way end, and sends no more. */
  stop(): Promise<void>;
}

/** Does something at a steady rate, whether or not it fails. It stops by itself after `seconds`. */
export function repeat(
  lab: Lab,
  perSecond: number,
  action: (round: number) => Promise<unknown>,
  seconds: number = 90,
): Traffic {
  const underWay = new Set<Promise<unknown>>();
  const startedAt = performance.now();
  let stopped = false;
  const sending = (async () => {
    for (let round = 0; !stopped && round < perSecond * seconds; round += 1) {
      if (underWay.size < MOST_UNDER_WAY) {
        const request: Promise<unknown> = action(round)
          .catch(() => undefined)
          .finally(() => underWay.delete(request));
        underWay.add(request);
      }
      await sleep(Math.max(0, startedAt + (1000 * (round + 1)) / perSecond - performance.now()));
    }
  })();
  const halt = (): void => {
    stopped = true;
  };
  lab.own({ stop: halt });
  return {
    async stop() {
      halt();
      await sending;
      await Promise.all(underWay);
    },
  };
}

/** Like `repeat`, but each round waits for the one before, as a controller's do. Writes that cross would conflict. */
export function repeatInTurn(...[lab, perSecond, action, seconds]: Parameters<typeof repeat>): Traffic {
  let last: Promise<unknown> = Promise.resolve();
  const enqueue = (round: number): Promise<unknown> => {
    last = last.catch(() => undefined).then(() => action(round));
    return last;
  };
  return repeat(lab, perSecond, enqueue, seconds);
}

/** Measures while the traffic runs, and stops it afterwards. */
export async function during<Result>(traffic: readonly Traffic[], measure: () => Promise<Result>): Promise<Result> {
  try {
    return await measure();
  } finally {
    await Promise.all(traffic.map((one) => one.stop()));
  }
}

/** A time as a Lease holds it. */
export const microTime = (ms: number = Date.now()): string => new Date(ms).toISOString().replace('Z', '000Z');
