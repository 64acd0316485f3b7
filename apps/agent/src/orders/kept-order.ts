import { isRecord } from '@beachhead/core';
import type { ClusterOrder, OrderedRelease } from '@beachhead/profiles';
import { gunzipSync, gzipSync } from 'node:zlib';

/** The part of an order that survives a restart: enough to repair drift and recognize unchanged releases. No values. */
export interface KeptOrder {
  /** The identity of the cluster that the order was for. */
  cluster: string;
  releases: KeptRelease[];
}

type KeptRelease = Pick<OrderedRelease, 'releaseNamespace' | 'releaseName' | 'owner' | 'digest' | 'drift' | 'closed'>;

const PACKED_LIMIT = 256 * 1024;
const UNPACKED_LIMIT = 32 * 1024 * 1024;

export function keptOrderOf(cluster: string, order: { releases: readonly KeptRelease[] }): KeptOrder {
  const releases = order.releases.map(({ releaseNamespace, releaseName, owner, digest, drift, closed }) => {
    return { releaseNamespace, releaseName, owner, digest, drift: closed ? undefined : drift };
  });
  return { cluster, releases };
}

/** The order to follow until the hub answers. It may be stale, so it only repairs drift: a dry run writes no record. */
export function driftOnlyOrderOf({ releases }: KeptOrder): ClusterOrder {
  const blank = { chart: { repositoryURL: '', name: '', version: '' }, values: {}, options: {}, once: false };
  return {
    releases: releases
      .filter(({ drift }) => drift)
      .map((release) => ({ ...release, ...blank, rivals: [], hold: 'waiting for the hub', dryRun: true })),
    removals: [],
  };
}

/** Undefined if it is too large to keep. */
export function packOrder(kept: KeptOrder): Buffer | undefined {
  const text = Buffer.from(JSON.stringify(kept));
  const packed = text.length <= UNPACKED_LIMIT ? gzipSync(text) : undefined;
  return packed && packed.length <= PACKED_LIMIT ? packed : undefined;
}

/** Undefined if it is damaged. */
export function unpackOrder(packed: Buffer): KeptOrder | undefined {
  try {
    const kept: unknown = JSON.parse(gunzipSync(packed, { maxOutputLength: UNPACKED_LIMIT }).toString());
    return isKeptOrder(kept) ? kept : undefined;
  } catch {
    return undefined;
  }
}

function isKeptOrder(kept: unknown): kept is KeptOrder {
  if (!isRecord(kept) || typeof kept.cluster !== 'string') return false;
  return Array.isArray(kept.releases) && kept.releases.every(isKeptRelease);
}

function isKeptRelease(release: unknown): boolean {
  if (!isRecord(release)) return false;
  const { releaseNamespace, releaseName, owner, digest, drift } = release;
  if (![releaseNamespace, releaseName, owner, digest].every((text) => typeof text === 'string')) return false;
  return drift === undefined || (isRecord(drift) && Array.isArray(drift.exclusions));
}
