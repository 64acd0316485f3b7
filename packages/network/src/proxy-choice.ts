import { BlockList, isIP } from 'node:net';
import { networkFaultOf } from './network-fault.ts';

/** The proxy for an address, with its login as user info; undefined for a direct connection. */
export type ProxyChoice = (url: URL) => URL | undefined;

const alwaysDirect = ['localhost', '127.0.0.0/8', '::1'];

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY as helm and kubectl do, so that one setting serves them all. */
export function environmentProxy(url: URL, environment: NodeJS.ProcessEnv = process.env): URL | undefined {
  const read = (name: string): string => environment[name] || environment[name.toLowerCase()] || '';
  const variable = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const address = read(variable);
  if (!address) return undefined;
  const exceptions = read('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/);
  return [...alwaysDirect, ...exceptions].some((entry) => covers(entry, url))
    ? undefined
    : parseProxy(address, variable);
}

/** `setting` says where the address was given. The error never repeats the text, which may hold a password. */
export function parseProxy(address: string, setting: string): URL {
  const text = address.includes('://') ? address : `http://${address}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.host && /^(https?|socks5h?):$/.test(url.protocol)) return url;
  throw new ProxyError(`${setting} is not the http://, https:// or socks5:// address of a proxy`);
}

function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const host = hostnameOf(url);
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(entry) ?? [];
  if (port && Number(port) !== portOf(url)) return false;
  const name = bracketed ?? plain ?? entry;
  if (isIP(host)) return inNetwork(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : domain !== '' && `.${host}`.endsWith(`.${domain}`);
}

/** `network` is one address, or a CIDR range. */
function inNetwork(host: string, network: string): boolean {
  const [family, width] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, first = '', prefix = width] = /^([^/]+)(?:\/(\d+))?$/.exec(network) ?? [];
  if (isIP(first) !== isIP(host) || Number(prefix) > width) return false;
  const addresses = new BlockList();
  addresses.addSubnet(first, Number(prefix), family);
  return addresses.check(host, family);
}

/** The host as sockets want it, without the brackets of an IPv6 address. */
export function hostnameOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** The fault lies with a proxy or its address, not with the server behind it. The message never holds a login. */
export class ProxyError extends Error {
  override readonly name = 'ProxyError';
  /** The HTTP status with which it refused. */
  readonly status: number | undefined;

  constructor(message: string, options: ErrorOptions & { status?: number } = {}) {
    super(message, options);
    this.status = options.status;
  }

  static refusal({ host }: URL, target: string, status: number): ProxyError {
    const cause = status === 407 ? 'wants a login that it accepts' : `did not connect to ${target}`;
    return new ProxyError(`the proxy ${host} ${cause} (HTTP ${status})`, { status });
  }

  static failure({ host }: URL, cause: unknown): ProxyError {
    // The libraries' own errors have no code, but a short message.
    const { code, message } = cause as NodeJS.ErrnoException;
    const fault = code ? networkFaultOf(cause, host).message : `${host}: ${message.slice(0, 100)}`;
    return new ProxyError(`the proxy failed: ${fault}`, { cause });
  }
}
