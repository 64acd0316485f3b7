import type { BuiltChart } from '@beachhead/charts';
import { Failure, type Artifact, type HelmChart } from '@beachhead/core';
import { OutdatedFailure } from '../sources/source-controller.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';

/** Artifact metadata key: where the chart came from. */
export const ORIGIN = 'beachhead.dev/origin';
/** Artifact metadata key, set only if source-fetcher packaged the archive. */
const PACKAGED = 'beachhead.dev/packaged';

export interface StoredChart {
  artifact: Artifact;
  /** The name in its Chart.yaml. */
  name: string;
  /** The values files that were merged into it. */
  valuesFiles: string[];
  /** The revision of the index, commit or listing that it was last looked up in. A registry has none. */
  sourceRevision?: string;
}

export async function storeChart(
  store: ArtifactStore,
  chart: HelmChart,
  { name, version, archive, packaged, valuesFiles }: BuiltChart,
  provenance: Record<string, string>,
): Promise<StoredChart> {
  // Helm allows names that a URL could not hold as they are.
  const file = `${name.replace(/^[^a-z0-9]|[^\w.-]/gi, 'x').slice(0, 100)}-${version}.tgz`;
  const bytes = Buffer.from(archive.buffer, archive.byteOffset, archive.byteLength);
  const artifact = await store.put(chart, [bytes], () => ({ name: file, revision: version }));
  const metadata = { ...provenance, ...(packaged && { [PACKAGED]: 'true' }) };
  return { name, valuesFiles, artifact: { ...artifact, metadata } };
}

/** The intact artifact as the last pass described it, if it has this provenance. */
export function keptChart(
  { spec, status }: HelmChart,
  kept: Artifact | undefined,
  provenance: Record<string, string>,
  listed: string[],
): StoredChart | undefined {
  const name = status?.observedChartName;
  if (!kept || !name || Object.entries(provenance).some(([key, value]) => kept.metadata?.[key] !== value)) return;
  const valuesFiles = spec.ignoreMissingValuesFiles ? (status.observedValuesFiles ?? []) : listed;
  return { artifact: kept, name, valuesFiles };
}

/** The reason and message of ArtifactInStorage. */
export function storedConditionOf({ artifact, name, valuesFiles }: StoredChart): { reason: string; message: string } {
  const chart = `'${name}' chart with version '${artifact.revision}'`;
  if (!artifact.metadata?.[PACKAGED]) return { reason: 'ChartPullSucceeded', message: `pulled ${chart}` };
  const merged = valuesFiles.length > 0 ? ` and merged values files [${valuesFiles.join(' ')}]` : '';
  return { reason: 'ChartPackageSucceeded', message: `packaged ${chart}${merged}` };
}

/** Turns a failure into an OutdatedFailure, unless it is for the version that is already being served. */
export function outdating(failure: unknown, kept: Artifact | undefined, version: string): unknown {
  if (!(failure instanceof Failure) || kept?.revision === version) return failure;
  return new OutdatedFailure(failure, { reason: 'NewChart', message: `version '${version}' is not stored yet` });
}
