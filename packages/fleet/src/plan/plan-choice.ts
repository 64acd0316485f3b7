import { CapiCluster, keyOf, SveltosCluster, titleOf, type KubeObject } from '@beachhead/core';
import { sourceTitleOf, type AnyProfile, type Cluster } from '@beachhead/profiles';
import type { Snapshot } from '../hub/snapshot.ts';
import { objectsNamed } from '../status/named-objects.ts';
import { chooseSubjects, NothingChosen, type Choice } from '../status/subjects.ts';
import { parseKindName } from '../text/kind-words.ts';

/** The part of a plan that was asked for. */
export interface PlanChoice {
  hasCluster(this: void, cluster: Cluster): boolean;
  hasProfile(this: void, profile: AnyProfile, cluster: Cluster): boolean;
  /** For an object's faults, which belong to no particular cluster. */
  hasObject(this: void, title: string): boolean;
}

/**
 * Chooses as `status` does, on the hub both as it would be and as it is, since a change may add, relabel or delete what
 * is named. A named declaration need not match any cluster: that may be just what the plan has to report.
 */
export function planChoiceOf(hubs: readonly Snapshot[], { names = [], selector, namespace }: Choice): PlanChoice {
  const clustersOf = (choice: Choice): string[] =>
    onAny(hubs, (hub) => chooseSubjects(hub, undefined, choice).clusters.map(keyOf));
  const labelled = selector?.trim() ? new Set(clustersOf({ selector })) : undefined;

  const [clusters, titles] = [new Set<string>(), new Set<string>()];
  for (const name of names) {
    const reference = parseKindName(name);
    const isCluster = hubs.some((hub) => registeredOn(hub).some(({ metadata }) => keyOf(metadata) === name));
    if (!reference || isCluster) {
      for (const key of clustersOf({ names: [name], namespace })) clusters.add(key);
      continue;
    }
    const named = onAny(hubs, (hub) => {
      const { objects, absence } = objectsNamed(reference, hub, namespace);
      if (absence) throw new NothingChosen(absence);
      return objects;
    });
    for (const { kind, object, title } of named) {
      if (kind === SveltosCluster || kind === CapiCluster) clusters.add(keyOf(object.metadata));
      else titles.add(title);
    }
  }
  const isWhole = ({ metadata }: Cluster): boolean => names.length === 0 || clusters.has(keyOf(metadata));
  return {
    hasCluster: (cluster) => (labelled?.has(keyOf(cluster.metadata)) ?? true) && (isWhole(cluster) || titles.size > 0),
    hasProfile: (profile, cluster) =>
      isWhole(cluster) || titles.has(titleOf(profile)) || titles.has(sourceTitleOf(profile) ?? ''),
    // A declaration that yields no profile may have been meant for a chosen cluster, so its fault is kept.
    hasObject: (title) => names.length === 0 || clusters.size > 0 || titles.has(title),
  };
}

function registeredOn(hub: Snapshot): KubeObject[] {
  return [...hub.list(SveltosCluster), ...hub.list(CapiCluster)];
}

/** All that `choose` finds. Throws only if it finds nothing on any hub. */
function onAny<T>(hubs: readonly Snapshot[], choose: (hub: Snapshot) => T[]): T[] {
  const misses: NothingChosen[] = [];
  const found = hubs.flatMap((hub) => {
    try {
      return choose(hub);
    } catch (error) {
      if (!(error instanceof NothingChosen)) throw error;
      misses.push(error);
      return [];
    }
  });
  if (misses[0] && misses.length === hubs.length) throw misses[0];
  return found;
}
