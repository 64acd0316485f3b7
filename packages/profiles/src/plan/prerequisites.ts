import { keyOf, progressing, titleOf, wait, type Failure, type KubeObject } from '@beachhead/core';
import { cycleFailureOf } from '../intent/entry-requirements.ts';
import { cycleThrough, reachableFrom } from '../intent/graph.ts';
import { targetsCluster } from '../profile/cluster-targets.ts';
import { declarationOf } from '../profile/controls.ts';
import { confinementOf, isPending, predecessorsOf } from '../profile/profile-annotations.ts';
import { isDryRun, specOf, type AnyProfile } from '../profile/profile-spec.ts';
import { wantsCluster, type Candidate } from './ownership.ts';

type ProfileName = Pick<AnyProfile, 'kind' | 'metadata'>;
type FindProfile = (name: ProfileName) => AnyProfile | undefined;

/** The profiles that one profile depends on, on one cluster, and what is wrong with those dependencies. */
export interface Prerequisites {
  /** Direct and transitive dependencies. */
  profiles: AnyProfile[];
  cycle?: Failure;
  /** Set if one of them will not be deployed here. */
  absence?: Failure;
}

/** The profiles that reach a cluster because those that target it depend on them, directly or not. */
export function prerequisitesOf(
  targeting: readonly AnyProfile[],
  cluster: KubeObject,
  find: FindProfile,
): AnyProfile[] {
  const { namespace } = cluster.metadata;
  const reached = new Map(targeting.map((profile) => [idOf(profile), profile]));
  for (const profile of reached.values()) {
    if (profile.metadata.deletionTimestamp || isDryRun(profile)) continue;
    for (const needed of neededBy(profile, find)) {
      if (!reached.has(idOf(needed)) && (confinementOf(needed) ?? namespace) === namespace)
        reached.set(idOf(needed), needed);
    }
  }
  return [...reached.values()].filter((profile) => !targeting.includes(profile));
}

/** Those of `profiles` that target a cluster, and then their prerequisites. */
export function profilesReaching(cluster: KubeObject, profiles: Iterable<AnyProfile>, find: FindProfile): AnyProfile[] {
  const targeting = [...new Set(profiles)].filter((profile) => targetsCluster(profile, cluster));
  return [...targeting, ...prerequisitesOf(targeting, cluster, find)];
}

export function prerequisitesAmong(candidates: readonly Candidate[]): Map<AnyProfile, Prerequisites> {
  const byId = new Map(candidates.map((candidate) => [idOf(candidate.profile), candidate]));
  const predecessors = (profile: AnyProfile): AnyProfile[] =>
    namesIn(profile, predecessorsOf(profile))
      .flatMap((name) => byId.get(idOf(name)) ?? [])
      .flatMap((one) => (one.targeted && mayDependOn(profile, one.profile) ? one.profile : []));
  const edges = (profile: AnyProfile): AnyProfile[] => [
    ...neededBy(profile, (name) => byId.get(idOf(name))?.profile),
    ...predecessors(profile),
  ];
  const absentFor = (profile: AnyProfile): ProfileName[] =>
    namesIn(profile).filter((name) => {
      const found = byId.get(idOf(name));
      return !found || !wantsCluster(found) || !mayDependOn(profile, found.profile);
    });
  return new Map(
    candidates.map((candidate) => {
      const { profile } = candidate;
      const profiles = reachableFrom(profile, edges).filter((other) => other !== profile);
      const cycle = wantsCluster(candidate)
        ? cycleThrough(profile, edges)?.map(({ metadata }) => metadata.name)
        : undefined;
      const [absent] = [profile, ...profiles].flatMap(absentFor);
      const incomplete = predecessors(profile).find((one) => isPending(one, 'services'));
      const absence = absent ? absenceOf(absent) : incomplete && awaitingServicesOf(incomplete);
      return [profile, { profiles, cycle: cycle && cycleFailureOf(cycle), absence }];
    }),
  );
}

function neededBy(profile: AnyProfile, find: FindProfile): AnyProfile[] {
  return namesIn(profile)
    .flatMap((name) => find(name) ?? [])
    .filter((needed) => mayDependOn(profile, needed));
}

function namesIn(profile: AnyProfile, names = specOf(profile).dependsOn ?? []): ProfileName[] {
  const { kind, metadata } = profile;
  return names.map((name) => ({ kind, metadata: { name, namespace: metadata.namespace } }));
}

// Otherwise a tenant could draw any profile onto its clusters, or keep that profile from being deleted.
function mayDependOn(profile: AnyProfile, needed: AnyProfile): boolean {
  return [undefined, confinementOf(needed)].includes(confinementOf(profile));
}

function idOf({ kind, metadata }: ProfileName): string {
  return `${kind}/${keyOf(metadata)}`;
}

function absenceOf(name: ProfileName): Failure {
  return wait(
    'DependencyNotFound',
    `it depends on ${titleOf(name)}, which does not exist, is being deleted or is confined to another namespace. ` +
      'Create that profile, or correct spec.dependsOn.',
  );
}

function awaitingServicesOf(profile: AnyProfile): Failure {
  return progressing(`it depends on ${titleOf(declarationOf(profile))}, whose services have not all resolved`);
}
