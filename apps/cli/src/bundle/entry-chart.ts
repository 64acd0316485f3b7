import { buildChart, defaultLimits, readMetadata } from '@beachhead/charts';
import type { ObjectName, SecretReference } from '@beachhead/core';
import { chartInSourceOf, confinementOf, type OrderedChart } from '@beachhead/profiles';
import { repositoryChart } from '@beachhead/releases';
import { originOfEntry, shownUrl } from './chart-origin.ts';
import type { DeclaredRelease } from './needed-charts.ts';
import { pulledChart, type SourceChart } from './source-charts.ts';
import type { NeededSources } from './sources/needed-sources.ts';
import type { SourceAccess } from './sources/source-downloads.ts';

/** The chart of an entry that pins none. Undefined if it is in a source that is not in the bundle. */
export async function entryChart(
  { title, profile, intent: { entry } }: DeclaredRelease,
  chart: OrderedChart,
  { hub, downloads, sources, signal }: SourceAccess & { sources: NeededSources },
  defaultNamespace: string,
  warnings: string[],
): Promise<SourceChart | undefined> {
  const confinement = confinementOf(profile);
  const place = chartInSourceOf(chart);
  if (!place) {
    const nameOf = ({ name = '', namespace }: SecretReference): ObjectName => ({
      name,
      namespace: confinement ?? (namespace || defaultNamespace),
    });
    const download = await downloads.get(originOfEntry(entry, nameOf, hub.get), chart.name, chart.version || '*');
    return pulledChart(download, [
      ...(entry.signatureVerification ? (['signature'] as const) : []),
      ...(entry.provenanceVerification ? (['provenance'] as const) : []),
    ]);
  }

  const from = await sources.take(place.kind, place);
  if (!from) return undefined;
  const origin = await repositoryChart(hub, entry, chart, { clusterNamespace: defaultNamespace, confinement });
  const built = await origin.fetch(signal);
  const request = { from: { tarball: from.archive, path: place.path }, limits: defaultLimits };
  // It fails for a packaged chart, which needs nothing.
  const bare = await buildChart(request).catch(() => undefined);
  for (const { name, repository } of bare && 'needs' in bare ? bare.needs : []) {
    warnings.push(
      `${title} has the dependency ${name}, which profile-deployer pulls from ${shownUrl(repository)} and no mirror. ` +
        "Put it in the chart's charts/ folder, or take the chart through a HelmChart.",
    );
  }
  const { name, version } = await readMetadata(built);
  return { name, version, built, from };
}
