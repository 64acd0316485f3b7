import {
  ClusterSummary,
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  findCondition,
  KubeEvent,
  Namespace,
  Profile,
  stateOf,
} from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { crdOf, ManifestTenant, ref, TEMPLATE, yamlOf } from '../../fixtures/manifest-tenant.ts';
import { APPS, MODES } from '../../fixtures/platform.ts';
import { beachhead, eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: APPS });
const { hub } = fleet;

// First, so that the others run while it waits for a chart to bring the kind.
test.concurrent('names a kind that nothing brings, and goes on when it comes', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  await team.source('all', [
    team.object('a'),
    { apiVersion: `${namespace}.example/v1`, kind: 'Widget', metadata: tenant.named('w') },
  ]);
  await tenant.profile('web', { policyRefs: [ref('all')] });
  await tenant.settled(
    'web',
    'KindMissing',
    /Widget \S+\/w needs the kind Widget of \S+, which the cluster does not serve/,
  );
  expect(await tenant.installed('a')).toBeUndefined();
  await tenant.workload.apply(crdOf(`${namespace}.example`));
  await tenant.settled('web');
});

test.concurrent.each(MODES)(
  'a ConfigMap is a release that helm can read, and is upgraded, repaired and removed (%s)',
  async (mode) => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant, namespace } = team;
    const group = `${namespace}.example`;
    const widget = { apiVersion: `${group}/v1`, kind: 'Widget', metadata: { name: 'w', namespace: 'ignored' } };
    const own = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
    const homeless = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: namespace } };
    await team.source('all', [widget, team.object('a'), team.object('b'), homeless, crdOf(group, 'Cluster'), own]);
    await tenant.profile('web', { policyRefs: [ref('all')], syncMode: 'ContinuousWithDriftDetection' });
    await tenant.settled('web');

    const { client } = tenant.workload;
    const release = await team.releaseOf('a');
    expect(await client.get(await client.discover(`${group}/v1`, 'Widget'), { name: 'w' })).toBeDefined();
    expect(await client.get(ConfigMap, { namespace: 'default', name: namespace })).toBeDefined();
    expect(await client.get(Namespace, { name: 'ignored' })).toBeUndefined();
    const manifest = await tenant.workload.helm(['get', 'manifest', release, '-n', 'kube-system']);
    expect(
      manifest
        .match(/^kind: .*/gm)
        .slice(0, 3)
        .join(),
    ).toMatch(/Namespace.*CustomResourceDefinition.*Widget/);
    expect((await tenant.summary('web')).status.featureSummaries).toEqual([
      { featureID: 'Resources', status: 'Provisioned' },
    ]);

    await client.patch(ConfigMap, tenant.named('a'), { data: { value: 'drifted' } });
    await team.has('a');
    await team.source('all', [team.object('a', 'two')]);
    await tenant.workload.apply(team.object('stranger'));
    await Promise.all([team.has('a', 'two'), team.lacks('b')]);
    await tenant.settled('web');
    expect(await team.history(release)).toEqual(['1 superseded', '2 deployed']);
    expect(await client.get(CustomResourceDefinition, { name: `widgets.${group}` })).toBeDefined();

    await tenant.deleteProfile('web');
    expect([await team.history(release), await tenant.installed('a')]).toEqual([[], undefined]);
    expect((await client.get(Namespace, { name: namespace })).metadata.deletionTimestamp).toBeUndefined();
  },
);

test.concurrent.each(MODES)(
  'objects wait for the kind that a chart brings, and a chart gets the object that it waits for (%s)',
  async (mode) => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant, namespace } = team;
    const group = `${namespace}.example`;
    await fleet.registry.push(namespace, { name: 'kinds', templates: { 'crd.yaml': yamlOf(crdOf(group)) } });
    await team.source('widget', [
      { apiVersion: `${group}/v1`, kind: 'Widget', metadata: tenant.named('w') },
      team.object('a'),
    ]);
    await team.source('early', [team.object('needed')]);
    const needed = { name: 'needed', version: 'v1', kind: 'ConfigMap', namespace, featureID: 'Helm' };
    await tenant.profile('web', {
      helmCharts: [tenant.entry('kinds', { chartName: 'kinds' })],
      policyRefs: [ref('early'), ref('widget')],
      preDeployChecks: [needed],
    });

    await tenant.settled('web');
    expect(await team.history(await team.releaseOf('a'))).toEqual(['1 deployed']);
    const events = await hub.client.list(KubeEvent, { namespace });
    expect(
      events.filter(({ type, involvedObject }) => type === 'Warning' && involvedObject.kind === 'ClusterSummary'),
    ).toEqual([]);
  },
);

test.concurrent.each(MODES)(
  'an object keeps its UID as it moves between entries, and out of a chart (%s)',
  async (mode) => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant } = team;
    await team.source('first', [team.object('stays')]);
    await team.source('second', [team.object('moves'), team.object('other')]);
    await tenant.profile('web', { helmCharts: [tenant.entry('wrapper')], policyRefs: [ref('first'), ref('second')] });
    await tenant.settled('web');
    const uidOf = async (name) => (await tenant.installed(name)).metadata.uid;
    const uids = [await uidOf('moves'), await uidOf('wrapper')];

    // The source that gives it up is edited first, and the other is broken at first.
    await team.source('second', [team.object('other')]);
    await team.source('first', { 'objects.yaml': 'a: [' });
    await tenant.settled('web', 'InvalidManifest', /key "objects.yaml" of ConfigMap \S+\/first cannot be read: line 1/);
    await team.source('first', [team.object('stays'), team.object('moves', 'two')]);
    await team.has('moves', 'two');
    await tenant.settled('web');

    await team.source('third', [team.object('moves', 'three'), team.object('wrapper')]);
    await tenant.profile('web', { policyRefs: [ref('third')] });
    await tenant.settled('web');
    await Promise.all([team.has('moves', 'three'), team.has('wrapper'), team.lacks('stays'), team.lacks('other')]);
    expect([await uidOf('moves'), await uidOf('wrapper')]).toEqual(uids);
    expect(await tenant.history('wrapper')).toEqual([]);
  },
);

test.concurrent.each(MODES)(
  'the lower tier gets an object that two profiles have, and hands it back (%s)',
  async (mode) => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant } = team;
    await team.source('weak', [team.object('shared', 'weak'), team.object('own')]);
    await team.source('strong', [team.object('shared', 'strong')]);
    await tenant.profile('weak', { policyRefs: [ref('weak')] });
    const { metadata } = await team.has('shared', 'weak');

    await tenant.profile('strong', { policyRefs: [ref('strong')] });
    await tenant.settled(
      'strong',
      'Conflict',
      /ConfigMap \S+\/shared belongs to release kube-system\/weak-weak-\w+\. .* lower tier/,
    );
    await tenant.profile('strong', { policyRefs: [ref('strong')], tier: 50 });
    await Promise.all([tenant.settled('strong'), team.has('shared', 'strong')]);
    await tenant.settled('weak', 'Conflict', /belongs to release kube-system\/strong-strong/);

    await tenant.deleteProfile('strong');
    expect((await team.has('shared', 'weak')).metadata.uid).toBe(metadata.uid);
    await tenant.settled('weak');
    expect(await team.history(await team.releaseOf('own'))).toEqual(['1 deployed']);
  },
);

test.concurrent.each(MODES)(
  'a source that is missing, empty or broken prunes nothing, and says where (%s)',
  async (mode) => {
    const team = await ManifestTenant.create(fleet, mode);
    const { tenant } = team;
    await team.source('all', [team.object('a')]);
    await tenant.profile('web', { policyRefs: [ref('all')] });
    const { metadata } = await team.has('a');

    const faults = [
      [{}, 'EmptySource', /ConfigMap \S+\/all has no object/],
      [{ x: '# nothing\n---\n' }, 'EmptySource', /has no object, so nothing is changed/],
      [{ x: `${yamlOf(team.object('b'))}---\nkind: Pod` }, 'InvalidManifest', /key "x" .* line 9 needs an apiVersion/],
    ];
    for (const [data, reason, message] of faults) {
      await team.source('all', data);
      await tenant.settled('web', reason, message);
    }
    await hub.client.delete(ConfigMap, tenant.named('all'));
    await tenant.settled(
      'web',
      'SourceNotFound',
      /spec\.policyRefs\[0\] names ConfigMap \S+\/all, which does not exist/,
    );
    await tenant.profile('web', { policyRefs: [ref('all', { optional: true }), ref('never', { optional: true })] });
    await tenant.settled('web', 'Deployed', /but its optional ConfigMap \S+\/all does not exist, so its objects stay/);

    expect((await team.has('a')).metadata).toMatchObject({
      uid: metadata.uid,
      resourceVersion: metadata.resourceVersion,
    });
    await tenant.deleteProfile('web');
    await team.lacks('a');
  },
);

test.concurrent('entries of one profile settle an object by their own tiers, and the rest is applied', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant } = team;
  await team.source('base', [team.object('shared', 'base')]);
  await team.source('site', [team.object('shared', 'site'), team.object('own')]);
  await team.source('last', [team.object('after')]);
  await tenant.profile('web', { policyRefs: [ref('base'), ref('site'), ref('last')] });
  await tenant.settled('web', 'Conflict', /lower tier on this entry/);
  expect([await tenant.installed('own'), await tenant.installed('after')]).toEqual([undefined, undefined]);

  await tenant.profile('web', { policyRefs: [ref('base'), ref('site'), ref('last')], continueOnConflict: true });
  await Promise.all([team.has('own'), team.has('after'), team.has('shared', 'base')]);
  await tenant.profile('web', { policyRefs: [ref('base'), ref('site', { tier: 10 })], continueOnConflict: true });
  await team.has('shared', 'site');
});

test.concurrent('takes over what Sveltos deployed in place, unless that was for a better profile', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant } = team;
  await tenant.workload.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: team.namespace } });
  const bySveltos = (name, owner, tier) => {
    const marks = { 'owner-kind': 'Profile', 'owner-name': owner, 'owner-tier': tier, hash: 'x' };
    const annotations = Object.fromEntries(
      Object.entries(marks).map(([key, value]) => [`projectsveltos.io/${key}`, value]),
    );
    const object = team.object(name, 'old', { annotations, labels: { 'projectsveltos.io/reason': 'Resources' } });
    return tenant.workload.client.apply(
      ConfigMap,
      { ...object, data: { value: 'old', dropped: 'x' } },
      { fieldManager: 'application/apply-patch' },
    );
  };
  const [{ metadata }] = await Promise.all([
    bySveltos('mine', 'web', '100'),
    bySveltos('weaker', 'other', '200'),
    bySveltos('theirs', 'other', '100'),
  ]);
  await team.source(
    'all',
    ['mine', 'weaker', 'theirs'].map((name) => team.object(name)),
  );
  await tenant.profile('web', { policyRefs: [ref('all')], continueOnConflict: true });

  await tenant.settled('web', 'Conflict', /theirs was deployed by Sveltos for Profile other, at tier 100/);
  const [mine] = await Promise.all([team.has('mine'), team.has('weaker'), team.has('theirs', 'old')]);
  expect([mine.metadata.uid, mine.data]).toEqual([metadata.uid, { value: 'one' }]);
  expect(JSON.stringify([mine.metadata.labels, mine.metadata.annotations])).not.toContain('projectsveltos');
  await tenant.deleteProfile('web');
  await Promise.all([team.lacks('mine'), team.has('theirs', 'old')]);
});

test.concurrent('force recreates an object for an immutable field, and never for one that is invalid', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant } = team;
  const fixed = (value, data) => [{ ...team.object('a', value), immutable: true, ...(data && { data }) }];
  await team.source('all', fixed('one'));
  await tenant.profile('web', { policyRefs: [ref('all')] });
  await tenant.settled('web');
  await team.source('all', fixed('two'));
  await tenant.settled(
    'web',
    'UpgradeFailed',
    /cannot update ConfigMap \S+\/a: .*immutable.* Correct the object in its ConfigMap/,
  );

  await tenant.profile('web', { policyRefs: [ref('all', { force: true })] });
  const { metadata } = await team.has('a', 'two');
  await team.source('all', fixed('three', { 'no key': 'x' }));
  await tenant.settled('web', 'UpgradeFailed', /no key/);
  expect((await team.has('a', 'two')).metadata.uid).toBe(metadata.uid);
});

test.concurrent(
  'reads a Git repository, builds its kustomization, and makes no revision for a commit elsewhere',
  async () => {
    const team = await ManifestTenant.create(fleet);
    const { tenant, namespace } = team;
    const repository = await (await fleet.addGitServer()).create('platform');
    const plain = (name, value) => yamlOf({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { value } });
    await repository.commit({
      'plain/deep/a.txt': `\ufeff${yamlOf(team.object('a')).replaceAll('\n', '\r\n')}`,
      'base/kustomization.yaml': 'resources: [b.yaml]',
      'base/b.yaml': plain('b', '{{ .region }}'),
      'extra/kustomization.yaml': 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [c.yaml]',
      'extra/c.yaml': plain('c', 'one'),
      'dev/kustomization.yaml': 'resources: [../base]\nnamePrefix: dev-',
    });
    const fetchAgain = (at) =>
      hub.apply({
        apiVersion: 'source.toolkit.fluxcd.io/v1',
        kind: 'GitRepository',
        metadata: { ...tenant.named('git'), annotations: { 'reconcile.fluxcd.io/requestedAt': at } },
        spec: { url: repository.url, interval: '1h' },
      });
    const git = { kind: 'GitRepository', name: 'git' };
    const overlay = { path: './{{ .ClusterName }}/', components: ['../extra'], targetNamespace: namespace };
    await fetchAgain('1');
    await tenant.profile('web', {
      policyRefs: [{ ...git, path: 'plain' }],
      kustomizationRefs: [{ ...git, ...overlay, values: { region: '{{ .Cluster.metadata.name }}-west' } }],
    });
    await Promise.all([team.has('a'), team.has('dev-b', 'dev-west'), team.has('dev-c'), tenant.settled('web')]);

    const requests = async () =>
      (await tenant.summary('web')).metadata.annotations['beachhead.dev/status'].match(/"request":"\w+"/g);
    const before = await requests();
    await repository.commit({ 'README.md': 'Words.' });
    await fetchAgain('2');
    await hub.waitFor(ClusterSummary, tenant.named('p--web-sveltos-dev'), ({ metadata, status }) => {
      for (const request of before) expect(metadata.annotations['beachhead.dev/status']).not.toContain(request);
      expect(status.featureSummaries.map((one) => one.status)).toEqual(['Provisioned', 'Provisioned']);
    });
    for (const name of ['a', 'dev-b']) expect(await team.history(await team.releaseOf(name))).toEqual(['1 deployed']);

    await repository.commit({ 'dev/kustomization.yaml': `resources: [../base, "${repository.url}"]` });
    await fetchAgain('3');
    await tenant.settled(
      'web',
      'InvalidKustomization',
      /"dev" of GitRepository \S+ cannot be built: dev\/kustomization.yaml: resources\[1\] is remote/,
    );
    await team.has('dev-b', 'dev-west');
    const { stdout } = await beachhead(['why', 'dev', '-n', namespace], { hub });
    expect(stdout.replace(/\s+/g, ' ')).toMatch(/GitRepository \S+\/git .*is remote/);
  },
);

test.concurrent('refuses what is not implemented by name, and says what to use instead', async () => {
  const { tenant } = await ManifestTenant.create(fleet);
  await tenant.profile('web', {
    policyRefs: [ref('a', { deploymentType: 'Local' }), { remoteURL: { url: 'http://127.0.0.1:1' } }],
  });
  await tenant.settled(
    'web',
    'UnsupportedField',
    /policyRefs\[1\]\.remoteURL, .*policyRefs\[0\]\.deploymentType Local.* GitRepository.* Register the hub/,
  );
  expect(await hub.client.get(Profile, tenant.named('web'))).toMatchObject({
    status: { matchingClusters: [{ name: 'dev' }] },
  });
});

test.concurrent('watches the health of plain workloads, and does not judge them while they start', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant } = team;
  const labels = { app: 'plain' };
  const spec = {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'busybox' }] } },
  };
  const metadata = { ...tenant.named('plain'), annotations: { 'beachhead.dev/stand-in': 'pending' } };
  const healthIs = (status) =>
    hub.waitFor(Profile, tenant.named('web'), (profile) =>
      expect(findCondition(stateOf(Profile, profile).conditions, 'Healthy').status).toBe(status),
    );
  await team.source('all', [{ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec }]);
  await tenant.profile('web', { policyRefs: [ref('all')] });
  await tenant.settled('web');
  await healthIs('Unknown');

  for (const [outcome, status] of [
    ['ready', 'True'],
    ['pending', 'False'],
  ]) {
    await tenant.workload.client.patch(Deployment, metadata, {
      metadata: { annotations: { 'beachhead.dev/stand-in': outcome } },
    });
    await healthIs(status);
  }
});

test('a restart builds nothing and writes nothing, on the hub or on the cluster', async () => {
  const team = await ManifestTenant.create(fleet);
  const { tenant, namespace } = team;
  await team.source('plain', { a: yamlOf(team.object('a', '{{ randAlpha 8 }}')) }, TEMPLATE);
  await team.archive('built', { 'kustomization.yaml': 'resources: [b.yaml]', 'b.yaml': yamlOf(team.object('b')) });
  const patches = ['ConfigMap', 'Nothing'].map((kind) => ({
    target: { kind },
    patch: '[{op: add, path: /data/more, value: x}]',
  }));
  const spec = {
    helmCharts: [tenant.entry('chart')],
    policyRefs: [ref('plain')],
    kustomizationRefs: [ref('built')],
    patches,
  };
  await tenant.profile('web', { ...spec, syncMode: 'ContinuousWithDriftDetection' });
  await tenant.settled('web', 'Deployed', /patches\[1\] matches no object/);
  const versions = async () => {
    const objects = [await tenant.summary('web'), ...(await tenant.workload.client.list(ConfigMap, { namespace }))];
    return objects.filter(({ metadata }) => metadata.name !== 'b').map(({ metadata }) => metadata.resourceVersion);
  };
  const before = await versions();

  await fleet.app('profile-deployer').stop();
  await tenant.workload.client.delete(ConfigMap, tenant.named('b'));
  const deployer = await fleet.addApp('profile-deployer', { args: [`--watch-namespace=${namespace}`] });
  await deployer.start();
  expect((await team.has('b')).data.more).toBe('x');
  await eventually(async () =>
    expect(await hub.client.list(KubeEvent, { namespace })).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining(`ConfigMap ${namespace}/b`) }),
    ),
  );
  expect(await (await fetch(deployer.metricsUrl)).text()).not.toMatch(/^beachhead_helm_runs_total/m);
  expect(await versions()).toEqual(before);
});
