import { type AnyObject, isApiError, isRecord, sameJson } from '@beachhead/core';

export interface Versions {
  wanted: AnyObject;
  /** The same object in the previously applied manifest. */
  earlier?: AnyObject;
  live?: AnyObject;
}

type Item = Record<string, unknown>;

/** By the name of a list, the fields that tell its items apart. */
const LIST_KEYS: Record<string, string[]> = {
  env: ['name'],
  volumes: ['name'],
  volumeMounts: ['mountPath'],
  imagePullSecrets: ['name'],
  secrets: ['name'],
  ports: ['containerPort', 'port', 'protocol'],
  hostAliases: ['ip'],
};

/**
 * Server-side apply refuses some objects that a client-side one takes, and that therefore run on clusters today. If
 * `write` is refused, this tries again with what a client-side apply would have stored.
 */
export async function leniently<T>(versions: Versions, write: (form: AnyObject) => Promise<T>): Promise<T> {
  let form = versions.wanted;
  for (;;) {
    try {
      return await write(form);
    } catch (error) {
      if (!isApiError(error, 400, 422, 500)) throw error;
      const fields = error.causes.flatMap(({ field }) => field ?? []);
      // An error that names no field comes from decoding the object against its schema, before validation.
      const next = milderForms({ ...versions, wanted: form }, fields).find((other) => !sameJson(other, form));
      if (!next || (error.reason === 'InternalError' && fields.length === 0)) throw error;
      form = next;
    }
  }
}

/** Variants of the object to retry with, least changed first. `fields` are those that the server rejected. */
export function milderForms({ wanted, earlier, live }: Versions, fields: readonly string[]): AnyObject[] {
  if (fields.length > 0) return [withoutNulls(wanted, fields, '') as AnyObject];
  const forms = [withoutRepeats(wanted, '')];
  if (earlier && live) forms.push(withoutUnstored(wanted, earlier, { stringData: wanted.stringData, ...live }));
  return forms as AnyObject[];
}

function withoutNulls(value: unknown, fields: readonly string[], path: string): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withoutNulls(item, fields, `${path}[${index}]`));
  if (!isRecord(value)) return value;
  const pathOf = (key: string): string => (path ? `${path}.${key}` : key);
  const kept = Object.entries(value).filter(([key, inner]) => inner !== null || !fields.includes(pathOf(key)));
  return Object.fromEntries(kept.map(([key, inner]) => [key, withoutNulls(inner, fields, pathOf(key))]));
}

/** Of the items of a list that share a key, the last wins, as it does in a container's environment. */
function withoutRepeats(value: unknown, name: string): unknown {
  if (isRecord(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutRepeats(inner, key)]));
  }
  if (!Array.isArray(value)) return value;
  const items = value.map((item) => withoutRepeats(item, ''));
  if (name === 'finalizers') return [...new Set(items)];
  const keys = Object.hasOwn(LIST_KEYS, name) ? LIST_KEYS[name] : undefined;
  if (!keys || !items.every((item): item is Item => isRecord(item) && keys.some((key) => key in item))) return items;

  const byKey = new Map<string, Item>();
  for (const item of items) {
    const identity = JSON.stringify(keys.map((key) => item[key] ?? (key === 'protocol' ? 'TCP' : null)));
    const first = byKey.get(identity);
    byKey.delete(identity);
    // Each alias of an address counts, however many entries they are spread over.
    byKey.set(
      identity,
      first?.hostnames ? { ...item, hostnames: [first.hostnames, item.hostnames ?? []].flat() } : item,
    );
  }
  return [...byKey.values()];
}

/** Leaves out the fields that were sent before and that the server did not keep, as it does not know them. */
function withoutUnstored(wanted: unknown, earlier: unknown, live: unknown): unknown {
  if (Array.isArray(wanted)) {
    return wanted.map((item, index) =>
      withoutUnstored(item, counterpartIn(earlier, item, index), counterpartIn(live, item, index)),
    );
  }
  if (!isRecord(wanted) || !isRecord(earlier) || !isRecord(live)) return wanted;
  const kept = Object.entries(wanted).filter(([key, value]) => key in live || !sameJson(value, earlier[key]));
  return Object.fromEntries(kept.map(([key, value]) => [key, withoutUnstored(value, earlier[key], live[key])]));
}

/** The item of another version of a list that has the same name, or else the same position. */
export function counterpartIn(list: unknown, item: unknown, index: number): unknown {
  if (!Array.isArray(list)) return undefined;
  const name = isRecord(item) ? item.name : undefined;
  return name === undefined ? list[index] : list.find((other) => isRecord(other) && other.name === name);
}
