import {
  AGENT_LEASE,
  certificateRequestFor,
  CertificateSigningRequest,
  hubNamespaceOf,
  identityOf,
  mintBootstrap,
  ORDER_NAME,
  orderSpecOf,
  requestStateOf,
  subjectOf,
} from '@beachhead/agents';
import type { AgentSubject, ClusterIdentity, PublishedOrder, RequestState } from '@beachhead/agents';
import { createSigningRequest } from '@beachhead/certificates';
import { KubeClient, KubeEvent, Lease, Namespace, ReleaseOrder, SveltosCluster } from '@beachhead/core';
import type { AnyObject, KubeObject, ObjectMeta, ObjectName } from '@beachhead/core';
import type { LocalApp } from '@beachhead/local-fleet';
import { expect } from '@jest/globals';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { eventually, type TestCluster } from '../../harness/index.ts';

interface Changes {
  subject?: AgentSubject;
  spec?: Partial<CertificateSigningRequest['spec']>;
  metadata?: Partial<ObjectMeta>;
}

/** A test's stand-in for the agent of one cluster: it takes each step of joining by itself. */
export class FakeAgent {
  static readonly #clients: KubeClient[] = [];
  readonly hub: TestCluster;
  readonly cluster: ClusterIdentity;
  /** Its hub namespace, which holds the objects named below. */
  readonly namespace: string;
  readonly lease: ObjectName;
  readonly account: ObjectName;
  readonly order: ObjectName;
  readonly trust: ObjectName;
  readonly binding: ObjectName;

  constructor(hub: TestCluster, object: KubeObject) {
    this.hub = hub;
    this.cluster = identityOf(object);
    this.namespace = hubNamespaceOf(this.cluster);
    this.lease = { namespace: this.namespace, name: AGENT_LEASE };
    this.account = { namespace: this.namespace, name: 'bootstrap' };
    this.order = { namespace: this.namespace, name: ORDER_NAME };
    this.trust = { namespace: this.namespace, name: 'hub-trust' };
    this.binding = { namespace: this.namespace, name: 'beachhead-cluster-agent' };
  }

  /** Registers a pull-mode cluster, and waits for the manager. */
  static async register(hub: TestCluster, name?: ObjectName): Promise<FakeAgent> {
    name ??= { namespace: await hub.freshNamespace(), name: 'edge' };
    const agent = new FakeAgent(
      hub,
      await hub.client.create<KubeObject>(SveltosCluster, objectOf(SveltosCluster, name, { pullMode: true })),
    );
    await hub.waitFor(Lease, agent.lease);
    return agent;
  }

  static closeAll(): void {
    for (const client of FakeAgent.#clients.splice(0)) client.close();
  }

  #connect({ token, ...pair }: { token?: string; cert?: string; key?: string }): KubeClient {
    const address = this.hub.addressVia();
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    const endpoint = () => Promise.resolve({ ...address, ...pair, headers });
    const client = new KubeClient({ server: address.server, endpoint });
    FakeAgent.#clients.push(client);
    return client;
  }

  /** A client with a new bootstrap token. */
  async bootstrap(): Promise<KubeClient> {
    const options = { cluster: this.cluster, hub: this.hub.addressVia() };
    const { token } = await eventually(() => mintBootstrap(this.hub.client, options));
    return this.#connect({ token });
  }

  /** Files the request that this cluster's agent would, but for what `changes` names. */
  async file(client: KubeClient, changes: Changes = {}): Promise<{ name: string; key: string }> {
    const { subject = subjectOf(this.cluster), spec, metadata } = changes;
    const { request, key } = await createSigningRequest(subject);
    const usual = certificateRequestFor(this.cluster, request, 3600);
    const changed = { ...usual, metadata: { ...usual.metadata, ...metadata }, spec: { ...usual.spec, ...spec } };
    return { name: (await client.create(CertificateSigningRequest, changed)).metadata.name, key };
  }

  /** Files a request and waits for its end. With a certificate comes a `client` that uses it. */
  async ask(client: KubeClient, changes?: Changes): Promise<RequestState & { client?: KubeClient }> {
    const { name, key } = await this.file(client, changes);
    const state = await eventually(async () => {
      const filed = await client.get(CertificateSigningRequest, { name });
      const found = filed && requestStateOf(filed);
      return (found?.phase === 'issued' || found?.phase === 'refused') && found;
    });
    return state.phase === 'issued' ? { ...state, client: this.#connect({ cert: state.certificate, key }) } : state;
  }

  /** A client with a certificate that a new bootstrap token got. */
  async join(): Promise<KubeClient> {
    const answer = await this.ask(await this.bootstrap());
    if (!answer.client) throw new Error(`The hub issued no certificate: ${JSON.stringify(answer)}`);
    return answer.client;
  }

  renewLease(client: KubeClient): Promise<Lease> {
    const renewTime = new Date().toISOString().replace('Z', '000Z');
    return client.patch(Lease, this.lease, { spec: { holderIdentity: 'fake', renewTime } });
  }

  publish(fields: Partial<PublishedOrder> = {}): Promise<AnyObject[]> {
    const spec = orderSpecOf(`${this.cluster.namespace}/${this.cluster.name}`, {
      releases: [],
      removals: [],
      ...fields,
    });
    return this.hub.apply(objectOf(ReleaseOrder, this.order, spec));
  }

  /** Waits for an event on the SveltosCluster. */
  event(reason: string): Promise<KubeEvent> {
    const fieldSelector = `involvedObject.uid=${this.cluster.uid},reason=${reason}`;
    const scope = { namespace: this.cluster.namespace, fieldSelector };
    return eventually(async () => (await this.hub.client.list(KubeEvent, scope))[0] ?? false);
  }

  /** Waits until the hub namespace is going or gone. */
  async revoked(): Promise<void> {
    await eventually(async () => {
      const namespace = await this.hub.client.get(Namespace, { name: this.namespace });
      return !namespace || namespace.metadata.deletionTimestamp !== undefined;
    });
  }
}

export function forbidden(call: Promise<unknown>): Promise<void> {
  return expect(call).rejects.toMatchObject({ status: 403 });
}

/** Waits until a manager has had a pass of that controller, and has no more to do. */
export function idle(app: LocalApp, controller = 'cluster-access'): Promise<void> {
  return eventually(async () => {
    const text = await (await fetch(app.metricsUrl)).text();
    const sum = (series: string): number =>
      [...text.matchAll(new RegExp(`^${series}.* (\\S+)$`, 'gm'))].reduce((all, [, n]) => all + Number(n), 0);
    expect(sum(`controller_runtime_reconcile_total\\{.*${controller}`)).toBeGreaterThan(0);
    expect(sum('(?:workqueue_depth|controller_runtime_active_workers)')).toBe(0);
  });
}
