import { messageOf, pause, type Artifact, type KubeObject, type Logger } from '@beachhead/core';
import { posix } from 'node:path';
import PQueue from 'p-queue';
import { fileNameOf, folderOf, storagePathOf, type ArtifactStore, type Source } from './artifact-store.ts';
import type { OpenFile } from './digest-index.ts';
import type { Peers } from './peers.ts';

interface SourceState {
  source: Source;
  /** The result of the last check for its artifact. */
  state?: 'held' | 'absent' | 'unknown';
  /** The queue of work on the source's folder, which runs one task at a time. */
  work: Promise<void>;
  queued?: boolean;
  inPass?: boolean;
  wake?: () => void;
}

interface ReplicaParts {
  store: ArtifactStore;
  peers: Peers;
  log: Logger;
  leading(this: void): boolean;
}

/** Keeps this process's store in sync with the artifacts in the sources' statuses, as leader or as standby. */
export class Replica {
  readonly #parts: ReplicaParts;
  readonly #holdings = new Map<string, SourceState>();
  readonly #checks = new PQueue({ concurrency: 8 });
  #ready = false;

  constructor(parts: ReplicaParts) {
    this.#parts = parts;
  }

  /** True once every obtainable artifact has been stored. From then on, a missing file is proxied from a peer. */
  get ready(): boolean {
    const leading = this.#parts.leading();
    return (this.#ready ||= [...this.#holdings.values()].every(
      ({ source, state }) => !advertisedBy(source) || (state !== undefined && (leading || state !== 'unknown')),
    ));
  }

  follow(source: Source): void {
    const holding = this.#holdingOf(source);
    const [before, now] = [advertisedBy(holding.source), advertisedBy(source)];
    holding.source = source;
    if (!holding.state || before?.path !== now?.path || before?.digest !== now?.digest) this.#check(holding);
  }

  drop(source: KubeObject): void {
    const holding = this.#holdings.get(folderOf(source));
    if (!holding) return;
    const gone = (holding.source = { ...holding.source, status: undefined });
    void this.#inTurn(holding, async () => {
      await this.#parts.store.remove(source);
      if (holding.source === gone) this.#holdings.delete(folderOf(source));
    });
  }

  /** Runs a pass, after getting its source's artifact from another replica if need be. A later loss calls `wake`. */
  async during<R>(source: Source, wake: () => void, pass: () => R | Promise<R>): Promise<R> {
    const holding = this.#holdingOf(source);
    holding.inPass = true;
    try {
      await this.#inTurn(holding, () => this.#secure(holding, source));
      return await pass();
    } finally {
      Object.assign(holding, { inPass: false, wake });
    }
  }

  /** Checks every advertised file at each interval, until the signal is aborted. */
  async patrol(interval: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await pause(this.#ready ? interval : Math.min(interval, 250), signal);
      for (const holding of this.#holdings.values()) this.#check(holding);
    }
  }

  async open(requested: string, { fromPeer }: { fromPeer: boolean }): Promise<OpenFile | undefined> {
    const { store, peers, leading } = this.#parts;
    const holding = this.#holdings.get(posix.dirname(requested));
    const path = holding ? resolveAlias(holding.source, requested) : requested;
    const file = await store.digests.read(path);
    if (file) return file;
    if (holding) this.#check(holding);
    // A standby's cache may not show a new artifact yet, so it relays any path. The leader relays only advertised ones.
    const artifact = holding && advertisedBy(holding.source);
    if (fromPeer || (leading() && !(artifact && storagePathOf(holding.source, artifact) === path))) return undefined;
    const relayed = await peers.open(path);
    return typeof relayed === 'string' ? undefined : relayed;
  }

  #check(holding: SourceState): void {
    if (holding.queued || !this.#needsLook(holding)) return;
    holding.queued = true;
    const look = async (): Promise<void> => {
      if (this.#needsLook(holding)) await this.#secure(holding, holding.source);
      holding.queued = false;
      if (holding.state === 'held' || holding.inPass) return;
      holding.wake?.();
      holding.wake = undefined;
    };
    void this.#checks.add(() => this.#inTurn(holding, look).finally(() => (holding.queued = false)));
  }

  #needsLook(holding: SourceState): boolean {
    const { store, leading } = this.#parts;
    const artifact = advertisedBy(holding.source);
    if (!artifact || holding.inPass) return false;
    const path = storagePathOf(holding.source, artifact);
    // The leader's file may be ahead of the status, and must not be replaced by a copy of the old one.
    const digest = (leading() ? store.digests.digestOf(path) : undefined) ?? artifact.digest;
    if (!store.digests.vouches(path, digest)) return true;
    holding.state = 'held';
    return false;
  }

  async #secure(holding: SourceState, source: Source): Promise<void> {
    const artifact = advertisedBy(source);
    if (!artifact) return;
    const held = await this.#parts.store.digests.holds(storagePathOf(source, artifact), artifact.digest);
    holding.state = held ? 'held' : await this.#copy(source, artifact);
  }

  async #copy(source: Source, artifact: Artifact): Promise<SourceState['state']> {
    const { store, peers, log, leading } = this.#parts;
    const path = storagePathOf(source, artifact);
    const file = await peers.open(path);
    if (typeof file === 'string') return file;
    try {
      if (file.size !== (artifact.size ?? file.size)) throw new Error('the copy has another size');
      await store.put(source, file.content, ({ digest }) => {
        if (digest !== artifact.digest) throw new Error('the copy has another digest');
        return { name: fileNameOf(artifact), revision: artifact.revision };
      });
      if (!leading()) await store.prune(source, artifact);
      return 'held';
    } catch (error) {
      log.warn('A file was not copied from another replica', { path, error: messageOf(error) });
      return 'unknown';
    } finally {
      file.close();
    }
  }

  #inTurn(holding: SourceState, work: () => Promise<void>): Promise<void> {
    return (holding.work = holding.work.then(work).catch((error: unknown) => {
      this.#parts.log.warn('The store failed', { folder: folderOf(holding.source), error: messageOf(error) });
    }));
  }

  #holdingOf(source: Source): SourceState {
    const holding = this.#holdings.get(folderOf(source)) ?? { source, work: Promise.resolve() };
    this.#holdings.set(folderOf(source), holding);
    return holding;
  }
}

function advertisedBy({ metadata, status }: Source): Artifact | undefined {
  return metadata.deletionTimestamp ? undefined : status?.artifact;
}

/** Resolves the fixed name in `status.url` to the current artifact's path. */
function resolveAlias(source: Source, path: string): string {
  const artifact = advertisedBy(source);
  return artifact && source.status?.url?.endsWith(`/${path}`) ? storagePathOf(source, artifact) : path;
}
