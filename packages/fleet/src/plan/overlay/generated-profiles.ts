import { ClusterProfile, ClusterSummary, Failure, groupBy, HelmChartProxy, ClusterDeployment } from '@beachhead/core';
import { K0rdentMultiClusterService, Profile, ServiceTemplateChain, titleOf, withDefaults } from '@beachhead/core';
import type { DefinedKind, KubeObject } from '@beachhead/core';
import { clusterDeclarationsIn, declarationTitleOf, multiClusterServicesIn } from '../../status/declarations.ts';
import { profileTitleOf } from '../../status/profile-releases.ts';
import { attempt, generateProfile, isGeneratedFrom, profileNameFor, proxyMetadataFor } from '@beachhead/profiles';
import {
  apiOf,
  dependenciesFirst,
  HMC,
  K0RDENT_SYSTEM_NAMESPACE,
  proxyProfileFor,
  releaseKeyOf,
} from '@beachhead/profiles';
import type { AnyDeclaration, AnyProfile } from '@beachhead/profiles';
import type { HubOverlay } from './hub-overlay.ts';

/** Why a declaration, or one of its services, would not reach its profile. */
export interface DeclarationFault {
  object: string;
  release?: string;
  failure: Failure;
}

/** Gives the overlay the profiles that profile-generator would write. */
export function generateProfiles(
  hub: HubOverlay,
  systemNamespace: string,
  k0rdentNamespace: string = K0RDENT_SYSTEM_NAMESPACE,
): DeclarationFault[] {
  const chains = hub.list(ServiceTemplateChain);
  const deployments = hub.list(ClusterDeployment);
  const summariesOf = groupBy(hub.list(ClusterSummary), (summary) => profileTitleOf(summary) ?? '');
  const faults: DeclarationFault[] = [];

  const generate = (
    source: KubeObject,
    kind: DefinedKind<AnyProfile>,
    stored: AnyProfile | undefined,
    make: () => AnyProfile,
  ): void => {
    const { deletionTimestamp } = source.metadata;
    if (deletionTimestamp) {
      if (stored && isGeneratedFrom(stored, source))
        hub.put(kind, { ...stored, metadata: { ...stored.metadata, deletionTimestamp } });
      return;
    }
    const profile = attempt(make);
    if (profile instanceof Failure) return void faults.push({ object: declarationTitleOf(source), failure: profile });
    // What people have added, such as a pause, outlives the generator's apply.
    const added = Object.entries(stored?.metadata.annotations ?? {}).filter(
      ([key]) => !key.startsWith('beachhead.dev/'),
    );
    const annotations = { ...Object.fromEntries(added), ...profile.metadata.annotations };
    const metadata = {
      creationTimestamp: new Date().toISOString(),
      ...stored?.metadata,
      ...profile.metadata,
      annotations,
    };
    hub.put(kind, withDefaults(kind, { ...profile, metadata }));
  };

  // One that depends on another takes no cluster that the other's profile lacks.
  const fleets = dependenciesFirst<AnyDeclaration>(multiClusterServicesIn(hub), (fleet) => prerequisitesOf(fleet, hub));
  for (const source of [...clusterDeclarationsIn(hub), ...fleets]) {
    const stored = hub.get(ClusterProfile, { name: profileNameFor(source) });
    generate(source, ClusterProfile, stored, () => {
      const summaries = stored && summariesOf.get(titleOf(stored));
      const {
        profile,
        services,
        cluster,
        waiting = [],
      } = generateProfile(
        { ...source, status: undefined },
        {
          systemNamespace: apiOf(source) === HMC ? systemNamespace : k0rdentNamespace,
          deployments,
          skipSteps: true,
          lookup: hub.get,
          chains,
          summaries,
        },
      );
      if (cluster?.failure && !cluster.reference)
        faults.push({ object: declarationTitleOf(source), failure: cluster.failure });
      for (const { failure } of waiting) faults.push({ object: declarationTitleOf(source), failure });
      for (const { failure, ...service } of services) {
        if (failure) faults.push({ object: declarationTitleOf(source), release: releaseKeyOf(service), failure });
      }
      return profile;
    });
  }
  for (const proxy of hub.list(HelmChartProxy)) {
    generate(proxy, Profile, hub.get(Profile, proxyMetadataFor(proxy)), () => proxyProfileFor(proxy, hub.get));
  }
  return faults;
}

function prerequisitesOf({ spec }: AnyDeclaration, hub: HubOverlay): AnyDeclaration[] {
  const { dependsOn = [] } = spec as K0rdentMultiClusterService['spec'];
  return dependsOn.flatMap((name) => hub.get(K0rdentMultiClusterService, { name }) ?? []);
}
