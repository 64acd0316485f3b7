import { CertificateAuthority } from '@beachhead/local-fleet';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';

export interface ServerOptions {
  /** Serves HTTPS, with a certificate from a new private CA. That is an intermediate, whose root nobody is given. */
  tls?: boolean;
  /** With `bearer`, the password buys a token at `/token`, as at most registries. Read at each request. */
  auth?: { username: string; password: string; bearer?: boolean };
}

export interface LoopbackServer {
  /** `127.0.0.1:PORT` */
  host: string;
  /** `http://HOST` or `https://HOST` */
  url: string;
  /** The CA to trust, as PEM. Empty without `tls`. */
  caCert: string;
  /** Every request so far, such as `GET /index.yaml`. */
  requests: string[];
  close(): void;
}

export async function startServer({ tls, auth }: ServerOptions, handle: http.RequestListener): Promise<LoopbackServer> {
  const ca = tls ? await (await CertificateAuthority.create()).issueAuthority('Issuing CA') : undefined;
  const server = ca ? https.createServer(await ca.issueServer(['127.0.0.1'])) : http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const url = `${tls ? 'https' : 'http'}://${host}`;
  const requests: string[] = [];
  const token = randomUUID();

  server.on('request', (request: http.IncomingMessage, response: http.ServerResponse) => {
    requests.push(`${request.method} ${request.url}`);
    if (!auth) return handle(request, response);
    const wantsToken = auth.bearer && request.url?.startsWith('/token');
    const basic = `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`;
    if (request.headers.authorization !== (auth.bearer && !wantsToken ? `Bearer ${token}` : basic)) {
      const challenge = auth.bearer ? `Bearer realm="${url}/token",service="test"` : 'Basic realm="test"';
      response.writeHead(401, { 'www-authenticate': challenge }).end();
    } else if (wantsToken) response.end(JSON.stringify({ token }));
    else handle(request, response);
  });

  const close = (): void => void server.close().closeAllConnections();
  return { host, url, caCert: ca?.cert ?? '', requests, close };
}
