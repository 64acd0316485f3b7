import { Agent, type AgentConnectOpts } from 'agent-base';
import { HttpsProxyAgent } from 'https-proxy-agent';
import http from 'node:http';
import https from 'node:https';
import { isIPv6, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect, createSecureContext, type SecureContext } from 'node:tls';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { PATIENT_DIALLING } from './dialling.ts';
import { ProxyError } from './proxy-error.ts';
import { trustIn } from './trust.ts';

/** How a pool of connections reaches its servers. */
export interface Route {
  /** The servers', `http:` or `https:`. */
  protocol: string;
  /** From `parseProxy`. */
  proxy?: URL;
  /** What an HTTPS proxy's own certificate is checked against [the usual roots]. */
  proxyTrust?: SecureContext;
}

const LONGEST_CONNECT = 30_000;

export function createAgent({ protocol, proxy, proxyTrust }: Route, settings: https.AgentOptions): http.Agent {
  const options = { ...PATIENT_DIALLING, ...settings };
  if (proxy) return new TunnelAgent({ protocol, proxy, proxyTrust }, options);
  return protocol === 'https:' ? new https.Agent(options) : new http.Agent(options);
}

/** Reaches servers by CONNECT or SOCKS, so the proxy of an HTTPS server sees neither paths nor credentials. */
class TunnelAgent extends Agent {
  readonly #secure: boolean;
  readonly #tls: https.AgentOptions;
  readonly #proxy: URL;
  readonly #tunnels: HttpsProxyAgent<string> | SocksProxyAgent;

  constructor(route: Route & { proxy: URL }, options: https.AgentOptions) {
    super(options);
    const { protocol, proxy, proxyTrust = createSecureContext(trustIn()) } = route;
    this.#secure = protocol === 'https:';
    this.#tls = options;
    this.#proxy = proxy;
    // The libraries throw at a password with a lone "%".
    const [username, password] = [proxy.username, proxy.password].map((part) => encodeURIComponent(unescape(part)));
    const address = Object.assign(new URL(proxy), { username, password });
    const timeout = LONGEST_CONNECT;
    // Go leaves every name for a SOCKS proxy to resolve, which the library does only under the scheme with an "h".
    this.#tunnels = proxy.protocol.startsWith('socks')
      ? new SocksProxyAgent(address.href.replace(/^socks5:/, 'socks5h:'), { timeout })
      : new HttpsProxyAgent<string>(address, { ...PATIENT_DIALLING, timeout, secureContext: proxyTrust });
  }

  // The library would guess from the stack, and so file a freed connection where no request finds it.
  override isSecureEndpoint(): boolean {
    return this.#secure;
  }

  async connect(request: http.ClientRequest, options: AgentConnectOpts): Promise<Socket> {
    const { host = '', port } = options;
    let status = 200;
    request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode));
    const socket = await this.#tunnels.connect(request, { host, port, secureEndpoint: false }).catch((cause) => {
      throw ProxyError.failure(this.#proxy, cause);
    });
    // The library would pass the proxy's refusal off as the server's answer.
    if (status !== 200) throw ProxyError.refusal(this.#proxy, `${isIPv6(host) ? `[${host}]` : host}:${port}`, status);
    // The time limit was for the proxy's answer. A watch may be silent for longer.
    socket.setTimeout(0);
    // With `host`, a server that is given by IP address is verified as that.
    return this.#secure ? connect({ ...options, ...this.#tls, host, port, path: undefined, socket }) : socket;
  }
}
