import { connect, createServer, type Http2Session, type IncomingHttpHeaders } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { LOOPBACK, listen } from './ports.ts';

/** A gRPC proxy before etcd that can hold back the events of watches, while reads and writes stay quick. */
export class EtcdProxy {
  watchDelayMs = 0;
  private readonly sessions = new Set<Http2Session>();
  private readonly server = createServer({ maxSessionMemory: 500 });

  readonly beforeEtcd = (etcdPort: number): Promise<number> => {
    this.server.on('session', (session) => this.relay(session, etcdPort));
    return listen(this.server.unref());
  };

  stop(): void {
    this.server.close();
    for (const session of this.sessions) session.destroy();
  }

  private relay(session: Http2Session, etcdPort: number): void {
    const etcd = connect(`http://${LOOPBACK}:${etcdPort}`, { maxSessionMemory: 500 });
    for (const one of [session, etcd]) this.sessions.add(one.on('error', () => undefined));
    session.on('close', () => etcd.destroy());
    session.on('stream', (stream, headers) => {
      const isWatch = headers[':path'] === '/etcdserverpb.Watch/Watch';
      const upstream = etcd.request(headers).on('error', () => stream.destroy());
      let trailers: IncomingHttpHeaders = {};
      // A chain, so that everything keeps its order when the delay shrinks.
      let delivered = Promise.resolve();
      const deliver = (send: () => unknown): void => {
        const due = performance.now() + (isWatch ? this.watchDelayMs : 0);
        delivered = delivered.then(async () => {
          if (due > performance.now()) await sleep(due - performance.now());
          if (!stream.destroyed && !stream.closed) send();
        });
      };
      stream.on('error', () => undefined).on('close', () => upstream.destroy());
      stream.on('wantTrailers', () => stream.sendTrailers(trailers));
      stream.pipe(upstream);
      upstream.on('response', (reply) => {
        const hasEnded = 'grpc-status' in reply;
        deliver(() => stream.respond(reply, { waitForTrailers: !hasEnded, endStream: hasEnded }));
      });
      upstream.on('data', (chunk) => deliver(() => stream.write(chunk)));
      upstream.on('trailers', (sent) => {
        trailers = sent;
      });
      upstream.on('end', () => deliver(() => stream.end()));
    });
  }
}
