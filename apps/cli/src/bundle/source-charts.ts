import { buildChart, defaultLimits, readMetadata, type BuildRequest, type Dependency } from '@beachhead/charts';
import { HelmRepository, keyOf, messageOf, stall, titleOf, type HelmChart } from '@beachhead/core';
import { ChartArchives } from '@beachhead/fleet';
import { isSharedChart } from '@beachhead/profiles';
import { addressOf } from '@beachhead/sources';
import type { DownloadedChart } from './chart-downloads.ts';
import { originOfRepository, type DeclaredRepository } from './chart-origin.ts';
import { requireProofs, type SignatureCheck } from './chart-proofs.ts';
import type { NeededSources } from './sources/needed-sources.ts';
import type { SourceAccess, SourceDownload } from './sources/source-downloads.ts';

/**
 * The failure reason for objects whose chart is not in the bundle. The cause is reported once, for the chart itself.
 */
export const NOT_BUNDLED = 'NotBundled';

export interface SourceChart {
  name: string;
  version: string;
  /** What the site will install, with a HelmChart's values files. */
  built: Uint8Array;
  /** What the bundle carries for it: the chart itself, or the source that it is in. */
  from: DownloadedChart | SourceDownload;
  checks?: SignatureCheck[];
}

/** Throws if the chart lacks the signature or provenance file that one of the checks needs. */
export function chartToBundle(download: DownloadedChart, checks: SignatureCheck[] = []): SourceChart {
  const { name, version, archive, origin } = download;
  requireProofs(download, checks, `${name} ${version} from ${origin}`);
  return { name, version, built: archive, from: download, checks };
}

/** Stands in for source-fetcher, and records the result for each HelmChart. */
export class SourceCharts extends ChartArchives {
  /** By the HelmChart's key. */
  readonly pulled: Map<string, SourceChart> = new Map();
  /** What the site will download when it builds the charts of Git repositories and buckets. */
  readonly dependencies: DownloadedChart[] = [];
  readonly problems: string[] = [];
  readonly #access: SourceAccess;
  readonly #sources: NeededSources;

  constructor(access: SourceAccess, sources: NeededSources, directory: string) {
    super(access.hub, directory, access.signal);
    this.#access = access;
    this.#sources = sources;
  }

  override async pull(chart: HelmChart): Promise<Buffer> {
    const user = userOf(chart);
    const made = chart.spec.sourceRef.kind === HelmRepository.kind ? this.#pulled(chart) : this.#built(chart);
    const found = await made.catch((error: unknown) => void this.problems.push(`${user}: ${messageOf(error)}`));
    if (!found) throw stall(NOT_BUNDLED, user);
    this.pulled.set(keyOf(chart.metadata), found);
    return Buffer.from(found.built);
  }

  async #pulled(chart: HelmChart): Promise<SourceChart> {
    const { hub, downloads } = this.#access;
    const { metadata, spec } = chart;
    const source = { namespace: metadata.namespace, name: spec.sourceRef.name };
    const repository = hub.get(HelmRepository, source);
    if (!repository) throw new Error(`HelmRepository ${keyOf(source)} is not in the files. Add it with -f.`);
    const download = await downloads.get(originOfRepository(repository, hub.get), spec.chart, spec.version || '*');
    const pulled = chartToBundle(download, spec.verify ? ['signature'] : []);
    return { ...pulled, built: await this.#build(chart, { archive: download.archive }) };
  }

  async #built(chart: HelmChart): Promise<SourceChart | undefined> {
    const { kind, name: sourceName } = chart.spec.sourceRef;
    const source = await this.#sources.take(kind, { namespace: chart.metadata.namespace, name: sourceName });
    if (!source) return undefined;
    const built = await this.#build(chart, { tarball: source.archive, path: chart.spec.chart });
    const { name, version } = await readMetadata(built);
    return { name, version, built, from: source };
  }

  async #build({ metadata, spec }: HelmChart, from: BuildRequest['from']): Promise<Uint8Array> {
    const valuesFiles = [spec.valuesFile ?? [], spec.valuesFiles ?? []].flat();
    if ('archive' in from && valuesFiles.length === 0) return from.archive;
    const { ignoreMissingValuesFiles } = spec;
    const downloads: (Dependency & { archive: Buffer })[] = [];
    for (;;) {
      const built = await buildChart({ from, valuesFiles, ignoreMissingValuesFiles, downloads, limits: defaultLimits });
      if ('archive' in built) return built.archive;
      for (const need of built.needs) {
        const origin = this.#originOf(need, metadata.namespace);
        const download = await this.#access.downloads.get(origin, need.name, need.version);
        this.dependencies.push(download);
        downloads.push({ ...need, archive: download.archive });
      }
    }
  }

  /** As in source-fetcher, a dependency uses the login and CA of a HelmRepository with the same URL. */
  #originOf({ repository: url }: Dependency, namespace: string | undefined): DeclaredRepository {
    const { hub } = this.#access;
    const declared = hub
      .list(HelmRepository)
      .find(({ metadata, spec }) => metadata.namespace === namespace && sameUrl(spec.url, url));
    const plainHttpField = 'spec.insecure of a HelmRepository with that URL';
    return declared ? originOfRepository(declared, hub.get) : { url, absent: [], plainHttpField };
  }
}

function sameUrl(a: string, b: string): boolean {
  return a.split(':')[0] === b.split(':')[0] && addressOf(a) === addressOf(b);
}

/** The title of the object that the user wrote, which this HelmChart may have been generated from. */
function userOf(chart: HelmChart): string {
  const { namespace, ownerReferences: [owner] = [] } = chart.metadata;
  if (owner) return `${owner.kind} ${keyOf({ namespace, name: owner.name })}`;
  return isSharedChart(chart) ? `a ServiceTemplate with chartName ${chart.spec.chart}` : titleOf(chart);
}
