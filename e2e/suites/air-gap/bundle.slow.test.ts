import { openRepository, writeBundle } from '@beachhead/charts';
import { helmEnvironment, locateProgram } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beachhead, packChart, useFleet } from '../../harness/index.ts';
import { startBucketServer } from '../../harness/servers/bucket-server.ts';

const fleet = useFleet({ apps: [] });
const { registry } = fleet;
const helm = await locateProgram('helm');
const login = { username: 'robot', password: 'open sesame' };

const home = mkdtempSync(join(tmpdir(), 'bundle-'));
afterAll(() => rmSync(home, { recursive: true }));
for (const [name, value] of Object.entries(helmEnvironment(home))) process.env[name] = value ?? '';
for (const folder of ['config', 'docker']) mkdirSync(join(home, folder));

function file(content?: string | Buffer, name: string = randomUUID()): string {
  if (content !== undefined) writeFileSync(join(home, name), content);
  return join(home, name);
}

const API = {
  ServiceTemplate: 'hmc.mirantis.com/v1alpha1',
  MultiClusterService: 'hmc.mirantis.com/v1alpha1',
  HelmChartProxy: 'addons.cluster.x-k8s.io/v1alpha1',
  ClusterProfile: 'config.projectsveltos.io/v1beta1',
  HelmRepository: 'source.toolkit.fluxcd.io/v1',
  HelmChart: 'source.toolkit.fluxcd.io/v1',
};
const object = (kind, name, spec) => ({ apiVersion: API[kind], kind, metadata: { name }, spec });
const chartSpec = (chart, version, name, kind = 'HelmRepository') => ({
  chart,
  version,
  interval: '1h',
  sourceRef: { kind, name },
});
const ociRepository = (name, url) => object('HelmRepository', name, { url, type: 'oci', insecure: true });
const proxy = (name, repoURL, spec = {}) =>
  object('HelmChartProxy', name, { clusterSelector: {}, repoURL, chartName: name, ...spec });

const pod = (image, hook = '') =>
  `{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {${hook}}}, spec: {containers: [{image: "${image}"}]}}`;
const app = (name, version = '1.0.0') => ({
  name,
  version,
  values: { tag: 'default' },
  templates: { 'pod.yaml': pod(`images.test/${name}:{{ required \`no tag\` .Values.tag }}`) },
});

async function create(objects: object[], ...flags: string[]) {
  const [path, input] = [file(), objects.map((one) => JSON.stringify(one)).join('\n---\n')];
  const args = ['bundle', 'create', '-f', '-', '-o', path, '-n', 'beachhead-system', '--helm', helm, ...flags];
  return { path, ...(await beachhead(args, { input })) };
}

async function listed(path: string) {
  return JSON.parse((await beachhead(['bundle', 'list', path, '-o', 'json'])).stdout);
}

test.concurrent(
  "bundles chart-operator's charts with the images of their values, and names one that it cannot pull",
  async () => {
    const path = randomUUID();
    const index = await fleet.addIndexRepository({ auth: login });
    const templates = {
      ...app('ranged').templates,
      'hook.yaml': pod('images.test/hook:1', 'helm.sh/hook: pre-install'),
    };
    await Promise.all([registry.push(path, { ...app('ranged', '1.4.0'), templates }), index.push(app('archived'))]);
    const local = (name, chart) => ({
      ...object('HelmChart', name, { chart, values: { tag: name } }),
      apiVersion: 'app.siji.io/v1',
    });
    const objects = [
      local('one', { path: `${registry.url(path)}/ranged`, version: '1.x', plainHTTP: true }),
      local('two', { path: `${index.url}/archived-1.0.0.tgz`, secretRef: { name: 'login' } }),
    ];
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: login };
    const [made, refused] = await Promise.all([create([...objects, secret]), create(objects)]);
    expect(await listed(made.path)).toMatchObject({
      charts: [{ name: 'archived' }, { name: 'ranged', version: '1.4.0' }],
      images: ['images.test/archived:two', 'images.test/ranged:one'],
    });
    expect(refused.stderr).toMatch(
      /HelmChart beachhead-system\/two: cannot pull .* add Secret beachhead-system\/login/,
    );
    expect(existsSync(refused.path)).toBe(false);
  },
);

test.concurrent('bundles what every kind of object needs, to the same bytes in any order', async () => {
  const path = randomUUID();
  const hooks = {
    'hook.yaml': pod('images.test/hook:1', 'helm.sh/hook: pre-delete'),
    'upgrade.yaml': `{{ if .Release.IsUpgrade }}${pod('images.test/migrate:1')}{{ end }}`,
  };
  const index = await fleet.addIndexRepository({});
  const [named] = await Promise.all([
    registry.push(path, app('named', '1.2.0+b.1')),
    registry.push(path, app('named', '2.0.0')),
    registry.push(path, app('entry', 'v1.2.3')),
    registry.push(path, { ...app('referred'), files: { 'prod.yaml': 'tag: prod' } }),
    index.push({ name: 'inline', templates: hooks }),
    index.push(app('proxied')),
  ]);
  const entry = { repositoryURL: registry.url(path), repositoryName: 'r', chartName: 'entry', chartVersion: '1.2.3' };
  const release = { releaseName: 'e', releaseNamespace: 'e', valuesFrom: [{ kind: 'ConfigMap', name: 'tags' }] };
  const objects = [
    ociRepository('hmc-templates', registry.url(path)),
    object('HelmRepository', 'index', { url: index.url }),
    object('ServiceTemplate', 'named', { helm: { chartName: 'named', chartVersion: '1.x' } }),
    object('ServiceTemplate', 'inline', { helm: { chartSpec: chartSpec('inline', '*', 'index') } }),
    object('ServiceTemplate', 'referred', { helm: { chartRef: { kind: 'HelmChart', name: 'mine' } } }),
    object('HelmChart', 'mine', {
      ...chartSpec('referred', '1.0.0', 'hmc-templates'),
      suspend: true,
      valuesFiles: ['prod.yaml'],
    }),
    object('MultiClusterService', 'all', { services: [{ template: 'named', values: 'tag: declared' }] }),
    proxy('proxied', index.url, { valuesTemplate: 'tag: {{ .Cluster.metadata.name }}' }),
    { apiVersion: 'lib.projectsveltos.io/v1beta1', kind: 'SveltosCluster', metadata: { name: 'edge' } },
    object('ClusterProfile', 'p', {
      helmCharts: [{ ...entry, ...release, registryCredentialsConfig: { plainHTTP: true } }],
    }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'tags' }, data: { values: 'tag: sourced' } },
  ];
  const [first, second] = await Promise.all([create(objects), create(objects.toReversed())]);
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining('Resolved named "1.x" to 1.2.0+b.1') });
  expect(first.stderr).not.toContain('warning');
  expect(readFileSync(second.path).equals(readFileSync(first.path))).toBe(true);
  expect(index.requests.filter((request) => request.includes('index.yaml')).length).toBeLessThanOrEqual(4);

  const { charts } = await listed(first.path);
  expect(charts.map(({ name, tag }) => `${name}:${tag}`).join(' ')).toBe(
    'entry:v1.2.3 inline:1.0.0 named:1.2.0_b.1 proxied:1.0.0 referred:1.0.0',
  );
  expect(charts[2]).toMatchObject({ digest: named.digest, origins: [registry.url(path)] });
  const images = ['entry:sourced', 'hook:1', 'migrate:1', 'named:declared', 'proxied:edge', 'referred:prod'];
  expect((await beachhead(['bundle', 'list', first.path, '--images'])).stdout).toBe(
    images.map((one) => `images.test/${one}\n`).join(''),
  );
});

test.concurrent('says which values it could not apply, and keeps values out of the bundle', async () => {
  const index = await fleet.addIndexRepository({});
  for (const name of ['broken', 'labelled', 'sourced', 'templated']) await index.push(app(name));
  const entry = { repositoryURL: index.url, repositoryName: 'r', chartVersion: '1.0.0', releaseNamespace: 'e' };
  const helmCharts = [
    { chartName: 'r/labelled', releaseName: 'a', values: 'tag: {{ .Cluster.metadata.labels.tag }}' },
    {
      chartName: 'r/sourced',
      releaseName: 'b',
      values: 'tag: inline',
      valuesFrom: [{ kind: 'Secret', name: 'absent' }],
    },
  ].map((own) => ({ ...entry, ...own }));
  const { code, stderr, path } = await create([
    object('ClusterProfile', 'p', { helmCharts }),
    proxy('broken', index.url, { valuesTemplate: '{tag: null, password: hunter2}' }),
    proxy('templated', index.url, { valuesTemplate: 'tag: set\nname: {{ .Cluster.metadata.name }}' }),
  ]);
  expect({ code, stderr }).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/broken 1.0.0 may be missing: .*no tag/),
  });
  expect((await listed(path)).charts).toMatchObject([
    { images: ['images.test/broken:default'], caveats: [expect.stringContaining('were not applied')] },
    { images: ['images.test/labelled:default'], caveats: [expect.stringMatching(/the values of .* could not be/)] },
    { images: ['images.test/sourced:inline'], caveats: [expect.stringMatching(/the valuesFrom of .* could not be/)] },
    { images: ['images.test/templated:set'], caveats: [expect.stringContaining('stand-in cluster')] },
  ]);
  expect(readFileSync(path, 'latin1') + stderr).not.toContain('hunter2');
});

test.concurrent('logs in with a Secret of the files, else as helm and docker would', async () => {
  const path = randomUUID();
  const [bySecret, byDocker, byHelm, closed] = await Promise.all([
    fleet.addRegistryFront({ tls: true, auth: login }),
    fleet.addRegistryFront({ tls: true, auth: { ...login, bearer: true } }),
    fleet.addIndexRepository({ tls: true, auth: login }),
    fleet.addIndexRepository({ auth: login }),
  ]);
  await Promise.all([
    registry.push(path, { name: 'a' }),
    registry.push(path, { name: 'b' }),
    byHelm.push({ name: 'c' }),
  ]);
  const auths = { [byDocker.host]: { ...login, password: 'for the rest' }, [`${byDocker.host}/${path}/b`]: login };
  file(JSON.stringify({ auths }), 'docker/config.json');
  file(
    JSON.stringify({ repositories: [{ url: byHelm.url, ...login, caFile: file(byHelm.caCert) }] }),
    'config/repositories.yaml',
  );
  const secrets = { secretRef: { name: 's' }, certSecretRef: { name: 's' } };
  const objects = [
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 's' }, stringData: { ...login, 'ca.crt': bySecret.caCert } },
    object('HelmRepository', 'r', { type: 'oci', url: `oci://${bySecret.host}/${path}`, ...secrets }),
    object('HelmChart', 'a', chartSpec('a', '*', 'r')),
    proxy('b', `oci://${byDocker.host}/${path}`, {
      credentials: { secret: { name: 'not-in-git' }, key: 'config.json' },
    }),
    proxy('c', byHelm.url),
  ];
  const [made, refused] = await Promise.all([
    create(objects, '--ca-file', file(byDocker.caCert)),
    create([proxy('d', closed.url)]),
  ]);
  expect(made).toMatchObject({ code: 0, stdout: expect.stringContaining('3 charts') });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('Log in with "helm repo add') });
});

test.concurrent('writes nothing if a chart is out of reach or has two contents, and names each', async () => {
  const [one, other] = [randomUUID(), randomUUID()];
  await Promise.all([registry.push(one, { name: 'web' }), registry.push(other, { name: 'web', values: { a: 1 } })]);
  const sound = [ociRepository('one', registry.url(one)), object('HelmChart', 'web', chartSpec('web', '*', 'one'))];
  const fromGit = [
    object('ServiceTemplate', 'git', { helm: { chartSpec: chartSpec('./web', '*', 'repo', 'GitRepository') } }),
    object('MultiClusterService', 'git', { services: [{ template: 'git' }] }),
  ];
  const [lacking, colliding, skipping] = await Promise.all([
    create([
      ...sound,
      ...fromGit,
      object('HelmChart', 'late', chartSpec('web', '9.x', 'one')),
      object('ServiceTemplate', 'lost', { helm: { chartName: 'web' } }),
      object('MultiClusterService', 'all', { services: [{ template: 'absent' }] }),
    ]),
    create([
      ...sound,
      ociRepository('other', registry.url(other)),
      object('HelmChart', 'twin', chartSpec('web', '*', 'other')),
    ]),
    create([...sound, ...fromGit], '--skip-unpackaged'),
  ]);
  expect(lacking.stderr.split('\n').filter((line) => line.startsWith('  '))).toEqual([
    expect.stringMatching(/HelmChart beachhead-system\/late: .*has no version that matches "9.x" \(it has 1.0.0\)/),
    expect.stringMatching(
      /ServiceTemplate beachhead-system\/git: .*GitRepository beachhead-system\/repo is not in the files.*--skip-unpackaged/,
    ),
    expect.stringContaining('HelmRepository beachhead-system/hmc-templates is not in the files'),
    expect.stringContaining('ServiceTemplate beachhead-system/absent does not exist'),
  ]);
  expect(colliding.stderr).toMatch(new RegExp(`web 1.0.0 has different bytes(?=.*${one})(?=.*${other})`));
  expect([lacking, colliding].map(({ code, path }) => [code, existsSync(path)])).toEqual([
    [1, false],
    [1, false],
  ]);
  expect(skipping).toMatchObject({ code: 0, stderr: expect.stringContaining('is left out') });
});

test.concurrent('trusts the CAs of --ca-file for Git and buckets', async () => {
  const files = { 'pod.yaml': pod('images.test/plain:1') };
  const [git, bucket] = await Promise.all([fleet.addGitServer({ tls: true }), startBucketServer(files, { tls: true })]);
  const repository = await git.create('code');
  await repository.commit(files);
  const objects = Object.entries({
    git: { url: repository.url, interval: '1h' },
    bucket: { endpoint: bucket.host, bucketName: 'charts', interval: '1h' },
  }).map(([name, spec]) => object('ServiceTemplate', name, { resources: { remoteSourceSpec: { [name]: spec } } }));
  const [made, refused] = await Promise.all([
    create(objects, '--ca-file', file(`${git.caCert}\n${bucket.caCert}`)),
    create(objects),
  ]).finally(() => bucket.close());
  expect(made).toMatchObject({ code: 0, stdout: expect.stringContaining('0 charts and 2 sources') });
  expect(refused.stderr.match(/^ {2}\S.*/gm)).toEqual([
    expect.stringMatching(/GitRepository beachhead-system\/git: .*certificate.*--skip-unpackaged/),
    expect.stringMatching(/Bucket beachhead-system\/bucket: .*certificate.*--skip-unpackaged/),
  ]);
});

async function bundleOf(...names: string[]) {
  const [path, charts] = [file(), await Promise.all(names.map((name) => packChart({ name, version: '1.0.0+b' })))];
  await writeBundle(
    path,
    charts.map(({ metadata, archive }) => ({ ...metadata, archive })),
  );
  return { path, charts };
}

test.concurrent('pushes only what a registry lacks, and moves a tag only when forced', async () => {
  const [{ path, charts }, folder] = [await bundleOf('a', 'b', 'c'), randomUUID()];
  const front = await fleet.addRegistryFront({ tls: true, auth: { ...login, bearer: true } });
  const flags = ['--ca-file', file(front.caCert), '--username', login.username, '--password-stdin'];
  const push = (...more) =>
    beachhead(['bundle', 'push', path, `oci://${front.host}/${folder}`, ...flags, ...more], {
      input: `${login.password}\n`,
    });
  const writes = () => front.requests.splice(0).filter((request) => /^(PUT|POST) /.test(request));
  await registry.push(folder, { name: 'b', version: '1.0.0+b', values: { other: true } });
  await registry.push(folder, { name: 'c', version: '1.0.0+b' });

  expect(await push()).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${folder}/b:1.0.0_b holds the archive`),
  });
  expect(writes()).toEqual([]);
  expect(await push('--force')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Pushed 2 charts .*had 1 already/),
  });
  expect(writes().filter((request) => request.includes(`${folder}/c/`))).toEqual([]);
  expect(await push()).toMatchObject({ code: 0, stdout: expect.stringContaining('had 3 already') });
  expect(writes()).toEqual([]);

  const [repository, { signal }] = [
    openRepository({ url: registry.url(folder), plainHttp: true }),
    new AbortController(),
  ];
  for (const { metadata, archive } of charts) {
    expect(await repository.pull(await repository.resolve(metadata.name, '*', signal), signal)).toEqual(archive);
  }
});

test.concurrent('refuses to verify or push a damaged bundle, naming the blob', async () => {
  const [{ path, charts }, front] = await Promise.all([bundleOf('web'), fleet.addRegistryFront({})]);
  const [{ archive, digest }, bytes] = [charts[0], readFileSync(path)];
  bytes[bytes.indexOf(archive) + 20] ^= 1;
  const [damaged, url] = [file(bytes), `oci://${front.host}/${randomUUID()}`];
  const [sound, ...refused] = await Promise.all([
    beachhead(['bundle', 'verify', path]),
    beachhead(['bundle', 'verify', damaged]),
    beachhead(['bundle', 'push', damaged, url, '--plain-http']),
  ]);
  expect(sound).toMatchObject({ code: 0, stdout: expect.stringContaining('is sound: 1 chart') });
  const refusal = {
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`blob ${digest}, the archive of web 1.0.0+b, is damaged`),
  };
  expect(refused).toEqual([refusal, refusal]);
  expect(front.requests).toEqual([]);
  expect((await beachhead(['bundle', 'push', path, url])).stderr).toContain('Allow that with --plain-http');
});
