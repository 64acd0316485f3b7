import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  HelmChart,
  HelmRepository,
  SveltosCluster,
  type Kind,
} from '@beachhead/core';
import type { ServiceApi } from '@beachhead/profiles';

export const SERVICES_FINALIZER = 'beachhead.dev/services';

/** What a pass over a declaration reads. */
export function inputsOf({ template, chain, oneCluster, fleet }: ServiceApi): Kind[] {
  const ofClusters = [SveltosCluster, CapiCluster, ClusterProfile, ClusterSummary];
  return [template, chain, oneCluster, fleet, HelmChart, HelmRepository, ...ofClusters];
}
