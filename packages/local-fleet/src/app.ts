import { delimiter, dirname, join } from 'node:path';
import { helmEnvironment } from './helm.ts';
import { answersOk, freePort, type Daemon, type DaemonSpec } from './processes/daemon.ts';
import { flags } from './processes/run.ts';
import type { Workspace } from './processes/workspace.ts';
import { locateProgram } from './programs/locate.ts';

/** The apps that take a declaration to a release. */
export const MAIN_APPS: readonly AppName[] = [
  'source-fetcher',
  'template-resolver',
  'profile-generator',
  'profile-deployer',
];

/** The apps that a hub runs unless others are named. */
export const HUB_APPS: readonly AppName[] = [...MAIN_APPS, 'agent-manager'];

export const APP_NAMES: readonly AppName[] = [...HUB_APPS, 'agent', 'chart-registry', 'chart-operator'];

export type AppName =
  | 'source-fetcher'
  | 'template-resolver'
  | 'profile-generator'
  | 'profile-deployer'
  | 'agent-manager'
  | 'agent'
  | 'chart-registry'
  | 'chart-operator';

export interface AppOptions extends Pick<DaemonSpec, 'beforeStart' | 'beforeStop'> {
  /** The folder that holds `beachhead-<app>.js`. */
  bundles: string;
  kubeconfigPath: string;
  /** What its Pod would be given. These come first, so the local addresses and folders override them. */
  container?: { args: string[]; env: NodeJS.ProcessEnv };
  /** These come last, so they override the flags that put the app on loopback. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
}

/** One of Beachhead's controllers as a process of its own. */
export interface LocalApp extends Daemon {
  /** Where `/healthz` and `/readyz` are served. */
  probesUrl: string;
  metricsUrl: string;
  /** Holds its log and, for source-fetcher, the `storage` folder. */
  directory: string;
}

export async function createApp(workspace: Workspace, name: AppName, options: AppOptions): Promise<LocalApp> {
  const directory = workspace.directory(name);
  const [probes, metrics] = [await freeAddress(), await freeAddress()];
  const daemon = workspace.daemon({
    name,
    program: process.execPath,
    args: [
      join(options.bundles, `beachhead-${name}.js`),
      ...(options.container?.args ?? []),
      ...flags({
        kubeconfig: options.kubeconfigPath,
        'health-probe-bind-address': probes,
        'metrics-bind-address': metrics,
        ...(await ownFlagsOf(name, directory)),
      }),
      ...(options.args ?? []),
    ],
    // A killed app cannot remove its temporary files, but the workspace does.
    env: {
      ...options.container?.env,
      ...helmEnvironment(directory),
      ...(await searchPathFor(name)),
      TMPDIR: directory,
      ...options.env,
    },
    logFile: join(directory, 'log'),
    isReady: () => answersOk(`http://${probes}/readyz`),
    beforeStart: options.beforeStart,
    beforeStop: options.beforeStop,
  });
  return Object.assign(daemon, { probesUrl: `http://${probes}`, metricsUrl: `http://${metrics}/metrics`, directory });
}

async function ownFlagsOf(name: AppName, directory: string): Promise<Record<string, string>> {
  if (['profile-deployer', 'agent', 'chart-operator'].includes(name)) return { helm: await locateProgram('helm') };
  if (name === 'chart-registry') return { bundles: directory, 'registry-addr': await freeAddress() };
  if (name !== 'source-fetcher') return {};
  const address = await freeAddress();
  return { 'storage-path': join(directory, 'storage'), 'storage-addr': address, 'storage-adv-addr': address };
}

/** Not a flag, which an earlier release of the app would refuse. */
async function searchPathFor(name: AppName): Promise<NodeJS.ProcessEnv> {
  if (name !== 'profile-deployer' && name !== 'agent') return {};
  return { PATH: [dirname(await locateProgram('kustomize')), process.env.PATH].join(delimiter) };
}

async function freeAddress(): Promise<string> {
  return `127.0.0.1:${await freePort()}`;
}
