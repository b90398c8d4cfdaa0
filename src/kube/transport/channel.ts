import { once } from 'node:events';
import { Agent, type IncomingHttpHeaders, type IncomingMessage, request } from 'node:http';
import { connect, constants } from 'node:http2';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { RequestHeaders } from '../config/credentials.ts';
import type { Wire } from './dial.ts';

// Short enough to outlast any balancer's idle timeout while a slow request or a pause is timed.
const PING_INTERVAL_MS = 1000;
/** After this many in a row, the path has lost the connection without saying so. */
const MAX_UNANSWERED_PINGS = 4;
const WINDOW_BYTES = 8 * 1024 * 1024;

interface Outgoing {
  method: string;
  path: string;
  headers: RequestHeaders;
  body: string | undefined;
  signal: AbortSignal;
}

export interface Incoming {
  status: number;
  headers: IncomingHttpHeaders;
  /** Throws where the reply is cut short. */
  body: AsyncIterable<Buffer>;
}

/** One open connection that carries requests: one at a time on HTTP/1.1, many on HTTP/2. */
export interface Channel {
  readonly id: number;
  readonly multiplexed: boolean;
  readonly usable: boolean;
  /** The peer's limit of HTTP/2 streams, once it has said. */
  readonly streamLimit: number | null;
  send(outgoing: Outgoing): Promise<Incoming>;
  close(): void;
}

let lastChannelId = 0;

export function openChannel({ socket, protocol }: Wire, authority: string): Channel {
  lastChannelId += 1;
  return (protocol === 'h2' ? http2Channel : http1Channel)(lastChannelId, socket, authority);
}

function http1Channel(id: number, socket: Socket, host: string): Channel {
  const agent = Object.assign(new Agent({ keepAlive: true, maxSockets: 1 }), { createConnection: () => socket });
  return {
    id,
    multiplexed: false,
    streamLimit: null,
    get usable() {
      return !socket.destroyed && socket.writable && !socket.readableEnded;
    },
    async send({ method, path, headers, body, signal }) {
      const length = body === undefined ? {} : { 'content-length': Buffer.byteLength(body) };
      const sent = request({ agent, method, path, signal, headers: { host, ...headers, ...length } });
      sent.on('error', () => undefined).end(body === undefined ? undefined : Buffer.from(body));
      const [reply] = (await once(sent, 'response', { signal })) as [IncomingMessage];
      return { status: reply.statusCode ?? 0, headers: reply.headers, body: reply };
    },
    close() {
      agent.destroy();
      socket.destroy();
    },
  };
}

function http2Channel(id: number, socket: Socket, authority: string): Channel {
  const settings = { initialWindowSize: WINDOW_BYTES };
  const session = connect(`https://${authority}`, { createConnection: () => socket, settings });
  let streamLimit: number | null = null;
  let unansweredPings = 0;
  const isUsable = (): boolean =>
    !session.closed && !session.destroyed && !socket.destroyed && unansweredPings < MAX_UNANSWERED_PINGS;
  const pinger = setInterval(() => {
    if (!isUsable()) return;
    unansweredPings += 1;
    session.ping((error) => {
      if (!error) unansweredPings = 0;
    });
  }, PING_INTERVAL_MS).unref();
  session.on('connect', () => isUsable() && session.setLocalWindowSize(WINDOW_BYTES));
  session.on('remoteSettings', ({ maxConcurrentStreams }) => {
    streamLimit = maxConcurrentStreams ?? null;
  });
  session.on('error', () => undefined).on('close', () => clearInterval(pinger));
  return {
    id,
    multiplexed: true,
    get streamLimit() {
      return streamLimit;
    },
    get usable() {
      return isUsable();
    },
    async send({ method, path, headers, body, signal }) {
      const head = { ':method': method, ':path': path, ':authority': authority, ...headers };
      const stream = session.request(head, { signal, endStream: body === undefined });
      if (body !== undefined) stream.end(body);
      const reply = await new Promise<IncomingHttpHeaders>((resolve, reject) => {
        stream.on('response', resolve).on('error', reject);
        stream.on('close', () => reject(cutShort()));
      });
      return { status: Number(reply[':status']), headers: reply, body: wholeBody(stream) };
    },
    close() {
      session.destroy();
      socket.destroy();
    },
  };
}

// Node shows a connection lost in mid-reply as an ordinary end, with a reset code.
async function* wholeBody(stream: Readable & { rstCode?: number }): AsyncIterable<Buffer> {
  yield* stream;
  if (stream.rstCode && stream.rstCode !== constants.NGHTTP2_NO_ERROR) throw cutShort();
}

function cutShort(): Error {
  return Object.assign(new Error('the stream was closed early'), { code: 'ECONNRESET' });
}
