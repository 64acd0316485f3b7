import { setFlagsFromString } from 'node:v8';

/** With this many cached objects an app is rarely idle, and 32 MB are a small share of what it holds. */
const MANY_OBJECTS = 600;
const CHECK_PERIOD = 1000;

/**
 * V8 sizes its heap for throughput: 32 MB for young objects, and up to four times the live data for old ones. A
 * controller mostly waits, and is killed for its peak. These flags, unlike the limits, are read at every collection,
 * so they work however the process was started.
 */
export function keepHeapSmall(): void {
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
  // Waking the other threads takes more processor time than they save.
  setFlagsFromString('--no-parallel-scavenge');
}

/**
 * On a large hub, what a pass allocates would outlive a small young space, and be copied and collected at far more
 * cost.
 */
export function growHeapWithFleet(countObjects: () => number): void {
  const timer = setInterval(() => {
    if (countObjects() < MANY_OBJECTS) return;
    setFlagsFromString('--semi-space-growth-factor=2');
    clearInterval(timer);
  }, CHECK_PERIOD).unref();
}
