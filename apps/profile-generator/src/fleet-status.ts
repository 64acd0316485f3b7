import { clip, keyOf, LONGEST_LISTED_MESSAGE, stampConditions } from '@beachhead/core';
import type { MultiClusterService, StatusOf } from '@beachhead/core';
import { clusterCountsOf, releaseKeyOf, rolloutPolicyOf, rolloutStateOf, worstHealthOf } from '@beachhead/profiles';
import type { ClusterRollUp, FleetDeclaration, Generation, Health, ReleaseName } from '@beachhead/profiles';

const LISTED_CLUSTERS = 20;

/** Its size does not grow with the fleet: the list of clusters is capped, and the counts are not. */
export function fleetStatus(
  source: FleetDeclaration,
  { profile, services }: Generation,
  statuses: readonly ClusterRollUp[],
): StatusOf<MultiClusterService> {
  const clusters = clusterCountsOf(statuses);
  const deployed = statuses.flatMap((rollUp) => rollUp.services.filter(({ state }) => state === 'Deployed'));
  const degraded = statuses.filter(({ health }) => health?.health === 'Degraded').length;
  const paused = statuses.filter((rollUp) => rollUp.paused).length;
  return {
    clusters: { ...clusters, ...(degraded > 0 && { degraded }), ...(paused > 0 && { paused }) },
    deployed: `${clusters.deployed}/${clusters.selected}`,
    services: statuses.slice(0, LISTED_CLUSTERS).map(({ cluster, state, failure, health }) => {
      const before = (source as MultiClusterService).status?.services?.find(
        ({ clusterName, clusterNamespace }) => clusterName === cluster.name && clusterNamespace === cluster.namespace,
      );
      const message = failure && clip(failure.message, LONGEST_LISTED_MESSAGE);
      // The condition is all that upstream's CRD keeps of a cluster's status.
      const status = failure ? 'False' : 'True';
      const fact = { type: 'Helm', status, reason: failure?.reason ?? 'Provisioned', message: message ?? '' } as const;
      return {
        clusterName: cluster.name,
        clusterNamespace: cluster.namespace,
        state,
        reason: failure?.reason,
        message,
        health: health?.health,
        healthMessage: health?.healthMessage,
        conditions: stampConditions([fact], before?.conditions),
      };
    }),
    releases: services.map((service) => {
      const isIt = (release: ReleaseName): boolean => releaseKeyOf(release) === releaseKeyOf(service);
      const { health, healthMessage } = healthOfFleet(statuses, (rollUp) => rollUp.services.find(isIt)?.health);
      return {
        health,
        healthMessage,
        name: service.releaseName,
        namespace: service.releaseNamespace,
        template: service.template,
        version: profile.spec.helmCharts?.find(isIt)?.chartVersion,
        deployed: deployed.filter(isIt).length,
        availableUpgrades: service.availableUpgrades,
        message: service.failure && clip(service.failure.message, LONGEST_LISTED_MESSAGE),
      };
    }),
    rollout: rolloutPolicyOf(profile) && rolloutStateOf(profile),
    profile: profile.metadata.name,
  };
}

/** The worst health across the clusters, of the part that `partOf` picks from each. */
export function healthOfFleet(
  statuses: readonly ClusterRollUp[],
  partOf: (rollUp: ClusterRollUp) => Health | undefined,
): Health {
  return worstHealthOf(statuses.map((rollUp) => [`cluster ${keyOf(rollUp.cluster)}`, partOf(rollUp)]));
}
