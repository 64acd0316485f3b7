import { isApiError, type AnyObject, type Kind, type KubeClient } from '@beachhead/core';
import { controlledFieldsOf, type Exemption } from '../apply/controlled-fields.ts';
import { leniently } from '../apply/lenient-forms.ts';
import { isSecret } from '../manifest/kinds.ts';
import type { Comparison } from './comparison.ts';
import type { Marks } from './wanted-object.ts';

/** A write is never aborted: an aborted one could still land after the owner has moved on. */
const WRITE = { timeout: 10_000, exact: true };
/** The field manager of a repair's JSON patch. It owns fields only until the apply that follows takes them back. */
const INTERIM = 'beachhead-repair';

const IGNORE = 'projectsveltos.io/driftDetectionIgnore';

/** How many repairs of one field are made without delay, before backoff begins. */
const PROMPT = 3;
const FIRST_DELAY = 2000;
const LONGEST_DELAY = 300_000;
/** A field's backoff is reset after this long without a repair. */
const PEACE = 2 * LONGEST_DELAY;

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

export function isIgnored({ metadata }: AnyObject): boolean {
  return metadata.annotations?.[IGNORE] !== undefined;
}

/** The excluded fields of an object, and those that another controller sets. The owner's marks are never exempt. */
export function exemptionFor(
  wanted: AnyObject,
  live: AnyObject,
  paths: readonly string[],
  { marks }: { marks?: Marks },
): Exemption {
  const excluded = isSecret(wanted) ? paths.map((path) => path.replace(/^\/stringData(?=\/|$)/, '/data')) : paths;
  const marked = (['labels', 'annotations'] as const).flatMap((part) =>
    Object.keys(marks?.[part] ?? {}).map((key) => `/metadata/${part}/${key.replaceAll('/', '~1')}`),
  );
  const isWithin = (pointer: string, path: string): boolean => pointer === path || pointer.startsWith(`${path}/`);
  const isControlled = controlledFieldsOf(wanted, live);
  return (pointer, ...values) => {
    if (marked.some((mark) => isWithin(mark, pointer))) return false;
    return excluded.some((path) => isWithin(pointer, path)) || isControlled(pointer, ...values);
  };
}

/** Slows the repairs of fields that something else keeps changing back. */
export class Contest {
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
    for (const [field, { at }] of this.#repairs) if (now - at > PEACE) this.#repairs.delete(field);
    for (const field of fields)
      this.#repairs.set(field, { count: (this.#repairs.get(field)?.count ?? 0) + 1, at: now });
  }
}
