import { randomBytes } from 'node:crypto';
import PQueue from 'p-queue';
import { KubeEvent } from '../api/builtin-kinds.ts';
import { timestamp } from '../api/condition.ts';
import { messageOf } from '../api/failure.ts';
import type { KubeObject } from '../api/object.ts';
import type { EventReport } from '../api/outcome.ts';
import type { KubeClient } from '../client/client.ts';
import type { Logger } from '../logging/logger.ts';
import { clip } from '../values/message-text.ts';

const REMEMBERED = 1000;
const BACKLOG = 1000;

/** Writes events in the background. They are best-effort, so one that cannot be written is dropped. */
export class EventRecorder {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #writes = new PQueue({ concurrency: 1 });
  readonly #recent = new Map<string, { name: string; count: number; firstTimestamp: string }>();

  constructor(client: KubeClient, log: Logger) {
    this.#client = client;
    this.#log = log;
  }

  record(object: KubeObject, { type, reason, message, annotations }: EventReport): void {
    if (this.#writes.size >= BACKLOG) return;
    const { apiVersion, kind, metadata } = object;
    const { name, count, firstTimestamp } = this.#count(object, `${type} ${reason} ${message}`);
    const event: KubeEvent = {
      apiVersion: 'v1',
      kind: 'Event',
      // The API server accepts events about cluster-scoped objects only in this namespace.
      metadata: { name, namespace: metadata.namespace ?? 'default', annotations },
      involvedObject: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace, uid: metadata.uid },
      source: { component: this.#client.fieldManager },
      ...{ type, reason, message: clip(message, 1024), count, firstTimestamp, lastTimestamp: timestamp() },
    };
    this.#writes
      .add(() => (count === 1 ? this.#client.create(KubeEvent, event) : this.#client.apply(KubeEvent, event)))
      .catch((error: unknown) => this.#log.debug('An event was dropped', { reason, error: messageOf(error) }));
  }

  flushed(): Promise<void> {
    return this.#writes.onIdle();
  }

  #count({ metadata }: KubeObject, text: string): { name: string; count: number; firstTimestamp: string } {
    const key = `${metadata.uid} ${text}`;
    const series = this.#recent.get(key) ?? {
      name: `${metadata.name.slice(0, 200).replace(/[.-]+$/, '')}.${randomBytes(8).toString('hex')}`,
      count: 0,
      firstTimestamp: timestamp(),
    };
    series.count++;
    this.#recent.delete(key);
    this.#recent.set(key, series);
    const [oldest] = this.#recent.keys();
    if (oldest && this.#recent.size > REMEMBERED) this.#recent.delete(oldest);
    return series;
  }
}
