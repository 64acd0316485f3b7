import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { Lease } from '../api/builtin-kinds.ts';
import { messageOf } from '../api/failure.ts';
import type { ObjectName } from '../api/object.ts';
import { isApiError } from '../client/api-error.ts';
import type { KubeClient } from '../client/client.ts';
import type { Logger } from '../logging/logger.ts';
import { pause, unlessAborted, withDeadline } from '../queue/deadline.ts';

export interface ElectionOptions {
  client: KubeClient;
  lease: ObjectName;
  /**
   * Milliseconds that standbys wait for a leader that stops renewing. The leader steps down after two thirds of that.
   */
  duration: number;
  log: Logger;
  /** Called after each claim and renewal, with the milliseconds for which no other replica can take over. */
  onRenewal?(this: void, safeFor: number): void;
}

const ADDRESS = 'beachhead.dev/address';
const LONGEST_RELEASE = 10_000;

/** Holds a Lease. Expiry is judged by this machine's monotonic clock alone, so clocks need not agree. */
export class LeaderElection {
  readonly identity: string = `${hostname()}_${randomBytes(6).toString('hex')}`;
  readonly #options: ElectionOptions;
  #heldUntil = 0;
  #address: string | undefined;
  #leaderAddress: string | undefined;
  #lastWrite: Promise<unknown> | undefined;
  #seen = { version: '', at: 0 };

  constructor(options: ElectionOptions) {
    this.#options = options;
  }

  /** True only while no other replica can have taken over, even if this process was frozen meanwhile. */
  get leading(): boolean {
    return performance.now() < this.#heldUntil;
  }

  /** The address that another holder gave to `acquire`. */
  get leaderAddress(): string | undefined {
    return this.#leaderAddress;
  }

  /** Resolves when this replica leads, or when the signal is aborted. */
  async acquire(signal: AbortSignal, address?: string): Promise<void> {
    this.#address = address;
    while (!signal.aborted && (await this.#claim(signal)) !== 'held') await pause(this.#period, signal);
  }

  /** Renews the Lease. Resolves when it is lost, or when the signal is aborted. */
  async hold(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await pause(Math.min(this.#period, Math.max(this.#heldUntil - performance.now(), 0)), signal);
      if (!this.leading) return;
      if (signal.aborted) return;
      const left = this.#heldUntil - performance.now();
      if ((await withDeadline(left, signal, (limit) => this.#claim(limit, 'renewal'))) === 'taken') this.#heldUntil = 0;
    }
  }

  /**
   * Lets a standby take over without waiting. It goes by the Lease, not by `leading`: a claim may have been written
   * although its reply never arrived.
   */
  async release(): Promise<void> {
    const { client, lease: name, duration, log } = this.#options;
    this.#heldUntil = 0;
    if (!this.#lastWrite) return;
    const giveUp = async (signal: AbortSignal): Promise<void> => {
      const lease = await client.get(Lease, name, { signal });
      if (lease?.spec.holderIdentity !== this.identity) return;
      await client.replace(Lease, { ...lease, spec: { ...lease.spec, holderIdentity: '' } }, { signal });
    };
    await withDeadline(Math.min(Math.max(duration / 3, 2000), LONGEST_RELEASE), undefined, async (signal) => {
      await unlessAborted(Promise.allSettled([this.#lastWrite]), signal);
      // A renewal that timed out may still land between the read and the write.
      await giveUp(signal).catch((error: Error) => (isApiError(error, 409) ? giveUp(signal) : Promise.reject(error)));
    }).catch((error: unknown) => log.warn('The Lease could not be released', { error: messageOf(error) }));
  }

  get #period(): number {
    return this.#options.duration / 7.5;
  }

  async #claim(signal: AbortSignal, renewal?: 'renewal'): Promise<'held' | 'taken' | 'unknown'> {
    const { client, lease: name, duration, log } = this.#options;
    const began = performance.now();
    const call = { signal, timeout: duration / 3 };
    try {
      const lease = await client.get(Lease, name, call);
      if (lease && this.#isHeldByAnother(lease)) {
        this.#leaderAddress = lease.metadata.annotations?.[ADDRESS];
        return 'taken';
      }
      const annotations = { ...lease?.metadata.annotations, ...(this.#address && { [ADDRESS]: this.#address }) };
      const claim = {
        apiVersion: Lease.apiVersion,
        kind: Lease.kind,
        metadata: { ...name, ...lease?.metadata, annotations },
        spec: this.#specAfter(lease),
      };
      signal.throwIfAborted();
      // Cancelling a write would not undo it, and `release` needs to know when it is over.
      const write = { timeout: call.timeout };
      this.#lastWrite = lease ? client.replace(Lease, claim, write) : client.create(Lease, claim, write);
      await unlessAborted(this.#lastWrite, signal);
      // A renewal that ends too late does not count: another replica may have acted on the expiry without taking the
      // Lease.
      if (renewal && !this.leading) return 'unknown';
      this.#heldUntil = began + (duration * 2) / 3;
      this.#leaderAddress = undefined;
      this.#options.onRenewal?.(began + duration - performance.now());
      return 'held';
    } catch (error) {
      if (!signal.aborted && !isApiError(error, 409))
        log.warn('The Lease was not claimed', { error: messageOf(error) });
      return 'unknown';
    }
  }

  #isHeldByAnother({ metadata, spec }: Lease): boolean {
    const version = metadata.resourceVersion ?? '';
    if (version !== this.#seen.version) this.#seen = { version, at: performance.now() };
    const expired = performance.now() - this.#seen.at > (spec.leaseDurationSeconds ?? 0) * 1000;
    return Boolean(spec.holderIdentity) && spec.holderIdentity !== this.identity && !expired;
  }

  #specAfter(lease: Lease | undefined): Lease['spec'] {
    // A Lease's times must have exactly six decimals.
    const now = new Date().toISOString().replace('Z', '000Z');
    const taking = { acquireTime: now, leaseTransitions: (lease?.spec.leaseTransitions ?? -1) + 1 };
    return {
      ...(lease?.spec.holderIdentity === this.identity ? lease.spec : taking),
      holderIdentity: this.identity,
      leaseDurationSeconds: Math.ceil(this.#options.duration / 1000),
      renewTime: now,
    };
  }
}
