/** An empty list is left out of what is stored or hashed, so that it equals one that was never there. */
export function nonEmpty<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}
