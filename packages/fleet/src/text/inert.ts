/** Control characters, and the marks that turn the direction of text. */
const ACTIVE = /[\p{Cc}\p{Bidi_Control}]/gu;

/** A copy whose strings a terminal can only print. Statuses quote charts and servers, and so hold strangers' text. */
export function inert<T>(value: T): T {
  const json = JSON.stringify(value, (_, inner: unknown) =>
    typeof inner === 'string' ? inner.replace(/[\t\n\r]+/g, ' ').replace(ACTIVE, '\ufffd') : inner,
  );
  return JSON.parse(json) as T;
}
