import { ClusterSummary, KubeEvent, Namespace, Profile, stateOf } from '@beachhead/core';
import type { AnyObject, ChartEntry, HelmOptions, Kind, ProfileSpec } from '@beachhead/core';
import type { ReleaseReport, SummaryDetails } from '@beachhead/profiles';
import { expect } from '@jest/globals';
import { eventually, type TestChart, type TestCluster, type TestFleet } from '../../harness/index.ts';
import { Tenant } from '../profile-deployer/tenant.ts';
import { STAND_IN, Widgets } from './objects.ts';

const SCRIPT = `
{{- range .Values.objects }}
---
{{ toYaml . }}
{{- end }}`;

export interface Script {
  /** What the release holds, beside the ConfigMap of its own name. */
  objects?: object[];
  /** Shown by that ConfigMap. */
  message?: string;
  values?: object;
  version?: string;
  options?: HelmOptions;
  entry?: Partial<ChartEntry>;
  spec?: ProfileSpec;
}

export const REPAIRING: ProfileSpec = { syncMode: 'ContinuousWithDriftDetection' };
export const WHOLE_HISTORY: HelmOptions = { upgradeOptions: { maxHistory: 0 } };

/** A tenant whose chart renders the objects that its values list. Each release has a Profile of the same name. */
export class ScriptedTenant extends Tenant {
  readonly widgets: Widgets;
  readonly #fleet: TestFleet;

  private constructor(fleet: TestFleet, namespace: string, workload: TestCluster) {
    super(fleet, namespace, workload);
    this.#fleet = fleet;
    this.widgets = new Widgets(namespace);
  }

  /** Only the second workload cluster is sure to have the stand-in and an audit log. */
  static async on(
    fleet: TestFleet,
    workload: TestCluster = fleet.workloads[1],
    access: { kubeconfig: string } = workload,
  ): Promise<ScriptedTenant> {
    const namespace = await fleet.hub.freshNamespace();
    const tenant = new ScriptedTenant(fleet, namespace, workload);
    await Promise.all([
      tenant.publish('1.0.0'),
      workload.client.create(Namespace, { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }),
      fleet.hub.register(access, { name: 'dev', namespace, labels: { tenant: namespace } }),
    ]);
    return tenant;
  }

  async publish(version: string, { templates, files }: Pick<TestChart, 'templates' | 'files'> = {}): Promise<void> {
    const chart = { name: 'tiny', version, templates: { 'script.yaml': SCRIPT, ...templates }, files };
    await this.#fleet.registry.push(this.namespace, chart);
  }

  entryFor(release: string, { objects, message, values, version = '1.0.0', options, entry }: Script): ChartEntry {
    const text = JSON.stringify({ objects, message, ...values });
    return this.entry(release, { chartVersion: version, values: text, options, ...entry });
  }

  order(release: string, script: Script = {}): Promise<void> {
    return this.profile(release, { helmCharts: [this.entryFor(release, script)], ...script.spec });
  }

  async deploy(release: string, script: Script = {}): Promise<void> {
    await this.order(release, script);
    await this.settled(release);
  }

  /** Begins a removal without waiting for its end. */
  async withdraw(profile: string): Promise<void> {
    await this.#fleet.hub.client.delete(Profile, this.named(profile));
  }

  /** Installs or upgrades with the real helm, as a person would. */
  async byHand(release: string, { objects, message, version = '1.0.0' }: Script, ...flags: string[]): Promise<void> {
    const chart = [`${this.#fleet.registry.url(this.namespace)}/tiny`, `--version=${version}`, '--plain-http'];
    const args = ['upgrade', '--install', release, ...chart, `--namespace=${this.namespace}`, '--values=-', ...flags];
    await this.workload.helm(args, JSON.stringify({ objects, message }));
  }

  /** Waits until the ClusterSummary says this of a release. */
  reports(release: string, wanted: Record<string, unknown>, profile: string = release): Promise<ReleaseReport> {
    return eventually(async () => {
      const { releases } = stateOf(ClusterSummary, await this.summary(profile)).details as SummaryDetails;
      const report = releases.find(({ releaseName }) => releaseName === release);
      expect(report).toMatchObject(wanted);
      return report ?? false;
    });
  }

  waitsFor(release: string, what: RegExp, profile: string = release): Promise<ReleaseReport> {
    return this.reports(release, { message: expect.stringMatching(what) }, profile);
  }

  /** Waits for a failure that is not retried. */
  async stalls(release: string, reason: string, message: RegExp): Promise<void> {
    await this.settled(release, reason, message);
    await this.summary(release, ({ status }) => status?.featureSummaries?.[0]?.status === 'FailedNonRetriable');
  }

  async events(reason?: string): Promise<string> {
    const fieldSelector = reason && `reason=${reason}`;
    const events = await this.#fleet.hub.client.list(KubeEvent, { namespace: this.namespace, fieldSelector });
    return events.map(({ message }) => message).join('\n');
  }

  live(kind: Kind, name: string) {
    return this.workload.client.get(kind, this.named(name));
  }

  /** Has the stand-in complete a Job, or make a workload ready. */
  async finish(kind: Kind, name: string): Promise<void> {
    await this.workload.client.patch(kind, this.named(name), { metadata: { annotations: { [STAND_IN]: 'ready' } } });
  }

  /** Applies a CRD of `widgets` as the cluster's administrator, and waits until the server acts on it. */
  async define(fields: Record<string, string>, served: Record<string, boolean> = { v1: true }): Promise<void> {
    await this.workload.apply<AnyObject>(this.widgets.crd(fields, served));
    for (const [version, isServed] of Object.entries(served)) {
      const answers = (path: string) => this.workload.client.request({ path }).then(Boolean, () => false);
      const root = `/apis/${this.widgets.group}/${version}`;
      await eventually(async () => {
        expect([await answers(root), await answers(`${root}/widgets`)]).toEqual([isServed, isServed]);
      });
    }
  }
}
