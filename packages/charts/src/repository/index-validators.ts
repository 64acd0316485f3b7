import { LRUCache } from 'lru-cache';
import { createHash } from 'node:crypto';
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';

interface Validators {
  headers: OutgoingHttpHeaders;
  expires: number;
}

const known = new LRUCache<string, Validators>({ max: 10_000 });

/**
 * How long Last-Modified is relied on. An index restored from a backup has an older date, which If-Modified-Since would
 * never notice.
 */
const trustInDates = 3_600_000;

/** The headers that ask whether the index of this digest is still the one at `source`, if it came from there. */
export function conditionsFor(source: string, digest: string): OutgoingHttpHeaders | undefined {
  const validators = known.get(`${source} ${digest}`);
  return validators && validators.expires > Date.now() ? validators.headers : undefined;
}

/** Streams an index through. Once it is complete, its ETag or Last-Modified is cached under its digest. */
export async function* notingValidators(
  source: string,
  headers: IncomingHttpHeaders,
  chunks: AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  const validators = validatorsIn(headers);
  const hash = createHash('sha256');
  for await (const chunk of chunks) {
    if (validators) hash.update(chunk);
    yield chunk;
  }
  if (validators) known.set(`${source} sha256:${hash.digest('hex')}`, validators);
}

function validatorsIn({
  etag,
  date = '',
  'last-modified': modified = '',
}: IncomingHttpHeaders): Validators | undefined {
  if (etag) return { headers: { 'if-none-match': etag }, expires: Infinity };
  // Dates count whole seconds, so a file from this very second may yet change under the same date.
  const settled = Date.parse(modified) < Date.parse(date);
  return settled ? { headers: { 'if-modified-since': modified }, expires: Date.now() + trustInDates } : undefined;
}
