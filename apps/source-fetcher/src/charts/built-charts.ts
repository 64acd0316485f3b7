import { hashOf, retry, titleOf } from '@beachhead/core';
import type { Artifact, ChartSourceObject, HelmChart, Pass } from '@beachhead/core';
import { build, changesOf, identifyBuild } from './chart-build.ts';
import { sourceArtifactOf } from './chart-source.ts';
import { downloadDependencies } from './dependency-downloads.ts';
import type { ChartServices } from './pulled-charts.ts';
import { keptChart, ORIGIN, outdating, storeChart, type StoredChart } from './stored-chart.ts';

/** Artifact metadata key: a digest of everything that requires a new build, except the chart's name and version. */
const INPUTS = 'beachhead.dev/inputs';

/** The chart at a path in the stored files of a GitRepository or Bucket. */
export async function builtChart(
  chart: HelmChart,
  source: ChartSourceObject,
  kept: Artifact | undefined,
  works: ChartServices & Pass,
): Promise<StoredChart> {
  const { store, limits, hub } = works;
  const { spec, metadata, status } = chart;
  const files = sourceArtifactOf(source, 'files');
  const sourceRevision = files.revision;
  const changes = changesOf(chart, sourceRevision);
  const provenance = {
    [ORIGIN]: `${titleOf(source)}/${spec.chart}`,
    // Other ignore rules give other files under the same revision.
    [INPUTS]: hashOf([metadata.generation, spec.reconcileStrategy === 'Revision' && files.digest]).slice(0, 16),
  };
  const previous = keptChart(chart, kept, provenance, changes.valuesFiles);
  if (previous && status?.observedSourceArtifactRevision === sourceRevision) return { ...previous, sourceRevision };

  if (!(await store.verify(source, files))) {
    const fix = source.spec.suspend ? 'Remove its spec.suspend' : 'They are being fetched again';
    throw retry('NoSourceArtifact', `the stored files of ${titleOf(source)} were lost. ${fix}.`);
  }
  const request = { ...changes, from: { tarball: store.fileOf(source, files), path: spec.chart }, limits };
  const { name, version } = await identifyBuild(chart, request);
  if (previous?.name === name && previous.artifact.revision === version) {
    hub.event(chart, {
      type: 'Normal',
      reason: 'ChartVersionUnchanged',
      message:
        `${titleOf(source)} is at ${sourceRevision}, but the chart's version is still ${version}, so it was not ` +
        'rebuilt. To pick up edits, raise the version in Chart.yaml, or set spec.reconcileStrategy: Revision.',
    });
    return { ...previous, sourceRevision };
  }
  try {
    const built = await build(chart, request, (needs) => downloadDependencies(chart, needs, works));
    return { ...(await storeChart(store, chart, built, provenance)), sourceRevision };
  } catch (error) {
    throw outdating(error, kept, version);
  }
}
