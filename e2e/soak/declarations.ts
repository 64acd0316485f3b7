import { ManagedCluster, MultiClusterService, ServiceTemplate, stateOf } from '@beachhead/core';
import type { AnyObject, Kind } from '@beachhead/core';
import { ADD_ON } from '../faults/add-on-chart.ts';
import type { SeededRandom } from '../fixtures/seeded-random.ts';
import { CLUSTERS, LABELS, RELEASE_NAMESPACE, TEAM, type SoakFleet } from './fleet/soak-fleet.ts';

/** The MultiClusterService. Every other declaration is the ManagedCluster of its name. */
export const EVERYWHERE = 'everywhere';
export const DECLARATIONS: readonly string[] = [...CLUSTERS, EVERYWHERE];

export interface Edit {
  verb: 'add' | 'remove' | 'upgrade' | 'values';
  declaration: string;
}

interface Service {
  declaration: string;
  name: string;
  version: string;
  message: string;
}

const SYSTEM = 'beachhead-system';

/** Plays the platform team: edits what is declared on the hub, and tells the witnesses first. */
export class Declarations {
  readonly #fleet: SoakFleet;
  readonly #random: SeededRandom;
  #services: Service[] = [];
  #templates: { namespace: string; version: string }[] = [];
  /** No name, version or value comes twice, so the late effect of an earlier edit is never taken for a loss. */
  #serial = 0;

  constructor(fleet: SoakFleet, random: SeededRandom) {
    this.#fleet = fleet;
    this.#random = random;
  }

  get templateCount(): number {
    return this.#templates.length;
  }

  async addRepositories(): Promise<void> {
    const spec = { type: 'oci', url: `oci://${this.#fleet.gate.host}/soak`, insecure: true };
    const repository = { apiVersion: 'source.toolkit.fluxcd.io/v1', kind: 'HelmRepository', spec };
    for (const namespace of [TEAM, SYSTEM]) {
      await this.#fleet.hub.apply({ ...repository, metadata: { name: 'hmc-templates', namespace } });
    }
  }

  /** Returns what it did, in words. */
  async edit({ verb, declaration }: Edit): Promise<string> {
    const serial = ++this.#serial;
    const { namespace = SYSTEM } = addressOf(declaration);
    const newest = this.#templates.findLast((template) => template.namespace === namespace)?.version;
    const service =
      verb === 'add'
        ? {
            declaration,
            name: `${declaration}-${serial}`,
            message: `v${serial}`,
            version: newest ?? (await this.#publish(namespace)),
          }
        : this.#random.pick(this.#of(declaration));
    if (verb === 'add') this.#services.push(service);
    if (verb === 'remove') this.#services = this.#services.filter((other) => other !== service);
    if (verb === 'upgrade') service.version = await this.#publish(namespace);
    if (verb === 'values') service.message = `v${serial}`;

    for (const [cluster, checker] of this.#fleet.checkers) {
      if (![cluster, EVERYWHERE].includes(declaration)) continue;
      await checker.want(service.name, verb === 'remove' ? undefined : service.message, service.version);
    }
    await this.#declare(declaration);
    return `${verb} ${service.name}`;
  }

  /** Deletes the templates that no service names, so that the hub does not grow. */
  async retireTemplates(): Promise<void> {
    const used = new Set(this.#services.map(({ version }) => version));
    for (const { namespace, version } of this.#templates.filter(({ version }) => !used.has(version))) {
      await this.#fleet.hub.client.delete(ServiceTemplate, { namespace, name: templateOf(version) });
    }
    this.#templates = this.#templates.filter(({ version }) => used.has(version));
  }

  /** Throws unless the status is of the current spec. */
  async stateOf(declaration: string): Promise<{ ready: boolean; message: string }> {
    const object = await this.#fleet.hub.client.get(kindOf(declaration), addressOf(declaration));
    const state = object && stateOf(kindOf(declaration), object);
    if (!state?.fresh) throw new Error(`The status of ${declaration} is not of its current spec.`);
    return { ready: state.ready?.status === 'True', message: state.ready?.message ?? '' };
  }

  #of(declaration: string): Service[] {
    return this.#services.filter((service) => service.declaration === declaration);
  }

  async #publish(namespace: string): Promise<string> {
    const version = `1.0.${this.#serial}`;
    await this.#fleet.registry.push('soak', { ...ADD_ON, version });
    await this.#fleet.hub.apply({
      apiVersion: ServiceTemplate.apiVersion,
      kind: ServiceTemplate.kind,
      metadata: { namespace, name: templateOf(version) },
      spec: { helm: { chartName: ADD_ON.name, chartVersion: version } },
    });
    this.#templates.push({ namespace, version });
    return version;
  }

  async #declare(declaration: string): Promise<void> {
    const { apiVersion, kind } = kindOf(declaration);
    const services = this.#of(declaration).map(({ name, version, message }) => ({
      name,
      namespace: RELEASE_NAMESPACE,
      template: templateOf(version),
      values: { message },
    }));
    const spec = { services, ...(declaration === EVERYWHERE && { clusterSelector: { matchLabels: LABELS } }) };
    await this.#fleet.hub.apply({ apiVersion, kind, metadata: addressOf(declaration), spec });
  }
}

function kindOf(declaration: string): Kind<AnyObject> {
  return (declaration === EVERYWHERE ? MultiClusterService : ManagedCluster) as Kind<AnyObject>;
}

function addressOf(name: string): { name: string; namespace?: string } {
  return name === EVERYWHERE ? { name } : { name, namespace: TEAM };
}

function templateOf(version: string): string {
  return `${ADD_ON.name}-${version}`;
}
