import { ClusterProfile, progressing, titleOf, wait } from '@beachhead/core';
import type { ClusterSummary, ServiceTemplateChain } from '@beachhead/core';
import { CONTROLS } from '../controls.ts';
import { targetFailureOf } from '../order/cluster-targets.ts';
import { releaseKeyOf, type Pending } from '../profile-annotations.ts';
import type { Lookup } from './services/chart-source.ts';
import { clusterProfileFor, isFleetWide, isGeneratedFrom, profileNameFor } from './cluster-profile-for.ts';
import type { Declaration } from './cluster-profile-for.ts';
import { releasesFor, resolveService, type ResolvedService } from './services/releases.ts';
import { servicesOf } from './services/service.ts';
import { targetClusterOf, type TargetCluster } from './target-cluster.ts';
import { currentUsesOf } from './templates/template-use.ts';
import { moveFailureOf, upgradesFrom } from './templates/upgrade-paths.ts';

/** What a profile is generated from, besides its declaration. */
interface Surroundings {
  systemNamespace: string;
  /** It is asked for the stored profile too. */
  lookup: Lookup;
  /** Those of other namespaces than the templates' are ignored. */
  chains: readonly ServiceTemplateChain[];
  /** Those of the stored profile. Without them, no upgrade is newly seen to have ended. */
  summaries?: readonly ClusterSummary[];
}

export interface Generation {
  profile: ClusterProfile;
  /** Every enabled service. One with a failure has the entry in the profile that it had before, if any. */
  services: ResolvedService[];
  /** Only for a ManagedCluster. */
  cluster?: TargetCluster;
}

/** The profile for a ManagedCluster or MultiClusterService. It throws a Failure when none may be written. */
export function generateProfile(source: Declaration, surroundings: Surroundings): Generation {
  const { systemNamespace, lookup, summaries = [] } = surroundings;
  const fleetWide = isFleetWide(source);
  const namespace = fleetWide ? systemNamespace : (source.metadata.namespace ?? '');
  const chains = surroundings.chains.filter(({ metadata }) => metadata.namespace === namespace);
  const previous = writableProfileOf(source, lookup);
  const uses = currentUsesOf(previous, summaries);

  const services = servicesOf(source.spec).map((service): ResolvedService => {
    const use = uses.get(releaseKeyOf(service));
    const failure = service.failure ?? moveFailureOf(use, service.template, chains);
    const resolved = resolveService({ ...service, failure }, { namespace, systemNamespace, lookup, fleetWide }, use);
    return { ...resolved, availableUpgrades: upgradesFrom(use?.deployed ?? service.template, chains) };
  });
  // A kept entry goes on rolling out, and a move that waits for it must see it arrive.
  const releases = releasesFor(services, previous).map((release) => ({
    ...release,
    use: release.use && { ...release.use, deployed: uses.get(releaseKeyOf(release.entry))?.deployed },
  }));
  const cluster = fleetWide ? undefined : targetClusterOf(source.metadata, previous, lookup, summaries);
  const listed = new Set(releases.map(({ entry }) => releaseKeyOf(entry)));
  const pending: Pending[] = [
    // With no profile to keep entries from, as after a restore, any release may be the one that a broken service meant.
    ...(services.some((service) => !listed.has(releaseKeyOf(service))) ? (['services'] as const) : []),
    ...(cluster && !cluster.reference ? (['cluster'] as const) : []),
  ];
  const asked = services.some(({ failure }) => failure?.progressing) ? withControlsOf(previous, source) : source;
  const profile = clusterProfileFor(asked, cluster?.reference, releases, pending);
  const misdirected = fleetWide ? targetFailureOf(profile) : undefined;
  if (misdirected) throw misdirected;
  return { profile, services, cluster };
}

/** A `retry --now` is meant for the edit that came with it, so it is passed on only once that has been resolved. */
function withControlsOf(previous: ClusterProfile | undefined, source: Declaration): Declaration {
  const { [CONTROLS.retryNow]: _token, ...annotations } = source.metadata.annotations ?? {};
  const token = previous?.metadata.annotations?.[CONTROLS.retryNow];
  if (token !== undefined) annotations[CONTROLS.retryNow] = token;
  return { ...source, metadata: { ...source.metadata, annotations } };
}

function writableProfileOf(source: Declaration, lookup: Lookup): ClusterProfile | undefined {
  const profile = lookup(ClusterProfile, { name: profileNameFor(source) });
  if (profile && !isGeneratedFrom(profile, source)) {
    throw wait('NameTaken', `${titleOf(profile)} exists and was not generated from this object. Delete or rename it.`);
  }
  if (profile?.metadata.deletionTimestamp) {
    throw progressing(`${titleOf(profile)} is being deleted, and will be generated again once it is gone`);
  }
  return profile;
}
