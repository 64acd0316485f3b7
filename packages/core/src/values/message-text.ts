/** Characters of one cause in a status. */
export const LONGEST_MESSAGE = 1500;
/** Characters of one cause in a list of many. */
export const LONGEST_LISTED_MESSAGE = 1000;

/** Shortens a message from the middle, since the cause tends to come first and the fix last. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = Math.floor(limit / 3);
  return `${text.slice(0, limit - tail - 3)} … ${text.slice(text.length - tail)}`.toWellFormed();
}

/** What follows the first of several things that share a cause: ` (and 2 more)`, or nothing. */
export function andMore(others: number): string {
  return others > 0 ? ` (and ${others} more)` : '';
}

/** Such as `a, b and 3 more`. */
export function listSome(items: readonly string[], most: number): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}
