import { Lease, type ObjectName } from '@beachhead/core';

const CLUSTER = 'sharding.beachhead.dev/cluster';
const SUCCESSOR = 'sharding.beachhead.dev/successor';

/** Which shard may act on one cluster, and which has asked to be next. It is kept in a Lease that is never renewed. */
export interface ShardClaim {
  /** Missing once the holder has released the claim. */
  holder?: string;
  successor?: string;
}

export interface ClaimInputs {
  me: string;
  /** Whether this shard should have the cluster. */
  wanted: boolean;
  /** Whether the holder's own Lease is released or has lapsed. */
  holderIdle: boolean;
}

/**
 * What this shard does about a claim.
 *
 * - `Keep`: this shard holds it. `Pass`: there is nothing for this shard to do or write.
 * - `Ask`: name this shard as the successor. That comes before any `Take` from a holder, even a dead one, because a
 *   process of that shard may start at any moment, and must find the request.
 * - `Refuse`: the cluster is assigned to this shard again, so remove the successor's request before acting.
 * - `Yield`: release the claim, once all of this shard's work on the cluster has ended.
 */
export type Move = 'Keep' | 'Pass' | 'Ask' | 'Take' | 'Refuse' | 'Yield';

export function nextMove({ holder, successor }: ShardClaim, { me, wanted, holderIdle }: ClaimInputs): Move {
  if (holder === me && successor) return wanted ? 'Refuse' : 'Yield';
  if (!wanted) return 'Pass';
  if (holder === me) return 'Keep';
  if (!holder) return 'Take';
  if (successor !== me) return 'Ask';
  return holderIdle ? 'Take' : 'Pass';
}

/** A cluster with no claim is the default shard's, so that a fleet without shards needs none. */
export function claimIn(lease: Lease | undefined, defaultShard: string): ShardClaim {
  if (!lease) return { holder: defaultShard };
  return { holder: lease.spec.holderIdentity || undefined, successor: lease.metadata.annotations?.[SUCCESSOR] };
}

export function claimedKeyOf({ metadata }: Lease): string | undefined {
  return metadata.annotations?.[CLUSTER];
}

/** It keeps the version of `stored`, so that of two shards which decide at once only one can write. */
export function leaseFor(name: ObjectName, clusterKey: string, claim: ShardClaim, stored: Lease | undefined): Lease {
  const annotations = { [CLUSTER]: clusterKey, ...(claim.successor && { [SUCCESSOR]: claim.successor }) };
  return {
    apiVersion: Lease.apiVersion,
    kind: Lease.kind,
    metadata: { ...name, ...stored?.metadata, annotations },
    spec: { holderIdentity: claim.holder },
  };
}
