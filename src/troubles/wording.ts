import type { Names, Trouble } from './troubles.ts';

/** Requests to the API server: of some sort that matters to an error's meaning, or else just `api`. */
export const API_CALLS = ['api', 'watch', 'list', 'creation', 'lease'] as const;

/** With those of the API server and of other Kubernetes programs. */
export const CLUSTER_CALLS = [...API_CALLS, 'kubelet', 'service', 'etcd', 'kubernetes'] as const;

/** All but the calls that are known to go to something outside Kubernetes. */
export const NOT_FOREIGN = [...CLUSTER_CALLS, 'unknown'] as const;

/** What the program was doing. A reset means one thing on a watch, and another on a connection to a database. */
export type Call = (typeof NOT_FOREIGN)[number] | 'kubectl-stream' | 'foreign';

/** One way in which a trouble is put into words. */
export interface Wording {
  trouble: Trouble;
  /** Named groups capture what the text names, and a `duration`. */
  pattern: RegExp;
  /** What it means, as a clause. */
  says?: string;
  /** The calls in which the words have this meaning. By default, all. */
  during?: readonly Call[];
  /** For words that other troubles share. The caveat says which. */
  confidence?: 'likely' | 'guess';
  caveat?: string;
}

export interface Match {
  wording: Wording;
  groups: Names & { duration?: string; failedOpen?: string; bytes?: string };
  /** Where in the text it lies. */
  start: number;
  end: number;
}

/** The first of the wordings that a text has. `callOf` is asked only where the answer matters. */
export function firstMatch(wordings: readonly Wording[], text: string, callOf: () => Call): Match | undefined {
  for (const wording of wordings) {
    const found = wording.pattern.exec(text);
    if (!found || (wording.during && !wording.during.includes(callOf()))) continue;
    return { wording, groups: found.groups ?? {}, start: found.index, end: found.index + found[0].length };
  }
  return undefined;
}

/** A regular expression that embeds others. It ignores case. */
export function regex(text: TemplateStringsArray, ...parts: readonly RegExp[]): RegExp {
  return new RegExp(String.raw(text, ...parts.map(({ source }) => `(?:${source})`)), 'i');
}

/** A long list of alternatives, written over several lines. It ignores case. */
export function anyOf(...patterns: readonly RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

export const DURATION: RegExp = /(?<duration>(?:\d{1,3}h)?(?:\d{1,3}m(?=\d))?\d{1,9}(?:\.\d{1,9})?m?s)/;
export const DNS_NAME: RegExp = /[a-z\d][a-z\d.-]{0,252}/;
export const DNS_LABEL: RegExp = /[a-z\d][a-z\d-]{0,62}/;
/** With or without a port. */
export const ADDRESS: RegExp = /[\w.:[\]-]{1,260}/;
