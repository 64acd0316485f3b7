import { isRecord, type KubeObject, type ManagedFieldsEntry } from '@beachhead/core';
import type { FieldPath } from './app-pod.ts';

type FieldSet = Record<string, unknown>;

/**
 * The object's managedFields with these fields moved to `manager`, whose next apply then removes those that it does
 * not name. Undefined if nobody else has any of them.
 */
export function takeOver(live: KubeObject, manager: string, paths: FieldPath[]): ManagedFieldsEntry[] | undefined {
  const entries = structuredClone(live.metadata.managedFields ?? []);
  const own = entries.find((entry) => entry.manager === manager && entry.operation === 'Apply');
  const others = entries.filter((entry) => entry !== own);
  const taken = others.flatMap(({ fieldsV1 = {} }) =>
    paths.map((path) => cut(fieldsV1, path.map(keyOf))).filter(isRecord),
  );
  if (taken.length === 0) return undefined;
  const fresh = { manager, operation: 'Apply', apiVersion: live.apiVersion, fieldsType: 'FieldsV1' };
  return [
    { ...fresh, ...own, fieldsV1: taken.reduce(union, own?.fieldsV1 ?? {}) },
    ...others.filter(({ fieldsV1 = {} }) => Object.keys(fieldsV1).length > 0),
  ];
}

/** A copy that lacks these fields. */
export function withoutFields<T>(object: T, paths: FieldPath[]): T {
  const without = (value: unknown, [step, ...rest]: FieldPath): unknown => {
    if (step === undefined) return undefined;
    if (typeof step === 'string') return isRecord(value) ? { ...value, [step]: without(value[step], rest) } : value;
    if (!Array.isArray(value)) return value;
    return (value as { name: string }[]).flatMap((item) =>
      item.name === step.name ? (without(item, rest) ?? []) : [item],
    );
  };
  return paths.reduce(without, object) as T;
}

function keyOf(step: FieldPath[number]): string {
  return typeof step === 'string' ? `f:${step}` : `k:${JSON.stringify(step)}`;
}

/**
 * Takes a branch out of `fields`. Empty parents are removed too, since one would mean ownership of the parent itself.
 */
function cut(fields: FieldSet, [key = '', ...rest]: string[]): FieldSet | undefined {
  const below = fields[key];
  if (!isRecord(below)) return undefined;
  const branch = rest.length === 0 ? below : cut(below, rest);
  if (!branch) return undefined;
  if (rest.length === 0 || Object.keys(below).length === 0) delete fields[key];
  return { [key]: branch };
}

function union(one: FieldSet, other: FieldSet): FieldSet {
  const shared = Object.entries(other).map(([key, below]) => {
    const first = one[key];
    return [key, isRecord(first) && isRecord(below) ? union(first, below) : below] as const;
  });
  return { ...one, ...Object.fromEntries(shared) };
}
