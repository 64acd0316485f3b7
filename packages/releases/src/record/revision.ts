import { digestOf, type Values } from '@beachhead/charts';
import type { AnyObject } from '@beachhead/core';
import { parseManifest } from '@beachhead/objects';
import { LRUCache } from 'lru-cache';
import { promisify } from 'node:util';
import { constants, crc32, deflateRaw, deflateRawSync, gunzip, inflateRaw } from 'node:zlib';

/** A release as Helm stores it. Fields that are not named here are passed on as they are. */
export interface Payload {
  name: string;
  namespace: string;
  version: number;
  info: Info;
  chart?: { metadata?: { name?: string; version?: string }; values?: Values | null };
  /** The values that the revision was given. */
  config?: Values;
  manifest?: string;
  hooks?: Hook[];
  apply_method?: 'ssa' | 'csa';
}

export interface Info {
  status: string;
  description?: string;
  first_deployed?: string;
  last_deployed?: string;
  deleted?: string;
  notes?: string;
}

export interface Hook {
  name?: string;
  kind?: string;
  /** The template that it came from. */
  path?: string;
  manifest?: string;
  events?: string[];
  weight?: number;
  delete_policies?: string[];
  last_run?: { started_at?: string; completed_at?: string; phase: string };
}

const LARGEST_PAYLOAD = 64 * 1024 * 1024;
const GZIP_HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]);
const FLUSHED = { finishFlush: constants.Z_FULL_FLUSH };

/** Helm encodes its gzipped JSON in base64, and the Secret does so once more. */
export async function decodePayload(data: string, parse: (text: string) => unknown = JSON.parse): Promise<Payload> {
  const packed = Buffer.from(Buffer.from(data, 'base64').toString(), 'base64');
  return parse((await promisify(gunzip)(packed, { maxOutputLength: LARGEST_PAYLOAD })).toString()) as Payload;
}

/** The objects of a manifest that have names, and so can be found again. */
export async function objectsIn(manifest = ''): Promise<AnyObject[]> {
  return (await parseManifest(manifest)).filter(({ metadata }) => metadata.name !== '');
}

/** A stretch of a deflate stream that ends in a full flush, so that one which was compressed apart can follow. */
interface Part {
  text: Buffer;
  deflated: Buffer;
}

interface Body {
  /** The payload's opening and its chart, and then all else that never changes. */
  deflated: [chart: Buffer, rest: Buffer];
  checksum: number;
  size: number;
}

/**
 * Deflated texts, by the digest of the text, and sized by its length. A chart is the same on every cluster, and a
 * manifest often is.
 */
const compressed = new LRUCache<string, Promise<Buffer>>({ maxSize: 32 * 2 ** 20, ttl: 60_000, ttlAutopurge: true });

async function partOf(json: string): Promise<Part> {
  const text = Buffer.from(json);
  const digest = digestOf(text);
  // A result is a slice of a far larger buffer, and so is copied.
  const deflating =
    compressed.get(digest) ?? promisify(deflateRaw)(text, { level: 9, ...FLUSHED }).then((slice) => Buffer.from(slice));
  compressed.set(digest, deflating, { size: text.length + 1000 });
  return { text, deflated: await deflating };
}

/**
 * The payload of a revision that is being worked on. Only `info` and `hooks` change. The rest, which can be megabytes,
 * is compressed once: a revision that waits for a hook holds little, and writing it again costs little.
 */
export class Revision {
  readonly number: number;
  readonly config: Values;
  readonly chartVersion: string | undefined;
  readonly hooks: Hook[];
  info: Info;
  readonly #body: Body;

  private constructor({ version, config, chart, hooks, info }: Payload, body: Body) {
    this.number = version;
    this.config = config ?? {};
    this.chartVersion = chart?.metadata?.version;
    // Other clusters may have the same payload, and each notes how its own hooks ran.
    this.hooks = (hooks ?? []).map((hook) => ({ ...hook }));
    this.info = info;
    this.#body = body;
  }

  static async of(payload: Payload): Promise<Revision> {
    const { info: _info, hooks: _hooks, chart, ...fixed } = payload;
    const [first, rest] = await Promise.all([
      partOf(chart === undefined ? '{' : `{"chart":${JSON.stringify(chart)},`),
      partOf(JSON.stringify(fixed).slice(1, -1)),
    ]);
    return new Revision(payload, {
      deflated: [first.deflated, rest.deflated],
      checksum: crc32(rest.text, crc32(first.text)),
      size: first.text.length + rest.text.length,
    });
  }

  async manifest(): Promise<string> {
    const text = await promisify(inflateRaw)(this.#body.deflated[1], FLUSHED);
    return (JSON.parse(`{${text.toString()}}`) as Payload).manifest ?? '';
  }

  async objects(): Promise<AnyObject[]> {
    return parseManifest(await this.manifest());
  }

  /** What the record's Secret holds under the key `release`. */
  encode(): Buffer {
    const { info, hooks } = this;
    const rest = Buffer.from(`,${JSON.stringify({ info, hooks: hooks.length > 0 ? hooks : undefined }).slice(1)}`);
    const trailer = Buffer.alloc(8);
    trailer.writeUInt32LE(crc32(rest, this.#body.checksum));
    trailer.writeUInt32LE(this.#body.size + rest.length, 4);
    return Buffer.from(
      Buffer.concat([GZIP_HEADER, ...this.#body.deflated, deflateRawSync(rest), trailer]).toString('base64'),
    );
  }
}
