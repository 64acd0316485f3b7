import { ConfigMap, Deployment, MultiClusterService, SveltosCluster } from '@beachhead/core';
import { locateProgram, type LocalApp } from '@beachhead/local-fleet';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { APPS, DEPLOYMENT, MODES, Platform, publishTemplates, staged, type Mode } from '../../fixtures/platform.ts';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';
import { MONITORING, promtool } from './programs.ts';
import { Prometheus } from './prometheus.ts';

const apps = [...APPS, 'chart-operator'] as const;
const fleet = useFleet({ apps, args: { 'profile-deployer': ['--max-removals=0'] } });
const { hub, registry } = fleet;
const prometheus = new Prometheus();
let standby: LocalApp;
let shard: LocalApp;

beforeAll(async () => {
  standby = await fleet.addApp('profile-deployer');
  shard = await fleet.addApp('profile-deployer', { args: ['--shard=blue'] });
  await Promise.all([
    prometheus.start([...apps.map((name) => fleet.app(name)), standby, shard]),
    publishTemplates(fleet),
  ]);
});
afterAll(() => prometheus.close());

/** Its one add-on has the platform's name too, since alerts for add-ons go by name across the fleet. */
async function running(mode?: Mode, spec?: object): Promise<Platform> {
  const platform = await Platform.create(fleet, mode);
  await platform.deploy({ name: platform.name }, spec);
  return platform;
}

/** Runs a command as it is printed, and gives its output unwrapped. */
async function run(command: string): Promise<string> {
  const [program, ...args] = command.split(' ');
  const { stdout, stderr } =
    program === 'beachhead'
      ? await beachhead(args, { hub })
      : await promisify(execFile)(await locateProgram('kubectl'), [...args, `--kubeconfig=${hub.kubeconfigPath}`]);
  expect(stderr).toBe('');
  return stdout.replace(/\s+/g, ' ');
}

const quotedIn = (text: string): string => /"(.+)"/.exec(text)?.[1] ?? '';
const pageOf = async ({ metricsUrl }: LocalApp): Promise<string> => (await fetch(metricsUrl)).text();

/** Waits until the rules have seen a series for longer than any `for`. No alert may then be even pending. */
async function expectNoAlert({ name }: Platform, since: number, series: string): Promise<void> {
  await eventually(async () =>
    expect([series, await prometheus.query(`count_over_time(${series}[1m]) > 3`)]).not.toEqual([series, []]),
  );
  const own = ['name', 'object_namespace', 'addon'].map((label) => `ALERTS{${label}="${name}"}`).join(' or ');
  expect(await prometheus.history(own, since)).toEqual([]);
}

describe('alerts', () => {
  test.concurrent('none is raised by a soak, a pause or a closed window', async () => {
    const platform = await running();
    const { name } = platform;
    const rollout = (phase: string): string => `beachhead_rollout_info{name="${name}", phase="${phase}"}`;
    const since = Date.now();
    await platform.declare({ name, template: 'v2' }, staged({ soak: '1h' }));
    await expectNoAlert(platform, since, rollout('Soaking'));
    const counts = await prometheus.query(
      `max by (state) (last_over_time(beachhead_rollout_clusters{name="${name}"}[1m]))`,
    );
    expect(Object.fromEntries(counts.map(({ metric, value }) => [metric.state, value?.[1]]))).toEqual({
      Updated: '1',
      Updating: '0',
      Pending: '1',
    });

    await platform.steer('pause', 'cluster/canary');
    await platform.reaches('Blocked');
    await expectNoAlert(platform, since, rollout('Paused'));

    const cron = (hours: number): string => `0 ${(new Date().getUTCHours() + hours) % 24} * * *`;
    await hub.client.patch(SveltosCluster, platform.named('prod'), {
      spec: { activeWindow: { from: cron(5), to: cron(6) } },
    });
    const resumed = Date.now();
    await platform.declare({ name, template: 'v2' });
    await expectNoAlert(platform, resumed, `beachhead_declaration_info{name="${name}", reason="OutsideWindow"}`);
    expect(prometheus.alerts.filter(({ labels }) => Object.values(labels).includes(name))).toEqual([]);
  });

  test.concurrent.each(MODES)('a halted rollout is delivered with its cause, until it is paused (%s)', async (mode) => {
    const platform = await running(mode);
    const { name } = platform;
    await platform.declare({ name, template: 'v3' }, staged());
    const { labels, annotations } = await prometheus.delivered('BeachheadRolloutHalted', { name });
    expect(labels).toEqual({
      ...{ alertname: 'BeachheadRolloutHalted', severity: 'critical', namespace: 'beachhead-system' },
      ...{ group: 'hmc.mirantis.com', kind: 'MultiClusterService', name },
    });
    expect(annotations).toMatchObject({ reason: 'Unhealthy', command: `beachhead why ${name}/canary` });
    expect(await run(annotations.command)).toMatch(new RegExp(`✗ Release .*Deployment ${name}/${name}`));
    expect(await prometheus.query(`ALERTS{alertname="BeachheadDeclarationFailed", name="${name}"}`)).toEqual([]);

    await platform.steer('pause');
    await prometheus.delivered('BeachheadRolloutHalted', { name }, 'resolved');
  });

  test.concurrent.each(MODES)('a degraded add-on and drift that stays are delivered, and end (%s)', async (mode) => {
    const platform = await running(mode, { syncMode: 'ContinuousWithDriftDetection' });
    const { name, clusters } = platform;
    const labels = { addon: name };
    await clusters.canary.client.patch(ConfigMap, platform.named(name), { immutable: true, data: { version: 'mine' } });
    const drift = await prometheus.delivered('BeachheadDriftNotRepaired', labels);
    expect(drift.annotations.reason).toBe('DriftNotRepaired');
    expect(await run(drift.annotations.command)).toContain('was changed at /data/version and cannot be put back');
    await clusters.canary.client.delete(ConfigMap, platform.named(name));

    const standIn = { 'beachhead.dev/stand-in': 'pending', 'projectsveltos.io/driftDetectionIgnore': 'true' };
    await clusters.canary.client.patch(Deployment, platform.named(name), { metadata: { annotations: standIn } });
    const { annotations } = await prometheus.delivered('BeachheadAddOnDegraded', labels);
    expect(annotations).toMatchObject({ reason: 'DownOrFailed', command: `beachhead why ${name}/canary ${name}` });
    expect(await run(annotations.command)).toContain('0 of 1 Pods available');
    await platform.make('canary', 'ready', name);
    await prometheus.delivered('BeachheadAddOnDegraded', labels, 'resolved');
    await prometheus.delivered('BeachheadDriftNotRepaired', labels, 'resolved');
    expect(await platform.cli('why', 'canary')).toEqual({ code: 0, output: expect.not.stringContaining(', but') });
  });

  test.concurrent('an approval and a held removal come with the commands that end them', async () => {
    const platform = await running();
    const { name } = platform;
    await platform.declare({ name, template: 'v2' }, staged({ approval: true }));
    const approval = await prometheus.delivered('BeachheadRolloutAwaitingApproval', { name, severity: 'info' });
    expect(await run(approval.annotations.command)).toContain('waits for approval');
    await run(quotedIn(approval.annotations.description));
    await platform.runs(['2.0.0', '2.0.0'], name);

    await hub.client.delete(MultiClusterService, { name });
    const { annotations } = await prometheus.delivered('BeachheadRemovalsHeld', { chart: 'add-on' });
    expect(await run(annotations.command)).toContain('the removal is held');
    expect(await run(quotedIn(annotations.description))).toContain(`${name}/prod`);
    await run('beachhead approve add-on -A --yes');
    await eventually(async () =>
      expect(await prometheus.query(`{__name__=~"beachhead_.+", name="${name}"}`)).toEqual([]),
    );
  });

  test.concurrent('a failure of each kind of declaration, of a source and of a cluster is delivered', async () => {
    const platform = await Platform.create(fleet);
    const { name } = platform;
    const selector = `clusterSelector: {matchLabels: {env: ${name}}}`;
    const services = (release: string): string => `services: [{name: ${release}, namespace: ${name}, template: lost}]`;
    const chart = `chartName: lost, releaseName: own, releaseNamespace: ${name}, chartVersion: 1.0.0`;
    const repository = registry.url(name);
    const declarations = [
      ['hmc.mirantis.com/v1alpha1', 'ManagedCluster', 'prod', services('a'), 'ServiceTemplate'],
      ['hmc.mirantis.com/v1alpha1', 'MultiClusterService', name, `${selector}, ${services('b')}`, 'ServiceTemplate'],
      [
        'k0rdent.mirantis.com/v1beta1',
        'ClusterDeployment',
        'prod',
        `template: t, serviceSpec: {${services('c')}}`,
        'ServiceTemplate',
      ],
      [
        'k0rdent.mirantis.com/v1beta1',
        'MultiClusterService',
        name,
        `serviceSpec: {${services('d')}}, dependsOn: [${name}]`,
        'dependsOn names this',
      ],
      [
        'addons.cluster.x-k8s.io/v1alpha1',
        'HelmChartProxy',
        'proxy',
        `${selector}, chartName: lost, repoURL: "${repository}"`,
        'lost',
      ],
      [
        'config.projectsveltos.io/v1beta1',
        'Profile',
        'own',
        `${selector}, helmCharts: [{${chart}, repositoryURL: "${repository}", repositoryName: r}]`,
        '✗',
      ],
      ['app.siji.io/v1', 'HelmChart', 'local', 'chart: {path: "no address"}', 'spec.chart'],
    ] as const;
    for (const [apiVersion, kind, object, spec] of declarations) {
      await hub.apply(`{apiVersion: ${apiVersion}, kind: ${kind}, metadata: {name: ${object}}, spec: {${spec}}}`, name);
    }
    await hub.apply(
      `{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: lost}, spec: {chart: a, interval: 1h, sourceRef: {kind: HelmRepository, name: none}}}`,
      name,
    );
    await hub.apply(
      `{apiVersion: hmc.mirantis.com/v1alpha1, kind: ServiceTemplate, metadata: {name: orphan}, spec: {helm: {chartRef: {kind: HelmChart, name: lost}}}}`,
      name,
    );
    const proxy = await fleet.addProxy(platform.clusters.prod);
    proxy.cut();
    await hub.register({ kubeconfig: platform.clusters.prod.kubeconfigVia(proxy.host) }, platform.named('far'));

    for (const [apiVersion, kind, object, , cause] of declarations) {
      const labels = { group: apiVersion.split('/')[0] ?? '', kind, name: object };
      const { annotations } = await prometheus.delivered('BeachheadDeclarationFailed', labels);
      expect([kind, annotations.reason, await run(annotations.command)]).toEqual([
        kind,
        expect.stringMatching(/^[A-Z]\w+$/),
        expect.stringContaining(cause),
      ]);
    }
    for (const labels of [
      { kind: 'HelmChart', name: 'lost' },
      { kind: 'ServiceTemplate', name: 'orphan' },
    ]) {
      const { annotations } = await prometheus.delivered('BeachheadSourceFailed', labels);
      expect(await run(annotations.command)).toContain(`HelmRepository ${name}/none does not exist`);
    }
    const { annotations } = await prometheus.delivered('BeachheadClusterUnreachable', { name: 'far' });
    expect(annotations.reason).toBe('ClusterUnreachable');
    expect(await run(annotations.command)).toContain(proxy.host);
  });

  test.concurrent("chart-operator's drift and degraded workloads are delivered", async () => {
    const name = await hub.freshNamespace();
    await registry.push(name, {
      name: 'web',
      version: '1.0.0',
      values: { outcome: 'ready' },
      templates: { 'deployment.yaml': DEPLOYMENT },
    });
    const spec = { chart: { path: `${registry.url(name)}/web`, version: '1.0.0', plainHTTP: true } };
    await hub.apply({ apiVersion: 'app.siji.io/v1', kind: 'HelmChart', metadata: { name }, spec }, name);
    // The hub has no stand-in for a kubelet, so the Deployment never has a Pod.
    const degraded = await prometheus.delivered('BeachheadChartDegraded', { name });
    expect(await run(degraded.annotations.command)).toContain(`Deployment ${name}/${name}`);
    await hub.client.patch(ConfigMap, { namespace: name, name }, { immutable: true, data: { version: 'mine' } });
    const { annotations } = await prometheus.delivered('BeachheadChartDriftNotRepaired', { name });
    expect(await run(annotations.command)).toContain('cannot be put back');
  });
});

test('every query of the Grafana board has had an answer, from metrics that exist', async () => {
  const board = JSON.parse(readFileSync(`${MONITORING}/beachhead.json`, 'utf8')) as {
    panels: { title: string; targets: { expr: string }[] }[];
  };
  for (const { title, targets } of board.panels) {
    for (const { expr } of targets) {
      const query = expr.replaceAll('$namespace', 'beachhead-system').replaceAll('$__rate_interval', '1m');
      for (const part of [query, ...(query.match(/\w+(?=\{)/g) ?? [])]) {
        expect([title, part, await prometheus.history(part)]).toEqual([
          title,
          part,
          expect.arrayContaining([expect.anything()]),
        ]);
      }
    }
  }
});

test('the metrics pass the lint of promtool, and the manual lists those of the fleet', async () => {
  const manual = readFileSync(`${ROOT}docs/reference/metrics.md`, 'utf8');
  for (const name of apps) {
    // The others have the names that controller-runtime, Flux and prom-client gave them.
    const own = (await pageOf(fleet.app(name))).split('\n').filter((line) => /^(# \w+ )?beachhead_/.test(line));
    expect(promtool(['check', 'metrics'], `${own.join('\n')}\n`)).toEqual({ code: 0, output: '' });
  }
  const gauges = await prometheus.history(
    'group by (__name__) ({__name__=~"beachhead_.+", __name__!~".+_(bytes_.+|total)"})',
  );
  expect(gauges.map(({ metric }) => metric.__name__).filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test('one deployer reports the fleet, through a standby, a shard and a change of leader', async () => {
  const leader = fleet.app('profile-deployer');
  const fleetIn = async (app: LocalApp): Promise<string[]> =>
    (await pageOf(app))
      .split('\n')
      .filter((line) => /^beachhead_(cluster|rollout|declaration)_info/.test(line))
      .sort();
  await Promise.all([standby.start(), shard.start()]);
  const before = await fleetIn(leader);
  expect(before).toContainEqual(expect.stringMatching(/name="far",mode="Push",state="Unreachable"/));
  expect([await fleetIn(standby), await fleetIn(shard)]).toEqual([[], []]);
  const far = 'ALERTS{alertname="BeachheadClusterUnreachable", name="far"}';
  const reporters = async (): Promise<unknown[]> =>
    (await prometheus.query('beachhead_cluster_info{name="far"}')).map(
      ({ metric }) => `http://${metric.instance}/metrics`,
    );

  await leader.stop();
  await eventually(async () => expect(await fleetIn(standby)).toEqual(before));
  await eventually(async () => expect(await reporters()).toEqual([standby.metricsUrl]));

  await Promise.all([standby.stop(), fleet.app('chart-operator').stop()]);
  const down = await prometheus.delivered('BeachheadControllerDown', { job: 'beachhead-chart-operator' });
  expect(down.annotations.reason).toBe('NotRunning');
  await eventually(async () => expect(await reporters()).toEqual([shard.metricsUrl]));
  await prometheus.delivered('BeachheadClusterUnreachable', { name: 'prod' });
  expect(await prometheus.history(`count(${far}) > 1`)).toEqual([]);
});
