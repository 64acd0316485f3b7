import { defineController, findCondition, progressing, sourceSamples } from '@beachhead/core';
import type { Artifact, Controller, Kind, Outcome, Pass, StatusOf } from '@beachhead/core';
import type { ArtifactStore, Source } from '../store/artifact-store.ts';
import { handledRequest, nextInterval } from './source.ts';
import { failureConditionsOf, lossEvent, sourceFailureFrom, successEvents } from './source-conditions.ts';
import { verifiedFactsOf } from './verification.ts';

export { OutdatedFailure } from './source-conditions.ts';

/** What sets one kind of source apart. Everything else about its artifact and its status is done here. */
interface SourceKind<T extends Source> {
  for: Kind<T>;
  reads?: readonly Kind[];
  /** The fixed file name that `status.url` ends in. A kind without one has no `status.url`. */
  alias?: string;
  /** Whether the object is plain data, with no artifact, status or finalizer. */
  isInert?(source: T): boolean;
  /** Milliseconds until the next pass, if that should come before the interval is up. */
  sooner?(source: T, pass: Pass): number | undefined;
  /** Stores what the source should serve now, or returns `kept`, its intact artifact, if that is still right. */
  fetch(source: T, kept: Artifact | undefined, pass: Pass): Promise<Fetched<T>>;
}

export interface Fetched<T> {
  artifact: Artifact;
  /** The reason and message of ArtifactInStorage, and so of Ready. */
  stored: { reason: string; message: string };
  status?: StatusOf<T>;
}

/** Milliseconds after which a pass over a new spec reports that it is in progress. A quicker pass skips that write. */
const QUIET_TIME = 2000;

export function sourceController<T extends Source>(kind: SourceKind<T>, store: ArtifactStore): Controller {
  function statusOf(source: T, artifact: Artifact | undefined): StatusOf<T> {
    const url = artifact && kind.alias ? store.urlOf(source, kind.alias) : undefined;
    return { artifact, url, ...handledRequest(source) } as StatusOf<T>;
  }

  async function refresh(source: T, kept: Artifact | undefined, pass: Pass): Promise<Outcome<T>> {
    try {
      await store.prune(source, kept);
      const { artifact: fetched, stored, status } = await kind.fetch(source, kept, pass);
      const unchanged = kept?.path === fetched.path && kept.digest === fetched.digest;
      const artifact = unchanged ? { ...fetched, lastUpdateTime: kept.lastUpdateTime } : fetched;
      return {
        status: { ...status, ...statusOf(source, artifact) },
        conditions: [{ type: 'ArtifactInStorage', status: 'True', ...stored }, ...verifiedFactsOf(artifact)],
        ready: stored,
        events: successEvents(source, artifact, stored),
      };
    } catch (error) {
      const failure = sourceFailureFrom(error, source, pass.signal);
      return { status: statusOf(source, kept), conditions: failureConditionsOf(failure, source, kept), failure };
    }
  }

  async function announced(source: T, kept: Artifact | undefined, pass: Pass): Promise<Outcome<T>> {
    const { generation } = source.metadata;
    const ready = findCondition(source.status?.conditions, 'Ready');
    if (ready?.observedGeneration === generation) return refresh(source, kept, pass);
    let announcement: Promise<unknown> | undefined;
    const timer = setTimeout(() => {
      const failure = progressing(`working on generation ${generation}`);
      // If the hub refuses this write, it refuses the outcome too, and that is retried.
      announcement = pass.hub
        .report(kind.for, source, { failure, conditions: failureConditionsOf(failure, source, kept) })
        .catch(() => undefined);
    }, QUIET_TIME);
    const outcome = await refresh(source, kept, pass);
    clearTimeout(timer);
    await announcement;
    return outcome;
  }

  async function rebuild(source: T, lost: Artifact, pass: Pass): Promise<Outcome<T>> {
    // Written first, so that consumers see a change even if the same bytes come back.
    const corrected = await pass.hub.report(kind.for, source, {
      status: { artifact: undefined, url: undefined } as StatusOf<T>,
      conditions: [],
      failure: progressing('the stored file was lost, and is being fetched again'),
      events: [lossEvent(lost)],
    });
    return refresh(corrected, undefined, pass);
  }

  return defineController<T>({
    for: kind.for,
    reads: kind.reads,
    deadline: 15 * 60_000,
    // One server that hangs can block a worker for every namespace that uses it.
    spareWorkers: 24,
    backoff: { first: 750, longest: 15 * 60_000 },
    suspended: ({ spec }) => spec.suspend === true,
    measure(cache) {
      const fetched = cache.list(kind.for).filter((source) => cache.selects(source) && !kind.isInert?.(source));
      return sourceSamples(kind.for, fetched);
    },
    finalizer: {
      name: 'finalizers.fluxcd.io',
      when: (source) => !kind.isInert?.(source),
      finalize: (source) => store.remove(source),
    },
    onFailure: (failure, source) => ({
      status: handledRequest(source) as StatusOf<T>,
      conditions: failureConditionsOf(failure, source, source.status?.artifact),
      again: failure.remedy === 'stall' ? undefined : nextInterval(source),
    }),

    async reconcile(source, pass) {
      if (kind.isInert?.(source)) {
        await store.remove(source);
        return { inert: true };
      }
      const again = Math.min(nextInterval(source), kind.sooner?.(source, pass) ?? Infinity);
      const advertised = source.status?.artifact;
      const kept = await store.verify(source, advertised);
      const outcome = await (advertised && !kept ? rebuild(source, advertised, pass) : announced(source, kept, pass));
      return outcome.failure?.remedy === 'stall' ? outcome : { ...outcome, again };
    },
  });
}
