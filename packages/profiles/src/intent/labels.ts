const KEY = /^([a-z0-9]([-a-z0-9.]*[a-z0-9])?\/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const VALUE = /^([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?$/;

/** An annotation's key follows the same rule as a label's. */
export function isLabel(key: string, value = ''): boolean {
  return KEY.test(key) && VALUE.test(value);
}
