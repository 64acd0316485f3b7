import { ConfigMap, KubeClient, LocalChart, messageOf, Secret, ValidatingWebhookConfiguration } from '@beachhead/core';
import { freePort, type LocalApp, readManifests } from '@beachhead/local-fleet';
import { expect } from '@jest/globals';
import { eventually, type IndexRepository, ROOT, type TestCluster, type TestFleet } from '../../harness/index.ts';

/** Not the namespace that `deploy/` names. */
export const HOME = 'operators';

/** A namespace, a chart server, and a user who may write HelmCharts, HelmDogs and ConfigMaps there. */
export interface Author {
  namespace: string;
  username: string;
  client: KubeClient;
  server: IndexRepository;
  /** The HelmChart `app`, which names the chart that `publish` serves. */
  chart: LocalChart;
  publish(this: void, templates?: Record<string, string>): Promise<unknown>;
  /** Adds to the user's Role. */
  allow(this: void, verbs: string[], group: string, ...resources: string[]): Promise<void>;
  /** Waits until the chart's ConfigMap has this message. */
  shows(this: void, message: string): Promise<unknown>;
}

export interface Replica {
  app: LocalApp;
  port: number;
}

const RBAC = 'rbac.authorization.k8s.io';

/** A control plane that calls chart-operator's webhook. */
export class GuardedCluster {
  readonly cluster: TestCluster;
  readonly #fleet: TestFleet;

  private constructor(fleet: TestFleet, cluster: TestCluster) {
    this.#fleet = fleet;
    this.cluster = cluster;
  }

  static async create(fleet: TestFleet): Promise<GuardedCluster> {
    const crds = (await readManifests(`${ROOT}crds`)).filter(({ metadata }) => metadata.name.endsWith('.app.siji.io'));
    return new GuardedCluster(fleet, await fleet.addCluster('guarded', { crds, webhooks: true, kubelet: false }));
  }

  /** One whose webhook is registered, running and answering. */
  static async start(fleet: TestFleet): Promise<GuardedCluster> {
    const guarded = await GuardedCluster.create(fleet);
    await guarded.register();
    await guarded.startReplica();
    await guarded.untilAnswering();
    return guarded;
  }

  /** Applies the configuration as it is shipped. */
  async register(): Promise<void> {
    const objects = await readManifests(`${ROOT}deploy/chart-operator/webhook`);
    await this.cluster.apply(objects.filter(({ kind }) => kind === ValidatingWebhookConfiguration.kind));
  }

  /** The API server is sent to the port `front` [the replica's own]. */
  async startReplica(args: string[] = [], front?: number): Promise<Replica> {
    const port = await freePort();
    const where = [`--webhook-addr=127.0.0.1:${port}`, `--webhook-url=https://127.0.0.1:${front ?? port}`];
    const options = { hub: this.cluster, namespace: HOME, args: ['--webhook', ...where, ...args] };
    const app = await this.#fleet.addApp('chart-operator', options);
    await app.start();
    return { app, port };
  }

  /** Waits until the API server gets answers from the webhook. */
  async untilAnswering(): Promise<void> {
    const probe = chartAt('default', 'no-location');
    await eventually(async () => {
      expect(await refusalOf(this.cluster.client.create(LocalChart, probe, { dryRun: true }))).toContain('denied');
    });
  }

  async addTenant(): Promise<Author> {
    const { cluster } = this;
    const [namespace, server] = await Promise.all([cluster.freshNamespace(), this.#fleet.addIndexRepository()]);
    const metadata = { name: 'author', namespace };
    const client = await cluster
      .apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata })
      .then(async () => KubeClient.fromKubeconfig(await cluster.kubeconfigOf(metadata)));
    const rules: object[] = [];
    const allow: Author['allow'] = async (verbs, group, ...resources) => {
      rules.push({ verbs, apiGroups: [group], resources });
      await cluster.apply({ apiVersion: `${RBAC}/v1`, kind: 'Role', metadata, rules });
      const body = { spec: { resourceAttributes: { namespace, verb: verbs[0], group, resource: resources[0] } } };
      const ask = { method: 'POST', path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', body };
      await eventually(async () => (await client.request<{ status: { allowed: boolean } }>(ask)).status.allowed);
    };
    await cluster.apply({
      apiVersion: `${RBAC}/v1`,
      kind: 'RoleBinding',
      metadata,
      roleRef: { apiGroup: RBAC, kind: 'Role', name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', ...metadata }],
    });
    await allow(['*'], 'app.siji.io', 'helmcharts', 'helmdogs');
    await allow(['create', 'patch'], '', 'configmaps');
    return {
      namespace,
      username: `system:serviceaccount:${namespace}:${metadata.name}`,
      client,
      server,
      chart: chartAt(namespace, `${server.url}/app-1.0.0.tgz`),
      publish: (templates) => server.push({ name: 'app', templates }),
      allow,
      shows: (message) =>
        cluster.waitFor(ConfigMap, { namespace, name: 'app' }, ({ data }) => expect(data?.message).toBe(message)),
    };
  }

  /** The names of the operator's Secrets that belong to a HelmChart. */
  async secretsOf({ metadata: { uid = '' } }: LocalChart): Promise<string[]> {
    const secrets = await this.cluster.client.list(Secret, { namespace: HOME, metadataOnly: true });
    return secrets
      .filter(({ metadata }) => JSON.stringify(metadata).includes(uid))
      .map(({ metadata }) => metadata.name);
  }
}

function chartAt(namespace: string, path: string): LocalChart {
  const { apiVersion, kind } = LocalChart;
  return { apiVersion, kind, metadata: { name: 'app', namespace }, spec: { chart: { path } } };
}

export function setMessage({ client, chart }: Pick<Author, 'client' | 'chart'>, message: string): Promise<LocalChart> {
  return client.patch(LocalChart, chart.metadata, { spec: { values: { message } } });
}

/** The error of a write, or `admitted`. */
export function refusalOf(write: Promise<unknown>): Promise<string> {
  return write.then(() => 'admitted', messageOf);
}
