/** JSON leaves these bare, but Helm's YAML parser refuses them or takes them for line breaks. */
const UNREADABLE = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;
const TEMPLATE_START = /\{(?=\{)/g;

/** Makes JSON, or YAML in which such characters stand only in double quotes, read the same in Helm. */
export function escapeForHelm(text: string): string {
  return text.replace(UNREADABLE, escape);
}

/** The same, for text that must not be taken for a Go template either. */
export function escapeLiteralValues(text: string): string {
  return escapeForHelm(text).replace(TEMPLATE_START, escape);
}

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
