import { environmentProxy, parseProxy, type ProxyChoice, type TransportOptions } from '@beachhead/charts';
import { keyOf, titleOf, type Bucket, type OCIRepository } from '@beachhead/core';
import type { SourceReader } from '../remote-files.ts';
import { secretIn, tlsIn, type NamedSecret } from './named-secret.ts';

/** The certificates and the proxy with which a source's server is reached. */
export async function sourceConnectionOf(
  source: Bucket | OCIRepository,
  { hub, ca }: SourceReader,
): Promise<TransportOptions> {
  const certificates = await secretIn('certSecretRef', source, hub);
  const proxy = await secretIn('proxySecretRef', source, hub);
  const tls = certificates && tlsIn(certificates);
  if (certificates && !tls) throw certificates.fault('has no certificate', 'Add ca.crt, or tls.crt and tls.key, to it');
  return {
    ...tls,
    ...(ca && { ca: `${tls?.ca ?? ''}\n${ca}` }),
    owner: source.metadata.namespace,
    proxy: proxy ? proxyIn(proxy) : environmentProxy,
    // The signal holds one deadline for all the requests of a pass.
    timeout: Infinity,
  };
}

function proxyIn(secret: NamedSecret): ProxyChoice {
  const { address = '', username, password = '' } = secret.data;
  let url: URL;
  try {
    url = parseProxy(address.trim(), 'address');
  } catch {
    throw secret.fault('has no valid address', 'Give one that starts with http://, https:// or socks5://');
  }
  if (username) Object.assign(url, { username: encodeURIComponent(username), password: encodeURIComponent(password) });
  return () => url;
}

/** The Secret that a field names, or else how to name one. It completes "Put it in …". */
export function secretPlaceOf(
  source: Bucket | OCIRepository,
  field: 'secretRef' | 'certSecretRef' | 'proxySecretRef',
): string {
  const name = source.spec[field]?.name;
  return name
    ? `Secret ${keyOf({ namespace: source.metadata.namespace, name })}, the spec.${field} of ${titleOf(source)}`
    : `a Secret, and name it in spec.${field} of ${titleOf(source)}`;
}

/** The fix for a fault in the scheme or the certificates of a connection. Undefined for any other code. */
export function connectionFixFor(code: string, source: Bucket | OCIRepository): string | undefined {
  switch (code) {
    case 'server-is-http':
      return `Set spec.insecure: true on ${titleOf(source)}`;
    case 'server-is-https':
      return `Remove spec.insecure from ${titleOf(source)}`;
    case 'untrusted-certificate':
      return `Put that authority's certificate under ca.crt in ${secretPlaceOf(source, 'certSecretRef')}`;
    case 'client-certificate-refused':
      return `Put one under tls.crt and tls.key in ${secretPlaceOf(source, 'certSecretRef')}`;
    case 'bad-tls-settings':
      return `Correct ${secretPlaceOf(source, 'certSecretRef')}`;
    default:
      return undefined;
  }
}
