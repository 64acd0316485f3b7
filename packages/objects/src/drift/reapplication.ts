import { exactJson, parseExactJson, type AnyObject } from '@beachhead/core';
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
  // A key that is undefined would count as a field that is missing.
  const wanted = parseExactJson(exactJson(wantedObject(applied))) as AnyObject;
  return new Comparison(wanted, live, () => false, fieldManager).drifted;
}
