import { ConfigMap, CustomResourceDefinition, Deployment, Pod, Secret } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { randomBytes } from 'node:crypto';
import { HOOK, ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'], args: { 'profile-deployer': ['--helm-concurrency=4'] } });
const { registry } = fleet;
// These tests need the stand-in, which only the second cluster is sure to have.
const [, workload] = fleet.workloads;

const crd = (plural, group, note = 'first') => `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${plural}.${group}.example.com}
spec:
  group: ${group}.example.com
  scope: Namespaced
  names: {kind: K${plural}, plural: ${plural}}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: ${note}}}}]
`;

const TEMPLATES = {
  ...HOOK,
  'parts.yaml': `
{{- if .Values.web }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}, annotations: {beachhead.dev/stand-in: {{ .Values.web }}}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: example.invalid/{{ .Values.web }}}]}
{{- end }}
{{- range .Values.maps }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }}}}
{{- end }}
{{- range .Values.crds }}
---${crd('{{ . }}', '{{ $.Release.Namespace }}')}
{{- end }}
{{- range $hook, $outcome := .Values.pods }}
---
apiVersion: v1
kind: Pod
metadata: {name: {{ $hook }}, annotations: {helm.sh/hook: {{ $hook }}, beachhead.dev/stand-in: {{ $outcome }}}}
spec: {restartPolicy: Never, containers: [{name: main, image: example.invalid/hook}]}
{{- end }}
{{- if .Values.broken }}{{ fail "broken" }}{{ end }}`,
};

async function setUp() {
  const tenant = await ProfileTenant.create(fleet, workload, workload);
  await registry.push(tenant.namespace, { name: 'parts', templates: TEMPLATES });
  const entry = (values, options) => tenant.entry('a', { chartName: 'parts', values: JSON.stringify(values), options });
  return {
    tenant,
    entry,
    order: (values, options?, spec?) => tenant.profile('web', { helmCharts: [entry(values, options)], ...spec }),
    crdOf: (plural) =>
      workload.client.get(CustomResourceDefinition, { name: `${plural}.${tenant.namespace}.example.com` }),
    helm: (...args) => workload.helm([...args, '-n', tenant.namespace]),
    historyIs: (...records) => eventually(async () => expect(await tenant.history('a')).toEqual(records)),
  };
}

test.concurrent(
  'upgrades in place for new values, and reports on the release those that the chart cannot render',
  async () => {
    const { tenant, order } = await setUp();
    await order({});
    await tenant.settled('web');
    const { uid } = (await tenant.installed('a')).metadata;
    await order({ broken: true });
    await tenant.settled('web', 'UpgradeFailed', /parts.yaml.*broken/);
    await order({ message: 'new' });
    await tenant.settled('web');
    expect(await tenant.installed('a')).toMatchObject({ metadata: { uid }, data: { message: 'new' } });
  },
);

test.concurrent('names the workload that is not healthy in time, and heals with no new revision', async () => {
  const { tenant, order } = await setUp();
  await order({ web: 'pending' }, { wait: true, timeout: '1s' });
  await tenant.settled('web', 'Unhealthy', /Deployment .*\/a/);
  const annotations = { 'beachhead.dev/stand-in': 'ready' };
  await workload.client.patch(Deployment, tenant.named('a'), { metadata: { annotations } });
  await tenant.settled('web');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
});

test.concurrent('rolls back to the last healthy revision, however many came after it', async () => {
  const { tenant, order } = await setUp();
  const upgradeOptions = { maxHistory: 1 };
  await order({ web: 'ready', message: 'good' }, { wait: true, upgradeOptions });
  await tenant.settled('web');
  await order({ web: 'failed', message: 'bad' }, { wait: true, upgradeOptions });
  await tenant.settled('web', 'Unhealthy');
  await order({ web: 'failed', message: 'worse' }, { atomic: true, upgradeOptions });
  await tenant.settled('web', 'RolledBack', /Deployment .*rolled back to revision 1/);
  expect((await tenant.installed('a')).data.message).toBe('good');
  expect(await tenant.history('a')).toEqual(['1 superseded', '3 superseded', '4 deployed']);
});

test.concurrent('uninstalls a first install that fails under atomic, and forgets it with its profile', async () => {
  const { tenant, order, crdOf } = await setUp();
  await order({ web: 'failed', crds: ['ones'] }, { atomic: true });
  await tenant.settled('web', 'RolledBack', /uninstalled/);
  expect([await tenant.installed('a'), await tenant.history('a')]).toEqual([undefined, ['1 uninstalled']]);
  expect(await crdOf('ones')).toBeDefined();
  await tenant.deleteProfile('web');
  expect(await tenant.history('a')).toEqual([]);
});

test.concurrent('never uninstalls an adopted release under atomic', async () => {
  const { tenant, order, helm } = await setUp();
  const chart = `${registry.url(tenant.namespace)}/parts`;
  await helm('install', 'a', chart, '--plain-http', '--create-namespace', '--set=message=theirs');
  const { uid } = (await tenant.installed('a')).metadata;
  await order({ hook: 'failed' }, { atomic: true });
  await tenant.settled('web', 'RolledBack', /rolled back to revision 1/);
  expect(await tenant.installed('a')).toMatchObject({ metadata: { uid }, data: { message: 'theirs' } });
});

test.concurrent('retries a failed install as an install, and keeps what runs', async () => {
  const { tenant, order } = await setUp();
  const options = { installOptions: { recoverAfterConsecutiveFailures: 1 } };
  await order({ web: 'ready', maps: ['old'], pods: { 'post-install': 'failed' } }, options, {
    maxConsecutiveFailures: 2,
  });
  await tenant.settled('web', 'InstallFailed', /maxConsecutiveFailures/);
  expect(await tenant.history('a')).toEqual(['1 failed', '2 failed']);
  const { uid } = (await tenant.installed('a')).metadata;
  await order({ web: 'ready', pods: { 'post-upgrade': 'failed' } }, options);
  await tenant.settled('web');
  expect([(await tenant.installed('a')).metadata.uid, await tenant.installed('old')]).toEqual([uid, undefined]);
});

test.concurrent('clears an install that keeps failing and of which nothing runs', async () => {
  const { tenant, order } = await setUp();
  const options = { installOptions: { recoverAfterConsecutiveFailures: 1 } };
  await order({ hook: 'failed' }, options, { maxConsecutiveFailures: 2 });
  await tenant.settled('web', 'InstallFailed', /maxConsecutiveFailures/);
  expect(await tenant.history('a')).toEqual(['1 failed']);
});

test.concurrent('keeps history bounded while upgrades fail, and cleans up all but CRDs', async () => {
  const { tenant, order, crdOf } = await setUp();
  await order({});
  await tenant.settled('web');
  const values = { maps: ['new'], crds: ['ones'], pods: { 'post-upgrade': 'failed' } };
  await order(values, { upgradeOptions: { maxHistory: 1, cleanupOnFail: true } }, { maxConsecutiveFailures: 2 });
  await tenant.settled('web', 'UpgradeFailed', /maxConsecutiveFailures/);
  expect([await tenant.history('a'), await tenant.installed('new')]).toEqual([['1 deployed', '3 failed'], undefined]);
  expect(await crdOf('ones')).toBeDefined();
});

test.concurrent('never deletes a CRD of templates/, on upgrade, rollback or uninstall', async () => {
  const { tenant, order, crdOf } = await setUp();
  await order({ crds: ['dropped', 'restored', 'stays'] });
  await tenant.settled('web');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await order({ crds: ['restored', 'stays'] });
  await tenant.settled('web');
  expect(await tenant.history('a')).toEqual(['1 superseded', '2 deployed']);
  await order({ crds: ['added', 'stays'], web: 'failed' }, { atomic: true });
  await tenant.settled('web', 'RolledBack', /rolled back to revision 2/);
  await tenant.deleteProfile('web');
  for (const plural of ['dropped', 'restored', 'added', 'stays']) {
    const { metadata } = await crdOf(plural);
    expect([metadata.deletionTimestamp, metadata.annotations['helm.sh/resource-policy']]).toEqual([
      undefined,
      undefined,
    ]);
  }
});

test.concurrent(
  'applies each object of crds/ by its own kind before an upgrade, for enabled subcharts only',
  async () => {
    const { tenant, crdOf } = await setUp();
    const { namespace } = tenant;
    const subchart = (name, crds) => ({
      [`charts/${name}/Chart.yaml`]: JSON.stringify({ apiVersion: 'v2', name, version: '1.0.0' }),
      [`charts/${name}/crds/all.yaml`]: crds,
    });
    await registry.push(namespace, { name: 'defs', files: { 'crds/a.yaml': crd('ones', namespace) } });
    await registry.push(namespace, {
      name: 'defs',
      version: '2.0.0',
      metadata: {
        dependencies: ['used', 'unused'].map((name) => ({ name, version: '1.0.0', condition: `with.${name}` })),
      },
      templates: { 'two.yaml': `{apiVersion: ${namespace}.example.com/v1, kind: Ktwos, metadata: {name: two}}` },
      files: {
        'crds/a.yaml': crd('ones', namespace, 'second'),
        ...subchart(
          'used',
          `${crd('twos', namespace)}---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: beside}\n`,
        ),
        ...subchart('unused', crd('threes', namespace)),
      },
    });
    const fields = {
      chartName: 'defs',
      values: 'with: {unused: false}',
      options: { upgradeOptions: { upgradeCRDs: true } },
    };
    for (const chartVersion of ['1.0.0', '2.0.0']) {
      await tenant.profile('web', { helmCharts: [tenant.entry('a', { ...fields, chartVersion })] });
      await tenant.settled('web');
    }
    expect(JSON.stringify((await crdOf('ones')).spec)).toContain('second');
    expect([await crdOf('threes'), await tenant.history('a')]).toEqual([undefined, ['1 superseded', '2 deployed']]);
    expect(await tenant.installed('beside')).toBeDefined();
  },
);

test.concurrent("runs the chart's tests, and reports one that fails without a new revision", async () => {
  const { tenant, order } = await setUp();
  await order({ pods: { test: 'failed' } }, { runTests: true }, { maxConsecutiveFailures: 2 });
  await tenant.settled('web', 'TestFailed', /maxConsecutiveFailures/);
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await order({ pods: { test: 'ready' } }, { runTests: true });
  await tenant.settled('web');
});

test.concurrent('stalls on a release whose record would be over 1 MiB', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await registry.push(tenant.namespace, {
    name: 'big',
    files: { 'noise.txt': randomBytes(900_000).toString('base64') },
  });
  await tenant.profile('web', { helmCharts: [tenant.entry('a', { chartName: 'big' })] });
  await tenant.settled('web', 'RecordTooLarge', /1 MiB/);
  await tenant.summary('web', ({ status }) => status.featureSummaries[0].status === 'FailedNonRetriable');
});

test.concurrent('undoes a rollback or an uninstall by hand as soon as that command has ended', async () => {
  const { tenant, order, helm, historyIs } = await setUp();
  for (const message of ['first', 'second']) {
    await order({ message });
    await tenant.settled('web');
  }
  await helm('rollback', 'a', '1');
  await historyIs('3 superseded', '4 deployed');
  await helm('uninstall', 'a');
  await historyIs('1 deployed');
  expect((await tenant.installed('a')).data.message).toBe('second');
});

test.concurrent("waits for someone else's uninstall, and heals it once it is abandoned", async () => {
  const { tenant, order } = await setUp();
  await order({});
  await tenant.settled('web');
  const record = tenant.named('sh.helm.release.v1.a.v1');
  await workload.client.patch(Secret, record, { metadata: { labels: { status: 'uninstalling' } } });
  await workload.client.delete(ConfigMap, tenant.named('a'));
  await tenant.settled('web', 'ReleaseBusy', /uninstalling/);
  expect(await tenant.installed('a')).toBeUndefined();
  await order({}, { timeout: '1ms' });
  await tenant.settled('web');
  expect(await tenant.installed('a')).toBeDefined();
});

test.concurrent('removes a release whose old owner left during a takeover that failed', async () => {
  const { tenant, order, entry } = await setUp();
  await order({});
  await tenant.settled('web');
  await tenant.profile('heir', { tier: 50, helmCharts: [entry({ broken: true })] });
  await tenant.settled('heir', 'UpgradeFailed');
  await tenant.deleteProfile('web');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await tenant.deleteProfile('heir');
  expect(await tenant.history('a')).toEqual([]);
});

test('finishes a rollback and an uninstall after a kill, and holds what it rolled back until the input changes', async () => {
  const [held, removed] = await Promise.all([setUp(), setUp()]);
  await Promise.all([
    held.order({ pods: { 'pre-rollback': 'pending' } }),
    removed.order({ pods: { 'pre-delete': 'pending' } }),
  ]);
  await Promise.all([held.tenant.settled('web'), removed.tenant.settled('web')]);
  await Promise.all([
    held.order({ web: 'failed' }, { atomic: true }),
    removed.tenant.profile('web', { helmCharts: [] }),
  ]);
  await held.historyIs('1 superseded', '2 deployed', '3 pending-rollback');
  await removed.historyIs('1 uninstalling');
  const stuck = await workload.waitFor(Pod, held.tenant.named('pre-rollback'));

  await fleet.app('profile-deployer').kill();
  await removed.order({ message: 'back' });
  await fleet.app('profile-deployer').start();
  await workload.client.patch(Pod, stuck.metadata, {
    metadata: { annotations: { 'beachhead.dev/stand-in': 'ready' } },
  });
  await removed.tenant.settled('web');
  await held.tenant.settled('web', 'RolledBack', /Deployment/);
  const history = await held.tenant.history('a');
  expect(history.at(-1)).toBe('3 deployed');
  expect((await workload.client.get(Pod, stuck.metadata)).metadata.uid).toBe(stuck.metadata.uid);

  await fleet.app('profile-deployer').restart();
  await held.order({ web: 'failed' }, { atomic: true, timeout: '1m' });
  await held.tenant.settled('web', 'RolledBack', /Deployment/);
  expect(await held.tenant.history('a')).toEqual(history);
  await held.order({ web: 'ready' }, { atomic: true });
  await held.tenant.settled('web');
});
