import { sameJson } from '@beachhead/core';
import type { Unhealthy } from '@beachhead/objects';
import type { ReleaseStatus } from '@beachhead/profiles';

export type ReleaseHealth = Pick<ReleaseStatus, 'health' | 'sickness' | 'relapses'>;

/** Milliseconds for which missing Pods (as during scaling or a node drain) or failing reads are not reported. */
const GRACE = 30_000;
/**
 * Milliseconds that a recovery must last before it is reported. The delay doubles with each relapse, and is reset when
 * there has been none for `RELAPSE_RESET_AFTER`.
 */
const RECOVERY = { first: 2000, longest: 300_000 };
const RELAPSE_RESET_AFTER = 600_000;
/** A new cause of degradation is reported after the same delay as a recovery, but never sooner than this. */
const REWORDING = 10_000;

/**
 * Debounces a watch's results into a health worth writing. A failure is reported at once, a lesser problem after
 * `GRACE`, and a recovery once it has lasted.
 */
export class HealthDamper {
  /** The health that was last reported. Empty until the first result. */
  told: ReleaseHealth = {};
  readonly #onChange: () => void;
  readonly #timers = new Map<'turn' | 'rewording' | 'overdue', NodeJS.Timeout>();
  #seen?: { unhealthy: Unhealthy | undefined };
  #relapses = { all: 0, recent: 0, at: -Infinity };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  /** `timeout` is for how many milliseconds a release may be Degraded before it counts as failed. */
  see(unhealthy: Unhealthy | undefined, timeout: number): void {
    const before = this.#seen;
    this.#seen = { unhealthy };
    if (before && sortOf(before.unhealthy) !== sortOf(unhealthy)) this.#cancel('turn');
    const turn = (): void => this.#turn(timeout);
    const degraded = this.told.health === 'Degraded';

    if (!before) turn();
    else if (!unhealthy) return degraded ? this.#after('turn', this.#recovery, turn) : turn();
    else if (unhealthy.unknown) return degraded ? undefined : this.#after('turn', GRACE, turn);
    else if (skipsGracePeriod(unhealthy) && !this.told.sickness?.failed) turn();
    else if (!degraded) this.#after('turn', GRACE, turn);
    else this.#after('rewording', Math.max(REWORDING, this.#recovery), () => this.#reword());
  }

  /** Reports nothing more until the next `see`. `forget` also clears the reported health, for a change of revision. */
  rest({ forget }: { forget: boolean }): void {
    for (const name of this.#timers.keys()) this.#cancel(name);
    this.#seen = undefined;
    if (forget) this.told = { relapses: this.told.relapses };
  }

  get #recovery(): number {
    return Math.min(RECOVERY.first * 2 ** (this.#relapses.recent - 1), RECOVERY.longest);
  }

  #turn(timeout: number): void {
    const unhealthy = this.#seen?.unhealthy;
    this.#cancel('turn');
    if (!unhealthy || unhealthy.unknown) {
      this.#cancel('overdue');
      return this.#report(unhealthy ? { sickness: { message: unhealthy.message } } : { health: 'Healthy' });
    }
    if (this.told.health === 'Healthy') {
      const { all, recent, at } = this.#relapses;
      this.#relapses = { all: all + 1, recent: Date.now() - at > RELAPSE_RESET_AFTER ? 1 : recent + 1, at: Date.now() };
    }
    const failed = skipsGracePeriod(unhealthy) || this.told.sickness?.failed;
    this.#report({ health: 'Degraded', sickness: { message: unhealthy.message, ...(failed && { failed }) } });
    if (!failed) this.#after('overdue', timeout, () => this.#reword({ failed: true }));
  }

  #reword(more?: { failed: true }): void {
    const { unhealthy } = this.#seen ?? {};
    if (!unhealthy || unhealthy.unknown || this.told.health !== 'Degraded') return;
    this.#report({ health: 'Degraded', sickness: { ...this.told.sickness, message: unhealthy.message, ...more } });
  }

  #report(health: ReleaseHealth): void {
    const now = { ...health, relapses: this.#relapses.all || undefined };
    if (sameJson(now, this.told)) return;
    this.told = now;
    this.#onChange();
  }

  #after(name: 'turn' | 'rewording' | 'overdue', delay: number, action: () => void): void {
    if (this.#timers.has(name)) return;
    const fire = (): void => {
      this.#timers.delete(name);
      action();
    };
    this.#timers.set(name, setTimeout(fire, Math.min(delay, 2 ** 31 - 1)));
  }

  #cancel(name: 'turn' | 'rewording' | 'overdue'): void {
    clearTimeout(this.#timers.get(name));
    this.#timers.delete(name);
  }
}

function sortOf(unhealthy: Unhealthy | undefined): string {
  return !unhealthy ? 'healthy' : unhealthy.unknown ? 'unknown' : 'unhealthy';
}

/** Whether a problem is reported without a grace period: something has failed, or a workload is down. */
export function skipsGracePeriod({ failed, down }: Unhealthy): boolean {
  return failed || down === true;
}
