import { type AnyObject, isApiError, kindAt, type KubeObject, titleOf } from '@beachhead/core';
import { type Access, findLive, type Found, statesOf } from '../live/find-live.ts';
import { isCustom, isNamespace } from '../manifest/kinds.ts';
import { concerning, ObjectError } from './object-error.ts';

export interface PruneOptions<T> {
  /** Called for each object that exists. Returns false to keep it. */
  mayDelete(found: Found, entry: T): boolean | Promise<boolean>;
  propagation?: 'Background' | 'Foreground' | 'Orphan';
}

export interface Pruning<T> {
  /** The titles of the objects that were deleted now. */
  deleted: string[];
  /** What is being deleted, now or from before, and may take a while to go. */
  lingering: { entry: T; found: Found }[];
  /** The entries not processed yet, because of `error` or because a custom object is still being deleted. */
  left: T[];
  error?: ObjectError;
}

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean; verbs: string[] }[];
}

/** What Kubernetes puts in every namespace, or keeps there about other objects. */
const INCIDENTAL =
  /^(ServiceAccount\/default|ConfigMap\/(kube-root-ca\.crt|openshift-service-ca\.crt)|(Event|Endpoints|EndpointSlice|Lease|PodMetrics)\/.*)$/;

/**
 * Deletes objects in the order given, but Namespaces last. While a custom object waits for its finalizers, pruning
 * stops before the next object of a built-in kind, which may be the controller that must remove them.
 */
export async function pruneObjects<T extends KubeObject>(
  access: Access,
  entries: readonly T[],
  options: PruneOptions<T>,
): Promise<Pruning<T>> {
  const { client, signal } = access;
  const left = [...entries.filter((entry) => !isNamespace(entry)), ...entries.filter(isNamespace)];
  const pruning: Pruning<T> = { deleted: [], lingering: [], left };
  const remove = async (entry: T): Promise<void> => {
    const found = await concerning('read', entry, findLive(access, entry));
    if (!found || !(await options.mayDelete(found, entry))) return;
    const { kind, live } = found;
    const { uid, deletionTimestamp, finalizers } = live.metadata;
    const { propagation = 'Background' } = options;
    const deleting = !deletionTimestamp && client.delete(kind, live.metadata, { uid, propagation, signal });
    if (deleting && (await concerning('delete', entry, deleting))) pruning.deleted.push(titleOf(live));
    const slow = finalizers?.length || live.kind === 'Pod' || propagation !== 'Background';
    if (slow) pruning.lingering.push({ entry, found });
  };

  for (let [entry] = left; entry; [entry] = left) {
    if (!isCustom(entry) && pruning.lingering.some(({ found }) => isCustom(found.live))) break;
    try {
      await remove(entry);
    } catch (error) {
      if (!(error instanceof ObjectError)) throw error;
      return { ...pruning, error };
    }
    left.shift();
  }
  return pruning;
}

/** Resolves when an object that was deleted is gone. Meanwhile `onWait` is called with a description of the wait. */
export async function awaitGone(access: Access, { kind, live }: Found, onWait: (what: string) => void): Promise<void> {
  const now = await concerning('read', live, access.client.get(kind, live.metadata, { signal: access.signal }));
  if (!now || now.metadata.uid !== live.metadata.uid) return;
  let told: string | undefined;
  for await (const { metadata } of statesOf(access, { kind, live: now })) {
    const finalizers = metadata.finalizers?.slice(0, 3).join(', ');
    const what = `${titleOf(live)} to be deleted${finalizers ? `, which its finalizer ${finalizers} holds up` : ''}`;
    if (what !== told) onWait((told = what));
  }
}

/** Whether deleting a Namespace would delete other objects too. True if some of its kinds may not be listed. */
export async function holdsObjects({ client, signal }: Access, namespace: string): Promise<boolean> {
  const counts = ({ kind, metadata }: AnyObject): boolean =>
    !metadata.deletionTimestamp && !metadata.ownerReferences?.length && !INCIDENTAL.test(`${kind}/${metadata.name}`);
  const read = <T>(path: string): Promise<T> => client.request<T>({ path, signal });
  try {
    const { groups } = await read<{ groups: { preferredVersion: { groupVersion: string } }[] }>('/apis');
    for (const apiVersion of ['v1', ...groups.map(({ preferredVersion }) => preferredVersion.groupVersion)]) {
      // Skips an aggregated API whose server is down: Kubernetes cannot delete its objects either.
      const { resources } = await read<ResourceList>(apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`).catch(
        (error: unknown): ResourceList => {
          if (isApiError(error, 404, 503)) return { resources: [] };
          throw error;
        },
      );
      for (const { name: plural, kind, namespaced, verbs } of resources) {
        if (!namespaced || !verbs.includes('list') || !verbs.includes('delete') || kind === 'Event') continue;
        const listed = kindAt<AnyObject>({ apiVersion, kind, plural, namespaced });
        for await (const { items } of client.pages(listed, { namespace, metadataOnly: true, signal })) {
          if (items.some(counts)) return true;
        }
      }
    }
    return false;
  } catch (error) {
    if (isApiError(error, 403)) return true;
    throw error;
  }
}
