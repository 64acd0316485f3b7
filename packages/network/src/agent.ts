import { Agent, type AgentConnectOpts } from 'agent-base';
import http from 'node:http';
import https from 'node:https';
import type { Socket } from 'node:net';
import { connect, type ConnectionOptions, type SecureContext, type TLSSocket } from 'node:tls';
import { hostnameOf, portOf } from './proxy-choice.ts';
import { PATIENT_DIALLING, Tunnels } from './tunnel.ts';

/** How a pool of connections reaches its servers. */
export interface Route {
  /** The servers' protocol: `http:` or `https:`. */
  protocol: string;
  /** From `parseProxy`. */
  proxy?: URL;
  /** What an HTTPS proxy's own certificate is checked against. Defaults to the usual roots. */
  proxyTrust?: SecureContext;
}

export function createAgent({ protocol, proxy, proxyTrust }: Route, settings: https.AgentOptions): http.Agent {
  const options = { ...PATIENT_DIALLING, ...settings };
  if (proxy) return new TunnelAgent({ protocol, proxy, proxyTrust }, options);
  return protocol === 'https:' ? new https.Agent(options) : new http.Agent(options);
}

/** One TLS connection outside any pool. It is returned before its handshake completes. */
export async function dialTls(server: URL, { proxy, proxyTrust }: Route, tls: ConnectionOptions): Promise<TLSSocket> {
  const [host, port] = [hostnameOf(server), portOf(server)];
  const socket = proxy && (await new Tunnels(proxy, proxyTrust).open(host, port));
  return connect({ ...PATIENT_DIALLING, ...tls, host, port, socket });
}

class TunnelAgent extends Agent {
  readonly #secure: boolean;
  readonly #tls: https.AgentOptions;
  readonly #tunnels: Tunnels;

  constructor({ protocol, proxy, proxyTrust }: Route & { proxy: URL }, options: https.AgentOptions) {
    super(options);
    this.#secure = protocol === 'https:';
    this.#tls = options;
    this.#tunnels = new Tunnels(proxy, proxyTrust);
  }

  // The library would guess this from the call stack, and so pool a freed connection under a key that no request uses.
  override isSecureEndpoint(): boolean {
    return this.#secure;
  }

  async connect(request: http.ClientRequest, options: AgentConnectOpts): Promise<Socket> {
    const { host = '', port } = options;
    const socket = await this.#tunnels.open(host, port, request);
    // With `host`, a server that is given by IP address is verified as that.
    return this.#secure ? connect({ ...options, ...this.#tls, host, port, path: undefined, socket }) : socket;
  }
}
