import {
  AGENT_LABEL,
  AGENT_LEASE,
  BOOTSTRAP_ACCOUNT,
  CertificateSigningRequest,
  chunksOf,
  hubNamespaceOf,
  identityOf,
  ORDER_NAME,
  orderSpecOf,
  packValues,
  parcelOf,
  subjectOf,
} from '@beachhead/agents';
import type { PublishedRelease, PublishedRemoval } from '@beachhead/agents';
import { hashOf, ReleaseOrder, SveltosCluster, type AnyObject } from '@beachhead/core';
import { readManifests } from '@beachhead/local-fleet';
import { requestDigestOf, type OrderedRelease } from '@beachhead/profiles';
import type { PullTenant } from '../../fixtures/pull-tenant.ts';
import { eventually, packChart, ROOT, type TestChart, type TestCluster } from '../../harness/index.ts';

const RBAC = 'rbac.authorization.k8s.io';
const OWNER = 'fake';

/** Plays agent-manager for the cluster "dev" of a namespace, from its registration until its certificate is approved. */
export async function fakeManager(hub: TestCluster, tenant: string): Promise<void> {
  const cluster = identityOf(await hub.waitFor(SveltosCluster, { namespace: tenant, name: 'dev' }));
  const namespace = hubNamespaceOf(cluster);
  const agents = subjectOf(cluster).groups.map((name) => ({ apiGroup: RBAC, kind: 'Group', name }));
  const bootstrap = { name: BOOTSTRAP_ACCOUNT, namespace };
  const binding = (kind: string, role: string, subjects: object[]): AnyObject => ({
    ...{ apiVersion: `${RBAC}/v1`, kind, metadata: { name: namespace }, subjects },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
  });
  const shipped = await readManifests(`${ROOT}deploy/agent-manager`);
  const objects: AnyObject[] = [
    ...shipped.filter(({ kind }) => kind === 'ClusterRole'),
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: bootstrap },
    binding('RoleBinding', 'beachhead-cluster-agent', agents),
    binding('ClusterRoleBinding', 'beachhead-certificate-requester', [{ kind: 'ServiceAccount', ...bootstrap }]),
    { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name: AGENT_LEASE }, spec: {} },
  ];
  await hub.apply(objects, namespace);

  const request = await eventually(async () => {
    const labelSelector = `${AGENT_LABEL}=${namespace}`;
    return (await hub.client.list(CertificateSigningRequest, { labelSelector }))[0] ?? false;
  });
  const status = { conditions: [{ type: 'Approved', status: 'True' }] };
  await hub.client.patch(CertificateSigningRequest, request.metadata, { status }, { subresource: 'approval' });
}

/** Plays profile-deployer for one cluster. A parcel is written only by `deliver`. */
export class FakeDeployer {
  readonly #hub: TestCluster;
  readonly #tenant: PullTenant;
  readonly #undelivered = new Map<string, Buffer>();

  constructor(hub: TestCluster, tenant: PullTenant) {
    this.#hub = hub;
    this.#tenant = tenant;
  }

  async release(
    releaseName: string,
    { values = {}, options = {}, ...fields }: Partial<OrderedRelease> = {},
    files: Partial<TestChart> = {},
  ): Promise<PublishedRelease> {
    const { archive, digest, metadata } = await packChart({ name: 'tiny', ...files });
    const chart = { repositoryURL: 'oci://charts.example', name: 'tiny', version: metadata.version, digest };
    const packed = packValues(values);
    for (const bytes of packed ? [archive, packed] : [archive]) this.#undelivered.set(parcelOf(bytes).digest, bytes);
    const step = {
      ...{ releaseName, releaseNamespace: this.#tenant.namespace, chart, options, owner: OWNER, rivals: [] },
      ...{ once: false, drift: { exclusions: [] }, digest: requestDigestOf({ chart, values, options }), ...fields },
      ...{ archive: parcelOf(archive), archiveVersion: metadata.version, values: packed && parcelOf(packed) },
    };
    return { ...step, id: hashOf(step) };
  }

  removal(releaseName: string): PublishedRemoval {
    return {
      id: `remove-${releaseName}`,
      releaseName,
      releaseNamespace: this.#tenant.namespace,
      owners: 'any',
      options: {},
    };
  }

  /** Writes the parcels with these digests [all]. */
  async deliver(digests: string[] = [...this.#undelivered.keys()]): Promise<void> {
    for (const digest of digests) {
      const bytes = this.#undelivered.get(digest) ?? Buffer.alloc(0);
      await this.#hub.apply([...chunksOf(bytes, this.#tenant.agent.hubNamespace)]);
    }
  }

  /** Writes the order alone. `amendment` goes into its spec. */
  async order(releases: PublishedRelease[], removals: PublishedRemoval[] = [], amendment: object = {}): Promise<void> {
    const { agent, namespace } = this.#tenant;
    const spec = { ...orderSpecOf(`${namespace}/dev`, { releases, removals }), ...amendment };
    const { apiVersion, kind } = ReleaseOrder;
    await this.#hub.apply({ apiVersion, kind, metadata: { namespace: agent.hubNamespace, name: ORDER_NAME }, spec });
  }

  async publish(releases: PublishedRelease[], removals: PublishedRemoval[] = []): Promise<void> {
    await this.deliver();
    await this.order(releases, removals);
  }
}
