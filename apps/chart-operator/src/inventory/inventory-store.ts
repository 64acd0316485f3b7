import { type KubeClient, keyOf, LocalChart, type Logger, messageOf, nameOfKey, pause, Secret } from '@beachhead/core';
import { timingSafeEqual } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Signer } from '../render/index.ts';
import type { Inventory } from './inventory.ts';

const LABEL = 'beachhead.dev/ledger-of';
const COLLECTION_INTERVAL = 600_000;
const CHART = 'beachhead.dev/ledger-chart';

interface InventoryStoreOptions {
  client: KubeClient;
  /** The operator's own. */
  namespace: string;
  signer(this: void, signal: AbortSignal): Promise<Signer>;
}

/**
 * Keeps each HelmChart's inventory in a signed Secret, `chart-ledger-<uid>`, which the HelmChart's author cannot reach.
 * "Ledger" in the stored names means the inventory.
 */
export class InventoryStore {
  readonly #options: InventoryStoreOptions;

  constructor(options: InventoryStoreOptions) {
    this.#options = options;
  }

  /** An inventory that the operator did not sign for this HelmChart counts as absent. */
  async read(chart: LocalChart, signal: AbortSignal): Promise<Inventory | undefined> {
    const secret = await this.#options.client.get(Secret, this.#nameFor(chart), { signal });
    const { ledger: inventory, signature = '' } = secret?.data ?? {};
    if (!inventory) return undefined;
    const [given, due] = [Buffer.from(signature, 'base64'), await this.#signatureOf(chart, inventory, signal)];
    if (given.length !== due.length || !timingSafeEqual(given, due)) return undefined;
    return JSON.parse(gunzipSync(Buffer.from(inventory, 'base64')).toString()) as Inventory;
  }

  async write(chart: LocalChart, content: Inventory, signal: AbortSignal): Promise<void> {
    const inventory = gzipSync(JSON.stringify(content)).toString('base64');
    const signature = (await this.#signatureOf(chart, inventory, signal)).toString('base64');
    const marks = { labels: { [LABEL]: chart.metadata.uid ?? '' }, annotations: { [CHART]: keyOf(chart.metadata) } };
    const metadata = { ...this.#nameFor(chart), ...marks };
    signal.throwIfAborted();
    // Never aborted, since an aborted write could still land after the next one.
    await this.#options.client.apply(Secret, {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata,
      data: { ledger: inventory, signature },
    });
  }

  async forget(chart: LocalChart, signal: AbortSignal): Promise<void> {
    await this.#options.client.delete(Secret, this.#nameFor(chart), { signal });
  }

  /** Deletes the inventories of HelmCharts whose finalizer someone removed. Their objects are left alone. */
  async keepCollecting(log: Logger, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.#collect(signal);
      } catch (error) {
        if (!signal.aborted)
          log.warn('Cannot delete the inventories of deleted HelmCharts', { error: messageOf(error) });
      }
      await pause(COLLECTION_INTERVAL, signal);
    }
  }

  async #collect(signal: AbortSignal): Promise<void> {
    const { client, namespace } = this.#options;
    const secrets = await client.list(Secret, { namespace, labelSelector: LABEL, metadataOnly: true, signal });
    if (secrets.length === 0 || !(await client.locate(LocalChart, { signal }))) return;
    for (const { metadata } of secrets) {
      const key = metadata.annotations?.[CHART];
      const chart = key ? await client.get(LocalChart, nameOfKey(key), { signal }) : undefined;
      if (chart?.metadata.uid !== metadata.labels?.[LABEL]) await client.delete(Secret, metadata, { signal });
    }
  }

  #nameFor({ metadata }: LocalChart): { namespace: string; name: string } {
    return { namespace: this.#options.namespace, name: `chart-ledger-${metadata.uid}` };
  }

  async #signatureOf({ metadata }: LocalChart, inventory: string, signal: AbortSignal): Promise<Buffer> {
    const sign = await this.#options.signer(signal);
    return Buffer.from(sign('ledger', metadata.uid, keyOf(metadata), inventory));
  }
}
