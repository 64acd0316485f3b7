import { progressing, unlessAborted, type Logger } from '@beachhead/core';
import { releaseKeyOf, type Hold, type ReleaseStep } from '@beachhead/profiles';
import { Held, type ReleaseContext, type ReleaseEvent } from '../actions/context.ts';
import type { Neighbours } from '../actions/neighbours.ts';
import type { Helm, HelmPool } from '../helm/helm-pool.ts';
import type { ReleaseSource } from '../release-source.ts';
import type { ClusterLink } from './cluster-link.ts';
import type { Start } from './reconcile-queue.ts';
import type { ReleaseView } from './release-view.ts';

/** What the releases of one cluster share. */
export interface ClusterContext {
  pool: HelmPool;
  helm: Helm;
  sharedIn?: string;
  log: Logger;
  resyncPeriod: number;
  /** The link on which a reconcile may start now. */
  link(): ClusterLink | undefined;
  enqueue(start: Start): void;
  /** Why a step may not change its release now. */
  holdOn(step: ReleaseStep): Hold | undefined;
  /** Why nothing on the cluster may change, not even by a rollback. */
  siteHold(): Hold | undefined;
  origin(): ReleaseContext['origin'];
  isLeaving(key: string): boolean;
  neighboursOf(key: string): Omit<Neighbours, 'own'>;
  /** Whether the owner's other releases that share the step's checks are all deployed. Waits until that is known. */
  siblingsOf(step: ReleaseStep): Promise<'deployed' | 'under way'>;
  hasSiblingUnderWay(step: ReleaseStep): boolean;
  /** Returns a reason if the steps may be out of date. See `ReleaseDriverOptions`. */
  doubtOrder?(this: void, signal: AbortSignal): Promise<string | undefined>;
  /** Called when a status has changed, or a reconcile has become due. */
  onChange(): void;
  onEvent(step: ReleaseStep, event: ReleaseEvent): void;
}

/** One reconcile of one release, while it runs. */
export interface Reconcile {
  abort: AbortController;
  /** Gives its place in the queue to another, since it has ended or now only waits. */
  leave(this: void): void;
  ended?: Promise<void>;
  /** When the reconcile began changing the release. Undefined while no change is half done. */
  changingSince?: number;
  hasChanged?: true;
  atChecks?: true;
  over?: true;
}

/** What a reconcile needs of its release's worker. */
export interface WorkerCallbacks extends Pick<ReleaseContext, 'report' | 'failures'> {
  /** A step with the same goal may have come since the reconcile began, with other holds. */
  latestStep(): ReleaseStep;
  notePrepared(digest: string | undefined): void;
  noteBlockers(keys: string[]): void;
  stopGuards(): Promise<void>;
  resumeGuards(): void;
}

interface ReconcileParts {
  run: Reconcile;
  view: ReleaseView;
  cluster: ClusterContext;
  source: ReleaseSource | undefined;
}

/** What the actions are given to work with. */
export function releaseContextOf(
  { run, view, cluster, source }: ReconcileParts,
  worker: WorkerCallbacks,
): Omit<ReleaseContext, 'earlierHistory'> {
  const [step, { signal }, { records, link }] = [worker.latestStep(), run.abort, view];
  const { client, reachability } = link;
  const { report, failures } = worker;
  const refuse = (hold: Hold | undefined): void => {
    signal.throwIfAborted();
    if (hold) throw new Held(hold);
  };
  const notePrepared = (): void => {
    worker.notePrepared(step.action === 'Remove' ? undefined : step.digest);
    cluster.onChange();
  };
  return {
    ...{
      client,
      signal,
      records,
      report,
      failures,
      pool: cluster.pool,
      helm: cluster.helm,
      sharedIn: cluster.sharedIn,
    },
    kubeVersion: reachability?.reachable ? reachability.version : undefined,
    prepare: async () => {
      if (!source || step.action === 'Remove') throw progressing('waiting for its chart');
      const chart = await source.chart(signal);
      const values = step.unrendered
        ? await renderValues(source, signal)
        : { values: step.values, secretPaths: step.secretPaths };
      notePrepared();
      return { chart, secretPaths: undefined, ...values };
    },
    origin: cluster.origin(),
    neighbours: { ...cluster.neighboursOf(releaseKeyOf(step)), own: () => worker.latestStep() },
    isLeaving: (release) => cluster.isLeaving(releaseKeyOf(release)),
    awaitRemovals: (keys) => {
      worker.noteBlockers(keys);
      throw new Held({ reason: 'Dependency', message: `it waits for release ${keys[0]} to be removed` });
    },
    isLastToDeploy: async () => {
      run.atChecks = true;
      run.leave();
      return (await unlessAborted(cluster.siblingsOf(step), signal)) === 'deployed';
    },
    keptRevisions: () => keptRevisionsOf(worker.latestStep()),
    checkHold: () => refuse(cluster.holdOn(worker.latestStep())),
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
      await worker.stopGuards();
    },
    endChange: () => {
      run.changingSince = undefined;
      worker.resumeGuards();
    },
    announce: (event) => cluster.onEvent(step, event),
  };
}

function renderValues(source: ReleaseSource, signal: AbortSignal): ReturnType<NonNullable<ReleaseSource['values']>> {
  if (!source.values) throw progressing('waiting for its values');
  return source.values(signal);
}

function keptRevisionsOf(step: ReleaseStep): (number | undefined)[] {
  if (step.action === 'Remove') return [];
  return step.action === 'Rollback' ? [step.keepRevision, step.revision] : [step.keepRevision];
}
