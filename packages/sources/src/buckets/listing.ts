import { ChartError, digestOf } from '@beachhead/charts';
import { XMLParser } from 'fast-xml-parser';

export interface ListedObject {
  key: string;
  /** Without its quotes. */
  etag: string;
  size: number;
}

interface ListingPage {
  objects: ListedObject[];
  /** The token that asks for the next page. Absent on the last. */
  next?: string;
}

type Element = Record<string, unknown>;

const LONGEST_KEY = 1024;

const parser = new XMLParser({
  // "007" and " a" are keys like any other.
  parseTagValue: false,
  trimValues: false,
  // Go's servers write a quote as "&#34;", which is otherwise left as it is.
  htmlEntities: true,
  removeNSPrefix: true,
  isArray: (name) => name === 'Contents',
});

/** Parses one ListObjectsV2 response. Anything but a whole page is refused, or it could pass for an empty bucket. */
export function parseListing(xml: string): ListingPage {
  const { Contents = [], IsTruncated, NextContinuationToken, EncodingType } = resultIn(xml);
  const objects = (Contents as unknown[]).map((entry) => objectIn(entry, EncodingType === 'url'));
  if (textOf(IsTruncated)?.trim() !== 'true') return { objects };
  const next = textOf(NextContinuationToken);
  if (!next) throw malformed('it is cut short, and has no continuation token');
  return { objects, next };
}

/** Flux's revision of a set of objects. */
export function bucketRevisionOf(objects: readonly ListedObject[]): string {
  const lines = objects
    .map(({ key, etag }) => ({ bytes: Buffer.from(key), line: `${key} ${etag}\n` }))
    .sort((a, b) => Buffer.compare(a.bytes, b.bytes));
  return digestOf(lines.map(({ line }) => line).join(''));
}

export function bareEtag(etag: string): string {
  return etag.trim().replace(/^(W\/)?"|"$/g, '');
}

function resultIn(xml: string): Element {
  // S3 sends no DOCTYPE, and the entities in one could expand a small response into a large one.
  if (xml.includes('<!DOCTYPE')) throw malformed('it is a web page, or has a DOCTYPE');
  let result: unknown;
  try {
    result = (parser.parse(xml, true) as Element).ListBucketResult;
  } catch {
    throw malformed('it is not well-formed XML');
  }
  if (typeof result !== 'object' || !result || Array.isArray(result)) throw malformed('it has no ListBucketResult');
  return result as Element;
}

function objectIn(entry: unknown, encoded: boolean): ListedObject {
  const { Key, ETag, Size } = entry as Element;
  const [key, etag, size] = [textOf(Key), bareEtag(textOf(ETag) ?? ''), textOf(Size)?.trim() ?? '0'];
  if (!key || !/^\d+$/.test(size)) throw malformed('an object has no key, or a size that is not a number');
  const object = { key: encoded ? decoded(key) : key, etag, size: Number(size) };
  if (Buffer.byteLength(object.key) > LONGEST_KEY) throw malformed(`a key is longer than ${LONGEST_KEY} bytes`);
  if (!etag && !object.key.endsWith('/')) throw malformed('an object has no ETag');
  return object;
}

function decoded(key: string): string {
  try {
    return decodeURIComponent(key.replaceAll('+', ' '));
  } catch {
    throw malformed('a key is not URL-encoded UTF-8');
  }
}

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

function malformed(cause: string): ChartError {
  return new ChartError('bad-response', `the answer is not an S3 listing: ${cause}`);
}
