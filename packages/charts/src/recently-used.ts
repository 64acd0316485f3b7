/** A map that forgets what has gone unused the longest. */
export class RecentlyUsed<T> {
  readonly #capacity: number;
  readonly #values = new Map<string, T>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string): T | undefined {
    const value = this.#values.get(key);
    return value === undefined ? undefined : this.set(key, value);
  }

  set(key: string, value: T): T {
    this.#values.delete(key);
    this.#values.set(key, value);
    const [leastRecent] = this.#values.keys();
    if (this.#values.size > this.#capacity && leastRecent !== undefined) this.#values.delete(leastRecent);
    return value;
  }
}
