import { messageOf, WorkQueue, type Logger } from '@beachhead/core';

export interface Publication {
  /** The namespace of the SveltosCluster. No tenant gets all the workers. */
  tenant: string;
  run(): Promise<void>;
}

const BACKOFF = { first: 250, longest: 60_000 };

/** Lets a few hub namespaces be written at a time, which bounds the archives in memory too. */
export class PublishingQueue {
  readonly #publications = new Map<string, Publication>();
  readonly #queue: WorkQueue;

  constructor(concurrency: number, log: Logger) {
    const run = async (namespace: string): Promise<void> => {
      try {
        await this.#publications.get(namespace)?.run();
      } catch (error) {
        log.warn('Cannot publish an order', { namespace, error: messageOf(error) });
        throw error;
      }
    };
    const groupOf = (namespace: string): string => this.#publications.get(namespace)?.tenant ?? '';
    this.#queue = new WorkQueue({ concurrency, backoff: BACKOFF, run, groupOf });
  }

  /** Registers a namespace's publisher, and returns a function that unregisters it. */
  enrol(namespace: string, publication: Publication): () => void {
    this.#publications.set(namespace, publication);
    return () => void this.#publications.delete(namespace);
  }

  schedule(namespace: string, delay = 0): void {
    this.#queue.addAfter(namespace, delay);
  }
}
