import { clip, LONGEST_MESSAGE, stampConditions, type ManagedCluster, type ServiceStatus } from '@beachhead/core';
import type { Generation, ServiceRollUp } from '@beachhead/profiles';

export function serviceStatuses(
  source: ManagedCluster,
  statuses: readonly ServiceRollUp[],
  services: Generation['services'],
): ServiceStatus[] {
  const before = source.status?.services?.flatMap(({ conditions = [] }) => conditions);
  return statuses.map(
    ({ releaseName, releaseNamespace, template, version, state, failure, health, warning }, index) => {
      const message = failure ? clip(failure.message, LONGEST_MESSAGE) : warning;
      // The condition is all that upstream's CRD keeps of a service. That CRD refuses a type with an invalid name.
      const type = `${releaseNamespace}.${releaseName}/SveltosHelmReleaseReady`;
      const status = failure ? 'False' : 'True';
      const fact = {
        type,
        status,
        reason: failure?.reason ?? state,
        message: message ?? `version ${version}`,
      } as const;
      return {
        name: releaseName,
        namespace: releaseNamespace,
        template,
        version,
        state,
        reason: failure?.reason,
        message,
        health: health?.health,
        healthMessage: health?.healthMessage,
        availableUpgrades: services[index]?.availableUpgrades,
        clusterName: source.metadata.name,
        clusterNamespace: source.metadata.namespace,
        conditions: failure?.reason === 'InvalidService' ? [] : stampConditions([fact], before),
      };
    },
  );
}
