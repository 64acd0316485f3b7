import {
  ConfigMap,
  Deployment,
  KubeEvent,
  MultiClusterService,
  Secret,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import type { Condition, ObjectName } from '@beachhead/core';
import type { AppName } from '@beachhead/local-fleet';
import { expect } from '@jest/globals';
import { beachhead, eventually, SYSTEM_NAMESPACE, type TestCluster, type TestFleet } from '../../harness/index.ts';
import { DEPLOYMENT } from '../fleet/add-on-deployment.ts';

export type Mode = 'push' | 'pull';
export const MODES: Mode[] = ['push', 'pull'];
export const APPS: AppName[] = [
  'source-fetcher',
  'template-resolver',
  'profile-generator',
  'profile-deployer',
  'agent-manager',
];

type Ring = 'canary' | 'prod';

/** What becomes of each version's Deployment, unless the value `outcome` says otherwise. */
const OUTCOMES = { 1: 'ready', 2: 'ready', 3: 'failed' };
const TEMPLATES = {
  'deployment.yaml': DEPLOYMENT,
  'more.yaml': '{{ if .Values.reject }}{{ fail "these values are rejected" }}{{ end }}{{ .Values.more }}',
};

/** Publishes the templates `v1`, `v2` and `v3` in a namespace. */
export async function publishTemplates({ hub, registry }: TestFleet, namespace = SYSTEM_NAMESPACE): Promise<void> {
  const charts = await hub.freshNamespace('charts');
  const source = { type: 'oci', url: registry.url(charts), insecure: true };
  const [apiVersion, kind] = ['source.toolkit.fluxcd.io/v1', 'HelmRepository'];
  await hub.apply({ apiVersion, kind, metadata: { name: 'hmc-templates' }, spec: source }, namespace);
  for (const [major, outcome] of Object.entries(OUTCOMES)) {
    const chartVersion = `${major}.0.0`;
    await registry.push(charts, { name: 'add-on', version: chartVersion, values: { outcome }, templates: TEMPLATES });
    const spec = { helm: { chartName: 'add-on', chartVersion } };
    await hub.apply(
      { apiVersion: 'hmc.mirantis.com/v1alpha1', kind: 'ServiceTemplate', metadata: { name: `v${major}` }, spec },
      namespace,
    );
  }
}

/**
 * The clusters `canary` and `prod` in a namespace, and a MultiClusterService of that name, whose releases go to a
 * namespace of that name too. In pull mode an agent drives the canary.
 */
export class Platform {
  readonly name: string;
  readonly clusters: Record<Ring, TestCluster>;
  agent?: Awaited<ReturnType<TestFleet['addAgent']>>;
  readonly #hub: TestCluster;

  private constructor({ hub, workloads: [prod, canary] }: TestFleet, name: string) {
    this.#hub = hub;
    this.name = name;
    this.clusters = { canary, prod };
  }

  static async create(fleet: TestFleet, mode: Mode = 'push'): Promise<Platform> {
    const platform = new Platform(fleet, await fleet.hub.freshNamespace());
    const as = (ring: Ring) => ({ ...platform.named(ring), labels: { env: platform.name, ring } });
    await fleet.hub.register(platform.clusters.prod, as('prod'));
    if (mode === 'pull') platform.agent = await fleet.addAgent(platform.clusters.canary, as('canary'));
    else await fleet.hub.register(platform.clusters.canary, as('canary'));
    for (const ring of ['canary', 'prod']) {
      await fleet.hub.waitFor(SveltosCluster, platform.named(ring), ({ status }) => status?.ready === true);
    }
    return platform;
  }

  named(name: string): Required<ObjectName> {
    return { namespace: this.name, name };
  }

  /** A service is `web` of the template `v1`, unless it says otherwise. */
  async declare(services: object | object[] = {}, spec: object = {}): Promise<void> {
    const { apiVersion, kind } = MultiClusterService;
    const entries = [services].flat().map((entry) => ({ name: 'web', namespace: this.name, template: 'v1', ...entry }));
    const clusterSelector = { matchLabels: { env: this.name } };
    await this.#hub.apply({
      apiVersion,
      kind,
      metadata: { name: this.name },
      spec: { clusterSelector, services: entries, ...spec },
    });
  }

  async deploy(services?: object | object[], spec?: object): Promise<void> {
    await this.declare(services, spec);
    const { status } = await this.shows({ deployed: '2/2' }, { Ready: { status: 'True' } });
    expect(status?.rollout?.phase ?? 'Complete').toBe('Complete');
  }

  /** Waits for a status that answers the current spec, with these conditions by type. */
  shows(
    status: object,
    conditions: Record<string, Partial<Record<keyof Condition, unknown>>> = {},
  ): Promise<MultiClusterService> {
    return this.#hub.waitFor(MultiClusterService, { name: this.name }, (service) => {
      const state = stateOf(MultiClusterService, service);
      const byType = Object.fromEntries(state.conditions.map((condition) => [condition.type, condition]));
      expect({ fresh: state.fresh, ...service.status, conditions: byType }).toMatchObject({
        fresh: true,
        ...status,
        conditions,
      });
    });
  }

  /** Returns the rollout's message. */
  async reaches(phase: string, message = ''): Promise<string> {
    const { status } = await this.shows({ rollout: { phase, message: expect.stringContaining(message) } });
    return status?.rollout?.message ?? '';
  }

  /** Makes the stand-in take a Deployment's Pods away, or give them back. */
  async make(ring: Ring, outcome: 'ready' | 'pending' | 'failed', name = 'web'): Promise<void> {
    const metadata = { annotations: { 'beachhead.dev/stand-in': outcome } };
    await this.clusters[ring].client.patch(Deployment, this.named(name), { metadata });
  }

  /** The chart's version on the canary, and on prod. */
  versions(release = 'web'): Promise<(string | undefined)[]> {
    return this.#onBoth(async ({ client }) => (await client.get(ConfigMap, this.named(release)))?.data?.version);
  }

  /** The number of the newest Helm record on the canary, and on prod. Any attempt at a change raises it. */
  revisions(release = 'web'): Promise<number[]> {
    return this.#onBoth(async ({ client }) => {
      const records = await client.list(Secret, { namespace: this.name, labelSelector: `owner=helm,name=${release}` });
      return Math.max(0, ...records.map(({ metadata }) => Number(metadata.labels?.version)));
    });
  }

  async runs(versions: (string | undefined)[], release?: string): Promise<void> {
    await eventually(async () => expect(await this.versions(release)).toEqual(versions));
  }

  /** The events of the MultiClusterService, as `TYPE REASON MESSAGE`. */
  async events(): Promise<string[]> {
    const events = await this.#hub.client.list(KubeEvent, { fieldSelector: `involvedObject.name=${this.name}` });
    return events.map(({ type, reason, message }) => `${type} ${reason} ${message}`);
  }

  /** Runs `beachhead` on the namespace. Its output comes unwrapped. */
  async cli(...args: string[]): Promise<{ code: number | null; output: string }> {
    const { code, stdout, stderr } = await beachhead([...args, '-n', this.name], { hub: this.#hub });
    return { code, output: `${stdout}${stderr}`.replace(/\s+/g, ' ') };
  }

  /** Runs a verb that must succeed, on the MultiClusterService unless another object is named. */
  async steer(verb: string, object = `mcs/${this.name}`): Promise<void> {
    expect(await this.cli(...verb.split(' '), object)).toMatchObject({ code: 0, output: expect.any(String) });
  }

  #onBoth<T>(read: (cluster: TestCluster) => Promise<T>): Promise<T[]> {
    return Promise.all([read(this.clusters.canary), read(this.clusters.prod)]);
  }
}

/** A rollout whose first stage is the canary. */
export function staged(canary: object = {}, more: object = {}): { rollout: object } {
  return {
    rollout: { stages: [{ name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } }, ...canary }], ...more },
  };
}

export function containing(text: string): unknown {
  return expect.stringContaining(text);
}
