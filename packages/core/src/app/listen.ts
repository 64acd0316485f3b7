import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { codeOf } from '../api/failure.ts';
import type { ListenAddress } from './flags.ts';

type Page = () => [status: number, text: string] | Promise<[status: number, text: string]>;

/** Starts a server and returns its port. `flag` is the one to name if the address cannot be had. */
export async function listen(server: Server, { host, port }: ListenAddress, flag: string): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (cause) {
    throw new Error(`cannot listen on ${host ?? ''}:${port} (${codeOf(cause)}). Choose another ${flag}.`, { cause });
  }
  return (server.address() as AddressInfo).port;
}

/** A server of plain-text pages, such as probes and metrics. */
export function pageServer(pages: Record<string, Page>): Server {
  const byPath = new Map(Object.entries(pages));
  return createServer((request, response) => {
    const page = byPath.get(request.url?.split('?')[0] ?? '');
    void Promise.resolve(page?.() ?? ([404, 'not found\n'] as const))
      .catch(() => [500, 'failed\n'] as const)
      .then(([status, text]) => response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4' }).end(text));
  });
}
