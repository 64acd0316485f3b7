import {
  ChartError,
  digestOf,
  fetchArchive,
  type ChartErrorCode,
  type Limits,
  type RepositoryOptions,
} from '@beachhead/charts';
import { Failure, HelmChart, HelmRepository, keyOf, messageOf, retry, Secret, stall } from '@beachhead/core';
import { titleOf, withDeadline } from '@beachhead/core';
import { confinementOf, mayUseChart, type AnyProfile, type ChartIntent } from '@beachhead/profiles';
import type { ReleaseRequest } from '@beachhead/profiles';
import {
  ArchiveStore,
  EMPTY_CHART,
  pullChart,
  repositoryChart,
  type ChartArchive,
  type HelmPool,
} from '@beachhead/releases';
import { checkSupported, mirrorFor } from '@beachhead/sources';
import { repositoryOptionsOf } from '../../hub/chart-repository.ts';
import type { HubOverlay } from './hub-overlay.ts';

/** Short, since the archive URL in a HelmChart's status is usually reachable only from the hub's Pods. */
const FETCHER_TIMEOUT = 5000;
const PULL_TIMEOUT = 120_000;
/** The errors that the controllers would get too. Any other may be specific to this machine. */
const CERTAIN: ChartErrorCode[] = ['chart-not-found', 'version-not-found', 'bad-chart-name', 'bad-range', 'too-large'];

/** The controllers' settings, where they differ from the defaults. */
interface FetchTerms {
  limits?: Limits;
  trustedRootFile?: string;
}

/**
 * The archives that a plan needs, each downloaded once. It stalls only on errors that the controllers would get too.
 */
export class ChartArchives {
  readonly #hub: HubOverlay;
  readonly #store: ArchiveStore;
  readonly #signal: AbortSignal;
  readonly #terms: FetchTerms;
  readonly #pulled = new Map<string, Buffer>();

  constructor(hub: HubOverlay, directory: string, signal: AbortSignal, terms: FetchTerms = {}) {
    this.#terms = terms;
    this.#hub = hub;
    this.#store = new ArchiveStore(directory, signal);
    this.#signal = signal;
  }

  /** What source-fetcher would store for a HelmChart. */
  async pull(chart: HelmChart, version: string = chart.spec.version ?? '*'): Promise<Buffer> {
    const { chart: name, sourceRef, valuesFile, valuesFiles } = chart.spec;
    if (sourceRef.kind !== 'HelmRepository' || valuesFile || valuesFiles?.length) {
      throw retry('ChartNotBuilt', `only source-fetcher can build ${titleOf(chart)}. Apply it and its source first.`);
    }
    const source = { namespace: chart.metadata.namespace, name: sourceRef.name };
    const named = this.#hub.get(HelmRepository, source);
    if (!named) throw stall('RepositoryNotFound', `HelmRepository ${keyOf(source)} does not exist. Create it.`);
    checkSupported(named, 'HelmRepository');
    const repository = mirrorFor(named, named.spec.url, this.#hub) ?? named;
    try {
      const access = await this.#accessTo(repository);
      const archive = await withDeadline(PULL_TIMEOUT, this.#signal, (signal) =>
        pullChart(access, { repositoryURL: access.url, name, version }, signal),
      );
      this.#pulled.set(digestOf(archive), archive);
      return archive;
    } catch (error) {
      if (error instanceof Failure) throw error;
      const fail = error instanceof ChartError && CERTAIN.includes(error.code) ? stall : retry;
      throw fail(
        'ChartUnavailable',
        `cannot pull ${name} ${version} from ${titleOf(repository)}: ${messageOf(error)}.`,
      );
    }
  }

  /** The archive that the deployer would install. */
  async open(
    profile: AnyProfile,
    { entry, pin, objects }: ChartIntent,
    request: ReleaseRequest,
    clusterNamespace: string,
    pool: HelmPool,
  ): Promise<ChartArchive> {
    if (objects) return this.#store.open(EMPTY_CHART, this.#signal);
    const confinement = confinementOf(profile);
    if (!pin) {
      const origin = await repositoryChart(
        this.#hub,
        entry,
        request.chart,
        { clusterNamespace, confinement },
        { pool, trustedRootFile: this.#terms.trustedRootFile },
      );
      return this.#store.open({ ...origin, lifetime: Infinity }, this.#signal);
    }
    const chart = this.#hub.get(HelmChart, pin);
    if (!chart || !mayUseChart(confinement, chart)) {
      throw stall('ChartForbidden', `HelmChart ${keyOf(pin)} does not exist, or is not shared with this profile.`);
    }
    return this.#store.open(
      { grant: pin.digest, lifetime: Infinity, fetch: () => this.stored(chart, pin.digest) },
      this.#signal,
    );
  }

  /** Stores an archive whose digest is already known, such as one in the parcels of an order. */
  keep(digest: string, fetch: () => Promise<Buffer>): Promise<ChartArchive> {
    return this.#store.open({ grant: digest, lifetime: Infinity, fetch }, this.#signal);
  }

  /** The archive with this digest that source-fetcher has, or would have, for a HelmChart. */
  async stored(chart: HelmChart, digest: string): Promise<Buffer> {
    const { url = '', revision } = chart.status?.artifact ?? {};
    const archive =
      this.#pulled.get(digest) ??
      (await withDeadline(FETCHER_TIMEOUT, this.#signal, (signal) => fetchArchive({ url, digest }, signal)).catch(() =>
        this.pull(chart, revision).catch(() => undefined),
      ));
    if (archive && digestOf(archive) === digest) {
      this.#pulled.set(digest, archive);
      return archive;
    }
    throw retry(
      'ChartUnavailable',
      `this machine gets the archive of ${titleOf(chart)} neither from source-fetcher nor from its source.`,
    );
  }

  async #accessTo(repository: HelmRepository): Promise<RepositoryOptions> {
    const { metadata, spec } = repository;
    const load = async (reference: { name: string } | undefined): Promise<Secret | undefined> => {
      if (!reference) return undefined;
      const name = { namespace: metadata.namespace, name: reference.name };
      const secret = await this.#hub.load(Secret, name);
      if (!secret) throw stall('AuthenticationFailed', `Secret ${keyOf(name)} does not exist. Create it.`);
      return secret;
    };
    const [login, tls] = [await load(spec.secretRef), await load(spec.certSecretRef)];
    return { ...repositoryOptionsOf(repository, login, tls), owner: metadata.namespace, limits: this.#terms.limits };
  }
}
