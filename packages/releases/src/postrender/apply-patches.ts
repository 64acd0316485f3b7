import { exactJson, Failure, stall, type AnyObject, type Patch } from '@beachhead/core';
import { groupOf, identityOf, manifestOf, parseManifest } from '@beachhead/objects';
import { isTarget } from '@beachhead/profiles';
import type { Mask } from '../helm/masking.ts';
import { runKustomize, type Kustomizer } from '../kustomize/run-kustomize.ts';
import type { Merge, PatchOperation, ReadPatch } from './read-patch.ts';

export interface Patching extends Kustomizer {
  mask: Mask;
  /** A `remove` of a path that an object lacks is passed over, as Sveltos does for plain objects. */
  lenient: boolean;
}

/**
 * Has kustomize patch the objects, which keep their order. It is given only those that some patch is about, and does
 * not run if there is none. `matched` are the patches that found an object.
 */
export async function applyPatches(
  objects: readonly AnyObject[],
  patches: readonly ReadPatch[],
  patching: Patching,
): Promise<{ objects: AnyObject[]; matched: ReadPatch[] }> {
  const concerned = new Set(objects.filter((object) => patches.some((patch) => isAbout(patch, object))));
  if (concerned.size === 0) return { objects: [...objects], matched: [] };
  // Kustomize refuses an object that is there twice, and only the last would be applied.
  const before = new Map([...concerned].map((object) => [identityOf(object), object]));
  const input = [...before.values()];
  const after = await patched(input, patches, patching);

  // A patch may delete an object, or rename it. One with a new name takes the place of the first that is gone.
  const byIdentity = new Map(after.map((object) => [identityOf(object), object]));
  const renamed = after.filter((object) => !before.has(identityOf(object)));
  const result = objects.flatMap((object) => {
    if (!concerned.has(object)) return [object];
    return byIdentity.get(identityOf(object)) ?? renamed.splice(0, 1);
  });
  const matched = patches.filter((patch) => [...input, ...after].some((object) => isAbout(patch, object)));
  return { objects: result, matched };
}

async function patched(
  objects: readonly AnyObject[],
  patches: readonly ReadPatch[],
  patching: Patching,
): Promise<AnyObject[]> {
  const manifest = await manifestOf(objects);
  const attempt = (count: number): ReturnType<typeof runKustomize> => {
    const entries = patches.slice(0, count).flatMap((patch) => entriesFor(patch, objects, patching.lenient));
    const kustomization = { resources: ['objects.yaml'], sortOptions: { order: 'fifo' }, patches: entries };
    return runKustomize(patching, { 'objects.yaml': manifest, 'kustomization.yaml': exactJson(kustomization) }, '.');
  };
  let outcome = await attempt(patches.length);
  if ('output' in outcome) return parseManifest(outcome.output);

  // Kustomize does not say which patch it failed on.
  let [sound, failing] = [0, patches.length];
  while (failing - sound > 1) {
    const middle = Math.floor((sound + failing) / 2);
    const probe = await attempt(middle);
    if ('output' in probe) sound = middle;
    else [failing, outcome] = [middle, probe];
  }
  throw patchFailureOf(patches[failing - 1], outcome.cause(patching.mask));
}

function patchFailureOf(patch: ReadPatch | undefined, cause: string): Failure {
  return stall('InvalidPatch', `${patch?.origin} cannot be applied: ${cause}. Correct it, or narrow its target.`);
}

/** Kustomize fails on a patch that names an object which is not there, and that object may be in another release. */
function entriesFor(patch: ReadPatch, objects: readonly AnyObject[], lenient: boolean): Patch[] {
  const { operations, merges, target } = patch;
  if (operations.length === 0) {
    const wanted = merges.filter((merge) => target ?? objects.some((object) => isNamedBy(merge, object)));
    return wanted.map(({ text }) => ({ patch: text, target }));
  }
  if (!lenient || operations.every(({ op }) => op !== 'remove')) return [{ patch: exactJson(operations), target }];
  return objects
    .filter((object) => isAbout(patch, object))
    .flatMap((object) => {
      const kept = operations.filter(
        (operation, index) => !removesNothing(operation, object, operations.slice(0, index)),
      );
      return kept.length > 0 ? { patch: exactJson(kept), target: targetOf(object) } : [];
    });
}

function removesNothing({ op, path }: PatchOperation, object: AnyObject, earlier: readonly PatchOperation[]): boolean {
  if (op !== 'remove' || earlier.some((one) => one.op !== 'remove' && `${path}/`.startsWith(`${one.path}/`)))
    return false;
  const keys = path
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  return (
    keys.reduce<unknown>((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], object) ===
    undefined
  );
}

function targetOf({ apiVersion, kind, metadata: { name, namespace } }: AnyObject): Patch['target'] {
  const literal = (text: string): string => text.replace(/[^\w-]/g, '\\$&');
  // With no namespace it is in `default` to kustomize, unless its kind is known to have none.
  const place = namespace ? `${literal(namespace)}|_non_namespaceable_` : 'default|_non_namespaceable_';
  return { group: literal(groupOf({ apiVersion })), kind: literal(kind), name: literal(name), namespace: place };
}

function isAbout({ target, merges, operations }: ReadPatch, object: AnyObject): boolean {
  if (object.metadata.name === '' || merges.length + operations.length === 0) return false;
  if (!target) return merges.some((merge) => isNamedBy(merge, object));
  return isTarget(
    { ...object, metadata: { ...object.metadata, namespace: object.metadata.namespace || 'default' } },
    target,
  );
}

function isNamedBy({ value }: Merge, { apiVersion, kind, metadata }: AnyObject): boolean {
  const sameNamespace = (value.metadata.namespace || 'default') === (metadata.namespace || 'default');
  return (
    value.apiVersion === apiVersion && value.kind === kind && value.metadata.name === metadata.name && sameNamespace
  );
}
