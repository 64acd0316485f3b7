import { ChartError, refusal, type Reply, type Transport } from '@beachhead/charts';
import { AwsV4Signer } from 'aws4fetch';
import { escaped, isRegion, urlOf, type BucketAddress } from './bucket-address.ts';
import { BucketFault } from './bucket-fault.ts';
import { bareEtag, parseListing, type ListedObject } from './listing.ts';

export interface S3Options extends BucketAddress {
  /** If unset, the server is asked for the bucket's region. */
  region?: string;
  /** Without them, requests are anonymous. */
  keys?: { accessKeyId: string; secretAccessKey: string };
  transport: Transport;
  signal: AbortSignal;
}

/** A page has 1,000 keys of up to 1,024 bytes, each of which may take three characters. */
const LARGEST_PAGE = 4 * 1024 * 1024;

/** The two calls of the S3 API that a Bucket needs, for one pass. */
export class S3Client {
  readonly #options: S3Options;
  readonly #signingKeys = new Map<string, ArrayBuffer>();
  #region: string | undefined;

  constructor(options: S3Options) {
    this.#options = options;
    this.#region = options.region;
  }

  async *list(prefix: string): AsyncGenerator<ListedObject> {
    let token: string | undefined;
    do {
      const query = `list-type=2&encoding-type=url&prefix=${escaped(prefix)}`;
      const reply = await this.#get('', token ? `${query}&continuation-token=${escaped(token)}` : query);
      if (reply.status === 404) throw new BucketFault('no-bucket', `${reply.url.host} has no such bucket`);
      if (reply.status !== 200) throw refusal(reply, 'bad-response');
      const { objects, next } = parseListing((await reply.bytes(LARGEST_PAGE)).toString());
      if (next && next === token)
        throw new ChartError('bad-response', `${reply.url.host} repeats a page of the listing`);
      yield* objects;
      token = next;
    } while (token);
  }

  /** Streams exactly the object that was listed, or throws, so that a revision never stands for other content. */
  async *read({ key, etag, size }: ListedObject): AsyncGenerator<Buffer> {
    const changed = (): Error =>
      new BucketFault('changed', `object ${JSON.stringify(key)} changed after it was listed`);
    const reply = await this.#get(key);
    if (reply.status === 404) throw changed();
    if (reply.status !== 200) throw refusal(reply, 'bad-response');
    const stale = bareEtag(reply.headers.etag ?? etag) !== etag;
    let received = 0;
    for await (const chunk of reply.chunks(Infinity)) {
      received += chunk.length;
      if (stale || received > size) throw changed();
      yield chunk;
    }
    if (stale || received < size) throw changed();
  }

  /** Undefined if there is no such object. */
  async text(key: string, limit: number): Promise<string | undefined> {
    const reply = await this.#get(key);
    if (reply.status === 404) return undefined;
    if (reply.status === 200) return (await reply.bytes(limit)).toString();
    if (reply.status === 403)
      throw new BucketFault('unreadable', `${reply.url.host} refuses to serve ${key} (HTTP 403)`);
    throw refusal(reply, 'bad-response');
  }

  async #get(key: string, query = ''): Promise<Reply> {
    const { transport, signal, region: configured } = this.#options;
    const region = this.#region ?? 'us-east-1';
    const url = Object.assign(urlOf(this.#options, region, key), { search: query });
    const signature = await this.#sign(url, region);
    // A signature is valid for one address, so it is not sent after a redirect.
    const reply = await transport.get(url, { signal, headers: (hop) => (hop.href === url.href ? signature : {}) });

    const actual = String(reply.headers['x-amz-bucket-region'] ?? region);
    if (![301, 400, 403].includes(reply.status) || actual === region || !isRegion(actual)) return reply;
    if (configured) throw new BucketFault('wrong-region', `the bucket is in region ${actual}, not in ${configured}`);
    if (this.#region) return reply;
    this.#region = actual;
    return this.#get(key, query);
  }

  async #sign(url: URL, region: string): Promise<Record<string, string>> {
    const { keys } = this.#options;
    if (!keys) return {};
    const signer = new AwsV4Signer({ ...keys, url: url.href, service: 's3', region, cache: this.#signingKeys });
    return Object.fromEntries((await signer.sign()).headers);
  }
}
