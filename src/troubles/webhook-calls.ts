import { DNS_NAME, regex, type Wording } from './wording.ts';

/** Why the API server's call to a webhook failed. */
export interface CallError {
  /** `timed-out` only where the webhook was connected to. A connection that times out is `unreachable`. */
  outcome: 'timed-out' | 'unreachable';
  /** A clause about the webhook. */
  reason?: string;
}

const unreachable = (reason: string, pattern: RegExp) => ({ outcome: 'unreachable', reason, pattern }) as const;

/** The first that matches counts, so a failure to connect comes before the timeout that it ends in. */
const CALL_ERRORS: readonly (CallError & { pattern: RegExp })[] = [
  unreachable('its Service has no ready endpoint', /no (?:ready )?endpoints available|endpoints "[\w.-]{1,63}" not/),
  unreachable('its Service does not exist as configured', /service "[\w.-]{1,63}" not found|no service port/),
  unreachable(
    "the API server's tunnel or proxy to it fails",
    /No agent available|No SSH tunnels|tunnel closed|proxy error|error dialing backend|proxyconnect/,
  ),
  unreachable('its certificate has expired', /x509: certificate has expired/),
  unreachable('its certificate is not trusted', /x509|tls: failed to verify|unable to load root certificates/),
  unreachable('its TLS setup is wrong', /tls:|bad certificate|HTTP response to HTTPS/),
  unreachable('it refuses connections', /connection refused/),
  unreachable('its name does not resolve', /no such host|server misbehaving|dial tcp: lookup/),
  unreachable(
    'no connection can be made, as when a firewall blocks it',
    /dial tcp|while waiting for connection|TLS handshake timeout|no route to host|connect failed|network is unreachable|Address is not allowed/,
  ),
  {
    outcome: 'timed-out',
    pattern:
      /deadline exceeded|context cancell?ed|Client\.Timeout|request canceled|timeout awaiting response|i\/o timeout|did not complete within|unable to return a response in the time|timed out waiting/,
  },
  unreachable('it drops the connection', /\bEOF\b|connection (?:reset|lost)|broken pipe|stream error|GOAWAY/),
  unreachable(
    'it answers with an HTTP error',
    /could not find the requested resource|currently unable to handle|the server rejected|Service Unavailable|Bad Gateway|Forbidden|too many requests|an error on the server/,
  ),
];

// The API server logs the error by itself, from its dispatcher, only where it lets the request through.
const FAILED_OPEN = regex`(?<failedOpen>failing open ${DNS_NAME}: |(?<=dispatcher\.go:\d{1,4}\] (?:"Unhandled Error" err=")?))`;
const ADMISSION = regex`(?:failed calling webhook|failed calling admission webhook) "(?<webhook>[^" ]{1,253})"`;
const CONVERSION = regex`conversion webhook for (?:(?<definition>${DNS_NAME}/v\d\w{0,8}, Kind=\w{1,63}) (?:failed|returned)|(?=&\{))`;

/** The catalogue's rows for admission and conversion webhooks: each way to fail, after the words that name the call. */
export const WEBHOOK_WORDINGS: readonly Wording[] = [
  ...CALL_ERRORS.map(
    ({ outcome, reason, pattern }): Wording => ({
      trouble: outcome === 'timed-out' ? 'webhook-timeout' : 'webhook-unreachable',
      pattern: regex`(?:${FAILED_OPEN}|)${ADMISSION}.{0,500}?${pattern}`,
      says: reason,
    }),
  ),
  {
    trouble: 'webhook-unreachable',
    pattern: regex`${ADMISSION}: failed to call webhook: Post`,
    says: 'its calls fail',
    confidence: 'guess',
    caveat: 'the reason, at the end of the message, is missing or unknown.',
  },
  ...CALL_ERRORS.map(
    ({ reason = 'calls to it time out', pattern }): Wording => ({
      trouble: 'conversion-failed',
      pattern: regex`${CONVERSION}.{0,500}?${pattern}`,
      says: reason,
    }),
  ),
  { trouble: 'conversion-failed', pattern: CONVERSION, says: 'it fails to convert objects' },
];

const FAILED_CALL = regex`${ADMISSION}: (?:failed to call webhook: )?(?<error>[^]{0,2000})`;

/** The webhook that a status message blames, and the error without the URL, which may hold a token. */
export function failedCallIn(message: string): { webhook: string; error: string } | undefined {
  const { webhook, error = '' } = FAILED_CALL.exec(message)?.groups ?? {};
  return webhook ? { webhook, error: error.replace(/Post "?https:\S+: /g, '') } : undefined;
}

/** For an error that is known to come from a call to a webhook. */
export function classifyCallError(error: string): CallError {
  const known = CALL_ERRORS.find(({ pattern }) => pattern.test(error));
  return { outcome: known?.outcome ?? 'unreachable', reason: known?.reason };
}
