import { ClusterSummary, ConfigMap, stateOf } from '@beachhead/core';
import { parseManifests } from '@beachhead/local-fleet';
import { beforeAll, expect, test } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crdOf, tarballOf, TEMPLATE, yamlOf } from '../fixtures/manifest-tenant.ts';
import { corpus, upstreamCrds } from '../fixtures/upstream.ts';
import { beachhead, eventually, useFleet } from '../harness/index.ts';

// The files name real hosts and sources that they do not include. Each is given stand-ins, in a namespace of its own.

const NEW_FIELDS = ['policyRefs', 'kustomizationRefs', 'templateResourceRefs', 'patches', 'patchesFrom'];
const REFUSED =
  /does not implement (spec\S*\.(deploymentType Local|reloader|setRefs|remoteURL|jobCheck)(, |\. ))+Remove (it|them) to go on\. \w/;
/** All that the files' templates read of a cluster and of other objects. */
const CLUSTER = {
  labels: {
    'k8s-version': 'v1.29.0',
    'projectsveltos.io/k8s-version': 'v1.29.8',
    region: 'west',
    environment: 'prod',
    location: 'here',
  },
  annotations: { environment: 'prod' },
};
const DATA = { overlay: 'prod', chartVersion: '1.0.0', values: 'message: read' };
const VERSIONS = ['1.0.0', 'v3.2.5'];

if (corpus) testDeclarations();
else test.skip("validates and deploys the corpus's profiles (set BEACHHEAD_CORPUS)", () => {});

function testDeclarations() {
  const fleet = useFleet({ apps: [] });
  const [workload] = fleet.workloads;
  const folder = (name) => join(corpus, 'declarations', name);
  const profiles = readdirSync(folder('sveltos'))
    .map((file) => [file, parseManifests(readFileSync(join(folder('sveltos'), file), 'utf8'))[0]])
    .filter(
      ([, { spec }]) =>
        NEW_FIELDS.some((field) => spec[field]) ||
        /\{\{/.test(JSON.stringify(spec.helmCharts?.map((entry) => ({ ...entry, values: '' })))),
    )
    .filter(([, { spec }]) => !spec.reloader && !spec.setRefs && !JSON.stringify(spec).includes('"Local"'));
  const group = 'stand-in.example';
  let hub, git;

  beforeAll(async () => {
    hub = await fleet.addCluster('declarations', {
      crds: [...(await upstreamCrds()), crdOf(group)],
      controllerManager: true,
      kubelet: false,
    });
    await hub.apply({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'stand-ins', labels: { 'beachhead.dev/aggregate-to-deployer': 'true' } },
      rules: [{ apiGroups: [group], resources: ['widgets'], verbs: ['get', 'list', 'watch'] }],
    });
    git = await fleet.addGitServer();
    await Promise.all(
      ['source-fetcher', 'profile-deployer'].map(async (name) => (await fleet.addApp(name, { hub })).start()),
    );
  });

  test('95% of all declarations validate, and the rest are refused by a field, with another way', async () => {
    const { stdout, stderr } = await beachhead(['validate', '--recursive', folder('')]);
    const errors = (stdout + stderr).split('\n').filter((line) => line.includes(': error: '));
    expect(errors.filter((line) => !REFUSED.test(line))).toEqual([]);
    const [, checked] = /Checked (\d{3}) objects/.exec(stdout + stderr);
    expect(errors.length / checked).toBeLessThanOrEqual(0.05);
    expect(profiles.length).toBeGreaterThanOrEqual(40);
  });

  /** Makes the sources that a profile names, and returns the ConfigMaps that it must then deploy. */
  async function addStandIns(spec, namespace) {
    const render = (name) =>
      name.replace(/\{\{.*\}\}/s, (action) =>
        /metadata\.name \}\}$/.test(action)
          ? action.replace(/\{\{ \.Cluster\.metadata\.(name(space)?) \}\}/g, (_, field) =>
              field === 'name' ? 'dev' : namespace,
            )
          : 'prod',
      );
    const add = (reference, object) => {
      reference.namespace &&= namespace;
      const { kind, name } = reference;
      return hub.apply(
        { apiVersion: 'v1', kind, ...object, metadata: { name: render(name).trim(), ...object.metadata } },
        namespace,
      );
    };
    const keys = (kind, data) =>
      kind === 'Secret' ? { stringData: data, type: 'addons.projectsveltos.io/cluster-profile' } : { data };

    for (const { resource } of spec.templateResourceRefs ?? []) {
      const plain = ['ConfigMap', 'Secret'].includes(resource.kind);
      if (!plain) Object.assign(resource, { apiVersion: `${group}/v1`, kind: 'Widget' });
      await add(resource, plain ? keys(resource.kind, DATA) : { apiVersion: resource.apiVersion, spec: DATA });
    }
    for (const reference of [...(spec.helmCharts ?? []), ...(spec.kustomizationRefs ?? [])].flatMap(
      ({ valuesFrom = [] }) => valuesFrom,
    )) {
      await add(reference, keys(reference.kind, { Region: 'message: read' }));
    }
    for (const reference of spec.patchesFrom ?? []) {
      const patch = yamlOf({ target: { kind: 'ConfigMap' }, patch: '[{op: add, path: /data/patched, value: "yes"}]' });
      await add(
        { ...reference, name: reference.name.replace(/\{\{ index.*\}\}/, 'here') },
        keys(reference.kind, { patch }),
      );
      reference.namespace &&= namespace;
    }

    const expected = [];
    const reads = (spec.templateResourceRefs ?? []).map(({ identifier }) => `{{ (getResource "${identifier}").kind }}`);
    const trees = new Map();
    for (const [index, reference] of [...(spec.policyRefs ?? []), ...(spec.kustomizationRefs ?? [])].entries()) {
      const name = `object-${index}`;
      const built = spec.kustomizationRefs?.includes(reference);
      const manifest = `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: ${namespace}}, data: {read: 'x${built ? '' : reads.join()}'}}`;
      const path = (reference.path ?? '.').replace(/^\{\{\$path.*/s, 'system/prod').replace(/\{\{.*\}\}/, 'prod');
      const files = {
        [join(path, `${name}.yaml`)]: manifest,
        ...(built && { [join(path, 'kustomization.yaml')]: `resources: [${name}.yaml]` }),
      };
      for (const component of reference.components ?? []) {
        files[join(path, component, 'kustomization.yaml')] =
          `{kind: Component, commonAnnotations: {${component.split('/').at(-1)}: added}}`;
      }
      reference.targetNamespace &&= namespace;
      expected.push(name);
      if (reference.kind === 'GitRepository') trees.set(reference.name, { ...trees.get(reference.name), ...files });
      else if (built)
        await add(reference, { binaryData: { 'kustomize.tar.gz': (await tarballOf(files)).toString('base64') } });
      else await add(reference, { ...keys(reference.kind, { manifest }), metadata: TEMPLATE });
      reference.namespace &&= namespace;
    }
    for (const [name, files] of trees) {
      const repository = await git.create(`${namespace}-${name}`);
      await repository.commit(files);
      await add(
        { kind: 'GitRepository', name },
        {
          apiVersion: 'source.toolkit.fluxcd.io/v1',
          metadata: TEMPLATE,
          spec: { url: repository.url, interval: '1h' },
        },
      );
    }

    for (const entry of spec.helmCharts ?? []) {
      const name = entry.chartName.split('/').at(-1);
      for (const version of entry.chartVersion.includes('{{') ? VERSIONS : [entry.chartVersion])
        await fleet.registry.push(namespace, { name, version });
      Object.assign(entry, {
        repositoryURL: fleet.registry.url(namespace),
        chartName: name,
        releaseNamespace: namespace,
        registryCredentialsConfig: { plainHTTP: true },
      });
      expected.push(entry.releaseName);
    }
    return expected;
  }

  test.concurrent.each(profiles)('%s deploys', async (_, { apiVersion, kind, spec }) => {
    const namespace = await hub.freshNamespace();
    const labels = { ...CLUSTER.labels, file: namespace };
    await hub.register(workload, { name: 'dev', namespace, labels });
    await hub.client.patch(
      await hub.client.discover('lib.projectsveltos.io/v1beta1', 'SveltosCluster'),
      { name: 'dev', namespace },
      { metadata: { annotations: CLUSTER.annotations } },
    );
    await workload.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
    const expected = await addStandIns(spec, namespace);
    // What they depend on or check is in other files.
    const alone = {
      ...spec,
      clusterSelector: { matchLabels: { file: namespace } },
      clusterRefs: undefined,
      dependsOn: undefined,
      validateHealths: undefined,
    };
    if (spec.syncMode === 'DryRun') alone.syncMode = undefined;
    expect(
      JSON.stringify({ ...alone, helmCharts: alone.helmCharts?.map(({ repositoryURL }) => repositoryURL) }),
    ).not.toMatch(/:\/\/(?!127\.0\.0\.1:)/);
    await hub.apply({ apiVersion, kind, metadata: { name: namespace }, spec: alone }, namespace);

    await eventually(async () => {
      const [summary] = await hub.client.list(ClusterSummary, { namespace });
      expect(stateOf(ClusterSummary, summary).ready).toMatchObject({
        status: 'True',
        message: expect.stringContaining(`${expected.length} of ${expected.length} releases`),
      });
    });
    for (const name of expected) {
      const { data } = await workload.client.get(ConfigMap, { namespace, name });
      expect([data.read?.includes('{{') ?? false, data.patched]).toEqual([false, spec.patchesFrom && 'yes']);
    }
  });
}
