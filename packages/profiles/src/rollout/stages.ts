import { matchesSelector, parseDuration } from '@beachhead/core';
import { LAST_STAGE, type RolloutPolicy, type RolloutStage } from '../profile/rollout-policy.ts';

/** Every slot and every failure is recorded on the profile, so this bounds the record's size. */
const MOST_SLOTS = 100;

export interface Stage<Member> {
  name: string;
  /** In the order of their keys. */
  members: Member[];
  /** How many clusters may be changing at once. */
  slots: number;
  /** Milliseconds. */
  soak: number;
  /** How many of its clusters may fail. */
  maxFailures: number;
  /** Whether later stages may change only the releases that this stage has proved. */
  required: boolean;
  approval: boolean;
}

/** A policy's stages, and a last one for the clusters that none of them selects. */
export function stagesOf<Member extends { key: string; labels?: Record<string, string> }>(
  policy: RolloutPolicy,
  clusters: readonly Member[],
): Stage<Member>[] {
  const rest: RolloutStage = { name: LAST_STAGE };
  const stages = [...(policy.stages ?? []), rest].map((stage) => ({ ...stage, members: [] as Member[] }));
  for (const cluster of clusters.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
    stages.find(({ clusterSelector = {} }) => matchesSelector(clusterSelector, cluster.labels))?.members.push(cluster);
  }
  return stages.map(({ name, members, maxUpdate, soak, maxFailures = policy.maxFailures, optional, approval }) => {
    const slots = maxUpdate === undefined ? share(policy.maxUpdate, clusters.length) : share(maxUpdate, members.length);
    return {
      name,
      members,
      slots: Math.ceil(slots) || MOST_SLOTS,
      soak: parseDuration(soak ?? policy.soak ?? '0') ?? 0,
      maxFailures: Math.floor(share(maxFailures, members.length)),
      required: !optional,
      approval: approval === true,
    };
  });
}

function share(limit: number | string = 0, clusters: number): number {
  const amount = Number.parseInt(String(limit));
  return Math.min(String(limit).endsWith('%') ? (amount * clusters) / 100 : amount, MOST_SLOTS);
}
