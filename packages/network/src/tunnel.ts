import { HttpsProxyAgent } from 'https-proxy-agent';
import { EventEmitter } from 'node:events';
import type { ClientRequest } from 'node:http';
import { isIPv6, setDefaultAutoSelectFamilyAttemptTimeout, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { createSecureContext, type SecureContext } from 'node:tls';
import { SocksProxyAgent } from 'socks-proxy-agent';
import { ProxyError } from './proxy-choice.ts';
import { trustIn } from './trust.ts';

const LONGEST_CONNECT = 30_000;

/**
 * Node tries a name's addresses in turn, and by itself gives up each but the last after 250 ms, which is less than
 * one round trip of a satellite link. This outlasts two lost SYNs, which are sent again after 1 s and 3 s.
 */
export const PATIENT_DIALLING: { autoSelectFamilyAttemptTimeout: number } = { autoSelectFamilyAttemptTimeout: 4000 };

/** Reaches servers by CONNECT or SOCKS, so the proxy of an HTTPS server sees neither paths nor credentials. */
export class Tunnels {
  readonly #proxy: URL;
  readonly #library: HttpsProxyAgent<string> | SocksProxyAgent;

  constructor(proxy: URL, proxyTrust: SecureContext = createSecureContext(trustIn())) {
    this.#proxy = proxy;
    // The libraries throw at a password with a lone "%".
    const [username, password] = [proxy.username, proxy.password].map((part) => encodeURIComponent(unescape(part)));
    const address = Object.assign(new URL(proxy), { username, password });
    const timeout = LONGEST_CONNECT;
    // Go leaves every name for a SOCKS proxy to resolve, which the library does only under the scheme with an "h".
    this.#library = proxy.protocol.startsWith('socks')
      ? new SocksProxyAgent(address.href.replace(/^socks5:/, 'socks5h:'), { timeout })
      : new HttpsProxyAgent<string>(address, { ...PATIENT_DIALLING, timeout, secureContext: proxyTrust });
  }

  /** The libraries need a request to report to, but use only its events, so any EventEmitter will do. */
  async open(host: string, port: number, request: EventEmitter = new EventEmitter()): Promise<Socket> {
    let status = 200;
    request.once('proxyConnect', ({ statusCode }: { statusCode: number }) => (status = statusCode));
    const target = { host, port, secureEndpoint: false } as const;
    const socket = await this.#library.connect(request as ClientRequest, target).catch((cause) => {
      throw ProxyError.failure(this.#proxy, cause);
    });
    // The library would pass the proxy's refusal off as the server's answer.
    if (status !== 200) throw ProxyError.refusal(this.#proxy, `${isIPv6(host) ? `[${host}]` : host}:${port}`, status);
    // The time limit was for the proxy's answer. A watch may be silent for longer.
    return socket.setTimeout(0);
  }
}

/** Applies `PATIENT_DIALLING` to the connections that libraries make without our agents, such as a cloud's login. */
export function dialPatiently(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(PATIENT_DIALLING.autoSelectFamilyAttemptTimeout);
}
