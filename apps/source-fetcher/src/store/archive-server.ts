import { isRepositoryRequest } from '@beachhead/charts';
import { codeOf, listen, type ListenAddress } from '@beachhead/core';
import { access, constants, mkdir } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { hostname, networkInterfaces } from 'node:os';
import { pipeline } from 'node:stream/promises';
import type { OpenFile } from './digest-index.ts';
import { PEER_HEADER } from './peers.ts';

type Opener = (path: string, asker: { fromPeer: boolean }) => Promise<OpenFile | undefined>;

export interface ArchiveServer {
  advertisedAddress: string;
  /** Reaches this replica, whereas the advertised address may reach any. */
  ownAddress: string;
  /** Starts to answer requests. */
  serve(open: Opener): void;
  listener: Server;
}

/** Serves `/<kind>/<namespace>/<name>/<file>` and lists nothing. `/` answers 200, for Flux's readiness probe. */
export async function startArchiveServer(
  root: string,
  address: ListenAddress | undefined,
  advertised?: string,
): Promise<ArchiveServer> {
  if (!address) throw new Error('archives must be served somewhere. Give --storage-addr a host:port or a :port.');
  if (advertised !== undefined && (advertised.includes('/') || !URL.canParse(`http://${advertised}`))) {
    throw new Error('--storage-adv-addr is not an address. Give a host or a host:port, with no scheme or path.');
  }
  try {
    await mkdir(root, { recursive: true });
    await access(root, constants.W_OK);
  } catch (cause) {
    throw new Error(`cannot write to ${root} (${codeOf(cause)}). Choose another --storage-path.`, { cause });
  }
  const server = createServer();
  const { host } = address;
  const port = await listen(server, address, '--storage-addr');
  return {
    advertisedAddress: advertised ?? `${isWildcard(host) ? hostname() : bracketed(host)}:${port}`,
    ownAddress: `${bracketed(isWildcard(host) ? ownIp() : host)}:${port}`,
    serve: (open) =>
      server.on('request', (request, response) => void answer(open, request, response).catch(() => response.destroy())),
    listener: server,
  };
}

function isWildcard(host: string | undefined): host is undefined {
  return host === undefined || host === '0.0.0.0' || host === '::';
}

function bracketed(host: string): string {
  return host.includes(':') ? `[${host}]` : host;
}

/** The IP of the Pod's one interface, since a Pod's name is not in DNS. */
function ownIp(): string {
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.find(({ internal, scopeid }) => !internal && !scopeid)?.address ?? '127.0.0.1';
}

async function answer(open: Opener, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method, url = '', headers } = request;
  if (method !== 'GET' && method !== 'HEAD') return void response.writeHead(405, { allow: 'GET, HEAD' }).end();
  if (url === '/') return void response.end();
  // The apps are allowed by the NetworkPolicy, so a tenant's repository URL could point them at another tenant's files.
  if (isRepositoryRequest(headers)) return void response.writeHead(403).end();
  const path = storedPathOf(url);
  const file = path && (await open(path, { fromPeer: PEER_HEADER in headers }));
  if (!file) return void response.writeHead(404).end();
  try {
    response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': file.size });
    if (method === 'HEAD') response.end();
    else await pipeline(file.content, response);
  } finally {
    await file.close();
  }
}

/** No part may start with a dot, which rules out both ".." and drafts. */
function storedPathOf(url: string): string | undefined {
  const [path = ''] = url.replace(/%2b/gi, '+').split('?');
  return /^(\/[A-Za-z0-9][\w.+-]*){4}$/.test(path) ? path.slice(1) : undefined;
}
