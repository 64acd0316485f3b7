import { Namespace } from '@beachhead/core';
import type { LocalCluster } from '@beachhead/local-fleet';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type ClientHttp2Session, connect, constants, createSecureServer, type Http2SecureServer } from 'node:http2';
import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import type { AddressInfo, Socket } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, type SecureContext } from 'node:tls';
import { accessOf } from '../../harness/tls-access.ts';

/** In every simulated cluster this is the releases' namespace, and a part of each release's name. */
export const SITE = 'site-xxxx';

const GROUP_PATHS = ['/api/v1', '/apis/apps/v1', '/apis/rbac.authorization.k8s.io/v1'];
const FORWARDED = ['accept', 'content-type', 'if-none-match', 'user-agent'];

/** A real API server, and what it takes to stand in front of it. */
export interface Host {
  cluster: LocalCluster;
  serving: Record<'ca' | 'cert' | 'key', Buffer>;
  login: SecureContext;
  identity: string;
  /** The paths that list a namespaced kind in all namespaces. */
  wideLists: ReadonlyMap<string, { group: string; plural: string }>;
}

export async function hostOn(cluster: LocalCluster): Promise<Host> {
  const { client, directory, kubeconfig } = cluster;
  const file = (name: string): Buffer => readFileSync(join(directory, name));
  const serving = { ca: file('ca.crt'), cert: file('server.crt'), key: file('server.key') };
  const wideLists = new Map<string, { group: string; plural: string }>();
  for (const group of GROUP_PATHS) {
    const { resources } = await client.request<{ resources: { name: string; namespaced: boolean }[] }>({ path: group });
    for (const { name, namespaced } of resources)
      if (namespaced) wideLists.set(`${group}/${name}`, { group, plural: name });
  }
  const identity = (await client.get(Namespace, { name: 'kube-system' }))?.metadata.uid;
  if (!identity) throw new Error(`${cluster.name} has no namespace kube-system`);
  return { cluster, serving, login: createSecureContext(accessOf(kubeconfig).tls), identity, wideLists };
}

/**
 * A TLS port that looks like a cluster of its own, and passes each request on to a real API server. On the way `SITE`
 * becomes a word of its own, which keeps its objects apart from its neighbours', and kube-system gets another UID.
 */
export class SimulatedCluster {
  /** On the hub. */
  readonly name: string;
  /** What `SITE` is on the real API server. */
  readonly site: string;
  readonly host: Host;
  readonly counts = { requests: 0, writes: 0, mostSockets: 0 };
  /** The paths of its open watches. */
  readonly watches: Map<object, string> = new Map();
  readonly #identity = randomUUID();
  readonly #server: Http2SecureServer;
  readonly #sockets = new Set<Socket>();
  #upstream?: ClientHttp2Session;

  private constructor(site: string, host: Host) {
    [this.name, this.site, this.host] = [site.replace('site', 'cluster'), site, host];
    // What kube-apiserver offers and asks for.
    const options = { ...host.serving, allowHTTP1: true, requestCert: true, settings: { maxConcurrentStreams: 100 } };
    this.#server = createSecureServer(options, (request, response) => {
      const chunks: Buffer[] = [];
      request.on('data', (chunk: Buffer) => chunks.push(chunk));
      request.on('end', () => this.#forward(request, Buffer.concat(chunks).toString('latin1'), response));
    });
    this.#server.on('connection', (socket: Socket) => {
      this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
      this.counts.mostSockets = Math.max(this.counts.mostSockets, this.sockets);
    });
  }

  static async start(site: string, host: Host): Promise<SimulatedCluster> {
    const cluster = new SimulatedCluster(site, host);
    await once(cluster.#server.listen(0, '127.0.0.1'), 'listening');
    return cluster;
  }

  get kubeconfig(): string {
    const { kubeconfig, server } = this.host.cluster;
    return kubeconfig.replace(server, `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`);
  }

  get sockets(): number {
    return this.#sockets.size;
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
    this.#upstream?.destroy();
  }

  #forward({ method, url, headers }: Http2ServerRequest, body: string, response: Http2ServerResponse): void {
    this.counts.requests++;
    if (method !== 'GET') this.counts.writes++;
    const [path = '', query = ''] = url.split('?');
    const wide = this.host.wideLists.get(path);
    const target = wide ? `${wide.group}/namespaces/${SITE}/${wide.plural}?${query}` : url;
    const kept = Object.fromEntries(FORWARDED.map((name) => [name, headers[name]]));
    const head = { ':method': method, ':path': target.replaceAll(SITE, this.site), ...kept };
    const stream = this.#session().request(head, { endStream: body === '' });
    if (body) stream.end(body.replaceAll(SITE, this.site), 'latin1');

    let pending = '';
    const watching = query.includes('watch=true');
    stream.on('response', ({ ':status': status = 502, 'content-type': type = '', etag }) => {
      response.writeHead(status, { 'content-type': type, ...(etag && { etag }) });
      if (watching && status === 200) this.watches.set(response, path);
    });
    stream.setEncoding('latin1').on('data', (chunk: string) => {
      pending += chunk;
      if (!watching || !pending.endsWith('\n')) return;
      response.write(this.#disguise(pending));
      pending = '';
    });
    stream.on('end', () => response.end(this.#disguise(pending))).on('error', () => response.destroy());
    response.on('close', () => {
      this.watches.delete(response);
      stream.close(constants.NGHTTP2_CANCEL);
    });
  }

  #disguise(text: string): Buffer {
    return Buffer.from(text.replaceAll(this.site, SITE).replaceAll(this.host.identity, this.#identity), 'latin1');
  }

  #session(): ClientHttp2Session {
    if (!this.#upstream || this.#upstream.closed || this.#upstream.destroyed) {
      // Its streams hear of an error too.
      this.#upstream = connect(this.host.cluster.server, { secureContext: this.host.login }).on(
        'error',
        () => undefined,
      );
    }
    return this.#upstream;
  }
}
