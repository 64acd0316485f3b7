import { AGENT_OBJECT_LABELS, BOOTSTRAP_SECRET, HUB_SECRET, readBootstrap, type Bootstrap } from '@beachhead/agents';
import { asFailure, Informer, isRecord, Secret, secretData, stall } from '@beachhead/core';
import type { Failure, KubeClient, ObjectName } from '@beachhead/core';
import { encoded, formatCredentials, parseCredentials, type HubCredentials } from './credentials.ts';

/** A request for a certificate. It is stored before it is filed, so that a restart files no other. */
export interface PendingRequest {
  /** The UID of the cluster that the request is for. */
  uid: string;
  origin: string;
  request: string;
  key: string;
}

interface Stored {
  credentials?: HubCredentials;
  pending: PendingRequest[];
}

/** The agent's own cluster and namespace. */
interface Home {
  client: KubeClient;
  namespace: string;
  signal: AbortSignal;
}

export const JOIN_ADVICE = 'Run "beachhead cluster join NAME" on the hub, and apply what it prints to this cluster.';

/** The agent's credentials Secret. Each write replaces all of it, so a certificate always matches its key. */
export class CredentialStore {
  readonly #client: KubeClient;
  readonly #name: ObjectName;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#name = { namespace, name: HUB_SECRET };
  }

  async read(): Promise<Stored & { damaged: boolean }> {
    const secret = await this.#client.get(Secret, this.#name);
    const values = secret ? secretData(secret) : {};
    const credentials = parseCredentials(values);
    return { credentials, pending: parsePending(values.pending), damaged: !credentials && 'kubeconfig' in values };
  }

  async write({ credentials, pending }: Stored): Promise<void> {
    const values = { ...(credentials && formatCredentials(credentials)), pending: JSON.stringify(pending) };
    const secret = {
      apiVersion: Secret.apiVersion,
      kind: Secret.kind,
      metadata: { ...this.#name, labels: AGENT_OBJECT_LABELS },
      data: Object.fromEntries(Object.entries(values).map(([key, text]) => [key, encoded(text)])),
    };
    // An apply would leave behind the keys that a restore from a backup gave to another field manager.
    const exists = await this.#client.get(Secret, this.#name);
    await (exists ? this.#client.replace(Secret, secret) : this.#client.create(Secret, secret));
  }
}

function parsePending(text = '[]'): PendingRequest[] {
  const isWhole = (entry: unknown): entry is PendingRequest =>
    isRecord(entry) && ['uid', 'origin', 'request', 'key'].every((field) => typeof entry[field] === 'string');
  try {
    return (JSON.parse(text) as unknown[]).filter(isWhole);
  } catch {
    return [];
  }
}

/** A fault is returned, not thrown, so that a bad bootstrap Secret never blocks the renewal of a certificate. */
export async function findBootstrap(
  { client, namespace }: Home,
  { needed }: { needed: boolean },
): Promise<{ bootstrap?: Bootstrap; fault?: Failure }> {
  const secret = await client.get(Secret, { namespace, name: BOOTSTRAP_SECRET });
  if (!secret) {
    const message = `There is no Secret ${namespace}/${BOOTSTRAP_SECRET}. ${JOIN_ADVICE}`;
    return needed ? { fault: stall('BootstrapMissing', message) } : {};
  }
  try {
    return { bootstrap: readBootstrap(secret) };
  } catch (error) {
    return { fault: asFailure(error) };
  }
}

/** Calls `onChange` when the bootstrap Secret changes or the credentials are deleted, but not on the agent's writes. */
export function watchOwnSecrets({ client, namespace, signal }: Home, onChange: () => void): void {
  for (const name of [BOOTSTRAP_SECRET, HUB_SECRET]) {
    const scope = { namespace, fieldSelector: `metadata.name=${name}`, metadataOnly: true };
    const secrets = new Informer(client, Secret, scope);
    secrets.onChange((_, after) => {
      if (name === BOOTSTRAP_SECRET || !after) onChange();
    });
    secrets.start(signal).catch(() => undefined);
  }
}
