import { pause, retryWithBackoff, whenAborted, type KubeClient, type ObservedRelease } from '@beachhead/core';
import { messageOf } from '@beachhead/core';
import { awaitHealth, canDegrade, followChecks, type Access, type Unhealthy } from '@beachhead/objects';
import { checksIdOf } from '../actions/checks.ts';
import { DEFAULT_TIMEOUT } from '../actions/context.ts';
import { HELM_SELECTOR } from '../actions/ownership.ts';
import type { ReleaseRecord } from '../record/release-labels.ts';
import { readStoredManifest } from '../record/release-records.ts';
import { objectsIn } from '../record/revision.ts';
import { HealthDamper, skipsGracePeriod, type ReleaseHealth } from './health-damper.ts';

export interface Watched extends ObservedRelease {
  timeout?: number;
  /** The workloads are watched, although the deploy did not wait for them to start. */
  unawaited?: boolean;
  /** Another release of the same owner is still being deployed, so their shared checks cannot pass yet. */
  siblingsUnderWay?: boolean;
}

/** One of the two things that are watched: the workloads, or the checks. */
interface Part {
  id: string;
  end: AbortController;
  answer?: { unhealthy: Unhealthy | undefined };
}

const BACKOFF = { first: 1000, longest: 60_000 };

/** Follows the workloads and the checks of a release's deployed revision, in the background. */
export class HealthWatch {
  readonly #damper: HealthDamper;
  #subject?: { client: KubeClient; uid: string | undefined; timeout: number };
  #parts: { workloads?: Part; checks?: Part } = {};
  #answered = new AbortController();

  constructor(onChange: () => void) {
    this.#damper = new HealthDamper(onChange);
  }

  get watching(): boolean {
    return Boolean(this.#parts.workloads ?? this.#parts.checks);
  }

  /** The last reported health of the record's revision. */
  healthOf(record: ReleaseRecord | undefined): ReleaseHealth {
    const { told } = this.#damper;
    return record && record.secret.uid === this.#subject?.uid ? told : { relapses: told.relapses };
  }

  /** Does nothing if that revision is watched in that way already. `proven` means that it was just seen healthy. */
  watch(client: KubeClient, release: Watched, record: ReleaseRecord, { proven = false } = {}): void {
    const { uid } = record.secret;
    const same = uid === this.#subject?.uid;
    if (!same || client !== this.#subject?.client) this.#stop({ forget: !same });
    this.#subject = { client, uid, timeout: release.timeout ?? DEFAULT_TIMEOUT };

    // New checks may be meant for a revision that has yet to come.
    const { own = [], shared = [] } = (record.checked === checksIdOf(release.checks) && release.checks) || {};
    const checks = [...own, ...(release.siblingsUnderWay ? [] : shared)];
    this.#keep('workloads', (release.wait ?? release.unawaited) && 'all', proven, (signal, say) => {
      const startedBy = Date.parse(record.secret.creationTimestamp ?? '') + (release.timeout ?? DEFAULT_TIMEOUT);
      void watchWorkloads(
        { client, signal },
        release,
        record,
        release.unawaited ? patiently(say, startedBy, signal) : say,
      );
    });
    this.#keep('checks', checks.length > 0 && `${record.checked} ${checks.length}`, proven, (signal, say) => {
      // A failing check is the user's own definition of unhealthy, so it gets no grace period.
      const onAnswer = (failing?: Unhealthy): void => say(failing && { ...failing, failed: !failing.unknown });
      followChecks(checks, { client, signal, shared: true, onAnswer });
    });
    if (this.watching) this.#conclude();
    else this.#stop({ forget: true });
  }

  /** Resolves when the workloads and the checks each have a first result. */
  async firstLook(signal: AbortSignal): Promise<void> {
    if (Object.values(this.#parts).every((part) => !part || part.answer)) return;
    const { signal: answered } = (this.#answered = new AbortController());
    await Promise.race([whenAborted(answered), whenAborted(signal)]);
  }

  /** Stops watching, and keeps the last reported health. */
  stop(): void {
    this.#stop({ forget: false });
  }

  #stop(how: { forget: boolean }): void {
    for (const part of Object.values(this.#parts)) part?.end.abort();
    this.#parts = {};
    this.#damper.rest(how);
    this.#answered.abort();
  }

  #keep(
    name: 'workloads' | 'checks',
    id: string | false | undefined,
    proven: boolean,
    start: (signal: AbortSignal, say: (unhealthy?: Unhealthy) => void) => void,
  ): void {
    if (this.#parts[name]?.id === (id || undefined)) return;
    this.#parts[name]?.end.abort();
    const part: Part | undefined = id ? { id, end: new AbortController() } : undefined;
    this.#parts[name] = part;
    if (!part) return;
    if (proven) part.answer = { unhealthy: undefined };
    start(part.end.signal, (unhealthy) => {
      if (part.end.signal.aborted) return;
      part.answer = { unhealthy };
      this.#conclude();
    });
  }

  #conclude(): void {
    const parts = [this.#parts.workloads, this.#parts.checks].filter((part) => part !== undefined);
    if (!this.#subject || parts.some(({ answer }) => !answer)) return;
    const unhealthyParts = parts.flatMap(({ answer }) => answer?.unhealthy ?? []);
    const worst = unhealthyParts.find(skipsGracePeriod) ?? unhealthyParts.find(({ unknown }) => !unknown);
    this.#damper.see(worst ?? unhealthyParts[0], this.#subject.timeout);
    this.#answered.abort();
  }
}

/** Workloads that have not been healthy yet, and have not failed, are reported as unknown until `deadline`. */
function patiently(say: (unhealthy?: Unhealthy) => void, deadline: number, signal: AbortSignal): typeof say {
  let starting = Date.now() < deadline;
  let last: Unhealthy | undefined;
  void pause(starting ? Math.min(deadline - Date.now(), 2 ** 31 - 1) : 0, signal).then(() => {
    if (starting && last) say(last);
    starting = false;
  });
  return (unhealthy) => {
    last = unhealthy;
    starting &&= unhealthy !== undefined;
    say(
      unhealthy && starting && !unhealthy.failed
        ? { message: unhealthy.message, failed: false, unknown: true }
        : unhealthy,
    );
  };
}

async function watchWorkloads(
  access: Access,
  { releaseNamespace: namespace }: ObservedRelease,
  record: ReleaseRecord,
  say: (unhealthy?: Unhealthy) => void,
): Promise<void> {
  const scope = { ...access, namespace, labelSelector: HELM_SELECTOR, settled: true };
  // Chained, so that the manifest can be freed as soon as the watch has begun.
  const watch = (): Promise<void> =>
    readStoredManifest(access, record)
      .then(objectsIn)
      .then((objects) => awaitHealth(objects.filter(canDegrade), { ...scope, onHealthy: say, onUnhealthy: say }));
  await retryWithBackoff(BACKOFF, access.signal, watch, (error) => {
    say({ message: `revision ${record.revision} cannot be read: ${messageOf(error)}`, failed: false, unknown: true });
  });
}
