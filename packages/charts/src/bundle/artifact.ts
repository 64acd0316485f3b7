import { ChartError } from '../chart-error.ts';
import { digestOf } from '../digest.ts';
import type { ArtifactRepository } from '../oci/artifact-repository.ts';
import { INDEX_TYPE, MANIFEST_TYPE } from '../oci/manifest.ts';
import { isMap } from '../values/values.ts';
import { descriptorIn, descriptorOf, objectIn, type Descriptor } from './layout.ts';

/** A manifest and all that it names, byte for byte. */
export interface OciArtifact {
  readonly manifest: Descriptor;
  /** By digest. The manifest is among them. */
  readonly contents: ReadonlyMap<string, Buffer>;
}

export interface SignedArtifact extends OciArtifact {
  /**
   * Signatures of cosign 3 name their subject. One without a subject is cosign 2's, and goes under `signatureTagOf`.
   */
  readonly signatures: readonly OciArtifact[];
}

/** How a list of referrers describes a manifest. */
export interface Referrer extends Descriptor {
  readonly artifactType?: string;
  readonly annotations?: Record<string, unknown>;
}

/** What a manifest or an image index names. */
export interface Links {
  config?: Descriptor;
  layers: Descriptor[];
  manifests: Descriptor[];
  /** The digest of the manifest that this one is about. */
  subject?: string;
}

// The media types of `flux push artifact`, so that Flux's tools can read the artifact too.
const CONFIG_TYPE = 'application/vnd.cncf.flux.config.v1+json';
const FILES_TYPE = 'application/vnd.cncf.flux.content.v1.tar+gzip';
const REVISION = 'org.opencontainers.image.revision';
/** A revision ends up in a status, and its hash in a file's name. */
const REVISION_FORM = /^(\P{Cc}{1,1024}@)?sha(1|256):[0-9a-f]{40,64}$/u;

/** Undefined unless the bytes are a manifest or an index whose every descriptor is valid. */
export function linksOf(manifest: Buffer): Links | undefined {
  const fields = objectIn(manifest) ?? {};
  const listed = (list: unknown): (Descriptor | undefined)[] =>
    Array.isArray(list) ? list.map((one) => descriptorIn(one)) : [];
  const [config, layers, manifests] = [descriptorIn(fields.config), listed(fields.layers), listed(fields.manifests)];
  if (!config && !Array.isArray(fields.manifests)) return undefined;
  if (!layers.every((one) => one !== undefined) || !manifests.every((one) => one !== undefined)) return undefined;
  return { config, layers, manifests, subject: descriptorIn(fields.subject)?.digest };
}

export function linksIn({ manifest, contents }: OciArtifact): Links {
  const bytes = contents.get(manifest.digest);
  return (bytes && linksOf(bytes)) ?? { layers: [], manifests: [] };
}

export function referrerOf({ mediaType, digest, size }: Descriptor, manifest: Buffer): Referrer {
  const { artifactType, annotations, config } = objectIn(manifest) ?? {};
  return {
    mediaType,
    digest,
    size,
    artifactType: typeof artifactType === 'string' ? artifactType : descriptorIn(config)?.mediaType,
    ...(isMap(annotations) && { annotations }),
  };
}

/** It has no creation time, so its digest depends on these alone. */
export function artifactWith(
  config: [type: string, bytes: Buffer],
  layers: [type: string, bytes: Buffer][],
  annotations: Record<string, string | undefined>,
): OciArtifact {
  const manifest = Buffer.from(
    JSON.stringify({
      schemaVersion: 2,
      mediaType: MANIFEST_TYPE,
      config: descriptorOf(...config),
      layers: layers.map((layer) => descriptorOf(...layer)),
      annotations,
    }),
  );
  const all = [manifest, config[1], ...layers.map(([, bytes]) => bytes)];
  return { manifest: descriptorOf(MANIFEST_TYPE, manifest), contents: new Map(all.map((one) => [digestOf(one), one])) };
}

/**
 * Returns `held` plus the entries that only `added` has, or undefined if there are none. Entries must be merged because
 * one tag holds all of cosign 2's signatures of a digest, each as a layer, and one holds all its referrers on a
 * registry without the referrers API.
 */
export function withEntriesOf(held: Buffer, added: Buffer, list: 'layers' | 'manifests'): Buffer | undefined {
  const entriesIn = (bytes: Buffer): unknown[] => [objectIn(bytes)?.[list] ?? []].flat();
  // Signatures of one digest share their blob, and differ in an annotation.
  const keyOf = (entry: unknown): string => {
    const { digest, annotations } = isMap(entry) ? entry : {};
    const signature = isMap(annotations) ? annotations['dev.cosignproject.cosign/signature'] : undefined;
    return JSON.stringify([digest, signature]);
  };
  const known = new Set(entriesIn(held).map(keyOf));
  const lacking = entriesIn(added).filter((entry) => !known.has(keyOf(entry)));
  if (lacking.length === 0) return undefined;
  return Buffer.from(JSON.stringify({ ...objectIn(held), [list]: [...entriesIn(held), ...lacking] }));
}

export function indexWith(manifests: readonly Referrer[]): Buffer {
  return Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType: INDEX_TYPE, manifests }));
}

/** The signatures that several origins have for one digest: each referrer once, and one manifest for cosign 2's tag. */
export function mergedSignatures(signatures: readonly OciArtifact[]): OciArtifact[] {
  const distinct = [...new Map(signatures.map((one) => [one.manifest.digest, one]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([, one]) => one);
  const [first, ...others] = distinct.filter((one) => !linksIn(one).subject);
  const referrers = distinct.filter((one) => linksIn(one).subject);
  if (!first) return referrers;
  const bytesOf = ({ manifest, contents }: OciArtifact): Buffer => contents.get(manifest.digest) ?? Buffer.alloc(0);
  const merged = others.reduce((held, one) => withEntriesOf(held, bytesOf(one), 'layers') ?? held, bytesOf(first));
  const manifest = descriptorOf(first.manifest.mediaType, merged);
  const contents = new Map([...[first, ...others].flatMap((one) => [...one.contents]), [manifest.digest, merged]]);
  return [{ manifest, contents }, ...referrers];
}

/** The archive of a Git repository or a bucket, as a registry holds it. */
export function filesArtifactOf(archive: Buffer, revision: string): SignedArtifact {
  const artifact = artifactWith([CONFIG_TYPE, Buffer.from('{}')], [[FILES_TYPE, archive]], { [REVISION]: revision });
  return { ...artifact, signatures: [] };
}

/** The revision and the archive's digest of what `filesArtifactOf` made. Undefined if there is no such tag. */
export async function findFilesArtifact(
  repository: ArtifactRepository,
  tag: string,
  signal: AbortSignal,
): Promise<{ revision: string; digest: string } | undefined> {
  const manifest = await repository.manifest(tag, signal);
  if (!manifest) return undefined;
  const revision = manifest.annotations[REVISION] ?? '';
  const digest = manifest.layers.find(({ mediaType }) => mediaType === FILES_TYPE)?.digest;
  if (digest && REVISION_FORM.test(revision)) return { revision, digest };
  throw new ChartError('bad-response', `${repository.shown}:${tag} does not hold the files of a source`);
}
