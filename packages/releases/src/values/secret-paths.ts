import type { Values } from '@beachhead/charts';
import { isRecord, jsonPointerTo, sameJson } from '@beachhead/core';

/** Characters for the pointers of one release, which travel in an agent's order. */
const LONGEST_LIST = 1024;
const DEEPEST = 16;

/**
 * JSON pointers to what the `secrets` gave to the `merged` values, or undefined if they gave nothing. A list counts as
 * one value. Pointers that are too many are cut back to their parents, so they may cover more, and never less.
 */
export function secretPathsOf(secrets: readonly Values[], merged: Values): string[] | undefined {
  const paths = secrets.flatMap((secret) => pathsTo(secret, merged, []));
  if (paths.length === 0) return undefined;
  for (let depth = Math.max(...new Set(paths.map(({ length }) => length))); depth > 0; depth--) {
    const pointers = [...new Set(paths.map((path) => jsonPointerTo(path.slice(0, depth))))];
    if (JSON.stringify(pointers).length <= LONGEST_LIST) return pointers.sort();
  }
  return [''];
}

function pathsTo(secret: unknown, merged: unknown, path: string[]): string[][] {
  if (Array.isArray(secret) && Array.isArray(merged) && !sameJson(secret, merged)) {
    // A `targetPath` may have set one item, and left the others.
    return secret.some((item, index) => pathsTo(item, merged[index], path).length > 0) ? [path] : [];
  }
  if (!isRecord(secret)) return secret !== null && sameJson(secret, merged) ? [path] : [];
  if (!isRecord(merged)) return [];
  if (path.length === DEEPEST) return [path];
  return Object.entries(secret).flatMap(([key, value]) => pathsTo(value, merged[key], [...path, key]));
}
