import { ChartError, findFilesArtifact, openArtifactRepository, type ArtifactRepository } from '@beachhead/charts';
import { Failure, retry, titleOf } from '@beachhead/core';
import type { Bucket, FluxSource, GitRepository, HelmRepository, Pass } from '@beachhead/core';
import { addressOfSource, mirrorFor, nameInMirror, tagInMirror, type RemoteFiles } from '@beachhead/sources';
import { repositoryOptions } from '../repositories/repository-options.ts';
import { repositoryFailure } from '../sources/repository-failure.ts';

/** A mirror's copy of a source. */
export interface MirrorCopy {
  repository: ArtifactRepository;
  /** Gives a ChartError the fix that fits the mirror. Any other error is returned as it is. */
  failureOf: (error: unknown) => unknown;
  /** The failure for a mirror that answers but lacks what the spec asks for. */
  lacking(): Failure;
}

const MISSING = ['chart-not-found', 'version-not-found', 'archive-not-found'];

/**
 * Undefined if the source has no mirror. The mirror's own credentials are used, so the source's Secrets are not read.
 */
export async function copyInMirror(source: FluxSource, { hub, signal }: Pass): Promise<MirrorCopy | undefined> {
  const mirror = mirrorFor(source, addressOfSource(source), hub);
  if (!mirror) return undefined;
  const failureOf = (error: unknown): unknown => mirrorFailure(error, source, mirror);
  try {
    const options = await repositoryOptions(mirror, hub, signal);
    const url = `${options.url.replace(/\/+$/, '')}/${nameInMirror(source)}`;
    return {
      repository: openArtifactRepository({ ...options, url }),
      failureOf,
      lacking: () => lacking(source, mirror),
    };
  } catch (error) {
    throw failureOf(error);
  }
}

/** The archive that a bundle brought, under the revision that its origin gave it. */
export async function filesInMirror(
  source: GitRepository | Bucket,
  maxSize: number,
  pass: Pass,
): Promise<RemoteFiles | undefined> {
  const copy = await copyInMirror(source, pass);
  if (!copy) return undefined;
  const fail = (error: unknown): never => {
    throw copy.failureOf(error);
  };
  const found = await findFilesArtifact(copy.repository, tagInMirror(source), pass.signal).catch(fail);
  if (!found) throw copy.lacking();
  const { revision, digest } = found;
  return {
    revision,
    save: async (write) => write([await copy.repository.blob(digest, maxSize, pass.signal).catch(fail)], revision),
  };
}

function lacking(source: FluxSource, mirror: HelmRepository): Failure {
  return retry(
    'NotInMirror',
    `${titleOf(mirror)} is the mirror for ${addressOfSource(source)}, but lacks what ${titleOf(source)} asks for. ` +
      'Create a bundle from the files that have this spec, and push or serve it there.',
  );
}

function mirrorFailure(error: unknown, source: FluxSource, mirror: HelmRepository): unknown {
  if (!(error instanceof ChartError)) return error;
  if (MISSING.includes(error.code)) return lacking(source, mirror);
  const { message } = repositoryFailure(error, mirror, 'chart') as Failure;
  const own = `${error.message}. Leave files out with spec.ignore, and create the bundle again.`;
  const cause = error.code === 'too-large' ? own : message;
  return retry('MirrorFailed', `cannot read ${titleOf(source)} from its mirror: ${cause}`, { cause: error });
}
