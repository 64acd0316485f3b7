import { sameJson, type AnyObject } from '@beachhead/core';
import { manifestOf, mapImages, parseManifest } from '@beachhead/objects';
import type { ReleaseExtras } from '@beachhead/profiles';
import type { Hook, Payload } from '../record/revision.ts';
import { applyPatches, type Patching } from './apply-patches.ts';
import { mirrored } from './image-mirrors.ts';
import { readPatch } from './read-patch.ts';

/** Plain objects have no list of hooks, and so none of them becomes one. */
type Rendered = Pick<Payload, 'manifest' | 'hooks'>;

const HOOK = 'helm.sh/hook';

/**
 * Makes the patches, adds the labels and annotations, and then mirrors the images, in that order. What does not change
 * keeps its text. `unmatched` are the indexes of the patches that found no object.
 */
export async function postRender(
  { manifest = '', hooks }: Rendered,
  extras: Omit<ReleaseExtras, 'digest'>,
  tools: Omit<Patching, 'lenient'>,
): Promise<Rendered & { unmatched: number[] }> {
  const { mirrors, sparesHooks } = extras;
  const patches = extras.patches?.map(readPatch) ?? [];
  const unmatched = new Set(patches.filter(({ merges, operations }) => merges.length + operations.length > 0));

  const patching = { ...tools, lenient: extras.manifest !== undefined };
  /** Undefined if nothing changes. */
  const rewritten = async (text: string, spared = false): Promise<AnyObject[] | undefined> => {
    const before = await parseManifest(text);
    const { objects, matched } = await applyPatches(before, spared ? [] : patches, patching);
    for (const patch of matched) unmatched.delete(patch);
    const labelled = spared ? objects : objects.map((object) => withMetadata(object, extras));
    const after = mirrors ? mapImages(labelled, (image) => mirrored(image, mirrors)) : labelled;
    return sameJson(before, after) ? undefined : after;
  };

  const ordinary = await rewritten(manifest);
  const after: Hook[] = [];
  const [demoted, promoted] = [[] as AnyObject[], ordinary?.filter((object) => hooks && isHook(object)) ?? []];
  // Each by itself, as hooks for different events often share a name.
  for (const hook of hooks ?? []) {
    const objects = await rewritten(hook.manifest ?? '', sparesHooks);
    if (!objects) after.push(hook);
    for (const object of objects ?? []) {
      if (isHook(object)) after.push(await hookOf(object, hook));
      else demoted.push(object);
    }
  }
  for (const object of promoted) after.push(await hookOf(object));
  const kept = ordinary?.filter((object) => !promoted.includes(object));
  return {
    manifest: (kept ? await textOf(kept) : manifest) + (demoted.length > 0 ? `\n${await textOf(demoted)}` : ''),
    hooks: after.length > 0 ? after : undefined,
    unmatched: [...unmatched].map((patch) => patches.indexOf(patch)),
  };
}

function isHook({ metadata }: AnyObject): boolean {
  return Boolean(metadata.annotations?.[HOOK]);
}

/** Derives a hook from its patched annotations, since helm read them before they were patched. */
async function hookOf(object: AnyObject, before?: Hook): Promise<Hook> {
  const { name, annotations = {} } = object.metadata;
  const wordsIn = (key: string): string[] | undefined =>
    String(annotations[key] ?? '')
      .toLowerCase()
      .match(/[\w-]+/g) ?? undefined;
  return {
    ...before,
    ...{ name, kind: object.kind, manifest: (await textOf([object])).replace(/^---\n/, '') },
    events: wordsIn(HOOK)?.map((event) => (event === 'test-success' ? 'test' : event)),
    weight: Math.trunc(Number(annotations[`${HOOK}-weight`])) || undefined,
    delete_policies: wordsIn(`${HOOK}-delete-policy`),
  };
}

function textOf(objects: readonly AnyObject[]): Promise<string> {
  return manifestOf(objects.map(withoutBlankName));
}

function withMetadata(
  object: AnyObject,
  { labels, annotations }: Pick<ReleaseExtras, 'labels' | 'annotations'>,
): AnyObject {
  const { metadata } = object;
  return {
    ...object,
    metadata: {
      ...metadata,
      ...(labels && { labels: { ...metadata.labels, ...labels } }),
      ...(annotations && { annotations: { ...metadata.annotations, ...annotations } }),
    },
  };
}

function withoutBlankName(object: AnyObject): AnyObject {
  const { name, ...metadata } = object.metadata;
  return name === '' ? ({ ...object, metadata } as AnyObject) : object;
}
