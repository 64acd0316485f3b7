import { createAgent, trustIn, usualRoots } from '@beachhead/network';
import { LRUCache } from 'lru-cache';
import { X509Certificate } from 'node:crypto';
import type http from 'node:http';
import { createSecureContext, type SecureContext } from 'node:tls';
import { ChartError } from '../chart-error.ts';
import { digestOf } from '../digest.ts';

interface TlsSettings {
  /** PEM certificates to trust, besides the usual roots. */
  ca?: string;
  /** A PEM certificate and key to present. */
  clientCertificate?: { cert: string; key: string };
  insecureSkipVerify?: boolean;
}

export interface PoolSettings extends TlsSettings {
  /** On whose behalf requests are made, such as a namespace. Different owners share no connection. */
  owner?: string;
}

const keptAlive = { keepAlive: true, timeout: 30_000, maxFreeSockets: 8 };

/** An agent that is evicted from this cache finishes its requests, and its idle sockets time out. */
const agents = new LRUCache<string, http.Agent>({ max: 256 });
/** Cached apart from the agents, since creating a context with a CA parses all the usual roots again. */
const contexts = new LRUCache<string, SecureContext>({ max: 64 });

/** One pool for each owner and set of TLS settings, so that no request reuses another's CA or client certificate. */
export function agentFor(url: URL, pool: PoolSettings, tunnel?: URL): http.Agent {
  const { owner, ca, clientCertificate, insecureSkipVerify = false } = pool;
  const key = digestOf(JSON.stringify([url.protocol, owner, ca, clientCertificate, insecureSkipVerify, tunnel]));
  const known = agents.get(key);
  if (known) return known;
  const route = { protocol: url.protocol, proxy: tunnel, proxyTrust: tunnel && contextFor({ ca }) };
  const tls = url.protocol === 'https:' && { secureContext: contextFor(pool), rejectUnauthorized: !insecureSkipVerify };
  const agent = createAgent(route, { ...keptAlive, ...tls });
  agents.set(key, agent);
  return agent;
}

function contextFor(tls: TlsSettings): SecureContext {
  const key = digestOf(JSON.stringify([tls.ca, tls.clientCertificate]));
  const context = contexts.get(key) ?? secureContextFor(tls);
  contexts.set(key, context);
  return context;
}

function secureContextFor({ ca, clientCertificate }: TlsSettings): SecureContext {
  try {
    if (ca !== undefined) new X509Certificate(ca);
  } catch {
    throw new ChartError('bad-tls-settings', 'the CA is not a PEM certificate');
  }
  try {
    // Node's "ca" replaces the usual roots, but a private registry may redirect to a public host.
    return createSecureContext({ ...clientCertificate, ...trustIn(ca && [...usualRoots(), ca]) });
  } catch {
    throw new ChartError('bad-tls-settings', 'the client certificate and key are not a matching pair in PEM form');
  }
}
