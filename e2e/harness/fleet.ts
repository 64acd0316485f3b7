import { LocalFleet, MAIN_APPS, readManifests } from '@beachhead/local-fleet';
import type { AppName, ClusterOptions, Daemon, LocalApp } from '@beachhead/local-fleet';
import { afterAll, beforeAll } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { applyJoinManifest, type JoinedCluster, type JoinOptions } from './apps/agents.ts';
import { HubApps, type ProcessOptions } from './apps/hub-apps.ts';
import { TestCluster } from './cluster.ts';
import { evidence } from './evidence.ts';
import type { ClusterDescription, FleetDescription } from './provider/description.ts';
import { TestRegistry } from './registry.ts';
import { resetHub, resetWorkload } from './reset.ts';
import { ROOT } from './root.ts';
import { startForwardProxy, type ForwardProxy, type ForwardProxyOptions } from './servers/forward-proxy.ts';
import { startGitServer, type GitServer } from './servers/git-server.ts';
import { startIndexRepository, type IndexRepository } from './servers/index-repository.ts';
import type { LoopbackServer, ServerOptions } from './servers/loopback-server.ts';
import { startRegistryFront } from './servers/registry-front.ts';
import { startTcpProxy, type TcpProxy } from './servers/tcp-proxy.ts';

export interface SuiteOptions {
  /** The apps that are running when the first test starts [the four main ones]. */
  apps?: readonly AppName[];
  /** More flags, by app. */
  args?: Partial<Record<AppName, string[]>>;
}

export interface ExtraClusterOptions extends Omit<ClusterOptions, 'crds'> {
  /** `true` for all of Beachhead's CRDs, or a list of CRDs [none]. */
  crds?: true | ClusterOptions['crds'];
}

/** Call it once, at the top of a suite. It empties the shared fleet, starts the apps, and ends all that the suite starts. */
export function useFleet(options: SuiteOptions = {}): TestFleet {
  const path = process.env.BEACHHEAD_E2E_FLEET;
  if (!path) throw new Error('There is no fleet. Run end-to-end suites with "npm run test:e2e".');
  const fleet = new TestFleet(JSON.parse(readFileSync(path, 'utf8')) as FleetDescription);
  beforeAll(() => fleet.open(options));
  afterAll(() => fleet.close());
  return fleet;
}

export class TestFleet {
  readonly hub: TestCluster;
  readonly workloads: [TestCluster, TestCluster];
  readonly registry: TestRegistry;
  readonly #apps = new Map<AppName, LocalApp>();
  readonly #hubs = new Map<TestCluster, HubApps>();
  readonly #resources: { close(): unknown }[] = [];
  #local: Promise<LocalFleet> | undefined;

  constructor({ hub, workloads, registry }: FleetDescription) {
    this.hub = this.#connect(hub);
    this.workloads = [this.#connect(workloads[0]), this.#connect(workloads[1])];
    this.registry = new TestRegistry(registry);
  }

  async open({ apps = MAIN_APPS, args = {} }: SuiteOptions): Promise<void> {
    await Promise.all([resetHub(this.hub.client), ...this.workloads.map(({ client }) => resetWorkload(client))]);
    await Promise.all(
      [...new Set([...MAIN_APPS, ...apps])].map(async (name) =>
        this.#apps.set(name, await this.addApp(name, { args: args[name] })),
      ),
    );
    await Promise.all(apps.map((name) => this.app(name).start()));
  }

  async close(): Promise<void> {
    const refusals = await this.takeRefusals().finally(async () => {
      await (await this.#local)?.close();
      for (const resource of this.#resources) resource.close();
    });
    // A refused event or watch fails no test by itself.
    if (refusals.length > 0) {
      throw new Error(
        `The hub answered an app with 403. Add the rule to deploy/<app>/rbac.yaml.\n${refusals.join('\n')}`,
      );
    }
  }

  /** What any hub has answered the suite's apps with 403. Whatever no test has taken fails the suite. */
  async takeRefusals(): Promise<string[]> {
    return (await Promise.all([...this.#hubs.values()].map((apps) => apps.takeRefusals()))).flat();
  }

  /** The suite's own process of an app, whether running or not. */
  app(name: AppName): LocalApp {
    const app = this.#apps.get(name);
    if (!app) throw new Error(`${name} can be used only inside a test or a hook`);
    return app;
  }

  /** One more process of an app, not started yet: a second replica, other flags or another hub. */
  async addApp(
    name: AppName,
    { hub = this.hub, ...options }: ProcessOptions & { hub?: TestCluster } = {},
  ): Promise<LocalApp> {
    const apps = this.#hubs.get(hub) ?? new HubApps(hub, { hasNodes: hub === this.hub });
    this.#hubs.set(hub, apps);
    const app = await apps.add(await this.#localFleet(), name, options);
    evidence.apps.push(app);
    return app;
  }

  /** Registers a pull-mode cluster, applies its join manifest and starts its agent, which then joins by itself. */
  async addAgent(workload: TestCluster, options: JoinOptions): Promise<LocalApp & JoinedCluster> {
    const joined = await applyJoinManifest(options.hub ?? this.hub, workload, options);
    const agent = await this.agentIn(workload, joined.namespace, options);
    await agent.start();
    return Object.assign(agent, joined);
  }

  /** The process, not started yet, of the agent whose manifest somebody has applied in that namespace. */
  async agentIn(workload: TestCluster, namespace: string, options: ProcessOptions = {}): Promise<LocalApp> {
    const local = await this.#localFleet();
    const { args, env, build = ROOT } = options;
    const agent = await local.addAgent({ args, env, cluster: workload, namespace, bundles: `${build}dist` });
    evidence.apps.push(agent);
    return agent;
  }

  /** An empty control plane for this suite alone. It takes some seconds to start. */
  async addCluster(name: string, options: ExtraClusterOptions = {}): Promise<TestCluster & { apiServer: Daemon }> {
    const crds = options.crds === true ? await readManifests(`${ROOT}crds`) : options.crds;
    const cluster = await (await this.#localFleet()).addCluster(name, { audit: true, ...options, crds });
    return Object.assign(this.#connect(cluster), { apiServer: cluster.apiServer });
  }

  /** Another address for the registry's contents, with TLS or a password. */
  async addRegistryFront(options: ServerOptions): Promise<LoopbackServer> {
    return this.#own(await startRegistryFront(this.registry.host, options));
  }

  async addIndexRepository(options: ServerOptions = {}): Promise<IndexRepository> {
    return this.#own(await startIndexRepository(options));
  }

  async addGitServer(options: ServerOptions = {}): Promise<GitServer> {
    return this.#own(await startGitServer(options));
  }

  /** A proxy in front of a cluster, the registry or a server. */
  async addProxy(target: { host: string }): Promise<TcpProxy> {
    return this.#own(await startTcpProxy(target.host));
  }

  /** A proxy that clients are told to use, by CONNECT or SOCKS. */
  async addForwardProxy(options?: ForwardProxyOptions): Promise<ForwardProxy> {
    return this.#own(await startForwardProxy(options));
  }

  #connect(description: ClusterDescription): TestCluster {
    const cluster = new TestCluster(description, async (args, input) => (await this.#localFleet()).helm(args, input));
    this.#own(cluster.client);
    return cluster;
  }

  #localFleet(): Promise<LocalFleet> {
    return (this.#local ??= LocalFleet.create());
  }

  #own<T extends { close(): unknown }>(resource: T): T {
    this.#resources.push(resource);
    return resource;
  }
}
