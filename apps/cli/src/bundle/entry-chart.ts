import { buildChart, defaultLimits, readMetadata } from '@beachhead/charts';
import type { ObjectName, SecretReference } from '@beachhead/core';
import { shownUrl } from '@beachhead/fleet';
import { chartInSourceOf, confinementOf, type ChartInSource, type OrderedChart } from '@beachhead/profiles';
import { repositoryChart } from '@beachhead/releases';
import { originOfEntry } from './chart-origin.ts';
import type { DeclaredRelease } from './release-variants.ts';
import { chartToBundle, type SourceChart } from './source-charts.ts';
import type { NeededSources } from './sources/needed-sources.ts';
import type { SourceAccess } from './sources/source-downloads.ts';

type Reach = SourceAccess & { sources: NeededSources; warnings: string[] };

/** The chart of a profile entry that is not pinned. Undefined if its source is left out of the bundle. */
export async function entryChart(
  { title, profile, intent: { entry } }: DeclaredRelease,
  chart: OrderedChart,
  reach: Reach,
  defaultNamespace: string,
): Promise<SourceChart | undefined> {
  const confinement = confinementOf(profile);
  const place = chartInSourceOf(chart);
  if (place) return chartInSource(title, place, reach, confinement);
  const nameOf = ({ name = '', namespace }: SecretReference): ObjectName => ({
    name,
    namespace: confinement ?? (namespace || defaultNamespace),
  });
  const origin = originOfEntry(entry, nameOf, reach.hub.get);
  return chartToBundle(await reach.downloads.get(origin, chart.name, chart.version || '*'), [
    ...(entry.signatureVerification ? (['signature'] as const) : []),
    ...(entry.provenanceVerification ? (['provenance'] as const) : []),
  ]);
}

/** Builds the chart at a path in a Flux source, as profile-deployer would. */
export async function chartInSource(
  user: string,
  place: ChartInSource,
  { hub, sources, signal, warnings }: Reach,
  confinement?: string,
): Promise<SourceChart | undefined> {
  const from = await sources.take(place.kind, place);
  if (!from) return undefined;
  const repositoryURL = `${place.kind.toLowerCase()}://${place.namespace}/${place.name}/${place.path}`;
  const entry = { repositoryURL, releaseName: '', releaseNamespace: '' };
  const scope = { clusterNamespace: place.namespace, confinement };
  const origin = await repositoryChart(hub, entry, { repositoryURL, name: place.name, version: '' }, scope);
  const built = await origin.fetch(signal);
  const request = { from: { tarball: from.archive, path: place.path }, limits: defaultLimits };
  // Only to find its dependencies. The build fails for a packaged chart, which needs none.
  const bare = await buildChart(request).catch(() => undefined);
  for (const { name, repository } of bare && 'needs' in bare ? bare.needs : []) {
    warnings.push(
      `the chart of ${user} has the dependency ${name}, which profile-deployer pulls from ${shownUrl(repository)} and ` +
        "from no mirror. Put it in the chart's charts/ folder, or take the chart through a HelmChart.",
    );
  }
  const { name, version } = await readMetadata(built);
  return { name, version, built, from };
}
