import { chartLocationOf, keyOf, type KubeClient, type LocalChart, Secret } from '@beachhead/core';
import { AdmissionDenial } from './review.ts';
import type { Rights } from './rights/rights.ts';

const SEND_TO = 'beachhead.dev/send-to';

/**
 * A forged review could name any Secret, and have its password sent to the forger's server. So the Secret must list the
 * servers that it is for. A Docker config already does, and a TLS key is never sent.
 */
export async function refuseStrayLogin(
  chart: LocalChart,
  client: KubeClient,
  rights: Rights,
  signal: AbortSignal,
): Promise<void> {
  const { path, secretRef } = chartLocationOf(chart);
  if (!secretRef) return;
  const name = { namespace: chart.metadata.namespace, name: secretRef.name };
  const title = `Secret ${keyOf(name)}, which spec.chart.secretRef names,`;
  if (!(await rights.has({ verb: 'get', group: '', resource: 'secrets', ...name }))) {
    throw new AdmissionDenial(403, `${title} may not be read by this user. Name another, or grant get on it.`);
  }
  const secret = await client.get(Secret, name, { signal });
  if (!secret) throw new AdmissionDenial(422, `${title} does not exist. Create it first.`);
  if (secret.data?.password === undefined || isListed(path, secret.metadata.annotations?.[SEND_TO])) return;
  const fix = `Annotate it with ${SEND_TO}, and the scheme and host of spec.chart.path, such as oci://registry.example.`;
  throw new AdmissionDenial(403, `${title} does not say that its password may go to that server. ${fix}`);
}

/** Compares text, since two URL parsers may find different hosts in one URL. */
export function isListed(path: string, servers = ''): boolean {
  const origins = servers.split(',').map((server) => /^\w+:\/\/[^/]+(?=\/?$)/.exec(server.trim())?.[0]);
  return origins.some((origin) => origin !== undefined && path.startsWith(`${origin}/`));
}
