import { ClusterSummary, Failure, groupBy, inputDigestOf } from '@beachhead/core';
import { objectLabelsOf } from '@beachhead/core';
import type { CachedObjects, Kind, Sample, StateGauge } from '@beachhead/core';
import {
  declarationOf,
  exampleClusterOf,
  fleetDeclarationSample,
  HELD_BY_SITE,
  intentOf,
  kindOfCluster,
  profileKeyOf,
} from '@beachhead/profiles';
import { pauseOf, rolloutPolicyOf, rolloutRecordOf, stagesOf } from '@beachhead/profiles';
import type { AnyProfile, RolloutRecord } from '@beachhead/profiles';
import { kindOfDeclaration } from '../object-keys.ts';
import { exampleOf, summaryFactsOf, type SummaryFacts } from './summary-facts.ts';

const ROLLOUT: StateGauge = {
  name: 'beachhead_rollout_info',
  help: 'The phase of the rollout of a declaration',
  labels: ['group', 'kind', 'object_namespace', 'name', 'phase', 'stage', 'reason', 'example_cluster'],
};
const PROGRESS: StateGauge = {
  name: 'beachhead_rollout_clusters',
  help: 'Clusters of a rollout, by their progress',
  labels: ['group', 'kind', 'object_namespace', 'name', 'state'],
};

/** A series for each profile that a person wrote, and four for each rollout, under the name of its declaration. */
export function profileSamples(kind: Kind<AnyProfile>, cache: CachedObjects): Sample[] {
  const byProfile = groupBy(cache.list(ClusterSummary).map(summaryFactsOf), ({ profileKey }) => profileKey);
  return cache.list(kind).flatMap((profile) => {
    const declaration = declarationOf(profile);
    const own = declaration === profile ? [fleetDeclarationSample(kind, profile, exampleClusterOf(profile))] : [];
    const record = rolloutPolicyOf(profile) && !profile.metadata.deletionTimestamp && rolloutRecordOf(profile);
    if (!record) return own;

    const labels = objectLabelsOf(kindOfDeclaration(declaration) ?? kind, declaration);
    const summaries =
      byProfile.get(profileKeyOf(profile))?.sort((a, b) => (a.clusterKey < b.clusterKey ? -1 : 1)) ?? [];
    const isUpdated = ({ state, answers }: SummaryFacts): boolean =>
      state === 'Ready' && answers === inputDigestOf(profile);
    const rest = summaries.filter(({ clusterKey }) => !record.updating.includes(clusterKey));
    const behind = rest.filter((summary) => !isUpdated(summary));
    const counts = {
      Updated: rest.length - behind.length,
      Updating: summaries.length - rest.length,
      Pending: behind.length,
    };
    const phase = isPaused(profile, record, summaries, cache)
      ? { phase: 'Paused' }
      : { phase: record.phase, ...causeOf(record, summaries, behind) };
    return [
      ...own,
      { gauge: ROLLOUT, labels: { ...labels, ...phase, stage: record.stage }, value: 1 },
      ...Object.entries(counts).map(([state, value]) => ({ gauge: PROGRESS, labels: { ...labels, state }, value })),
    ];
  });
}

/**
 * Whether a rollout is only paused, which should raise no alert. Its record keeps the old phase through a pause, and
 * says Blocked if all of a stage's clusters are paused or held by their sites.
 */
function isPaused(
  profile: AnyProfile,
  { phase, stage }: RolloutRecord,
  summaries: readonly SummaryFacts[],
  cache: CachedObjects,
): boolean {
  if (intentOf(profile).failure?.reason === 'Paused') return true;
  const policy = rolloutPolicyOf(profile);
  if (phase !== 'Blocked' || !policy || policy instanceof Failure) return false;
  const clusters = summaries.flatMap(({ cluster: name, clusterKey: key, reason }) => {
    const cluster = cache.get(kindOfCluster(name), name);
    if (!cluster) return [];
    return { key, labels: cluster.metadata.labels, excused: pauseOf(cluster) !== undefined || reason === HELD_BY_SITE };
  });
  const { members = [] } = stagesOf(policy, clusters).find(({ name }) => name === stage) ?? {};
  return members.length > 0 && members.every(({ excused }) => excused);
}

/** Why a rollout has stopped, and a cluster on which `beachhead why` shows that. */
function causeOf(
  { phase, culprit }: RolloutRecord,
  summaries: readonly SummaryFacts[],
  behind: readonly SummaryFacts[],
): Sample['labels'] {
  if (phase === 'Progressing' || phase === 'Soaking' || phase === 'Complete') return {};
  const blamed = summaries.find(({ clusterKey }) => clusterKey === culprit);
  const problems = blamed?.releases.flatMap((release) => release.problems ?? []) ?? [];
  const reason =
    blamed?.outage ??
    problems.find(({ Failed }) => Failed)?.Failed ??
    problems.find(({ Degraded }) => Degraded)?.Degraded ??
    (phase === 'Blocked' ? 'NoProof' : phase);
  const undone = behind.find((summary) => summary.reason === 'RolledBack');
  return { reason, example_cluster: exampleOf(blamed ?? undone ?? behind[0] ?? summaries[0]) };
}
