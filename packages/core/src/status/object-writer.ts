import { wait } from '../api/failure.ts';
import { type Kind, resourceNameOf } from '../api/kind.ts';
import { type KubeObject, titleOf } from '../api/object.ts';
import type { Caches } from '../cache/caches.ts';
import { ApiError, isApiError } from '../client/api-error.ts';
import type { KubeClient } from '../client/client.ts';
import { retryOnConflict } from '../client/retry-on-conflict.ts';
import { withDefaults } from '../schema/defaults.ts';
import type { DefinedKind } from '../schema/define-kind.ts';
import { hashOf } from '../values/json.ts';
import { isAlreadyApplied, receiptFor, withListsOf } from './already-applied.ts';
import { mergePatch } from './merge-patch.ts';
import type { WithStatus } from './state.ts';

const CONFLICT_ATTEMPTS = 5;
// Under a CRD that lacks a field we set, an error is safer than an object that quietly means something else.
const STRICT = { fieldValidation: 'Strict' } as const;

/** Writes objects only when that changes something, and shows each result in the caches at once. */
export class ObjectWriter {
  readonly #client: KubeClient;
  readonly #caches: Caches;
  /** By UID, what was last sent and what the server made of it: a CRD's pruning or defaults make those differ. */
  readonly #sent = new Map<string, { applied?: string; pruned?: string }>();
  /** By UID, the update under way. Two controllers that patch one object at once would cost a conflict. */
  readonly #updates = new Map<string | undefined, Promise<unknown>>();
  readonly #replies = new WeakSet<KubeObject>();

  constructor(client: KubeClient, caches: Caches) {
    this.#client = client;
    this.#caches = caches;
  }

  /** Whether a method really wrote this object, rather than found it as it should be. */
  isReply(object: KubeObject): boolean {
    return this.#replies.has(object);
  }

  forget({ metadata }: KubeObject): void {
    this.#sent.delete(metadata.uid ?? '');
  }

  async apply<T extends KubeObject>(kind: Kind<T>, desired: T): Promise<T> {
    const live = this.#caches.informerOf(kind)?.store.get(desired.metadata);
    const receipt = this.#sent.get(live?.metadata.uid ?? '')?.applied;
    if (live && isAlreadyApplied(live, desired, this.#client.fieldManager, receipt)) return live;
    // A restart loses the receipts.
    if (live && !receipt && 'definition' in kind) {
      const expected = withListsOf(withDefaults(kind as unknown as DefinedKind, desired), desired);
      if (isAlreadyApplied(live, expected, this.#client.fieldManager)) return live;
    }
    const applied = this.#accept(kind, await this.#client.apply(this.#served(kind), desired, STRICT));
    this.#remember(kind, applied, { applied: receiptFor(desired, applied) });
    return applied;
  }

  async create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<T> {
    return this.#accept(kind, await this.#client.create(this.#served(kind), object, STRICT));
  }

  async delete<T extends KubeObject>(kind: Kind<T>, { metadata }: T): Promise<void> {
    if (metadata.deletionTimestamp) return;
    try {
      await this.#client.delete(this.#served(kind), metadata, { uid: metadata.uid });
    } catch (error) {
      if (!isApiError(error, 409)) throw error;
    }
  }

  async setStatus<T extends KubeObject>(kind: Kind<T>, object: T, status: object): Promise<T> {
    const changesTo = ({ status: stored = {} }: WithStatus): object => mergePatch(stored, { ...stored, ...status });
    const patchFor = (current: T): object | undefined => {
      const changes = changesTo(current);
      if (Object.keys(changes).length === 0) return undefined;
      const { pruned } = this.#sent.get(current.metadata.uid ?? '') ?? {};
      return pruned && pruned === hashOf(changes) ? undefined : { status: changes };
    };
    const written = await this.update(kind, object, patchFor, 'status');
    if (!this.isReply(written)) return written;
    const left = changesTo(written);
    this.#remember(kind, written, { pruned: Object.keys(left).length > 0 ? hashOf(left) : undefined });
    return written;
  }

  /** Sends the merge patch that `patchFor` makes of the newest version of this very object, if it makes one. */
  async update<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    patchFor: (current: T) => object | undefined,
    subresource?: string,
  ): Promise<T> {
    const { uid } = object.metadata;
    while (this.#updates.has(uid)) await this.#updates.get(uid)?.catch(() => undefined);
    const update = this.#update(kind, object, patchFor, subresource).finally(() => this.#updates.delete(uid));
    this.#updates.set(uid, update);
    return update;
  }

  async #update<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    patchFor: (current: T) => object | undefined,
    subresource?: string,
  ): Promise<T> {
    const cached = this.#caches.informerOf(kind)?.store.get(object.metadata);
    const reread = async (): Promise<T | undefined> => {
      const fresh = await this.#client.get(this.#served(kind), object.metadata);
      // Cached as a separate change. Otherwise it would look like part of our own write, and requeue no reader.
      if (fresh) this.#absorb(kind, fresh);
      return fresh;
    };
    let current: T | undefined = cached?.metadata.uid === object.metadata.uid ? cached : object;
    const written = await retryOnConflict({ attempts: CONFLICT_ATTEMPTS }, async (attempt) => {
      if (attempt > 1) current = await reread();
      if (!current || current.metadata.uid !== object.metadata.uid) return undefined;
      const patch: { metadata?: object } | undefined = patchFor(current);
      if (!patch) return current;
      const guarded = { ...patch, metadata: { ...patch.metadata, resourceVersion: current.metadata.resourceVersion } };
      return this.#accept(
        kind,
        await this.#client.patch(this.#served(kind), object.metadata, guarded, { subresource }),
      );
    });
    if (written) return written;
    throw new ApiError(current ? 409 : 404, { message: `${titleOf(object)} was deleted meanwhile` });
  }

  #served<T extends KubeObject>(kind: Kind<T>): Kind<T> {
    const informer = this.#caches.informerOf(kind);
    if (!informer) return kind;
    if (informer.served) return informer.served;
    throw wait('CRDMissing', `the CRD ${resourceNameOf(kind)} is not installed. Apply it from Beachhead's crds/.`);
  }

  #accept<T extends KubeObject>(kind: Kind<T>, reply: T): T {
    this.#replies.add(reply);
    this.#absorb(kind, reply);
    return reply;
  }

  #absorb<T extends KubeObject>(kind: Kind<T>, object: T): void {
    const { namespace, deletionTimestamp, finalizers } = object.metadata;
    const gone = deletionTimestamp && !finalizers?.length;
    if (!gone && (!kind.namespaced || this.#caches.covers(namespace))) this.#caches.informerOf(kind)?.absorb(object);
  }

  #remember<T extends KubeObject>(kind: Kind<T>, { metadata }: T, sent: { applied?: string; pruned?: string }): void {
    // Only cached objects are remembered, since `forget` is called only when an object leaves a cache.
    if (!metadata.uid || this.#caches.informerOf(kind)?.store.get(metadata)?.metadata.uid !== metadata.uid) return;
    this.#sent.set(metadata.uid, { ...this.#sent.get(metadata.uid), ...sent });
  }
}
