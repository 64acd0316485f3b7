import { ConnectionError, hashOf, retryWithBackoff, whenAborted } from '@beachhead/core';
import type { AnyObject, KubeClient } from '@beachhead/core';
import { messageOf } from '@beachhead/core';
import { DriftGuard, type Access, type DriftOwner } from '@beachhead/objects';
import { isTarget, type DeployStep, type DriftExclusion, type ReleaseName } from '@beachhead/profiles';
import type { ReleaseStatus } from '@beachhead/profiles';
import type { ReleaseEvent } from '../actions/context.ts';
import { HELM_SELECTOR, marksFor, rivalOf } from '../actions/ownership.ts';
import type { ReleaseRecord } from '../record/release-labels.ts';
import { FIELD_MANAGER, readStoredManifest, ReleaseRecords } from '../record/release-records.ts';
import { objectsIn } from '../record/revision.ts';

type Guarded = ReleaseName & Pick<DeployStep, 'drift'>;

interface Attempt {
  id: string;
  client: KubeClient;
  end: AbortController;
  /** The guard, or why it cannot be started. */
  outcome?: Pick<DriftGuard, 'unrepaired'>;
}

const BACKOFF = { first: 1000, longest: 300_000 };

/** Keeps at most one drift guard on a release, in the background. */
export class DriftRepair {
  readonly #onEvent: (event: ReleaseEvent) => void;
  readonly #onChange: () => void;
  #current?: Attempt;
  #ended: Promise<void> = Promise.resolve();

  constructor(onEvent: (event: ReleaseEvent) => void, onChange: () => void) {
    this.#onEvent = onEvent;
    this.#onChange = onChange;
  }

  get unrepaired(): ReleaseStatus['drift'] {
    return this.#current?.outcome?.unrepaired;
  }

  /** Does nothing if that revision is guarded in that way already. */
  guard(client: KubeClient, release: Guarded, record: ReleaseRecord): void {
    const id = hashOf([record.secret.uid, release.drift]);
    if (this.#current?.id === id && this.#current.client === client) return;
    const before = this.stop();
    const attempt = (this.#current = { id, client, end: new AbortController() });
    this.#ended = before.then(() => this.#run(attempt, release, record));
  }

  /** Resolves when no repair is under way. */
  stop(): Promise<void> {
    this.#current?.end.abort();
    this.#current = undefined;
    return this.#ended;
  }

  async #run(attempt: Attempt, release: Guarded, record: ReleaseRecord): Promise<void> {
    const access = { client: attempt.client, signal: attempt.end.signal };
    const conclude = (outcome: Attempt['outcome']): void => {
      const before = attempt.outcome?.unrepaired?.message;
      attempt.outcome = outcome;
      if (before !== outcome?.unrepaired?.message) this.#onChange();
    };
    const repair = async (): Promise<void> => {
      const guard = await this.#start(access, release, record);
      conclude(guard);
      await whenAborted(access.signal);
      await guard.stop();
    };
    await retryWithBackoff(BACKOFF, access.signal, repair, (error) => {
      if (error instanceof ConnectionError) return;
      const message = `the objects of revision ${record.revision} cannot be read: ${messageOf(error)}`;
      const unrepaired = { reason: 'DriftNotRepaired', message } as const;
      this.#onEvent({ type: 'Warning', ...unrepaired });
      conclude({ unrepaired });
    });
  }

  async #start(access: Access, release: Guarded, record: ReleaseRecord): Promise<DriftGuard> {
    const objects = await objectsIn(await readStoredManifest(access, record));
    access.signal.throwIfAborted();
    return new DriftGuard(objects, {
      client: access.client,
      keeper: driftOwnerFor(access.client, release, record.revision),
      excludedPaths: (object) => excludedPaths(object, release.drift?.exclusions ?? []),
      onEvent: this.#onEvent,
      onChange: this.#onChange,
    });
  }
}

/** The JSON pointers that the exclusions name for an object. The empty pointer excludes the whole object. */
export function excludedPaths(object: AnyObject, exclusions: readonly DriftExclusion[]): string[] {
  return exclusions.filter(({ target }) => !target || isTarget(object, target)).flatMap(({ paths = [] }) => paths);
}

function driftOwnerFor(client: KubeClient, release: ReleaseName, revision: number): DriftOwner {
  return {
    fieldManager: FIELD_MANAGER,
    labelSelector: HELM_SELECTOR,
    namespace: release.releaseNamespace,
    marks: marksFor(release),
    wayOut: 'add it to driftExclusions',
    owns: (live) => !rivalOf(live, release),
    // The revision must still be the one to keep, and no operation on the release may be in progress.
    async isInForce(signal) {
      const { history } = await ReleaseRecords.read({ client, signal }, release);
      const since = history.filter((record) => record.revision >= revision);
      const isKept = (record: ReleaseRecord): boolean => record.revision === revision;
      return (
        since.some(isKept) &&
        since.every((one) => one.status === 'failed' || (one.status === 'deployed' && isKept(one)))
      );
    },
  };
}
