import { findCondition, HelmRepository, ManagedCluster, ServiceTemplate, SveltosCluster } from '@beachhead/core';
import { MAIN_APPS, type LocalApp, type LocalCluster } from '@beachhead/local-fleet';
import type { Rig } from '../rig.ts';
import { whileWatching } from '../watching.ts';
import type { AddOns } from './add-ons.ts';

/** The four apps, newly started, with clusters that are registered and have no service yet. */
export class BeachheadSide {
  readonly apps: LocalApp[];
  readonly namespace: string;
  readonly #rig: Rig;
  readonly #addOns: AddOns;
  readonly #clusters: LocalCluster[];

  private constructor(rig: Rig, addOns: AddOns, clusters: LocalCluster[], apps: LocalApp[], namespace: string) {
    this.#rig = rig;
    this.#addOns = addOns;
    this.#clusters = clusters;
    this.apps = apps;
    this.namespace = namespace;
  }

  static async start(
    rig: Rig,
    addOns: AddOns,
    clusters: LocalCluster[],
    deployerArgs: string[] = [],
  ): Promise<BeachheadSide> {
    const starts = MAIN_APPS.map((name) => rig.startApp(name, name === 'profile-deployer' ? deployerArgs : []));
    const [apps, namespace] = await Promise.all([Promise.all(starts), rig.hub.freshNamespace('bench')]);
    for (const cluster of clusters) await rig.hub.register(cluster, { name: cluster.name, namespace });
    for (const { name } of clusters) {
      await rig.hub.waitFor(SveltosCluster, { name, namespace }, ({ status }) => status?.ready === true);
    }
    return new BeachheadSide(rig, addOns, clusters, apps, namespace);
  }

  /** Applies every manifest, one by one as kubectl would, and waits until all clusters are Ready with that version. */
  deploy(version: string): Promise<void> {
    const { url, names } = this.#addOns;
    const repository = manifestOf(HelmRepository, 'hmc-templates', { type: 'oci', url, insecure: true });
    const templates = names.map((chartName) =>
      manifestOf(ServiceTemplate, templateOf(chartName, version), { helm: { chartName, chartVersion: version } }),
    );
    return this.#applyUntilReady([repository, ...templates, ...this.#managedClusters(version)]);
  }

  /** Changes the values of the first service of each cluster, and waits until they are Ready again. */
  edit(version: string, message: string): Promise<void> {
    return this.#applyUntilReady(this.#managedClusters(version, message));
  }

  #managedClusters(version: string, firstMessage?: string): Manifest[] {
    return this.#clusters.map((cluster) => {
      const services = this.#addOns.names.map((name, at) => {
        const values = at === 0 && firstMessage ? { message: firstMessage } : this.#addOns.valuesOf(name, cluster.name);
        return { template: templateOf(name, version), name, namespace: name, values };
      });
      return manifestOf(ManagedCluster, cluster.name, { services });
    });
  }

  #applyUntilReady(manifests: Manifest[]): Promise<void> {
    const { hub } = this.#rig;
    return whileWatching(hub.client, ManagedCluster, { namespace: this.namespace }, async (until) => {
      const applied = await hub.apply(manifests, this.namespace);
      for (const { metadata } of applied.filter(({ kind }) => kind === ManagedCluster.kind)) {
        await until(metadata, ({ status }) => {
          const ready = findCondition(status?.conditions, 'Ready');
          return status?.observedGeneration === metadata.generation && ready?.status === 'True';
        });
      }
    });
  }
}

interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  spec: object;
}

function manifestOf({ apiVersion, kind }: Pick<Manifest, 'apiVersion' | 'kind'>, name: string, spec: object): Manifest {
  return { apiVersion, kind, metadata: { name }, spec };
}

function templateOf(name: string, version: string): string {
  return `${name}-${version.replaceAll('.', '-')}`;
}
