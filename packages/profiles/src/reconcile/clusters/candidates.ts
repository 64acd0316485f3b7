import { ClusterProfile, defineIndex, inputDigestOf, Profile } from '@beachhead/core';
import type { ClusterSummary, ReadOptions } from '@beachhead/core';
import { clusterKeyOf, clusterNameOf, isNamedFor, kindOfProfile, profileKeyOf } from '../../clusters/object-keys.ts';
import type { Cluster } from '../../clusters/target-cluster.ts';
import type { Candidate } from '../../plan/ownership.ts';
import { profilesReaching } from '../../plan/prerequisites.ts';
import { namedClustersOf, selectorOf } from '../../profile/cluster-targets.ts';
import { confinementOf } from '../../profile/profile-annotations.ts';
import type { AnyProfile } from '../../profile/profile-spec.ts';
import { profileOwning, releasesInStatusOf } from '../../summary/release-report.ts';
import type { ReadingHub } from '../writing-pass.ts';

const ANY_NAMESPACE = '*';

const PROFILES_BY_REACH = [ClusterProfile, Profile].map((kind) =>
  defineIndex(kind, (profile) => [
    ...namedClustersOf(profile).map(clusterKeyOf),
    ...(selectorOf(profile) ? [confinementOf(profile) ?? ANY_NAMESPACE] : []),
  ]),
);

// Otherwise every roll-up of a profile's status would wake all of its clusters.
const INPUT_CHANGES: ReadOptions<AnyProfile> = { wakeOn: (before, after) => !sameInput(before, after) };

/**
 * The profiles that target a cluster, their prerequisites, and those with a summary for it. Having a summary does not
 * make a profile count as targeting the cluster.
 */
export function candidatesFor(hub: ReadingHub, cluster: Cluster, summaries: readonly ClusterSummary[]): Candidate[] {
  const name = clusterNameOf(cluster);
  const candidates = new Map<string, Candidate>();
  const nearby = PROFILES_BY_REACH.flatMap((index) =>
    [clusterKeyOf(name), name.namespace, ANY_NAMESPACE].flatMap((reach) => hub.find(index, reach, INPUT_CHANGES)),
  );
  for (const profile of profilesReaching(cluster, nearby, (needed) => findProfile(hub, needed))) {
    candidates.set(profileKeyOf(profile), { profile, targeted: true, recorded: [] });
  }
  for (const summary of summaries) {
    const owner = profileOwning(summary);
    // A restore from a backup may strip owner references.
    const profile = owner
      ? findProfile(hub, owner)
      : [...candidates.values()].find((one) => isNamedFor(summary, one.profile))?.profile;
    if (!profile) continue;
    const known = candidates.get(profileKeyOf(profile));
    if (known?.summary) continue;
    candidates.set(profileKeyOf(profile), {
      profile,
      targeted: known !== undefined,
      summary,
      recorded: releasesInStatusOf(summary),
    });
  }
  return [...candidates.values()].map((one) => ({ ...one, labels: cluster.metadata.labels, cluster: name }));
}

/** Whether a profile's inputs are unchanged since it was read. */
export function isCurrent(hub: ReadingHub, profile: AnyProfile): boolean {
  const current = findProfile(hub, profile);
  return current !== undefined && sameInput(profile, current);
}

export function findProfile(
  hub: ReadingHub,
  name: Pick<AnyProfile, 'kind' | 'metadata'> | undefined,
): AnyProfile | undefined {
  return name && hub.get(kindOfProfile(name), name.metadata, INPUT_CHANGES);
}

function sameInput(a: AnyProfile, b: AnyProfile): boolean {
  if (a === b) return true;
  const sameLife = a.metadata.uid === b.metadata.uid && a.metadata.deletionTimestamp === b.metadata.deletionTimestamp;
  return sameLife && inputDigestOf(a) === inputDigestOf(b);
}
