import { canonicalJson, isApiError, type KubeClient, retry, Secret } from '@beachhead/core';
import { createHmac, randomBytes } from 'node:crypto';

/** The HMAC of some JSON values, in hex. Make the first a word for the purpose, so that it is valid for no other. */
export type Signer = (...parts: unknown[]) => string;

const NAME = 'chart-operator-signing-key';
const KEY_BYTES = 32;

export function signerFor(key: Buffer): Signer {
  return (...parts) => createHmac('sha256', key).update(canonicalJson(parts)).digest('hex');
}

/** The signing key that all replicas share. The first replica to need it creates it. */
export class SigningKey {
  readonly #client: KubeClient;
  readonly #metadata: { namespace: string; name: string };
  #known?: Buffer;

  constructor(client: KubeClient, namespace: string) {
    this.#client = client;
    this.#metadata = { namespace, name: NAME };
  }

  /** Reads the key each time, so that replicas cannot come to differ. */
  async signer(signal: AbortSignal): Promise<Signer> {
    const secret = (await this.#client.get(Secret, this.#metadata, { signal })) ?? (await this.#create(signal));
    const key = Buffer.from(secret?.data?.key ?? '', 'base64');
    if (key.length < KEY_BYTES) {
      const cause = `Secret ${this.#metadata.namespace}/${NAME} has no "key" of ${KEY_BYTES} bytes or more`;
      throw retry('SigningKeyInvalid', `${cause}. Restore it from a backup, or delete it to have a new one made.`);
    }
    this.#known = key;
    return signerFor(key);
  }

  // A deleted key is restored from memory, since everything that it signed would become invalid.
  async #create(signal: AbortSignal): Promise<Secret | undefined> {
    const data = { key: (this.#known ?? randomBytes(KEY_BYTES)).toString('base64') };
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: this.#metadata, immutable: true, data };
    try {
      return await this.#client.create(Secret, secret, { signal });
    } catch (error) {
      if (!isApiError(error, 409)) throw error;
      return this.#client.get(Secret, this.#metadata, { signal });
    }
  }
}
