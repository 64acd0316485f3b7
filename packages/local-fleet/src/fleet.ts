import { join } from 'node:path';
import { type AgentOptions, createAgent } from './agent.ts';
import { createApp, type AppName, type AppOptions, type LocalApp } from './app.ts';
import { startEtcd, type Etcd } from './cluster/etcd.ts';
import { startCluster, type ClusterOptions, type LocalCluster } from './cluster/local-cluster.ts';
import { runHelm } from './helm.ts';
import type { Daemon, DaemonSpec } from './processes/daemon.ts';
import { Workspace } from './processes/workspace.ts';
import { startRegistry, type LocalRegistry } from './registry.ts';

/**
 * Real control planes, a registry and Beachhead's apps, as processes on loopback. Parts may be added at once, which is
 * quickest. All of them end, and their files go, with `close` or with this process, however it ends.
 */
export class LocalFleet {
  readonly #workspace: Workspace;
  #etcd: Promise<Etcd> | undefined;

  private constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  static async create(): Promise<LocalFleet> {
    return new LocalFleet(await Workspace.create());
  }

  /** Holds every part's files and logs. */
  get directory(): string {
    return this.#workspace.path;
  }

  /** Every server and app that was added, running or not. */
  get daemons(): readonly Daemon[] {
    return this.#workspace.daemons;
  }

  async addCluster(name: string, options: ClusterOptions = {}): Promise<LocalCluster> {
    return startCluster(this.#workspace, await this.#startedEtcd(), name, options);
  }

  /** The flags with which an API server reaches the fleet's etcd, which starts when first needed. */
  async etcdFlags(): Promise<string[]> {
    return (await this.#startedEtcd()).flags;
  }

  /** Makes etcd forget all before `revision`, for every cluster. */
  async compactEtcd(revision: number): Promise<void> {
    await (await this.#startedEtcd()).client.compact(revision);
  }

  addRegistry(): Promise<LocalRegistry> {
    return startRegistry(this.#workspace);
  }

  /** The app is not started yet. */
  addApp(name: AppName, options: AppOptions): Promise<LocalApp> {
    return createApp(this.#workspace, name, options);
  }

  /** The agent of a cluster that has the join manifest. It is not started yet. */
  addAgent(options: AgentOptions): Promise<LocalApp> {
    return createAgent(this.#workspace, options);
  }

  /** Any other program that should end with the fleet. It is not started yet. */
  addDaemon(spec: Omit<DaemonSpec, 'logFile'>): Daemon {
    return this.#workspace.daemon({ ...spec, logFile: join(this.#workspace.directory(spec.name), 'log') });
  }

  /** Runs helm apart from the user's own configuration, and returns its standard output. */
  helm(args: string[], input?: string): Promise<string> {
    return runHelm(this.directory, args, input);
  }

  close(): Promise<void> {
    return this.#workspace.close();
  }

  #startedEtcd(): Promise<Etcd> {
    return (this.#etcd ??= startEtcd(this.#workspace));
  }
}
