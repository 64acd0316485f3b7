import { backoffDelay, type Failure } from '@beachhead/core';
import { goalOfStep, releaseKeyOf, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import { setMaxListeners } from 'node:events';
import { Held } from '../actions/context.ts';
import type { Neighbour } from '../actions/neighbours.ts';
import { reconcileRelease } from '../actions/reconcile.ts';
import { outdates, type RecordChange } from '../record/record-watch.ts';
import type { ReleaseSource } from '../release-source.ts';
import type { ClusterLink } from './cluster-link.ts';
import { releaseContextOf, type ClusterContext, type Reconcile, type WorkerCallbacks } from './reconcile-context.ts';
import { ReleaseGuards } from './release-guards.ts';
import { readView, seenIn, type ReleaseView } from './release-view.ts';
import { POLL_INTERVAL, Retries, typedFailureOf } from './retries.ts';

/** How long a change may go on once superseded. Most end by then, and leave no failed revision behind. */
const GRACE = 5000;
/** Someone's `helm upgrade --rollback-on-failure`, or their script, leaves short gaps between its operations. */
const QUIET_TIME = 1000;

/** Keeps one release as its step says: one reconcile at a time, with retries and its guards between them. */
export class ReleaseWorker {
  step: ReleaseStep;
  /** The releases that have to be removed before it can be installed. */
  blockedBy: string[] = [];
  readonly #cluster: ClusterContext;
  readonly #guards: ReleaseGuards;
  readonly #retries = new Retries();
  #source?: ReleaseSource;
  #state: Omit<ReleaseStatus, 'seen'> = { phase: 'Unchecked' };
  /** The step's `goalOfStep`: steps with the same goal are the same work. Undefined once the worker is dismissed. */
  #goal?: string;
  /** The digest of the request whose chart and values have been fetched. */
  #prepared?: string;
  #view?: ReleaseView;
  #running?: Reconcile;
  #due = false;
  #queued = false;
  #timer?: NodeJS.Timeout;
  #foreignChanges?: { changes: RecordChange[]; timer: NodeJS.Timeout };

  constructor(step: ReleaseStep, cluster: ClusterContext) {
    this.step = step;
    this.#cluster = cluster;
    this.#guards = new ReleaseGuards(
      (event) => cluster.onEvent(this.step, event),
      () => cluster.onChange(),
    );
  }

  get status(): ReleaseStatus {
    if (!this.#view) return this.#state;
    const changing = this.#state.phase === 'Working' && !this.#guards.health.watching;
    const { relapses, ...health } = this.#guards.healthIn(this.#view);
    const { drift } = this.#guards;
    return { ...(!changing && health), ...(drift && { drift }), relapses, ...this.#state, seen: seenIn(this.#view) };
  }

  /** Whether its reconcile has come as far as the checks. */
  get atChecks(): boolean {
    return this.#running?.atChecks === true;
  }

  get prepared(): boolean {
    return this.step.action !== 'Remove' && this.#prepared === this.step.digest;
  }

  get isIdle(): boolean {
    return !this.#running;
  }

  /** Whether the status is sure to change soon. False during a wait for a hook or a workload, which may be long. */
  get changesSoon(): boolean {
    const { phase, detail } = this.#state;
    if (phase === 'Unchecked') return this.#running !== undefined || this.#queued;
    return this.#running !== undefined && phase === 'Working' && !detail;
  }

  get hasFailure(): boolean {
    return this.#state.phase === 'Failed' || (this.#view && this.#guards.healthIn(this.#view).health) === 'Degraded';
  }

  /**
   * Whether the release waits at a hold whose end the driver detects itself. An `Unconfirmed` hold is polled instead.
   */
  get isHeld(): boolean {
    return !this.#running && this.#state.hold !== undefined && this.#state.hold.reason !== 'Unconfirmed';
  }

  get asNeighbour(): Neighbour {
    const underWay = this.#running !== undefined || this.#state.phase === 'Unchecked';
    return { step: this.step, values: this.#source?.values?.bind(this.#source), underWay };
  }

  get dismissed(): boolean {
    return this.#goal === undefined;
  }

  assign(step: ReleaseStep, source: ReleaseSource | undefined): void {
    const { phase, hold } = this.#state;
    const goal = goalOfStep(step);
    const retried = step.retry !== undefined && step.retry !== this.step.retry && phase === 'Failed';
    const reopened = this.step.closed && !step.closed;
    const reranked = claimOf(step, phase) !== claimOf(this.step, phase);
    const mended = (phase === 'Failed' || phase === 'Unchecked') && this.#source?.fingerprint !== source?.fingerprint;
    const changed = goal !== this.#goal;
    if (changed) this.#interrupt(GRACE);
    [this.step, this.#source, this.#goal] = [step, source, goal];
    if (step.action === 'Remove' || !step.drift || step.closed) this.#guards.stopRepairs();
    if (changed) [this.#state, this.blockedBy] = [{ phase: 'Unchecked' }, []];
    if (changed || mended || retried) this.#retries.reset();
    if (changed || mended || retried || reopened || reranked || hold?.reason === 'Unconfirmed') this.requeue();
  }

  /** Makes the next reconcile due now. `interrupt` aborts the running one, and the next resumes its work. */
  requeue({ interrupt = false } = {}): void {
    if (!this.#retries.isExhausted(this.#failureLimit)) this.#due = true;
    if (interrupt) this.#interrupt(0);
  }

  /**
   * Stops the worker and leaves the release as it is. `grace` is the time that a change under way gets. Resolves when
   * all work has ended.
   */
  async dismiss(grace: 'all' | 'some' | 'none'): Promise<void> {
    this.#goal = undefined;
    clearTimeout(this.#foreignChanges?.timer);
    this.#foreignChanges = undefined;
    this.#interrupt({ all: Infinity, some: GRACE, none: 0 }[grace]);
    await Promise.all([this.#guards.stop(), this.#running?.ended]);
  }

  /** The watches and requests of the old client end with it. */
  disconnect(): void {
    void this.#guards.stop();
    this.requeue({ interrupt: true });
  }

  /**
   * Handles a change of a Helm record. If someone else made it, the guards stop, and the release is requeued once the
   * records have been unchanged for `QUIET_TIME`.
   */
  notice(change: RecordChange): void {
    const isNews = (one: RecordChange): boolean =>
      this.#view !== undefined && outdates(one, this.#view.records.history);
    if (this.#goal === undefined || !isNews(change)) return;
    void this.#guards.stop();
    clearTimeout(this.#foreignChanges?.timer);
    // A watch event can arrive before the reply to our own write, so earlier changes are checked against the history
    // again.
    const changes = [...(this.#foreignChanges?.changes ?? []).filter(isNews), change];
    const review = (): void => {
      this.#foreignChanges = undefined;
      if (!changes.some(isNews)) return this.guard();
      this.requeue({ interrupt: true });
      this.#cluster.onChange();
    };
    this.#foreignChanges = { changes, timer: setTimeout(review, QUIET_TIME) };
  }

  /** Starts the guards, or stops them while anyone is changing the release. */
  guard({ justDeployed = false } = {}): void {
    const [view, run, step] = [this.#view, this.#running, this.step];
    const atRest = this.#goal !== undefined && run?.changingSince === undefined;
    const outdated = this.#foreignChanges?.changes.some((change) => outdates(change, view?.records.history ?? []));
    if (!view || !atRest || outdated) return void this.#guards.stop();
    const [reconciling, siblingsUnderWay] = [run !== undefined && !run.over, this.#cluster.hasSiblingUnderWay(step)];
    this.#guards.keep(step, view, { reconciling, justDeployed, siblingsUnderWay });
  }

  queueIfDue(): void {
    if (!this.#isDue || this.#queued) return;
    this.#queued = true;
    this.#cluster.enqueue((leave) => {
      this.#queued = false;
      const link = this.#cluster.link();
      if (!link || !this.#isDue) return leave();
      this.#due = false;
      clearTimeout(this.#timer);
      const run: Reconcile = { abort: new AbortController(), leave };
      setMaxListeners(0, run.abort.signal);
      this.#running = run;
      run.ended = this.#reconcile(run, link).finally(leave);
    });
  }

  get #isDue(): boolean {
    return this.#goal !== undefined && this.#due && !this.#running;
  }

  get #failureLimit(): number | undefined {
    return this.step.action === 'Remove' ? undefined : this.step.maxFailures;
  }

  // A reconcile with no change half done, or one that is retrying a failure, is aborted at once.
  #interrupt(grace: number): void {
    clearTimeout(this.#timer);
    const { abort, changingSince } = this.#running ?? {};
    const left = changingSince === undefined || this.#state.phase === 'Failed' ? 0 : changingSince + grace - Date.now();
    if (left <= 0) abort?.abort();
    else if (left < Infinity) this.#timer = setTimeout(() => abort?.abort(), left);
  }

  async #reconcile(run: Reconcile, link: ClusterLink): Promise<void> {
    const [step, goal, { signal }] = [this.step, this.#goal, run.abort];
    const isCurrent = (): boolean => goal === this.#goal && !signal.aborted;
    let outcome: Held | Failure | undefined;
    try {
      const earlierHistory = this.#view?.records.history ?? [];
      const view = (this.#view = await readView(link, step, signal, this.#view));
      this.guard();
      const scene = { run, view, cluster: this.#cluster, source: this.#source };
      await reconcileRelease(step, { ...releaseContextOf(scene, this.#callbacksFor(run, isCurrent)), earlierHistory });
    } catch (error) {
      outcome = error instanceof Held ? error : typedFailureOf(error, step);
    }
    // Waits for the first health result, since a status reported without it would cost a second write.
    Object.assign(run, { changingSince: undefined, over: true });
    if (!signal.aborted) this.guard({ justDeployed: run.hasChanged && !outcome });
    if (isCurrent() && (!outcome || outcome instanceof Held)) await this.#guards.health.firstLook(signal);
    this.#running = undefined;
    clearTimeout(this.#timer);
    if (run.hasChanged) {
      const outcomeWord = outcome instanceof Held ? 'Held' : (outcome?.reason ?? 'Done');
      this.#cluster.log.info('Changed a release', {
        release: releaseKeyOf(step),
        action: step.action,
        outcome: outcomeWord,
      });
    }
    if (isCurrent()) this.#conclude(outcome, link);
    else if (this.#goal !== undefined) this.requeue();
    this.#cluster.onChange();
  }

  #callbacksFor(run: Reconcile, isCurrent: () => boolean): WorkerCallbacks {
    return {
      latestStep: () => this.step,
      failures: this.#retries.failures,
      report: ({ failure, ...progress }) => {
        if (failure ?? progress.detail) run.leave();
        // A retry shows its failure until it has succeeded, or has nothing left to do but wait.
        const retrying =
          this.#state.phase === 'Failed' && !failure && (!progress.detail || run.changingSince !== undefined);
        if (!isCurrent() || retrying) return;
        this.#state = { phase: failure ? 'Failed' : 'Working', failure, ...progress };
        this.#cluster.onChange();
      },
      notePrepared: (digest) => (this.#prepared = digest),
      noteBlockers: (keys) => (this.blockedBy = keys),
      stopGuards: () => this.#guards.stop(),
      resumeGuards: () => (isCurrent() ? this.guard() : run.abort.abort()),
    };
  }

  #conclude(outcome: Held | Failure | undefined, link: ClusterLink): void {
    const { resyncPeriod } = this.#cluster;
    let delay: number | undefined = backoffDelay({ first: resyncPeriod, longest: resyncPeriod }, 1);
    if (outcome instanceof Held) {
      this.#state = { phase: 'Waiting', hold: outcome.hold };
      this.#retries.reset();
      if (outcome.hold.reason === 'Unconfirmed') delay = POLL_INTERVAL;
    } else if (outcome) {
      if (outcome.reason === 'ClusterError') link.doubt();
      const retried = this.#retries.after(outcome, this.#failureLimit);
      if (retried.shown) this.#state = { phase: 'Failed', failure: retried.shown };
      if (this.#retries.isExhausted(this.#failureLimit)) this.#due = false;
      delay = retried.delay;
    } else {
      this.#state = this.step.action === 'Rollback' ? { phase: 'Waiting', rolledBack: true } : { phase: 'Done' };
      this.#retries.reset();
    }
    const wake = (): void => {
      this.#due = true;
      this.#cluster.onChange();
    };
    if (delay !== undefined) this.#timer = setTimeout(wake, delay);
  }
}

/** The fields of a step that decide who owns the release. They are not part of the goal, but a change requeues it. */
function claimOf(step: ReleaseStep, phase: ReleaseStatus['phase']): string {
  if (step.action === 'Remove') return `${step.tier}`;
  return JSON.stringify([step.tier, step.contested, phase === 'Failed' && [step.displaced, step.objects?.unread]]);
}
