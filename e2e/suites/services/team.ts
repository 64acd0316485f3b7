import { ConfigMap, ManagedCluster, stateOf } from '@beachhead/core';
import { expect } from '@jest/globals';
import { beachhead, type TestCluster, type TestFleet } from '../../harness/index.ts';

/** A platform team as the suites play it: a namespace with a cluster `dev` and the repository `hmc-templates`. */
export class Team {
  readonly fleet: TestFleet;
  readonly namespace: string;
  readonly workload: TestCluster;
  /** Milliseconds that `shows` waits. */
  timeout?: number;

  private constructor(fleet: TestFleet, namespace: string, workload: TestCluster) {
    this.fleet = fleet;
    this.namespace = namespace;
    this.workload = workload;
  }

  static async create(fleet: TestFleet, workload: TestCluster = fleet.workloads[0]): Promise<Team> {
    const team = new Team(fleet, await fleet.hub.freshNamespace(), workload);
    await team.register(workload);
    await team.repository('hmc-templates', { type: 'oci', url: fleet.registry.url(team.namespace), insecure: true });
    return team;
  }

  register(cluster: { kubeconfig: string }): Promise<void> {
    return this.fleet.hub.register(cluster, { name: 'dev', namespace: this.namespace });
  }

  repository(name: string, spec: object): Promise<void> {
    return this.#apply('source.toolkit.fluxcd.io/v1', 'HelmRepository', name, { spec });
  }

  secret(name: string, stringData: Record<string, string>): Promise<void> {
    return this.#apply('v1', 'Secret', name, { stringData });
  }

  template(name: string, helm: object): Promise<void> {
    return this.#apply('hmc.mirantis.com/v1alpha1', 'ServiceTemplate', name, { spec: { helm } });
  }

  async push(name: string, version: string, templates?: Record<string, string>): Promise<void> {
    await this.fleet.registry.push(this.namespace, { name, version, templates });
  }

  /** Pushes a chart, and makes a template for it named `NAME-VERSION`. */
  async publish(name: string, version: string, templates?: Record<string, string>): Promise<void> {
    await this.push(name, version, templates);
    await this.template(`${name}-${version}`, { chartName: name, chartVersion: version });
  }

  /** Lists services on `dev`, by release name. Their releases go to the team's namespace on the workload cluster. */
  declare(services: Record<string, object>): Promise<void> {
    const entries = Object.entries(services).map(([name, entry]) => ({ name, namespace: this.namespace, ...entry }));
    return this.#apply('hmc.mirantis.com/v1alpha1', 'ManagedCluster', 'dev', { spec: { services: entries } });
  }

  /** Waits for a status that is of the ManagedCluster's current spec and passes `check`. */
  shows(check: (status: NonNullable<ManagedCluster['status']>, message: string) => void): Promise<ManagedCluster> {
    return this.fleet.hub.waitFor(
      ManagedCluster,
      { namespace: this.namespace, name: 'dev' },
      (cluster) => {
        const { fresh, ready } = stateOf(ManagedCluster, cluster);
        expect(fresh).toBe(true);
        check(cluster.status ?? {}, ready?.message ?? '');
      },
      { timeout: this.timeout },
    );
  }

  ready(): Promise<ManagedCluster> {
    return this.shows(({ conditions }) =>
      expect(conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' })),
    );
  }

  /** Runs `beachhead` on the team's namespace. */
  cli(...args: string[]): ReturnType<typeof beachhead> {
    return beachhead([...args, '-n', this.namespace], { hub: this.fleet.hub });
  }

  /** What a release of a generated chart put on the cluster, read without waiting. */
  async live(release: string): Promise<ConfigMap | undefined> {
    return this.workload.client.get(ConfigMap, { namespace: this.namespace, name: release });
  }

  /** `helm list`, as `NAME CHART REVISION STATUS`. */
  async releases(): Promise<string[]> {
    const rows = await this.workload.releases(this.namespace);
    return rows.map(({ name, chart, revision, status }) => `${name} ${chart} ${revision} ${status}`);
  }

  async #apply(apiVersion: string, kind: string, name: string, content: object): Promise<void> {
    await this.fleet.hub.apply({ apiVersion, kind, metadata: { name }, ...content }, this.namespace);
  }
}
