import { pause } from '@beachhead/core';
import type { Daemon, LocalApp } from '@beachhead/local-fleet';
import { readFile } from 'node:fs/promises';

/** How long a kubelet waits for a probe by default. */
const PROBE_TIMEOUT = 1000;
const PROBE_PERIOD = 100;

export async function secondsFor(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The kernel's own high-water mark since the process started, in millions of bytes. It needs Linux. */
export function peakMemoryOf(daemon: Pick<Daemon, 'pid'>): Promise<number> {
  return memoryOf(daemon, /^VmHWM:\s+(\d+)/m);
}

export function presentMemoryOf(daemon: Pick<Daemon, 'pid'>): Promise<number> {
  return memoryOf(daemon, /^VmRSS:\s+(\d+)/m);
}

async function memoryOf({ pid }: Pick<Daemon, 'pid'>, field: RegExp): Promise<number> {
  const [, kibibytes] = field.exec(await readFile(`/proc/${pid}/status`, 'utf8')) ?? [];
  return (Number(kibibytes) * 1024) / 1e6;
}

export interface Probes {
  sent: number;
  failed: number;
  /** In milliseconds. */
  slowest: number;
}

/** Asks for liveness and readiness in turn, for as long as `work` takes. */
export async function whileProbing<T>({ probesUrl }: LocalApp, work: Promise<T>): Promise<[T, Probes]> {
  const probes = { sent: 0, failed: 0, slowest: 0 };
  const done = new AbortController();
  async function probe(): Promise<void> {
    while (!done.signal.aborted) {
      const url = `${probesUrl}/${probes.sent++ % 2 ? 'readyz' : 'healthz'}`;
      const seconds = await secondsFor(async () => {
        const reply = await fetch(url, { signal: AbortSignal.timeout(PROBE_TIMEOUT) }).catch(() => undefined);
        if (!reply?.ok) probes.failed++;
        await reply?.body?.cancel();
      });
      probes.slowest = Math.max(probes.slowest, seconds * 1000);
      await pause(PROBE_PERIOD, done.signal);
    }
  }
  const [result] = await Promise.all([work.finally(() => done.abort()), probe()]);
  return [result, probes];
}
