import { backoffDelay, ConnectionError, isApiError, KubeClient, messageOf, Namespace } from '@beachhead/core';
import { pause, retry, timestamp, withDeadline, type Failure } from '@beachhead/core';
import type { Pacing } from './pacing.ts';

/** What the last probe of a cluster found. */
export type Reachability =
  /** `identity` changes when the cluster is rebuilt. It is missing if the credentials may not read it. */
  | { reachable: true; version: string; identity?: string; lastSeen: string }
  /** `failures` counts the probes that failed in a row. */
  | { reachable: false; failure: Failure; failures: number; lastSeen?: string };

const PROBE_INTERVAL = 60_000;
const PROBE_TIMEOUT = 10_000;
const PROBE_BACKOFF = { first: 500, longest: 30_000 };
/** Every cluster has this namespace from its first moment, and cannot delete it. */
const LANDMARK = 'kube-system';

/**
 * These codes share one message. A dead server alternates between them, and each new message costs a write to the hub.
 */
const UNREACHABLE_CODES = ['ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH'];

/** A client for one kubeconfig, and a probe that keeps asking whether it works. */
export class ClusterLink {
  readonly kubeconfig: string;
  readonly client: KubeClient;
  /** Undefined until the first probe ends. */
  reachability?: Reachability;
  readonly #closed = new AbortController();
  #rest = new AbortController();
  #brokenWatches = 0;

  constructor(kubeconfig: string, pacing: Pacing, onChange: () => void, beforeWrite?: () => void) {
    this.kubeconfig = kubeconfig;
    this.client = KubeClient.fromKubeconfig(kubeconfig, { beforeWrite });
    void this.#keepProbing(pacing, onChange);
  }

  /** Probes now, since a request has just failed. */
  doubt(): void {
    if (this.reachability?.reachable) this.#rest.abort();
  }

  close(): void {
    this.#closed.abort();
    this.#rest.abort();
    this.client.close();
  }

  async #keepProbing(pacing: Pacing, onChange: () => void): Promise<void> {
    while (!this.#closed.signal.aborted) {
      const before = this.reachability;
      const now = await pacing.probe(() => this.#probe(before));
      if (this.#closed.signal.aborted) return;
      this.reachability = now;
      const { signal } = (this.#rest = new AbortController());
      const same = now.reachable && before?.reachable && now.version === before.version;
      if (!same || now.identity !== before.identity) onChange();
      if (!now.reachable) await pause(backoffDelay(PROBE_BACKOFF, now.failures), signal);
      else if (!now.identity) await pause(PROBE_INTERVAL, signal);
      else await withDeadline(PROBE_INTERVAL, signal, (limit) => this.#restWhileConnected(limit));
    }
  }

  /** Holds a watch open only to notice when it ends, which shows at once that the server went down or was replaced. */
  async #restWhileConnected(signal: AbortSignal): Promise<void> {
    try {
      const options = { fieldSelector: `metadata.name=${LANDMARK}`, metadataOnly: true, signal };
      for await (const { type } of this.client.watch(Namespace, options)) if (type === 'DELETED') break;
    } catch (error) {
      if (isApiError(error, 403)) await pause(PROBE_INTERVAL, signal);
    }
    if (signal.aborted) this.#brokenWatches = 0;
    else await pause(backoffDelay({ first: 100, longest: PROBE_INTERVAL }, ++this.#brokenWatches), signal);
  }

  async #probe(before: Reachability | undefined): Promise<Reachability> {
    try {
      const identity = await this.#identify();
      const { gitVersion } = await this.#get<{ gitVersion: unknown }>('/version');
      return { reachable: true, version: String(gitVersion).slice(0, 64), identity, lastSeen: timestamp() };
    } catch (error) {
      const failures = before?.reachable === false ? before.failures + 1 : 1;
      return { reachable: false, failure: this.#failureOf(error), failures, lastSeen: before?.lastSeen };
    }
  }

  // Anyone may read /version. Any user who has logged in may read /api, and nobody else.
  async #identify(): Promise<string | undefined> {
    try {
      return (await this.#get<Namespace>(`/api/v1/namespaces/${LANDMARK}`)).metadata.uid;
    } catch (error) {
      if (!isApiError(error, 403, 404)) throw error;
      await this.#get('/api');
      return undefined;
    }
  }

  #get<T>(path: string): Promise<T> {
    return this.client.request<T>({ path, timeout: PROBE_TIMEOUT, signal: this.#closed.signal });
  }

  // The server's response body is left out: a kubeconfig can name any server that this process can reach.
  #failureOf(error: unknown): Failure {
    const { server } = this.client;
    const silent = error instanceof ConnectionError && UNREACHABLE_CODES.includes(error.code ?? '');
    const unanswered = silent ? `cannot reach the API server at ${server}` : messageOf(error);
    const answer = isApiError(error) ? `${server} answered with HTTP ${error.status}` : unanswered;
    return isApiError(error, 401, 403)
      ? retry('ClusterUnauthorized', `${answer}. Put valid credentials in the cluster's kubeconfig.`)
      : retry('ClusterUnreachable', `${answer}. Check that the cluster is up and that its kubeconfig is right.`);
  }
}
