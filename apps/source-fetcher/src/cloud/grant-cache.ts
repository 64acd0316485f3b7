/** A registry login obtained with the controller's own cloud identity. */
export interface Grant {
  username: string;
  password: string;
  /** In milliseconds since the epoch. */
  expires: number;
}

/** A grant is renewed this long before it expires, so that no pull starts with one that is about to. */
const MARGIN = 5 * 60_000;

/** A vendor is asked no more often than this for one scope, however many charts wait and whatever it answers. */
const REST = 5000;

/** Caches logins by scope. Concurrent callers share one login. */
export class GrantCache {
  readonly #known = new Map<string, { grant: Promise<Grant>; renewAt: number }>();

  get(scope: string, logIn: () => Promise<Grant>): Promise<Grant> {
    for (const [key, { renewAt }] of this.#known) if (renewAt <= Date.now()) this.#known.delete(key);
    const known = this.#known.get(scope);
    if (known) return known.grant;

    const entry = { grant: logIn(), renewAt: Infinity };
    this.#known.set(scope, entry);
    const keepUntil = (time: number): void => void (entry.renewAt = Math.max(time, Date.now() + REST));
    entry.grant.then(
      ({ expires }) => keepUntil(expires - MARGIN),
      () => keepUntil(0),
    );
    return entry.grant;
  }
}
