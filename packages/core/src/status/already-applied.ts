import type { KubeObject } from '../api/object.ts';
import { hashOf, isRecord, sameJson } from '../values/json.ts';

/** A receipt: the digest of an applied object, and of the generation that the apply resulted in. */
export function receiptFor(desired: KubeObject, { metadata }: KubeObject): string | undefined {
  return metadata.generation ? hashOf([desired, metadata.generation]) : undefined;
}

/**
 * Whether a server-side apply of `desired` would certainly change nothing: every field has its value, and the manager
 * owns no field that `desired` dropped. Lists must be equal, since ownership does not look inside an atomic one. Where
 * the server's defaults make them differ, a matching `receipt` of the last apply counts as proof for all but the
 * metadata.
 */
export function isAlreadyApplied(live: KubeObject, desired: KubeObject, manager: string, receipt?: string): boolean {
  const { apiVersion: _version, metadata, ...content } = desired;
  const entry = live.metadata.managedFields?.find((fields) => fields.manager === manager && !fields.subresource);
  const evident = entry?.fieldsV1 !== undefined && contains(live, content) && covers(desired, entry.fieldsV1);
  return contains(live.metadata, metadata) && (evident || (!!receipt && receipt === receiptFor(desired, live)));
}

/**
 * `desired` with the defaults that the server fills in inside its lists, so that the lists compare equal to the live
 * ones.
 */
export function withListsOf<T>(defaulted: unknown, desired: T): T {
  if (Array.isArray(desired)) return (defaulted ?? desired) as T;
  if (!isRecord(desired) || !isRecord(defaulted)) return desired;
  return Object.fromEntries(
    Object.entries(desired).map(([key, value]) => [key, withListsOf(defaulted[key], value)]),
  ) as T;
}

function contains(live: unknown, desired: unknown): boolean {
  if (live === desired || !isRecord(desired) || !isRecord(live)) return sameJson(live, desired);
  return Object.entries(desired).every(([key, value]) => value === undefined || contains(live[key], value));
}

function covers(desired: unknown, owned: unknown): boolean {
  if (!isRecord(desired) || !isRecord(owned)) return true;
  return Object.entries(owned).every(([field, inner]) => {
    if (!field.startsWith('f:')) return true;
    const value = desired[field.slice(2)];
    return value !== undefined && covers(value, inner);
  });
}
