import { LocalFleet, readManifests, type AppName, type LocalApp } from '@beachhead/local-fleet';
import { HubApps } from '../harness/apps/hub-apps.ts';
import { TestCluster } from '../harness/cluster.ts';
import { TestRegistry } from '../harness/registry.ts';
import { resetHub } from '../harness/reset.ts';
import { ROOT } from '../harness/root.ts';

/** A hub and a registry on loopback. Apps run from dist/, with the roles and arguments that their Pods would have. */
export class Rig {
  readonly fleet: LocalFleet;
  readonly hub: TestCluster;
  readonly registry: TestRegistry;
  readonly #build: string;
  readonly #hubApps: HubApps;
  readonly #running: LocalApp[] = [];

  private constructor(fleet: LocalFleet, hub: TestCluster, registry: TestRegistry, build: string) {
    this.fleet = fleet;
    this.hub = hub;
    this.registry = registry;
    this.#build = build;
    this.#hubApps = new HubApps(hub, { hasNodes: false });
  }

  /** `build` is the folder that the apps, their roles and the CRDs come from. */
  static async start(build: string = ROOT): Promise<Rig> {
    const fleet = await LocalFleet.create();
    const [hub, { host }] = await Promise.all([addHub(fleet, build, { audit: false }), fleet.addRegistry()]);
    return new Rig(fleet, hub, new TestRegistry(host), build);
  }

  /** The same fleet with a second hub. The first has no audit log, since that takes time from the server. */
  async withAuditedHub(): Promise<Rig> {
    return new Rig(this.fleet, await addHub(this.fleet, this.#build, { audit: true }), this.registry, this.#build);
  }

  /** A new process, so that its peak memory is that of one part. */
  async startApp(name: AppName, args: string[] = []): Promise<LocalApp> {
    const app = await this.#hubApps.add(this.fleet, name, { args, build: this.#build });
    this.#running.push(app);
    await app.start();
    return app;
  }

  /** Leaves nothing that could take time from the next measurement. */
  async reset(): Promise<void> {
    await Promise.all(this.#running.splice(0).map((app) => app.stop()));
    await resetHub(this.hub.client);
  }

  close(): Promise<void> {
    this.hub.client.close();
    return this.fleet.close();
  }
}

async function addHub(fleet: LocalFleet, build: string, { audit }: { audit: boolean }): Promise<TestCluster> {
  const hub = await fleet.addCluster('hub', { crds: await readManifests(`${build}crds`), kubelet: false, audit });
  return new TestCluster(hub, (args, input) => fleet.helm(args, input));
}
