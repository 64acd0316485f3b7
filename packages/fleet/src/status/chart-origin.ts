import { Failure, HelmChart, HelmRepository, keyOf, OCIRepository, titleOf } from '@beachhead/core';
import type { ChartEntry, ObjectName } from '@beachhead/core';
import { apiOf, attempt, chartInSourceOf, chartPinsOf, confinementOf, isTemplate } from '@beachhead/profiles';
import { releaseKeyOf } from '@beachhead/profiles';
import { accessOfEntry, type HubReader } from '@beachhead/releases';
import { ChartRepository } from '../hub/chart-repository.ts';
import type { Snapshot } from '../hub/snapshot.ts';
import { shownUrl } from '../text/inert.ts';
import { chartTrailOf } from './chart-trail.ts';
import type { PlacedService } from './placement.ts';
import { listedIn } from './profile-releases.ts';

/** Where a release's chart comes from. */
export interface ReleaseChartOrigin {
  /** Equal for origins that access the same repository in the same way. */
  id: string;
  chart?: string;
  /** The repository's name in messages. */
  repository?: string;
  open?: () => ChartRepository;
  /** Why there is no repository to open. */
  unknown?: string;
}

interface Reading {
  snapshot: Snapshot;
  hub: HubReader;
  signal: AbortSignal;
}

/** Goes by the HelmChart that the profile pins or the template names, and else by the profile's entry. */
export function chartOriginOf(
  placement: PlacedService,
  cluster: Required<ObjectName>,
  reading: Reading,
): ReleaseChartOrigin {
  const { service, profile, summary, declaration } = placement;
  const { snapshot } = reading;
  const pins = profile && attempt(() => chartPinsOf(profile));
  const pin = pins instanceof Failure ? undefined : pins?.get(keyOf(service));
  const template = { namespace: cluster.namespace, name: service.template ?? '' };
  const chart =
    (pin && snapshot.get(HelmChart, pin)) ??
    (declaration && chartTrailOf(template, snapshot, apiOf(declaration)).chart);
  const pinned = chart && ofHelmChart(chart, reading);
  if (pinned) return pinned;

  const listed = listedIn(profile, summary, cluster).find((one) => releaseKeyOf(one) === keyOf(service));
  if (!listed) return nowhere('no profile that you can read lists its chart');
  if (listed.objects) return nowhere('it is made of plain objects, which have no versions');
  // A summary's copy of an entry is not trusted, so it may use no Secret outside the summary's namespace.
  const confinement = profile ? confinementOf(profile) : cluster.namespace;
  return ofEntry(listed.entry, { clusterNamespace: cluster.namespace, confinement }, reading);
}

function ofHelmChart(
  { metadata, spec }: HelmChart,
  { snapshot, hub, signal }: Reading,
): ReleaseChartOrigin | undefined {
  const name = { namespace: metadata.namespace, name: spec.sourceRef.name };
  const id = titleOf({ kind: spec.sourceRef.kind, metadata: name });
  if (spec.sourceRef.kind !== 'HelmRepository') return unversioned(id, spec.chart);
  const source = snapshot.get(HelmRepository, name);
  const open = (): ChartRepository => ChartRepository.of(hub, source as HelmRepository, signal);
  return source && { id, chart: spec.chart, repository: shownUrl(source.spec.url), open };
}

function ofEntry(entry: ChartEntry, scope: Parameters<typeof accessOfEntry>[2], reading: Reading): ReleaseChartOrigin {
  const { repositoryURL, repositoryName, chartName = '', registryCredentialsConfig: config } = entry;
  if (isTemplate(repositoryURL + chartName)) return nowhere('its repository or its chart is named by a template');
  const source = attempt(() => chartInSourceOf(entry));
  if (source instanceof Failure) return nowhere(source.message);
  if (source) {
    const title = titleOf({ kind: source.kind, metadata: source });
    const artifacts = source.kind === 'OCIRepository' ? reading.snapshot.get(OCIRepository, source) : undefined;
    return artifacts ? ofOciRepository(artifacts, reading) : unversioned(title, chartName);
  }
  const prefix = `${repositoryName}/`;
  return {
    id: JSON.stringify([repositoryURL, config, (config?.credentials ?? config?.ca) && scope]),
    chart: chartName.startsWith(prefix) ? chartName.slice(prefix.length) : chartName,
    repository: shownUrl(repositoryURL),
    open: () => new ChartRepository(() => accessOfEntry(reading.hub, entry, scope), reading.signal),
  };
}

/** Its tags are read as those of a chart in the registry's path above it. */
function ofOciRepository(source: OCIRepository, { hub, signal }: Reading): ReleaseChartOrigin {
  const { url: address, insecure, secretRef, certSecretRef } = source.spec;
  const [, url = '', chart] = /^(.*)\/([^/]+)\/*$/.exec(address) ?? [];
  const repository = { ...source, spec: { url, type: 'oci', insecure, secretRef, certSecretRef } } as HelmRepository;
  const open = (): ChartRepository => ChartRepository.of(hub, repository, signal);
  return { id: titleOf(source), chart, repository: shownUrl(url), open };
}

function unversioned(source: string, chart: string): ReleaseChartOrigin {
  return { id: source, chart, repository: source, unknown: 'that source lists no versions' };
}

function nowhere(unknown: string): ReleaseChartOrigin {
  return { id: unknown, unknown };
}
