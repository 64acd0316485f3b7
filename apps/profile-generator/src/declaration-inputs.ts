import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  findCondition,
  HelmChart,
  HelmRepository,
  SveltosCluster,
} from '@beachhead/core';
import type { Condition, Fact, Hub, Kind, KubeObject } from '@beachhead/core';
import type { ServiceApi } from '@beachhead/profiles';

export const SERVICES_FINALIZER = 'beachhead.dev/services';

type Declared = KubeObject & { status?: { conditions?: Condition[] } };

/** The Healthy condition of a declaration whose reconcile failed before its health was known. */
export const HEALTH_UNKNOWN: Fact = {
  type: 'Healthy',
  status: 'Unknown',
  reason: 'Unknown',
  message: 'it is not known until the cause in Ready is mended',
};

/** What a pass over a declaration reads. */
export function inputsOf({ template, chain, oneCluster, fleet }: ServiceApi): Kind[] {
  const ofClusters = [SveltosCluster, CapiCluster, ClusterProfile, ClusterSummary];
  return [template, chain, oneCluster, fleet, HelmChart, HelmRepository, ...ofClusters];
}

/** Records an event when a declaration turns Degraded, and when it is healthy again after that. */
export function announceHealth(hub: Hub, source: Declared, { status, message }: Fact): void {
  const before = findCondition(source.status?.conditions, 'Healthy')?.status;
  if (status === 'False' && before !== 'False') hub.event(source, { type: 'Warning', reason: 'Degraded', message });
  if (status === 'True' && before === 'False') hub.event(source, { type: 'Normal', reason: 'Healthy', message });
}
