const COLLATOR = new Intl.Collator('en', { numeric: true });

/** As people sort names: `site-2` before `site-10`. */
export function byName(a: string, b: string): number {
  return COLLATOR.compare(a, b);
}
