import { isRecord, sameJson } from '../values/json.ts';

/** The JSON merge patch that turns `from` into `to`. */
export function mergePatch(from: Record<string, unknown>, to: Record<string, unknown>): Record<string, unknown> {
  const changed = [...new Set([...Object.keys(from), ...Object.keys(to)])].filter(
    (key) => !sameJson(from[key] ?? undefined, to[key] ?? undefined),
  );
  return Object.fromEntries(
    changed.map((key) => {
      const [was, now] = [from[key], to[key]];
      return [key, isRecord(was) && isRecord(now) ? mergePatch(was, now) : (now ?? null)];
    }),
  );
}

/** What a JSON merge patch makes of `target`. */
export function applyMergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const fields = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) fields.delete(key);
    else fields.set(key, applyMergePatch(fields.get(key), value));
  }
  return Object.fromEntries(fields);
}
