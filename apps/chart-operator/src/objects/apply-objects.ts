import { Failure, isApiError, messageOf, progressing, retry, titleOf, withDeadline } from '@beachhead/core';
import type { AnyObject, KubeObject, ManagedFieldsEntry } from '@beachhead/core';
import { applyObject, awaitHealth, causeOf, identityOf, isCrd, ObjectError } from '@beachhead/objects';
import type { Access, Found } from '@beachhead/objects';
import { refusalOfTaken, UPSTREAM } from './claim.ts';
import { CHART_LABEL, isMadeBy, type Owner } from './marks.ts';

const ESTABLISHING = 10_000;

/** Applies marked objects in order, and returns their UIDs by identity. `entries` are in the inventory already. */
export async function applyRender(
  access: Access,
  objects: AnyObject[],
  entries: KubeObject[],
  owner: Owner,
): Promise<Map<string, string | undefined>> {
  const recorded = new Map(entries.map((entry) => [identityOf(entry), entry]));
  const uids = new Map<string, string | undefined>();
  const applyAll = async (some: AnyObject[]): Promise<void> => {
    for (const object of some) {
      const identity = identityOf(object);
      const applied = await applyOne(access, object, owner, recorded.get(identity)).catch((error: unknown) => {
        throw writeFailure('ApplyFailed', 'apply', object, error);
      });
      uids.set(identity, applied.live.metadata.uid);
    }
  };
  const definitions = objects.filter(isCrd);
  await applyAll(definitions);
  await awaitEstablished(access, definitions);
  await applyAll(objects.filter((object) => !isCrd(object)));
  return uids;
}

function applyOne(access: Access, wanted: AnyObject, owner: Owner, entry?: KubeObject): Promise<Found> {
  const { fieldManager } = access.client;
  const claim = (live: AnyObject): true => {
    if (!isMadeBy(live, owner, entry)) throw refusalOfTaken([live]);
    if (live.metadata.deletionTimestamp) throw progressing(`${titleOf(live)} is being deleted, and will be made anew.`);
    return true;
  };
  // Takes over the upstream operator's fields. Otherwise a field that the chart later drops would stay forever.
  const inherits = ({ manager, operation }: ManagedFieldsEntry): boolean =>
    manager === UPSTREAM && operation === 'Apply';
  return applyObject(access, wanted, { fieldManager, claim, inherits, absent: entry?.metadata.uid === undefined });
}

async function awaitEstablished({ client, signal }: Access, definitions: AnyObject[]): Promise<void> {
  let why = 'its CRDs cannot be read';
  const scope = { client, namespace: '', labelSelector: CHART_LABEL };
  try {
    await withDeadline(ESTABLISHING, signal, (limit) =>
      awaitHealth(definitions, { ...scope, signal: limit, onUnhealthy: ({ message }) => (why = message) }),
    );
  } catch (error) {
    signal.throwIfAborted();
    throw retry('ApplyFailed', `the chart's other objects wait for its CRDs: ${why}.`, { cause: error });
  }
}

/** Says which object a request was for and why it failed, without the values that the API server quotes. */
export function writeFailure(reason: string, verb: string, object: KubeObject, thrown: unknown): Failure {
  const error = thrown instanceof ObjectError ? thrown.cause : thrown;
  if (error instanceof Failure) return error;
  const discreet = isApiError(error, 422) || (object.kind === 'Secret' && !isApiError(error, 403, 404));
  const cause = discreet
    ? causeOf(error)
    : messageOf(error)
        .replace(/, got .*/s, '')
        .slice(0, 600);
  const fix = cause.includes('immutable')
    ? ' Change it back, or delete the object to have it made anew.'
    : isApiError(error, 400, 422, 500)
      ? " Correct the HelmChart's values, or the chart."
      : '';
  return retry(reason, `cannot ${verb} ${titleOf(object)}: ${cause.replace(/\.$/, '')}.${fix}`, { cause: error });
}
