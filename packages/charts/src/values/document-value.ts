import { isAlias, isMap as isMapNode, isScalar, isSeq, type Document, type ParsedNode, type YAMLMap } from 'yaml';
import { isMap, type Values } from './values.ts';

export type Refuse = (offset: number | undefined, cause: string) => never;

const MOST_MERGED_KEYS = 250_000;

/** Unlike `toJS`, this lets a `<<` override the keys before it, as Helm does. An alias shares its anchor's value. */
export function documentValue(document: Document.Parsed, refuse: Refuse): unknown {
  const anchors = new Map<string, unknown>();
  let mergedKeys = 0;

  function valueOf(node: ParsedNode | null): unknown {
    if (!node) return null;
    if (isAlias(node)) {
      if (!anchors.has(node.source)) refuse(node.range[0], 'a value that starts with "*" needs quotes or an anchor');
      return anchors.get(node.source);
    }
    const value = isScalar(node) ? node.value : isSeq(node) ? [] : {};
    if (Number.isNaN(value)) refuse(node.range[0], 'Helm cannot read .inf or .nan unless it is quoted');
    if (node.anchor) anchors.set(node.anchor, value);
    if (isSeq(node)) for (const item of node.items) (value as unknown[]).push(valueOf(item));
    if (isMapNode(node)) fill(value as Values, node);
    return value;
  }

  function fill(map: Values, { items, range }: YAMLMap.Parsed): void {
    for (const pair of items) {
      const at = (pair.key as ParsedNode | null)?.range[0] ?? range[0];
      const key = valueOf(pair.key);
      if (key === null) refuse(at, 'a key cannot be null or empty');
      if (typeof key === 'object') refuse(at, 'a key cannot be a map or a list; "{{" needs quotes');
      const value = valueOf(pair.value);
      // The parser gives "<<" as a symbol.
      if (typeof key === 'symbol') merge(map, value, at);
      else put(map, `${key as string | number | boolean}`, value);
    }
  }

  function merge(map: Values, value: unknown, at: number): void {
    for (const source of Array.isArray(value) ? value.toReversed() : [value]) {
      if (!isMap(source)) refuse(at, 'a "<<" merges something that is not a map');
      const entries = Object.entries(source);
      mergedKeys += entries.length;
      if (mergedKeys > MOST_MERGED_KEYS) refuse(at, 'the aliases expand too far');
      for (const [key, child] of entries) put(map, key, child);
    }
  }

  return valueOf(document.contents);
}

// Assigning would treat the key "__proto__" specially.
function put(map: Values, key: string, value: unknown): void {
  Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}
