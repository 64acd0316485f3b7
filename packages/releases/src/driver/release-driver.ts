import type { Logger } from '@beachhead/core';
import { holdOn, releaseKeyOf, type Hold, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import type { ReleaseEvent } from '../actions/context.ts';
import type { ReleaseSource } from '../charts/release-source.ts';
import type { HelmPool } from '../helm/helm-pool.ts';
import { RecordWatch } from '../record/record-watch.ts';
import { ClusterLink, type Reachability } from './cluster-link.ts';
import { ReleaseWorker, type ClusterContext } from './release-worker.ts';

export interface ReleaseDriverOptions {
  pool: HelmPool;
  log: Logger;
  /** Milliseconds after which a release's records are read again, though nothing was seen to change [10 minutes]. */
  resyncPeriod?: number;
  /** Asked just before each removal begins. An answer says why the steps may be out of date, and puts the removal off. */
  doubtOrder?(this: void, signal: AbortSignal): Promise<string | undefined>;
  /** Called before each write to the cluster is sent. It throws if this process may no longer act. */
  beforeWrite?(this: void): void;
  /** Called whenever `reachability` or a release's status may have changed; up to 5 s later while releases change. */
  onChange(this: void): void;
  onEvent?(this: void, releaseKey: string, event: ReleaseEvent): void;
}

const RESYNC_PERIOD = 600_000;
/** For how long changes are gathered: so much for each release that is at work, up to a limit. */
const GATHERING = { each: 1000, longest: 5000 };

/** Carries out steps on one cluster, in the background. No method but `finish` and `stop` waits for anything. */
export class ReleaseDriver {
  readonly #options: ReleaseDriverOptions;
  readonly #context: ClusterContext;
  readonly #workers = new Map<string, ReleaseWorker>();
  #steps: readonly ReleaseStep[] = [];
  #link?: ClusterLink;
  #records?: RecordWatch;
  #siteHold?: Hold;
  #gathering?: NodeJS.Timeout;
  #stopped = false;

  constructor(options: ReleaseDriverOptions) {
    const { pool, log, resyncPeriod = RESYNC_PERIOD, doubtOrder, onEvent } = (this.#options = options);
    this.#context = {
      ...{ pool, log, resyncPeriod, doubtOrder, helm: pool.forCluster() },
      holdOn: (step) => this.#holdOn(step),
      siteHold: () => this.#siteHold,
      onEvent: (step, event) => onEvent?.(releaseKeyOf(step), event),
      onChange: () => {
        this.#advance();
        this.#tellSoon();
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
    this.#records?.cover([]);
    this.#link?.close();
    this.#link = this.#records = undefined;
    if (kubeconfig === undefined) return;
    const onProbe = (): void => {
      this.#requeueAll();
      this.#tell();
    };
    this.#link = new ClusterLink(kubeconfig, onProbe, this.#options.beforeWrite);
    this.#records = new RecordWatch(this.#link.client, (key, change) => this.#workers.get(key)?.notice(change));
  }

  /** Replaces the steps. `sources` holds one for each that deploys, by release key. */
  follow(steps: readonly ReleaseStep[], sources: ReadonlyMap<string, ReleaseSource>): void {
    if (this.#stopped) return;
    this.#steps = steps;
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

  /** Call it after `follow`: the answer is about the current step. */
  statusOf(key: string): ReleaseStatus {
    const worker = this.#workers.get(key);
    if (!worker || worker.dismissed) return { phase: 'Unchecked', seen: worker?.status.seen };
    const { status } = worker;
    if (status.phase !== 'Waiting' || status.hold?.reason === 'Unconfirmed') return status;
    return { ...status, hold: this.#holdOn(worker.step) };
  }

  /** Starts nothing more, and resolves when each change has come to its end. `stop` can still hurry them. */
  async finish(): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#workers.values()].map((worker) => worker.dismiss('all')));
  }

  /** Ends all work. With `drain`, changes get a few seconds to finish. The next driver goes on with any that did not. */
  async stop({ drain }: { drain: boolean }): Promise<void> {
    this.#stopped = true;
    await Promise.all([...this.#workers.values()].map((worker) => worker.dismiss(drain ? 'some' : 'none')));
    this.connect(undefined);
  }

  #holdOn(step: ReleaseStep): Hold | undefined {
    return (
      this.#siteHold ??
      holdOn(step, this.#steps, (key) => {
        const worker = this.#workers.get(key);
        const status = worker?.status;
        return { done: status?.phase === 'Done', prepared: worker?.prepared === true, holder: status?.seen?.owner };
      })
    );
  }

  #requeueAll(): void {
    for (const worker of this.#workers.values()) worker.requeue();
    this.#advance();
  }

  /** Starts each reconcile that is due, or that a hold no longer keeps waiting. */
  #advance(): void {
    const link = this.#link?.reachability?.reachable && !this.#stopped ? this.#link : undefined;
    // An outage ends no watch: one that resumes is told what it missed.
    if (link)
      this.#records?.cover(this.#steps.flatMap((step) => (step.action === 'Remove' ? [] : step.releaseNamespace)));
    for (const [key, worker] of this.#workers) {
      if (worker.dismissed && worker.activity === 'idle') this.#workers.delete(key);
      if (worker.isHeld && !this.#holdOn(worker.step)) worker.requeue();
      if (link) worker.startIfDue(link);
    }
  }

  // Each notice costs a write to the hub, and a pass of every controller above. So while more changes are sure to
  // follow they go out together, and the more work is outstanding, the longer they are gathered.
  #tellSoon(): void {
    const busy = [...this.#workers.values()].filter(({ activity }) => activity === 'busy').length;
    if (busy === 0) this.#tell();
    else this.#gathering ??= setTimeout(() => this.#tell(), Math.min(busy * GATHERING.each, GATHERING.longest));
  }

  #tell(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    this.#options.onChange();
  }
}
