import { ChartError, isFullVersion, readMetadata, versionWith } from '@beachhead/charts';
import type { BuiltChart, ChartErrorCode, Limits } from '@beachhead/charts';
import { findCondition, hashOf, messageOf } from '@beachhead/core';
import type { Artifact, HelmChart, HelmRepository, Hub, Pass } from '@beachhead/core';
import { accessVersionOf } from '../repositories/repository-options.ts';
import { repositoryFailure } from '../sources/repository-failure.ts';
import { handledRequest } from '../sources/source.ts';
import type { Verification } from '../sources/verification.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { build, changesOf } from './chart-build.ts';
import { chartAddressOf, type ChartFinder, type ChosenChart } from './chart-finder.ts';
import { keptChart, ORIGIN, outdating, storeChart, type StoredChart } from './stored-chart.ts';

export interface ChartServices {
  store: ArtifactStore;
  finder: ChartFinder;
  limits: Limits;
  /**
   * Set if the chart has `verify`. A stored chart is then reused only if it was verified with the same trust policy.
   */
  verification?: Verification;
}

/** Artifact metadata key: a digest of the specs and Secrets with which the registry last served the manifest. */
const CHECKED = 'beachhead.dev/checked';
/** Artifact metadata key: the last reconcile request that the registry answered. The status echoes failed ones too. */
const REQUEST = 'beachhead.dev/requested-at';

/** These say nothing about the chart, or about who may pull it. */
const OUTAGES: readonly ChartErrorCode[] = ['rate-limited', 'unreachable', 'bad-response', 'proxy-failed'];

/** Whether a stored chart's manifest must be asked for again, which registries such as Docker Hub count as a pull. */
export interface RegistryCheck {
  /** `changed`: a spec or a Secret changed. `requested`: a reconcile was requested, which picks up a re-pushed tag. */
  due?: 'changed' | 'requested';
  /** For the artifact's metadata, once the registry has answered. */
  record: Record<string, string>;
}

/**
 * Pulls the best version that a HelmRepository has. A re-pushed version is ignored unless a reconcile is requested, so
 * that nothing on a cluster changes without a new version.
 */
export async function pulledChart(
  chart: HelmChart,
  repository: HelmRepository,
  kept: Artifact | undefined,
  works: ChartServices & Pass,
): Promise<StoredChart> {
  try {
    if (repository.spec.type === 'oci') return await registryChart(chart, repository, kept, works);
    const found = await works.finder.find(chart.spec, repository, works);
    return await keptOrPulled(chart, repository, found, { kept }, works);
  } catch (error) {
    throw repositoryFailure(error, repository, 'chart');
  }
}

/** Until a check is due, a stored exact version costs the registry nothing, and a range only its list of tags. */
async function registryChart(
  chart: HelmChart,
  repository: HelmRepository,
  kept: Artifact | undefined,
  works: ChartServices & Pass,
): Promise<StoredChart> {
  const { spec } = chart;
  const { valuesFiles, versionMetadata } = changesOf(chart);
  const check = await registryCheckOf(chart, repository, kept, works.hub);
  const origin = URL.canParse(repository.spec.url) && chartAddressOf(repository, spec.chart);
  const trust = works.verification?.provenance;
  const stored = origin ? keptChart(chart, kept, { [ORIGIN]: origin, ...trust }, valuesFiles) : undefined;
  const exact = isFullVersion(spec.version ?? '');
  if (stored && !check.due) {
    if (exact) return stored;
    const best = await works.finder.chooseTag(spec, repository, works);
    if (best && versionWith(best, versionMetadata) === stored.artifact.revision) return stored;
  }

  let found: ChosenChart;
  try {
    found = await works.finder.find(spec, repository, works);
  } catch (error) {
    if (!stored || !exact || !mayPostpone(check, chart, error)) throw error;
    const message = `the stored chart stays, and the registry is asked again at the next interval: ${messageOf(error)}`;
    works.hub.event(chart, { type: 'Warning', reason: 'CheckPostponed', message });
    return stored;
  }
  const renew = check.due === 'requested' && (trust !== undefined || found.chosen.digest !== kept?.digest);
  const { artifact, ...rest } = await keptOrPulled(chart, repository, found, { kept, renew }, works);
  const metadata = { ...artifact.metadata, ...check.record };
  return { ...rest, artifact: { ...artifact, metadata } };
}

/** With `renew`, the chart is pulled even if that version is stored. */
async function keptOrPulled(
  chart: HelmChart,
  repository: HelmRepository,
  found: ChosenChart,
  { kept, renew = false }: { kept: Artifact | undefined; renew?: boolean },
  { store, limits, verification, signal }: ChartServices & Pass,
): Promise<StoredChart> {
  const changes = changesOf(chart);
  const version = versionWith(found.chosen.version, changes.versionMetadata);
  const provenance = { [ORIGIN]: found.origin, ...verification?.provenance };
  const current = chart.status?.observedGeneration === chart.metadata.generation && kept?.revision === version;

  const pull = async (): Promise<BuiltChart> => {
    const archive = await found.remote.pull(found.chosen, signal);
    if (changes.valuesFiles.length > 0) return build(chart, { ...changes, from: { archive }, limits });
    return { ...(await readMetadata(archive, limits)), archive, packaged: false, valuesFiles: [] };
  };
  const verifyAndStore = async (): Promise<StoredChart> => {
    const record = verification && (await verifyChart(found, verification, signal));
    return storeChart(store, chart, { ...(await pull()), version }, { ...provenance, ...record });
  };
  try {
    const stored =
      (current && !renew && keptChart(chart, kept, provenance, changes.valuesFiles)) || (await verifyAndStore());
    return { ...stored, sourceRevision: found.indexRevision };
  } catch (error) {
    throw outdating(repositoryFailure(error, repository, 'chart'), kept, version);
  }
}

/** The archive is then pulled by the digest that this manifest gives it, so a tag that moves changes nothing. */
function verifyChart(
  { remote, chosen, origin }: ChosenChart,
  verification: Verification,
  signal: AbortSignal,
): Promise<Record<string, string>> {
  const artifacts = remote.artifactsOf?.(chosen.name);
  if (!artifacts || !chosen.manifestDigest) throw new Error(`${origin} is not in a registry, and cannot be verified`);
  return verification.check(artifacts, chosen.manifestDigest, signal);
}

export async function registryCheckOf(
  chart: HelmChart,
  repository: HelmRepository,
  kept: Artifact | undefined,
  hub: Hub,
): Promise<RegistryCheck> {
  const { uid, generation } = chart.metadata;
  const checked = hashOf([uid, generation, await accessVersionOf(repository, hub)]).slice(0, 16);
  const request = handledRequest(chart).lastHandledReconcileAt;
  const record = { [CHECKED]: checked, ...(request !== undefined && { [REQUEST]: request }) };

  const before = kept?.metadata ?? {};
  // An artifact that Flux or an earlier release stored has no record.
  const answered = CHECKED in before ? before[REQUEST] : chart.status?.lastHandledReconcileAt;
  if (request !== undefined && request !== answered) return { due: 'requested', record };
  return { due: before[CHECKED] === checked ? undefined : 'changed', record };
}

/** Whether a check can wait: nobody requested it, it met an outage, and the chart is Ready for its current spec. */
export function mayPostpone({ due }: RegistryCheck, { metadata, status }: HelmChart, error: unknown): boolean {
  const ready = findCondition(status?.conditions, 'Ready');
  const served = ready?.status === 'True' && ready.observedGeneration === metadata.generation;
  return served && due === 'changed' && error instanceof ChartError && OUTAGES.includes(error.code);
}
