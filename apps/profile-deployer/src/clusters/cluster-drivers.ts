import { hubNamespaceOf, identityOf } from '@beachhead/agents';
import { asFailure, type ClusterSummary, type Failure, type Hub, type Logger } from '@beachhead/core';
import {
  controlPlaneWaitOf,
  deniesControlPlane,
  isSveltosCluster,
  refusalOfCluster,
  type Cluster,
} from '@beachhead/profiles';
import { kubeconfigOf, ReleaseDriver, type ReleaseDriverOptions, type ReleaseRuntime } from '@beachhead/releases';
import type { Announcer, Driver } from '../driver.ts';
import { PullDriver, type PullParts } from '../pull/pull-driver.ts';

type ModeAndDriver =
  | { mode: 'Push'; driver: ReleaseDriver }
  | { mode: 'Pull'; driver: PullDriver }
  | { mode: 'ReportOnly'; driver: Driver };

/** The driver that is in charge of a cluster. `lastSeen` survives changes of the cluster's kubeconfig and mode. */
export type DrivenCluster = ModeAndDriver & { lastSeen?: string };

export interface DriverParts {
  runtime: ReleaseRuntime;
  pull: PullParts;
  log: Logger;
  allowUnsafeKubeconfigs: boolean;
  /** Throws once another deployer may have taken over, as when this process resumes after being frozen. */
  beforeWrite(this: void): void;
  onRepair(this: void): void;
}

interface Entry {
  uid: string | undefined;
  current?: ModeAndDriver;
  /** Kept after a move back to push mode, to report an agent that reconnects before it has seen the withdrawal. */
  pull?: PullDriver;
  identity?: string;
  lastSeen?: string;
  announce?: Announcer;
  /** Set while the push-mode driver drains, before the agent takes over. */
  yielding?: boolean;
  retiring: boolean;
}

/**
 * One driver for each cluster, so that the hub and an agent never act at once. A cluster that is created again under
 * its old name, or rebuilt, starts afresh.
 */
export class ClusterDrivers {
  readonly #parts: DriverParts;
  readonly #entries = new Map<string, Entry>();

  constructor(parts: DriverParts) {
    this.#parts = parts;
  }

  /** Undefined while the previous driver is still stopping, since both may reach the same API server. */
  drive(key: string, cluster: Cluster, wake: () => void): DrivenCluster | undefined {
    if (isSveltosCluster(cluster) && !this.#parts.pull.watch.isFilled(key, wake)) return undefined;
    const { uid } = cluster.metadata;
    const entry = this.#entries.get(key) ?? { uid, retiring: false };
    this.#entries.set(key, entry);
    if (entry.uid !== uid) this.retire(key, wake);
    if (entry.retiring || entry.yielding) return undefined;

    const listeners: Pick<ReleaseDriverOptions, 'onChange' | 'onEvent'> = {
      onEvent: (release, event) => {
        if (event.reason === 'DriftRepaired') this.#parts.onRepair();
        entry.announce?.(release, event);
      },
      onChange: () => {
        this.#observe(key, entry, wake);
        wake();
      },
    };
    const pullMode = isSveltosCluster(cluster) && cluster.spec?.pullMode === true;
    if (pullMode || (!entry.current && this.#mayHaveOrder(cluster))) {
      entry.pull ??= new PullDriver(identityOf(cluster), this.#parts.pull, listeners);
    }
    if (entry.pull) entry.pull.withdrawing = !pullMode;
    const pulling = pullMode || !entry.pull?.handedBack ? entry.pull : undefined;
    const pushing = pushDriverOf(entry);
    if (pulling && pushing) return this.#yield(entry, pushing, wake);

    const current: ModeAndDriver = pulling
      ? { mode: 'Pull', driver: pulling }
      : {
          mode: 'Push',
          driver: pushing ?? this.#newPushDriver(key, { ...listeners, namespace: cluster.metadata.namespace }),
        };
    entry.current = current;
    this.#observe(key, entry, wake);
    return entry.retiring ? undefined : { ...current, lastSeen: entry.lastSeen };
  }

  /** Gives a push-mode driver the cluster's current kubeconfig. Returns why the cluster cannot even be probed. */
  async connect(
    hub: Hub,
    { mode, driver, lastSeen }: DrivenCluster,
    cluster: Cluster,
    summaries: readonly ClusterSummary[],
  ): Promise<Failure | undefined> {
    const refusal = refusalOfCluster(cluster);
    if (mode !== 'Push') return refusal;
    try {
      if (refusal) throw refusal;
      // Cluster API writes the kubeconfig before the server is up, so wait for that, unless the cluster has answered.
      const early = !isSveltosCluster(cluster) && !lastSeen && deniesControlPlane(cluster);
      const provisioning = early && controlPlaneWaitOf(cluster, summaries);
      if (provisioning) throw provisioning;
      const options = { allowUnsafe: this.#parts.allowUnsafeKubeconfigs, summaries };
      driver.connect(await kubeconfigOf(hub, cluster, options));
      return undefined;
    } catch (error) {
      driver.connect(undefined);
      return asFailure(error);
    }
  }

  /** Says where the events of a cluster's driver go from now on. */
  announceWith(key: string, announce: Announcer): void {
    const entry = this.#entries.get(key);
    if (entry) entry.announce = announce;
  }

  /**
   * Stops a cluster's driver in the background, and then calls `wake`. Returns whether there was one. With `finish`,
   * changes in progress run to their end, so that the next owner finds no half-applied revision.
   */
  retire(key: string, wake: () => void, { finish } = { finish: false }): boolean {
    const known = this.#entries.get(key);
    if (!known) return false;
    const pushing = pushDriverOf(known);
    if (known.retiring) {
      if (!finish) void pushing?.stop({ drain: false });
      return true;
    }
    known.retiring = true;
    const stopped = (): Promise<unknown> => stop(known, { drain: false });
    void (finish && pushing ? pushing.finish().then(stopped) : stopped()).then(() => {
      this.#entries.delete(key);
      wake();
    });
    return true;
  }

  async stopAll(how: { drain: boolean }): Promise<void> {
    await Promise.all([...this.#entries.values()].map((entry) => stop(entry, how)));
  }

  #newPushDriver(key: string, own: Pick<ReleaseDriverOptions, 'namespace' | 'onChange' | 'onEvent'>): ReleaseDriver {
    const { runtime, log, beforeWrite } = this.#parts;
    const { pool, resyncPeriod } = runtime;
    return new ReleaseDriver({ pool, resyncPeriod, beforeWrite, log: log.child({ cluster: key }), ...own });
  }

  // If orders cannot be listed, an agent's report time in the status is the only sign that an order may exist.
  #mayHaveOrder(cluster: Cluster): boolean {
    if (!isSveltosCluster(cluster)) return false;
    const { watch } = this.#parts.pull;
    if (watch.forbidden.length > 0 && cluster.status?.agentLastReportTime) return true;
    return watch.orderIn(hubNamespaceOf(identityOf(cluster))) !== undefined;
  }

  #yield(entry: Entry, pushing: ReleaseDriver, wake: () => void): undefined {
    entry.yielding = true;
    void pushing.stop({ drain: true }).then(() => {
      entry.current = undefined;
      entry.yielding = false;
      wake();
    });
  }

  #observe(key: string, entry: Entry, wake: () => void): void {
    const reachability = entry.current?.driver.reachability;
    entry.lastSeen = reachability?.lastSeen ?? entry.lastSeen;
    if (entry.retiring || !reachability?.reachable || !reachability.identity) return;
    entry.identity ??= reachability.identity;
    if (entry.identity === reachability.identity) return;
    // The driver's state, including its failures and watches, is about the old cluster, so the driver is replaced.
    this.#parts.log.info('A cluster was rebuilt', { cluster: key });
    this.retire(key, wake);
  }
}

/** A driver that does nothing and reports `failure` as an outage, which statuses show and rollouts skip. */
export function reportOnly(failure: Failure): DrivenCluster {
  const driver: Driver = {
    reachability: { reachable: false, failure, failures: 0 },
    follow: () => undefined,
    statusOf: () => ({ phase: 'Unchecked' }),
  };
  return { mode: 'ReportOnly', driver };
}

function pushDriverOf({ current }: Entry): ReleaseDriver | undefined {
  return current?.mode === 'Push' ? current.driver : undefined;
}

function stop(entry: Entry, how: { drain: boolean }): Promise<unknown> {
  return Promise.all([pushDriverOf(entry)?.stop(how), entry.pull?.stop()]);
}
