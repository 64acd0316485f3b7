import { isRepositoryName } from '@beachhead/charts';
import type { IncomingMessage } from 'node:http';
import type { IncomingHttpHeaders } from 'node:http';
import { unescape } from 'node:querystring';
import parseRange from 'range-parser';
import { manifestByReference, type Catalog, type CatalogRepository, type Content } from '../bundles/catalog.ts';
import { errorResponse, json, type RegistryResponse } from './answer.ts';

interface Route {
  endpoint: 'base' | 'catalog' | 'tags' | 'manifests' | 'blobs' | 'referrers' | 'other';
  path: string;
  query: URLSearchParams;
  name: string;
  reference: string;
}

export function routeOf(url = ''): Route {
  const [, path = '', search] = /^([^?]*)(.*)$/s.exec(url) ?? [];
  const route = { path, query: new URLSearchParams(search), name: '', reference: '' };
  if (path === '/v2/' || path === '/v2') return { ...route, endpoint: 'base' };
  if (path === '/v2/_catalog') return { ...route, endpoint: 'catalog' };
  const [, name = '', part, reference = ''] = /^\/v2\/(.+)\/([a-z]+)\/([^/]+)$/.exec(path) ?? [];
  const known =
    part === 'manifests' || part === 'blobs' || part === 'referrers' || (part === 'tags' && reference === 'list');
  return { ...route, endpoint: known ? part : 'other', name, reference: unescape(reference) };
}

/** The pull and content discovery parts of the OCI distribution specification. */
export function answerFor(
  catalog: Catalog,
  { endpoint, path, query, name, reference }: Route,
  { method, headers }: Pick<IncomingMessage, 'method' | 'headers'>,
): RegistryResponse {
  if (method !== 'GET' && method !== 'HEAD') {
    const message = 'this registry is read-only. Add charts with "beachhead bundle create".';
    return errorResponse(405, 'UNSUPPORTED', message, { allow: 'GET, HEAD' });
  }
  if (endpoint === 'other')
    return errorResponse(404, 'UNSUPPORTED', 'this registry serves manifests, blobs, tag lists and referrers.');
  if (endpoint === 'base') return json({});
  if (endpoint === 'catalog') return listing(catalog.keys(), path, query, (repositories) => ({ repositories }));

  if (!isRepositoryName(name)) {
    return errorResponse(400, 'NAME_INVALID', `"${name}" is not a repository name. Use lower-case letters and digits.`);
  }
  const repository = catalog.get(name);
  if (!repository)
    return errorResponse(404, 'NAME_UNKNOWN', `no bundle holds ${name}. /v2/_catalog lists what they hold.`);
  if (endpoint === 'tags') return listing(repository.tags.keys(), path, query, (tags) => ({ name, tags }));

  const byDigest = endpoint !== 'manifests' || reference.includes(':');
  if (byDigest && !isWellFormed(reference)) {
    return errorResponse(
      400,
      'DIGEST_INVALID',
      `"${reference}" is not a digest. Use sha256: and 64 hexadecimal digits.`,
    );
  }
  if (endpoint === 'referrers') return referrers(repository, reference, query.get('artifactType'));
  const found = byDigest ? repository[endpoint].get(reference) : manifestByReference(repository, reference);
  if (!found) {
    const code = endpoint === 'blobs' ? 'BLOB_UNKNOWN' : 'MANIFEST_UNKNOWN';
    return errorResponse(404, code, `no bundle holds ${name}${byDigest ? '@' : ':'}${reference}.`);
  }
  const type = endpoint === 'blobs' ? 'application/octet-stream' : found.mediaType;
  // HTTP defines ranges for GET alone.
  return download(found, type, method === 'GET' ? headers : { ...headers, range: undefined });
}

function referrers(repository: CatalogRepository, digest: string, type: string | null): RegistryResponse {
  const manifests = [...repository.referrers.values()]
    .filter(({ subject, referrer }) => subject === digest && (!type || referrer.artifactType === type))
    .map(({ referrer }) => referrer);
  const mediaType = 'application/vnd.oci.image.index.v1+json';
  const headers = { 'content-type': mediaType, ...(type && { 'oci-filters-applied': 'artifactType' }) };
  return json({ schemaVersion: 2, mediaType, manifests }, headers);
}

// A digest of another algorithm is well formed, and so gets 404, not 400.
function isWellFormed(digest: string): boolean {
  return /^(sha256:[0-9a-f]{64}|(?!sha256:)[a-z0-9]+([+._-][a-z0-9]+)*:[\w=-]+)$/.test(digest);
}

/** A manifest or a blob, or the single range of it that is asked for. HTTP lets a server ignore other ranges. */
export function download(content: Content, type: string, asked: IncomingHttpHeaders): RegistryResponse {
  const { digest, size, offset, snapshot } = content;
  const etag = `"${digest}"`;
  const identity = { etag, 'docker-content-digest': digest };
  if (asked['if-none-match']?.includes(etag)) return { status: 304, headers: identity };

  const headers = { ...identity, 'content-type': type, 'accept-ranges': 'bytes' };
  const part = (asked['if-range'] ?? etag) === etag ? partOf(size, asked.range) : undefined;
  if (!part) return { status: 200, headers: { ...headers, 'content-length': size }, body: content };
  if (part === 'outside') {
    const message = `${digest} has ${size} bytes, and the range holds none of them.`;
    return errorResponse(416, 'SIZE_INVALID', message, { 'content-range': `bytes */${size}` });
  }
  const length = part.end - part.start + 1;
  return {
    status: 206,
    headers: { ...headers, 'content-length': length, 'content-range': `bytes ${part.start}-${part.end}/${size}` },
    body: { snapshot, offset: offset + part.start, size: length },
  };
}

function partOf(size: number, range = ''): { start: number; end: number } | 'outside' | undefined {
  if (!/^bytes=(\d+-\d*|-\d+)$/.test(range)) return undefined;
  // A suffix longer than the content means all of it, which range-parser calls unsatisfiable.
  if (-Number(range.slice('bytes='.length)) > size) return undefined;
  const parts = parseRange(size, range);
  return typeof parts === 'number' ? 'outside' : parts[0];
}

/** One page of names in lexical order: at most `n`, after `last`, with a Link to the next if there is one. */
export function listing(
  names: Iterable<string>,
  path: string,
  query: URLSearchParams,
  document: (page: string[]) => object,
): RegistryResponse {
  const [n, last] = [query.get('n'), query.get('last') ?? ''];
  if (n !== null && !/^\d+$/.test(n)) return errorResponse(400, 'UNSUPPORTED', 'n must be a whole number, 0 or more.');
  const rest = [...names].filter((name) => name > last).sort();
  const page = n === null ? rest : rest.slice(0, Number(n));
  const end = page.at(-1);
  if (end === undefined || page.length === rest.length) return json(document(page));
  const next = new URLSearchParams({ n: String(page.length), last: end });
  return json(document(page), { link: `<${path}?${next.toString()}>; rel="next"` });
}
