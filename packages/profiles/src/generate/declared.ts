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

/** What an object of either API group asks for. Each group has an adapter that makes one. */
export interface Declared {
  source: AnyDeclaration;
  /** The enabled ones, in the order of installation. */
  services: Service[];
  /** The releases that stay as they are, since their services are disabled. */
  kept: ReleaseName[];
  /** The fields of the profile that follow neither from the services nor from the clusters. */
  spec: ProfileSpec;
  rollout?: RolloutPolicy;
  /** A release goes from template to template by itself, so each step must wait for its rollout. */
  walksChains: boolean;
  /** Throws a Failure while the clusters cannot be known. */
  place(surroundings: GenerationInputs, previous: ClusterProfile | undefined): Placement;
  /** The service with the template that it is to run now, given what it has run so far. */
  step(service: Service, use: TemplateUse | undefined, reach: Reach, surroundings: GenerationInputs): ResolvedService;
}

/** What a profile is generated from, besides its declaration. */
export interface GenerationInputs {
  /** That of the declaration's API group. */
  systemNamespace: string;
  /** It is asked for the stored profile too. */
  lookup: Lookup;
  /** HMC's. Those of other namespaces than the templates' are ignored. */
  chains: readonly AnyChain[];
  /** Those of the stored profile. Without them, no upgrade is newly seen to have ended. */
  summaries?: readonly ClusterSummary[];
  /** All that the hub has, for k0rdent's MultiClusterService. Left out, their CRD is missing. */
  deployments?: readonly ClusterDeployment[];
  /** Generates the profile as it will be once every chain has been walked. */
  skipSteps?: boolean;
}

/** Where the services go. */
export interface Placement {
  targets: Pick<ProfileSpec, 'clusterSelector' | 'clusterRefs'>;
  /** At least one. */
  sites: Site[];
  /** The one cluster of a declaration that is not for a fleet. */
  cluster?: TargetCluster;
  /** Those that are selected, but cannot be targets yet. */
  waiting?: WaitingCluster[];
  /** The profiles that go first. */
  after?: string[];
}

/** One cluster, or all clusters alike, for which the services are resolved. */
export interface Site {
  /** The namespace of its templates. */
  namespace: string;
  /** Left out, it stands for all. */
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
