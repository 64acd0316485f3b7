import type { Lease } from '@beachhead/core';

/** A Lease lapses once it has gone unrenewed for its duration, whichever of the other states it was in. */
export type LeaseState = 'Missing' | 'Released' | 'Held' | 'Lapsed';

export interface LeaseTimerOptions<L extends Lease> {
  /** A value that differs for each renewal. */
  renewalOf(this: void, lease: L): string | undefined;
  /** Milliseconds until this renewal lapses, or Infinity if it never does. */
  durationOf(this: void, lease: L | undefined): number;
  /** Milliseconds that had passed since the first Lease's renewal when the timer began [0]. */
  age?: number;
  /** Milliseconds until the next read, if one fails [the duration]. */
  retryDelay?: number;
  /** Asks the API server, not a cache. */
  read(this: void): Promise<L | undefined>;
  /** Called when `state` changes, and not on each renewal. */
  onChange(this: void): void;
}

/** Times someone else's Lease. A renewal counts from when it is seen here, so that clocks need not agree. */
export class LeaseTimer<L extends Lease = Lease> {
  state: LeaseState = 'Missing';
  /** The Lease as it was when its last renewal was first seen. */
  lease: L | undefined;

  readonly #options: LeaseTimerOptions<L>;
  #timer?: NodeJS.Timeout;

  constructor(lease: L | undefined, options: LeaseTimerOptions<L>) {
    this.#options = options;
    this.#restart(lease, options.age ?? 0);
  }

  observe(lease: L | undefined): void {
    const { renewalOf, onChange } = this.#options;
    const same = lease && this.lease ? renewalOf(lease) === renewalOf(this.lease) : lease === this.lease;
    if (same) return;
    const before = this.state;
    this.#restart(lease, 0);
    if (this.state !== before) onChange();
  }

  /** Updates `state` with a fresh read from the API server. */
  async refresh(): Promise<void> {
    this.observe(await this.#options.read());
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #restart(lease: L | undefined, age: number): void {
    this.stop();
    this.lease = lease;
    this.state = !lease ? 'Missing' : lease.spec.holderIdentity ? 'Held' : 'Released';
    const left = this.#options.durationOf(lease) - age;
    if (left <= 0) this.state = 'Lapsed';
    else if (left < Infinity) this.#checkIn(left);
  }

  #checkIn(delay: number): void {
    const timer = (this.#timer = setTimeout(() => void this.#check(timer), delay).unref());
  }

  // Reads the Lease before declaring it lapsed: the hub or this process's watch may be at fault, not the holder.
  async #check(timer: NodeJS.Timeout): Promise<void> {
    const { read, retryDelay, durationOf, onChange } = this.#options;
    try {
      const lease = await read();
      if (this.#timer === timer) this.observe(lease);
    } catch {
      if (this.#timer === timer) this.#checkIn(retryDelay ?? durationOf(this.lease));
    }
    if (this.#timer !== timer) return;
    this.state = 'Lapsed';
    onChange();
  }
}
