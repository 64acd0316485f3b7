import { digestOf, openIndexRepository, openRepository } from '@beachhead/charts';
import type { ChartVersion, IndexEntry, Limits, Repository, RepositoryOptions } from '@beachhead/charts';
import { retry, titleOf } from '@beachhead/core';
import type { Artifact, HelmChartSpec, HelmRepository, Pass } from '@beachhead/core';
import { entriesInIndexFile } from '../repositories/index-file.ts';
import { repositoryOptions } from '../repositories/repository-options.ts';
import { INDEX_LOST } from '../repositories/unserved-charts.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { sourceArtifactOf } from './chart-source.ts';

export interface ChosenChart {
  remote: Repository;
  chosen: ChartVersion;
  /** The repository's address and the chart's name, without user info or query. */
  origin: string;
  /** The revision of the index that it was found in. A registry has none. */
  indexRevision?: string;
}

/**
 * Chooses the version that a HelmChart asks for. Its caches are keyed by the cached HelmRepository object, so other
 * namespaces cannot reach them, and they are dropped when that object is edited or deleted.
 */
export class ChartFinder {
  readonly #store: ArtifactStore;
  readonly #limits: Limits;
  readonly #registries = new WeakMap<HelmRepository, { settings: string; remote: Repository }>();
  readonly #entries = new WeakMap<HelmRepository, Map<string, IndexEntry[]>>();

  constructor(store: ArtifactStore, limits: Limits) {
    this.#store = store;
    this.#limits = limits;
  }

  async find(
    spec: Pick<HelmChartSpec, 'chart' | 'version'>,
    repository: HelmRepository,
    pass: Pass,
  ): Promise<ChosenChart> {
    const { chart: name, version: range = '*' } = spec;
    const options = await this.#optionsOf(repository, pass);
    if (repository.spec.type === 'oci') {
      const remote = this.#registry(repository, options);
      return {
        remote,
        origin: chartAddressOf(repository, name),
        chosen: await remote.resolve(name, range, pass.signal),
      };
    }
    const index = sourceArtifactOf(repository, 'index');
    const remote = openIndexRepository(options);
    const chosen = remote.choose(name, range, await this.#entriesOf(name, repository, index));
    return { remote, origin: chartAddressOf(repository, name), chosen, indexRevision: index.revision };
  }

  /** The version that `find` would choose in a registry, without asking for its manifest. */
  async chooseTag(
    { chart, version = '*' }: Pick<HelmChartSpec, 'chart' | 'version'>,
    repository: HelmRepository,
    pass: Pass,
  ): Promise<string | undefined> {
    const remote = this.#registry(repository, await this.#optionsOf(repository, pass));
    return remote.chooseTag?.(chart, version, pass.signal);
  }

  async #optionsOf(repository: HelmRepository, { hub, signal }: Pass): Promise<RepositoryOptions> {
    return { ...(await repositoryOptions(repository, hub, signal)), limits: this.#limits };
  }

  /** The registry client is cached for its tokens, until a Secret changes. */
  #registry(repository: HelmRepository, options: RepositoryOptions): Repository {
    const settings = digestOf(JSON.stringify(options));
    const known = this.#registries.get(repository);
    if (known?.settings === settings) return known.remote;
    const remote = openRepository(options);
    this.#registries.set(repository, { settings, remote });
    return remote;
  }

  async #entriesOf(name: string, repository: HelmRepository, index: Artifact): Promise<IndexEntry[]> {
    const known = this.#entries.get(repository) ?? new Map<string, IndexEntry[]>();
    this.#entries.set(repository, known);
    const entries =
      known.get(name) ?? (await entriesInIndexFile(this.#store.fileOf(repository, index), index.digest, name));
    if (!entries) {
      const fix = repository.spec.suspend ? 'Remove its spec.suspend' : 'It is being fetched again';
      throw retry(INDEX_LOST, `the stored index of ${titleOf(repository)} was lost. ${fix}.`);
    }
    known.set(name, entries);
    return entries;
  }
}

export function chartAddressOf({ spec }: HelmRepository, chart: string): string {
  const { protocol, host, pathname } = new URL(spec.url);
  return `${protocol}//${host}${pathname.replace(/\/$/, '')}/${chart}`;
}
