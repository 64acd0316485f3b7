import { type ClusterIdentity, formatIdentity, type HubAddress, parseIdentity } from '@beachhead/agents';
import type { KeyPair } from '@beachhead/certificates';
import { createPrivateKey, X509Certificate } from 'node:crypto';

/** How the agent reaches the hub. */
export interface HubRoute extends HubAddress {
  /** Trust the public roots as well as `ca`, because the agent joined with no CA. */
  publicRoots?: boolean;
}

/** What the agent keeps from one run to the next. */
export interface HubCredentials extends KeyPair {
  route: HubRoute;
  cluster: ClusterIdentity;
  /** When the certificate arrived, in milliseconds by this machine's clock. */
  obtained: number;
  /** A hash of the bootstrap that these credentials came from, so that a new bootstrap can be recognized. */
  origin: string;
}

interface Kubeconfig {
  clusters: [{ cluster: Partial<Record<string, string>> }];
  users: [{ user: Partial<Record<string, string>> }];
}

interface Renewal extends CertificateValidity {
  /** When the certificate arrived, by this machine's clock. */
  obtained: number;
  /** Jitter from 0 to 1, so that a fleet which joined together does not renew together. */
  spread: number;
  /** Renew at this age at the latest; 0 for no such limit. */
  after: number;
}

// Kubernetes's signer backdates a certificate's start by this much.
const BACKDATING = 300_000;

export function encoded(text: string): string {
  return Buffer.from(text).toString('base64');
}

const decoded = (text = ''): string => Buffer.from(text, 'base64').toString();

/** As the values of a Secret. `kubeconfig` is one that kubectl can use too. */
export function formatCredentials({
  route,
  cluster,
  cert,
  key,
  obtained,
  origin,
}: HubCredentials): Record<string, string> {
  const { server, ca, serverName, publicRoots } = route;
  const hub = { server, 'certificate-authority-data': ca && encoded(ca), 'tls-server-name': serverName };
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'hub',
    contexts: [{ name: 'hub', context: { cluster: 'hub', user: 'agent' } }],
    clusters: [{ name: 'hub', cluster: hub }],
    users: [{ name: 'agent', user: { 'client-certificate-data': encoded(cert), 'client-key-data': encoded(key) } }],
  };
  return {
    kubeconfig: JSON.stringify(kubeconfig),
    cluster: formatIdentity(cluster),
    obtained: new Date(obtained).toISOString(),
    origin,
    'public-roots': String(publicRoots ?? false),
  };
}

/** Undefined for values that are missing or damaged. */
export function parseCredentials(values: Partial<Record<string, string>>): HubCredentials | undefined {
  try {
    const { clusters, users } = JSON.parse(values.kubeconfig ?? '') as Kubeconfig;
    const { server, 'certificate-authority-data': ca, 'tls-server-name': serverName } = clusters[0].cluster;
    const pair = {
      cert: decoded(users[0].user['client-certificate-data']),
      key: decoded(users[0].user['client-key-data']),
    };
    const cluster = parseIdentity(values.cluster);
    if (!server?.startsWith('https://') || !cluster || !belongTogether(pair)) return undefined;
    const route = { server, ca: decoded(ca) || undefined, serverName, publicRoots: values['public-roots'] === 'true' };
    return { ...pair, route, cluster, obtained: Date.parse(values.obtained ?? '') || 0, origin: values.origin ?? '' };
  } catch {
    return undefined;
  }
}

export function belongTogether({ cert, key }: KeyPair): boolean {
  try {
    return new X509Certificate(cert).checkPrivateKey(createPrivateKey(key));
  } catch {
    return false;
  }
}

/** In milliseconds, by the hub's clock. */
export interface CertificateValidity {
  notBefore: number;
  notAfter: number;
}

export function validityOf(cert: string): CertificateValidity {
  const { validFrom, validTo } = new X509Certificate(cert);
  return { notBefore: Date.parse(validFrom), notAfter: Date.parse(validTo) };
}

/** When to renew, by this machine's clock: with 20 to 25% of the lifetime left, even if that clock is wrong. */
export function renewalTime({ notBefore, notAfter, obtained, spread, after }: Renewal): number {
  const lifetime = notAfter - notBefore;
  const used = lifetime * (0.8 - 0.05 * spread);
  // A clock that is behind would renew too late, and one that is far ahead would never stop renewing.
  const latest = obtained + used - BACKDATING;
  const earliest = obtained + lifetime / 20;
  const due = Math.max(Math.min(notBefore + used, latest), earliest);
  return after > 0 ? Math.min(due, obtained + after) : due;
}
