import { quoteBriefly } from '../../../text/quote.ts';
import { detach } from '../rules/names.ts';

const MOST = 210;
const GAP = ' … ';

// A token that was wrapped has lost the start by which it is recognised.
const TOKEN_PIECE = /(?<![\w+-])(?=[\w+-]{0,80}[a-z])(?=[\w+-]{0,80}[A-Z])(?=(?:[A-Za-z_+-]{0,40}\d){3})[\w+-]{24,}/g;
const QUOTED_URL = /"http[^"]{0,2000}"/g;
// A login, a path or a query may hold a secret of any shape.
const URL = /(https?:\/\/)(?:[^\s"]{0,512}@)?([^\s"/?]{1,260})([/?][^\s"]*?(?=:?(?:[\s"]|$)))?/g;
const STRUCTURE = /\{[^{}]*\}/g;

/** A match, made fit to quote. The rest of its line is no evidence and may hold anything, so none of it is shown. */
export function excerpt(matched: string): string {
  const shortened = matched
    .replace(QUOTED_URL, (url) => url.replaceAll(' ', ''))
    .replace(URL, (_url, scheme, host, path) => `${scheme}${host}${path ? '/…' : ''}`)
    .replace(STRUCTURE, '{…}');
  const text = withoutSyntax(quoteBriefly(shortened, 8192).replace(TOKEN_PIECE, '[redacted]'));
  // A long match says who at its start and why at its end.
  const half = Math.floor((MOST - GAP.length) / 2);
  return detach(text.length <= MOST ? text : text.slice(0, half) + GAP + text.slice(-half));
}

/** A match may begin or end inside a field of a structured line. Its pieces of JSON and half quotes read as scraps. */
function withoutSyntax(matched: string): string {
  const text = matched
    .replace(/","(?:expected-duration|prefix)":"[^"]{0,40}(?=")/g, '')
    .replace(/" err(?:or)?="\[?|","err(?:or)?":"\[?/g, ': ')
    .replace(/ ?","([\w-]{1,40})":"/g, ', $1: ');
  if (text.split('"').length % 2 === 1) return text;
  return /^[^"]{0,200}\w" /.test(text) ? `"${text}` : `${text}"`;
}
