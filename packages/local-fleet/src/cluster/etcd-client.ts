import { connect, type IncomingHttpHeaders, type SecureClientSessionOptions } from 'node:http2';
import { buffer } from 'node:stream/consumers';

/** gRPC's status for a revision that is compacted already. */
const OUT_OF_RANGE = '11';
/** The length of what gRPC puts before a message: a flag for compression, then the size. */
const FRAME = 5;

/** Two of etcd's gRPC calls. Their messages have so few fields that they need neither etcdctl nor a protobuf library. */
export class EtcdClient {
  readonly #url: string;
  readonly #tls: SecureClientSessionOptions;

  constructor(url: string, tls: SecureClientSessionOptions) {
    this.#url = url;
    this.#tls = tls;
  }

  /** Makes etcd forget all before `revision`. */
  async compact(revision: number): Promise<void> {
    // Field 1 is the revision. Field 2 asks to wait until the old ones are really gone.
    await this.#call('Compact', [0x08, ...varint(revision), 0x10, 1], OUT_OF_RANGE);
  }

  /** Deletes the keys under `folder`. Their room is free only once their history is gone too. */
  async purge(folder: string): Promise<void> {
    // Fields 1 and 2 are the ends of a range, and "0" is the character after "/".
    await this.compact(
      revisionIn(await this.#call('DeleteRange', [0x0a, ...text(`${folder}/`), 0x12, ...text(`${folder}0`)])),
    );
  }

  async #call(method: string, message: number[], alsoFine?: string): Promise<Buffer> {
    const session = connect(this.#url, this.#tls);
    try {
      const headers = { ':method': 'POST', ':path': `/etcdserverpb.KV/${method}`, 'content-type': 'application/grpc' };
      const call = session.request({ ...headers, te: 'trailers' }, { signal: AbortSignal.timeout(60_000) });
      session.on('error', (error: Error) => call.destroy(error));
      const outcome: IncomingHttpHeaders = {};
      for (const part of ['response', 'trailers']) call.on(part, (fields: object) => Object.assign(outcome, fields));
      const request = Buffer.concat([Buffer.alloc(FRAME), Buffer.from(message)]);
      request.writeUInt32BE(message.length, 1);
      const reply = await buffer(call.end(request));
      const { 'grpc-status': status = 'none', 'grpc-message': reason } = outcome;
      if (status !== '0' && status !== alsoFine) throw new Error(`etcd refused ${method}: ${String(reason)}`);
      return reply.subarray(FRAME);
    } finally {
      session.close();
    }
  }
}

/** A reply begins with its header's tag and length. The header is pairs of a tag and a number, and 0x18 is the revision's. */
function revisionIn(reply: Buffer): number {
  const numbers: number[] = [];
  let [value, weight] = [0, 1];
  for (const byte of reply) {
    value += (byte % 128) * weight;
    weight *= 128;
    if (byte >= 128) continue;
    numbers.push(value);
    [value, weight] = [0, 1];
  }
  const revision = numbers.find((_, at) => at > 2 && at % 2 === 1 && numbers[at - 1] === 0x18);
  if (revision === undefined) throw new Error("etcd's reply has no revision");
  return revision;
}

function text(value: string): number[] {
  const bytes = Buffer.from(value);
  return [...varint(bytes.length), ...bytes];
}

function varint(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}
