import { CapiCluster, ClusterProfile, defineController, SveltosCluster, type Controller } from '@beachhead/core';
import {
  applyProfile,
  controllerNameIn,
  exampleClusterOf,
  fleetDeclarationSample,
  fleetFailureOf,
  healthyFactOf,
  pauseOf,
  profileNameFor,
  removalObstacleOf,
  removeProfile,
  rollUpClusters,
  summariesOf,
  tallyOf,
  warningsOf,
  yieldProfile,
} from '@beachhead/profiles';
import { announceHealth, HEALTH_UNKNOWN, inputsOf, SERVICES_FINALIZER } from './declaration-inputs.ts';
import { fleetStatus, healthOfFleet } from './fleet-status.ts';
import type { ServiceGroup } from './groups/service-group.ts';

const NO_STATUS = {
  clusters: undefined,
  deployed: undefined,
  services: undefined,
  releases: undefined,
  rollout: undefined,
};

/** The controller for the MultiClusterServices of one API group. */
export function fleetServices(group: ServiceGroup): Controller {
  const { api } = group;
  return defineController({
    for: api.fleet,
    name: controllerNameIn(api, api.fleet.kind),
    reads: inputsOf(api),
    // A pass reads every summary, so one pass for each summary that changes would be quadratic.
    debounce: 500,
    managedElsewhere: (source, pass) => yieldProfile(source, group, pass),
    measure: (cache) =>
      cache
        .list(api.fleet)
        .filter(cache.selects)
        .map((source) => {
          const profile = cache.get(ClusterProfile, { name: profileNameFor(source) });
          return fleetDeclarationSample(api.fleet, source, exampleClusterOf(profile));
        }),

    async reconcile(source, pass) {
      const { hub } = pass;
      const generation = await applyProfile(source, group, pass);
      const clusters = [...hub.list(SveltosCluster), ...hub.list(CapiCluster)];
      const statuses = rollUpClusters({
        ...generation,
        clusters,
        summaries: summariesOf(generation.profile, hub),
      });
      const healthy = healthyFactOf(healthOfFleet(statuses, ({ health }) => health));
      announceHealth(hub, source, healthy);
      const outcome = {
        conditions: [healthy],
        status: fleetStatus(source, generation, statuses),
        failure: pauseOf(source) ?? fleetFailureOf(generation, statuses),
        ready: { message: tallyOf(statuses) + warningsOf(statuses.flatMap(({ services }) => services)) },
      };
      return group.ofFleet(outcome, source, { generation, statuses }, hub);
    },

    onFailure: (failure, source) =>
      group.ofFailure({ conditions: [HEALTH_UNKNOWN], status: NO_STATUS }, source, failure),
    finalizer: {
      name: SERVICES_FINALIZER,
      finalize: (source, pass) =>
        removeProfile(source, pass, (profile) => removalObstacleOf(summariesOf(profile, pass.hub))),
    },
  });
}
