import { ClusterSummary, defineController, progressing, stateOf } from '@beachhead/core';
import type { ClusterProfile, Controller, Failure, Hub, KubeObject, ManagedCluster, Pass } from '@beachhead/core';
import {
  applyProfile,
  controllerNameIn,
  fleetDeclarationSample,
  healthOfServices,
  healthyFactOf,
  isInterim,
  pauseOf,
  profileFailureOf,
  releaseReportsOf,
  removeProfile,
  rollUpServices,
  servicesFailureOf,
  summariesOf,
  summaryFailureOf,
  warningsOf,
  yieldProfile,
  type Generation,
  type ServiceApi,
  type ServiceRollUp,
} from '@beachhead/profiles';
import { announceHealth, HEALTH_UNKNOWN, inputsOf, SERVICES_FINALIZER } from './declaration-inputs.ts';
import type { ServiceGroup } from './groups/service-group.ts';
import { serviceStatuses } from './service-status.ts';

/** Batches changes: templates applied together turn valid one by one, and each would change every cluster's profile. */
const GATHERING = { perTemplate: 250, longest: 2000 };
const UNWATCHED = { wakeOn: (): boolean => false };

/** The controller for ManagedClusters or ClusterDeployments. */
export function clusterServices(group: ServiceGroup): Controller {
  const { api } = group;
  return defineController({
    for: api.oneCluster,
    name: controllerNameIn(api, api.oneCluster.kind),
    reads: inputsOf(api),
    debounce: 100,
    managedElsewhere: (source, pass) => yieldProfile(source, group, pass),
    measure: (cache) =>
      cache
        .list(api.oneCluster)
        .filter(cache.selects)
        .map((source) => fleetDeclarationSample(api.oneCluster, source, source.metadata)),

    async reconcile(source, pass) {
      const generation = await applyProfile(source, group, pass);
      const { profile, services, cluster } = generation;
      gatherFor(source, generation, api, pass);
      const summary = summaryOf(profile, pass.hub);
      const reports = releaseReportsOf(profile, summary);
      const pause = pauseOf(source);
      const obstacle =
        cluster?.failure ?? (pause && progressing(pause.message)) ?? profileFailureOf(profile, summary, reports);
      const statuses = rollUpServices({ services, profile, reports, obstacle });
      const failure = pause ?? servicesFailureOf(statuses, obstacle);
      const healthy = healthyFactOf(healthOfServices(statuses));
      announceHealth(pass.hub, source, healthy);
      const deployed = statuses.filter(({ state, template }) => template && state === 'Deployed');
      const outcome = {
        status: {
          services: serviceStatuses(source as ManagedCluster, statuses, services),
          deployed: `${deployed.length}/${services.length}`,
          profile: profile.metadata.name,
          ...(cluster?.version && { k8sVersion: cluster.version }),
        },
        failure,
        conditions: [healthy],
        interim: isInterim(failure) && statuses.every(({ version }) => version === undefined),
        ready: { message: readyMessageOf(statuses, cluster?.failure) },
      };
      return group.ofCluster(outcome, source, { generation, statuses });
    },

    // Clears the services' statuses, which were for a spec that may since have changed.
    onFailure: (failure, source) =>
      group.ofFailure(
        { status: { services: undefined, deployed: undefined }, conditions: [HEALTH_UNKNOWN] },
        source,
        failure,
      ),
    finalizer: {
      name: SERVICES_FINALIZER,
      async finalize(source, pass) {
        await removeProfile(source, pass, (profile) => {
          const summary = summaryOf(profile, pass.hub);
          return summary && summaryFailureOf(summary);
        });
        group.awaitFleets?.(source, pass.hub);
      },
    },
  });
}

/** Batches requeues until all awaited templates are valid or, if none is awaited, until all releases are deployed. */
function gatherFor(source: KubeObject, { profile, services }: Generation, api: ServiceApi, pass: Pass): void {
  const { hub } = pass;
  const { namespace } = source.metadata;
  const awaited = services.filter(({ failure }) => failure?.progressing).map(({ template }) => template);
  const isValid = (name: string): boolean => {
    const template = hub.get(api.template, { namespace, name }, UNWATCHED);
    return template?.status?.valid === true && stateOf(api.template, template).fresh;
  };
  const isDeployed = (): boolean => {
    const summary = summaryOf(profile, hub);
    if (!summary || !releaseReportsOf(profile, summary).fresh) return false;
    return stateOf(ClusterSummary, summary).ready?.status === 'True';
  };
  const isOver = awaited.length > 0 ? (): boolean => awaited.every(isValid) : isDeployed;
  pass.gather(Math.min(awaited.length * GATHERING.perTemplate, GATHERING.longest), isOver() ? undefined : isOver);
}

/** `pause` is the cluster's failure, which for a Ready object can only be a pause. */
function readyMessageOf(statuses: readonly ServiceRollUp[], pause: Failure | undefined): string {
  const overridden = statuses.filter((rolledUp) => rolledUp.overridden).length;
  const but = overridden > 0 ? `, but for ${overridden} that a higher priority overrides` : '';
  const services = statuses.length > 0 ? `every service is deployed${but}` : 'no service is enabled';
  return pause ? `${services}; ${pause.message}` : services + warningsOf(statuses);
}

/** The summary of a generated profile on its one cluster. */
function summaryOf(profile: ClusterProfile, hub: Hub): ClusterSummary | undefined {
  const [cluster] = profile.spec.clusterRefs ?? [];
  if (!cluster) return undefined;
  return summariesOf(profile, hub).find(
    ({ metadata, spec }) =>
      metadata.namespace === cluster.namespace &&
      spec.clusterName === cluster.name &&
      (spec.clusterType === 'Capi') === (cluster.kind === 'Cluster'),
  );
}
