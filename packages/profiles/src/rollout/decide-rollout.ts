import { keyOf, type ClusterSummary, type KubeObject } from '@beachhead/core';
import { windowStateOf } from '../clusters/maintenance-window.ts';
import { commandFor, CONTROLS } from '../profile/controls.ts';
import type { AnyProfile } from '../profile/profile-spec.ts';
import type { RolloutPolicy } from '../profile/rollout-policy.ts';
import { nextWave } from './next-wave.ts';
import { recordToResume, type RolloutRecord } from './rollout-record.ts';
import { rolloutStatusOf } from './rollout-status.ts';
import type { RolloutCluster } from './wave.ts';

/** A cluster that a profile targets, with its summary of that profile. */
export interface RolloutTarget {
  key: string;
  cluster: KubeObject;
  summary: ClusterSummary | undefined;
}

interface Decision {
  /** The record that the decision started from. It is a new one if a rollout or a round begins now. */
  last: RolloutRecord;
  members: RolloutCluster[];
  record: RolloutRecord;
  /** Milliseconds until a soak ends. */
  again?: number;
}

/** The next state of a profile's rollout, from what the hub has on record. */
export function decideRollout(
  profile: AnyProfile,
  policy: RolloutPolicy,
  targets: readonly RolloutTarget[],
  now: number,
): Decision {
  const membersIn = ({ id, round = id }: RolloutRecord): RolloutCluster[] =>
    targets.map(({ key, cluster, summary }) => {
      const status = rolloutStatusOf(profile, id, summary, round);
      const opens = status.closed ? windowStateOf(cluster, now)?.opens : undefined;
      return { key, title: keyOf(cluster.metadata), labels: cluster.metadata.labels, opens, ...status };
    });
  let last = recordToResume(profile, now, { outdated: false });
  let members = membersIn(last);
  if (members.some(({ outdated }) => outdated)) {
    last = recordToResume(profile, now, { outdated: true });
    members = membersIn(last);
  }
  const approval = profile.metadata.annotations?.[CONTROLS.promote]?.trim();
  const wave = nextWave(policy, last, members, now, { approval, commandTo: (verb) => commandFor(verb, profile) });
  return { last, members, ...wave };
}
