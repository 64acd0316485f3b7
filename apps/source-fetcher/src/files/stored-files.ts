import { Failure, type Artifact } from '@beachhead/core';
import type { RemoteFiles } from '@beachhead/sources';
import { OutdatedFailure } from '../sources/source-controller.ts';
import type { ArtifactStore, Source } from '../store/artifact-store.ts';

/** Downloads and stores the files. */
export async function storeFiles(
  store: ArtifactStore,
  source: Source,
  files: RemoteFiles,
  kept: Artifact | undefined,
): Promise<Artifact> {
  try {
    return await files.save((content, revision) => storeRevision(store, source, content, revision));
  } catch (error) {
    throw failureToStore(error, files.revision, kept);
  }
}

/** The archive is named after the hash in its revision. */
export function storeRevision(
  store: ArtifactStore,
  source: Source,
  content: AsyncIterable<Buffer> | Iterable<Buffer>,
  revision: string,
): Promise<Artifact> {
  return store.put(source, content, () => ({ name: `${revision.split(':').at(-1)}.tar.gz`, revision }));
}

/** Turns a Failure into an OutdatedFailure if the kept archive is of another revision. */
export function failureToStore(error: unknown, revision: string, kept: Artifact | undefined): unknown {
  if (!(error instanceof Failure) || kept?.revision === revision) return error;
  return new OutdatedFailure(error, { reason: 'NewRevision', message: `new upstream revision '${revision}'` });
}
