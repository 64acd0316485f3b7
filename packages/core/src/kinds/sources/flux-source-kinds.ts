import { findCondition } from '../../api/condition.ts';
import { progressing, wait } from '../../api/failure.ts';
import type { Kind } from '../../api/kind.ts';
import { titleOf } from '../../api/object.ts';
import type { DefinedKind } from '../../schema/define-kind.ts';
import { Bucket } from './bucket.ts';
import { GitRepository } from './git-repository.ts';
import type { HelmChart, HelmChartSpec } from './helm-chart.ts';
import { HelmRepository } from './helm-repository.ts';
import { OCIRepository } from './oci-repository.ts';
import type { Artifact } from './source.ts';

/** A source whose artifact is an archive of files. */
export type FluxSource = GitRepository | Bucket | OCIRepository;

export const fluxSourceKinds: readonly DefinedKind<FluxSource>[] = [GitRepository, Bucket, OCIRepository];

export type ChartSourceObject = HelmRepository | GitRepository | Bucket;

/** The kinds that a HelmChart's `sourceRef` can name. */
export const chartSourceKinds: Record<HelmChartSpec['sourceRef']['kind'], Kind<ChartSourceObject>> = {
  HelmRepository,
  GitRepository,
  Bucket,
};

/** Undefined for the name of any other kind. */
export function fluxSourceKindOf(name: string | undefined): DefinedKind<FluxSource> | undefined {
  return fluxSourceKinds.find(({ kind }) => kind === name);
}

/** The archive that answers a source's current spec. Otherwise it throws a wait with the source's own reason. */
export function readyArtifactOf(chart: HelmChart | FluxSource): Artifact {
  const { metadata, spec, status } = chart;
  // Nothing acknowledges the generation that suspends a chart, and its archive is meant to stay.
  if (spec.suspend) {
    if (status?.artifact) return status.artifact;
    throw wait('Suspended', `${titleOf(chart)} is suspended and has no archive. Remove its spec.suspend.`);
  }
  const ready = findCondition(status?.conditions, 'Ready');
  if (!ready) throw progressing(`waiting for source-fetcher to take up ${titleOf(chart)}`);
  // A failure that is being retried leaves status.observedGeneration behind, so the condition's own comes first.
  if ((ready.observedGeneration ?? status?.observedGeneration) === metadata.generation) {
    if (ready.status === 'True' && status?.artifact) return status.artifact;
    if (ready.status === 'False') throw wait(ready.reason, ready.message);
  }
  throw progressing(`waiting for the archive of ${titleOf(chart)}`);
}

/** As `readyArtifactOf`, but what was fetched for the current spec still serves while its origin cannot be reached. */
export function usableArtifactOf(source: FluxSource): Artifact {
  const { artifact, observedGeneration, conditions } = source.status ?? {};
  const stalled = findCondition(conditions, 'Stalled')?.status === 'True';
  return artifact && observedGeneration === source.metadata.generation && !stalled ? artifact : readyArtifactOf(source);
}
