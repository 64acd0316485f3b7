import { ChartError } from '../chart-error.ts';
import type { ArtifactRepository } from '../oci/artifact-repository.ts';
import { artifactWith, type SignedArtifact } from './artifact.ts';

// Those of `flux push artifact`, so that Flux's tools read it too.
const CONFIG_TYPE = 'application/vnd.cncf.flux.config.v1+json';
const FILES_TYPE = 'application/vnd.cncf.flux.content.v1.tar+gzip';
const REVISION = 'org.opencontainers.image.revision';
/** A revision ends up in a status, and its hash in a file's name. */
const REVISION_FORM = /^(\P{Cc}{1,1024}@)?sha(1|256):[0-9a-f]{40,64}$/u;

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
