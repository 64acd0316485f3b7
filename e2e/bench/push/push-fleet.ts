import { findCondition, HelmRepository, Informer, ManagedCluster, pause, ServiceTemplate } from '@beachhead/core';
import { stateOf, SveltosCluster } from '@beachhead/core';
import { MAIN_APPS, registrationOf, type LocalApp } from '@beachhead/local-fleet';
import { eventually } from '../../harness/eventually.ts';
import { usageOf } from '../hub/app-usage.ts';
import { forEach, headOf } from '../hub/declarations.ts';
import type { Rig } from '../rig.ts';
import { type AddOns, VERSIONS } from '../rollout/add-ons.ts';
import { sum } from '../usage.ts';
import { SITE, type SimulatedCluster } from './simulated-cluster.ts';

const PATIENCE = 900_000;
const PROGRESS_PERIOD = 15_000;
const QUIET = 2000;

/** The one release whose values differ by cluster. Those of the others are the same everywhere. */
export function messageFor(service: number, cluster: string): string {
  return service === 0 ? cluster : 'shared';
}

/** The four apps, newly started and with valid templates, and the clusters that they are to drive. */
export class PushFleet {
  /** The clusters that a status has ever called unreachable. */
  readonly calledUnreachable: Set<string> = new Set();
  readonly deployer: LocalApp;
  readonly #rig: Rig;
  readonly #addOns: AddOns;
  readonly #clusters: readonly SimulatedCluster[];
  readonly #namespace: string;
  readonly #done = new Set<string>();

  private constructor(rig: Rig, addOns: AddOns, clusters: SimulatedCluster[], deployer: LocalApp, namespace: string) {
    [this.#rig, this.#addOns, this.#clusters, this.deployer] = [rig, addOns, clusters, deployer];
    this.#namespace = namespace;
  }

  static async start(rig: Rig, addOns: AddOns, clusters: SimulatedCluster[], signal: AbortSignal): Promise<PushFleet> {
    const others = MAIN_APPS.filter((name) => name !== 'profile-deployer');
    const [deployer] = await Promise.all([rig.startApp('profile-deployer'), ...others.map((app) => rig.startApp(app))]);
    const fleet = new PushFleet(rig, addOns, clusters, deployer, await rig.hub.freshNamespace('bench'));
    await fleet.#publishTemplates();
    await fleet.#followStatuses(signal);
    return fleet;
  }

  /** Registers every cluster and declares its services. Resolves when a watch has seen all Ready and Healthy. */
  async install(): Promise<void> {
    const [{ hub }, namespace] = [this.#rig, this.#namespace];
    const byName = new Map(this.#clusters.map(({ name, kubeconfig }) => [name, kubeconfig]));
    await forEach([...byName.keys()], (name) => {
      const services = this.#addOns.names.map((template, at) => {
        return { template, name: `${SITE}-${template}`, namespace: SITE, values: { message: messageFor(at, name) } };
      });
      const registration = registrationOf({ name, namespace, kubeconfig: byName.get(name) ?? '' });
      return hub.apply([...registration, { ...headOf(ManagedCluster, name, namespace), spec: { services } }]);
    });
    await this.#until('Ready and Healthy', ({ name }) => this.#done.has(name));
  }

  /** Resolves when the records and the workloads of every cluster are watched. */
  untilWatched(): Promise<void> {
    return this.#until('watched', ({ name, watches }) => {
      const paths = [...watches.values()];
      const covered = ['/secrets', '/deployments'].every((kind) => paths.some((path) => path.endsWith(kind)));
      return covered && this.#done.has(name);
    });
  }

  /** Events, roll-ups and late reads are part of the cost. A probe of some cluster is always due, so few is enough. */
  async untilQuiet(): Promise<void> {
    const requests = (): number => sum(this.#clusters.map(({ counts }) => counts.requests));
    await eventually(async () => {
      const [before, { writes }] = [requests(), await usageOf(this.deployer)];
      await pause(QUIET);
      const after = await usageOf(this.deployer);
      return after.backlog === 0 && after.writes === writes && requests() - before <= this.#clusters.length / 2;
    });
  }

  async #publishTemplates(): Promise<void> {
    const [{ hub }, { url, names }, namespace] = [this.#rig, this.#addOns, this.#namespace];
    await hub.apply([
      { ...headOf(HelmRepository, 'hmc-templates', namespace), spec: { type: 'oci', url, insecure: true } },
      ...names.map((chartName) => ({
        ...headOf(ServiceTemplate, chartName, namespace),
        spec: { helm: { chartName, chartVersion: VERSIONS[0] } },
      })),
    ]);
    for (const name of names) {
      await hub.waitFor(ServiceTemplate, { namespace, name }, ({ status }) => status?.valid === true);
    }
  }

  async #followStatuses(signal: AbortSignal): Promise<void> {
    const [{ client }, scope] = [this.#rig.hub, { namespace: this.#namespace }];
    const [declarations, registrations] = [
      new Informer(client, ManagedCluster, scope),
      new Informer(client, SveltosCluster, scope),
    ];
    declarations.onChange((_, after) => {
      if (!after) return;
      const [{ name }, { fresh, ready }] = [after.metadata, stateOf(ManagedCluster, after)];
      const healthy = findCondition(after.status?.conditions, 'Healthy');
      if (fresh && ready?.status === 'True' && healthy?.status === 'True') this.#done.add(name);
      else this.#done.delete(name);
      if (/ClusterUnreachable|cannot reach/.test(JSON.stringify(after.status ?? {}))) this.calledUnreachable.add(name);
    });
    registrations.onChange((_, after) => {
      if (after?.status?.connectionStatus === 'Down' || after?.status?.connectionFailures) {
        this.calledUnreachable.add(after.metadata.name);
      }
    });
    await Promise.all([declarations.start(signal), registrations.start(signal)]);
  }

  async #until(what: string, check: (cluster: SimulatedCluster) => boolean): Promise<void> {
    const began = performance.now();
    for (let told = began; !this.#clusters.every(check); await pause(50)) {
      if (performance.now() - told < PROGRESS_PERIOD) continue;
      told = performance.now();
      const progress = `${this.#clusters.filter(check).length} of ${this.#clusters.length} clusters are ${what}`;
      console.error(`  ${progress}`);
      if (told - began > PATIENCE || !this.deployer.pid) throw new Error(`only ${progress}.\n${this.deployer.log(10)}`);
    }
  }
}
