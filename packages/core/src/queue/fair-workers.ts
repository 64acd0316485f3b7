import PQueue from 'p-queue';

type Job = () => Promise<void>;

interface Group {
  name: string;
  waiting: Set<Job>;
  running: number;
}

/** Milliseconds after which a job is taken to be waiting for something remote, and so to cost little. */
const SLOW_AFTER = 1000;

/**
 * Shares workers between groups, such as tenants. A group gets three quarters of them at most, and a free worker goes
 * to the group that has the fewest. Several groups could still hold them all, so while jobs run longer than
 * `SLOW_AFTER`, a group that has no worker gets a spare one.
 */
export class FairWorkers {
  readonly #concurrency: number;
  readonly #share: number;
  readonly #all: PQueue;
  readonly #groups = new Map<string, Group>();
  /** The groups that have jobs waiting: those without a worker, longest wait first, and those with one. */
  readonly #unserved = new Set<Group>();
  readonly #served = new Set<Group>();
  #running = 0;
  #lingering = 0;

  constructor(concurrency: number, spare: number) {
    this.#concurrency = concurrency;
    this.#share = Math.max(1, Math.floor(concurrency * 0.75));
    this.#all = new PQueue({ concurrency: concurrency + spare });
  }

  /** The job must not reject. */
  add(name: string, job: Job): void {
    const group = this.#groups.get(name) ?? { name, waiting: new Set(), running: 0 };
    this.#groups.set(name, group);
    group.waiting.add(job);
    this.#file(group);
    this.#dispatch();
  }

  onIdle(): Promise<void> {
    return this.#all.onIdle();
  }

  #dispatch(): void {
    for (let group = this.#next(); group; group = this.#next()) {
      const [job] = group.waiting;
      if (!job) return;
      group.waiting.delete(job);
      group.running++;
      this.#running++;
      this.#file(group);
      void this.#all.add(this.#workOf(group, job));
    }
  }

  #next(): Group | undefined {
    const [unserved] = this.#unserved;
    const room = this.#running < this.#all.concurrency && this.#running - this.#lingering < this.#concurrency;
    if (unserved && room) return unserved;
    if (this.#running >= this.#concurrency) return undefined;
    let fewest: Group | undefined;
    for (const group of this.#served) if (group.running < (fewest?.running ?? this.#share)) fewest = group;
    return fewest;
  }

  #workOf(group: Group, job: Job): Job {
    return async () => {
      let lingers = false;
      const timer = setTimeout(() => {
        lingers = true;
        this.#lingering++;
        this.#dispatch();
      }, SLOW_AFTER).unref();
      try {
        await job();
      } finally {
        clearTimeout(timer);
        if (lingers) this.#lingering--;
        group.running--;
        this.#running--;
        this.#file(group);
        this.#dispatch();
      }
    };
  }

  #file(group: Group): void {
    const [own, other] = group.running > 0 ? [this.#served, this.#unserved] : [this.#unserved, this.#served];
    other.delete(group);
    if (group.waiting.size > 0) own.add(group);
    else own.delete(group);
    if (group.waiting.size === 0 && group.running === 0) this.#groups.delete(group.name);
  }
}
