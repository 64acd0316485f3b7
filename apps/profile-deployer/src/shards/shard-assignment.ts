import { ClusterSummary, isApiError, isOwnedBy, Lease, Profile, wait } from '@beachhead/core';
import type { Failure, Hub, KubeObject, Pass } from '@beachhead/core';
import {
  isGone,
  kindOfCluster,
  SHARD_UNSERVED,
  SUMMARIES_BY_CLUSTER,
  type AnyProfile,
  type Cluster,
  type ClusterName,
} from '@beachhead/profiles';
import { clusterNameOfKey } from '../object-keys.ts';
import { SUMMARY_FINALIZER } from '../summaries/summary-object.ts';
import { claimIn, leaseFor, nextMove, type Move, type ShardClaim } from './claim.ts';
import { claimNameOf, isShardName, SHARD_LABEL, shardOf } from './shard-names.ts';
import type { ShardWatch } from './shard-watch.ts';

/** What this deployer is to do about one cluster. */
export type Role =
  | { to: 'Reconcile' }
  /** The cluster's shard has no deployer. Report that on the hub, and leave the cluster alone. */
  | { to: 'ReportOnly'; failure: Failure }
  /** The cluster is gone. Clean up its summaries, whose finalizers block other deletions. */
  | { to: 'Cleanup' }
  | { to: 'Ignore'; again?: number };

interface ClaimContext extends Pass {
  key: string;
  cluster: Cluster | undefined;
  stored: Lease | undefined;
}

/** Hands clusters from shard to shard, so that at most one acts on each. */
export class ShardAssignment {
  readonly #shards: ShardWatch;

  constructor(shards: ShardWatch) {
    this.#shards = shards;
  }

  /** Whether this deployer writes what belongs to no shard. */
  get coordinates(): boolean {
    return this.#shards.coordinates;
  }

  /**
   * `standDown` stops this process's work on the cluster. If some is left, it returns true and requeues the key later.
   */
  async roleFor(key: string, cluster: Cluster | undefined, pass: Pass, standDown: () => boolean): Promise<Role> {
    const shards = this.#shards;
    if (!shards.listen(key, pass.wake)) return { to: 'Ignore' };
    const stored = shards.leases.store.get(this.#nameOf(key));
    const facts = { ...pass, key, cluster, stored };
    const claim = claimIn(stored, shards.election.id);
    const wish = cluster && !isGone(cluster) && pass.hub.selects(cluster) ? this.#desiredRoleFor(cluster) : undefined;
    const { holder } = claim;
    const holderIdle = holder !== undefined && holder !== shards.own && shards.isIdle(holder);
    const move = nextMove(claim, { me: shards.own, wanted: wish !== undefined, holderIdle });

    const busy = (wish?.to !== 'Reconcile' || holder !== shards.own) && standDown();
    const written = move === 'Keep' || move === 'Pass' || busy || (await this.#make(move, claim, facts));
    if (!written) return { to: 'Ignore', again: CACHE_LAG };
    if (wish && !busy && ['Keep', 'Refuse', 'Take'].includes(move)) {
      if (move === 'Keep' && shards.own === shards.election.id) await this.#drop(facts);
      return wish;
    }
    if (cluster && !isGone(cluster)) return { to: 'Ignore' };

    const ours = holder === shards.own || (shards.coordinates && (!holder || shards.hasLapsed(holder)));
    if (!cluster && ours && !busy && move === 'Pass' && stored && (await isCurrent(facts))) await this.#drop(facts);
    // Keep listening while summaries remain: they fall to this shard if the holder or the coordinator dies.
    if (!cluster && !stored && (ours || pass.hub.find(SUMMARIES_BY_CLUSTER, key).length === 0)) shards.forget(key);
    return { to: ours ? 'Cleanup' : 'Ignore' };
  }

  #desiredRoleFor(cluster: Cluster): Role | undefined {
    const shards = this.#shards;
    const owner = shards.leaseOf(shardOf(cluster));
    if (owner === shards.own) return shards.sidelined ? undefined : { to: 'Reconcile' };
    if (!shards.coordinates || !shards.hasLapsed(owner)) return undefined;
    return { to: 'ReportOnly', failure: unservedFailureOf(shardOf(cluster)) };
  }

  /** Writes a move to the claim. False if anything that the move was decided from turns out to be stale. */
  async #make(move: Move, { holder }: ShardClaim, facts: ClaimContext): Promise<boolean> {
    const { own } = this.#shards;
    const { hub, log, key, stored } = facts;
    if (move !== 'Yield' && !(await isCurrent(facts))) return false;
    if (move === 'Take') {
      if (holder && !(await this.#shards.confirmIdle(holder))) return false;
      if (!(await hasAllSummaries(hub, clusterNameOfKey(key)))) return false;
    }
    const claim = move === 'Ask' ? { holder, successor: own } : move === 'Yield' ? {} : { holder: own };
    const lease = leaseFor(this.#nameOf(key), key, claim, stored);
    try {
      this.#shards.leases.absorb(await (stored ? hub.client.replace(Lease, lease) : hub.client.create(Lease, lease)));
    } catch (error) {
      if (isApiError(error, 409) || (stored && isApiError(error, 404))) return false;
      throw error;
    }
    log.info('Changed the claim on a cluster', { move, from: holder });
    return true;
  }

  async #drop({ hub, stored }: ClaimContext): Promise<void> {
    if (stored) await hub.client.delete(Lease, stored.metadata, { uid: stored.metadata.uid });
  }

  #nameOf(key: string): { namespace: string; name: string } {
    const { id, namespace } = this.#shards.election;
    return { namespace, name: claimNameOf(id, key) };
  }
}

// Checks the cached shard label against the API server, or shards with different caches would trade the claim.
async function isCurrent({ hub, key, cluster }: ClaimContext): Promise<boolean> {
  const name = clusterNameOfKey(key);
  const kind = kindOfCluster(name);
  const live = await hub.client.get({ ...kind, apiVersion: cluster?.apiVersion ?? kind.apiVersion }, name);
  return live && cluster ? shardOf(live) === shardOf(cluster) : live === cluster;
}

function unservedFailureOf(shard: string | undefined): Failure {
  if (shard === undefined) {
    const fix = `Run a profile-deployer with --leader-elect and no --shard, or give the cluster the label ${SHARD_LABEL}.`;
    return wait(SHARD_UNSERVED, `it is in no shard, and no deployer serves such clusters. ${fix}`);
  }
  const fix = isShardName(shard)
    ? `Run a profile-deployer with --shard=${shard}, or change the cluster's label ${SHARD_LABEL}.`
    : `A shard's name has only lower-case letters, digits and "-". Change the cluster's label ${SHARD_LABEL}.`;
  return wait(SHARD_UNSERVED, `its shard "${shard}" has no deployer. ${fix}`);
}

/** Milliseconds for a cache to catch up with another shard's write. */
export const CACHE_LAG = 200;

/** Whether the cache shows all that the last holder of a cluster wrote, above all its record of what it installed. */
async function hasAllSummaries(hub: Hub, { namespace, name }: ClusterName): Promise<boolean> {
  const live = await liveSummaries(hub, namespace, 'cluster-name', name);
  return live.every((summary) => versionOf(hub.get(ClusterSummary, summary.metadata)) >= versionOf(summary));
}

/**
 * Whether another shard has just started on a profile whose finalizer is about to be removed. That shard writes its
 * summary and then calls `undoLateStarts`, so at least one of the two sees the other.
 */
export async function hasOpenSummary(hub: Hub, profile: AnyProfile): Promise<boolean> {
  const { namespace, name } = profile.metadata;
  const label = profile.kind === Profile.kind ? 'profile-name' : 'cluster-profile-name';
  const live = await liveSummaries(hub, namespace, label, name);
  return live.some(
    (summary) => isOwnedBy(summary, profile) && summary.metadata.finalizers?.includes(SUMMARY_FINALIZER),
  );
}

// A long name is shortened in the label, so for one the selector has no value, and lists more than is needed.
function liveSummaries(hub: Hub, namespace: string | undefined, label: string, name: string): Promise<KubeObject[]> {
  const labelSelector = `projectsveltos.io/${label}${name.length <= 63 ? `=${name}` : ''}`;
  return hub.client.list(ClusterSummary, { namespace, labelSelector, metadataOnly: true });
}

function versionOf(object: KubeObject | undefined): bigint {
  return BigInt(object?.metadata.resourceVersion ?? 0);
}
