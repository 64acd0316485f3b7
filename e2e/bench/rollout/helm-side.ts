import type { Values } from '@beachhead/charts';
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
import { SIDES, type HelmSide } from './sides.ts';

const PATIENCE = 120_000;
/** Commands for each CPU. */
const CONCURRENCIES = [1, 1.5, 2, 4];

const MORE_FLAGS: Record<HelmSide, string[]> = {
  'default-helm': [],
  // The API server makes the same checks, and helm spends half its CPU time on them.
  'tuned-helm': [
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
  values: Values;
}

export type Deploy = (release: Release) => Promise<void>;

/** Runs `helm upgrade --install` with nothing in between. The runs share one home and its caches, as a user's would. */
export async function helmWith(side: HelmSide, { fleet }: Rig, { url }: AddOns): Promise<Deploy> {
  const home = await mkdtemp(join(fleet.directory, 'helm-'));
  const [program, env] = [await locateProgram('helm'), { ...process.env, ...helmEnvironment(home) }];
  return async ({ cluster, name, version, values }) => {
    const source = [`--version=${version}`, '--plain-http', `--kubeconfig=${cluster.kubeconfigPath}`];
    const target = [`--namespace=${name}`, '--create-namespace', '--values=-', name, `${url}/${name}`];
    const args = ['upgrade', '--install', ...source, ...MORE_FLAGS[side], ...target];
    const running = promisify(execFile)(program, args, { env, timeout: PATIENCE });
    running.child.stdin?.on('error', () => undefined).end(JSON.stringify(values));
    await running;
  };
}

interface Batch {
  addOns: AddOns;
  clusters: LocalCluster[];
  concurrency: number;
}

/** Each add-on goes to every cluster before the next begins, which spreads the commands over the API servers. */
export async function deployAll(
  deploy: Deploy,
  { addOns, clusters, concurrency }: Batch,
  version: string,
): Promise<void> {
  const commands = addOns.names.flatMap((name) =>
    clusters.map((cluster) => () => deploy({ cluster, name, version, values: addOns.valuesOf(name, cluster.name) })),
  );
  const queue = new PQueue({ concurrency });
  await queue.addAll(commands).finally(() => queue.clear());
}

/**
 * Times the same upgrades at each concurrency, and returns the quickest. Upgrades can be repeated, where a chart with
 * fixed names can be installed on a cluster only once.
 */
export async function bestConcurrency(
  side: HelmSide,
  rig: Rig,
  all: AddOns,
  clusters: LocalCluster[],
): Promise<number> {
  const cpus = availableParallelism();
  const addOns = { ...all, names: all.names.slice(0, Math.ceil((10 * cpus) / clusters.length)) };
  const deploy = await helmWith(side, rig, addOns);
  await deployAll(deploy, { addOns, clusters, concurrency: 2 * cpus }, VERSIONS[0]);
  let best = { concurrency: cpus, seconds: Infinity };
  for (const [at, perCpu] of CONCURRENCIES.entries()) {
    const [concurrency, version] = [Math.ceil(perCpu * cpus), VERSIONS[at % 2 ? 0 : 1]];
    const seconds = await secondsFor(() => deployAll(deploy, { addOns, clusters, concurrency }, version));
    console.error(`  ${SIDES[side]}, ${concurrency} at a time: ${seconds.toFixed(2)} s`);
    if (seconds < best.seconds) best = { concurrency, seconds };
  }
  return best.concurrency;
}
