import { sameJson, type AnyObject } from '@beachhead/core';
import { manifestOf, mapImages, parseManifest } from '@beachhead/objects';
import type { ReleaseExtras } from '@beachhead/profiles';
import type { Payload } from '../record/revision.ts';
import { applyPatches, type Patching } from './apply-patches.ts';
import { mirrored } from './image-mirrors.ts';
import { readPatch } from './read-patch.ts';

type Rendered = Pick<Payload, 'manifest' | 'hooks'>;

/**
 * Makes the patches, adds the labels and annotations, and then mirrors the images, in that order. What does not change
 * keeps its text. `unmatched` are the places of the patches that found no object.
 */
export async function postRender(
  { manifest = '', hooks }: Rendered,
  extras: Omit<ReleaseExtras, 'digest'>,
  tools: Omit<Patching, 'lenient'>,
): Promise<Rendered & { unmatched: number[] }> {
  const { mirrors, sparesHooks } = extras;
  const patches = extras.patches?.map(readPatch) ?? [];
  const unmatched = new Set(patches.filter(({ merges, operations }) => merges.length + operations.length > 0));

  const rewritten = async (text: string, spared = false): Promise<string> => {
    const before = await parseManifest(text);
    const patching = { ...tools, lenient: extras.manifest !== undefined };
    const { objects, matched } = await applyPatches(before, spared ? [] : patches, patching);
    for (const patch of matched) unmatched.delete(patch);
    const labelled = spared ? objects : objects.map((object) => withMetadata(object, extras));
    const after = mirrors ? mapImages(labelled, (image) => mirrored(image, mirrors)) : labelled;
    return sameJson(before, after) ? text : manifestOf(after.map(withoutBlankName));
  };

  const result: Rendered = { manifest: await rewritten(manifest), hooks: hooks && [] };
  // Each by itself, as hooks for different events often share a name.
  for (const hook of hooks ?? []) {
    const text = await rewritten(hook.manifest ?? '', sparesHooks);
    if (text !== '') result.hooks?.push({ ...hook, manifest: text.replace(/^---\n/, '') });
  }
  return { ...result, unmatched: [...unmatched].map((patch) => patches.indexOf(patch)) };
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
