/**
 * What parsing costs depends on the number of tokens, and hardly on the bytes: up to a kilobyte of memory for each. A
 * token is a key, a value, a mark such as `:` or `,`, a comment, a run of spaces or a line break; a plain key or value
 * counts twice. The values.yaml of kube-prometheus-stack has 23,000.
 */
export const MOST_TOKENS = 250_000;
export const DEEPEST_NESTING = 500;
/** Helm allows no larger file in a chart. */
export const LARGEST_TEXT: number = 5 * 1024 * 1024;

const CHARACTERS_PER_TOKEN = 64;

/**
 * The size of a value once it is written out, in tokens: one for each item, and one for every 64 characters. A few
 * kilobytes of aliases could expand to gigabytes, so counting stops once it has passed `MOST_TOKENS`.
 */
export function expandedSizeOf(root: unknown): number {
  let size = 0;
  const add = (value: unknown, key: string, depth: number): void => {
    const characters = 2 * depth + key.length + (typeof value === 'string' ? value.length : 0);
    size += depth > DEEPEST_NESTING ? Infinity : 1 + characters / CHARACTERS_PER_TOKEN;
    if (typeof value !== 'object' || value === null) return;
    const isList = Array.isArray(value);
    for (const name of isList ? value.keys() : Object.keys(value)) {
      if (size > MOST_TOKENS) return;
      add((value as Record<string, unknown>)[name], isList ? '' : String(name), depth + 1);
    }
  };
  add(root, '', 0);
  return size;
}

/** Whether values that did not come from one text, such as an object or several layers, are within the same limits. */
export function isWithinValuesLimits(values: unknown): boolean {
  return expandedSizeOf(values) <= MOST_TOKENS;
}
