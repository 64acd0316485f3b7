import { ConfigMap, Secret, type AnyObject, type PolicyRef } from '@beachhead/core';
import { packChart as packFolder } from '@beachhead/charts';
import { expect } from '@jest/globals';
import { stringify } from 'yaml';
import { eventually, type TestFleet } from '../../harness/index.ts';
import type { Mode } from '../health/platform.ts';
import { Tenant } from '../profile-deployer/tenant.ts';
import { RemoteTenant } from '../pull-mode/remote-tenant.ts';

export const TEMPLATE: object = { annotations: { 'projectsveltos.io/template': 'ok' } };
export const MARKED: object = { labels: { 'beachhead.dev/values': 'true' } };

export function yamlOf(...objects: object[]): string {
  return objects.map((object) => stringify(object, { lineWidth: 0 })).join('---\n');
}

export function ref(name: string, more: PolicyRef = {}): PolicyRef {
  return { kind: 'ConfigMap', name, ...more };
}

export function crdOf(group: string, scope = 'Namespaced'): AnyObject {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope,
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

/** A gzipped tar with the files at its root. */
export function tarballOf(files: Record<string, string | Buffer>): Promise<Buffer> {
  return packFolder('.', new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)])));
}

/** A tenant that deploys plain objects. They go to a namespace of its name. */
export class Team {
  readonly tenant: Tenant;
  readonly namespace: string;
  readonly #fleet: TestFleet;

  private constructor(fleet: TestFleet, tenant: Tenant) {
    this.#fleet = fleet;
    this.tenant = tenant;
    this.namespace = tenant.namespace;
  }

  static async create(fleet: TestFleet, mode: Mode = 'push'): Promise<Team> {
    return new Team(fleet, await (mode === 'pull' ? RemoteTenant.join(fleet) : Tenant.create(fleet)));
  }

  /** A ConfigMap for the cluster. */
  object(name: string, value = 'one', metadata: object = {}): AnyObject {
    return {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...this.tenant.named(name), ...metadata },
      data: { value },
    };
  }

  /** Writes a ConfigMap on the hub. A list of objects becomes its one key. */
  async source(name: string, content: object[] | Record<string, string>, metadata: object = {}): Promise<void> {
    const data = Array.isArray(content) ? { 'objects.yaml': yamlOf(...content) } : content;
    await this.#fleet.hub.apply({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...this.tenant.named(name), ...metadata },
      data,
    });
  }

  async secret(name: string, stringData: Record<string, string>, metadata: object = MARKED): Promise<void> {
    await this.#fleet.hub.apply({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { ...this.tenant.named(name), ...metadata },
      stringData,
    });
  }

  async archive(name: string, files: Record<string, string>): Promise<void> {
    const binaryData = { 'kustomize.tar.gz': (await tarballOf(files)).toString('base64') };
    await this.#fleet.hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: this.tenant.named(name), binaryData });
  }

  /** Waits until a ConfigMap on the cluster has this value. */
  has(name: string, value = 'one'): Promise<ConfigMap> {
    return this.tenant.workload.waitFor(ConfigMap, this.tenant.named(name), ({ data }) =>
      expect(data?.value).toBe(value),
    );
  }

  lacks(name: string): Promise<void> {
    return this.tenant.workload.waitUntilGone(ConfigMap, this.tenant.named(name));
  }

  /** The release that a ConfigMap on the cluster belongs to. */
  async releaseOf(name: string): Promise<string> {
    return (await this.tenant.installed(name))?.metadata.annotations?.['meta.helm.sh/release-name'] ?? '';
  }

  async movesTo(name: string, release: RegExp): Promise<ConfigMap | undefined> {
    await eventually(async () => expect(await this.releaseOf(name)).toMatch(release));
    return this.tenant.installed(name);
  }

  /** The records of a hand-written profile's release, oldest first, such as `2 deployed`. */
  async history(release: string): Promise<string[]> {
    const scope = { namespace: 'kube-system', labelSelector: `owner=helm,name=${release}` };
    const records = await this.tenant.workload.client.list(Secret, scope);
    return records.map(({ metadata: { labels } }) => `${labels?.version} ${labels?.status}`).sort();
  }
}
