/** The state of a cluster's releases, which decides how long a change notice is delayed. */
export interface Outlook {
  /** How many releases are sure to change status soon. */
  busy: number;
  /** Some releases wait for a hook or a workload, which may take a moment or an hour. */
  waiting: boolean;
  /** Some releases have failed, or are degraded. */
  failing: boolean;
}

/** Milliseconds. */
const GATHERING = { each: 1000, longest: 15_000, failing: 5000, waiting: 500 };

/**
 * Batches the calls of `onChange`. Each costs several writes to the hub, and a pass of every controller that rolls the
 * status up. So changes are batched while more are sure to follow, and the more work is outstanding, the longer.
 */
export class ChangeNotices {
  readonly #onChange: () => void;
  #gathering?: { due: number; timer: NodeJS.Timeout };

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  soon({ busy, waiting, failing }: Outlook): void {
    if (busy === 0) return this.#gathering && waiting && !failing ? this.#within(GATHERING.waiting) : this.now();
    if (!this.#gathering) this.#within(Math.min(busy * GATHERING.each, GATHERING.longest));
    if (failing) this.#within(GATHERING.failing);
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
