import { API_CALLS, anyOf, regex, type Wording } from '../../../troubles/wording.ts';

const STORM =
  /thundering herd|storm|stampede|all at once|at the same time|(?:restart|reconnect)(?:s|ed|ing)? together|f[ae]lls? over|overwhelm|overloads/;

/** Someone's account of an outage, with the error quoted once. */
export const DESCRIBED_STORM: Wording = {
  trouble: 'storm-described',
  pattern: regex`(?:too old resource version|resource version too old|410 Gone)(?=.{0,300}(?:re-?list|list(?:s|ing)? (?:again|everything|all)|full list))(?:(?<=${STORM}.{0,400})|(?=.{0,400}${STORM}))`,
  says: 'the text describes many that list again at once',
  confidence: 'guess',
  caveat: 'a description gives no rate.',
};

const RELISTS: Wording[] = [
  {
    trouble: 'watch-expired',
    pattern:
      /410 Gone|Exception: \(410\)|code: 410|status: 410|HTTP 410|HTTP_GONE|Error: Gone|ResourceVersion and Watch connection expired/i,
    during: API_CALLS,
    says: 'their resource versions expire again and again',
  },
  {
    trouble: 'listed-again',
    // A kubelet starts one reflector for each ConfigMap and Secret, named `object-"namespace"/"name"`. The API server
    // fills several caches of one resource as it starts.
    pattern:
      /(?:Listing and watching|very short watch|Reflector ListAndWatch(?!.{0,600}error:(?!<nil)))(?<!object-".{0,300})(?!.{0,300}(?:object-"|storage\/cacher))/i,
    says: 'the same resource is listed many times a minute',
    confidence: 'likely',
  },
];

const RESET = 'the connection is reset';
const CLOSED = 'the connection is closed in mid-response';
const STREAM_RESET = 'the HTTP/2 stream is reset';

const SILENT = {
  trouble: 'watch-silent',
  says: 'the connection goes silent',
  confidence: 'likely',
  caveat: 'A ping or a read went unanswered, so a dead path is likelier than an idle timeout.',
} as const;

const CUTS: Wording[] = [
  // A connection that was never made was not cut, nor one that either side ended on purpose. gRPC is not the Kubernetes API.
  {
    trouble: 'unrelated',
    pattern: /TLS handshake|NO_ERROR|; CANCEL|Client\.Timeout|rpc error|gRPC stream|EOF while (?:looking|parsing)/i,
  },
  {
    trouble: 'watch-broken',
    pattern: /upstream timed out/i,
    during: ['watch'],
    says: "nginx's proxy_read_timeout expires",
  },
  {
    trouble: 'watch-reset',
    pattern: /connection reset|ECONNRESET|os error 104|Errno 104|forcibly closed by the remote host|WinError 10054/i,
    during: ['watch'],
    says: RESET,
  },
  {
    trouble: 'watch-closed',
    pattern: anyOf(
      // Go, and proxies
      /unexpected EOF|error: EOF|ended with: EOF|watch stream: EOF|broken pipe\b|upstream prematurely closed/,
      // Python
      /InvalidChunkLength|invalid literal for int\(\) with base 16|IncompleteRead|RemoteDisconnected|ChunkedEncodingError|incomplete chunked read/,
      /EOF occurred in violation of protocol|ServerDisconnectedError|payload is not completed|TransferEncodingError/,
      // Java and .NET
      /EOFException|unexpected end of stream|Connection was closed|closed unexpectedly|ended prematurely|read past the end of the stream/,
      // Node
      /premature close|socket hang up|Error: aborted|other side closed|TypeError: terminated/,
      // Rust
      /error reading a body from connection|without sending TLS close_notify|end of file before message length|connection closed before message completed|IncompleteMessage/,
      // Ruby, and WebSockets
      /EOFError|end of file reached|socket: Could not parse data|close 1006|code: 1006|Connection to remote host was lost/,
    ),
    during: ['watch'],
    says: CLOSED,
  },
  {
    trouble: 'stream-reset',
    pattern: /stream error: stream ID|stream was reset|RST_STREAM|HTTP\/2 server reset the stream/i,
    during: ['watch'],
    says: STREAM_RESET,
  },
  {
    ...SILENT,
    pattern: /client connection lost|connection timed out|i\/o timeout|t receive pong|ETIMEDOUT|Errno 110/i,
    during: ['watch'],
  },
  {
    trouble: 'watch-broken',
    pattern:
      /(?:Watch connection error received|watch closed before UntilWithoutRetry timeout|Exception encountered parsing \w{1,12} watch event)(?!.{0,400}(?:Gone|refused|failed to connect|certificate))/i,
    says: 'they end before their time',
    confidence: 'likely',
  },
  {
    trouble: 'watch-ended',
    pattern:
      /(?:Watch close|watch ended|watch (?:channel|stream|connection) closed|watch stream ended|watch disconnected|Watch has been closed|Read timeout retry list and watch)(?!.{0,300}(?:expired|Gone|timeout_?seconds))/i,
    during: ['watch'],
    says: 'they end without an error, but too early',
    confidence: 'likely',
    caveat: "A watch timeout in the client's own settings would look the same.",
  },
];

/** kubectl's own error, and not one of the program whose log it follows. */
const KUBECTL_ERROR = /(?<!(?:syntax|pars(?:e|ing)|decod(?:e|ing)|json|yaml|read|io|fatal) )error: /;

const KUBECTL: Wording[] = [
  {
    trouble: 'watch-reset',
    pattern: regex`${KUBECTL_ERROR}read tcp \S{8,100}443: read: connection reset`,
    during: ['kubectl-stream'],
    says: RESET,
  },
  {
    trouble: 'watch-closed',
    pattern: regex`${KUBECTL_ERROR}unexpected EOF|error: EOF`,
    during: ['kubectl-stream'],
    says: CLOSED,
  },
  {
    trouble: 'stream-reset',
    pattern: regex`${KUBECTL_ERROR}stream error: stream ID`,
    during: ['kubectl-stream'],
    says: STREAM_RESET,
  },
  { ...SILENT, pattern: regex`${KUBECTL_ERROR}http2: client connection lost`, during: ['kubectl-stream'] },
  {
    trouble: 'watch-closed',
    pattern:
      /(?:from error stream|next reader|Copying std\w{2,3} failed).{0,100}?(?:close 1006|EOF|connection reset|broken pipe)/,
    says: CLOSED,
  },
];

export const WATCH_RULES: readonly Wording[] = [...RELISTS, ...CUTS, ...KUBECTL];
