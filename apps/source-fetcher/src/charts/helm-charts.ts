import type { Limits } from '@beachhead/charts';
import { chartSourceKinds, HelmChart, HelmRepository } from '@beachhead/core';
import type { Artifact, Controller, Pass } from '@beachhead/core';
import { chartVerifyFaultsOf, mirrorFor, stallOnFaults } from '@beachhead/sources';
import { sourceController, type Fetched } from '../sources/source-controller.ts';
import { verificationOf } from '../sources/verification.ts';
import type { ArtifactStore } from '../store/artifact-store.ts';
import { builtChart } from './built-charts.ts';
import { ChartFinder } from './chart-finder.ts';
import { chartSourceFor } from './chart-source.ts';
import { pulledChart } from './pulled-charts.ts';
import { storedConditionOf } from './stored-chart.ts';

/** Keeps an archive for each HelmChart, pulled from its repository or built from the files of its source. */
export function helmCharts(store: ArtifactStore, limits: Limits, rootFile: string | undefined): Controller {
  const finder = new ChartFinder(store, limits);

  async function fetch(chart: HelmChart, kept: Artifact | undefined, pass: Pass): Promise<Fetched<HelmChart>> {
    stallOnFaults(chart, chartVerifyFaultsOf(chart.spec, undefined));
    const source = chartSourceFor(chart, pass.hub);
    stallOnFaults(chart, chartVerifyFaultsOf(chart.spec, (source as HelmRepository).spec));
    const works = { store, finder, limits, verification: await verificationOf(chart, rootFile, pass), ...pass };
    const stored = await (chart.spec.sourceRef.kind === HelmRepository.kind
      ? pulledChart(chart, mirrorOrSelf(source as HelmRepository, pass), kept, works)
      : builtChart(chart, source, kept, works));
    const { artifact, name, sourceRevision, valuesFiles } = stored;
    return {
      artifact,
      stored: storedConditionOf(stored),
      status: {
        observedChartName: name,
        observedSourceArtifactRevision: sourceRevision,
        observedValuesFiles: chart.spec.ignoreMissingValuesFiles && valuesFiles.length > 0 ? valuesFiles : undefined,
      },
    };
  }

  const reads = Object.values(chartSourceKinds);
  return sourceController({ for: HelmChart, reads, alias: 'latest.tar.gz', fetch }, store);
}

function mirrorOrSelf(repository: HelmRepository, { hub }: Pass): HelmRepository {
  return mirrorFor(repository, repository.spec.url, hub) ?? repository;
}
