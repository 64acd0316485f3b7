import type { Logger, OrderContext } from '@beachhead/core';
import {
  holdOn,
  releaseKeyOf,
  type DeployStep,
  type Hold,
  type ReleaseStatus,
  type ReleaseStep,
  type StepFacts,
} from '@beachhead/profiles';
import type { ReleaseEvent } from '../actions/context.ts';
import type { Neighbours } from '../actions/neighbours.ts';
import type { HelmPool } from '../helm/helm-pool.ts';
import { RecordWatch } from '../record/record-watch.ts';
import type { ReleaseSource } from '../release-source.ts';
import { ChangeNotices } from './change-notices.ts';
import { ClusterLink, type Reachability } from './cluster-link.ts';
import { Pacing } from './pacing.ts';
import type { ClusterContext } from './reconcile-context.ts';
import { ReleaseObserver } from './release-observer.ts';
import { ReleaseWorker } from './release-worker.ts';

export interface ReleaseDriverOptions {
  pool: HelmPool;
  log: Logger;
  /** The cluster's namespace on the hub. Clusters of one namespace share renders; left out, it shares none. */
  namespace?: string;
  /** Milliseconds after which a release's records are read again, though nothing was seen to change [10 minutes]. */
  resyncPeriod?: number;
  /** Called just before each removal. If it returns a reason why the steps may be out of date, the removal is held. */
  doubtOrder?(this: void, signal: AbortSignal): Promise<string | undefined>;
  /** Called before each write to the cluster is sent. It throws if this process may no longer act. */
  beforeWrite?(this: void): void;
  /** Called whenever `reachability` or a release's status may have changed; up to 15 s later while releases change. */
  onChange(this: void): void;
  onEvent?(this: void, releaseKey: string, event: ReleaseEvent): void;
}

const RESYNC_PERIOD = 600_000;

/** Carries out steps on one cluster, in the background. No method but `finish` and `stop` waits for anything. */
export class ReleaseDriver {
  readonly #options: ReleaseDriverOptions;
  readonly #context: ClusterContext;
  readonly #notices = new ChangeNotices(() => this.#options.onChange());
  readonly #workers = new Map<string, ReleaseWorker>();
  readonly #observers = new Map<string, ReleaseObserver>();
  /** Each is called after every change, until it returns true. */
  readonly #waiters = new Set<() => boolean>();
  #steps: readonly ReleaseStep[] = [];
  #order: OrderContext = {};
  #link?: ClusterLink;
  #records?: RecordWatch;
  #siteHold?: Hold;
  #stopped = false;

  constructor(options: ReleaseDriverOptions) {
    const { pool, log, resyncPeriod = RESYNC_PERIOD, doubtOrder, onEvent } = (this.#options = options);
    this.#context = {
      ...{ pool, log, resyncPeriod, doubtOrder, helm: pool.forCluster(), sharedIn: options.namespace },
      link: () => this.#usableLink,
      enqueue: Pacing.of(pool).reconciles.forCluster(),
      holdOn: (step) => this.#holdOn(step),
      siteHold: () => this.#siteHold,
      origin: () => ({ hub: this.#order.hub, registration: this.#order.registration }),
      isLeaving: (key) => this.#workers.get(key)?.step.action === 'Remove' && !this.#factsOf(key).done,
      neighboursOf: (key) => this.#neighboursOf(key),
      siblingsOf: (step) => this.#awaitSiblings(step),
      hasSiblingUnderWay: (step) => this.#siblingsOf(step).some(isUnderWay),
      onEvent: (step, event) => onEvent?.(releaseKeyOf(step), event),
      onChange: () => {
        this.#advance();
        this.#scheduleNotice();
      },
    };
  }

  get reachability(): Reachability | undefined {
    return this.#link?.reachability;
  }

  /** The kubeconfig is trusted: restrict one that comes from a Secret. Without one, no reconcile starts. */
  connect(kubeconfig: string | undefined): void {
    if (kubeconfig === this.#link?.kubeconfig) return;
    for (const worker of this.#workers.values()) worker.disconnect();
    for (const observer of this.#observers.values()) observer.stop();
    this.#records?.cover([]);
    this.#link?.close();
    this.#link = this.#records = undefined;
    if (kubeconfig === undefined) return;
    const onProbe = (): void => {
      this.#requeueAll();
      this.#notices.now();
    };
    this.#link = new ClusterLink(kubeconfig, Pacing.of(this.#options.pool), onProbe, this.#options.beforeWrite);
    this.#records = new RecordWatch(this.#link.client, (key, change) => {
      this.#workers.get(key)?.notice(change);
      this.#observers.get(key)?.notice(change);
    });
  }

  /** Replaces the steps. `sources` holds one for each that deploys, by release key. */
  follow(steps: readonly ReleaseStep[], sources: ReadonlyMap<string, ReleaseSource>, context: OrderContext = {}): void {
    if (this.#stopped) return;
    [this.#steps, this.#order] = [steps, context];
    const observed = new Set(context.observed?.map(releaseKeyOf));
    for (const [key, observer] of this.#observers)
      if (!observed.has(key) && this.#observers.delete(key)) observer.stop();
    const byKey = new Map(steps.map((step) => [releaseKeyOf(step), step]));
    // To stop a change halfway would leave the release worse than to finish it.
    for (const [key, worker] of this.#workers) if (!byKey.has(key)) void worker.dismiss('all');
    for (const [key, step] of byKey) {
      const worker = this.#workers.get(key) ?? new ReleaseWorker(step, this.#context);
      this.#workers.set(key, worker);
      worker.assign(step, sources.get(key));
    }
    this.#advance();
  }

  /** While there is a reason, no change begins, not even a rollback. Drift is still repaired. */
  freeze(reason: string | undefined): void {
    const thawed = this.#siteHold !== undefined && reason === undefined;
    this.#siteHold = reason === undefined ? undefined : { reason: 'Site', message: reason };
    if (thawed) this.#requeueAll();
  }

  /**
   * Call it after `follow`: the answer is about the current step. A release that is only observed is `Done` once it has
   * been read.
   */
  statusOf(key: string): ReleaseStatus {
    const worker = this.#workers.get(key);
    const observer = this.#observers.get(key);
    if (observer) return observer.status;
    if (!worker || worker.dismissed) return { phase: 'Unchecked', seen: worker?.status.seen };
    const { status } = worker;
    if (status.phase !== 'Waiting' || status.hold?.reason === 'Unconfirmed') return status;
    return { ...status, hold: this.#holdOn(worker.step) };
  }

  /** Starts nothing more, and resolves when each change has come to its end. `stop` can still cut them short. */
  async finish(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#workers.values()].map((worker) => worker.dismiss('all')));
  }

  /** Ends all work. With `drain`, changes get a few seconds to finish. The next driver resumes any that did not. */
  async stop({ drain }: { drain: boolean }): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#workers.values()].map((worker) => worker.dismiss(drain ? 'some' : 'none')));
    this.connect(undefined);
  }

  #holdOn(step: ReleaseStep): Hold | undefined {
    return this.#siteHold ?? holdOn(step, this.#steps, (key) => this.#factsOf(key));
  }

  #factsOf(key: string): StepFacts {
    const worker = this.#workers.get(key);
    const { phase, seen, hold, failure } = worker?.status ?? {};
    const goesOn = worker?.step.action === 'Deploy' && worker.step.objects?.continueOnConflict;
    return {
      yielded: goesOn && failure?.reason === 'Conflict',
      done: phase === 'Done',
      prepared: worker?.prepared === true,
      holder: seen?.owner,
      registration: seen?.registration,
      absent: seen !== undefined && seen.revision === undefined,
      queued: hold?.reason === 'Dependency',
      blockedBy: worker?.blockedBy,
    };
  }

  #neighboursOf(key: string): Omit<Neighbours, 'own'> {
    return {
      others: () =>
        [...this.#workers].flatMap(([other, worker]) =>
          other === key || worker.dismissed || worker.step.dryRun ? [] : worker.asNeighbour,
        ),
      isObserved: (other) => this.#observers.has(other) || this.#workers.has(other),
      wake: (other) => {
        this.#workers.get(other)?.requeue();
        this.#advance();
      },
    };
  }

  /** The other releases that a step's shared checks are about. */
  #siblingsOf(step: ReleaseStep): ReleaseWorker[] {
    if (!sharesChecks(step)) return [];
    return [...this.#workers.values()].filter(
      ({ step: other, dismissed }) =>
        !dismissed &&
        sharesChecks(other) &&
        other.owner === step.owner &&
        other.objects?.feature === step.objects?.feature &&
        releaseKeyOf(other) !== releaseKeyOf(step),
    );
  }

  #awaitSiblings(step: ReleaseStep): Promise<'deployed' | 'under way'> {
    return new Promise((resolve) => {
      this.#waiters.add(() => {
        const phases = this.#siblingsOf(step).map(({ atChecks, status }) => (atChecks ? 'Done' : status.phase));
        if (phases.includes('Unchecked')) return false;
        resolve(phases.every((phase) => phase === 'Done') ? 'deployed' : 'under way');
        return true;
      });
      this.#advance();
    });
  }

  #requeueAll(): void {
    for (const worker of this.#workers.values()) worker.requeue();
    this.#advance();
  }

  get #usableLink(): ClusterLink | undefined {
    const [{ reachability }, { clusterUid }] = [this, this.#order];
    const meant = reachability?.reachable && (!clusterUid || (reachability.identity ?? clusterUid) === clusterUid);
    return meant && !this.#stopped ? this.#link : undefined;
  }

  /** Queues each reconcile that is due, or that a hold no longer keeps waiting. */
  #advance(): void {
    const [link, { observed = [] }] = [this.#usableLink, this.#order];
    // Watches stay open during an outage: on reconnecting they receive the changes that they missed.
    if (link) {
      const kept = [...this.#steps.filter(({ action }) => action !== 'Remove'), ...observed];
      this.#records?.cover(kept.map(({ releaseNamespace }) => releaseNamespace));
      for (const release of observed) this.#observerOf(releaseKeyOf(release)).observe(release, link);
    }
    for (const waiter of this.#waiters) if (waiter()) this.#waiters.delete(waiter);
    for (const [key, worker] of this.#workers) {
      if (worker.dismissed && worker.isIdle) this.#workers.delete(key);
      if (worker.isHeld && !this.#holdOn(worker.step)) worker.requeue();
      if (link) worker.queueIfDue();
      if (link && worker.isIdle && sharesChecks(worker.step)) queueMicrotask(() => worker.guard());
    }
  }

  #observerOf(key: string): ReleaseObserver {
    const observer = this.#observers.get(key) ?? new ReleaseObserver(() => this.#scheduleNotice());
    this.#observers.set(key, observer);
    return observer;
  }

  #scheduleNotice(): void {
    const workers = [...this.#workers.values()];
    this.#notices.soon({
      busy: workers.filter(({ changesSoon }) => changesSoon).length,
      waiting: workers.some(({ isIdle }) => !isIdle),
      failing: workers.some(({ hasFailure }) => hasFailure),
    });
  }
}

function sharesChecks(step: ReleaseStep): step is DeployStep {
  return step.action === 'Deploy' && step.checks?.shared !== undefined;
}

function isUnderWay({ status: { phase, hold, seen } }: ReleaseWorker): boolean {
  if (phase === 'Waiting') return hold?.reason === 'Dependency' || seen?.revision === undefined;
  return phase === 'Working' || phase === 'Failed';
}
