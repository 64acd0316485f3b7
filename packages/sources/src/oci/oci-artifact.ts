import { CHART_TYPE, ChartError, tagChooser, unpackTree } from '@beachhead/charts';
import type { ArtifactRepository, OciDescriptor, OciManifest } from '@beachhead/charts';
import { retry, titleOf, type Failure, type OCIRepository } from '@beachhead/core';
import { withoutSourceIgnored } from '../tarball/source-ignore.ts';
import { packTarball, staysInRoot } from '../tarball/tarball.ts';

/** In bytes, of a layer and again of what it unpacks to. Both are held in memory. */
export const DEFAULT_OCI_SIZE: number = 100 * 2 ** 20;

/** The manifest that a spec's `ref` names now. */
export interface OciRevision {
  /** Undefined if the spec names a digest. */
  tag: string | undefined;
  digest: string;
  /** `TAG@DIGEST`, or the digest alone. */
  revision: string;
}

export interface OciArchive {
  /** The manifest's. */
  annotations: Record<string, string>;
  content: AsyncIterable<Buffer> | Iterable<Buffer>;
}

export async function resolveOciRef(
  { spec }: OCIRepository,
  repository: ArtifactRepository,
  signal: AbortSignal,
): Promise<OciRevision> {
  const { digest: pinned, semver: range, semverFilter: filter, tag: named } = spec.ref ?? {};
  const ofChart = spec.layerSelector?.mediaType === CHART_TYPE;
  const choose = range ? tagChooser({ range, filter, ofChart }) : undefined;
  const reference = pinned || (choose?.(await repository.tags(signal), repository.shown) ?? (named || 'latest'));
  const digest = await repository.resolve(reference, signal);
  if (!digest) throw missing(repository, pinned ? `manifest ${pinned}` : `tag ${reference}`);
  return pinned
    ? { tag: undefined, digest, revision: digest }
    : { tag: reference, digest, revision: `${reference}@${digest}` };
}

/** Pulls by digest, so a tag that has moved meanwhile changes nothing. */
export async function pullOciArchive(
  source: OCIRepository,
  repository: ArtifactRepository,
  digest: string,
  { maxSize, signal }: { maxSize: number; signal: AbortSignal },
): Promise<OciArchive> {
  const manifest = await repository.manifest(digest, signal);
  if (!manifest) throw missing(repository, `manifest ${digest}`);
  const { annotations } = manifest;
  const layer = selectedLayer(source, manifest);
  const bytes = await repository.blob(layer.digest, maxSize, signal);
  if (source.spec.layerSelector?.operation === 'copy') return { annotations, content: [bytes] };

  const executables = new Set<string>();
  const unpacked = await unpackTree(bytes, maxSize, (path, mode) => {
    if (mode & 0o111) executables.add(path);
    return staysInRoot(path);
  }).catch((error: unknown) => {
    if (!(error instanceof ChartError) || error.code !== 'bad-archive') throw error;
    const fix = 'Select another with spec.layerSelector.mediaType, or set spec.layerSelector.operation: copy';
    throw layerFailure(source, `its layer of type ${layer.mediaType} is not a complete gzipped tar file`, fix);
  });
  const files = [...unpacked].map(([path, file]) => ({
    path,
    size: file.length,
    executable: executables.has(path),
    content: () => [file],
  }));
  const refusal = (cause: string, fix: string): Failure => layerFailure(source, cause, fix);
  return {
    annotations,
    content: packTarball(await withoutSourceIgnored(files, source.spec.ignore ?? '', refusal, signal)),
  };
}

function selectedLayer(source: OCIRepository, { layers, manifests, digest }: OciManifest): OciDescriptor {
  const wanted = source.spec.layerSelector?.mediaType;
  const layer = layers.find(({ mediaType }) => !wanted || mediaType === wanted);
  if (layer) return layer;
  if (layers.length === 0) {
    const cause = manifests.length > 0 ? 'is an index of other manifests' : 'has no layer';
    throw layerFailure(source, `${digest} ${cause}`, 'Point spec.ref at the manifest of one artifact');
  }
  const present = [...new Set(layers.map(({ mediaType }) => mediaType.slice(0, 128)))].slice(0, 5).join(', ');
  throw layerFailure(
    source,
    `${digest} has no layer of type ${wanted}, only ${present}`,
    'Correct spec.layerSelector.mediaType',
  );
}

function layerFailure(source: OCIRepository, cause: string, fix: string): Failure {
  return retry('OCIArtifactLayerOperationFailed', `cannot store the artifact of ${titleOf(source)}: ${cause}. ${fix}.`);
}

function missing({ shown }: ArtifactRepository, what: string): ChartError {
  return new ChartError('version-not-found', `${shown} has no ${what}`);
}
