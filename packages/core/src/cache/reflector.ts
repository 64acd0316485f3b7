import { codeOf } from '../api/failure.ts';
import type { Kind } from '../api/kind.ts';
import type { KubeObject } from '../api/object.ts';
import { isApiError } from '../client/api-error.ts';
import type { KubeClient, ListOptions, WatchEvent } from '../client/client.ts';
import { type Backoff, backoffDelay } from '../queue/backoff.ts';
import { pause } from '../queue/deadline.ts';

export interface ReflectorOptions extends Omit<ListOptions, 'signal' | 'timeout'> {
  /** Milliseconds of silence after which a watch is given up and opened again [90 s]. */
  idleTimeout?: number;
  backoff?: Backoff;
  /** Called for each failure. The next attempt follows by itself. */
  onError?(error: unknown): void;
}

export interface Sink<T extends KubeObject> {
  /** Reads the present state and returns its resourceVersion. `kind` is in the version that is served. */
  list(kind: Kind<T>, options: ListOptions): Promise<string>;
  event(event: WatchEvent<T>): void;
  /** The server does not have the kind, for now. */
  missing(): void;
}

const BACKOFF: Backoff = { first: 100, longest: 5000 };
const HEALTHY_WATCH = 1000;

/** Lists, then watches from there, until the signal is aborted. Nothing else ends it. */
export async function reflect<T extends KubeObject>(
  client: KubeClient,
  wanted: Kind<T>,
  sink: Sink<T>,
  options: ReflectorOptions,
  signal: AbortSignal,
): Promise<void> {
  const { namespace, labelSelector, fieldSelector, metadataOnly, pageSize } = options;
  const scope = { namespace, labelSelector, fieldSelector, metadataOnly, pageSize, signal };
  let kind: Kind<T> | undefined = wanted;
  let resourceVersion: string | undefined;
  let failures = 0;
  // Only the first list: a later one from another server's cache could be older than what has been seen.
  let { cached } = options;

  while (!signal.aborted) {
    const began = performance.now();
    try {
      kind ??= await client.locate(wanted, { signal });
      if (kind) {
        resourceVersion ??= await sink.list(kind, { ...scope, cached });
        cached = false;
        for await (const event of client.watch(kind, { ...scope, resourceVersion, timeout: options.idleTimeout })) {
          resourceVersion = event.object.metadata.resourceVersion;
          failures = 0;
          sink.event(event);
        }
        if (performance.now() - began > HEALTHY_WATCH) failures = 0;
      } else {
        sink.missing();
      }
    } catch (error) {
      if (signal.aborted) return;
      if (isApiError(error, 404)) kind = undefined;
      if (isApiError(error, 404, 410) || isFromTheFuture(error)) resourceVersion = undefined;
      // A quiet watch cannot be told from a dead one, so its time-out is no error. If it was dead, the next one fails.
      else if (codeOf(error) === 'ETIMEDOUT' && resourceVersion) failures = 0;
      else options.onError?.(error);
    }
    await pause(backoffDelay(options.backoff ?? BACKOFF, ++failures), signal);
  }
}

// After etcd is restored from a backup, our position is ahead of the server's.
function isFromTheFuture(error: unknown): boolean {
  return isApiError(error) && error.causes.some(({ reason }) => reason === 'ResourceVersionTooLarge');
}
