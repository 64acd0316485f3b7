import { type CompiledQuery, compileQuery, extractFields } from '@beachhead/agents';
import { backoffDelay, Informer, pause, whenAborted } from '@beachhead/core';
import type { KubeClient, KubeObject, SyncQuery } from '@beachhead/core';
import { locateKind, notServed, problemOf } from './locate-kind.ts';
import { reportStatusOf, type Extract, type ReportStatus } from './report-status.ts';

const BACKOFF = { first: 250, longest: 10_000 };
// A kind may allow a list and then refuse the watch. Without this wait, its objects would flap with each attempt.
const WATCH_GRACE = 250;

/** Follows the objects that one query names, whether or not the hub can be reached. */
export class Collector {
  readonly #client: KubeClient;
  readonly #onChange: () => void;
  readonly #life = new AbortController();
  #findings: (() => ReportStatus) | undefined;
  #attempt: AbortController | undefined;
  #failures = 0;

  constructor(client: KubeClient, query: SyncQuery, onChange: () => void) {
    this.#client = client;
    this.#onChange = onChange;
    void this.#run(query);
  }

  /** Undefined until the cluster has answered: an empty cache is no evidence that nothing matches. */
  get findings(): ReportStatus | undefined {
    return this.#findings?.();
  }

  stop(): void {
    this.#life.abort();
    this.#attempt?.abort();
  }

  async #run(query: SyncQuery): Promise<void> {
    while (!this.#life.signal.aborted) {
      const attempt = (this.#attempt = new AbortController());
      try {
        await this.#watch(compileQuery(query), attempt);
      } catch (error) {
        const findings = problemOf(error, query);
        if (!this.#life.signal.aborted) this.#show(() => findings);
      }
      attempt.abort();
      await pause(backoffDelay(BACKOFF, ++this.#failures), this.#life.signal);
    }
  }

  /** Throws if no watch can be started. Returns if it breaks later, and the findings stay until the next attempt. */
  async #watch(query: CompiledQuery, attempt: AbortController): Promise<void> {
    const { signal } = attempt;
    const kind = await locateKind(this.#client, query, signal);
    const informer = new Informer<Extract>(this.#client, kind, {
      namespace: query.namespace,
      labelSelector: query.labelSelector,
      pageSize: 100,
      trim: (object) => extractOf(object, query),
      onError: (error) => attempt.abort(error),
    });
    // An informer would go on in another version of the kind, where the paths may mean something else.
    const checkVersion = (): void => {
      if (informer.served?.apiVersion !== kind.apiVersion) attempt.abort(notServed(query));
    };
    informer.onServed(checkVersion);
    await informer.start(signal);
    checkVersion();
    await pause(WATCH_GRACE, signal);
    signal.throwIfAborted();

    this.#failures = 0;
    informer.onChange(this.#onChange);
    this.#show(() => reportStatusOf(informer.store.list(), query.maxObjects));
    await whenAborted(signal);
  }

  #show(findings: () => ReportStatus): void {
    this.#findings = findings;
    this.#onChange();
  }
}

function extractOf(object: KubeObject, { fields }: CompiledQuery): Extract {
  const { namespace, name, uid, resourceVersion, creationTimestamp } = object.metadata;
  const metadata = { namespace, name, uid, resourceVersion, creationTimestamp };
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, fields: extractFields(fields, object) };
}
