const COLLATOR = new Intl.Collator('en', { numeric: true });

export function shorten(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, Math.max(width - 1, 0))}…` : text;
}

/** As many names as fit, and a count of the others: `dev, prod +198`. */
export function nameSome(names: readonly string[], width: number): string {
  const rest = (count: number): string => (count < names.length ? ` +${names.length - count}` : '');
  const first = (count: number): string => names.slice(0, count).join(', ');
  let count = 1;
  while (count < names.length && (first(count + 1) + rest(count + 1)).length <= width) count += 1;
  return shorten(first(count), width - rest(count).length) + rest(count);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** As people sort names: `site-2` before `site-10`. */
export function byName(a: string, b: string): number {
  return COLLATOR.compare(a, b);
}
