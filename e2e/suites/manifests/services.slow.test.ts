import {
  ConfigMap,
  Deployment,
  GitRepository,
  ManagedCluster,
  ServiceTemplate,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { ManifestTenant, MARKED, ref, yamlOf } from '../../fixtures/manifest-tenant.ts';
import { APPS, containing, MODES, Platform, publishTemplates, staged } from '../../fixtures/platform.ts';
import { HOOK } from '../../fixtures/profile-tenant.ts';
import { beachhead, eventually, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;
beforeAll(() => publishTemplates(fleet));

const CANARY = { matchLabels: { ring: 'canary' } };
const TOLERATION = {
  target: { kind: 'Deployment' },
  patch:
    '{kind: Deployment, metadata: {name: any}, spec: {template: {spec: {tolerations: [{key: "on-{{ .Cluster.metadata.name }}"}]}}}}',
};
const templateOf = (metadata, spec) =>
  hub.apply({ apiVersion: ServiceTemplate.apiVersion, kind: 'ServiceTemplate', metadata, spec });
const valuesOn = async (platform, ring) =>
  JSON.parse((await platform.clusters[ring].client.get(ConfigMap, platform.named('web'))).data.values);

describe.each(MODES)('in %s mode', (mode) => {
  test.concurrent(
    'overrides lay values, sources and patches over a service in order, and take it off a cluster',
    async () => {
      const platform = await Platform.create(fleet, mode);
      const { name: namespace } = platform;
      const stringData = { password: 'p,a=ss', port: '8080', other: 'unread: true' };
      await hub.apply({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { ...platform.named('keys'), ...MARKED },
        stringData,
      });
      const key = (valuesKey, targetPath) => ({ kind: 'Secret', name: 'keys', namespace, valuesKey, targetPath });
      const service = {
        values: { message: 'all', users: [{ name: 'root' }] },
        valuesFrom: [key('password', 'users[0].password')],
        overrides: [
          { clusterSelector: CANARY, values: { message: 'first', size: 1 }, patches: [TOLERATION] },
          {
            clusterSelector: CANARY,
            values: 'message: {{ .Cluster.metadata.name }}',
            valuesFrom: [key('port', 'port')],
          },
          { clusterSelector: { matchLabels: { off: 'true' } }, disable: true },
        ],
      };
      await platform.deploy(service);
      const common = { outcome: 'ready', users: [{ name: 'root', password: 'p,a=ss' }] };
      expect(await valuesOn(platform, 'prod')).toEqual({ ...common, message: 'all' });
      expect(await valuesOn(platform, 'canary')).toEqual({ ...common, message: 'canary', size: 1, port: 8080 });
      const tolerationsOn = async (ring) =>
        (await platform.clusters[ring].client.get(Deployment, platform.named('web'))).spec.template.spec.tolerations;
      expect([await tolerationsOn('canary'), await tolerationsOn('prod')]).toEqual([[{ key: 'on-canary' }], undefined]);

      await hub.client.patch(SveltosCluster, platform.named('canary'), { metadata: { labels: { off: 'true' } } });
      await platform.runs([undefined, '1.0.0']);
      await platform.shows({ deployed: '2/2', releases: [{ deployed: 1 }] }, { Ready: { status: 'True' } });
      expect(await platform.cli('wait', '--timeout=20s')).toMatchObject({ code: 0 });
      expect(await platform.revisions()).toEqual([0, 1]);
    },
  );

  test.concurrent('a bad edit of a source of objects stops at the canary, and is rolled back', async () => {
    const platform = await Platform.create(fleet, mode);
    const { name } = platform;
    const workload = (outcome) => {
      const labels = { app: 'plain' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: `busybox:${outcome}` }] } };
      const metadata = { ...platform.named('plain'), annotations: { 'beachhead.dev/stand-in': outcome } };
      const data = {
        a: yamlOf({
          apiVersion: 'apps/v1',
          kind: 'Deployment',
          metadata,
          spec: { selector: { matchLabels: labels }, template },
        }),
      };
      return hub.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace: SYSTEM_NAMESPACE }, data });
    };
    await workload('ready');
    await templateOf(
      { name, namespace: SYSTEM_NAMESPACE },
      { resources: { localSourceRef: { kind: 'ConfigMap', name } } },
    );
    await platform.deploy(
      [{}, { name: 'plain', template: name, dependsOn: ['web'] }],
      staged({}, { rollbackOnFailure: true }),
    );
    await platform.reaches('Complete');
    await platform.shows({}, { Healthy: { status: 'True' } });

    await workload('failed');
    await platform.reaches('RolledBack');
    const { spec } = await platform.clusters.canary.client.get(Deployment, platform.named('plain'));
    expect(spec.template.spec.containers[0].image).toBe('busybox:ready');
    expect([await platform.revisions('plain'), await platform.revisions()]).toEqual([
      [3, 1],
      [1, 1],
    ]);
  });

  test.concurrent(
    "a profile's patches, labels and the cluster's mirrors reach charts, hooks and plain objects",
    async () => {
      const team = await ManifestTenant.create(fleet, mode);
      const { tenant, namespace } = team;
      const mirror = (mirrors) =>
        hub.client.patch(SveltosCluster, tenant.named('dev'), {
          metadata: { annotations: { 'beachhead.dev/image-mirrors': mirrors } },
        });
      await fleet.registry.push(namespace, { name: 'hooked', templates: HOOK });
      await team.source('all', [team.object('a')]);
      const patches = [
        { target: { kind: 'ConfigMap|Job' }, patch: '[{op: add, path: /metadata/annotations/patched, value: "yes"}]' },
        { patch: yamlOf(team.object('a', 'patched')) },
        { target: { name: 'a' }, patch: '[{op: remove, path: /data/absent}]' },
        { target: { kind: 'Deploymnet' }, patch: '[{op: remove, path: /spec}]' },
      ];
      const spec = {
        helmCharts: [tenant.entry('web', { chartName: 'hooked', values: 'hook: ready' })],
        policyRefs: [ref('all')],
        extraLabels: { team: 'blue' },
      };
      await mirror('{"docker.io": "mirror.example:5000/hub"}');
      await tenant.profile('web', { ...spec, patches });
      await tenant.settled(
        'web',
        'Deployed',
        /^deployed on 1 of 1 clusters, but spec\.patches\[3\] matches no object\. Correct its target\.$/,
      );

      const { client } = tenant.workload;
      const hook = await client.get(await client.discover('batch/v1', 'Job'), tenant.named('web-hook'));
      const marks = { metadata: { labels: { team: 'blue' }, annotations: { patched: 'yes' } } };
      expect([hook, await tenant.installed('web'), await team.has('a', 'patched')]).toMatchObject([
        marks,
        marks,
        marks,
      ]);
      expect(hook.spec.template.spec.containers[0].image).toBe('mirror.example:5000/hub/library/busybox:1.37');

      await tenant.profile('web', {
        ...spec,
        patches: [patches[0], { target: { name: 'web' }, patch: '[{op: remove, path: /data/absent}]' }, patches[1]],
      });
      await tenant.settled('web', 'InvalidPatch', /spec\.patches\[1\] cannot be applied: .*absent/);
      await mirror('{"docker.io": "https://mirror.example"}');
      await tenant.settled(
        'web',
        'InvalidImageMirrors',
        /annotation beachhead.dev\/image-mirrors of SveltosCluster \S+ does not map "docker.io"/,
      );
      expect(await tenant.history('web')).toEqual(['1 deployed']);
    },
  );
});

test.concurrent(
  "a ManagedCluster deploys a kustomize template from Git, which is made and dropped with the template's spec",
  async () => {
    const team = await ManifestTenant.create(fleet);
    const { tenant, namespace } = team;
    const repository = await (await fleet.addGitServer()).create('addons');
    const files = {
      'app/kustomization.yaml':
        'configMapGenerator: [{name: a, literals: ["value={{ .size }}"], options: {disableNameSuffixHash: true}}]',
    };
    await repository.commit(files);
    const why = async () =>
      (await beachhead(['why', 'dev', 'app', '-n', namespace], { hub })).stdout.replace(/\s+/g, ' ');
    const declare = (service) =>
      hub.apply({
        apiVersion: ManagedCluster.apiVersion,
        kind: 'ManagedCluster',
        metadata: tenant.named('dev'),
        spec: { services: [{ template: 'app', namespace, ...service }] },
      });
    const shows = (service) =>
      hub.waitFor(ManagedCluster, tenant.named('dev'), (object) => {
        expect([stateOf(ManagedCluster, object).fresh, object.status.services]).toMatchObject([true, [service]]);
      });

    await templateOf(tenant.named('app'), {
      kustomize: { path: 'app', remoteSourceSpec: { git: { url: repository.url, interval: '1h' } } },
    });
    await declare({
      values: { size: 'large' },
      patches: [{ target: { name: 'b' }, patch: '[{op: remove, path: /data}]' }],
    });
    await shows({
      state: 'Deployed',
      message: `patches[0] of service ${namespace}/app matches no object. Correct its target.`,
    });
    const { metadata } = await team.has('a', 'large');
    expect((await hub.client.get(ServiceTemplate, tenant.named('app'))).status).toMatchObject({
      valid: true,
      sourceStatus: { kind: 'GitRepository', artifact: { revision: containing('master@') } },
    });
    await declare({ values: { size: { nested: true } } });
    await shows({ state: 'Failed', message: containing('spec.services[0].values must map each variable') });

    await templateOf(tenant.named('app'), { resources: { localSourceRef: { kind: 'ConfigMap', name: 'plain' } } });
    await declare({});
    await shows({ state: 'Failed', message: containing(`ConfigMap ${namespace}/plain does not exist`) });
    expect(await why()).toMatch(/is broken at its template .* ✗ ServiceTemplate/);
    await team.source('plain', { a: 'a: [' });
    await shows({ state: 'Failed', reason: 'InvalidManifest' });
    expect(await why()).toMatch(/✗ ConfigMap \S+\/plain plain manifests .* key "a" of ConfigMap/);
    await team.source('plain', [team.object('a', 'plain')]);
    expect((await team.has('a', 'plain')).metadata.uid).toBe(metadata.uid);
    await hub.waitUntilGone(GitRepository, tenant.named('app'));
    await declare({ values: { size: 'small' } });
    await shows({ state: 'Failed', message: containing('spec.services[0].values has no meaning for ServiceTemplate') });

    await templateOf(tenant.named('app'), {
      resources: { localSourceRef: { kind: 'ConfigMap', name: 'plain', namespace: SYSTEM_NAMESPACE } },
    });
    await eventually(async () =>
      expect((await hub.client.get(ServiceTemplate, tenant.named('app'))).status.validationError).toContain(
        'a template reads only its own',
      ),
    );
    await team.has('a', 'plain');
  },
);

test.concurrent('a new mirror reaches its one cluster under a rollout policy, and changes no other', async () => {
  const platform = await Platform.create(fleet);
  await platform.deploy({}, staged());
  await platform.reaches('Complete');
  const annotations = { 'beachhead.dev/image-mirrors': '{"docker.io": "mirror.example"}' };
  await hub.client.patch(SveltosCluster, platform.named('prod'), { metadata: { annotations } });
  await platform.clusters.prod.waitFor(Deployment, platform.named('web'), ({ spec }) => {
    expect(spec.template.spec.containers[0].image).toMatch(/^mirror\.example\/library\//);
  });
  await platform.shows({ deployed: '2/2' });
  expect(await platform.revisions()).toEqual([1, 2]);
});
