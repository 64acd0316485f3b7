import { ClusterDeployment, ConfigMap, findCondition, HelmRepository, ServiceTemplate } from '@beachhead/core';
import { K0rdentMultiClusterService, K0rdentServiceTemplate, K0rdentServiceTemplateChain } from '@beachhead/core';
import { definedKinds, isApiError, resourceNameOf, stateOf } from '@beachhead/core';
import { MAIN_APPS, locateProgram, readManifests } from '@beachhead/local-fleet';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { K0rdentHub } from '../fixtures/k0rdent-hub.ts';
import { objectOf } from '../fixtures/reported-objects.ts';
import { corpus, upstreamCrds } from '../fixtures/upstream.ts';
import { beachhead, ROOT, useFleet } from '../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { registry } = fleet;
const [workload] = fleet.workloads;
const SYSTEM = 'kcm-system';

// Like the catalogue's installer: each install deletes the repository and makes it again, as that is a hook.
const INSTALLER = {
  'configmap.yaml': '',
  'repository.yaml': `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: catalog
  labels: {k0rdent.mirantis.com/managed: "true"}
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec: {type: oci, insecure: true, url: {{ .Values.url | quote }} }
`,
  'template.yaml': `apiVersion: k0rdent.mirantis.com/{{ .Values.api }}
kind: ServiceTemplate
metadata:
  name: {{ .Release.Name }}
spec:
  helm:
    chartSpec:
      chart: app
      version: {{ .Values.version }}
      interval: 10m0s
      sourceRef: {kind: HelmRepository, name: catalog}
`,
};

/** The catalogue's charts wrap the real one, whose values go under its name. */
const wrapper = (version) => ({
  name: 'app',
  version,
  metadata: { dependencies: [{ name: 'inner', version }] },
  files: {
    'charts/inner/Chart.yaml': `{apiVersion: v2, name: inner, version: ${version}}`,
    'charts/inner/templates/map.yaml':
      '{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-inner"}, data: {for: "{{ .Values.for }}"}}',
  },
});

async function k0rdentsCrds() {
  const theirs = (await readManifests(join(corpus, 'crds'))).filter(
    ({ spec }) => spec.group === ClusterDeployment.group,
  );
  expect(theirs).toHaveLength(4);
  return [...(await upstreamCrds()).filter(({ spec }) => spec.group !== ClusterDeployment.group), ...theirs];
}

const hubs = [
  ["Beachhead's", 'v1alpha1', () => readManifests(`${ROOT}crds`)],
  ...(corpus ? [["k0rdent's", 'v1beta1', k0rdentsCrds]] : []),
];

describe.each(hubs)('under %s CRDs', (_, api, crds) => {
  let hub, k;
  const install = (major) => {
    const values = { api, version: `${major}.0.0`, url: registry.url(k.id) };
    const chart = [`${registry.url(k.id)}/installer`, '--version=1.0.0', '--plain-http'];
    return hub.helm(['install', `app-${major}`, ...chart, '-n', SYSTEM, '-f', '-'], JSON.stringify(values));
  };

  beforeAll(async () => {
    hub = await fleet.addCluster(`k0rdent-${api}`, { crds: await crds(), kubelet: false });
    await hub.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: SYSTEM } });
    await Promise.all(MAIN_APPS.map(async (name) => (await fleet.addApp(name, { hub })).start()));
    k = await K0rdentHub.create(fleet, hub);
    await registry.push(k.id, { name: 'installer', templates: INSTALLER });
    await Promise.all(['1.0.0', '2.0.0', '3.0.0'].map((version) => registry.push(k.id, wrapper(version))));
    await hub.register(workload, { namespace: SYSTEM, name: 'dev' });
  });

  test("takes a catalogue's template to a release, and walks a chain while its repository comes and goes", async () => {
    const values = 'inner: {for: "{{ .Cluster.metadata.name }}"}';
    const deploy = (template) =>
      k.deploy(
        'dev',
        k.services({ web: { template, templateChain: 'app', values }, still: { template: 'app-1' } }),
        SYSTEM,
      );
    const shows = (check) => k.shows(ClusterDeployment, 'dev', check, SYSTEM);
    const deployed =
      (template) =>
      ({ services, conditions }) => {
        expect(services).toMatchObject([{ template, state: 'Deployed' }, { state: 'Deployed' }]);
        expect(findCondition(conditions, 'Ready').status).toBe('True');
      };
    await Promise.all([install(1), k.chain('app', [1, 2, 3], { namespace: SYSTEM }), deploy('app-1')]);
    await shows(deployed('app-1'));
    expect((await workload.client.get(ConfigMap, { namespace: k.id, name: 'web-inner' })).data).toEqual({ for: 'dev' });

    const catalog = { namespace: SYSTEM, name: 'catalog' };
    const first = await hub.client.get(HelmRepository, catalog);
    await install(2);
    await install(3);
    expect((await hub.client.get(HelmRepository, catalog)).metadata.uid).not.toBe(first.metadata.uid);
    await k.shows(K0rdentServiceTemplate, 'app-3', ({ valid }) => expect(valid).toBe(true), SYSTEM);
    await k.shows(K0rdentServiceTemplateChain, 'app', ({ valid }) => expect(valid).toBe(true), SYSTEM);

    await deploy('app-3');
    await workload.waitFor(ConfigMap, { namespace: k.id, name: 'web' }, ({ data }) => data.version !== '1.0.0');
    await hub.client.delete(HelmRepository, catalog);
    await shows(({ ready }) => expect(ready.message).toContain('catalog'));
    await hub.apply(objectOf(HelmRepository, catalog, first.spec));
    await shows(deployed('app-3'));
    expect(await k.history(workload, 'web')).toEqual(['app-1.0.0', 'app-2.0.0', 'app-3.0.0']);
    expect(await k.history(workload, 'still')).toEqual(['app-1.0.0']);
  });

  test('rolls out and overrides by annotation, and tells how that stands', async () => {
    const annotations = {
      'beachhead.dev/rollout': 'stages: [{name: all, approval: true}]',
      'beachhead.dev/services':
        'wide: {overrides: [{clusterSelector: {matchExpressions: [{key: a, operator: DoesNotExist}]}, values: {message: here}}]}',
    };
    await k.declare({ serviceSpec: k.services({ wide: { template: 'app-1' } }) }, { annotations });
    await k.shows(K0rdentMultiClusterService, k.id, ({ ready, services }) => {
      expect([ready.reason, services[0].state]).toEqual(['AwaitingApproval', 'Pending']);
    });
    expect(await beachhead(['promote', `mcs/${k.id}`], { hub })).toMatchObject({ code: 0 });
    expect(await beachhead(['wait', '-n', SYSTEM], { hub })).toMatchObject({ code: 0 });
    const { status } = await k.ready(K0rdentMultiClusterService);
    expect(status.matchingClusters).toMatchObject([{ kind: 'ClusterDeployment', name: 'dev', deployed: true }]);
    expect(findCondition(status.conditions, 'ClusterInReadyState').message).toBe('1/1');
    expect((await workload.client.get(ConfigMap, { namespace: k.id, name: 'wide' })).data.message).toBe('here');
  });

  test('plans the end of a walk, and refuses an edit of a template', async () => {
    const helm = await locateProgram('helm');
    const plan = (object) => beachhead(['plan', '-f', '-', '--helm', helm], { hub, input: JSON.stringify(object) });
    const { spec, metadata } = await hub.client.get(ClusterDeployment, { namespace: SYSTEM, name: 'dev' });
    Object.assign(spec.serviceSpec.services[1], { template: 'app-3', templateChain: 'app' });
    const { stdout } = await plan(
      objectOf(ClusterDeployment, { namespace: SYSTEM, name: 'dev', labels: metadata.labels }, spec),
    );
    expect(stdout).toMatch(/still.*1\.0\.0.*3\.0\.0/);
    expect(stdout).not.toMatch(/web|wide/);
    const edited = objectOf(
      K0rdentServiceTemplate,
      { namespace: SYSTEM, name: 'app-1' },
      { helm: { chartSpec: { chart: 'x' } } },
    );
    expect((await plan(edited)).stderr).toContain('cannot be changed');
  });

  test('takes an object with no spec, which most upstream CRDs admit, for one whose fields are all empty', async () => {
    const nameOf = (kind) => ({ name: 'empty', namespace: kind.namespaced ? k.id : undefined });
    const stored = [];
    for (const kind of definedKinds.filter(({ group }) => !['beachhead.dev', 'app.siji.io'].includes(group))) {
      await hub.client.create(kind, objectOf(kind, nameOf(kind))).then(
        () => stored.push(kind),
        (error) => expect(isApiError(error, 422)).toBe(true),
      );
    }
    const reasons = {};
    // A summary is written by the deployer alone, for a profile.
    for (const kind of stored.filter(({ kind }) => kind !== 'ClusterSummary')) {
      const object = await hub.waitFor(kind, nameOf(kind), (one) => Boolean(stateOf(kind, one).ready));
      reasons[resourceNameOf(kind)] = stateOf(kind, object).ready.reason;
    }
    expect(reasons).toMatchObject({ [resourceNameOf(K0rdentMultiClusterService)]: 'Succeeded' });
    expect(Object.entries(reasons).filter(([, reason]) => ['Failed', 'Unknown'].includes(reason))).toEqual([]);

    const input = JSON.stringify(objectOf(K0rdentMultiClusterService, { name: 'other' }));
    const plan = await beachhead(['plan', '-f', '-', '--helm', await locateProgram('helm')], { hub, input });
    expect(plan.stdout).toContain('No changes');
    expect((await beachhead(['status', '-n', k.id], { hub })).stdout).toContain('empty');
    for (const kind of stored) await hub.client.delete(kind, nameOf(kind));
    for (const kind of stored) await hub.waitUntilGone(kind, nameOf(kind));
  });

  test("a bare kubectl get servicetemplates is HMC's", async () => {
    await hub.apply(objectOf(ServiceTemplate, { namespace: SYSTEM, name: 'of-hmc' }, { helm: { chartName: 'app' } }));
    const get = async (resource) => {
      const args = ['get', resource, '-n', SYSTEM, '-o', 'name', `--kubeconfig=${hub.kubeconfigPath}`];
      return (
        await promisify(execFile)(await locateProgram('kubectl'), [...args, `--cache-dir=${hub.kubeconfigPath}.cache`])
      ).stdout;
    };
    for (const bare of ['servicetemplates', 'svctmpl'])
      expect(await get(bare)).toBe('servicetemplate.hmc.mirantis.com/of-hmc\n');
    expect(await get('servicetemplates.k0rdent')).toContain('servicetemplate.k0rdent.mirantis.com/app-1\n');
    expect([await get('mcs'), await get('mcs.k0rdent')]).toEqual([
      '',
      `multiclusterservice.k0rdent.mirantis.com/${k.id}\n`,
    ]);
  });
});
