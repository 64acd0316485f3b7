import { stall, type ManagedCluster, type MultiClusterService } from '@beachhead/core';
import { templateResourcesFailureOf } from '../intent/refusals.ts';
import { LAST_TIER } from '../profile/profile-spec.ts';
import { rolloutFaultOf } from '../profile/rollout-policy.ts';
import { moveFailureOf, upgradesFrom } from '../templates/upgrade-paths.ts';
import { placeOnCluster, type Declared } from './declared.ts';
import { servicesOf } from './services/service.ts';

/** An object of HMC's group that lists services. */
export type Declaration = ManagedCluster | MultiClusterService;

/** Stalls on a mistake that is not confined to one service. */
export function declaredInHmc(source: Declaration): Declared {
  const { servicesPriority = 100, stopOnConflict = false, dryRun, templateResourceRefs } = source.spec ?? {};
  const fleet = source.kind === 'MultiClusterService' ? ((source as MultiClusterService).spec ?? {}) : undefined;
  const failure = templateResourcesFailureOf(templateResourceRefs);
  if (failure) throw failure;
  const fault = fleet?.rollout && rolloutFaultOf(fleet.rollout, 'spec.rollout.');
  if (fault) throw stall('InvalidRollout', fault);
  const syncMode = dryRun ? 'DryRun' : source.spec?.syncMode;
  return {
    source,
    services: servicesOf(source.spec),
    kept: [],
    spec: {
      tier: LAST_TIER - servicesPriority,
      continueOnConflict: !stopOnConflict,
      continueOnError: true,
      ...(syncMode && { syncMode }),
      ...(templateResourceRefs?.length && { templateResourceRefs }),
    },
    rollout: fleet?.rollout,
    walksChains: false,
    place(inputs, previous) {
      if (!fleet) return placeOnCluster(source, inputs, previous);
      const { systemNamespace: namespace, summaries = [] } = inputs;
      return { targets: { clusterSelector: fleet.clusterSelector ?? {} }, sites: [{ namespace, summaries }] };
    },
    step(service, use, { namespace }, inputs) {
      const chains = inputs.chains.filter(({ metadata }) => metadata.namespace === namespace);
      return {
        ...service,
        failure: service.failure ?? moveFailureOf(use, service.template, chains),
        availableUpgrades: upgradesFrom(use?.deployed ?? service.template, chains),
      };
    },
  };
}
