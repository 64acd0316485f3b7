/**
 * Remembers one result for each object, for as long as that lives. Objects never change in place, so a watcher of a
 * large fleet works out again only what a change has touched.
 */
export class Memo<T> {
  readonly #results = new WeakMap<object, { inputs: readonly unknown[]; result: T }>();

  /** `inputs` must hold all else that `work` reads. Without an `owner`, nothing is remembered. */
  of(owner: object | undefined, inputs: readonly unknown[], work: () => T): T {
    const last = owner && this.#results.get(owner);
    if (last?.inputs.length === inputs.length && last.inputs.every((input, at) => input === inputs[at])) {
      return last.result;
    }
    const result = work();
    if (owner) this.#results.set(owner, { inputs, result });
    return result;
  }
}
