import { keyOf, type LocalChart, type ObjectName } from '@beachhead/core';
import { localChartsOf } from './chart-report.ts';
import { nameSome } from '../text/phrases.ts';
import { clustersOf, type FleetCluster } from './clusters.ts';
import { hasFleet } from '../hub/read-hub.ts';
import { placeOf, type Snapshot } from '../hub/snapshot.ts';

/** What a command was asked about. */
export interface Choice {
  /** `NAME` or `NAMESPACE/NAME`. All when there are none. */
  names?: readonly string[];
  /** Leaves clusters out, so that a name can only be a HelmChart's. */
  chart?: boolean;
}

/** A name is a cluster's if any cluster has it, and otherwise that of one of chart-operator's HelmCharts. */
export function chooseSubjects(
  snapshot: Snapshot,
  scope: string | undefined,
  { names = [], chart }: Choice,
): { clusters: FleetCluster[]; charts: LocalChart[] } {
  const clusters = chart ? [] : clustersOf(snapshot, scope);
  const charts = localChartsOf(snapshot);
  if (names.length === 0) return { clusters, charts };

  const chartsNamed = (name: string): LocalChart[] => charts.filter(({ metadata }) => answersTo(metadata, name));
  const onlyCharts = chart || !hasFleet(snapshot) || (clusters.length === 0 && charts.length > 0);
  const isChart = (name: string): boolean =>
    onlyCharts || (chartsNamed(name).length > 0 && !clusters.some((cluster) => answersTo(cluster, name)));

  const unknown = names.find((name) => isChart(name) && chartsNamed(name).length === 0);
  if (unknown !== undefined) {
    const known = charts.map(({ metadata }) => (scope ? metadata.name : keyOf(metadata)));
    const hint = known.length > 0 ? `There are: ${nameSome(known, 200)}.` : 'Name another namespace with -n.';
    throw new Error(`there is no app.siji.io HelmChart "${unknown}" in ${placeOf(scope)}. ${hint}`);
  }
  const clusterNames = names.filter((name) => !isChart(name));
  return {
    clusters: clustersNamed(clusters, clusterNames, scope),
    charts: [...new Set(names.filter(isChart).flatMap(chartsNamed))],
  };
}

function clustersNamed(clusters: FleetCluster[], names: readonly string[], scope: string | undefined): FleetCluster[] {
  const unknown = names.find((name) => !clusters.some((cluster) => answersTo(cluster, name)));
  if (unknown !== undefined) {
    throw new Error(
      `there is no cluster "${unknown}" in ${placeOf(scope)}. "beachhead status -A" shows those that there are.`,
    );
  }
  return clusters.filter((cluster) => names.some((name) => answersTo(cluster, name)));
}

function answersTo(subject: ObjectName, name: string): boolean {
  return [subject.name, keyOf(subject)].includes(name);
}
