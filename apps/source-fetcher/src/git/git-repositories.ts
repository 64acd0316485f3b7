import { Failure, GitRepository, parseDuration, sameJson, withDeadline } from '@beachhead/core';
import type { Artifact, Controller } from '@beachhead/core';
import { secretIn } from '../secrets/named-secret.ts';
import { OutdatedFailure, sourceController } from '../sources/source-controller.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { packTarball } from '../tarball/tarball.ts';
import { gitEnvironment } from './access.ts';
import { repositoryAddress } from './address.ts';
import { Clone } from './clone.ts';
import { commitFiles } from './commit-files.ts';
import { gitFailure } from './git-failure.ts';
import { resolveRef, revisionOf } from './reference.ts';
import { Workspace } from './workspace.ts';

type Status = NonNullable<GitRepository['status']>;

const DEFAULT_TIMEOUT = 60_000;

/** Keeps an archive of the commit that each repository's `ref` names. */
export function gitRepositories(store: ArtifactStore, maxSize: number): Controller {
  Workspace.sweep();

  async function archive(
    repository: GitRepository,
    kept: Artifact | undefined,
    clone: Clone,
    signal: AbortSignal,
  ): Promise<Artifact> {
    const { spec, status = {} } = repository;
    const target = await resolveRef(spec.ref ?? {}, clone);
    const revision = revisionOf(target.label, target.commit);
    const sameSelection = Object.entries(selectionOf(spec)).every(([field, value]) =>
      sameJson(value ?? null, status[field as keyof Status] ?? null),
    );
    if (kept?.revision === revision && sameSelection) return kept;
    try {
      const commit = await target.download();
      const content = packTarball(await commitFiles(clone, commit, spec, signal));
      const name = `${commit}.tar.gz`;
      return await store.put(repository, content, () => ({ name, revision: revisionOf(target.label, commit) }));
    } catch (error) {
      const failure = gitFailure(error, repository);
      if (!(failure instanceof Failure) || kept?.revision === revision) throw failure;
      throw new OutdatedFailure(failure, { reason: 'NewRevision', message: `new upstream revision '${revision}'` });
    }
  }

  return sourceController<GitRepository>(
    {
      for: GitRepository,

      async fetch(repository, kept, { hub, signal }) {
        const { spec } = repository;
        try {
          const url = repositoryAddress(spec.url);
          const secret = await secretIn('secretRef', repository, hub);
          const proxy = await secretIn('proxySecretRef', repository, hub);
          const artifact = await withDeadline(parseDuration(spec.timeout ?? '') || DEFAULT_TIMEOUT, signal, (timed) =>
            Workspace.use(timed, async (workspace) => {
              const env = await gitEnvironment(workspace, url, secret?.data, proxy?.data);
              return archive(repository, kept, new Clone(url, { workspace, env, maxSize }), timed);
            }),
          );
          const message = `stored artifact for revision '${artifact.revision}'`;
          return { artifact, stored: { reason: 'Succeeded', message }, status: selectionOf(spec) };
        } catch (error) {
          throw gitFailure(error, repository);
        }
      },
    },
    store,
  );
}

/** What shapes an archive besides its commit. */
function selectionOf({ ignore, recurseSubmodules, sparseCheckout }: GitRepository['spec']): Status {
  return {
    observedIgnore: ignore,
    observedRecurseSubmodules: recurseSubmodules || undefined,
    observedSparseCheckout: sparseCheckout?.length ? sparseCheckout : undefined,
  };
}
