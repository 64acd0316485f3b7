import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** Runs programs with `env`, whose proxy refuses all that is not for loopback. Throws if it was asked for anything. */
export async function withoutInternet<T>(work: (env: Record<string, string>) => Promise<T>): Promise<T> {
  const asked: string[] = [];
  const proxy = createServer((request, response) => {
    asked.push(request.url ?? '');
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    asked.push(request.url ?? '');
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const result = await work({ HTTP_PROXY: url, HTTPS_PROXY: url }).finally(() => proxy.close().closeAllConnections());
  if (asked.length > 0) throw new Error(`A program tried to leave this machine, for ${asked.join(', ')}.`);
  return result;
}
