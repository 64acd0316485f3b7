import { ChartError, fetchArchive, packChart } from '@beachhead/charts';
import { asFailure, HelmChart, keyOf, messageOf, progressing, retry, stall } from '@beachhead/core';
import { confinementOf, mayUseChart, releaseKeyOf, type ChartPin, type ClusterPlan } from '@beachhead/profiles';
import type { ArchiveStore, ChartOrigin } from '../charts/archive-store.ts';
import { repositoryChart } from '../charts/repository-chart.ts';
import type { Verifiers } from '../charts/verify-chart.ts';
import type { HubReader, ReleaseSource } from '../release-source.ts';
import type { ResolvedValues } from './values-resolver.ts';

export interface PlanSources {
  /** By release key. */
  sources: Map<string, ReleaseSource>;
  /** For `ArchiveStore.keep`. */
  grants: string[];
  /** Whether something failed that must be polled, because no watch reports when it is fixed. */
  retry: boolean;
}

/** Stands in for the chart of plain objects, so that they reach a cluster the way that a chart's do. */
export const EMPTY_CHART: ChartOrigin = {
  grant: 'empty',
  fingerprint: 'empty',
  lifetime: Infinity,
  fetch: () =>
    packChart('empty', new Map([['Chart.yaml', Buffer.from('apiVersion: v2\nname: empty\nversion: 0.0.0\n')]])),
};

/**
 * A source for each release that a plan deploys. A source's error is thrown only when its chart is requested, since a
 * release that is as ordered needs none.
 */
export async function releaseSourcesOf(
  hub: HubReader,
  archives: ArchiveStore,
  plan: Pick<ClusterPlan, 'profiles'>,
  clusterNamespace: string,
  resolved?: Pick<ResolvedValues, 'rendererFor'>,
  verifiers?: Verifiers,
): Promise<PlanSources> {
  const found: PlanSources = { sources: new Map(), grants: [], retry: false };
  for (const { profile, steps } of plan.profiles) {
    const scope = { clusterNamespace, confinement: confinementOf(profile) };
    for (const { action, chart } of steps) {
      if (action !== 'Deploy' || !chart?.request) continue;
      const [key, values] = [releaseKeyOf(chart), resolved?.rendererFor(chart.request)];
      try {
        const known = chart.objects ? EMPTY_CHART : chart.pin && pinnedChart(hub, chart.pin, scope.confinement);
        const origin = known ?? (await repositoryChart(hub, chart.entry, chart.request.chart, scope, verifiers));
        found.sources.set(key, { ...archiveSource(archives, origin), values });
        found.grants.push(origin.grant);
      } catch (error) {
        const failure = asFailure(error);
        found.sources.set(key, { fingerprint: failure.message, chart: () => Promise.reject(failure), values });
        found.retry ||= failure.remedy === 'retry';
      }
    }
  }
  return found;
}

/** The source of a release whose values need no rendering. */
export function archiveSource(archives: ArchiveStore, origin: ChartOrigin): ReleaseSource {
  return {
    fingerprint: origin.fingerprint,
    chart: (signal) =>
      archives.open(origin, signal).catch((error: unknown) => {
        if (!(error instanceof ChartError)) throw error;
        throw retry('InvalidChart', `its archive is no chart: ${error.message}. Publish one made by helm package.`);
      }),
  };
}

/** The archive that a profile pins, from the address in its HelmChart's status. */
function pinnedChart(hub: HubReader, pin: ChartPin, confinement: string | undefined): ChartOrigin {
  const chart = hub.get(HelmChart, pin);
  const title = `HelmChart ${keyOf(pin)}`;
  if (!mayUseChart(confinement, chart ?? { metadata: pin })) {
    throw stall(
      'ChartForbidden',
      `${title} does not exist, or is not shared with namespace ${confinement}. Use a HelmChart of that namespace.`,
    );
  }
  const artifact = chart?.status?.artifact;
  return {
    grant: `${title} ${pin.digest}`,
    lifetime: Infinity,
    // A fetcher that has rebuilt its storage announces the same digest again.
    fingerprint: `${pin.digest} ${chart?.metadata.resourceVersion}`,
    async fetch(signal) {
      if (artifact?.digest !== pin.digest) throw progressing(`waiting for ${title} to offer archive ${pin.digest}`);
      try {
        return await fetchArchive(artifact, signal);
      } catch (error) {
        throw retry(
          'ChartUnavailable',
          `cannot download the archive of ${title}: ${messageOf(error)}. ` +
            'Check that source-fetcher runs, and that its --storage-adv-addr can be reached.',
        );
      }
    },
  };
}
