import { isApiError, type AnyObject, type Kind, type KubeClient } from '@beachhead/core';
import { leniently } from '../apply/lenient-forms.ts';
import type { Comparison } from './comparison.ts';

/** A write is never aborted: an aborted one could still land after the owner has moved on. */
const WRITE = { timeout: 10_000, exact: true };
/** The field manager of a repair's JSON patch. It owns fields only until the apply that follows takes them back. */
const INTERIM = 'beachhead-repair';

/** How many repairs of one field are made without delay, before backoff begins. */
const PROMPT = 3;
const FIRST_DELAY = 2000;
const LONGEST_DELAY = 300_000;
/** A field's backoff is reset after this long without a repair. */
const BACKOFF_RESET_AFTER = 2 * LONGEST_DELAY;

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

/** Slows the repairs of fields that something else keeps changing back. */
export class RepairBackoff {
  readonly #repairs = new Map<string, { count: number; at: number }>();

  /** Milliseconds until these fields may be repaired. All are repaired as soon as any one of them may be. */
  delayOf(fields: string[], now: number): number {
    const delays = fields.map((field) => {
      const { count = 0, at = 0 } = this.#repairs.get(field) ?? {};
      return count < PROMPT ? 0 : at + Math.min(FIRST_DELAY * 2 ** (count - PROMPT), LONGEST_DELAY) - now;
    });
    return Math.max(0, Math.min(...delays));
  }

  record(fields: string[], now: number): void {
    for (const [field, { at }] of this.#repairs) if (now - at > BACKOFF_RESET_AFTER) this.#repairs.delete(field);
    for (const field of fields)
      this.#repairs.set(field, { count: (this.#repairs.get(field)?.count ?? 0) + 1, at: now });
  }
}
