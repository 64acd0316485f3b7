import { retryWithBackoff, sameJson, type ObservedRelease } from '@beachhead/core';
import type { ReleaseStatus } from '@beachhead/profiles';
import { outdates, type RecordChange } from '../record/record-watch.ts';
import { deployedIn, isUnfinished } from '../record/release-history.ts';
import type { ClusterLink } from './cluster-link.ts';
import { HealthWatch } from './health-watch.ts';
import { readView, seenIn, type ReleaseView } from './release-view.ts';

const BACKOFF = { first: 1000, longest: 60_000 };

/** Follows the records and the health of a release that must not be touched. It never writes. */
export class ReleaseObserver {
  readonly #onChange: () => void;
  readonly #health: HealthWatch;
  #subject?: { release: ObservedRelease; link: ClusterLink };
  #reading = new AbortController();
  #view?: ReleaseView;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    this.#health = new HealthWatch(onChange);
  }

  /** `Done` means only that the release's records have been read. */
  get status(): ReleaseStatus {
    if (!this.#view) return { phase: 'Unchecked' };
    const health = this.#health.healthOf(deployedIn(this.#view.records.history));
    return { phase: 'Done', seen: seenIn(this.#view), ...health };
  }

  /** Does nothing if the release is already observed with the same settings and link. */
  observe(release: ObservedRelease, link: ClusterLink): void {
    if (link === this.#subject?.link && sameJson(release, this.#subject.release)) return;
    this.#subject = { release, link };
    void this.#read();
  }

  notice(change: RecordChange): void {
    if (!this.#view || outdates(change, this.#view.records.history)) void this.#read();
  }

  stop(): void {
    this.#subject = undefined;
    this.#reading.abort();
    this.#health.stop();
  }

  async #read(): Promise<void> {
    this.#reading.abort();
    const { signal } = (this.#reading = new AbortController());
    if (!this.#subject) return;
    const { release, link } = this.#subject;
    const view = await retryWithBackoff(BACKOFF, signal, () => readView(link, release, signal));
    if (view && !signal.aborted) await this.#accept(release, view, signal);
  }

  async #accept(release: ObservedRelease, view: ReleaseView, signal: AbortSignal): Promise<void> {
    const { latest, history } = view.records;
    const deployed = deployedIn(history);
    if (deployed && latest && !isUnfinished(latest)) this.#health.watch(view.link.client, release, deployed);
    else this.#health.stop();
    await this.#health.firstLook(signal);
    if (signal.aborted) return;
    this.#view = view;
    this.#onChange();
  }
}
