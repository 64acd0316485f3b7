import { isApiError, retry, Secret, type AnyObject, type KubeClient, type ObjectMeta } from '@beachhead/core';
import { placed, type Access } from '@beachhead/objects';
import type { ReleaseName } from '@beachhead/profiles';
import { LRUCache } from 'lru-cache';
import { randomUUID } from 'node:crypto';
import type { History } from './release-history.ts';
import { markLabels, recordOf, type Labels, type ReleaseRecord, type RevisionMark } from './release-labels.ts';
import { decodePayload, objectsIn, Revision, type Payload } from './revision.ts';

/** Helm's own field manager, so that a later helm command has no conflict with what Beachhead wrote. */
export const FIELD_MANAGER = 'helm';

/**
 * Cached, since a change reads a record's manifest several times, and a record can be a megabyte. Helm never edits a
 * stored one.
 */
const manifests = new LRUCache<string, string>({
  maxSize: 8 * 2 ** 20,
  sizeCalculation: ({ length }) => length + 100,
  ttl: 30_000,
  ttlAutopurge: true,
});
const clientIds = new WeakMap<KubeClient, string>();

/**
 * The Helm records of one release. `history` follows each write that is made through it. A write fails with
 * `ReleaseBusy` if someone else has changed that record since it was read.
 */
export class ReleaseRecords {
  /** Newest first. */
  history: History = [];
  readonly #access: Access;
  readonly #name: ReleaseName;

  private constructor(access: Access, { releaseName, releaseNamespace }: ReleaseName) {
    this.#access = access;
    this.#name = { releaseName, releaseNamespace };
  }

  /** Reads only the metadata, and no payload, which can be a megabyte for each revision. */
  static async read(access: Access, name: ReleaseName): Promise<ReleaseRecords> {
    const { client, signal } = access;
    const scope = { namespace: name.releaseNamespace, labelSelector: `owner=helm,name=${name.releaseName}` };
    const records = new ReleaseRecords(access, name);
    records.history = (await client.list(Secret, { ...scope, metadataOnly: true, signal }))
      .map(({ metadata }) => recordOf(metadata))
      .filter(({ revision }) => Number.isInteger(revision))
      .sort((a, b) => b.revision - a.revision);
    return records;
  }

  get latest(): ReleaseRecord | undefined {
    return this.history[0];
  }

  get nextRevision(): number {
    return (this.latest?.revision ?? 0) + 1;
  }

  /** The record of a revision as it was last read or written. */
  at(revision: number): ReleaseRecord {
    const record = this.history.find((one) => one.revision === revision);
    if (!record) throw busy();
    return record;
  }

  payloadOf(record: ReleaseRecord): Promise<Payload> {
    return readPayload(this.#access, record);
  }

  /** The objects of some revisions, without hooks, each in its namespace. */
  async objectsOf(...records: (ReleaseRecord | undefined)[]): Promise<AnyObject[]> {
    const lists: AnyObject[][] = [];
    for (const record of new Set(records)) {
      if (record) lists.push(await objectsIn(await readStoredManifest(this.#access, record)));
    }
    return placed(this.#access, lists.flat(), this.#name.releaseNamespace);
  }

  /** A stored revision, to work on. */
  async open(record: ReleaseRecord): Promise<Revision> {
    return Revision.of({ ...(await this.payloadOf(record)), version: record.revision });
  }

  async create(revision: Revision, custom: Labels): Promise<void> {
    const { releaseName: name, releaseNamespace: namespace } = this.#name;
    const { labels, data } = contentOf(revision);
    const all = {
      ...custom,
      ...labels,
      createdAt: labels.modifiedAt,
      name,
      owner: 'helm',
      version: `${revision.number}`,
    };
    const metadata = {
      name: `sh.helm.release.v1.${name}.v${revision.number}`,
      namespace,
      labels: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null)),
    };
    const secret = { apiVersion: 'v1', kind: 'Secret', type: 'helm.sh/release.v1', metadata, data };
    const record = await this.#absorb(this.#access.client.create(Secret, secret, this.#writing));
    manifests.set(keyOf(this.#access, record), await revision.manifest());
  }

  /** Stores a revision's `info` and `hooks` as they are now. */
  async save(revision: Revision, change: Labels = {}): Promise<void> {
    const { labels, data } = contentOf(revision);
    await this.#patch(revision.number, { labels: { ...change, ...labels } }, data);
  }

  /** Gives a stored revision another status. */
  async setStatus(
    record: ReleaseRecord,
    info: { status: string; description?: string },
    change?: Labels,
  ): Promise<void> {
    const revision = await this.open(record);
    revision.info = { ...revision.info, ...info };
    await this.save(revision, change);
  }

  /** Changes a record's metadata alone. */
  amend(revision: number, change: { labels?: Labels; annotations?: Record<string, string> }): Promise<ReleaseRecord> {
    return this.#patch(revision, change);
  }

  mark(revision: number, marks: Partial<Record<RevisionMark, boolean>>): Promise<ReleaseRecord> {
    return this.#patch(revision, { labels: markLabels(marks, revision) });
  }

  async delete(records: readonly ReleaseRecord[]): Promise<void> {
    const { client, signal } = this.#access;
    // Oldest first, so that an interruption never makes an old revision the latest.
    for (const { secret, revision } of records.toReversed()) {
      await client.delete(Secret, secret, { uid: secret.uid, signal }).catch(rethrow);
      this.history = this.history.filter((record) => record.revision !== revision);
    }
  }

  get #writing(): { fieldManager: string; metadataOnly: true; signal: AbortSignal } {
    return { fieldManager: FIELD_MANAGER, metadataOnly: true, signal: this.#access.signal };
  }

  async #patch(revision: number, change: object, data?: object): Promise<ReleaseRecord> {
    const { secret } = this.at(revision);
    const patch = { metadata: { resourceVersion: secret.resourceVersion, ...change }, data };
    const written = this.#access.client.patch(Secret, secret, patch, this.#writing);
    return this.#absorb(
      written.catch((error: unknown) => (isApiError(error, 404) ? Promise.reject(busy()) : rethrow(error))),
    );
  }

  async #absorb(written: Promise<{ metadata: ObjectMeta }>): Promise<ReleaseRecord> {
    const record = recordOf((await written.catch(rethrow)).metadata);
    const others = this.history.filter(({ revision }) => revision !== record.revision);
    this.history = [record, ...others].sort((a, b) => b.revision - a.revision);
    return record;
  }
}

/** The manifest of a stored revision. */
export async function readStoredManifest(access: Access, record: ReleaseRecord): Promise<string> {
  return manifests.get(keyOf(access, record)) ?? (await readPayload(access, record)).manifest ?? '';
}

async function readPayload(access: Access, record: ReleaseRecord): Promise<Payload> {
  const [{ client, signal }, { secret }] = [access, record];
  const found = await client.get(Secret, secret, { signal });
  if (!found) throw retry('ReleaseBusy', `someone else has just deleted its record ${secret.name}.`);
  const payload = await decodePayload(found.data?.release ?? '').catch(() => {
    throw retry('DamagedRecord', `Secret ${secret.namespace}/${secret.name} holds no Helm release. Delete it.`);
  });
  manifests.set(keyOf(access, record), payload.manifest ?? '');
  return payload;
}

// A server can claim any UID, so the cache key also names the client, and clusters cannot share an entry.
function keyOf({ client }: Access, { secret }: ReleaseRecord): string {
  if (!clientIds.has(client)) clientIds.set(client, randomUUID());
  return `${clientIds.get(client)} ${secret.uid}`;
}

function contentOf(revision: Revision): { labels: { status: string; modifiedAt: string }; data: { release: string } } {
  return {
    labels: { status: revision.info.status, modifiedAt: String(Math.floor(Date.now() / 1000)) },
    data: { release: revision.encode().toString('base64') },
  };
}

function busy(): Error {
  return retry('ReleaseBusy', 'someone else has just changed its Helm record.');
}

// A ResourceQuota that counts Secrets can answer 409 too, and names itself.
function rethrow(error: unknown): never {
  throw isApiError(error, 409) && error.resource !== 'resourcequotas' ? busy() : error;
}
