import { ClusterDeployment, HelmRepository, K0rdentMultiClusterService, K0rdentServiceTemplate } from '@beachhead/core';
import { K0rdentServiceTemplateChain, stateOf, type Condition, type Kind, type KubeObject } from '@beachhead/core';
import { expect } from '@jest/globals';
import type { TestCluster, TestFleet } from '../../harness/index.ts';
import { objectOf } from '../neighbours.ts';

type Shown<T> = (T extends { status?: infer Status } ? NonNullable<Status> : never) & { ready?: Condition };

/** A hub as k0rdent's users know it. Its releases all go to the namespace `id` of their clusters. */
export class K0rdentHub {
  readonly fleet: TestFleet;
  readonly hub: TestCluster;
  /** Names its first namespace, its registry path and its MultiClusterService, and labels its ClusterDeployments. */
  readonly id: string;

  private constructor(fleet: TestFleet, hub: TestCluster, id: string) {
    [this.fleet, this.hub, this.id] = [fleet, hub, id];
  }

  static async create(fleet: TestFleet, hub: TestCluster = fleet.hub): Promise<K0rdentHub> {
    const created = new K0rdentHub(fleet, hub, await hub.freshNamespace());
    await created.repository();
    return created;
  }

  async repository(namespace: string = this.id, name = 'kcm-templates'): Promise<void> {
    const spec = { type: 'oci', url: this.fleet.registry.url(this.id), insecure: true };
    await this.hub.apply(objectOf(HelmRepository, { namespace, name }, spec));
  }

  async template(name: string, spec: object, namespace: string = this.id): Promise<void> {
    await this.hub.apply(objectOf(K0rdentServiceTemplate, { namespace, name }, spec));
  }

  /** Pushes each version of a chart, and makes a template for it, such as `app-1` for 1.0.0. */
  async publish(chart: string, majors: number[], namespace: string = this.id): Promise<void> {
    for (const major of majors) {
      const version = `${major}.0.0`;
      await this.fleet.registry.push(this.id, { name: chart, version });
      const chartSpec = {
        chart,
        version,
        interval: '10m',
        sourceRef: { kind: 'HelmRepository', name: 'kcm-templates' },
      };
      await this.template(`${chart}-${major}`, { helm: { chartSpec } }, namespace);
    }
  }

  /** A chain, named after the chart, in which each major version leads to the next. */
  async chain(chart: string, majors: number[], metadata: object = {}): Promise<void> {
    const supportedTemplates = majors.map((major, index) => ({
      name: `${chart}-${major}`,
      availableUpgrades: majors
        .slice(index + 1, index + 2)
        .map((next) => ({ name: `${chart}-${next}`, version: `${next}.0.0` })),
    }));
    const name = { namespace: this.id, name: chart, ...metadata };
    await this.hub.apply(objectOf(K0rdentServiceTemplateChain, name, { supportedTemplates }));
  }

  /** Registers a cluster, and gives it a ClusterDeployment that the MultiClusterService selects. */
  async join(cluster: TestCluster, name: string, namespace: string = this.id, labels = {}): Promise<void> {
    await this.hub.register(cluster, { name, namespace, labels });
    await this.deploy(name, undefined, namespace);
  }

  async deploy(name: string, serviceSpec: object | undefined, namespace: string = this.id): Promise<void> {
    const metadata = { name, namespace, labels: { fleet: this.id } };
    await this.hub.apply(objectOf(ClusterDeployment, metadata, { template: 'adopted-cluster', serviceSpec }));
  }

  /** A `serviceSpec` with these services, by release name. */
  services(byName: Record<string, object>, rest: object = {}): object {
    const helmOptions = { upgradeOptions: { maxHistory: 10 } };
    const services = Object.entries(byName).map(([name, one]) => ({ name, namespace: this.id, helmOptions, ...one }));
    return { services, ...rest };
  }

  async declare(spec: object, metadata: object = {}): Promise<void> {
    const clusterSelector = { matchLabels: { fleet: this.id } };
    await this.hub.apply(
      objectOf(K0rdentMultiClusterService, { name: this.id, ...metadata }, { clusterSelector, ...spec }),
    );
  }

  /** Waits for a state that is of the object's current spec and annotations, and passes `check`. */
  shows<T extends KubeObject>(
    kind: Kind<T>,
    name: string,
    check: (status: Shown<T>) => void,
    namespace: string = this.id,
  ): Promise<T> {
    return this.hub.waitFor(kind, { name, namespace: kind.namespaced ? namespace : undefined }, (object) => {
      const { fresh, ready } = stateOf(kind, object);
      expect(fresh).toBe(true);
      check({ ...(object as { status?: object }).status, ready } as Shown<T>);
    });
  }

  ready<T extends KubeObject>(kind: Kind<T>, name: string = this.id): Promise<T> {
    return this.shows(kind, name, ({ ready }) => expect(ready).toMatchObject({ status: 'True' }));
  }

  /** The chart of each revision of a release, oldest first. */
  async history(cluster: TestCluster, release: string): Promise<string[]> {
    const rows = await cluster.helm(['history', release, '--namespace', this.id, '--output', 'json']);
    return (JSON.parse(rows) as { chart: string }[]).map(({ chart }) => chart);
  }

  /** `helm list`, as `NAME CHART REVISION`. */
  async releases(cluster: TestCluster): Promise<string[]> {
    return (await cluster.releases(this.id)).map(({ name, chart, revision }) => `${name} ${chart} ${revision}`);
  }
}
