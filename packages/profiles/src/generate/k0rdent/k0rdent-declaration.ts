import { Failure, stall, type ClusterDeployment, type K0rdentMultiClusterService } from '@beachhead/core';
import { attempt } from '../../attempt.ts';
import { selectorFaultOf } from '../../profile/cluster-targets.ts';
import { POLICY_ANNOTATION, rolloutFaultOf, type RolloutPolicy } from '../../profile/rollout-policy.ts';
import type { AnyDeclaration } from '../../templates/service-apis.ts';
import { placeOnCluster, type Declared } from '../declared.ts';
import { stepOf } from './chain-steps.ts';
import { placeOnFleet } from './fleet-placement.ts';
import { profileSettingsOf } from './profile-settings.ts';
import { annotationIn, k0rdentServicesOf } from './service-list.ts';

export type K0rdentDeclaration = ClusterDeployment | K0rdentMultiClusterService;

/** Stalls on a mistake that is not confined to one service. */
export function declaredInK0rdent(source: K0rdentDeclaration): Declared {
  const fleet = source.kind === 'MultiClusterService' ? (source as K0rdentMultiClusterService) : undefined;
  if (fleet) checkFleet(fleet);
  else checkOneCluster(source);
  const spec = profileSettingsOf(source.spec?.serviceSpec);
  return {
    source,
    ...k0rdentServicesOf(source),
    spec: fleet?.spec?.keepServicesOnSelectorMismatch ? { ...spec, stopMatchingBehavior: 'LeavePolicies' } : spec,
    rollout: fleet && rolloutOf(fleet),
    walksChains: true,
    place: (inputs, previous) =>
      fleet ? placeOnFleet(fleet, inputs, previous) : placeOnCluster(source, inputs, previous),
    step(service, use, reach, { skipSteps }) {
      const stepped = service.failure ?? attempt(() => stepOf(service, skipSteps ? undefined : use, reach));
      return stepped instanceof Failure ? { ...service, failure: stepped } : stepped;
    },
  };
}

/**
 * Whether the profile has `LeavePolicies` only because of `keepServicesOnSelectorMismatch`, which does not apply when
 * the declaration is deleted.
 */
export function leavesOnlyOnMismatch({ spec }: AnyDeclaration): boolean {
  if (!('keepServicesOnSelectorMismatch' in spec) || !spec.keepServicesOnSelectorMismatch) return false;
  const settings = attempt(() => profileSettingsOf(spec.serviceSpec));
  return !(settings instanceof Failure) && settings.stopMatchingBehavior !== 'LeavePolicies';
}

function checkFleet({ metadata, spec = {} }: K0rdentMultiClusterService): void {
  const fault = selectorFaultOf(spec.clusterSelector ?? {});
  if (fault) throw stall('InvalidProfile', fault);
  if (spec.dependsOn?.includes(metadata.name)) {
    throw stall('DependencyCycle', 'spec.dependsOn names this MultiClusterService itself. Remove that name.');
  }
}

function checkOneCluster({ metadata, spec }: K0rdentDeclaration): void {
  const fleetOnly = [
    ...(spec?.serviceSpec?.provider?.selfManagement ? ['spec.serviceSpec.provider.selfManagement'] : []),
    ...(metadata.annotations?.[POLICY_ANNOTATION] === undefined ? [] : [`annotation ${POLICY_ANNOTATION}`]),
  ];
  if (fleetOnly.length === 0) return;
  throw stall('InvalidSpec', `${fleetOnly[0]} has no meaning for one cluster. Move it to a MultiClusterService.`);
}

function rolloutOf(source: K0rdentMultiClusterService): RolloutPolicy | undefined {
  const [field, annotated] = [source.spec?.rollout, annotationIn(source, POLICY_ANNOTATION)];
  if (field && annotated) {
    throw stall('InvalidRollout', `it has both spec.rollout and the annotation ${POLICY_ANNOTATION}. Remove one.`);
  }
  const policy = field ?? annotated;
  const fault = policy && rolloutFaultOf(policy, field ? 'spec.rollout.' : '');
  if (fault) throw stall('InvalidRollout', field ? fault : `annotation ${POLICY_ANNOTATION}: ${fault}`);
  return policy;
}
