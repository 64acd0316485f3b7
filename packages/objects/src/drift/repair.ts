import { type AnyObject, isApiError, type Kind, type KubeClient } from '@beachhead/core';
import { leniently } from '../apply/lenient-forms.ts';
import type { Comparison } from './comparison.ts';

/** A write is never aborted: it could still land after the keeper has gone on. */
const WRITE = { timeout: 10_000, exact: true };
/** Holds fields for a moment only, until the keeper has them again. */
const INTERIM = 'beachhead-repair';

/** Applies the manifest to the very version that was compared, so that no exempt field goes back to an older value. */
export async function restore(
  client: KubeClient,
  kind: Kind<AnyObject>,
  live: AnyObject,
  { repaired, displaced }: Comparison,
  fieldManager: string,
): Promise<AnyObject> {
  const applyTo = ({ metadata: { resourceVersion } }: AnyObject): Promise<AnyObject> =>
    leniently({ wanted: repaired, earlier: repaired, live }, (form) =>
      client.apply(kind, { ...form, metadata: { ...form.metadata, resourceVersion } }, { ...WRITE, fieldManager }),
    );
  const edit = ({ metadata }: AnyObject, steps: object[]): Promise<AnyObject> => {
    const unchanged = { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion };
    return client.patch(kind, metadata, [unchanged, ...steps], { ...WRITE, fieldManager: INTERIM, type: 'json' });
  };
  try {
    return await applyTo(live);
  } catch (error) {
    if (!isApiError(error, 422) || displaced.length === 0) throw error;
  }
  // An apply cannot remove what took a field's place, such as a port of the same name with another number.
  const steps = displaced.map(({ path, value }) => ({ op: 'replace', path, value }));
  const applied = await applyTo(await edit(live, steps));
  const interim = applied.metadata.managedFields?.findIndex(({ manager }) => manager === INTERIM) ?? -1;
  return interim < 0 ? applied : edit(applied, [{ op: 'remove', path: `/metadata/managedFields/${interim}` }]);
}
