import { isApiError, messageOf, ownerReferenceTo, ReleaseHistory } from '@beachhead/core';
import type { EventReport, HistoryEntry, KubeClient, Logger, ObjectName } from '@beachhead/core';
import type { Cluster } from '@beachhead/profiles';
import { historyNameOf } from '@beachhead/profiles';
import { storedReleasesOf, withEntries } from './bounds.ts';
import { nextEntryOf, type LastKnown, type NewEntry } from './next-entry.ts';
import { isUnderWay, type ReleaseObservation } from './observations.ts';

/** The in-memory state of one cluster's history. Entries that are already stored are not kept here. */
interface HistoryState {
  cluster: Cluster;
  /** Undefined until the stored history has been read. */
  releases?: Map<string, LastKnown>;
  /** The read found no history, and nothing has been written since. */
  absent?: boolean;
  unwritten: HistoryEntry[];
  /** When `unwritten` is flushed, even if more entries are expected. */
  due?: number;
  /** After a failure, when the next request to the hub is allowed. */
  retryAt?: number;
}

/** How long an entry waits for those of the cluster's other releases, so that they share one write. */
const GATHERING_TIME = 10_000;
const RETRY_DELAY = { refused: 300_000, other: 5000 };

/** Keeps a ReleaseHistory for each cluster. A fault of its own is logged, and never holds up a release. */
export class HistoryRecorder {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #clusters = new Map<string, HistoryState>();

  constructor(client: KubeClient, log: Logger) {
    this.#client = client;
    this.#log = log;
  }

  /** Records what has changed. Returns the milliseconds after which it must be called again, if it must. */
  async record(
    key: string,
    cluster: Cluster,
    observations: readonly ReleaseObservation[],
  ): Promise<number | undefined> {
    const before = this.#clusters.get(key);
    const held = before && before.cluster.metadata.uid === cluster.metadata.uid ? before : { cluster, unwritten: [] };
    this.#clusters.set(key, held);
    if (!held.releases && observations.length === 0) return undefined;
    if (!held.releases) await this.#attempt(key, held, () => this.#load(held));

    const { releases } = held;
    for (const observation of releases ? observations : []) {
      const { known, entry } = nextEntryOf(releases?.get(observation.release), observation);
      if (entry) this.#enter(held, entry);
      if (known) releases?.set(observation.release, known);
    }
    if (held.due !== undefined && (held.due <= Date.now() || !observations.some(isUnderWay))) {
      await this.#attempt(key, held, () => this.#write(held));
    }
    const next = held.retryAt ?? held.due;
    return next && Math.max(next - Date.now(), 1);
  }

  /** Records a drift repair from its event, since a repair makes no revision. Returns whether it added an entry. */
  notice(key: string, release: string, { reason, message }: EventReport): boolean {
    const held = this.#clusters.get(key);
    const { declaredBy, version, revision } = held?.releases?.get(release) ?? {};
    if (!held || !declaredBy || reason !== 'DriftRepaired') return false;
    const deployed = { version, revision };
    this.#enter(held, {
      release,
      declaredBy,
      from: deployed,
      to: deployed,
      causes: ['Drift'],
      result: 'Repaired',
      message,
    });
    return true;
  }

  forget(key: string): undefined {
    this.#clusters.delete(key);
  }

  /** Writes what is still being gathered. */
  async flush(): Promise<void> {
    const owing = [...this.#clusters].filter(([, { unwritten }]) => unwritten.length > 0);
    await Promise.all(owing.map(([key, held]) => this.#attempt(key, held, () => this.#write(held))));
  }

  #enter(held: HistoryState, entry: NewEntry): void {
    held.unwritten = withEntries(held.unwritten, [{ time: new Date().toISOString(), ...entry }]);
    // Written at once: other entries can be derived again after a crash, but the summary is about to drop this release.
    const isLast = entry.result === 'Removed' || entry.result === 'Left';
    held.due = isLast ? Date.now() : (held.due ?? Date.now() + GATHERING_TIME);
  }

  async #load(held: HistoryState): Promise<void> {
    const stored = await this.#client.get(ReleaseHistory, nameOf(held.cluster));
    held.absent = !stored;
    held.releases = new Map(stored?.spec.releases.map((known) => [known.release, known]));
  }

  async #write(held: HistoryState): Promise<void> {
    const { cluster, unwritten, absent } = held;
    held.absent = false;
    const releases = storedReleasesOf([...(held.releases?.values() ?? [])]);
    const stored = absent ? undefined : await this.#client.get(ReleaseHistory, nameOf(cluster));
    const history = {
      apiVersion: ReleaseHistory.apiVersion,
      kind: ReleaseHistory.kind,
      metadata: { ...stored?.metadata, ...nameOf(cluster), ownerReferences: [ownerReferenceTo(cluster)] },
      spec: { cluster: cluster.metadata.name, entries: withEntries(stored?.spec.entries ?? [], unwritten), releases },
    };
    try {
      await (stored ? this.#client.replace(ReleaseHistory, history) : this.#client.create(ReleaseHistory, history));
    } catch (error) {
      if (absent && isApiError(error, 409)) return this.#write(held);
      throw error;
    }
    held.unwritten = held.unwritten.filter((entry) => !unwritten.includes(entry));
    if (held.unwritten.length === 0) held.due = undefined;
  }

  async #attempt(key: string, held: HistoryState, request: () => Promise<void>): Promise<void> {
    if (held.retryAt !== undefined && Date.now() < held.retryAt) return;
    held.retryAt = undefined;
    try {
      await request();
    } catch (error) {
      const lasting = isApiError(error, 403, 404);
      held.retryAt = Date.now() + (lasting ? RETRY_DELAY.refused : RETRY_DELAY.other);
      const fix = lasting ? 'Run "beachhead install", which applies its CRD and the roles.' : undefined;
      this.#log.warn('A history cannot be kept for now', { cluster: key, error: messageOf(error), fix });
    }
  }
}

function nameOf({ kind, metadata: { namespace, name } }: Cluster): ObjectName {
  return { namespace, name: historyNameOf(kind, name) };
}
