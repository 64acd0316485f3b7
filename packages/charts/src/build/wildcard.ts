/** Stands for any run of items. */
export const STAR: unique symbol = Symbol('star');

/** A pattern for a sequence, such as the characters of a name or the parts of a path. A function tests one item. */
export type Wildcard = (typeof STAR | ((item: string) => boolean))[];

/**
 * A star never matches a `separator`. This backtracks only to the latest star, as Go's `filepath.Match` does. A regular
 * expression would take exponential time over `*a*a*a*b`.
 */
export function matchesWildcard(pattern: Wildcard, items: readonly string[], separator?: string): boolean {
  let [step, position] = [0, 0];
  let retry: [step: number, position: number] | undefined;
  for (let item = items[0]; item !== undefined; item = items[position]) {
    const test = pattern[step];
    if (test === STAR) retry = [++step, position];
    else if (test?.(item)) [step, position] = [step + 1, position + 1];
    else if (retry && items[retry[1]] !== separator) [step, position] = [retry[0], ++retry[1]];
    else return false;
  }
  return pattern.slice(step).every((test) => test === STAR);
}

/** `members` is what stands between the brackets of a glob, such as `^a-z_`. `negations` may begin it. */
export function characterClass(members: string, negations: string): (character: string) => boolean {
  const negated = negations.includes(members.charAt(0));
  const ranges = [...members.slice(negated ? 1 : 0).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => ranges.some(([, low = '', high = low]) => low <= character && character <= high) !== negated;
}
