import { Failure, type EventReport, type OrderContext } from '@beachhead/core';
import type { ReleaseStatus, ReleaseStep } from '@beachhead/profiles';
import type { Outage } from '@beachhead/profiles';
import type { Reachability, ReleaseSource } from '@beachhead/releases';

/** By release key. */
export type Sources = ReadonlyMap<string, ReleaseSource>;

/** By key, the releases that have no step only because something is wrong with what they are to become. */
export type Failing = ReadonlyMap<string, { asksForVerification: boolean }>;

/** Carries out one cluster's steps, directly or through its agent. No method waits for anything. */
export interface Driver {
  /** Undefined until there is something to say. */
  readonly reachability: Reachability | undefined;
  /** The reason for which the site's operator holds updates. */
  readonly siteHold?: string;
  follow(steps: readonly ReleaseStep[], sources: Sources, context: OrderContext, failing: Failing): void;
  /** Whether the cluster has been heard of since this question was first asked. If not, the driver tells when it has. */
  isHeardSince?(question: string): boolean;
  /** The answer is about the steps that were last given to `follow`. */
  statusOf(key: string): ReleaseStatus;
}

/** What a summary is written from. */
export type Statuses = Pick<Driver, 'statusOf' | 'isHeardSince'>;

/** Takes what a driver did to a release, by the release's key. */
export type Announcer = (release: string, event: EventReport) => void;

/** Which cluster a registration stands for, by the UID of its `kube-system`. */
export interface Identity {
  clusterUid?: string;
  /** The one before it was rebuilt. */
  formerUid?: string;
}

/** Why a cluster cannot be used, if it cannot, for its summaries to repeat. */
export interface ClusterAvailability {
  failure?: Failure;
  outage?: Outage;
  awaitsControlPlane?: true;
  identity: Identity;
}

/** Gives the same answer about a release each time, so that all that one pass writes agrees. */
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
