/** Control characters, and the marks that turn the direction of text. */
const ACTIVE = /[\p{Cc}\p{Bidi_Control}]/gu;

/**
 * A copy whose strings have no control characters for a terminal to act on. Statuses quote charts and servers, and so
 * hold untrusted text.
 */
export function inert<T>(value: T): T {
  const json = JSON.stringify(value, (_, inner: unknown) =>
    typeof inner === 'string' ? inner.replace(/[\t\n\r]+/g, ' ').replace(ACTIVE, '\ufffd') : inner,
  );
  return JSON.parse(json) as T;
}

/** A word that a shell reads back unchanged, for commands that the user is to copy. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Without a password before the host or a token in the query. */
export function shownUrl(url: string): string {
  return url.replace(/^(\w+:\/\/)[^/]*@/, '$1').replace(/\/*([?#].*)?$/s, '');
}
