import { ApiError, exactJson, isApiError } from '@beachhead/core';
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type DiscoveryPath, type Lookup, parseApiPath } from './api-path.ts';
import type { DiscoveryAnswer } from './discovery.ts';

interface ProxySources {
  discover(path: DiscoveryPath): Promise<DiscoveryAnswer>;
  read(lookup: Lookup): Promise<unknown>;
  /** The Secrets that helm takes for the release's history. */
  records: readonly object[];
}

export interface ReadOnlyProxy {
  /** The server's address, with the token. */
  url: string;
  kubeconfig: string;
  /** The first error behind the proxy. Helm received only a status code for it. */
  error(): Error | undefined;
  /** Milliseconds for which helm has waited for the cluster. */
  waited(): number;
  close(): void;
}

/** Stands in for the API server during one run of helm, so that helm needs no credentials and can change nothing. */
export async function openReadOnlyProxy(sources: ProxySources): Promise<ReadOnlyProxy> {
  // Kubernetes' client sends no credentials over plain HTTP, but it keeps a path that the server's address has.
  const prefix = Buffer.from(`/${randomBytes(32).toString('hex')}`);
  let firstError: Error | undefined;
  let waited = 0;
  let lookingUp = false;

  async function answer({ method, url = '' }: IncomingMessage): Promise<DiscoveryAnswer> {
    const given = Buffer.from(url.slice(0, prefix.length));
    if (given.length !== prefix.length || !timingSafeEqual(given, prefix)) throw refusal(401, 'Unauthorized');
    if (method !== 'GET') throw refusal(405, 'MethodNotAllowed');
    const path = parseApiPath(url.slice(prefix.length));
    if (!path) throw refusal(400, 'BadRequest');

    // `lookup` asks for its group's resources right before each read. Helm's other reads ask whether a rendered object
    // belongs to some release, which is for the applier to judge.
    const isLookup = lookingUp;
    lookingUp = false;
    if (path.type === 'records') return answerOf({ apiVersion: 'v1', kind: 'SecretList', items: sources.records });
    const began = performance.now();
    try {
      if (path.type !== 'objects') {
        const found = await sources.discover(path);
        lookingUp = path.type === 'resources';
        return found;
      }
      if (isLookup) return answerOf(await sources.read(path.lookup));
    } catch (error) {
      if (!isApiError(error, 404)) {
        firstError ??= error as Error;
        throw refusal(403, 'Forbidden');
      }
    } finally {
      waited += performance.now() - began;
    }
    throw refusal(404, 'NotFound');
  }

  const server = createServer((request, response) => {
    const send = (code: number, { text, contentType = 'application/json', cacheable }: DiscoveryAnswer): void =>
      void response
        .writeHead(code, { 'content-type': contentType, 'cache-control': cacheable ? 'max-age=600' : 'no-store' })
        .end(text);
    answer(request).then(
      (found) => send(200, found),
      ({ status: code, reason, message }: ApiError) =>
        send(code, answerOf({ kind: 'Status', apiVersion: 'v1', status: 'Failure', code, reason, message })),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix.toString()}`;

  return {
    url,
    kubeconfig: kubeconfigFor(url),
    error: () => firstError,
    waited: () => waited,
    close: () => server.close().closeAllConnections(),
  };
}

function answerOf(body: unknown): DiscoveryAnswer {
  return { text: exactJson(body) };
}

function refusal(status: number, reason: string): ApiError {
  return new ApiError(status, { reason, message: reason });
}

function kubeconfigFor(server: string): string {
  const name = 'read-only';
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster: { server } }],
    contexts: [{ name, context: { cluster: name } }],
    'current-context': name,
  });
}
