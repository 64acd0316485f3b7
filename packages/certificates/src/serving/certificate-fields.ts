import { messageOf } from '@beachhead/core';
import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP, SocketAddress } from 'node:net';
import { createSecureContext } from 'node:tls';
import type { KeyPair, Validity } from '../certificate-authority.ts';

// A certificate starts early, by an hour or a tenth of its life, so that a client whose clock is behind accepts it.
const MOST_BACKDATING = 3_600_000;

/** What a server presents, and what its clients must trust. */
export interface ServingPair extends KeyPair {
  /** Certificates and nothing else, so it is safe to hand out. Undefined if the Secret names no CA. */
  caBundle: string | undefined;
  /** In milliseconds since 1970. */
  expires: number;
}

const DNS_NAME = /^(\*\.)?[a-z\d]([\w-]{0,61}[a-z\d])?(\.[a-z\d]([\w-]{0,61}[a-z\d])?)*$/;

export function pemBlocks(text = ''): string[] {
  return (text.match(/-----BEGIN [A-Z\d ]+-----[^-]+-----END [A-Z\d ]+-----/g) ?? []).map((block) => `${block}\n`);
}

/** The certificates that can be read, in order. Anything else, such as a key, is left out. */
export function certificatesIn(text?: string): X509Certificate[] {
  return pemBlocks(text).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

export function isKeyOf(certificate: X509Certificate, key = ''): boolean {
  try {
    return certificate.checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

export function validityFrom(now: number, lifetime: number): Validity {
  return { notBefore: new Date(now - Math.min(MOST_BACKDATING, lifetime / 10)), notAfter: new Date(now + lifetime) };
}

export function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

/** When a certificate was issued: the `now` that `validityFrom` was given. */
export function issueOf(certificate: X509Certificate): number {
  const start = Date.parse(certificate.validFrom);
  return start + Math.min(MOST_BACKDATING, (expiryOf(certificate) - start) / 11);
}

/** When to renew: two thirds through its life. Only the certificate counts, so replicas with different flags agree. */
export function renewalOf(certificate: X509Certificate): number {
  return expiryOf(certificate) - (expiryOf(certificate) - issueOf(certificate)) / 3;
}

/** Reads the values of a TLS Secret, or throws what is wrong with them. `title` names the Secret. */
export function servingPairIn(data: Record<string, string>, title: string, now: number): ServingPair {
  const { 'tls.crt': cert = '', 'tls.key': key = '', 'ca.crt': ca = '' } = data;
  const [leaf] = certificatesIn(cert);
  if (!leaf) throw new Error(`${title} has no certificate under tls.crt. Put the server's chain there, as PEM.`);
  if (!isKeyOf(leaf, key)) {
    throw new Error(`tls.key of ${title} is not the key of tls.crt. Put that key there, as PEM with no passphrase.`);
  }
  const expires = expiryOf(leaf);
  if (expires <= now) throw new Error(`tls.crt of ${title} expired at ${new Date(expires).toISOString()}. Renew it.`);
  const caBundle = certificatesIn(ca).map(String).join('') || undefined;
  if (ca.trim() && !caBundle) throw new Error(`ca.crt of ${title} holds no certificate. Put the CA there, as PEM.`);
  try {
    createSecureContext({ cert, key });
  } catch (cause) {
    throw new Error(`TLS cannot use tls.crt of ${title} (${messageOf(cause)}). Replace it.`, { cause });
  }
  return { cert, key, caBundle, expires };
}

/** Sorted, each once and in one spelling. Throws for what no certificate can name. */
export function hostNames(hosts: readonly string[]): string[] {
  const spelled = hosts.map((host) => {
    if (isIP(host) === 6) return new SocketAddress({ address: host, family: 'ipv6' }).address;
    if (host.length <= 253 && DNS_NAME.test(host.toLowerCase())) return host.toLowerCase();
    throw new Error(`"${host}" is neither a DNS name nor an IP address. Leave out any scheme, port and path.`);
  });
  return [...new Set(spelled)].sort();
}

export function hostNamesOf({ subjectAltName = '' }: X509Certificate): string[] {
  return hostNames([...subjectAltName.matchAll(/(?:DNS|IP Address):([^,]+)/g)].map(([, host = '']) => host));
}

/** The names by which Pods reach a Service. */
export function serviceHostNames(service: string, namespace: string): string[] {
  return ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.cluster.local`].map((end) => service + end);
}
