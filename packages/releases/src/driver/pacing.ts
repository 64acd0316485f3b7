import { performance } from 'node:perf_hooks';
import PQueue from 'p-queue';
import type { HelmPool } from '../helm/helm-pool.ts';
import { ReconcileQueue } from './reconcile-queue.ts';

const PROBES_AT_ONCE = 16;
/** Milliseconds after which a probe that has no answer makes way for the next. */
const PROBE_PLACE = 500;

const pacings = new WeakMap<HelmPool, Pacing>();

/** Keeps the clusters of one process from all beginning at once. */
export class Pacing {
  readonly reconciles: ReconcileQueue;
  readonly #probes = new PQueue({ concurrency: PROBES_AT_ONCE });

  /** Drivers that share a pool share the process's processors and memory, and so its pacing. */
  static of(pool: HelmPool): Pacing {
    const pacing = pacings.get(pool) ?? new Pacing(pool);
    pacings.set(pool, pacing);
    return pacing;
  }

  private constructor(pool: HelmPool) {
    let sampled = 0;
    this.reconciles = new ReconcileQueue(() => {
      const before = sampled;
      sampled = performance.eventLoopUtilization().idle;
      return pool.hasBacklog ? 0 : sampled - before;
    });
  }

  /**
   * Queues a probe, whose time-outs start only when it runs. If all ran at once, they would time out in hidden queues:
   * Node resolves only two host names at a time.
   */
  probe<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const hold = (leave: () => void): void => {
        const timer = setTimeout(leave, PROBE_PLACE);
        void work()
          .then(resolve, reject)
          .then(() => clearTimeout(timer))
          .then(leave);
      };
      void this.#probes.add(() => new Promise<void>(hold));
    });
  }
}
