import { backoffDelay, progressing, type Failure, type Logger } from '@beachhead/core';
import { goalOfStep, releaseKeyOf, type Hold, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import { setMaxListeners } from 'node:events';
import { Held, type ReleaseContext, type ReleaseEvent } from '../actions/context.ts';
import { reconcileRelease } from '../actions/reconcile.ts';
import type { ReleaseSource } from '../charts/release-source.ts';
import type { Helm, HelmPool } from '../helm/helm-pool.ts';
import { outdates, type RecordChange } from '../record/record-watch.ts';
import { deployedIn, ownerOf, settledIn } from '../record/release-history.ts';
import { ReleaseRecords } from '../record/release-records.ts';
import type { ClusterLink } from './cluster-link.ts';
import { DriftRepair } from './drift-repair.ts';
import { failureOf, POLL_INTERVAL, Retries } from './retries.ts';

/** What the releases of one cluster share. */
export interface ClusterContext {
  pool: HelmPool;
  helm: Helm;
  log: Logger;
  resyncPeriod: number;
  /** Why a step may not change its release now. */
  holdOn(step: ReleaseStep): Hold | undefined;
  /** Why nothing on the cluster may change, not even by a rollback. */
  siteHold(): Hold | undefined;
  doubtOrder?(this: void, signal: AbortSignal): Promise<string | undefined>;
  /** Called when a status has changed, or a reconcile has become due. */
  onChange(): void;
  onEvent(step: ReleaseStep, event: ReleaseEvent): void;
}

interface Reconcile {
  abort: AbortController;
  ended?: Promise<void>;
  /** Since when something has been half done. */
  changingSince?: number;
  hasChanged?: true;
}

/** How long a change may go on once superseded. Most end by then, and leave no failed revision behind. */
const GRACE = 5000;
/** Someone's `helm upgrade --rollback-on-failure`, or their script, leaves short gaps between its operations. */
const QUIET_TIME = 1000;

/** Keeps one release as its step says: one reconcile at a time, retries between them, and the repair of drift. */
export class ReleaseWorker {
  step: ReleaseStep;
  readonly #cluster: ClusterContext;
  readonly #drift: DriftRepair;
  readonly #retries = new Retries();
  #source?: ReleaseSource;
  #state: Omit<ReleaseStatus, 'seen'> = { phase: 'Unchecked' };
  /** Steps with the same goal are the same work. There is none once the release is dismissed. */
  #goal?: string;
  /** The request whose chart and values have been had. */
  #prepared?: string;
  /** As the last reconcile read and wrote them. */
  #view?: { records: ReleaseRecords; link: ClusterLink; foreignVersion?: string };
  #running?: Reconcile;
  #due = false;
  #timer?: NodeJS.Timeout;
  #news?: { changes: RecordChange[]; timer: NodeJS.Timeout };

  constructor(step: ReleaseStep, cluster: ClusterContext) {
    this.step = step;
    this.#cluster = cluster;
    this.#drift = new DriftRepair((event) => cluster.onEvent(this.step, event));
  }

  get status(): ReleaseStatus {
    const { records, foreignVersion } = this.#view ?? {};
    if (!records) return this.#state;
    const deployed = deployedIn(records.history);
    const owner = records.latest?.status === 'uninstalled' ? undefined : ownerOf(records.history);
    const { chartVersion = deployed && foreignVersion, request } = deployed?.stamp ?? {};
    const health = this.#state.health ?? (records.latest?.marks.has('healthy') ? 'Healthy' : undefined);
    return { ...this.#state, health, seen: { owner, revision: deployed?.revision, chartVersion, request } };
  }

  get prepared(): boolean {
    return this.step.action !== 'Remove' && this.#prepared === this.step.digest;
  }

  /** While it is `busy`, news is sure to follow soon. One that waits for a hook or a workload is `watching`. */
  get activity(): 'idle' | 'busy' | 'watching' {
    if (!this.#running) return 'idle';
    return this.#state.phase === 'Working' && !this.#state.detail ? 'busy' : 'watching';
  }

  /** Whether it has stopped at a hold that the driver can see the end of. */
  get isHeld(): boolean {
    return !this.#running && this.#state.hold !== undefined && this.#state.hold.reason !== 'Unconfirmed';
  }

  get dismissed(): boolean {
    return this.#goal === undefined;
  }

  assign(step: ReleaseStep, source: ReleaseSource | undefined): void {
    const { phase, hold } = this.#state;
    const goal = goalOfStep(step);
    const mended = (phase === 'Failed' || phase === 'Unchecked') && this.#source?.fingerprint !== source?.fingerprint;
    const changed = goal !== this.#goal;
    if (changed) this.#interrupt(GRACE);
    [this.step, this.#source, this.#goal] = [step, source, goal];
    if (step.action === 'Remove' || !step.drift) void this.#drift.stop();
    if (changed) this.#state = { phase: 'Unchecked' };
    if (changed || mended) this.#retries.reset();
    if (changed || mended || hold?.reason === 'Unconfirmed') this.requeue();
  }

  /** Makes the next reconcile due now. With `interrupt`, the one that runs is ended, and that one goes on from there. */
  requeue({ interrupt = false } = {}): void {
    if (!this.#retries.isExhausted(this.#failureLimit)) this.#due = true;
    if (interrupt) this.#interrupt(0);
  }

  /** Leaves the release as it is. `grace` is the time that a change under way gets. Resolves when all work has ended. */
  async dismiss(grace: 'all' | 'some' | 'none'): Promise<void> {
    this.#goal = undefined;
    clearTimeout(this.#news?.timer);
    this.#news = undefined;
    this.#interrupt({ all: Infinity, some: GRACE, none: 0 }[grace]);
    await Promise.all([this.#drift.stop(), this.#running?.ended]);
  }

  /** The watches and requests of the old client end with it. */
  disconnect(): void {
    void this.#drift.stop();
    this.requeue({ interrupt: true });
  }

  /** Steps aside for someone else's helm command, and looks again once that has gone quiet. */
  notice(change: RecordChange): void {
    const isNews = (one: RecordChange): boolean =>
      this.#view !== undefined && outdates(one, this.#view.records.history);
    if (this.#goal === undefined || !isNews(change)) return;
    void this.#drift.stop();
    clearTimeout(this.#news?.timer);
    // A watch can outrun the reply to a write of our own, which is no news by then.
    const changes = [...(this.#news?.changes ?? []).filter(isNews), change];
    const review = (): void => {
      this.#news = undefined;
      if (!changes.some(isNews)) return this.#guardDrift();
      this.requeue({ interrupt: true });
      this.#cluster.onChange();
    };
    this.#news = { changes, timer: setTimeout(review, QUIET_TIME) };
  }

  startIfDue(link: ClusterLink): void {
    if (this.#goal === undefined || !this.#due || this.#running) return;
    this.#due = false;
    clearTimeout(this.#timer);
    const run: Reconcile = { abort: new AbortController() };
    setMaxListeners(0, run.abort.signal);
    this.#running = run;
    run.ended = this.#reconcile(run, link);
  }

  get #failureLimit(): number | undefined {
    return this.step.action === 'Remove' ? undefined : this.step.maxFailures;
  }

  // A reconcile that has nothing half done, or that repeats a failure, is owed no grace.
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
      const records = await this.#observe(link, signal);
      await reconcileRelease(step, { ...this.#contextFor(run, { records, link, isCurrent }), earlierHistory });
    } catch (error) {
      outcome = error instanceof Held ? error : failureOf(error, step);
    }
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
    if (!signal.aborted) this.#guardDrift();
    this.#cluster.onChange();
  }

  async #observe(link: ClusterLink, signal: AbortSignal): Promise<ReleaseRecords> {
    const records = await ReleaseRecords.read({ client: link.client, signal }, this.step);
    const deployed = deployedIn(records.history);
    // Only a record of ours has its chart's version in a label.
    const payload = deployed && !deployed.stamp ? await records.payloadOf(deployed).catch(() => undefined) : undefined;
    signal.throwIfAborted();
    this.#view = { records, link, foreignVersion: payload?.chart?.metadata?.version?.slice(0, 63) };
    this.#guardDrift();
    return records;
  }

  #contextFor(
    run: Reconcile,
    { records, link, isCurrent }: { records: ReleaseRecords; link: ClusterLink; isCurrent: () => boolean },
  ): Omit<ReleaseContext, 'earlierHistory'> {
    const [cluster, step, source, { signal }] = [this.#cluster, this.step, this.#source, run.abort];
    const { client, reachability } = link;
    const refuse = (hold: Hold | undefined): void => {
      signal.throwIfAborted();
      if (hold) throw new Held(hold);
    };
    const notePrepared = (): void => {
      this.#prepared = step.action === 'Remove' ? undefined : step.digest;
      cluster.onChange();
    };
    const report: ReleaseContext['report'] = ({ failure, ...progress }) => {
      // A retry shows its failure until it has succeeded, or has nothing left to do but wait.
      const retrying =
        this.#state.phase === 'Failed' && !failure && (!progress.detail || run.changingSince !== undefined);
      if (!isCurrent() || retrying) return;
      this.#state = { phase: failure ? 'Failed' : 'Working', failure, ...progress };
      cluster.onChange();
    };
    return {
      ...{ client, signal, records, report, pool: cluster.pool, helm: cluster.helm, failures: this.#retries.failures },
      kubeVersion: reachability?.reachable ? reachability.version : undefined,
      prepare: async () => {
        if (!source || step.action === 'Remove') throw progressing('waiting for its chart');
        const chart = await source.chart(signal);
        const { values, secretPaths } = step.unrendered ? await renderValues(source, signal) : step;
        notePrepared();
        return { chart, values, secretPaths };
      },
      keptRevisions: () => keptRevisionsOf(this.step),
      checkHold: () => refuse(cluster.holdOn(this.step)),
      confirmStep: async () => {
        const message = await cluster.doubtOrder?.(signal);
        refuse(message === undefined ? undefined : { reason: 'Unconfirmed', message });
      },
      beginChange: async () => {
        refuse(cluster.siteHold());
        run.changingSince ??= Date.now();
        run.hasChanged = true;
        report({});
        notePrepared();
        await this.#drift.stop();
      },
      endChange: () => {
        run.changingSince = undefined;
        if (isCurrent()) this.#guardDrift();
        else run.abort.abort();
      },
      announce: (event) => cluster.onEvent(step, event),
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

  /** Guards the revision that the cluster should match, unless anyone is changing the release. */
  #guardDrift(): void {
    const { step } = this;
    const settled = this.#view && settledIn(this.#view.records.history);
    const atRest = this.#goal !== undefined && this.#running?.changingSince === undefined;
    const outdated = this.#news?.changes.some((change) => outdates(change, this.#view?.records.history ?? []));
    if (this.#view && settled && atRest && !outdated && step.action !== 'Remove' && step.drift) {
      this.#drift.guard(this.#view.link.client, step, settled);
    } else void this.#drift.stop();
  }
}

function renderValues(source: ReleaseSource, signal: AbortSignal): ReturnType<NonNullable<ReleaseSource['values']>> {
  if (!source.values) throw progressing('waiting for its values');
  return source.values(signal);
}

function keptRevisionsOf(step: ReleaseStep): (number | undefined)[] {
  if (step.action === 'Remove') return [];
  return step.action === 'Rollback' ? [step.keepRevision, step.revision] : [step.keepRevision];
}
