import * as network from '@beachhead/network';
import type { ProxyChoice } from '@beachhead/network';
import { digestOf } from '../digest.ts';
import type { Limits } from '../limits.ts';
import type { Credentials } from './credentials.ts';
import { proxyFault } from './network-fault.ts';
import { createTransport, type Transport, type TransportOptions } from './transport.ts';

export interface RepositoryOptions extends TransportOptions {
  /** `oci://` for a registry; `http://` or `https://` for a repository with an index.yaml. */
  url: string;
  /** If given, the URL's scheme must agree. */
  type?: 'default' | 'oci';
  /** Speak plain HTTP to a registry. An index repository uses its URL's scheme, but may then point to plain HTTP. */
  plainHttp?: boolean;
  /** Defaults to `environmentProxy`. */
  proxy?: ProxyChoice;
  credentials?: Credentials;
  /** Also send the credentials to other hosts that the index names for a chart. */
  passCredentials?: boolean;
  limits?: Limits;
}

type TlsKeys = Pick<TransportOptions, 'ca' | 'clientCertificate'>;

/** Identifies one owner with one set of credentials. Everything that is cached between requests is keyed by it. */
export function poolKeyOf({ owner, url, credentials, clientCertificate }: RepositoryOptions): string {
  const { username, password } = new URL(url);
  return digestOf(JSON.stringify([owner, username, password, credentials, clientCertificate]));
}

export function transportFor(options: RepositoryOptions): Transport {
  return createTransport({ ...options, owner: poolKeyOf(options), proxy: options.proxy ?? environmentProxy });
}

/**
 * The TLS settings in a Secret, under today's keys or Flux's older ones. `halfPair` means that it has a certificate
 * without a key, or the reverse.
 */
export function tlsSettingsIn(data: Partial<Record<string, string>>): { tls: TlsKeys; halfPair: boolean } {
  const ca = data['ca.crt'] || data.caFile || undefined;
  const cert = data['tls.crt'] || data.certFile;
  const key = data['tls.key'] || data.keyFile;
  if (cert && key) return { tls: { ca, clientCertificate: { cert, key } }, halfPair: false };
  return { tls: { ca }, halfPair: Boolean(cert || key) };
}

/** Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY as helm does. A bad address is a `ChartError`. */
export function environmentProxy(url: URL, environment?: NodeJS.ProcessEnv): URL | undefined {
  return withChartError(() => network.environmentProxy(url, environment));
}

/** `setting` says where the address was given. A bad one is a `ChartError`, which does not repeat it. */
export function parseProxy(address: string, setting: string): URL {
  return withChartError(() => network.parseProxy(address, setting));
}

function withChartError<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof network.ProxyError ? proxyFault(error) : error;
  }
}
