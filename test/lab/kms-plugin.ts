import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Http2Session, type ServerHttp2Stream } from 'node:http2';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';

const KEY_ID = 'key-1';
/** A gRPC message begins with a compression flag and its length. */
const HEADER_BYTES = 5;

/** A protobuf message of strings or bytes, numbered from 1. Each is under 128 bytes, so its length takes one. */
function encode(...fields: (string | Buffer)[]): Buffer {
  const body = fields.flatMap((field, index) => [((index + 1) << 3) | 2, field.length, ...Buffer.from(field)]);
  return Buffer.from([0, 0, 0, 0, body.length, ...body]);
}

function firstField(message: Buffer): Buffer {
  const start = HEADER_BYTES + 2;
  return message.subarray(start, start + (message[start - 1] ?? 0));
}

/** A KMS v2 plugin for Secrets, on a socket in `folder`. It gives each key back as it came. */
export class KmsPlugin {
  private readonly sessions = new Set<Http2Session>();
  private readonly server = createServer()
    .on('session', (session) => this.sessions.add(session))
    .on('stream', (stream, headers) => this.answer(stream, String(headers[':path'])).catch(() => stream.destroy()));

  /** Gives the API server's flag. */
  async start(folder: string, name: string): Promise<string> {
    const socket = join(folder, 'kms.sock');
    await once(this.server.listen(socket), 'listening');
    const providers = [{ kms: { apiVersion: 'v2', name, endpoint: `unix://${socket}` } }];
    const config = {
      apiVersion: 'apiserver.config.k8s.io/v1',
      kind: 'EncryptionConfiguration',
      resources: [{ resources: ['secrets'], providers }],
    };
    const path = join(folder, 'encryption.json');
    writeFileSync(path, JSON.stringify(config));
    return `--encryption-provider-config=${path}`;
  }

  stop(): void {
    this.server.close();
    for (const session of this.sessions) session.destroy();
  }

  private async answer(stream: ServerHttp2Stream, method: string): Promise<void> {
    const request = await buffer(stream.iterator({ destroyOnReturn: false }));
    stream.respond({ ':status': 200, 'content-type': 'application/grpc' }, { waitForTrailers: true });
    stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' }));
    stream.end(method.endsWith('/Status') ? encode('v2', 'ok', KEY_ID) : encode(firstField(request), KEY_ID));
  }
}
