import { ClusterProfile, Failure, keyOf, progressing, titleOf, wait } from '@beachhead/core';
import { attempt } from '../attempt.ts';
import type { TargetCluster } from '../clusters/target-cluster.ts';
import { targetFailureOf } from '../profile/cluster-targets.ts';
import { CONTROLS } from '../profile/controls.ts';
import { releaseKeyOf, type Pending } from '../profile/profile-annotations.ts';
import type { Lookup } from '../profile/profile-spec.ts';
import { apiOf, K0RDENT, type AnyDeclaration } from '../templates/service-apis.ts';
import { clusterProfileFor, isGeneratedFrom, profileNameFor } from './cluster-profile-for.ts';
import type { Declared, GenerationInputs, WaitingCluster } from './declared.ts';
import { declaredInHmc, type Declaration } from './hmc-declaration.ts';
import { declaredInK0rdent, type K0rdentDeclaration } from './k0rdent/k0rdent-declaration.ts';
import { k0rdentServicesOf } from './k0rdent/service-list.ts';
import { mergeSites } from './merge-sites.ts';
import { resolveSites } from './resolve-sites.ts';
import type { ResolvedService } from './services/releases.ts';
import { servicesOf, type Service } from './services/service.ts';

export interface Generation {
  profile: ClusterProfile;
  /**
   * Every service that should be on the clusters, with its failure on any of them. A failed service keeps its previous
   * entry in the profile, if it had one.
   */
  services: ResolvedService[];
  /** Only for a declaration of one cluster. */
  cluster?: TargetCluster;
  /** By `namespace/name`, for a fleet whose clusters have templates of their own. */
  servicesByCluster?: ReadonlyMap<string, ResolvedService[]>;
  waiting?: WaitingCluster[];
}

/** Reads a declaration of either API group. Stalls on a mistake that is not confined to one service. */
export function declaredBy(source: AnyDeclaration): Declared {
  return apiOf(source) === K0RDENT
    ? declaredInK0rdent(source as K0rdentDeclaration)
    : declaredInHmc(source as Declaration);
}

/** The enabled services of a declaration, as far as they can be read even if it is otherwise invalid. */
export function servicesListedBy(source: AnyDeclaration): Service[] {
  if (apiOf(source) !== K0RDENT) return servicesOf((source as Declaration).spec);
  const listed = attempt(() => k0rdentServicesOf(source as K0rdentDeclaration));
  return listed instanceof Failure ? [] : listed.services;
}

/** The profile for an object that lists services. It throws a Failure when none may be written. */
export function generateProfile(source: AnyDeclaration, inputs: GenerationInputs): Generation {
  const previous = writableProfileOf(source, inputs.lookup);
  const declared = declaredBy(source);
  const { targets, sites, cluster, waiting, after } = declared.place(inputs, previous);
  const { groups, ...content } = mergeSites(declared, resolveSites(declared, sites, inputs, previous), previous);

  const isUnlisted = groups.some(({ services, releases }) => {
    const listed = new Set(releases.map(({ entry }) => releaseKeyOf(entry)));
    return services.some((service) => !listed.has(releaseKeyOf(service)));
  });
  const pending: Pending[] = [
    // A broken service may have no previous entry to keep, as after a restore. Any release may then belong to it.
    ...(isUnlisted ? (['services'] as const) : []),
    ...(cluster && !cluster.reference ? (['cluster'] as const) : []),
  ];
  const services = declared.services.flatMap((_, index) => worstOf(groups.flatMap((one) => one.services[index] ?? [])));
  const asked = services.some(({ failure }) => failure?.progressing) ? withControlsOf(previous, source) : source;
  const profile = clusterProfileFor({ ...declared, source: asked }, { ...content, targets, after, pending });
  const misdirected = targets.clusterSelector && targetFailureOf(profile);
  if (misdirected) throw misdirected;

  const byCluster = groups.flatMap((group) => {
    const own = wanted(group.services);
    return group.clusters.map((one) => [keyOf(one), own] as const);
  });
  return {
    profile,
    services: wanted(services),
    cluster,
    ...(waiting && { waiting, servicesByCluster: new Map(byCluster) }),
  };
}

function worstOf(alike: readonly ResolvedService[]): ResolvedService[] {
  const failed = alike.filter(({ failure }) => failure);
  const worst = failed.find(({ failure }) => !failure?.progressing) ?? failed[0] ?? alike.find(({ goal }) => goal);
  return worst ? [worst] : alike.slice(0, 1);
}

function wanted(services: readonly ResolvedService[]): ResolvedService[] {
  return services.filter(({ uninstall, failure }) => !uninstall || failure);
}

/**
 * Keeps the stored profile's `retry --now` token. A new token is meant for the edit that came with it, so it is passed
 * on only once that edit's services have resolved.
 */
function withControlsOf(previous: ClusterProfile | undefined, source: AnyDeclaration): AnyDeclaration {
  const { [CONTROLS.retryNow]: _token, ...annotations } = source.metadata.annotations ?? {};
  const token = previous?.metadata.annotations?.[CONTROLS.retryNow];
  if (token !== undefined) annotations[CONTROLS.retryNow] = token;
  return { ...source, metadata: { ...source.metadata, annotations } };
}

function writableProfileOf(source: AnyDeclaration, lookup: Lookup): ClusterProfile | undefined {
  const profile = lookup(ClusterProfile, { name: profileNameFor(source) });
  if (profile && !isGeneratedFrom(profile, source)) {
    throw wait('NameTaken', `${titleOf(profile)} exists and was not generated from this object. Delete or rename it.`);
  }
  if (profile?.metadata.deletionTimestamp) {
    throw progressing(`${titleOf(profile)} is being deleted, and will be generated again once it is gone`);
  }
  return profile;
}
