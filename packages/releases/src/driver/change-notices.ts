/** How the releases of a cluster stand, as far as that decides when to tell of them. */
export interface Outlook {
  /** How many are sure to have news soon. */
  busy: number;
  /** Some wait for a hook or a workload, which may take a moment or an hour. */
  waiting: boolean;
  /** Some have failed, or are degraded. */
  troubled: boolean;
}

/** Milliseconds. */
const GATHERING = { each: 1000, longest: 15_000, troubled: 5000, waiting: 500 };

/**
 * Each notice costs several writes to the hub, and a pass of every controller above. So while more changes are sure to
 * follow they go out together, and the more work is outstanding, the longer they are gathered.
 */
export class ChangeNotices {
  readonly #onChange: () => void;
  #gathering?: { due: number; timer: NodeJS.Timeout };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  soon({ busy, waiting, troubled }: Outlook): void {
    if (busy === 0) return this.#gathering && waiting && !troubled ? this.#within(GATHERING.waiting) : this.now();
    if (!this.#gathering) this.#within(Math.min(busy * GATHERING.each, GATHERING.longest));
    if (troubled) this.#within(GATHERING.troubled);
  }

  now(): void {
    clearTimeout(this.#gathering?.timer);
    this.#gathering = undefined;
    this.#onChange();
  }

  #within(delay: number): void {
    const due = performance.now() + delay;
    if (this.#gathering && this.#gathering.due <= due) return;
    clearTimeout(this.#gathering?.timer);
    this.#gathering = { due, timer: setTimeout(() => this.now(), delay) };
  }
}
