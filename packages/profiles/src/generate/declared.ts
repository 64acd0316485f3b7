import type {
  ClusterDeployment,
  ClusterProfile,
  ClusterSummary,
  Failure,
  KubeObject,
  ObjectName,
  ProfileSpec,
} from '@beachhead/core';
import { targetClusterOf, type TargetCluster } from '../clusters/target-cluster.ts';
import type { ReleaseName } from '../profile/profile-annotations.ts';
import type { Lookup } from '../profile/profile-spec.ts';
import type { RolloutPolicy } from '../profile/rollout-policy.ts';
import type { AnyChain, AnyDeclaration } from '../templates/service-apis.ts';
import type { TemplateUse } from '../templates/template-use.ts';
import type { Reach } from './services/chart-source.ts';
import type { ResolvedService } from './services/releases.ts';
import type { Service } from './services/service.ts';

/** A declaration of either API group, in one common form. Each group has an adapter that builds it. */
export interface Declared {
  source: AnyDeclaration;
  /** The enabled services, in the order of installation. */
  services: Service[];
  /** The releases that stay as they are, since their services are disabled. */
  kept: ReleaseName[];
  /** The fields of the profile that follow neither from the services nor from the clusters. */
  spec: ProfileSpec;
  rollout?: RolloutPolicy;
  /** Whether releases step through a chain's templates automatically. If so, each step must wait for its rollout. */
  walksChains: boolean;
  /** Finds the target clusters. Throws a Failure while they cannot be determined. */
  place(inputs: GenerationInputs, previous: ClusterProfile | undefined): Placement;
  /** The service with the template that it is to run now, given what it has run so far. */
  step(service: Service, use: TemplateUse | undefined, reach: Reach, inputs: GenerationInputs): ResolvedService;
}

/** What a profile is generated from, besides its declaration. */
export interface GenerationInputs {
  /** The system namespace of the declaration's API group. */
  systemNamespace: string;
  /** Also used to read the stored profile. */
  lookup: Lookup;
  /** HMC's chains. Those outside the templates' namespace are ignored. */
  chains: readonly AnyChain[];
  /** The stored profile's summaries. Without them, an upgrade that has just finished is not detected. */
  summaries?: readonly ClusterSummary[];
  /** All the hub's ClusterDeployments, for k0rdent's MultiClusterService. Undefined if their CRD is missing. */
  deployments?: readonly ClusterDeployment[];
  /** Generates the profile as it will be after the last step of every chain. */
  skipSteps?: boolean;
}

/** Where the services go. */
export interface Placement {
  targets: Pick<ProfileSpec, 'clusterSelector' | 'clusterRefs'>;
  /** At least one. */
  sites: Site[];
  /** The one cluster of a declaration that is not for a fleet. */
  cluster?: TargetCluster;
  /** The clusters that are selected, but cannot be targets yet. */
  waiting?: WaitingCluster[];
  /** The names of the profiles that must be deployed first. */
  after?: string[];
}

/** One cluster, or all clusters alike, for which the services are resolved. */
export interface Site {
  /** The namespace of its templates. */
  namespace: string;
  /** Undefined if the site stands for all selected clusters. */
  cluster?: ObjectName;
  summaries: readonly ClusterSummary[];
}

export interface WaitingCluster {
  cluster: ObjectName;
  failure: Failure;
}

/** For a declaration of one cluster. */
export function placeOnCluster(
  { kind, metadata }: KubeObject,
  { lookup, summaries = [] }: GenerationInputs,
  previous: ClusterProfile | undefined,
): Placement {
  const cluster = targetClusterOf(metadata, previous, lookup, summaries, kind);
  const sites = [{ namespace: metadata.namespace ?? '', summaries }];
  return { targets: { clusterRefs: cluster.reference ? [cluster.reference] : [] }, sites, cluster };
}
