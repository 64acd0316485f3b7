/** Starts a reconcile, which calls `leave` when it ends or begins to wait. A second call does nothing. */
export type Start = (leave: () => void) => void;

interface Lane {
  waiting: Start[];
  places: number;
  /** How many reconciles this cluster has started since it came to the head of the queue. */
  started: number;
}

interface Place {
  lane: Lane;
  /** The queue's total idle time when the place was taken. */
  since: number;
}

const PLACES = { all: 32, oneCluster: 16 };
const SAMPLE_PERIOD = 100;
/** Idle milliseconds until a reconcile loses its place: `least`, plus `each` per running one that has lost its own. */
const PATIENCE = { least: 1000, each: 60 };

/**
 * Decides when the reconciles of a process's clusters start, so that a restart or a fleet-wide change does not hold
 * every release in memory at once. Clusters take turns, and each starts its releases together, so that they end
 * together and cost the hub one status write.
 *
 * A reconcile that holds a place while the process is idle is waiting for something slow, such as its cluster or a
 * registry. It keeps running, but its place goes to the next in the queue. The more reconciles have lost their place,
 * the longer the next one keeps it, so that a slowdown which affects all clusters does not start them all.
 */
export class ReconcileQueue {
  readonly #idleTime: () => number;
  /** The clusters with a reconcile waiting, in the order of their turns. */
  readonly #lanes = new Set<Lane>();
  /** Oldest first. */
  readonly #places = new Set<Place>();
  #displaced = 0;
  #idle = 0;
  #sampler?: NodeJS.Timeout;
  #dispatching = false;

  /** `idleTime` gives the milliseconds since its last call in which the process could have done more. */
  constructor(idleTime: () => number) {
    this.#idleTime = idleTime;
  }

  /** Call it once per cluster. The result starts a reconcile at once if there is a place. */
  forCluster(): (start: Start) => void {
    const lane: Lane = { waiting: [], places: 0, started: 0 };
    return (start) => {
      lane.waiting.push(start);
      this.#lanes.add(lane);
      this.#dispatch();
    };
  }

  #dispatch(): void {
    if (this.#dispatching) return;
    this.#dispatching = true;
    try {
      for (let lane = this.#next(); lane; lane = this.#next()) this.#startOne(lane);
    } finally {
      this.#dispatching = false;
    }
    if (this.#lanes.size === 0) {
      clearInterval(this.#sampler);
      this.#sampler = undefined;
    } else if (!this.#sampler) {
      this.#idleTime();
      this.#sampler = setInterval(() => this.#displaceSlow(), SAMPLE_PERIOD).unref();
    }
  }

  #next(): Lane | undefined {
    if (this.#places.size >= PLACES.all) return undefined;
    for (const lane of this.#lanes) if (lane.places < PLACES.oneCluster) return lane;
    return undefined;
  }

  #startOne(lane: Lane): void {
    const start = lane.waiting.shift();
    if (++lane.started >= PLACES.oneCluster || lane.waiting.length === 0) {
      lane.started = 0;
      this.#lanes.delete(lane);
      if (lane.waiting.length > 0) this.#lanes.add(lane);
    }
    const place = { lane, since: this.#idle };
    this.#places.add(place);
    lane.places++;
    let left = false;
    start?.(() => {
      if (left) return;
      left = true;
      if (this.#places.delete(place)) lane.places--;
      else this.#displaced--;
      this.#dispatch();
    });
  }

  #displaceSlow(): void {
    this.#idle += this.#idleTime();
    for (const place of this.#places) {
      if (this.#idle - place.since < PATIENCE.least + this.#displaced * PATIENCE.each) break;
      this.#places.delete(place);
      place.lane.places--;
      this.#displaced++;
    }
    this.#dispatch();
  }
}
