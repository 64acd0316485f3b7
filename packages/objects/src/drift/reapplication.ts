import { exactJson, isRecord, parseExactJson, type AnyObject } from '@beachhead/core';
import type { ApplyOptions } from '../apply/apply-object.ts';
import { withControlledFields } from '../apply/controlled-fields.ts';
import type { Access } from '../live/find-live.ts';
import { Comparison } from './comparison.ts';
import { wantedObject } from './wanted-object.ts';

/** The fields, as JSON pointers, that `fieldManager` would put back by applying an object again. It only reads. */
export async function fieldsUndoneBy(
  access: Access,
  { object, live }: { object: AnyObject; live: AnyObject },
  fieldManager: string,
): Promise<string[]> {
  const applied = await withControlledFields(access, { wanted: object, earlier: object, live }, []);
  return new Comparison(comparable(applied), live, () => false, fieldManager).drifted;
}

/** Whether a previously applied object is unchanged, so that applying it again is sure to change nothing. */
export function isAsApplied(
  object: AnyObject,
  live: AnyObject,
  { fieldManager, inherits }: Pick<ApplyOptions, 'fieldManager' | 'inherits'>,
): boolean {
  const entries = (live.metadata.managedFields ?? []).filter(({ subresource }) => !subresource);
  const own = entries.find(({ manager, operation }) => manager === fieldManager && operation === 'Apply');
  if (!own || entries.some((entry) => entry !== own && inherits?.(entry, live))) return false;
  const wanted = comparable(object);
  return !contradicts(live, wanted) && new Comparison(wanted, live, () => false, fieldManager).drifted.length === 0;
}

// A key that is undefined would count as a field that is missing.
function comparable(object: AnyObject): AnyObject {
  return parseExactJson(exactJson(wantedObject(object))) as AnyObject;
}

/**
 * Finds the differences that a Comparison ignores: values that our own field manager wrote, as a repair does with an
 * exempt field.
 */
function contradicts(live: unknown, wanted: unknown): boolean {
  if (live === undefined || wanted === null) return false;
  if (isRecord(live) && isRecord(wanted)) return Object.keys(wanted).some((key) => contradicts(live[key], wanted[key]));
  if (!Array.isArray(live) || !Array.isArray(wanted)) return live !== wanted;
  return live.length !== wanted.length || wanted.some((item, at) => contradicts(live[at], item));
}
