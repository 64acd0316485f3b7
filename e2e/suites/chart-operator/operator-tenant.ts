import { type AnyObject, findCondition, type Kind, kindAt, KubeEvent, LocalChart, stateOf } from '@beachhead/core';
import { expect } from '@jest/globals';
import { Tenant } from '../../fixtures/tenant.ts';
import { eventually, type TestChart, type TestFleet } from '../../harness/index.ts';

export const ClusterRole: Kind<AnyObject> = kindAt({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  plural: 'clusterroles',
  namespaced: false,
});

/** `metadata` is the inside of a YAML map. */
export function configMap(metadata: string, value = 'one'): string {
  return `{apiVersion: v1, kind: ConfigMap, metadata: {${metadata}}, data: {key: ${value}}}`;
}

export function clusterRole(name: string): string {
  return `{apiVersion: ${ClusterRole.apiVersion}, kind: ClusterRole, metadata: {name: ${name}},
    rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}`;
}

export function definition(group: string, kind: string, annotations = '{}'): string {
  return `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${kind.toLowerCase()}s.${group}, annotations: ${annotations}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: ${kind}, plural: ${kind.toLowerCase()}s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`;
}

/** A namespace with one HelmChart, `app`. */
export class OperatorTenant extends Tenant {
  readonly app: { namespace: string; name: string } = this.named('app');
  #versions = 0;

  static async join(fleet: TestFleet): Promise<OperatorTenant> {
    return new OperatorTenant(fleet, await fleet.hub.freshNamespace(), fleet.hub);
  }

  /** Pushes the next version of a chart with these manifests, and returns the spec that asks for it. */
  async publish(manifests: string[], more: Partial<TestChart> = {}): Promise<LocalChart['spec']> {
    const { registry } = this.fleet;
    const version = `${++this.#versions}.0.0`;
    const templates = { 'all.yaml': manifests.map((text) => `# An object\n${text}`).join('\n---\n') };
    await registry.push(this.namespace, { name: 'tiny', version, templates, ...more });
    return { chart: { path: `${registry.url(this.namespace)}/tiny`, version, plainHTTP: true } };
  }

  async ask(spec: LocalChart['spec']): Promise<void> {
    await this.fleet.hub.apply({ apiVersion: LocalChart.apiVersion, kind: LocalChart.kind, metadata: this.app, spec });
  }

  async install(manifests: string[], more?: Partial<TestChart>): Promise<LocalChart> {
    await this.ask(await this.publish(manifests, more));
    return this.reaches('Installed');
  }

  /** Waits until a condition has this reason, for the present spec. */
  reaches(reason: string, message = '', type = 'Ready'): Promise<LocalChart> {
    return this.fleet.hub.waitFor(LocalChart, this.app, (chart) => {
      const { fresh, conditions } = stateOf(LocalChart, chart);
      const due = { fresh: true, reason, message: expect.stringContaining(message) };
      expect({ fresh, ...findCondition(conditions, type) }).toMatchObject(due);
    });
  }

  async hears(reason: string, message: string): Promise<void> {
    await eventually(async () => {
      const events = await this.fleet.hub.client.list(KubeEvent, { namespace: this.namespace });
      expect(events.map((event) => `${event.reason} ${event.message}`).join('\n')).toContain(`${reason} ${message}`);
    });
  }

  async uninstall(): Promise<void> {
    await this.fleet.hub.client.delete(LocalChart, this.app);
    await this.fleet.hub.waitUntilGone(LocalChart, this.app);
  }
}
