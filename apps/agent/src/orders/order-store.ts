import { messageOf, retryWithBackoff, sameJson, Secret } from '@beachhead/core';
import type { KubeClient, Logger, ObjectName } from '@beachhead/core';
import { packOrder, unpackOrder, type KeptOrder } from './kept-order.ts';

const SECRET = 'beachhead-agent-order';
const KEY = 'order.json.gz';
const BACKOFF = { first: 250, longest: 10_000 };

/** Keeps the last good order in a Secret of the agent's own namespace. */
export class OrderStore {
  kept?: KeptOrder;
  readonly #client: KubeClient;
  readonly #name: ObjectName;
  readonly #log: Logger;

  constructor(client: KubeClient, namespace: string, log: Logger) {
    this.#client = client;
    this.#name = { namespace, name: SECRET };
    this.#log = log;
  }

  /** Retries until the cluster answers. */
  async load(signal: AbortSignal): Promise<void> {
    const read = async (): Promise<void> => {
      const secret = await this.#client.get(Secret, this.#name, { signal });
      this.kept = secret && unpackOrder(Buffer.from(secret.data?.[KEY] ?? '', 'base64'));
      if (secret && !this.kept) this.#log.warn('Ignoring a damaged copy of the order', { secret: SECRET });
    };
    await retryWithBackoff(BACKOFF, signal, read, (error) => {
      this.#log.warn('Cannot read the kept order', { error: messageOf(error) });
    });
  }

  /** Stores the order, unless it is unchanged. */
  async keep(kept: KeptOrder | undefined, signal: AbortSignal): Promise<void> {
    if (sameJson(kept, this.kept)) return;
    const packed = kept && packOrder(kept);
    if (packed) {
      const data = { [KEY]: packed.toString('base64') };
      await this.#client.apply(Secret, { apiVersion: 'v1', kind: 'Secret', metadata: this.#name, data }, { signal });
    } else {
      if (kept) this.#log.warn('The order is too large to keep, so a restart will need the hub');
      await this.#client.delete(Secret, this.#name, { signal });
    }
    this.kept = kept;
  }
}
