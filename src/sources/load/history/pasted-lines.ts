const NAME = '[a-zA-Z_:][\\w:]*';
const NUMBER = '[-+]?(?:[\\d.]+(?:e[-+]?\\d+)?|Inf|NaN)';
const WHOLE_SAMPLE = new RegExp(`^${NAME}(?:\\{.*\\} ?| )${NUMBER}(?: \\d+)?$`);
const LABELLED_START = new RegExp(`^${NAME}\\{`);
const SAMPLE_START = new RegExp(`^${NAME}(?:\\{| ${NUMBER}| ?-?$)`);
const BARE_NAME = new RegExp(`^${NAME}$`);
/** What a wrap can leave of a number. No line of its own looks like this. */
const NUMBER_END = /^(?:[\d.]*(?:e[-+]?\d*)?|[-+]\d+)$/;
const LONGEST_SAMPLE = 100_000;

/**
 * Mends the lines of metrics that were copied from a terminal or a ticket, where they may have been indented, or
 * wrapped anywhere, even inside a number. Comments, prompts and other prose are left out.
 */
export class PastedLines {
  /** The first line that begins a series and never gives its value. */
  brokenLine: number | undefined;
  /** A server begins with a comment. Where series come before the first, the beginning was lost. */
  lacksBeginning = false;
  private hasComments = false;
  private hasSeries = false;
  /** The series that the next line may go on with. */
  private pending = '';
  private pendingLine = 0;
  private width = 0;
  private whole: string[] = [];

  /** Gives the series that are now known to be whole, one to a line. */
  add(block: string, firstLine: number): string {
    for (const [index, line] of block.split('\n').entries()) this.addLine(line.trim(), firstLine + index);
    return this.release();
  }

  end(): string {
    this.finishPending();
    return this.release();
  }

  private addLine(line: string, number: number): void {
    if (line === '') return;
    this.width = Math.max(this.width, line.length);
    if (this.continuesPending(line)) {
      const lostSpace = BARE_NAME.test(this.pending) && NUMBER_END.test(line) && line !== 'e';
      this.pending += lostSpace ? ` ${line}` : line;
      return;
    }
    this.finishPending();
    if (/^# (?:HELP|TYPE) /.test(line)) {
      this.lacksBeginning ||= this.hasSeries && !this.hasComments;
      this.hasComments = true;
    } else if (SAMPLE_START.test(line)) {
      this.pending = line;
      this.pendingLine = number;
    }
  }

  private continuesPending(line: string): boolean {
    const { pending } = this;
    if (pending === '' || pending.length > LONGEST_SAMPLE || line.startsWith('#')) return false;
    if (NUMBER_END.test(line)) return true;
    // A word that is shorter than the lines is the end of a wrapped comment.
    if (BARE_NAME.test(pending)) return pending.length >= this.width;
    return !LABELLED_START.test(line) && pending.includes('{') && !WHOLE_SAMPLE.test(pending);
  }

  private finishPending(): void {
    if (WHOLE_SAMPLE.test(this.pending)) {
      this.whole.push(this.pending);
      this.hasSeries = true;
    } else if (/^[\w:]+\{\w*(?:="|$)/.test(this.pending)) {
      this.brokenLine ??= this.pendingLine;
    }
    this.pending = '';
  }

  private release(): string {
    return this.whole.splice(0).join('\n');
  }
}
