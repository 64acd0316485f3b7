import { readFileSync } from 'node:fs';
import { rootCertificates, type SecureContextOptions } from 'node:tls';

/**
 * TLS options that trust these PEM certificates alone, or else the usual roots. Each is trusted for itself, as in Go:
 * OpenSSL would otherwise want the root above an intermediate CA too.
 */
export function trustIn(ca?: string | string[]): SecureContextOptions {
  const trusted = ca || (process.env.NODE_EXTRA_CA_CERTS ? usualRoots() : undefined);
  return trusted ? { ca: trusted, allowPartialTrustChain: true } : {};
}

/** What `openssl x509 -addtrust clientAuth` appends to a certificate. */
const TRUSTED_FOR_CLIENTS = Buffer.from('300c300a06082b06010505070302', 'hex');

/**
 * Like `trustIn`, for a server's `ca`. Node's servers ignore `allowPartialTrustChain`, so each certificate is marked as
 * trusted instead.
 */
export function trustInClientsOf(ca: string): string[] {
  return [...ca.matchAll(/-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g)].map(([, body = '']) => {
    const marked = Buffer.concat([Buffer.from(body, 'base64'), TRUSTED_FOR_CLIENTS]).toString('base64');
    return `-----BEGIN TRUSTED CERTIFICATE-----\n${marked.replace(/.{1,64}/g, '$&\n')}-----END TRUSTED CERTIFICATE-----\n`;
  });
}

/** Node's own root certificates, and those of NODE_EXTRA_CA_CERTS. */
export function usualRoots(): string[] {
  const extra = process.env.NODE_EXTRA_CA_CERTS;
  try {
    return [...rootCertificates, ...(extra ? [readFileSync(extra, 'utf8')] : [])];
  } catch {
    // Node warned about the unreadable file at start-up, and carried on without it too.
    return [...rootCertificates];
  }
}
