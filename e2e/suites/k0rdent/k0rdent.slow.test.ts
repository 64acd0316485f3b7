import {
  ClusterDeployment,
  ClusterProfile,
  ConfigMap,
  findCondition,
  HelmChart,
  K0rdentMultiClusterService as Mcs,
  K0rdentServiceTemplate,
  K0rdentServiceTemplateChain,
  Lease,
  MultiClusterService,
  OCIRepository,
  ServiceTemplate,
  SveltosCluster,
} from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { K0rdentHub } from '../../fixtures/k0rdent-hub.ts';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { beachhead, eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const args = [`--k0rdent-namespace=${SYSTEM_NAMESPACE}`];
const fleet = useFleet({ args: { 'template-resolver': args, 'profile-generator': args } });
const { hub, registry } = fleet;
const [one, two] = fleet.workloads;

const cli = (...words) => beachhead(words, { hub });
const annotate = (kind, name, annotations) => hub.client.patch(kind, name, { metadata: { annotations } });

test.concurrent('undoes a failed upgrade, leaves a disabled release, and uninstalls on request', async () => {
  const k = await K0rdentHub.create(fleet);
  await Promise.all([k.publish('app', [1]), k.join(one, 'dev')]);
  const refused = '{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_Valid}}';
  await registry.push(k.id, { name: 'app', version: '2.0.0', templates: { 'bad.yaml': refused } });
  await k.template('app-2', { helm: { chartSpec: { chart: 'app', version: '2.0.0' } } });
  const first = { template: 'app-1', dependsOn: [{ name: 'base', namespace: k.id }] };
  const declare = (web, base = {}) => k.deploy('dev', k.services({ web, base: { template: 'app-1', ...base } }));
  await declare(first);
  const { status } = await k.ready(ClusterDeployment, 'dev');
  expect(status.services).toMatchObject([
    { name: 'base', state: 'Deployed', type: 'Helm', version: '1.0.0', template: 'app-1' },
    { name: 'web', state: 'Deployed' },
  ]);
  expect(findCondition(status.conditions, 'ServicesInReadyState')).toMatchObject({ status: 'True', message: '2/2' });

  await declare({ template: 'app-2' });
  await k.shows(ClusterDeployment, 'dev', ({ services }) =>
    expect(services[0]).toMatchObject({ state: 'Failed', failureMessage: expect.stringContaining('Not_Valid') }),
  );
  await declare({ template: 'no-such-template', disable: true }, { helmAction: 'Uninstall' });
  await k.shows(ClusterDeployment, 'dev', (now) =>
    expect(now).toMatchObject({ ready: { status: 'True' }, services: [] }),
  );
  expect(await k.releases(one)).toEqual([expect.stringMatching(/^web app-1\.0\.0 /)]);

  await k.deploy('dev', k.services({}));
  await one.waitUntilGone(ConfigMap, { namespace: k.id, name: 'web' });
  await expect(k.template('app-1', { helm: { chartSpec: { chart: 'other' } } })).rejects.toThrow('cannot be changed');
});

test.concurrent('deploys every form of template, and the settings of a provider', async () => {
  const k = await K0rdentHub.create(fleet);
  const manifest = (name) => `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: ${k.id}}}`;
  const git = await (await fleet.addGitServer()).create(k.id);
  await git.commit({
    'chart/Chart.yaml': '{apiVersion: v2, name: unpackaged, version: 0.1.0}',
    'chart/templates/map.yaml': manifest('from-chart'),
    'overlay/kustomization.yaml': 'resources: [map.yaml]',
    'overlay/map.yaml': manifest('from-overlay'),
  });
  await Promise.all([registry.push(k.id, { name: 'app' }), k.join(one, 'dev')]);
  const layerSelector = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', operation: 'copy' };
  const oci = {
    url: `${registry.url(k.id)}/app`,
    ref: { tag: '1.0.0' },
    insecure: true,
    interval: '1h',
    layerSelector,
  };
  const remoteSourceSpec = { git: { url: git.url, interval: '1h' } };
  const text = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { m: manifest(name) } });
  await hub.apply([objectOf(OCIRepository, { name: 'app' }, oci), text('from-map'), text('from-policy')], k.id);
  const templates = {
    git: { helm: { chartSource: { path: 'chart', remoteSourceSpec } } },
    oci: { helm: { chartSource: { remoteSourceSpec: { oci } } }, helmOptions: { labels: { from: 'template' } } },
    ref: { helm: { chartRef: { kind: 'OCIRepository', name: 'app' } } },
    overlay: { kustomize: { path: 'overlay', remoteSourceSpec }, version: '7' },
    plain: { resources: { path: '', localSourceRef: { kind: 'ConfigMap', name: 'from-map' } } },
  };
  await Promise.all(Object.entries(templates).map(([name, spec]) => k.template(name, spec)));
  const config = { policyRefs: [{ kind: 'ConfigMap', name: 'from-policy' }], driftIgnore: [{ name: 'from-chart' }] };
  const services = Object.fromEntries(Object.keys(templates).map((template) => [template, { template }]));
  await k.deploy('dev', k.services(services, { priority: 7, provider: { config } }));
  await k.shows(ClusterDeployment, 'dev', ({ ready }) =>
    expect(ready.message).toMatch(/serviceSpec.priority counts for nothing/),
  );

  await k.deploy('dev', k.services(services, { provider: { config } }));
  const { status } = await k.ready(ClusterDeployment, 'dev');
  expect(status.services.map(({ type, version }) => `${type} ${version}`).slice(0, 5)).toEqual([
    ...['Helm 0.1.0', 'Helm 1.0.0', 'Helm 1.0.0'].map((start) => expect.stringContaining(start)),
    ...['Kustomize 7', 'Resource plain'],
  ]);
  const maps = await one.client.list(ConfigMap, { namespace: k.id });
  const names = ['from-chart', 'from-map', 'from-overlay', 'from-policy', 'oci', 'ref'];
  expect(maps.map(({ metadata }) => metadata.name)).toEqual(expect.arrayContaining(names));
  const ignored = maps.filter(({ metadata }) => metadata.annotations?.['projectsveltos.io/driftDetectionIgnore']);
  expect(ignored.map(({ metadata }) => metadata.name)).toEqual(['from-chart']);
  expect(await one.helm(['list', '-q', '-n', k.id, '-l', 'from=template'])).toBe('oci\n');
});

test.concurrent("gives each cluster its own namespace's template, and keeps what a deselected one runs", async () => {
  const k = await K0rdentHub.create(fleet);
  const other = await hub.freshNamespace();
  await Promise.all([k.publish('app', [1]), k.join(one, 'a'), k.join(two, 'b', other), k.deploy('unregistered')]);
  // It has the label, but no ClusterDeployment.
  await hub.register(two, { name: 'c', namespace: k.id, labels: { fleet: k.id } });
  await k.declare({ serviceSpec: k.services({ web: { template: 'app-1' } }), keepServicesOnSelectorMismatch: true });
  await k.shows(Mcs, k.id, ({ matchingClusters, ready }) => {
    expect(matchingClusters.map(({ name, reason }) => `${name} ${reason}`).sort()).toEqual([
      'a undefined',
      'b TemplateNotFound',
      'unregistered ClusterNotFound',
    ]);
    expect(ready.message).toContain(`ServiceTemplate ${other}/app-1 does not exist`);
  });
  expect(await k.releases(two)).toEqual([]);

  await Promise.all([k.repository(other), registry.push(k.id, { name: 'app', version: '1.5.0' })]);
  await k.template('app-1', { helm: { chartSpec: { chart: 'app', version: '1.5.0' } } }, other);
  await hub.client.delete(ClusterDeployment, { namespace: k.id, name: 'unregistered' });
  await k.ready(Mcs);
  expect([await k.releases(one), await k.releases(two)]).toEqual([['web app-1.0.0 1'], ['web app-1.5.0 1']]);
  const used = ({ usedBy }) => expect(usedBy.objects).toEqual([`MultiClusterService.k0rdent ${k.id}`]);
  await k.shows(K0rdentServiceTemplate, 'app-1', used, other);

  await hub.client.patch(ClusterDeployment, { namespace: k.id, name: 'a' }, { metadata: { labels: null } });
  await k.shows(Mcs, k.id, ({ ready }) => expect(ready.message).toBe('deployed on 1 of 1 clusters'));
  await hub.client.delete(Mcs, { name: k.id });
  await hub.waitUntilGone(Mcs, { name: k.id });
  expect([await k.releases(one), await k.releases(two)]).toEqual([['web app-1.0.0 1'], []]);
});

test.concurrent('walks a chain at the pace of each cluster, and lets a downgrade through', async () => {
  const k = await K0rdentHub.create(fleet);
  await Promise.all([k.publish('app', [1, 2, 3]), k.chain('app', [1, 2, 3]), k.join(one, 'a'), k.join(two, 'b')]);
  const declare = (template) => k.declare({ serviceSpec: k.services({ web: { template, templateChain: 'app' } }) });
  await declare('app-1');
  const { status } = await k.ready(Mcs);
  expect(status.servicesUpgradePaths[0].availableUpgrades.map(({ versions }) => versions.length)).toEqual([1, 2]);

  const b = { namespace: k.id, name: 'b' };
  await annotate(SveltosCluster, b, { 'beachhead.dev/paused': 'true' });
  await k.shows(Mcs, k.id, ({ ready }) => expect(ready.message).toContain('1 paused'));
  await declare('app-3');
  await k.shows(Mcs, k.id, ({ matchingClusters }) =>
    expect(matchingClusters.map(({ name, deployed }) => `${name} ${deployed}`)).toEqual(['b false', 'a true']),
  );
  const walked = ['app-1.0.0', 'app-2.0.0', 'app-3.0.0'];
  expect([await k.history(one, 'web'), await k.history(two, 'web')]).toEqual([walked, ['app-1.0.0']]);
  await annotate(SveltosCluster, b, { 'beachhead.dev/paused': null });
  await k.ready(Mcs);
  await declare('app-1');
  await k.ready(Mcs);
  for (const cluster of [one, two]) expect(await k.history(cluster, 'web')).toEqual([...walked, 'app-1.0.0']);
});

test.concurrent('waits for the MultiClusterService that it depends on, only where that selects too', async () => {
  const k = await K0rdentHub.create(fleet);
  await Promise.all([k.publish('app', [1]), k.join(one, 'a'), k.join(two, 'b')]);
  await hub.client.patch(ClusterDeployment, { namespace: k.id, name: 'a' }, { metadata: { labels: { base: k.id } } });
  const base = `${k.id}-base`;
  const dependencyIn = (conditions) => findCondition(conditions, 'MultiClusterServiceDependencyReady');
  await k.declare({ dependsOn: [base], serviceSpec: k.services({ web: { template: 'app-1' } }) });
  await k.shows(Mcs, k.id, ({ ready }) => expect(ready.reason).toBe('DependencyNotFound'));

  const valuesFrom = [{ kind: 'ConfigMap', name: 'late' }];
  const serviceSpec = k.services({ base: { template: 'app-1', valuesFrom } });
  await k.declare({ clusterSelector: { matchLabels: { base: k.id } }, serviceSpec }, { name: base });
  await k.shows(Mcs, k.id, ({ matchingClusters, conditions }) => {
    expect(matchingClusters).toMatchObject([
      { name: 'a', message: expect.stringContaining(`${k.id}/base`) },
      { deployed: true },
    ]);
    expect(dependencyIn(conditions)).toMatchObject({
      status: 'False',
      message: `MultiClusterService ${base} is not deployed on cluster ${k.id}/a`,
    });
  });
  expect([await k.releases(one), await k.releases(two)]).toEqual([[], ['web app-1.0.0 1']]);
  await hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'late' }, data: { v: 'a: b' } }, k.id);
  await k.ready(Mcs);
  expect(await k.releases(one)).toEqual(['base app-1.0.0 1', 'web app-1.0.0 1']);
  await k.shows(Mcs, k.id, ({ conditions }) => expect(dependencyIn(conditions).status).toBe('True'));

  // To wait for a service of its own is not to wait for the other.
  const services = {
    web: { template: 'app-1', dependsOn: [{ name: 'db', namespace: k.id }] },
    db: { template: 'app-1', valuesFrom: [{ kind: 'ConfigMap', name: 'never' }] },
  };
  await k.declare({ dependsOn: [base], serviceSpec: k.services(services) });
  await k.shows(Mcs, k.id, ({ services, conditions }) => {
    expect(services).toContainEqual(
      expect.objectContaining({ name: 'db', failureMessage: expect.stringContaining('never') }),
    );
    expect(dependencyIn(conditions).status).toBe('True');
  });

  await hub.client.delete(ClusterDeployment, { namespace: k.id, name: 'b' });
  await two.waitUntilGone(ConfigMap, { namespace: k.id, name: 'web' });
});

test.concurrent(
  "serves the hub and a chain's namespace from the system namespace, beside HMC's namesakes",
  async () => {
    const k = await K0rdentHub.create(fleet);
    const [chart, system] = [k.id, { namespace: SYSTEM_NAMESPACE, name: `${k.id}-1` }];
    await k.repository(SYSTEM_NAMESPACE);
    await registry.push(k.id, { name: chart, version: '9.0.0' });
    const sourceRef = { kind: 'HelmRepository', name: 'kcm-templates' };
    const chartSpec = { chart, version: '9.0.0', interval: '10m', sourceRef };
    await hub.apply(objectOf(ServiceTemplate, system, { helm: { chartSpec } }));
    await hub.waitFor(HelmChart, system);
    await Promise.all([k.publish(chart, [1], SYSTEM_NAMESPACE), k.join(one, 'dev', k.id, { fleet: k.id })]);
    await k.chain(chart, [1], { labels: { 'k0rdent.mirantis.com/managed': 'true' } });
    const clusterSelector = { matchLabels: { fleet: k.id } };
    const ofHmc = [{ name: 'hmc', namespace: k.id, template: system.name }];
    await hub.apply(objectOf(MultiClusterService, { name: k.id }, { clusterSelector, services: ofHmc }));
    await k.declare({
      serviceSpec: k.services({ web: { template: system.name } }, { provider: { selfManagement: true } }),
    });
    await k.shows(Mcs, k.id, ({ ready }) =>
      expect(ready.message).toContain('SveltosCluster mgmt/mgmt, which does not'),
    );

    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'mgmt' } });
    await hub.register(hub, { namespace: 'mgmt', name: 'mgmt' });
    const [ours, theirs] = await Promise.all([k.ready(Mcs), k.ready(MultiClusterService)]);
    expect(ours.status.profile).not.toBe(theirs.status.profile);
    expect(await k.releases(one)).toEqual([`hmc ${chart}-9.0.0 1`, `web ${chart}-1.0.0 1`]);
    expect(await k.releases(hub)).toEqual([`web ${chart}-1.0.0 1`]);
    await k.shows(K0rdentServiceTemplateChain, chart, ({ valid }) => expect(valid).toBe(true));
  },
);

test.concurrent('rolls out, overrides and checks by annotation, and obeys the verbs', async () => {
  const k = await K0rdentHub.create(fleet);
  await Promise.all([k.publish('app', [1, 2, 3]), k.chain('app', [1, 2, 3])]);
  await Promise.all([k.join(one, 'a', k.id, { stage: 'canary' }), k.join(two, 'b')]);
  const check = `{name: mood, version: v1, kind: ConfigMap, namespace: ${k.id}, evaluateCEL: [{name: calm, rule: '!has(resource.data.sick)'}]}`;
  const annotations = {
    'beachhead.dev/rollout':
      'stages: [{name: canary, clusterSelector: {matchLabels: {stage: canary}}}, {name: rest, approval: true}]',
    'beachhead.dev/services': `web: {validateHealths: [${check}], overrides: [{clusterSelector: {matchLabels: {stage: canary}}, values: {message: first}}]}`,
  };
  const declare = (template) =>
    k.declare({ serviceSpec: k.services({ web: { template, templateChain: 'app' } }) }, { annotations });
  const promote = async (onCanary, onRest) => {
    await one.waitFor(ConfigMap, web, ({ data }) =>
      expect(data).toMatchObject({ version: onCanary, message: 'first' }),
    );
    await k.shows(Mcs, k.id, ({ ready }) => expect(ready.reason).toBe('AwaitingApproval'));
    expect((await two.client.get(ConfigMap, web))?.data.version).toBe(onRest);
    expect(await cli('promote', `mcs.k0rdent/${k.id}`)).toMatchObject({ code: 0 });
  };
  const web = { namespace: k.id, name: 'web' };
  await declare('app-1');
  await promote('1.0.0', undefined);
  await k.ready(Mcs);
  await declare('app-3');
  await promote('2.0.0', '1.0.0');
  await promote('3.0.0', '2.0.0');
  expect(await cli('wait', '-n', k.id)).toMatchObject({ code: 0 });
  expect(await k.history(two, 'web')).toEqual(['app-1.0.0', 'app-2.0.0', 'app-3.0.0']);

  await two.client.patch(ConfigMap, web, { data: { sick: 'yes' } });
  await k.shows(Mcs, k.id, ({ conditions }) => expect(findCondition(conditions, 'Healthy').status).toBe('False'));
  expect((await cli('why', 'b', 'web', '-n', k.id)).stdout).toMatch(/MultiClusterService\.k0rdent[^]*mood/);
  await cli('pause', `mcs.k0rdent/${k.id}`);
  await k.shows(Mcs, k.id, ({ ready }) => expect(ready.message).toContain(`beachhead resume mcs.k0rdent/${k.id}`));
});

test("keeps out while k0rdent's own controller is at work, and says so", async () => {
  const k = await K0rdentHub.create(fleet);
  await Promise.all([k.publish('app', [1]), k.join(one, 'dev')]);
  await k.deploy('dev', k.services({ web: { template: 'app-1' } }));
  const before = await k.ready(ClusterDeployment, 'dev');
  const lease = { namespace: SYSTEM_NAMESPACE, name: '31c555b4.k0rdent.mirantis.com' };
  await hub.apply(objectOf(Lease, lease, {}));
  const dev = { namespace: k.id, name: 'dev' };
  const finalizers = [...before.metadata.finalizers, 'k0rdent.mirantis.com/cluster-deployment'];
  await hub.client.patch(ClusterDeployment, dev, { metadata: { finalizers } });
  const keepsOut =
    (text) =>
    ({ ready }) =>
      expect(ready).toMatchObject({ reason: 'ManagedByK0rdent', message: expect.stringContaining(text) });
  await k.shows(ClusterDeployment, 'dev', keepsOut('delete its Lease'));

  await k.deploy('dev', k.services({ web: { template: 'app-1', values: 'message: later' } }));
  await k.deploy('new', k.services({ web: { template: 'app-1' } }));
  expect((await k.shows(ClusterDeployment, 'dev', keepsOut('Lease'))).status).toEqual(before.status);
  const { status, metadata } = await k.shows(ClusterDeployment, 'new', keepsOut('Lease'));
  expect([status, metadata.finalizers]).toEqual([undefined, undefined]);
  const profile = await hub.client.get(ClusterProfile, { name: before.status.profile });
  expect(profile.metadata.annotations['profile.projectsveltos.io/paused']).toBe('true');
  expect((await cli('status', '-n', k.id)).stderr).toContain("k0rdent's own controller");

  await hub.client.delete(Lease, lease);
  await hub.client.patch(ClusterDeployment, dev, { metadata: { finalizers: before.metadata.finalizers } });
  await k.ready(ClusterDeployment, 'dev');
  await eventually(async () => expect(await k.releases(one)).toEqual(['web app-1.0.0 2']));
});
