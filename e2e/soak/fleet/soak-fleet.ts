import type { ObjectName } from '@beachhead/core';
import { accountKubeconfig, HUB_APPS, readManifests } from '@beachhead/local-fleet';
import type { AppName, Daemon, LocalApp, LocalCluster, LocalFleet } from '@beachhead/local-fleet';
import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { InvariantChecker } from '../../faults/invariant-checker.ts';
import { applyJoinManifest } from '../../harness/apps/agents.ts';
import { HubApps, type ProcessOptions } from '../../harness/apps/hub-apps.ts';
import { TestCluster } from '../../harness/cluster.ts';
import { evidence } from '../../harness/evidence.ts';
import { TestRegistry } from '../../harness/registry.ts';
import { ROOT } from '../../harness/root.ts';
import { openArtifactDisk, type ArtifactDisk } from './artifact-disk.ts';
import { HubFront } from './hub-front.ts';
import { GAUGED } from './readings.ts';
import { startRegistryGate, type RegistryGate } from './registry-gate.ts';

export const TEAM = 'team';
export const RELEASE_NAMESPACE = 'add-ons';
export const LABELS: Record<string, string> = { fleet: 'soak' };
export const PULLED = 'edge';
export const CLUSTERS: readonly string[] = ['east', 'west', PULLED];
export const APPS: readonly AppName[] = [...HUB_APPS, 'agent'];

export interface SoakApp extends LocalApp {
  /** Its TMPDIR. Like an emptyDir, it outlives the process. */
  temporary: string;
}

/** A hub with every app, two push-mode clusters and a pull-mode one, and the means to make each part fail. */
export interface SoakFleet {
  local: LocalFleet;
  /** Reached directly, while the apps go through `front`. */
  hub: TestCluster;
  apiServer: Daemon;
  front: HubFront;
  registry: TestRegistry;
  gate: RegistryGate;
  disk: ArtifactDisk;
  apps: Record<string, SoakApp>;
  /** By cluster. */
  checkers: Map<string, InvariantChecker>;
}

// A leader that loses its Lease exits by design. With one this long, any exit is a crash.
const LONG_LEASE = '--leader-election-lease-duration=10m';

/** Its tokens outlast any run, and may lead through a front. */
class SoakCluster extends TestCluster {
  via: string = this.host;

  override async kubeconfigOf(account: Required<ObjectName>): Promise<string> {
    return this.kubeconfigVia(this.via, await accountKubeconfig(this, account, 30 * 24 * 3600));
  }
}

export async function startSoakFleet(local: LocalFleet): Promise<SoakFleet> {
  const connect = (cluster: LocalCluster): SoakCluster => new SoakCluster(cluster, (args) => local.helm(args));
  const crds = await readManifests(`${ROOT}crds`);
  const [plane, { host }, disk, ...workloads] = await Promise.all([
    local.addCluster('hub', { crds, controllerManager: true, kubelet: false, watchCache: false }),
    local.addRegistry(),
    openArtifactDisk(local),
    ...CLUSTERS.map((name) => local.addCluster(name, { audit: true }).then(connect)),
  ]);
  const [front, gate] = await Promise.all([HubFront.start(plane), startRegistryGate(host)]);
  const hub = Object.assign(connect(plane), { via: front.host });
  await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: TEAM } });
  evidence.noteNamespace(hub.client, TEAM);

  const apps: SoakFleet['apps'] = {};
  async function launch(name: AppName, add: (options: ProcessOptions) => Promise<LocalApp>): Promise<void> {
    const temporary = await mkdtemp(join(local.directory, 'tmp-'));
    const app = await add({
      args: [LONG_LEASE, ...(name === 'source-fetcher' ? [`--storage-path=${disk.path}`] : [])],
      env: { TMPDIR: temporary, ...GAUGED },
    });
    apps[name] = Object.assign(app, { temporary });
    evidence.apps.push(app);
    await app.start();
  }
  const hubApps = new HubApps(hub, { hasNodes: false });
  await Promise.all(HUB_APPS.map((name) => launch(name, (options) => hubApps.add(local, name, options))));

  const checkers: SoakFleet['checkers'] = new Map();
  for (const cluster of workloads) {
    const identity = { name: cluster.name, namespace: TEAM, labels: LABELS };
    if (cluster.name === PULLED) {
      const { namespace } = await applyJoinManifest(hub, cluster, { ...identity, via: front });
      await launch('agent', (options) => local.addAgent({ ...options, cluster, namespace, bundles: `${ROOT}dist` }));
    } else await hub.register(await cluster.addAdministrator('deployer'), identity);
    // The deployer and the agent are the only ServiceAccounts there.
    checkers.set(cluster.name, new InvariantChecker(cluster, RELEASE_NAMESPACE, '"username":"system:serviceaccount:'));
  }
  const registry = new TestRegistry(host);
  return { local, hub, apiServer: plane.apiServer, front, registry, gate, disk, apps, checkers };
}

export function appOf({ apps }: SoakFleet, name: AppName): SoakApp {
  const app = apps[name];
  if (!app) throw new Error(`The soak does not run ${name}.`);
  return app;
}
