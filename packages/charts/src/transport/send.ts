import { hostnameOf, portOf, ProxyError } from '@beachhead/network';
import http, { type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { agentFor, type PoolSettings } from './agents.ts';
import { basicAuthorization, loginIn } from './credentials.ts';
import { errnoOf, refuseIfHttps } from './network-fault.ts';

/** One request to one address. */
export interface Hop {
  url: URL;
  proxy: URL | undefined;
  headers: OutgoingHttpHeaders;
  method: string;
  body: string | Buffer | undefined;
  signal: AbortSignal;
}

export async function send(hop: Hop, pool: PoolSettings): Promise<IncomingMessage> {
  const { url, proxy, method, headers, body, signal } = hop;
  signal.throwIfAborted();
  // Plain HTTP is handed to an HTTP proxy whole, since most refuse a tunnel to port 80.
  const relay = url.protocol === 'http:' && proxy?.protocol.startsWith('http') ? proxy : undefined;
  const request = ((relay ?? url).protocol === 'https:' ? https : http).request({
    ...endpointOf(relay ?? url),
    method,
    path: (relay ? url.origin : '') + url.pathname + url.search,
    headers: { host: url.host, ...headers, ...(relay && proxyHeaders(relay)) },
    signal,
    agent: relay ? agentFor(relay, { owner: pool.owner, ca: pool.ca }) : agentFor(url, pool, proxy),
  });

  let response: IncomingMessage;
  try {
    response = await new Promise((resolve, reject) => {
      // A request that still waits for its tunnel does not report the abort itself.
      const abort = (): void => reject(new Error('aborted'));
      signal.addEventListener('abort', abort);
      request.on('close', () => signal.removeEventListener('abort', abort));
      request.on('response', resolve).on('error', reject).end(body);
    });
  } catch (error) {
    if (signal.aborted) throw error;
    const closed = ['ECONNRESET', 'EPIPE'].includes(errnoOf(error));
    // The server closed an idle connection just as it was taken from the pool.
    if (closed && request.reusedSocket) return send(hop, pool);
    if (relay) throw ProxyError.failure(relay, error);
    if (!proxy && (closed || errnoOf(error).startsWith('HPE_'))) await refuseIfHttps(url, signal);
    throw error;
  }
  if (relay && response.statusCode === 407) {
    response.destroy();
    throw ProxyError.refusal(relay, url.host, 407);
  }
  return response;
}

/** `servername` is set explicitly, or Node would check a proxy's certificate against the Host header. */
function endpointOf(url: URL): { host: string; port: number; servername: string } {
  const host = hostnameOf(url);
  return { host, port: portOf(url), servername: isIP(host) ? '' : host };
}

function proxyHeaders(proxy: URL): OutgoingHttpHeaders {
  const login = loginIn(proxy);
  return login ? { 'proxy-authorization': basicAuthorization(login) } : {};
}
