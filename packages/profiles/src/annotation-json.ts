/** Undefined for text that is no JSON. Anyone who can edit an object can have written its annotations. */
export function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
