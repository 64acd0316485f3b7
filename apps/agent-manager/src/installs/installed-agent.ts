import { AGENT_NAME, BOOTSTRAP_SECRET, HUB_SECRET, readBootstrap, type Bootstrap } from '@beachhead/agents';
import { Deployment, Failure, Secret, secretData, type KubeClient } from '@beachhead/core';
import { X509Certificate } from 'node:crypto';

/** What one namespace of a cluster holds of an agent's credentials. */
export interface InstalledAgent {
  namespace: string;
  bootstrap?: Bootstrap;
  certificate?: { commonName?: string; expires: number };
}

/**
 * The agent credentials in `namespace`, which may be empty, and those of the cluster's other agents. The others are not
 * read if an agent is deployed in `namespace` and `isSettled` accepts it.
 */
export async function installedAgentsOf(
  client: KubeClient,
  namespace: string,
  isSettled: (own: InstalledAgent) => boolean,
  signal: AbortSignal,
): Promise<{ own: InstalledAgent; others: InstalledAgent[] }> {
  const query = { fieldSelector: `metadata.name=${AGENT_NAME}`, metadataOnly: true, signal };
  const places = (await client.list(Deployment, query)).flatMap(({ metadata }) =>
    metadata.deletionTimestamp ? [] : (metadata.namespace ?? []),
  );
  const read = async (place: string): Promise<InstalledAgent> => {
    const [bootstrap, hub] = await Promise.all(
      [BOOTSTRAP_SECRET, HUB_SECRET].map((name) => client.get(Secret, { namespace: place, name }, { signal })),
    );
    return { namespace: place, bootstrap: bootstrap && bootstrapIn(bootstrap), certificate: hub && certificateIn(hub) };
  };
  const own = await read(namespace);
  const others: InstalledAgent[] = [];
  if (places.includes(namespace) && isSettled(own)) return { own, others };
  // Sequential, since each concurrent request would cost a connection.
  for (const place of places) if (place !== namespace) others.push(await read(place));
  return { own, others };
}

/** A damaged bootstrap Secret counts as missing, and is rewritten. */
function bootstrapIn(secret: Secret): Bootstrap | undefined {
  try {
    return readBootstrap(secret);
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

function certificateIn(secret: Secret): InstalledAgent['certificate'] {
  try {
    const { users } = JSON.parse(secretData(secret).kubeconfig ?? '') as { users: [{ user: Record<string, string> }] };
    const pem = Buffer.from(users[0].user['client-certificate-data'] ?? '', 'base64');
    const { subject, validTo } = new X509Certificate(pem);
    return { commonName: /^CN=(.*)$/m.exec(subject)?.[1], expires: Date.parse(validTo) };
  } catch {
    return undefined;
  }
}
