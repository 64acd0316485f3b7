import { helmEnvironment, locateProgram, type LocalCluster } from '@beachhead/local-fleet';
import { execFile } from 'node:child_process';
import { mkdtemp } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import PQueue from 'p-queue';
import { secondsFor } from '../meters.ts';
import type { Rig } from '../rig.ts';
import { VERSIONS, type AddOns } from './add-ons.ts';

const PATIENCE = 120_000;

export type Flags = 'default' | 'tuned';
export const SIDES: Record<Flags, string> = { default: 'default helm', tuned: 'tuned helm' };
const MORE_FLAGS: Record<Flags, string[]> = {
  default: [],
  // The API server makes the same checks, and helm spends half its CPU time on them.
  tuned: [
    '--disable-openapi-validation',
    '--server-side=true',
    '--force-conflicts',
    '--reset-values',
    '--history-max=0',
  ],
};

interface Release {
  cluster: LocalCluster;
  name: string;
  version: string;
  message: string;
  /** The chart's name [the release's]. */
  chart?: string;
}

export type Deploy = (release: Release) => Promise<void>;

/** Runs `helm upgrade --install` with nothing in between. The runs share one home and its caches, as a user's would. */
export async function helmWith(flags: Flags, { fleet }: Rig, { url }: AddOns): Promise<Deploy> {
  const home = await mkdtemp(join(fleet.directory, 'helm-'));
  const [program, env] = [await locateProgram('helm'), { ...process.env, ...helmEnvironment(home) }];
  return async ({ cluster, name, version, message, chart = name }) => {
    const source = [`--version=${version}`, '--plain-http', `--kubeconfig=${cluster.kubeconfigPath}`];
    const target = [`--namespace=${name}`, '--create-namespace', '--values=-', name, `${url}/${chart}`];
    const args = ['upgrade', '--install', ...source, ...MORE_FLAGS[flags], ...target];
    const running = promisify(execFile)(program, args, { env, timeout: PATIENCE });
    running.child.stdin?.on('error', () => undefined).end(JSON.stringify({ message }));
    await running;
  };
}

/** Each add-on goes to every cluster before the next begins, which spreads the commands over the API servers. */
export async function deployAll(
  deploy: Deploy,
  { clusters, names, concurrency }: { clusters: LocalCluster[]; names: string[]; concurrency: number },
  what: Pick<Release, 'version' | 'chart'>,
): Promise<void> {
  const commands = names.flatMap((name) =>
    clusters.map((cluster) => () => deploy({ ...what, cluster, name, message: cluster.name })),
  );
  const queue = new PQueue({ concurrency });
  await queue.addAll(commands).finally(() => queue.clear());
}

/** Times the same number of installs at one to four commands per CPU, after a warm-up, and returns the quickest. */
export async function bestConcurrency(
  flags: Flags,
  rig: Rig,
  addOns: AddOns,
  clusters: LocalCluster[],
): Promise<number> {
  const deploy = await helmWith(flags, rig, addOns);
  const cpus = availableParallelism();
  const install = (batch: string, count: number, concurrency: number): Promise<void> => {
    const names = Array.from({ length: Math.ceil(count / clusters.length) }, (_, at) => `${flags}-${batch}-${at}`);
    return deployAll(deploy, { clusters, names, concurrency }, { version: VERSIONS[0], chart: addOns.names[0] });
  };
  await install('warm', clusters.length, cpus);
  let best = { concurrency: cpus, seconds: Infinity };
  for (const concurrency of [1, 1.5, 2, 4].map((perCpu) => Math.ceil(perCpu * cpus))) {
    const seconds = await secondsFor(() =>
      install(`by${concurrency}`, Math.min(12 * cpus, 2 * addOns.names.length), concurrency),
    );
    console.error(`  ${SIDES[flags]}, ${concurrency} at a time: ${seconds.toFixed(2)} s`);
    if (seconds < best.seconds) best = { concurrency, seconds };
  }
  return best.concurrency;
}
