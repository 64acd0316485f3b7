import {
  CapiCluster,
  ClusterProfile,
  ClusterSummary,
  defineKeyController,
  HelmChart,
  Profile,
  SveltosCluster,
  trigger,
} from '@beachhead/core';
import type { Controller, KubeObject, Pass } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterNameOf,
  clusterOfSummary,
  isCurrent,
  isGone,
  kindOfCluster,
  SUMMARIES_BY_CLUSTER,
  windowStateOf,
  type Cluster,
} from '@beachhead/profiles';
import type { WindowState } from '@beachhead/profiles';
import { withFixedStatuses } from '../driver.ts';
import type { HistoryRecorder } from '../history/history-recorder.ts';
import { observationsOf } from '../history/observations.ts';
import { clusterSamples } from '../metrics/cluster-samples.ts';
import { clusterNameOfKey } from '../object-keys.ts';
import { CACHE_LAG, type ShardAssignment } from '../shards/shard-assignment.ts';
import { cleanUpCluster, settleOrphans } from '../summaries/summary-cleanup.ts';
import { announcerFor, recordPlans, reportPlans, undoLateStarts } from '../summaries/summary-writer.ts';
import { reportOnly, type ClusterDrivers, type DrivenCluster } from './cluster-drivers.ts';
import { identify } from './cluster-identity.ts';
import type { ClusterPlanner } from './cluster-planner.ts';
import { reportCluster } from './cluster-status.ts';

export interface ClusterParts {
  assignment: ShardAssignment;
  drivers: ClusterDrivers;
  planner: ClusterPlanner;
  history: HistoryRecorder;
}

/** The requeue delay after a transient failure to read from the hub, such as a Secret. */
const RETRY_DELAY = 5000;
/** Requeue delays are capped, because a timer does not follow changes to the clock. */
const LONGEST_SLEEP = 3_600_000;

/** Decides what each cluster should run, hands that to its driver and reports. It never waits for the cluster. */
export function clusterController(parts: ClusterParts): Controller {
  const { assignment, drivers, planner, history } = parts;
  const ownKey = (cluster: KubeObject): string[] => [clusterKeyOf(clusterNameOf(cluster))];

  return defineKeyController({
    name: 'cluster',
    triggers: [
      trigger(SveltosCluster, ownKey),
      trigger(CapiCluster, ownKey),
      trigger(ClusterSummary, (summary) => [clusterKeyOf(clusterOfSummary(summary))]),
    ],
    reads: [ClusterProfile, Profile, HelmChart],
    groupOf: (key) => clusterNameOfKey(key).namespace,
    backoff: { first: 250, longest: 30_000 },
    // Every shard caches the whole fleet, so the coordinator exports metrics for all shards, including dead ones.
    measure: (cache) => (assignment.coordinates ? clusterSamples(cache) : []),

    async reconcile(key, pass) {
      const { hub, wake } = pass;
      const { cluster, driven, again } = await acquire(key, pass, parts);
      if (!driven) return again;
      const { driver } = driven;
      const summaries = hub.find(SUMMARIES_BY_CLUSTER, key);

      const unusable = await drivers.connect(hub, driven, cluster, summaries);
      const { reachability } = driver;
      const identified = identify(hub, cluster, summaries, reachability?.reachable ? reachability.identity : undefined);
      const window = windowStateOf(cluster, Date.now());
      const availability = await reportCluster(hub, cluster, driven, summaries, { unusable, window, ...identified });

      const { clusterUid } = identified.identity;
      const planned = await planner.plan(key, { hub, wake, cluster, driver, clusterUid, window }, summaries);
      const { profiles } = planned.plan;

      // Releases are recorded before they are installed. The pass starts over if a profile has changed meanwhile.
      const recorded = await recordPlans(hub, cluster, profiles);
      if (!assignment.coordinates && (await undoLateStarts(hub, recorded))) return CACHE_LAG;
      if (!profiles.every(({ profile }) => isCurrent(hub, profile))) return 0;

      const announce = announcerFor(hub, cluster, recorded);
      drivers.announceWith(key, (release, event) => {
        announce(release, event);
        if (history.notice(key, release, event)) wake();
      });
      // In push mode, steps wait until the cluster is identified, since another registration may be the same cluster.
      if (driven.mode !== 'Push' || clusterUid || reachability?.reachable) planner.handOver(key, planned, driver, wake);

      // The history is written first, from the same statuses, since a summary drops a release once it is removed.
      const statuses = withFixedStatuses(driver);
      const observations = observationsOf(recorded, statuses, availability.failure !== undefined);
      const historyDue =
        driven.mode === 'ReportOnly' ? history.forget(key) : await history.record(key, cluster, observations);
      await reportPlans(hub, recorded, statuses, availability);
      await settleOrphans(hub, summaries, profiles);

      const retryDue = planned.retry || unusable?.remedy === 'retry' ? RETRY_DELAY : undefined;
      return soonestOf([window && untilItOpensOrCloses(window), historyDue, retryDue]);
    },
  });
}

type Assignment =
  | { cluster: Cluster; driven: DrivenCluster | undefined; again?: undefined }
  | { cluster?: undefined; driven?: undefined; again?: number };

/** The cluster and its driver, if this deployer owns it. If not, work on it stops, and a deleted one is cleaned up. */
async function acquire(key: string, pass: Pass, parts: ClusterParts): Promise<Assignment> {
  const { assignment, drivers, planner, history } = parts;
  const { hub, wake } = pass;
  const name = clusterNameOfKey(key);
  const cluster = hub.get(kindOfCluster(name), name);
  const finish = cluster !== undefined && !isGone(cluster);
  let wasDriven = false;
  const role = await assignment.roleFor(key, cluster, pass, () => (wasDriven = drivers.retire(key, wake, { finish })));

  if (cluster && role.to === 'Reconcile') return { cluster, driven: drivers.drive(key, cluster, wake) };
  if (cluster && role.to === 'ReportOnly') return { cluster, driven: reportOnly(role.failure) };

  // A change that is finishing still needs its chart.
  if (wasDriven && finish) return {};
  planner.forget(key);
  history.forget(key);
  if (role.to === 'Cleanup') await cleanUpCluster(hub, cluster, hub.find(SUMMARIES_BY_CLUSTER, key), wasDriven);
  return { again: role.to === 'Ignore' ? role.again : undefined };
}

function untilItOpensOrCloses({ opens, closes }: WindowState): number {
  return Math.max(Math.min(opens - Date.now(), closes - Date.now(), LONGEST_SLEEP), 1);
}

function soonestOf(delays: (number | undefined)[]): number | undefined {
  const due = delays.filter((delay) => delay !== undefined);
  return due.length > 0 ? Math.min(...due) : undefined;
}
