import { CapiCluster, ClusterProfile, Failure, Profile, SveltosCluster, titleOf } from '@beachhead/core';
import {
  clusterKeyOf,
  clusterNameOf,
  decideRollout,
  declarationOf,
  rolloutPolicyOf,
  stagesOf,
} from '@beachhead/profiles';
import type { AnyProfile, RolloutCluster, RolloutRecord, RolloutState, RolloutTarget } from '@beachhead/profiles';
import { Memo, type Snapshot } from '../hub/snapshot.ts';
import { byName } from '../text/phrases.ts';
import type { FleetCluster } from './clusters.ts';

export interface RolloutReport extends RolloutState {
  /** The title of the object that the user wrote. */
  declaration: string;
  /** When the soak that is under way ends, unless a cluster degrades first. */
  soakEnds?: string;
  stages: StageReport[];
}

export interface StageReport {
  name: string;
  state: 'Passed' | 'Current' | 'Upcoming';
  /** Milliseconds. */
  soak: number;
  /** The stage begins only when a person approves it. */
  approval: boolean;
  clusters: StageMember[];
}

export interface StageMember {
  /** `NAMESPACE/NAME`. */
  cluster: string;
  /** `Exempt` is paused, is held by its site, or can have none of the releases. */
  state: 'Done' | 'Changing' | 'Waiting' | 'Failed' | 'Away' | 'Exempt';
  /** What failed. */
  message?: string;
}

const reports = new Memo<RolloutReport | undefined>();

/** The rollout of each profile that has a policy, with the phase that the deployer recorded. */
export function rolloutsOf(snapshot: Snapshot, clusters: readonly FleetCluster[], now: number): RolloutReport[] {
  const targets = targetsByProfile(snapshot, clusters);
  return [...snapshot.list(ClusterProfile), ...snapshot.list(Profile)]
    .flatMap((profile) => {
      const own = targets.get(titleOf(profile)) ?? [];
      const inputs = own.flatMap(({ cluster, summary }) => [cluster, summary]);
      return reports.of(profile, inputs, () => reportOn(profile, own, now)) ?? [];
    })
    .sort((a, b) => byName(a.declaration, b.declaration));
}

function reportOn(profile: AnyProfile, targets: RolloutTarget[], now: number): RolloutReport | undefined {
  const policy = rolloutPolicyOf(profile);
  const idle = targets.length === 0 || profile.metadata.deletionTimestamp || profile.spec?.syncMode === 'DryRun';
  if (!policy || policy instanceof Failure || idle) return undefined;
  const { last, members, again } = decideRollout(profile, policy, targets, now);
  const { phase, stage, message, ticket } = last;
  const stages = stagesOf(policy, members).filter(
    ({ name, members }, index, all) => members.length > 0 || index < all.length - 1 || name === stage,
  );
  const named = stages.findIndex(({ name }) => name === stage);
  const current = phase === 'Complete' ? Infinity : Math.max(named, 0);
  return {
    declaration: titleOf(declarationOf(profile)),
    ...{ phase, stage, message, ticket },
    soakEnds: phase === 'Soaking' && again ? new Date(now + again).toISOString() : undefined,
    stages: stages.map(({ name, soak, approval, members }, index) => ({
      name,
      state: index < current ? 'Passed' : index === current ? 'Current' : 'Upcoming',
      soak,
      approval,
      clusters: members.map((member) => memberOf(member, last)),
    })),
  };
}

function memberOf({ key, title, state, message, releases }: RolloutCluster, record: RolloutRecord): StageMember {
  if (state === 'Failed' || state === 'Broken') return { cluster: title, state: 'Failed', message };
  if (state !== 'Away' && (record.culprit === key || record.failed?.includes(key))) {
    const [sickness] = [...(releases?.values() ?? [])].flatMap((release) => release.sickness?.message ?? []);
    return { cluster: title, state: 'Failed', message: sickness };
  }
  if (state !== 'Unknown' && state !== 'Waiting') return { cluster: title, state };
  return { cluster: title, state: record.updating.includes(key) ? 'Changing' : 'Waiting' };
}

function targetsByProfile(snapshot: Snapshot, clusters: readonly FleetCluster[]): Map<string, RolloutTarget[]> {
  const targets = new Map<string, RolloutTarget[]>();
  for (const one of clusters) {
    const cluster = snapshot.get(SveltosCluster, one) ?? snapshot.get(CapiCluster, one);
    if (!cluster) continue;
    const key = clusterKeyOf(clusterNameOf(cluster));
    for (const [title, summary] of new Map(one.placements.map((placed) => [placed.profileTitle, placed.summary]))) {
      if (!targets.has(title)) targets.set(title, []);
      targets.get(title)?.push({ key, cluster, summary });
    }
  }
  return targets;
}
