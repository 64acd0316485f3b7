import { CapiCluster, defineController, MultiClusterService, SveltosCluster, type Controller } from '@beachhead/core';
import {
  clusterStandingsOf,
  fleetFailureOf,
  healthyFactOf,
  pauseOf,
  removalObstacleOf,
  tallyOf,
  warningsOf,
} from '@beachhead/profiles';
import { fleetStatus, healthOfFleet } from './fleet-status.ts';
import { applyProfile, removeProfile, SERVICE_INPUTS, SERVICES_FINALIZER, summariesOf } from './generated-profile.ts';
import { announceHealth, HEALTH_UNKNOWN } from './health-condition.ts';

/** A generator that cannot see the system namespace's templates leaves MultiClusterServices to one that can. */
export function multiClusterServices(systemNamespace: string, watchNamespace = systemNamespace): Controller[] {
  return watchNamespace === systemNamespace ? [controllerFor(systemNamespace)] : [];
}

function controllerFor(systemNamespace: string): Controller {
  return defineController({
    for: MultiClusterService,
    reads: SERVICE_INPUTS,
    // A pass reads every summary, so one pass for each summary that changes would be quadratic.
    debounce: 500,

    async reconcile(source, pass) {
      const { hub } = pass;
      const { profile, services } = await applyProfile(source, systemNamespace, pass);
      const clusters = [...hub.list(SveltosCluster), ...hub.list(CapiCluster)];
      const standings = clusterStandingsOf({ services, profile, clusters, summaries: summariesOf(profile, hub) });
      const healthy = healthyFactOf(healthOfFleet(standings, ({ health }) => health));
      announceHealth(hub, source, healthy);
      return {
        conditions: [healthy],
        status: fleetStatus(source, { profile, services }, standings),
        failure: pauseOf(source) ?? fleetFailureOf({ services, profile }, standings),
        ready: { message: tallyOf(standings) + warningsOf(standings.flatMap(({ services }) => services)) },
      };
    },

    onFailure: () => ({
      conditions: [HEALTH_UNKNOWN],
      status: {
        clusters: undefined,
        deployed: undefined,
        services: undefined,
        releases: undefined,
        rollout: undefined,
      },
    }),
    finalizer: {
      name: SERVICES_FINALIZER,
      finalize: (source, pass) =>
        removeProfile(source, pass, (profile) => removalObstacleOf(summariesOf(profile, pass.hub))),
    },
  });
}
