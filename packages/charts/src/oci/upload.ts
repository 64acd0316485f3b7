import { ChartError } from '../chart-error.ts';
import { nextHop, refusal, type Reply } from '../transport/address.ts';
import type { Request } from '../transport/transport.ts';
import { largestDocument } from './manifest.ts';
import type { RegistryConnection } from './registry-connection.ts';

/** Writes to one chart's repository. */
interface Uploader {
  hasBlob(digest: string): Promise<boolean>;
  putBlob(digest: string, body: Buffer): Promise<void>;
  putManifest(tag: string, mediaType: string, body: Buffer): Promise<void>;
}

export function uploaderFor(registry: RegistryConnection, name: string, signal: AbortSignal): Uploader {
  const { send, endpoint } = registry;
  const ask = async (url: URL, request: Omit<Request, 'signal'>, alsoFine?: number): Promise<Reply> => {
    const reply = await send(name, url, { ...request, signal });
    if (reply.status === 200) await reply.bytes(largestDocument);
    if (reply.status >= 300 && reply.status !== alsoFine) throw rejection(reply);
    return reply;
  };
  const put = (url: URL, type: string, body: Buffer): Promise<Reply> =>
    ask(url, { method: 'PUT', body, headers: () => ({ 'content-type': type }) });

  return {
    hasBlob: async (digest) => (await ask(endpoint(name, `blobs/${digest}`), { method: 'HEAD' }, 404)).status !== 404,

    async putBlob(digest, body) {
      const { url, headers } = await ask(endpoint(name, 'blobs/uploads/'), { method: 'POST' });
      if (!headers.location) throw new ChartError('bad-response', `${url.host} did not say where to upload a blob`);
      const target = nextHop(headers.location, url);
      // Appended as text, since the query that is there may be signed.
      target.search += `${target.search ? '&' : ''}digest=${encodeURIComponent(digest)}`;
      await put(target, 'application/octet-stream', body);
    },

    async putManifest(tag, mediaType, body) {
      await put(endpoint(name, `manifests/${tag}`), mediaType, body);
    },
  };
}

/** Only the error's code is quoted, as the rest of the body may echo credentials. */
function rejection(reply: Reply): ChartError {
  const [, code] = /"code"\s*:\s*"([A-Z_]{1,40})"/.exec(reply.errorBody) ?? [];
  const meaning = reply.status === 405 ? ', so it takes no pushes' : '';
  return new ChartError(
    'bad-response',
    `${refusal(reply, 'bad-response').message}${code ? ` (${code})` : ''}${meaning}`,
  );
}
