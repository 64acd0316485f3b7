import { GitRepository, HelmRepository, sameJson, type Artifact, type Controller } from '@beachhead/core';
import { readGitRepository, sweepGitWork, type RemoteFiles } from '@beachhead/sources';
import { filesInMirror } from '../mirrors/mirrored-source.ts';
import { sourceController } from '../sources/source-controller.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { storeFiles } from './stored-files.ts';

type Status = NonNullable<GitRepository['status']>;

/** Keeps an archive of the commit that each repository's `ref` names. */
export function gitRepositories(store: ArtifactStore, maxSize: number): Controller {
  sweepGitWork();

  return sourceController<GitRepository>(
    {
      for: GitRepository,
      reads: [HelmRepository],

      async fetch(repository, kept, pass) {
        const { spec, status = {} } = repository;
        const sameSelection = Object.entries(selectionOf(spec)).every(([field, value]) =>
          sameJson(value ?? null, status[field as keyof Status] ?? null),
        );
        const archive = async (files: RemoteFiles): Promise<Artifact> =>
          kept?.revision === files.revision && sameSelection ? kept : storeFiles(store, repository, files, kept);
        const mirrored = await filesInMirror(repository, maxSize, pass);
        const artifact = await (mirrored
          ? archive(mirrored)
          : readGitRepository(repository, { ...pass, maxSize }, archive));
        const message = `stored artifact for revision '${artifact.revision}'`;
        return { artifact, stored: { reason: 'Succeeded', message }, status: selectionOf(spec) };
      },
    },
    store,
  );
}

/** The spec fields, besides the commit, that determine an archive's content. */
function selectionOf({ ignore, recurseSubmodules, sparseCheckout }: GitRepository['spec']): Status {
  return {
    observedIgnore: ignore,
    observedRecurseSubmodules: recurseSubmodules || undefined,
    observedSparseCheckout: sparseCheckout?.length ? sparseCheckout : undefined,
  };
}
