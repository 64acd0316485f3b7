import { locateProgram } from '@beachhead/local-fleet';
import { parseManifest } from '@beachhead/objects';
import { buildKustomization, HelmPool, postRender } from '@beachhead/releases';
import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { tarballOf, yamlOf } from '../../fixtures/manifest-tenant.ts';

const directory = mkdtempSync(join(tmpdir(), 'beachhead-kustomize-'));
afterAll(() => rmSync(directory, { recursive: true }));
const kustomize = await locateProgram('kustomize');
const poolWith = (program) =>
  new HelmPool({ program: 'unused', kustomize: program, directory, busy: 2, perCluster: 1 });
const tools = { pool: poolWith(kustomize), signal: new AbortController().signal, mask: (text) => text };

function byKustomize(files, folder) {
  const root = mkdtempSync(join(directory, 'tree-'));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return execFileSync(kustomize, ['build', '--load-restrictor=LoadRestrictionsNone', join(root, folder)], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

async function byUs(files, more = {}, kustomizer = tools) {
  const kustomization = {
    archive: await tarballOf(files),
    folder: 'app',
    components: [],
    origin: 'the source',
    secret: false,
  };
  return buildKustomization(kustomizer, { ...kustomization, ...more });
}

const OBJECTS = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  replicas: 1
  template:
    spec:
      containers:
        - {name: main, image: "nginx:1", env: [{name: A, value: "yes"}, {name: B, value: "0755"}], envFrom: [{configMapRef: {name: made}}]}
        - {name: side, image: "busybox:1"}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop, annotations: {note: "é\\n b"}}
spec: {ports: [{port: 80, protocol: TCP}]}
---
apiVersion: example.org/v1
kind: Widget
metadata: {name: w}
spec: {items: [{name: a}], large: 9007199254740993}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: "system:web"}
rules: []
`;
const MERGE = 'apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n';
const TREE = {
  'base/kustomization.yaml': 'resources: [objects.yaml]',
  'base/objects.yaml': OBJECTS,
  'extra/kustomization.yml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {extra: "true"}',
  'shared/merge.yaml': MERGE,
  'shared/settings.env': 'A=1\nB=two\n',
  'app/logo.bin': Buffer.from([0, 255, 1]),
  'app/operations.yaml': '- {op: replace, path: /spec/replicas, value: 3}',
  'app/replacement.yaml':
    'source: {kind: Service}\ntargets: [{select: {kind: Widget}, fieldPaths: [spec.items.0.name]}]',
  'app/names.yaml': 'nameReference: [{kind: Service, fieldSpecs: [{kind: Widget, path: spec/items/name}]}]',
  'app/builtin.yaml':
    'apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: ../shared/merge.yaml\n---\napiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: b}\nprefix: x-\nfieldSpecs: [{path: metadata/name}]',
};

test.each([
  [
    'a prefix, a namespace and labels',
    'namePrefix: a-\nnamespace: b\nlabels: [{pairs: {c: "no"}, includeSelectors: true}]',
  ],
  ['images and replicas', 'images: [{name: nginx, newTag: "1.10"}]\nreplicas: [{name: web, count: 4}]'],
  [
    'generators',
    'configMapGenerator: [{name: made, envs: [../shared/settings.env], files: [logo.bin, other=operations.yaml]}]\nsecretGenerator: [{name: s, literals: [a=b]}]',
  ],
  ['a component', 'components: [../extra/]'],
  ['patches in files', 'patches: [{path: ../shared/merge.yaml}, {path: operations.yaml, target: {kind: Deployment}}]'],
  [
    'the older kinds of patch',
    `patchesStrategicMerge: [${JSON.stringify(MERGE)}]\npatchesJson6902: [{path: operations.yaml, target: {group: apps, version: v1, kind: Deployment, name: web}}]`,
  ],
  [
    'replacements and configurations',
    'replacements: [{path: replacement.yaml}]\nconfigurations: [names.yaml]\nnameSuffix: -z',
  ],
  ['built-in transformers', 'transformers: [builtin.yaml]'],
  ['origin annotations and an order', 'buildMetadata: [originAnnotations]\nsortOptions: {order: fifo}'],
  ['a file as Windows saves it', '\ufeff# note\r\nnamePrefix: a-\r\ncomponents:\r\n'],
])('builds %s as kustomize does', async (_, text) => {
  const files = { ...TREE, 'app/kustomization.yaml': `${text}\nresources:\n  - ../base\n` };
  expect(await byUs(files)).toBe(byKustomize(files, 'app'));
});

test('adds components as if the kustomization listed them', async () => {
  const files = (more) => ({ ...TREE, 'app/kustomization.yaml': `resources: [../base]\n${more}` });
  expect(await byUs(files(''), { components: ['../extra'] })).toBe(byKustomize(files('components: [../extra]'), 'app'));
});

const containers = (list) =>
  `{kind: Deployment, metadata: {name: any}, spec: {template: {spec: {containers: ${list}}}}}`;
const add = (path, value) => JSON.stringify([{ op: 'add', path, value }]);

test.each([
  [
    'by merge key',
    [
      {
        target: { kind: 'Deployment' },
        patch: containers('[{name: main, env: [{name: B, value: two}]}, {name: new, image: x}]'),
      },
    ],
  ],
  [
    'that deletes an item',
    [{ target: { labelSelector: 'tier in (front)' }, patch: containers('[{name: side, $patch: delete}]') }],
  ],
  [
    'that deletes an object',
    [{ patch: '{$patch: delete, apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop}}' }],
  ],
  [
    'with no target',
    [
      {
        patch: `${MERGE}---\n{apiVersion: example.org/v1, kind: Widget, metadata: {name: w}, spec: {items: [{name: b}]}}`,
      },
    ],
  ],
  ['by pattern', [{ target: { name: 'w.*', version: 'v1' }, patch: add('/metadata/annotations/a', 'on') }]],
  ['by namespace', [{ target: { namespace: 'default' }, patch: add('/metadata/annotations/a', '1e3') }]],
  ['that renames', [{ target: { kind: 'Service' }, patch: '- {op: replace, path: /metadata/name, value: other}' }]],
  [
    'that removes',
    [
      { target: { kind: 'ClusterRole' }, patch: '- {op: remove, path: /rules}' },
      { target: { kind: 'Widget' }, patch: '- {op: remove, path: /spec/items/0}' },
    ],
  ],
  [
    'that selects what an earlier one did',
    [
      { target: { kind: 'Widget' }, patch: add('/metadata/labels', { a: 'b' }) },
      { target: { labelSelector: 'a=b' }, patch: add('/spec/c', 1) },
    ],
  ],
])('makes a patch %s as kustomize does, on a chart and on plain objects', async (_, patches) => {
  const kustomization = yamlOf({ resources: ['objects.yaml'], patches, sortOptions: { order: 'fifo' } });
  const theirs = await parseManifest(
    byKustomize({ 'objects.yaml': OBJECTS, 'kustomization.yaml': kustomization }, '.'),
  );
  expect(theirs).not.toEqual(await parseManifest(OBJECTS));
  for (const manifest of [undefined, { text: OBJECTS }]) {
    const ours = await postRender(
      { manifest: OBJECTS },
      { manifest, patches: patches.map((one) => ({ ...one, origin: 'it' })) },
      tools,
    );
    expect([await parseManifest(ours.manifest), ours.unmatched]).toEqual([theirs, []]);
  }
});

test('runs nothing for patches that match nothing, and spares hooks if it is told to', async () => {
  const patches = [{ origin: 'it', patch: MERGE }];
  const hooks = [{ manifest: MERGE.replace('2', '1').replace('web', 'web, annotations: {helm.sh/hook: test}') }];
  const spared = await postRender(
    { manifest: '', hooks },
    { patches, sparesHooks: true },
    { ...tools, pool: poolWith('no-such-program') },
  );
  expect(spared).toEqual({ manifest: '', hooks, unmatched: [0] });
  expect((await postRender({ manifest: '', hooks }, { patches }, tools)).hooks[0].manifest).toContain('replicas: 2');
});

test('names the file and the line of a mistake, and quotes nothing of a Secret', async () => {
  const files = (objects) => ({ 'app/kustomization.yaml': 'resources: [objects.yaml]', 'app/objects.yaml': objects });
  await expect(byUs(files('kind: Pod\nspec: [hush\nmore: 1'))).rejects.toThrow(
    /^the source cannot be built: app\/objects.yaml cannot be read: line \d/,
  );
  await expect(byUs(files('kind: hush'))).rejects.toThrow(/objects\.yaml.*missing metadata\.name/);
  await expect(byUs(files('kind: hush'))).rejects.not.toThrow(directory);
  await expect(byUs(files('kind: hush'), { secret: true })).rejects.toThrow(/^(?!.*hush).*may quote the Secret/);
  await expect(byUs({}, { archive: Buffer.from('text') })).rejects.toThrow(
    'is not a complete gzipped tar file. Make it with tar -czf.',
  );
  await expect(byUs(files(OBJECTS), {}, { ...tools, pool: poolWith('no-such-program') })).rejects.toThrow(
    'name it with --kustomize',
  );
});

test('a patch decides what is a hook, and how it is run', async () => {
  const job = (name, annotations) => yamlOf({ apiVersion: 'batch/v1', kind: 'Job', metadata: { name, annotations } });
  const hooks = ['kept', 'demoted'].map((name) => ({
    name,
    events: ['pre-install'],
    manifest: job(name, { 'helm.sh/hook': 'pre-install' }),
  }));
  const patches = [
    job('kept', { 'helm.sh/hook-weight': '-5', 'helm.sh/hook-delete-policy': 'hook-succeeded, hook-failed' }),
    job('demoted', { 'helm.sh/hook': null }),
    job('promoted', { 'helm.sh/hook': 'post-upgrade' }),
  ].map((patch) => ({ origin: 'it', patch }));
  const after = await postRender({ manifest: job('promoted'), hooks }, { patches }, tools);
  expect(after.hooks).toMatchObject([
    { name: 'kept', events: ['pre-install'], weight: -5, delete_policies: ['hook-succeeded', 'hook-failed'] },
    { name: 'promoted', events: ['post-upgrade'] },
  ]);
  expect(await parseManifest(after.manifest)).toMatchObject([{ metadata: { name: 'demoted' } }]);
});
