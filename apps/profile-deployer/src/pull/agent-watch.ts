import { AGENT_LEASE, boundReport, ORDER_NAME, PARCEL_LABEL } from '@beachhead/agents';
import { Informer, isApiError, Lease, messageOf, ReleaseOrder, resourceNameOf, Secret } from '@beachhead/core';
import {
  timestamp,
  type InformerOptions,
  type Kind,
  type KubeClient,
  type KubeObject,
  type Logger,
} from '@beachhead/core';

/** `heardAt` is when the agent last wrote the object, by the hub's clock. */
export type WithWriteTime<T> = T & { heardAt?: string };

export type Topic = 'order' | 'lease' | 'parcels';

/**
 * Watches the orders, Leases and parcels in the clusters' hub namespaces. An object belongs to the cluster whose
 * namespace it is in, whatever its labels say, and everything that a site wrote is size-limited before it is cached.
 */
export class AgentWatch {
  readonly orders: Informer<WithWriteTime<ReleaseOrder>>;
  readonly leases: Informer<WithWriteTime<Lease>>;
  /** The metadata of parcels: the Secrets that hold the charts and values of orders. */
  readonly parcels: Informer<Secret>;
  readonly #listeners = new Map<string, (topic: Topic) => void>();
  readonly #unlisted = new Set<Kind>();
  readonly #forbidden = new Set<Kind>();
  readonly #waiters = new Map<string, () => void>();

  constructor(client: KubeClient, log: Logger, signal: AbortSignal) {
    const watch = <T extends KubeObject>(topic: Topic, kind: Kind<T>, options: InformerOptions<T>): Informer<T> => {
      const onError = (error: unknown): void => {
        if (isApiError(error, 403) && this.#forbidden.has(kind)) return;
        log.warn('A watch failed', { resource: resourceNameOf(kind), error: messageOf(error) });
        if (isApiError(error, 403) && this.#unlisted.has(kind)) this.#settle(kind, 'forbidden');
      };
      const informer = new Informer(client, kind, { ...options, onError });
      informer.onChange((before, after) => {
        if (topic !== 'parcels' || !after) this.#listeners.get((after ?? before)?.metadata.namespace ?? '')?.(topic);
      });
      informer.onServed(() => this.#tellAll(topic));
      this.#unlisted.add(kind);
      informer.start(signal).then(
        () => this.#settle(kind, 'listed'),
        () => undefined,
      );
      return informer;
    };
    this.orders = watch('order', ReleaseOrder, { fieldSelector: `metadata.name=${ORDER_NAME}`, trim: trimOrder });
    this.leases = watch('lease', Lease, { fieldSelector: `metadata.name=${AGENT_LEASE}`, trim: trimLease });
    this.parcels = watch('parcels', Secret, { labelSelector: PARCEL_LABEL, metadataOnly: true, trim: bare });
  }

  /** The resources that the hub does not let this process list. Push mode does without them. */
  get forbidden(): string[] {
    return [...this.#forbidden].map(resourceNameOf).sort();
  }

  /** Whether every kind has been listed or found forbidden. If not, `wake` is called when that is so. */
  isFilled(key: string, wake: () => void): boolean {
    if (this.#unlisted.size > 0) this.#waiters.set(key, wake);
    return this.#unlisted.size === 0;
  }

  orderIn(namespace: string): WithWriteTime<ReleaseOrder> | undefined {
    return this.orders.store.get({ namespace, name: ORDER_NAME });
  }

  leaseIn(namespace: string): WithWriteTime<Lease> | undefined {
    return this.leases.store.get({ namespace, name: AGENT_LEASE });
  }

  /** Sets a namespace's only listener, and returns a function that removes it. For parcels it gets only deletions. */
  listen(namespace: string, listener: (topic: Topic) => void): () => void {
    this.#listeners.set(namespace, listener);
    return () => void (this.#listeners.get(namespace) === listener && this.#listeners.delete(namespace));
  }

  #settle(kind: Kind, outcome: 'listed' | 'forbidden'): void {
    this.#unlisted.delete(kind);
    if (outcome === 'forbidden') this.#forbidden.add(kind);
    else if (this.#forbidden.delete(kind)) this.#tellAll('order');
    if (this.#unlisted.size > 0) return;
    for (const wake of this.#waiters.values()) wake();
    this.#waiters.clear();
  }

  #tellAll(topic: Topic): void {
    for (const listener of this.#listeners.values()) listener(topic);
  }
}

function trimOrder(order: ReleaseOrder): WithWriteTime<ReleaseOrder> {
  return { ...bare(order), spec: order.spec, status: boundReport(order.status), heardAt: writtenAt(order, 'f:status') };
}

export function trimLease(lease: Lease): WithWriteTime<Lease> {
  const { holderIdentity, leaseDurationSeconds, renewTime } = { ...lease.spec };
  const spec = { holderIdentity: holderIdentity?.slice(0, 1), leaseDurationSeconds, renewTime };
  return { ...bare(lease), spec, heardAt: writtenAt(lease, 'f:spec') };
}

function bare({ apiVersion, kind, metadata }: KubeObject): KubeObject {
  const { name, namespace, uid, resourceVersion, generation } = metadata;
  return { apiVersion, kind, metadata: { name, namespace, uid, resourceVersion, generation } };
}

// The API server dates each write in managedFields, so the result does not depend on the site's clock.
function writtenAt({ metadata }: KubeObject, part: string): string {
  const times = (metadata.managedFields ?? [])
    .filter(({ fieldsV1 }) => fieldsV1?.[part])
    .map((entry) => Date.parse((entry as { time?: string }).time ?? ''))
    .filter(Number.isFinite);
  return timestamp(new Date(times.length > 0 ? Math.min(Math.max(...times), Date.now()) : Date.now()));
}
