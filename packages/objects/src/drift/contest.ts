/** So many repairs of one field are made at once. */
const PROMPT = 3;
const FIRST_DELAY = 2000;
const LONGEST_DELAY = 300_000;
/** A field that has stayed put for this long starts afresh. */
const PEACE = 2 * LONGEST_DELAY;

/** Slows the repairs of fields that something else keeps changing back. */
export class Contest {
  readonly #repairs = new Map<string, { count: number; at: number }>();

  /** Milliseconds until these fields may be repaired. One that is not contested takes the others along. */
  delayOf(fields: string[], now: number): number {
    const delays = fields.map((field) => {
      const { count = 0, at = 0 } = this.#repairs.get(field) ?? {};
      return count < PROMPT ? 0 : at + Math.min(FIRST_DELAY * 2 ** (count - PROMPT), LONGEST_DELAY) - now;
    });
    return Math.max(0, Math.min(...delays));
  }

  record(fields: string[], now: number): void {
    for (const [field, { at }] of this.#repairs) if (now - at > PEACE) this.#repairs.delete(field);
    for (const field of fields)
      this.#repairs.set(field, { count: (this.#repairs.get(field)?.count ?? 0) + 1, at: now });
  }
}
