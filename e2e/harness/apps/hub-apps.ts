import { kindAt, Lease, type KubeObject } from '@beachhead/core';
import type { AppName, LocalApp, LocalFleet } from '@beachhead/local-fleet';
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { AuditLog } from '../audit-log.ts';
import type { TestCluster } from '../cluster.ts';
import { ROOT } from '../root.ts';
import { readDeployment, type AppDeployment } from './deployment.ts';
import { auditedRefusals, countedRefusals } from './refusals.ts';

export interface ProcessOptions {
  /** These follow the Deployment's, and so override them. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** Where it is installed [the namespace that `deploy/` names]. */
  namespace?: string;
  /** The folder, with a trailing slash, that has the `dist/` and `deploy/` of another build [the checkout]. */
  build?: string;
}

/** The tests of a suite remove one chart from many clusters. The guard still counts, but holds nothing. */
const SUITE_ARGS: Partial<Record<AppName, string[]>> = { 'profile-deployer': ['--max-removals=10000'] };

const Deployment = kindAt<KubeObject & { status?: { replicas?: number } }>({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  plural: 'deployments',
  namespaced: true,
});

/** One suite's app processes on one hub. Each has the identity, arguments and environment that its Pod would. */
export class HubApps {
  readonly #hub: TestCluster;
  readonly #hasNodes: boolean;
  readonly #audited: AuditLog | undefined;
  readonly #counted: string[] = [];
  readonly #users = new Set<string>();
  readonly #processes: LocalApp[] = [];

  /** `hasNodes` says that an installed Deployment may really be running there. */
  constructor(hub: TestCluster, { hasNodes }: { hasNodes: boolean }) {
    this.#hub = hub;
    this.#hasNodes = hasNodes;
    this.#audited = hub.auditLogPath ? new AuditLog(hub.auditLogPath) : undefined;
  }

  /** The app is not started yet, and nothing is written to the hub until it is. */
  async add(local: LocalFleet, name: AppName, options: ProcessOptions): Promise<LocalApp> {
    const deployment = await readDeployment(name, options.namespace, options.build);
    const { container, namespace } = deployment;
    const kubeconfigPath = join(local.directory, `${randomUUID()}.kubeconfig`);
    let admitted: Promise<void> | undefined;
    const app: LocalApp = await local.addApp(name, {
      ...options,
      args: [...(SUITE_ARGS[name] ?? []), ...(options.args ?? [])],
      container,
      kubeconfigPath,
      bundles: `${options.build ?? ROOT}dist`,
      beforeStart: async () => {
        await (admitted ??= this.#admit(deployment, kubeconfigPath));
        // With no replica alive, the Lease is a dead process's, and waiting it out would only cost time.
        if (this.#processes.some((other) => other.name === name && other.pid)) return;
        await this.#hub.client.delete(Lease, { name: deployment.name, namespace });
      },
      beforeStop: () => this.#count(app),
    });
    this.#processes.push(app);
    return app;
  }

  /** What the hub has answered these apps with 403 since the last call. */
  async takeRefusals(): Promise<string[]> {
    if (this.#users.size === 0) return [];
    if (this.#audited) return auditedRefusals(this.#audited, this.#users);
    await Promise.all(this.#processes.filter(({ pid }) => pid).map((app) => this.#count(app)));
    return this.#counted.splice(0);
  }

  async #count(app: LocalApp): Promise<void> {
    if (!this.#audited) this.#counted.push(...(await countedRefusals(app)));
  }

  async #admit({ name, namespace, serviceAccount, access }: AppDeployment, kubeconfigPath: string): Promise<void> {
    const hub = this.#hub;
    if (this.#hasNodes && (await hub.client.get(Deployment, { name, namespace }))?.status?.replicas) {
      throw new Error(
        `Deployment ${namespace}/${name} has Pods, which would compete with the suite's own process. Scale it to 0.`,
      );
    }
    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    await hub.apply(access);
    this.#users.add(`system:serviceaccount:${namespace}:${serviceAccount}`);
    await writeFile(kubeconfigPath, await hub.kubeconfigOf({ name: serviceAccount, namespace }), { mode: 0o600 });
  }
}
