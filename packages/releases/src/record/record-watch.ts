import { Informer, isApiError, Secret, type KubeClient } from '@beachhead/core';
import { releaseKeyOf } from '@beachhead/profiles';
import type { History } from './release-history.ts';
import { recordOf, type ReleaseRecord } from './release-labels.ts';

export interface RecordChange {
  record: ReleaseRecord;
  deleted: boolean;
}

const EVERYWHERE = '';

/** Follows the metadata of a cluster's Helm records: with one watch, or one per namespace if that is forbidden. */
export class RecordWatch {
  readonly #client: KubeClient;
  readonly #onChange: (releaseKey: string, change: RecordChange) => void;
  readonly #watches = new Map<string, AbortController>();
  #namespaces: readonly string[] = [];
  #confined = false;

  constructor(client: KubeClient, onChange: (releaseKey: string, change: RecordChange) => void) {
    this.#client = client;
    this.#onChange = onChange;
  }

  /** Covers at least these namespaces from now on. With none, it holds no connection. */
  cover(namespaces: readonly string[]): void {
    this.#namespaces = namespaces;
    const scopes = new Set(this.#confined ? namespaces : namespaces.map(() => EVERYWHERE));
    for (const [scope, watch] of this.#watches) {
      if (scopes.has(scope)) continue;
      watch.abort();
      this.#watches.delete(scope);
    }
    for (const scope of scopes) if (!this.#watches.has(scope)) this.#watches.set(scope, this.#start(scope));
  }

  #start(namespace: string): AbortController {
    const informer = new Informer(this.#client, Secret, {
      namespace,
      labelSelector: 'owner=helm',
      metadataOnly: true,
      backoff: { first: 250, longest: 30_000 },
      onError: (error) => {
        if (this.#confined || !isApiError(error, 403)) return;
        this.#confined = true;
        this.cover(this.#namespaces);
      },
    });
    informer.onChange((before, after) => {
      const metadata = (after ?? before)?.metadata;
      if (!metadata) return;
      const key = releaseKeyOf({
        releaseNamespace: metadata.namespace ?? '',
        releaseName: metadata.labels?.name ?? '',
      });
      this.#onChange(key, { record: recordOf(metadata), deleted: !after });
    });
    const watch = new AbortController();
    // `start` rejects only when it is stopped.
    informer.start(watch.signal).catch(() => undefined);
    return watch;
  }
}

/** Whether a change makes a history out of date. A watch lags, so most changes are in the history already. */
export function outdates({ record, deleted }: RecordChange, [latest]: History): boolean {
  if (deleted) return record.secret.uid === latest?.secret.uid;
  if (!latest) return true;
  if (Number(record.secret.resourceVersion) <= Number(latest.secret.resourceVersion)) return false;
  if (record.revision !== latest.revision) return record.revision > latest.revision;
  return record.status !== latest.status;
}
