import type { AnyObject } from '@beachhead/core';
import { isCrd, isNamespace, manifestOf, parseManifest, placed, type Access } from '@beachhead/objects';
import type { ReleaseExtras, ReleaseRequest } from '@beachhead/profiles';
import { maskOf } from '../helm/masking.ts';
import { postRender } from '../postrender/post-render.ts';
import { textsInObject } from '../postrender/read-patch.ts';
import type { Payload } from '../record/revision.ts';
import { sharedWork, type Sharer } from './shared-work.ts';

interface PlainObjects {
  /** Namespaces, then CRDs, then the rest as written. Each has the namespace that its kind calls for. */
  objects: AnyObject[];
  /** The indexes of the patches that found no object. */
  unmatched: number[];
  /** The texts to mask in messages. */
  secrets: string[];
}

/** What a release of plain objects renders to on a cluster. */
export async function plainObjectsOf(extras: ReleaseExtras, context: Access & Sharer): Promise<PlainObjects> {
  const { text = '', secret } = extras.manifest ?? {};
  const secrets = [...(extras.secrets ?? []), ...(secret ? (await parseManifest(text)).flatMap(textsInObject) : [])];
  const { manifest = '', unmatched } = await postRenderShared({ manifest: text }, extras, secrets, context);
  const rankOf = (object: AnyObject): number => (isNamespace(object) ? 0 : isCrd(object) ? 1 : 2);
  const sorted = (await parseManifest(manifest)).sort((a, b) => rankOf(a) - rankOf(b));
  return { objects: await placed(context, sorted, 'default'), unmatched, secrets };
}

/** `postRender`, once for all the clusters that have the same objects and extras. No error repeats the `secrets`. */
export function postRenderShared(
  rendered: Pick<Payload, 'manifest' | 'hooks'>,
  extras: ReleaseExtras,
  secrets: readonly string[],
  sharer: Sharer,
): ReturnType<typeof postRender> {
  const work = (): ReturnType<typeof postRender> => postRender(rendered, extras, { ...sharer, mask: maskOf(secrets) });
  return sharedWork(sharer, ['post-render', rendered, extras], work);
}

/** Plain objects have no version of their own. This one tells two states of them apart. */
export function versionOfObjects({ digest }: ReleaseExtras): string {
  return `0.0.0+${digest.slice(0, 8)}`;
}

/** The record that helm would store for a chart that renders to these objects. */
export async function payloadOfObjects(
  { releaseName: name, releaseNamespace: namespace, chart }: ReleaseRequest,
  extras: ReleaseExtras,
  objects: readonly AnyObject[],
): Promise<Payload> {
  const now = new Date().toISOString();
  const { origin: description, revision: appVersion } = extras.manifest ?? {};
  const metadata = { apiVersion: 'v2', name: chart.name, version: versionOfObjects(extras), description, appVersion };
  const info = { status: 'pending-install', first_deployed: now, last_deployed: now };
  return { name, namespace, version: 1, info, chart: { metadata, values: {} }, manifest: await manifestOf(objects) };
}
