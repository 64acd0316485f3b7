import { collectDefaultMetrics, Counter, exponentialBuckets, Gauge, Histogram, Registry } from 'prom-client';
import type { QueueObserver, WorkQueue } from '../queue/work-queue.ts';
import { registerSamples, type Sample } from './state-gauges.ts';

export type PassResult = 'success' | 'error' | 'requeue_after' | 'terminal';

/** An app's Prometheus metrics. The standard ones have controller-runtime's names, so its dashboards work. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #queues = new Map<string, { queue: WorkQueue; workers: number }>();
  readonly #passes = this.counter('controller_runtime_reconcile_total', 'Passes, by result', ['controller', 'result']);
  readonly #errors = this.counter('controller_runtime_reconcile_errors_total', 'Passes that failed', ['controller']);
  readonly #stalls = this.counter('controller_runtime_terminal_reconcile_errors_total', 'Passes that stalled', [
    'controller',
  ]);
  readonly #passTime = this.histogram('controller_runtime_reconcile_time_seconds', 'Time of a pass', ['controller']);
  readonly #adds = this.counter('workqueue_adds_total', 'Keys queued', ['name', 'controller']);
  readonly #retries = this.counter('workqueue_retries_total', 'Keys queued after a failure', ['name', 'controller']);
  readonly #queueTime = this.histogram('workqueue_queue_duration_seconds', 'Time a key waited', ['name', 'controller']);
  readonly #workTime = this.histogram('workqueue_work_duration_seconds', 'Time a key took', ['name', 'controller']);
  readonly #requests = this.counter('rest_client_requests_total', 'Requests to the API server', [
    'code',
    'method',
    'host',
  ]);
  readonly #written = this.histogram(
    'beachhead_written_object_bytes',
    'Size of an object after a write',
    [],
    exponentialBuckets(2048, 4, 5),
  );
  readonly #leading = this.gauge('leader_election_master_status', '1 while this replica leads', ['name']);
  readonly #running = this.gauge('beachhead_controllers_running', '1 once the caches are filled and this replica acts');
  #measure?: () => Sample[];

  constructor() {
    this.#perQueue(
      'controller_runtime_active_workers',
      'Passes in progress',
      ['controller'],
      (queue) => queue.runningFor.length,
    );
    this.#perQueue('controller_runtime_max_concurrent_reconciles', 'Workers', ['controller'], (_, workers) => workers);
    this.#perQueue('workqueue_depth', 'Keys waiting', ['name', 'controller'], (queue) => queue.depth);
    this.#perQueue(
      'workqueue_unfinished_work_seconds',
      'Age of the passes in progress, summed',
      ['name', 'controller'],
      (queue) => queue.runningFor.reduce((sum, seconds) => sum + seconds, 0),
    );
    this.#perQueue(
      'workqueue_longest_running_processor_seconds',
      'Age of the oldest pass in progress',
      ['name', 'controller'],
      (queue) => Math.max(0, ...queue.runningFor),
    );
  }

  counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name, help, labelNames, registers: [this.#registry] });
  }

  gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name, help, labelNames, registers: [this.#registry] });
  }

  histogram(name: string, help: string, labelNames: string[] = [], buckets?: number[]): Histogram {
    buckets ??= exponentialBuckets(0.005, 2.5, 12);
    return new Histogram({ name, help, labelNames, buckets, registers: [this.#registry] });
  }

  observerFor(controller: string): QueueObserver {
    const labels = { name: controller, controller };
    return {
      added: () => this.#adds.inc(labels),
      retried: () => this.#retries.inc(labels),
      started: (seconds) => this.#queueTime.observe(labels, seconds),
      finished: (seconds) => {
        this.#workTime.observe(labels, seconds);
        this.#passTime.observe({ controller }, seconds);
      },
    };
  }

  trackQueue(controller: string, queue: WorkQueue, workers: number): void {
    this.#queues.set(controller, { queue, workers });
    for (const counter of [this.#errors, this.#stalls]) counter.inc({ controller }, 0);
    for (const result of ['success', 'error', 'requeue_after']) this.#passes.inc({ controller, result }, 0);
  }

  countPass(controller: string, result: PassResult): void {
    const failed = result === 'error' || result === 'terminal';
    this.#passes.inc({ controller, result: failed ? 'error' : result });
    if (failed) this.#errors.inc({ controller });
    if (result === 'terminal') this.#stalls.inc({ controller });
  }

  countRequest(host: string, method: string, status: number): void {
    this.#requests.inc({ host, method, code: status || '<error>' });
  }

  countWrite(bytes: number): void {
    this.#written.observe(bytes);
  }

  setLeading(name: string, leading: boolean): void {
    this.#leading.set({ name }, Number(leading));
  }

  /** Adds the process's own metrics, whose sampling costs a little even at rest. */
  includeProcess(): void {
    collectDefaultMetrics({ register: this.#registry, eventLoopMonitoringPrecision: 100 });
  }

  /** Says that the controllers run, and how to measure their objects; or, with nothing, that they have stopped. */
  setRunning(measure: (() => Sample[]) | undefined): void {
    this.#measure = measure;
    this.#running.set(measure ? 1 : 0);
  }

  text(): Promise<string> {
    const scrape = Registry.merge([this.#registry]);
    registerSamples(scrape, this.#measure?.() ?? []);
    return scrape.metrics();
  }

  #perQueue(
    name: string,
    help: string,
    labelNames: string[],
    read: (queue: WorkQueue, workers: number) => number,
  ): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      labelNames,
      registers: [this.#registry],
      collect: () => {
        for (const [controller, { queue, workers }] of this.#queues) {
          gauge.set(Object.fromEntries(labelNames.map((label) => [label, controller])), read(queue, workers));
        }
      },
    });
  }
}
