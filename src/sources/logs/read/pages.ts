import type { FileSink } from '../../input/line-splitter.ts';

export const PAGE_BYTES: number = 1024 * 1024;
/** Pages overlap by this much on each side, so that an entry always has its surroundings. */
export const MARGIN_BYTES: number = 16 * 1024;
const PASTE_BYTES = 128 * 1024;
const LF = 0x0a;

/** Where a page lies in its file. */
export interface PagePlace {
  /** Its own entries begin between these places. The rest is margin. */
  from: number;
  to: number;
  /** It is the whole of a small file. */
  isPaste: boolean;
  firstLine: number;
}

/** Whole lines of one file. Valid until the next page is made. */
export class Page {
  private countedUpTo = 0;
  private line: number;

  constructor(
    readonly bytes: Buffer,
    readonly place: PagePlace,
  ) {
    this.line = place.firstLine;
  }

  /** The number of the line that begins at a place. It is quickest in rising order. */
  lineAt(start: number): number {
    if (start < this.countedUpTo) {
      this.countedUpTo = 0;
      this.line = this.place.firstLine;
    }
    for (; this.countedUpTo < start; this.line += 1) this.countedUpTo = this.bytes.indexOf(LF, this.countedUpTo) + 1;
    return this.line;
  }
}

/** Gathers a file's lines into pages, however they arrive. */
export function inPages(read: (page: Page) => void): FileSink {
  let buffer = Buffer.alloc(0);
  let filled = 0;
  let from = 0;
  let firstLine = 1;
  let nextLine = 1;

  function append(bytes: Buffer): void {
    if (filled + bytes.length > buffer.length)
      buffer = Buffer.concat([buffer.subarray(0, filled)], 2 * filled + bytes.length);
    filled += bytes.copy(buffer, filled);
  }

  function turnPage(): void {
    const bytes = buffer.subarray(0, filled);
    const to = bytes.indexOf(LF, filled - MARGIN_BYTES) + 1;
    read(new Page(bytes, { from, to, isPaste: false, firstLine }));
    const keptFrom = bytes.indexOf(LF, to - MARGIN_BYTES) + 1;
    firstLine = nextLine;
    for (let at = keptFrom; at < filled; at = bytes.indexOf(LF, at) + 1) firstLine -= 1;
    from = to - keptFrom;
    filled = buffer.copy(buffer, 0, keptFrom, filled);
  }

  return {
    lines(block, line, lastLine) {
      // An empty line holds the place of each that was skipped.
      if (line > nextLine) append(Buffer.alloc(line - nextLine, '\n'));
      append(block);
      nextLine = lastLine + 1;
      if (filled >= PAGE_BYTES) turnPage();
    },
    end() {
      const isPaste = firstLine === 1 && filled <= PASTE_BYTES;
      if (filled > from) read(new Page(buffer.subarray(0, filled), { from, to: filled, isPaste, firstLine }));
    },
  };
}
