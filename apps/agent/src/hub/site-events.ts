import { AGENT_NAME } from '@beachhead/agents';
import {
  Deployment,
  EventRecorder,
  type Failure,
  type KubeClient,
  type KubeObject,
  type Logger,
} from '@beachhead/core';

// Events expire after an hour, so a lasting fault is reported again at this interval.
const REMINDER = 600_000;

/** Reports the hub connection's state locally, as the hub may be unreachable: in the log, and in Deployment events. */
export class SiteEvents {
  readonly #log: Logger;
  readonly #events: EventRecorder;
  readonly #subject: Promise<KubeObject>;
  readonly #reportedAt = new Map<string, Map<string, number>>();

  constructor({ client, namespace, log }: { client: KubeClient; namespace: string; log: Logger }) {
    this.#log = log;
    this.#events = new EventRecorder(client, log);
    const named = {
      apiVersion: Deployment.apiVersion,
      kind: Deployment.kind,
      metadata: { namespace, name: AGENT_NAME },
    };
    this.#subject = client.get(Deployment, named.metadata).then(
      (found) => found ?? named,
      () => named,
    );
  }

  /** Reports a failure. The same reason for the same topic is repeated only once per `REMINDER`. */
  fault(topic: string, { reason, message }: Failure): void {
    const reportedAt = this.#reportedAt.get(topic) ?? new Map<string, number>();
    if (performance.now() - (reportedAt.get(reason) ?? -Infinity) < REMINDER) return;
    this.#reportedAt.set(topic, reportedAt.set(reason, performance.now()));
    this.#log.warn('Access to the hub is impaired', { reason, detail: message });
    this.#record('Warning', reason, message);
  }

  /** Clears a topic's faults, and returns whether it had any. */
  clear(topic: string): boolean {
    return this.#reportedAt.delete(topic);
  }

  news(reason: string, message: string): void {
    this.#log.info('Access to the hub has changed', { reason, detail: message });
    this.#record('Normal', reason, message);
  }

  #record(type: 'Normal' | 'Warning', reason: string, message: string): void {
    void this.#subject.then((subject) => this.#events.record(subject, { type, reason, message }));
  }
}
