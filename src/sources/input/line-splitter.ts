export const MAX_LINE_BYTES: number = 8 * 2 ** 20;

const LF = 0x0a;
const CR = 0x0d;

/** Takes the text of one file. A buffer is only valid during the call: copy what must be kept. */
export interface FileSink {
  /**
   * One or more whole lines in UTF-8, each ended by `\n` and free of CR.
   * `firstLine` and `lastLine` are their numbers, from 1.
   */
  lines(block: Buffer, firstLine: number, lastLine: number): void;
  /** Where given, a line above the limit arrives here in pieces, the last with its `\n`, and is not skipped. */
  longLine?(piece: Buffer): void;
  /** Awaited between chunks, so that a slow sink holds the reading back. */
  catchUp?(): Promise<void>;
  end?(): void | Promise<void>;
}

/**
 * Cuts chunks of text into blocks of whole lines. Holds at most one line, and none above the limit.
 * Hand-tuned: readline makes a string of each line, takes about eight times as long, and would add a fifth to `explain`.
 */
export class LineSplitter {
  lineCount = 0;
  skippedLines = 0;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private isLong = false;
  private afterReturn = false;

  constructor(
    private readonly sink: FileSink,
    private readonly maxLineBytes: number = MAX_LINE_BYTES,
  ) {}

  write(bytes: Buffer): void {
    const rest = bytes.subarray(this.afterReturn && bytes[0] === LF ? 1 : 0);
    const chunk = rest.includes(CR) ? Buffer.from(rest.toString('latin1').replace(/\r\n?/g, '\n'), 'latin1') : rest;
    if (bytes.length > 0) this.afterReturn = bytes.at(-1) === CR;
    // No line that lies inside a slice of this size can be too long.
    for (let at = 0; at < chunk.length; at += this.maxLineBytes) this.split(chunk.subarray(at, at + this.maxLineBytes));
  }

  async end(): Promise<void> {
    if (this.heldBytes > 0 || this.isLong) this.finishLine(Buffer.from('\n'));
    await this.sink.end?.();
  }

  private split(chunk: Buffer): void {
    const afterLast = chunk.lastIndexOf(LF) + 1;
    let from = 0;
    if (afterLast > 0 && (this.heldBytes > 0 || this.isLong)) {
      from = chunk.indexOf(LF) + 1;
      this.finishLine(chunk.subarray(0, from));
    }
    if (afterLast > from) this.deliver(chunk.subarray(from, afterLast));
    if (afterLast < chunk.length) this.hold(chunk.subarray(afterLast));
  }

  private hold(piece: Buffer): void {
    if (this.isLong || this.heldBytes + piece.length > this.maxLineBytes) {
      this.spill(piece);
    } else {
      this.held.push(Buffer.from(piece));
      this.heldBytes += piece.length;
    }
  }

  private finishLine(rest: Buffer): void {
    if (this.isLong || this.heldBytes + rest.length - 1 > this.maxLineBytes) {
      this.spill(rest);
      this.isLong = false;
      this.lineCount += 1;
      if (!this.sink.longLine) this.skippedLines += 1;
    } else {
      this.deliver(Buffer.concat([...this.release(), rest]));
    }
  }

  private spill(piece: Buffer): void {
    this.isLong = true;
    for (const part of [...this.release(), piece]) this.sink.longLine?.(part);
  }

  private release(): Buffer[] {
    const { held } = this;
    this.held = [];
    this.heldBytes = 0;
    return held;
  }

  private deliver(lines: Buffer): void {
    const firstLine = this.lineCount + 1;
    for (let at = lines.indexOf(LF); at >= 0; at = lines.indexOf(LF, at + 1)) this.lineCount += 1;
    this.sink.lines(lines, firstLine, this.lineCount);
  }
}
