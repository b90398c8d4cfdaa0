import { once } from 'node:events';
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

// biome-ignore lint/suspicious/noExplicitAny: tests reach into arbitrary API objects
export type AnyObject = any;

export interface ApiReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

/** A plain client for staging and inspecting the lab. It shares no code with the product. */
export class Api {
  private readonly agent: Agent;

  constructor(
    readonly url: string,
    ca: string,
    private readonly token: string,
    private readonly userAgent: string = 'lab',
  ) {
    this.agent = new Agent({ ca, keepAlive: true, maxSockets: 64 });
  }

  async request(method: string, path: string, body?: unknown, headers: Record<string, string> = {}): Promise<ApiReply> {
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const length = payload === undefined ? {} : { 'content-length': Buffer.byteLength(payload) };
    const sent = request(this.url + path, {
      method,
      agent: this.agent,
      signal: AbortSignal.timeout(90_000),
      headers: {
        authorization: `Bearer ${this.token}`,
        'content-type': 'application/json',
        'user-agent': this.userAgent,
        ...length,
        ...headers,
      },
    });
    sent.on('error', () => undefined).end(payload);
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    return { status: reply.statusCode ?? 0, headers: reply.headers, text: await text(reply) };
  }

  /** Closes a watch once it has sent this text. False where it ends, or five seconds pass, without it. */
  async watchUntil(path: string, awaited: string): Promise<boolean> {
    const headers = { authorization: `Bearer ${this.token}`, 'user-agent': this.userAgent };
    const sent = request(`${this.url}${path}&timeoutSeconds=5`, { agent: this.agent, headers });
    sent.on('error', () => undefined).end();
    const [reply] = (await once(sent, 'response')) as [IncomingMessage];
    let received = '';
    for await (const chunk of reply) {
      received = received.slice(-awaited.length) + chunk;
      if (received.includes(awaited)) return true;
    }
    return false;
  }

  /** Reads a watch and keeps none of it, until it ends or the client is closed. */
  drain(path: string): void {
    const headers = { authorization: `Bearer ${this.token}`, 'user-agent': this.userAgent };
    const sent = request(this.url + path, { agent: this.agent, headers }, (reply) =>
      reply.on('error', () => undefined).resume(),
    );
    sent.on('error', () => undefined).end();
  }

  get(path: string): Promise<AnyObject> {
    return this.json('GET', path);
  }

  create(collection: string, object: unknown): Promise<AnyObject> {
    return this.json('POST', collection, object);
  }

  /** A JSON merge patch. */
  patch(path: string, patch: unknown): Promise<AnyObject> {
    return this.json('PATCH', path, patch, { 'content-type': 'application/merge-patch+json' });
  }

  delete(path: string): Promise<AnyObject> {
    return this.json('DELETE', path, { propagationPolicy: 'Background', gracePeriodSeconds: 0 });
  }

  close(): void {
    this.agent.destroy();
  }

  private async json(
    method: string,
    path: string,
    body?: unknown,
    headers?: Record<string, string>,
  ): Promise<AnyObject> {
    const reply = await this.request(method, path, body, headers);
    if (reply.status >= 300) throw new Error(`${method} ${path} gave ${reply.status}: ${reply.text.slice(0, 600)}`);
    return JSON.parse(reply.text);
  }
}
