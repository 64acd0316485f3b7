import { CapiCluster, ClusterSummary, keyOf, SveltosCluster } from '@beachhead/core';
import { chartReportOf, clusterReportOf, clustersOf, heldIn, localChartsOf } from '@beachhead/fleet';
import { rolloutsOf, steerablesOf, warningsOf } from '@beachhead/fleet';
import type { FleetCluster, FleetReport, Held, RolloutReport, Snapshot, Steerable } from '@beachhead/fleet';

/** Everything that the dashboard knows of the hub at one moment. */
export interface FleetView {
  snapshot: Snapshot;
  /** The one namespace that is shown, if not all are. */
  scope: string | undefined;
  report: FleetReport;
  /** By `NAMESPACE/NAME`. */
  clusters: ReadonlyMap<string, FleetCluster>;
  rollouts: RolloutReport[];
  /** By title. */
  steerables: ReadonlyMap<string, Steerable>;
  held: Held[];
}

/** The page asked for something that the hub does not have, or no longer has. */
export class NotThere extends Error {}

export function viewOf(snapshot: Snapshot, scope: string | undefined): FleetView {
  const clusters = clustersOf(snapshot, scope);
  const reports = clusters.map(clusterReportOf);
  return {
    snapshot,
    scope,
    report: {
      clusters: reports,
      charts: localChartsOf(snapshot).map(chartReportOf),
      warnings: warningsOf(snapshot, reports),
    },
    clusters: new Map(clusters.map((cluster) => [keyOf(cluster), cluster])),
    rollouts: rolloutsOf(snapshot, clusters, Date.now()),
    steerables: steerablesOf(snapshot),
    held: heldIn(snapshot.list(ClusterSummary)),
  };
}

export function clusterIn({ clusters }: FleetView, key: string): FleetCluster {
  const cluster = clusters.get(key);
  if (!cluster) throw new NotThere(`The hub has no cluster ${key}.`);
  return cluster;
}

export function labelsOf({ snapshot }: FleetView, name: { namespace: string; name: string }): Record<string, string> {
  return (snapshot.get(SveltosCluster, name) ?? snapshot.get(CapiCluster, name))?.metadata.labels ?? {};
}
