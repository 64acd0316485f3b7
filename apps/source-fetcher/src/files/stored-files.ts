import { Failure, type Artifact } from '@beachhead/core';
import type { RemoteFiles } from '@beachhead/sources';
import { OutdatedFailure } from '../sources/source-controller.ts';
import type { Source } from '../sources/source.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';

/** Downloads and stores the files. The archive is named after the hash in their revision. */
export async function storeFiles(
  store: ArtifactStore,
  source: Source,
  files: RemoteFiles,
  kept: Artifact | undefined,
): Promise<Artifact> {
  try {
    return await files.save((content, revision) =>
      store.put(source, content, () => ({ name: `${revision.split(':').at(-1)}.tar.gz`, revision })),
    );
  } catch (error) {
    if (!(error instanceof Failure) || kept?.revision === files.revision) throw error;
    throw new OutdatedFailure(error, { reason: 'NewRevision', message: `new upstream revision '${files.revision}'` });
  }
}
