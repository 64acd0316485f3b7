import { CapiCluster, ClusterProfile, keyOf, messageOf, SveltosCluster, type KubeObject } from '@beachhead/core';
import { enabledChartsOf, intentOf, releaseKeyOf, type AnyProfile, type ChartIntent } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import type { FleetCluster } from '../status/clusters.ts';
import type { PlacedService } from '../status/placement.ts';
import { placementsNamed } from '../why/diagnosis.ts';

/** A service, and the objects that the deployer takes its values from. */
export interface ChosenService {
  placement: PlacedService;
  /** The SveltosCluster or the Cluster. */
  registration: KubeObject;
  /** The profile, or the summary's copy of its spec if the user may not read the profile. */
  profile: AnyProfile;
}

/** If several declarations list the release, this picks the one that owns it. */
export function chooseService(snapshot: Snapshot, cluster: FleetCluster, wanted: string): ChosenService {
  const named = placementsNamed(cluster, wanted);
  const releases = [...new Set(named.map(({ service }) => keyOf(service)))];
  const placement = named.find(({ service }) => service.state !== 'Conflict' && !service.overridden) ?? named[0];
  if (!placement || releases.length > 1) {
    throw new Error(
      `several services of cluster ${keyOf(cluster)} answer to "${wanted}". Choose one of ${releases.join(', ')}.`,
    );
  }
  const { summary, service } = placement;
  const capi = snapshot.get(CapiCluster, cluster);
  const registration = summary?.spec.clusterType === 'Capi' ? capi : (snapshot.get(SveltosCluster, cluster) ?? capi);
  if (!registration) {
    throw new Error(
      `values depend on their cluster, but ${keyOf(cluster)} is not registered, or you may not list its SveltosCluster or Cluster.`,
    );
  }
  const { apiVersion, kind } = ClusterProfile;
  const spec = summary?.spec.clusterProfileSpec;
  const profile = placement.profile ?? (spec && { apiVersion, kind, metadata: { name: '' }, spec });
  if (!profile) throw withoutValues(placement, cluster, service.message ?? 'it has no profile yet.');
  return { placement, registration, profile };
}

/** The profile's entry for the service. `render` fills in the templates in an entry's fields, its name among them. */
export async function profileEntryOf(
  { placement, registration: { metadata }, profile }: ChosenService,
  cluster: FleetCluster,
  render: (chart: ChartIntent) => Promise<ChartIntent>,
): Promise<ChartIntent> {
  const { failure } = intentOf(profile);
  if (failure?.remedy === 'stall') throw withoutValues(placement, cluster, failure.message);
  const isWanted = (chart: ChartIntent): boolean => releaseKeyOf(chart) === keyOf(placement.service);
  const charts = enabledChartsOf({ profile, labels: metadata.labels, cluster: metadata });
  const candidates = charts.some(isWanted) ? charts.filter(isWanted) : charts.filter(({ templated }) => templated);
  const outcomes = await Promise.allSettled(candidates.map(render));
  const entry = outcomes.flatMap((one) => (one.status === 'fulfilled' ? one.value : [])).find(isWanted);
  if (entry?.request || entry?.objects) return entry;
  const unrendered = outcomes.find((one) => one.status === 'rejected');
  const cause = entry?.failure?.message ?? (unrendered && messageOf(unrendered.reason));
  throw withoutValues(
    placement,
    cluster,
    cause ?? placement.service.message ?? 'its profile does not ask for it there.',
  );
}

function withoutValues({ service }: PlacedService, cluster: FleetCluster, cause: string): Error {
  return new Error(`the values of ${keyOf(service)} on cluster ${keyOf(cluster)} cannot be told: ${cause}`);
}
