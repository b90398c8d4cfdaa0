/** Reading waits while more blocks than this are being parsed, or wait for their turn. */
const MAX_BLOCKS_AHEAD = 32;

/** Delivers results in the order in which they were asked for, whichever is ready first. */
export class Turns {
  private readonly turns: Promise<void>[] = [];

  add<Value>(value: Promise<Value> | Value, deliver: (value: Value) => void): void {
    const turn = Promise.all([value, this.turns.at(-1)]).then(([ready]) => deliver(ready as Value));
    // A failure is thrown where its turn is awaited.
    turn.catch(() => undefined);
    this.turns.push(turn);
  }

  async untilFew(): Promise<void> {
    while (this.turns.length > MAX_BLOCKS_AHEAD) await this.turns.shift();
  }

  async untilNone(): Promise<void> {
    await this.turns.at(-1);
  }
}
