import { redact } from '../../../text/redact.ts';
import { API_CALLS } from '../../../troubles/wording.ts';
import type { Page } from '../read/pages.ts';
import { callOf } from '../rules/calls.ts';
import { detach } from '../rules/names.ts';
import type { Quote } from './tally.ts';

/** They are shown only where no cause is found, so they must not slow the reading of a large log. */
const MAX_BYTES = 2e6;
const MAX_ERRORS = 1000;
const SHOWN = 3;
const REACH = 400;
const MOST_WORDS = 32;

const ERROR_START =
  /\b(?:[Ee]rror from server|[Ff]ailed|[Ff]ailure|[Uu]nable to|[Cc]ould(?:n't| not)|[Cc]annot|[Ee]rror(?= [a-z]{2,20} )|[Ee]rror(?=: )|[A-Z]\w{0,40}(?:Exception|Error)(?=:))/;
const MENTIONS_API = /\*v\d\w{0,8}\.[A-Z]|api ?server|\.k8s\.io|in API group|no matches for kind/;
/** Where a message ends and the fields or objects that follow it begin. */
const FIELDS = /\{|(?<!\S)\S*=|", ?"|\\n/;
/** The API server prints such an error as a Go value, with its text in quotes. */
const NOT_A_STATUS = / that is not an metav1\.Status: [^"]{0,100}"([^"\\]*).*/;
const PLAIN_WORD =
  /^\(?(?:[A-Z]?[a-z'-]{1,20}|(?:[A-Z][a-z]{2,16}){2,4}|[A-Z]{2,4}|i\/o|\*v\d\w{0,8}\.[A-Za-z]{2,50}|[45]\d\d)\)?[:,;.]?$/;

/** One wording of an error, at its first line. */
type ApiError = Quote & { count: number };

/** Counts the errors that mention the Kubernetes API by their wording, whether or not a rule knows them. */
export class ApiErrors {
  private readonly byWording = new Map<string, ApiError>();
  private bytes = 0;
  private errors = 0;

  scan(file: string, page: Page): void {
    if (this.bytes > MAX_BYTES) return;
    const own = page.bytes.subarray(page.place.from, page.place.to);
    this.bytes += own.length;
    const firstLine = page.lineAt(page.place.from);
    for (const [index, line] of own.toString().split('\n').entries()) {
      const start = this.errors < MAX_ERRORS ? line.search(ERROR_START) : -1;
      if (start < 0) continue;
      const around = line.slice(Math.max(0, start - REACH), start + REACH);
      if (!MENTIONS_API.test(around) && !(API_CALLS as readonly string[]).includes(callOf(around))) continue;
      this.errors += 1;
      const text = wordingOf(line.slice(start, start + REACH));
      const error = this.byWording.get(text) ?? { file, line: firstLine + index, text, count: 0 };
      error.count += 1;
      this.byWording.set(text, error);
    }
  }

  commonest(): ApiError[] {
    return [...this.byWording.values()].sort((a, b) => b.count - a.count).slice(0, SHOWN);
  }
}

/** Only the plain words. Names, numbers and quoted values differ from one line to the next, and may be secret. */
function wordingOf(error: string): string {
  const [message = ''] = error
    .replace(NOT_A_STATUS, ': $1')
    .replace(/\\?" err(?:or)?=\\?"|"\s*[,\t]\s*\{?"err(?:or)?": ?"/, ': ')
    .split(FIELDS);
  const words = redact(message)
    .replace(/\\?"[^"]*"/g, '…')
    .trim()
    .split(/\s+/)
    .slice(0, MOST_WORDS);
  const plain = words.map((word) => word.replace(/\\?"$/, '')).map((word) => (PLAIN_WORD.test(word) ? word : '…'));
  return detach(plain.filter((word, index) => word !== '…' || plain[index - 1] !== '…').join(' '));
}
