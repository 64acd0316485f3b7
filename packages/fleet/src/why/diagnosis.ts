import { keyOf } from '@beachhead/core';
import { apiOf } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { chartTrailOf } from '../status/chart-trail.ts';
import type { FleetCluster } from '../status/clusters.ts';
import type { Fault, LinkName, Stop } from '../status/fault.ts';
import { clusterReportOf, gapsOf } from '../status/fleet-report.ts';
import { answersTo, type PlacedService, type StatusFailure } from '../status/placement.ts';
import { inert } from '../text/inert.ts';
import { firstFaultOf } from './first-fault.ts';
import { placeInPullMode } from './pull-links.ts';
import { stopsOf } from './stops.ts';

export interface Link extends Omit<Stop, 'read'> {
  /** `held` waits on the link at fault. `unread` could not be read, but nothing suggests that it is at fault. */
  state: 'ok' | 'held' | 'unread' | Fault['state'];
}

export interface ServiceDiagnosis {
  name: string;
  namespace: string;
  links: Link[];
  fault?: Fault;
}

/** What `why` prints, in any format. */
export interface Diagnosis {
  cluster: string;
  /** What is wrong with a cluster that has no service to show it on. */
  trouble?: StatusFailure;
  services: ServiceDiagnosis[];
  warnings: string[];
}

/** `wanted` is a release's name, its `NAMESPACE/NAME`, or its template. Throws if nothing asks for that. */
export function placementsNamed(cluster: FleetCluster, wanted: string): PlacedService[] {
  const { placements } = cluster;
  const chosen = placements.filter(({ service }) => answersTo(service, wanted));
  if (chosen.length > 0) return chosen;
  const names = [...new Set(placements.map(({ service }) => service.name))].join(', ');
  const hint = names ? `It has: ${names}.` : 'List it in a ManagedCluster, or check the selector of its profile.';
  throw new Error(inert(`nothing asks for a service "${wanted}" on cluster ${keyOf(cluster)}. ${hint}`));
}

/** `wanted` is a release's name, its `NAMESPACE/NAME`, or its template. */
export function diagnose(snapshot: Snapshot, cluster: FleetCluster, wanted?: string): Diagnosis {
  const chosen = wanted === undefined ? cluster.placements : placementsNamed(cluster, wanted);
  const services = chosen.map((placement) => diagnoseService(placement, cluster, snapshot));
  const trouble = services.length === 0 ? clusterReportOf(cluster).trouble : undefined;
  return inert({ cluster: keyOf(cluster), trouble, services, warnings: gapsOf(snapshot) });
}

function diagnoseService(placement: PlacedService, cluster: FleetCluster, snapshot: Snapshot): ServiceDiagnosis {
  const { name, namespace, template } = placement.service;
  // A MultiClusterService's templates are in the system namespace, whose name only the controllers know.
  const trail =
    template && !placement.origin
      ? chartTrailOf({ namespace: cluster.namespace, name: template }, snapshot, apiOf(placement.declaration ?? {}))
      : undefined;
  const evidence = { ...placement, cluster, trail, snapshot };
  const found = firstFaultOf(evidence);
  const fault = found && cluster.pulling ? placeInPullMode(found, cluster.pulling, snapshot) : found;
  const stops = stopsOf(evidence);

  const at = fault ? stops.findIndex(({ link }) => link === fault.link) : Infinity;
  // A template and its chart depend on links that are listed after them, so a fault there holds them too.
  const drawsOnFault = (link: LinkName): boolean =>
    ['chart', 'repository'].includes(fault?.link ?? '') && ['template', 'chart'].includes(link);
  const links = stops.map(({ read, ...stop }, index): Link => {
    if (fault && index === at) return { ...stop, state: fault.state };
    return { ...stop, state: index > at || drawsOnFault(stop.link) ? 'held' : read ? 'ok' : 'unread' };
  });
  return { name, namespace, links, fault };
}
