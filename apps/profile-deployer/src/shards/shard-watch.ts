import { Informer, isApiError, Lease, messageOf, type Election, type KubeClient, type Logger } from '@beachhead/core';
import { LeaseTimer } from '../lease-timer.ts';
import { claimedKeyOf } from './claim.ts';
import { isShardLease, leaseSuffixOf } from './shard-names.ts';

export interface WatchParts {
  client: KubeClient;
  election: Election;
  shard: string | undefined;
  log: Logger;
}

/** Watches the Leases that show which shards are alive, and the claims. A shard is identified by its Lease's name. */
export class ShardWatch {
  readonly leases: Informer<Lease>;
  readonly election: Election;
  readonly own: string;
  readonly #parts: WatchParts;
  readonly #timers = new Map<string, LeaseTimer>();
  readonly #named = new Set<string>();
  readonly #listeners = new Map<string, () => void>();
  #filled = false;

  constructor(parts: WatchParts) {
    const { client, election, shard } = (this.#parts = parts);
    this.election = election;
    this.own = this.leaseOf(shard);
    const onError = (error: unknown): void => this.#failed(error);
    this.leases = new Informer(client, Lease, { namespace: election.namespace, onError });
    this.leases.onChange((before, after) => this.#changed((after ?? before) as Lease, after));
  }

  /**
   * Call it only once this process leads: a shard that took a cluster from the previous leader relies on this process
   * listing the claims afterwards.
   */
  start(signal: AbortSignal): void {
    this.leases.start(signal).then(
      () => this.#fill(),
      () => undefined,
    );
  }

  /** Whether there is any shard but the default one, dead or alive. */
  get sharded(): boolean {
    return this.own !== this.election.id || this.#named.size > 0;
  }

  /** Whether this deployer must stay idle: it has no Lease, so the live shards cannot tell it from a dead one. */
  get sidelined(): boolean {
    return !this.election.enabled && [...this.#named].some((name) => !this.hasLapsed(name));
  }

  /** Whether this deployer is the coordinator, which writes what belongs to no shard: the first live shard by name. */
  get coordinates(): boolean {
    const earlier = [this.election.id, ...this.#named].filter((name) => name < this.own);
    return !this.sidelined && earlier.every((name) => this.hasLapsed(name));
  }

  /** Calls `wake` when a shard comes or goes, or the claim on `key` changes. Returns whether the cache has synced. */
  listen(key: string, wake: () => void): boolean {
    this.#listeners.set(key, wake);
    return this.#filled;
  }

  forget(key: string): void {
    this.#listeners.delete(key);
  }

  leaseOf(shard: string | undefined): string {
    return this.election.id + leaseSuffixOf(shard);
  }

  hasLapsed(name: string): boolean {
    return name !== this.own && this.#timerOf(name).state === 'Lapsed';
  }

  /** Whether no process of a shard can be working. The holder of a deleted Lease may work until its duration is up. */
  isIdle(name: string): boolean {
    const { state } = this.#timerOf(name);
    return state === 'Released' || state === 'Lapsed';
  }

  /** Like `isIdle`, but from a fresh read of the Lease. */
  async confirmIdle(name: string): Promise<boolean> {
    await this.#timerOf(name).refresh();
    return this.isIdle(name);
  }

  #timerOf(name: string): LeaseTimer {
    const { namespace } = this.election;
    // A Lease that is deleted keeps the duration that it last gave.
    let { duration } = this.election;
    const timer =
      this.#timers.get(name) ??
      new LeaseTimer(this.leases.store.get({ namespace, name }), {
        renewalOf: ({ metadata }) => metadata.resourceVersion,
        durationOf: (lease) => (duration = (lease?.spec.leaseDurationSeconds ?? 0) * 1000 || duration),
        retryDelay: 1000,
        read: () => this.#parts.client.get(Lease, { namespace, name }),
        onChange: () => this.#wakeAll(),
      });
    this.#timers.set(name, timer);
    return timer;
  }

  #changed(lease: Lease, after: Lease | undefined): void {
    const claimed = claimedKeyOf(lease);
    if (claimed) return this.#listeners.get(claimed)?.();
    const { name } = lease.metadata;
    const named = isShardLease(this.election.id, name);
    if (name === this.own || (!named && name !== this.election.id)) return;
    this.#timerOf(name).observe(after);
    if (!named || this.#named.has(name)) return;
    this.#named.add(name);
    if (!this.election.enabled) {
      this.#parts.log.error('While a shard is alive, this deployer does nothing. Run it with --leader-elect', { name });
    }
    this.#wakeAll();
  }

  // A deployer that is alone needs no right to list Leases.
  #failed(error: unknown): void {
    const alone = isApiError(error, 403) && !this.sharded;
    if (alone && this.#filled) return;
    this.#parts.log.warn('Cannot watch the Leases of shards', { error: messageOf(error) });
    if (alone) this.#fill();
  }

  #fill(): void {
    this.#filled = true;
    this.#wakeAll();
  }

  #wakeAll(): void {
    for (const wake of [...this.#listeners.values()]) wake();
  }
}
