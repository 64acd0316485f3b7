import { Bucket, HelmRepository, type Artifact, type Controller } from '@beachhead/core';
import { readBucket, type BucketLimits, type RemoteFiles } from '@beachhead/sources';
import { filesInMirror } from '../mirrors/mirrored-source.ts';
import { sourceController } from '../sources/source-controller.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { storeFiles } from './stored-files.ts';

/** Keeps an archive of each bucket's objects, and downloads them only when their keys or ETags change. */
export function buckets(store: ArtifactStore, limits: BucketLimits): Controller {
  return sourceController<Bucket>(
    {
      for: Bucket,
      reads: [HelmRepository],
      alias: 'latest.tar.gz',

      async fetch(bucket, kept, pass) {
        const archive = async (files: RemoteFiles): Promise<Artifact> =>
          kept?.revision === files.revision ? kept : storeFiles(store, bucket, files, kept);
        const mirrored = await filesInMirror(bucket, limits.size, pass);
        const artifact = await (mirrored ? archive(mirrored) : readBucket(bucket, { ...pass, limits }, archive));
        return {
          artifact,
          stored: { reason: 'Succeeded', message: `stored artifact: revision '${artifact.revision}'` },
          status: { observedIgnore: bucket.spec.ignore },
        };
      },
    },
    store,
  );
}
