import { digestOf, openIndexRepository, type Limits } from '@beachhead/charts';
import { HelmChart, HelmRepository, titleOf, type Artifact, type Controller } from '@beachhead/core';
import { mirrorFor } from '@beachhead/sources';
import { repositoryFailure } from '../sources/repository-failure.ts';
import { sourceController } from '../sources/source-controller.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { checkIndexFile } from './index-file.ts';
import { repositoryOptions } from './repository-options.ts';
import { nextLookForCharts } from './unserved-charts.ts';

const EMPTY_INDEX = Buffer.from('apiVersion: v1\nentries: {}\n');

/** Keeps a copy of each repository's index. An OCI registry has no index, so its HelmCharts query it directly. */
export function helmRepositories(store: ArtifactStore, limits: Limits): Controller {
  const storeIndex = (
    repository: HelmRepository,
    index: AsyncIterable<Buffer> | Buffer[],
    kept?: Artifact,
  ): Promise<Artifact> =>
    store.put(repository, index, async ({ file, digest }) => {
      if (digest !== kept?.digest) await checkIndexFile(file);
      return { name: `index-${digest.replace('sha256:', '')}.yaml`, revision: digest };
    });

  return sourceController<HelmRepository>(
    {
      for: HelmRepository,
      reads: [HelmChart],
      alias: 'index.yaml',
      isInert: ({ spec }) => spec.type === 'oci',
      sooner: (repository, { hub }) => nextLookForCharts(repository, hub),

      async fetch(repository, kept, { hub, signal }) {
        const mirror = mirrorFor(repository, repository.spec.url, hub);
        if (mirror) {
          const artifact = kept?.digest === digestOf(EMPTY_INDEX) ? kept : await storeIndex(repository, [EMPTY_INDEX]);
          const message = `no index is fetched: charts come from the mirror ${titleOf(mirror)}`;
          return { artifact, stored: { reason: 'Succeeded', message } };
        }
        try {
          const remote = openIndexRepository({ ...(await repositoryOptions(repository, hub, signal)), limits });
          // `kept` is set only if its file is still stored, so a lost index is fetched unconditionally.
          const index = await remote.downloadChangedIndex(kept?.revision, signal);
          const artifact = index ? await storeIndex(repository, index, kept) : (kept as Artifact);
          const message = `stored artifact: revision '${artifact.revision}'`;
          return { artifact, stored: { reason: 'Succeeded', message } };
        } catch (error) {
          throw repositoryFailure(error, repository, 'index');
        }
      },
    },
    store,
  );
}
