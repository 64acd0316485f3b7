import { createLogger, type Metrics, pause, scratchPrefix } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { releaseKeyOf, type ReleaseStatus, type ReleaseStep } from '@beachhead/profiles';
import { type ChartArchive, helmFlags, openReleaseRuntime, ReleaseDriver } from '@beachhead/releases';
import { afterAll, beforeAll } from '@jest/globals';
import { readdir, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

type CarryOut = (step: ReleaseStep, cluster: { kubeconfig: string }, chart?: ChartArchive) => Promise<ReleaseStatus>;
type Context = Parameters<typeof openReleaseRuntime>[1];

const APP = 'conformance';
const PATIENCE = 120_000;

const unread = (): object => ({ inc() {}, dec() {}, set() {}, observe() {} });
const NO_METRICS = { counter: unread, gauge: unread, histogram: unread } as unknown as Metrics;

/**
 * Runs the release engine in the suite's own process. Each step gets a new driver, as after a restart, and that is
 * stopped at its first result, so a failure is not retried.
 */
export function useEngine(): CarryOut {
  const log = createLogger({ level: 'error', format: 'text' });
  let runtime: Awaited<ReturnType<typeof openReleaseRuntime>>;
  beforeAll(async () => {
    const defaults = Object.fromEntries(Object.entries(helmFlags).map(([name, flag]) => [name, flag.parse(undefined)]));
    const flags = { ...defaults, helm: await locateProgram('helm') } as Context['flags'];
    runtime = await openReleaseRuntime(APP, { flags, log, metrics: NO_METRICS });
  });
  afterAll(removeScratch);

  return async (step, { kubeconfig }, archive) => {
    const key = releaseKeyOf(step);
    const source = archive && { fingerprint: archive.digest, chart: () => Promise.resolve(archive) };
    const driver = new ReleaseDriver({ ...runtime, log, onChange() {} });
    try {
      driver.connect(kubeconfig);
      driver.follow([step], new Map(source && [[key, source]]));
      // A driver gathers its notices for longer than it waits before a retry, so it is asked instead.
      for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await pause(20)) {
        const status = driver.statusOf(key);
        if (status.phase === 'Done' || status.phase === 'Failed') return status;
        if (status.phase === 'Waiting' && status.rolledBack) return status;
      }
      throw new Error(`${step.action} of ${key} has no result: ${JSON.stringify(driver.statusOf(key))}`);
    } finally {
      await driver.stop({ drain: false });
    }
  };
}

// The runtime leaves this to the exit of the process, which jest hides from a suite.
async function removeScratch(): Promise<void> {
  const prefix = scratchPrefix(APP);
  const own = (await readdir(dirname(prefix))).filter((name) => name.startsWith(basename(prefix)));
  await Promise.all(own.map((name) => rm(join(dirname(prefix), name), { recursive: true, force: true })));
}
