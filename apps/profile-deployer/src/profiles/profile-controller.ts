import {
  CapiCluster,
  ClusterSummary,
  defineKeyController,
  keyOf,
  nameOfKey,
  sameJson,
  STATE_ANNOTATION,
  SveltosCluster,
  trigger,
} from '@beachhead/core';
import type { Controller, Hub, Kind, KubeObject, ReadOptions } from '@beachhead/core';
import {
  clusterNameOf,
  clusterOfSummary,
  detailsIn,
  isGone,
  isInterim,
  kindOfCluster,
  namedClustersOf,
  profileKeyOf,
  selectorOf,
  SUMMARIES_BY_PROFILE,
  targetsCluster,
} from '@beachhead/profiles';
import type { AnyProfile } from '@beachhead/profiles';
import { profileSamples } from '../metrics/profile-samples.ts';
import { profileFinalizerOf } from '../object-keys.ts';
import { hasOpenSummary } from '../shards/shard-assignment.ts';
import type { ShardWatch } from '../shards/shard-watch.ts';
import { SUMMARY_FINALIZER } from '../summaries/summary-object.ts';
import { profileStatusOf, removalFailureOf } from './roll-up.ts';
import { recordWave, withRollout } from './rollout-outcome.ts';

/** The requeue delay after a conflict, for the cache to catch up with the other writer. */
const CONFLICT_DELAY = 100;

const TARGETING_CHANGES: ReadOptions<KubeObject> = {
  wakeOn: (before, after) =>
    isGone(before) !== isGone(after) || !sameJson(before.metadata.labels, after.metadata.labels),
};

/**
 * Writes the status of ClusterProfiles or Profiles, runs their rollouts, and keeps a finalizer on each until its
 * releases are removed.
 *
 * `--watch-label-selector` picks clusters, whose profiles need not have those labels, so this is a key controller.
 * Among shards, only the coordinator runs it. What it writes depends only on the hub's objects, so deployers with
 * different selectors agree on a profile that they share.
 */
export function profileController(kind: Kind<AnyProfile>, shards: ShardWatch): Controller {
  const finalizer = profileFinalizerOf(kind);
  return defineKeyController({
    name: kind.kind.toLowerCase(),
    triggers: [trigger(kind, ({ metadata }) => [keyOf(metadata)])],
    reads: [ClusterSummary, SveltosCluster, CapiCluster],
    debounce: 500,
    groupOf: (key) => nameOfKey(key).namespace ?? key,
    measure: (cache) => (shards.coordinates ? profileSamples(kind, cache) : []),
    async reconcile(key, { hub, wake }) {
      // A status write requeues nothing, or two deployers that see different namespaces would fight forever.
      const profile = hub.get(kind, nameOfKey(key), { wakeOn: () => false });
      const listener = `${kind.kind} ${key}`;
      if (!profile) shards.forget(listener);
      if (!profile || !shards.listen(listener, wake) || !shards.coordinates) return undefined;
      const summaries = hub.find(SUMMARIES_BY_PROFILE, profileKeyOf(profile));
      const { deletionTimestamp, finalizers, annotations } = profile.metadata;
      if (deletionTimestamp) {
        const open = summaries.filter(({ metadata }) => metadata.finalizers?.includes(SUMMARY_FINALIZER));
        if (open.length === 0 && shards.sharded && (await hasOpenSummary(hub, profile))) return CONFLICT_DELAY;
        if (open.length === 0) await hub.removeFinalizer(kind, profile, finalizer);
        else if (finalizers?.includes(finalizer)) await hub.report(kind, profile, { failure: removalFailureOf(open) });
        return undefined;
      }
      const clusters = clustersOf(hub, profile, summaries);
      if (!annotations?.[STATE_ANNOTATION] && ![profile, ...clusters].some((one) => hub.selects(one))) return undefined;
      await hub.addFinalizer(kind, profile, finalizer);
      const rolledUp = profileStatusOf(profile, clusters.map(clusterNameOf), summaries);
      const outcome = withRollout(profile, rolledUp, { clusters, summaries, now: Date.now() });
      if (outcome.details) return (await recordWave(hub, kind, profile, outcome)) ? outcome.again : CONFLICT_DELAY;
      await hub.report(kind, profile, { ...outcome, interim: isInterim(outcome.failure) });
      return undefined;
    },
  });
}

function clustersOf(hub: Hub, profile: AnyProfile, summaries: readonly ClusterSummary[]): KubeObject[] {
  const asPrerequisite = summaries.filter((summary) => detailsIn(summary).prerequisite).map(clusterOfSummary);
  const named = [...namedClustersOf(profile), ...asPrerequisite].flatMap(
    (name) => hub.get(kindOfCluster(name), name, TARGETING_CHANGES) ?? [],
  );
  const selected = (selectorOf(profile) ? [SveltosCluster, CapiCluster] : [])
    .flatMap((kind: Kind) => hub.list(kind, TARGETING_CHANGES))
    .filter((cluster) => targetsCluster(profile, cluster));
  return [...new Set([...named, ...selected])].filter((cluster) => !isGone(cluster));
}
