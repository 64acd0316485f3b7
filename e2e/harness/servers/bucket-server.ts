import { createHash } from 'node:crypto';
import { startServer, type LoopbackServer } from './loopback-server.ts';

interface BucketOptions {
  tls?: boolean;
  /** Refuses requests that name no such key. Signatures are left to conformance, which has a real server. */
  accessKey?: string;
  /** Refuses requests that are signed for another. */
  region?: string;
  /** Runs before an object is served. */
  beforeRead?(key: string): void;
}

const PAGE = 2;

export function etagOf(content: string): string {
  return createHash('md5').update(content).digest('hex');
}

/** Serves `objects`, which may change and may have keys that a real server would refuse, as the bucket "charts". */
export function startBucketServer(
  objects: Record<string, string>,
  options: BucketOptions = {},
): Promise<LoopbackServer> {
  return startServer({ tls: options.tls }, ({ url = '', headers }, response) => {
    const { pathname, searchParams } = new URL(url, 'http://bucket');
    const [, accessKey, region] = /Credential=(.+?)\/\d+\/(.+?)\//.exec(headers.authorization ?? '') ?? [];
    if (accessKey !== options.accessKey) return response.writeHead(403).end();
    if (options.region && region !== options.region) {
      return response.writeHead(400, { 'x-amz-bucket-region': options.region }).end();
    }
    if (!pathname.startsWith('/charts/')) return response.writeHead(404).end();
    const key = decodeURIComponent(pathname.slice('/charts/'.length));
    if (!key) return response.end(listing(objects, searchParams));
    options.beforeRead?.(key);
    const content = objects[key];
    if (content === undefined) return response.writeHead(404).end();
    return response.writeHead(200, { etag: `"${etagOf(content)}"` }).end(content);
  });
}

function listing(objects: Record<string, string>, query: URLSearchParams): string {
  const start = Number(query.get('continuation-token')?.replace('+/= ', '') ?? 0);
  const matching = Object.entries(objects).filter(([key]) => key.startsWith(query.get('prefix') ?? ''));
  const entries = matching.slice(start, start + PAGE).map(
    ([key, content]) => `<Contents><Key>${encodeURIComponent(key)}</Key><ETag>"${etagOf(content)}"</ETag>
      <Size>${Buffer.byteLength(content)}</Size></Contents>`,
  );
  return `<ListBucketResult><EncodingType>url</EncodingType>${entries.join('')}
    <IsTruncated>${start + PAGE < matching.length}</IsTruncated>
    <NextContinuationToken>+/= ${start + PAGE}</NextContinuationToken></ListBucketResult>`;
}
