import { environmentProxy, parseProxy, type ProxyChoice, type TransportOptions } from '@beachhead/charts';
import type { Bucket, OCIRepository } from '@beachhead/core';
import type { SourceReader } from '../remote-files.ts';
import { secretIn, tlsIn, type NamedSecret } from './named-secret.ts';

/** The certificates and the proxy with which a source's server is reached. */
export async function connectionOf(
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
