import { Failure, type EventReport, type OrderContext } from '@beachhead/core';
import type { ReleaseStatus, ReleaseStep } from '@beachhead/profiles';
import type { Outage } from '@beachhead/profiles';
import type { Reachability, ReleaseSource } from '@beachhead/releases';

/** By release key. */
export type Sources = ReadonlyMap<string, ReleaseSource>;

/** By key, the releases that have no step only because their desired state has a fault, such as unreadable values. */
export type Failing = ReadonlyMap<string, { asksForVerification: boolean }>;

/** Carries out one cluster's steps, directly or through its agent. No method waits for anything. */
export interface Driver {
  /** Undefined until the cluster has been probed, or its agent has reported. */
  readonly reachability: Reachability | undefined;
  /** The reason for which the site's operator holds updates. */
  readonly siteHold?: string;
  follow(steps: readonly ReleaseStep[], sources: Sources, context: OrderContext, failing: Failing): void;
  /**
   * Whether the cluster has shown a sign of life since this was first called with `question`, the timestamp of a
   * rollout's health check. If not, the driver calls `onChange` when it does.
   */
  isHeardSince?(question: string): boolean;
  /** The status is for the steps that were last given to `follow`. */
  statusOf(key: string): ReleaseStatus;
}

/** What a summary is written from. */
export type Statuses = Pick<Driver, 'statusOf' | 'isHeardSince'>;

/** Receives an event about what a driver did to a release, with the release's key. */
export type Announcer = (release: string, event: EventReport) => void;

/** Which cluster a registration stands for, by the UID of its `kube-system`. */
export interface Identity {
  clusterUid?: string;
  /** The UID that the cluster had before it was rebuilt. */
  formerUid?: string;
}

/** Why a cluster cannot be used, if it cannot, for its summaries to repeat. */
export interface ClusterAvailability {
  failure?: Failure;
  outage?: Outage;
  awaitsControlPlane?: true;
  identity: Identity;
}

/** Caches each release's status on first read, so that everything that one pass writes is consistent. */
export function withFixedStatuses(driver: Driver): Statuses {
  const statuses = new Map<string, ReleaseStatus>();
  return {
    isHeardSince: driver.isHeardSince?.bind(driver),
    statusOf(key) {
      const status = statuses.get(key) ?? driver.statusOf(key);
      statuses.set(key, status);
      return status;
    },
  };
}
