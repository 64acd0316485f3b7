import {
  AGENT_LEASE,
  hubNamespaceOf,
  identityOf,
  ORDER_NAME,
  orderIn,
  PARCEL_LABEL,
  readParcel,
  reportOf,
  unpackRelease,
} from '@beachhead/agents';
import type { AgentFindings, PublishedOrder, StepStatus } from '@beachhead/agents';
import { Lease, ReleaseOrder, Secret, stateOf, SveltosCluster, type ObjectName } from '@beachhead/core';
import { expect } from '@jest/globals';
import { SYSTEM_NAMESPACE, type TestCluster } from '../../harness/index.ts';

/** An order as an agent would hold it. */
interface Taken extends PublishedOrder {
  generation: number;
}

const DONE: StepStatus = { state: 'Done', seen: { revision: 1, chartVersion: '1.0.0' } };
const RBAC = 'rbac.authorization.k8s.io';

/** A pull-mode cluster for which the test plays both agent-manager and the agent. */
export class FakeSite {
  readonly name: ObjectName;
  readonly hubNamespace: string;
  readonly #hub: TestCluster;
  #renewals = 0;

  constructor(hub: TestCluster, cluster: SveltosCluster) {
    this.#hub = hub;
    this.name = { namespace: cluster.metadata.namespace, name: cluster.metadata.name };
    this.hubNamespace = hubNamespaceOf(identityOf(cluster));
  }

  /** Registers the cluster in pull mode, with the label that a Tenant's profiles select. */
  static async register(hub: TestCluster, namespace: string, name = 'dev'): Promise<FakeSite> {
    const { apiVersion, kind } = SveltosCluster;
    const metadata = { namespace, name, labels: { tenant: namespace } };
    return new FakeSite(
      hub,
      await hub.client.apply(SveltosCluster, { apiVersion, kind, metadata, spec: { pullMode: true } }),
    );
  }

  get orderName(): ObjectName {
    return { namespace: this.hubNamespace, name: ORDER_NAME };
  }

  async manage(): Promise<void> {
    const metadata = { namespace: this.hubNamespace, name: 'publisher' };
    const rules = [
      { apiGroups: [ReleaseOrder.group], resources: [ReleaseOrder.plural], verbs: ['create', 'patch'] },
      { apiGroups: [''], resources: ['secrets'], verbs: ['create', 'delete'] },
    ];
    const subjects = [{ kind: 'ServiceAccount', namespace: SYSTEM_NAMESPACE, name: 'beachhead-profile-deployer' }];
    const roleRef = { apiGroup: RBAC, kind: 'Role', name: metadata.name };
    await this.#hub.apply([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.hubNamespace } },
      { apiVersion: `${RBAC}/v1`, kind: 'Role', metadata, rules },
      { apiVersion: `${RBAC}/v1`, kind: 'RoleBinding', metadata, roleRef, subjects },
      { apiVersion: Lease.apiVersion, kind: Lease.kind, metadata: { ...metadata, name: AGENT_LEASE }, spec: {} },
    ]);
  }

  /** The site's clock is decades behind. */
  async renew(leaseDurationSeconds = 600): Promise<void> {
    const renewTime = new Date(++this.#renewals * 1000).toISOString().replace('Z', '000Z');
    const spec = { holderIdentity: 'fake', leaseDurationSeconds, renewTime };
    await this.#hub.client.patch(Lease, { namespace: this.hubNamespace, name: AGENT_LEASE }, { spec });
  }

  async join(): Promise<this> {
    await this.manage();
    await this.renew();
    await this.answer(await this.order(), () => ({ state: 'Unchecked' }));
    return this;
  }

  /** Waits for an order that passes the check. */
  async order(check?: (order: PublishedOrder) => boolean | void): Promise<Taken> {
    const stored = await this.#hub.waitFor(ReleaseOrder, this.orderName, (one) => check?.(orderIn(one)));
    return { ...orderIn(stored), generation: stored.metadata.generation ?? 0 };
  }

  async answer(taken: Taken, statusOf = (_key: string) => DONE, more: Partial<AgentFindings> = {}): Promise<void> {
    const reachability = { reachable: true, version: 'v1.34.0' } as const;
    const findings = { observedGeneration: taken.generation, taken, statusOf, reachability, agentVersion: '0.1.0' };
    await this.write(reportOf({ ...findings, ...more }));
  }

  async write(status: object): Promise<void> {
    const patch = [{ op: 'add', path: '/status', value: status }];
    await this.#hub.client.patch(ReleaseOrder, this.orderName, patch, { type: 'json', subresource: 'status' });
  }

  async valuesOf({ releases }: PublishedOrder, name: string): Promise<Record<string, unknown>> {
    const release = releases.find(({ releaseName }) => releaseName === name);
    if (!release) throw new Error(`The order has no release ${name}`);
    const bytes = release.values && (await readParcel(this.#hub.client, this.hubNamespace, release.values));
    return unpackRelease(release, bytes).values;
  }

  async parcels(): Promise<string[]> {
    const which = { namespace: this.hubNamespace, labelSelector: PARCEL_LABEL, metadataOnly: true };
    return (await this.#hub.client.list(Secret, which)).map(({ metadata }) => metadata.name).sort();
  }

  says(reason: string, message = /./): Promise<SveltosCluster> {
    return this.#hub.waitFor(SveltosCluster, this.name, (cluster) =>
      expect(stateOf(SveltosCluster, cluster).ready).toMatchObject({ reason, message: expect.stringMatching(message) }),
    );
  }
}
