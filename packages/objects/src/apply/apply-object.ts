import { type AnyObject, isApiError, isRecord, type Kind, type KubeClient } from '@beachhead/core';
import { type ManagedFieldsEntry, pause } from '@beachhead/core';
import type { Access, Found } from '../live/find-live.ts';
import { withControlledFields } from './controlled-fields.ts';
import { leniently } from './lenient-forms.ts';
import { concerning, isPassing, ObjectError } from './object-error.ts';

export interface ApplyOptions {
  fieldManager: string;
  /** Called with the live object just before it is written. Returns false to skip the write, or throws to refuse it. */
  claim?(live: AnyObject): boolean | Promise<boolean>;
  /**
   * Selects the earlier field managers whose fields we take over, so that a field dropped from the manifest is removed.
   */
  inherits?(entry: ManagedFieldsEntry, live: AnyObject): boolean;
  /** This object in the previously applied manifest. */
  earlier?: AnyObject;
  /** The objects that this change deletes. */
  leaving?: readonly AnyObject[];
  /** The object was missing a moment ago, so the first read is skipped. */
  absent?: boolean;
  /** The live object as read a moment ago. If it has changed since, the write fails and the object is read again. */
  seen?: AnyObject;
  /** Creates and replaces it, instead of applying it. */
  replace?: boolean;
}

const ATTEMPTS = 5;
const RETRY_DELAY = 50;
/** These writes are never aborted: an aborted one could still land after the caller has moved on. */
const UNABORTED = { timeout: 10_000 };

/**
 * Writes one object, which must have its namespace if it needs one. Each write has a precondition: the object is still
 * the one that `claim` saw, or is still absent. So of two owners that race, exactly one wins. Throws an ObjectError if
 * the cluster refuses the write.
 */
export async function applyObject(access: Access, wanted: AnyObject, options: ApplyOptions): Promise<Found> {
  for (let attempt = 1; ; attempt++) {
    access.signal.throwIfAborted();
    try {
      return await write(access, wanted, attempt === 1 ? options : { ...options, absent: false, seen: undefined });
    } catch (error) {
      if (attempt === ATTEMPTS || !(error instanceof ObjectError)) throw error;
      const hasGone = attempt === 1 && options.seen !== undefined && isApiError(error.cause, 404);
      if (!hasGone && !isWorthRepeating(error.cause)) throw error;
      await pause(RETRY_DELAY * (2 ** (attempt - 1) - 1), access.signal);
    }
  }
}

/** Applies an object that is missing. It fails with a 409 if someone else has made one of that name meanwhile. */
export function recreate(
  client: KubeClient,
  kind: Kind<AnyObject>,
  wanted: AnyObject,
  fieldManager: string,
): Promise<AnyObject> {
  return applyAnew(client, kind, wanted, { ...UNABORTED, fieldManager });
}

class KindNotServed extends Error {}

// A 500 is either a transient storage error or a refusal by a webhook or a schema. Only retrying tells them apart.
function isWorthRepeating(cause: unknown): boolean {
  return (isApiError(cause) && isPassing(cause)) || isApiError(cause, 500) || cause instanceof KindNotServed;
}

async function write(access: Access, wanted: AnyObject, options: ApplyOptions): Promise<Found> {
  const { client, signal } = access;
  const kind = await concerning('read', wanted, client.discover(wanted.apiVersion, wanted.kind, { signal }));
  if (!kind) {
    // Discovery lags a moment behind a new CRD.
    const cause = new KindNotServed(`the cluster does not serve its kind in ${wanted.apiVersion}`);
    throw new ObjectError('create', wanted, cause);
  }
  const how = { fieldManager: options.fieldManager, signal };
  const named = wanted.metadata.name !== '';
  const reading =
    named && !options.absent && !options.seen && client.get(kind, wanted.metadata, { signal, exact: true });
  const live = reading ? await concerning('read', wanted, reading) : options.seen;
  if (!live) {
    const creating =
      options.replace || !named ? client.create(kind, wanted, how) : applyAnew(client, kind, wanted, how);
    return { kind, live: await concerning('create', wanted, creating) };
  }
  if ((await options.claim?.(live)) === false) return { kind, live };
  return { kind, live: await concerning('update', wanted, update(access, { kind, live }, wanted, options)) };
}

function applyAnew(
  client: KubeClient,
  kind: Kind<AnyObject>,
  wanted: AnyObject,
  how: { fieldManager: string; signal?: AbortSignal },
): Promise<AnyObject> {
  // No object has this version, and an apply that creates ignores it.
  const metadata = { ...wanted.metadata, resourceVersion: '1' };
  return leniently({ wanted: { ...wanted, metadata } }, (form) => client.apply(kind, form, { ...how, exact: true }));
}

async function update(access: Access, found: Found, manifest: AnyObject, options: ApplyOptions): Promise<AnyObject> {
  const { client, signal } = access;
  const { fieldManager, earlier, leaving = [], replace } = options;
  const live = replace ? found.live : await inheritFields(access, found, options);
  const wanted = await withControlledFields(access, { wanted: manifest, earlier, live }, leaving);
  // A value that was taken from the live object must not overwrite a newer one.
  const resourceVersion = replace || options.seen || wanted !== manifest ? live.metadata.resourceVersion : undefined;
  return leniently({ wanted, earlier, live }, (form) => {
    const object = { ...form, metadata: { ...form.metadata, uid: live.metadata.uid, resourceVersion } };
    const how = { fieldManager, signal, fieldValidation: 'Strict' } as const;
    return replace ? client.replace(found.kind, object, how) : client.apply(found.kind, object, how);
  });
}

async function inheritFields(
  { client, signal }: Access,
  { kind, live }: Found,
  options: ApplyOptions,
): Promise<AnyObject> {
  const { fieldManager: manager } = options;
  const { managedFields = [], resourceVersion } = live.metadata;
  const isOwn = (entry: ManagedFieldsEntry): boolean => entry.manager === manager && entry.operation === 'Apply';
  const entries = managedFields.filter(({ subresource }) => !subresource);
  const inherited = entries.filter((entry) => !isOwn(entry) && options.inherits?.(entry, live));
  if (inherited.length === 0) return live;

  const merged = [...entries.filter(isOwn), ...inherited];
  const fieldsV1 = merged.reduce<Record<string, unknown>>((fields, entry) => union(fields, entry.fieldsV1 ?? {}), {});
  const own = { ...merged[0], manager, operation: 'Apply', fieldsV1 };
  const value = [own, ...managedFields.filter((entry) => !merged.includes(entry))];
  const steps = [
    { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
    { op: 'replace', path: '/metadata/managedFields', value },
  ];
  return client.patch(kind, live.metadata, steps, { type: 'json', fieldManager: manager, signal, exact: true });
}

function union(a: Record<string, unknown>, b: Record<string, unknown>): Record<string, unknown> {
  const fields = Object.entries(b).map(([key, below]) => {
    const other = a[key];
    return [key, isRecord(other) && isRecord(below) ? union(other, below) : below] as const;
  });
  return { ...a, ...Object.fromEntries(fields) };
}
