import { ConfigMap, isApiError, retryOnConflict, type KubeClient } from '@beachhead/core';
import { admitRemoval, REMOVAL_BUDGET, removalBudgetIn, removalBudgetText } from '@beachhead/profiles';
import type { RemovalLimit, RemovalRequest } from '@beachhead/profiles';

const { name: NAME, key: KEY } = REMOVAL_BUDGET;
const ATTEMPTS = 10;
/** Without a backoff, a shard with many removals to record could win every race. */
const BACKOFF = { first: 10, longest: 500 };

/**
 * The count of removals, in a ConfigMap. Each write has the resourceVersion that its decision was based on, so neither
 * concurrent passes nor the deployers of several shards can overshoot the limit.
 */
export class RemovalBudgetStore {
  readonly limit: RemovalLimit;
  readonly #client: KubeClient;
  #namespace: string;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(client: KubeClient, namespace: string, limit: RemovalLimit) {
    this.#client = client;
    this.#namespace = namespace;
    this.limit = limit;
  }

  get title(): string {
    return `ConfigMap ${this.#namespace}/${NAME}`;
  }

  /** True once the removal is counted, and false if it must be held. */
  admit(request: Omit<RemovalRequest, 'at'>): Promise<boolean> {
    // Calls are serialized only to avoid conflicts within this process.
    const admitted = this.#turn.then(() => this.#admit(request));
    this.#turn = admitted.catch(() => undefined);
    return admitted;
  }

  #admit(request: Omit<RemovalRequest, 'at'>): Promise<boolean> {
    return retryOnConflict({ attempts: ATTEMPTS, codes: [404, 409], backoff: BACKOFF }, async () => {
      const metadata = { namespace: this.#namespace, name: NAME };
      const stored = await this.#client.get(ConfigMap, metadata);
      const budget = admitRemoval(removalBudgetIn(stored?.data?.[KEY]), { ...request, at: Date.now() }, this.limit);
      if (!budget) return false;
      const data = { [KEY]: removalBudgetText(budget) };
      try {
        if (stored) await this.#client.replace(ConfigMap, { ...stored, data });
        else await this.#client.create(ConfigMap, { apiVersion: 'v1', kind: ConfigMap.kind, metadata, data });
        return true;
      } catch (error) {
        // A deployer that runs outside the hub may have no namespace there.
        if (!stored && isApiError(error, 404)) this.#namespace = REMOVAL_BUDGET.spareNamespace;
        throw error;
      }
    });
  }
}
