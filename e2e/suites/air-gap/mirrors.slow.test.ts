import { openArtifactRepository, referrersTagOf } from '@beachhead/charts';
import { Bucket, ConfigMap, GitRepository, HelmChart, HelmRepository, OCIRepository, stateOf } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { addReplica } from '../../fixtures/chart-registry.ts';
import { tarballOf } from '../../fixtures/manifest-tenant.ts';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { beachhead, packChart, ROOT, useFleet } from '../../harness/index.ts';
import { startBucketServer } from '../../harness/servers/bucket-server.ts';
import { cosignKey, cosignSign, cosignVerify } from '../../harness/signing/cosign.ts';
import { gpgKey, signedChart } from '../../harness/signing/provenance.ts';
import { standInSigstore } from '../../harness/signing/sigstore.ts';

const fleet = useFleet();
const { hub, registry } = fleet;
const scratch = mkdtempSync(join(tmpdir(), 'beachhead-air-gap-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const SITES = ['a registry that it was pushed to', 'chart-registry'] as const;
const LOGIN = { username: 'robot', password: 'open sesame' };
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const FLUX = 'source.toolkit.fluxcd.io/v1';
const HMC = 'hmc.mirantis.com/v1alpha1';
const K0RDENT = 'k0rdent.mirantis.com/v1beta1';
const published = randomUUID();
const bundle = join(scratch, 'site.tar');
const sites = {};
let origins, trust, otherTrust, key, otherKey, code, commit, created;

const object = (apiVersion, kind, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const source = (kind, name, spec) => object(FLUX, kind, name, { interval: '1h', ...spec });
const secret = (name, fields) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, ...fields });
const configMap = (name, namespace, more = {}) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace }, data: { name, ...more } });
const named = (name) => ({ name });

async function trustIn(cosign, gpg) {
  const base64 = (content) => Buffer.from(content).toString('base64');
  return secret('trust', { data: { 'cosign.pub': base64(cosign.publicKey), 'keyring.gpg': base64(gpg.keyring) } });
}

/** The same outside and inside, but for the addresses in the profile's entries. */
function declarations({ namespace }: ProfileTenant, site?: string): object[] {
  const charts = `oci://${origins.registry.host}/${published}`;
  const verify = { provider: 'cosign', secretRef: named('trust') };
  const chart = (name, kind, from, more = {}) => ({
    helm: { chartSpec: { chart: name, interval: '1h', sourceRef: { kind, name: from }, ...more } },
  });
  const templates = {
    'flux-two': chart('two', 'HelmRepository', 'signed', { verify }),
    'flux-three': chart('three', 'HelmRepository', 'signed', { verify, version: '1.x' }),
    indexed: chart('proven', 'HelmRepository', 'index'),
    'git-chart': chart('./charts/web', 'GitRepository', 'code'),
    'git-objects': { resources: { path: namespace, remoteSourceSpec: { git: gitSpec() } } },
    'bucket-objects': { kustomize: { path: namespace, localSourceRef: { kind: 'Bucket', name: 'files' } } },
  };
  const k0rdentTemplates = {
    'k0rdent-signed': chart('two', 'HelmRepository', 'signed', { verify }),
    'k0rdent-git': { helm: { chartSource: { path: 'charts/bare', remoteSourceSpec: { git: gitSpec() } } } },
  };
  const entry = (releaseName, repositoryURL, chartName?, check?) => ({
    releaseName,
    releaseNamespace: namespace,
    repositoryURL,
    ...(chartName && { chartName, chartVersion: '1.0.0', registryCredentialsConfig: { plainHTTP: true }, ...check }),
  });
  const signatureVerification = { provider: 'PublicKey', secretRef: named('trust') };
  const provenanceVerification = { keyringSecretRef: named('trust') };
  const profile = (name, spec) =>
    object('config.projectsveltos.io/v1beta1', 'Profile', name, {
      clusterSelector: { matchLabels: { tenant: namespace } },
      ...spec,
    });
  const objects = [
    source('HelmRepository', 'signed', { type: 'oci', url: charts, insecure: true }),
    source('HelmRepository', 'index', { url: origins.index.url }),
    source('GitRepository', 'code', gitSpec()),
    source('Bucket', 'files', { endpoint: origins.bucket.host, bucketName: 'charts', insecure: true }),
    source('OCIRepository', 'chart', {
      url: `${charts}/three`,
      ref: { semver: '1.x' },
      layerSelector: { mediaType: CHART_LAYER, operation: 'copy' },
      insecure: true,
      verify,
    }),
    source('OCIRepository', 'objects', {
      url: `${charts}/objects`,
      ref: { digest: origins.digest },
      insecure: true,
      verify,
    }),
    ...Object.entries(templates).map(([name, spec]) => object(HMC, 'ServiceTemplate', name, spec)),
    object(HMC, 'ManagedCluster', 'dev', {
      services: Object.keys(templates).map((template) => ({ template, namespace })),
    }),
    ...Object.entries(k0rdentTemplates).map(([name, spec]) => object(K0RDENT, 'ServiceTemplate', name, spec)),
    object(K0RDENT, 'ClusterDeployment', 'dev', {
      template: 'adopted-cluster',
      serviceSpec: { services: Object.keys(k0rdentTemplates).map((name) => ({ name, template: name, namespace })) },
    }),
    profile('cosign', {
      helmCharts: ['two', 'three'].map((name) =>
        entry(`entry-${name}`, site ?? charts, name, { signatureVerification }),
      ),
    }),
    profile('gpg', { helmCharts: [entry('proven', site ?? origins.index.url, 'proven', { provenanceVerification })] }),
    profile('sources', {
      helmCharts: [entry('oci-chart', `ocirepository://${namespace}/chart`)],
      policyRefs: [{ kind: 'OCIRepository', name: 'objects', namespace, path: namespace }],
    }),
  ];
  return objects.map((one) => ({ ...one, metadata: { ...one.metadata, namespace } }));
}

function gitSpec() {
  return { url: code.url, interval: '1h', secretRef: named('login') };
}

async function create(path: string, objects: object[], ...flags: string[]) {
  const input = objects.map((one) => JSON.stringify(one)).join('\n---\n');
  const programs = ['--helm', await locateProgram('helm'), '--kustomize', await locateProgram('kustomize')];
  return beachhead(['bundle', 'create', '-f', '-', '-o', path, ...programs, ...flags], { input });
}

const push = (path: string, folder: string, ...flags: string[]) =>
  beachhead(['bundle', 'push', path, registry.url(folder), '--plain-http', ...flags]);

/** The manual's mirror. */
function mirrorAt(url: string): object {
  const blocks = [...readFileSync(`${ROOT}docs/reference/bundles.md`, 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
  const [mirror] = parseAllDocuments(blocks.find(([, text]) => text.includes('mirror-for'))[1]).map((one) =>
    one.toJS(),
  );
  return {
    ...mirror,
    metadata: { name: mirror.metadata.name, annotations: mirror.metadata.annotations },
    spec: { type: 'oci', url, insecure: true },
  };
}

async function publish(namespaces: string[]): Promise<void> {
  const [gpg, otherGpg] = await Promise.all([gpgKey(), gpgKey()]);
  [key, otherKey] = await Promise.all([cosignKey(), cosignKey()]);
  [trust, otherTrust] = await Promise.all([trustIn(key, gpg), trustIn(otherKey, otherGpg)]);
  const inEach = (file: string, text: (namespace: string) => string) =>
    Object.fromEntries(namespaces.map((namespace) => [`${namespace}/${file}`, text(namespace)]));
  origins = {
    registry: await fleet.addRegistryFront({}),
    index: await fleet.addIndexRepository(),
    git: await fleet.addGitServer({ auth: LOGIN }),
    bucket: await startBucketServer({
      ...inEach('kustomization.yaml', () => 'resources: [one.yaml]'),
      ...inEach('one.yaml', (namespace) => configMap('from-bucket', namespace, { image: 'images.test/bucket:1' })),
    }),
  };
  const bytes = await tarballOf(inEach('one.yaml', (namespace) => configMap('from-oci', namespace)));
  const [{ digest }] = await Promise.all([
    registry.pushArtifact(`${published}/objects`, 'latest', [{ mediaType: 'application/tar+gzip', bytes }]),
    ...['two', 'three'].map((name) => registry.push(published, { name })),
    origins.index.push({ name: 'part', templates: { 'configmap.yaml': configMap('part') } }),
    signedChart({ name: 'proven' }, gpg).then(origins.index.add),
  ]);
  origins.digest = digest;
  const at = `${registry.host}/${published}`;
  await Promise.all([
    cosignSign(2, `${at}/two:1.0.0`, key),
    cosignSign(3, `${at}/three:1.0.0`, key),
    cosignSign(2, `${at}/objects@${digest}`, key),
  ]);
  code = await origins.git.create('code');
  const dependencies = [{ name: 'part', version: '1.x', repository: origins.index.url }];
  commit = await code.commit({
    'charts/web/Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'web', version: '1.0.0', dependencies }),
    'charts/bare/Chart.yaml': '{apiVersion: v2, name: bare, version: 1.0.0}',
    'charts/bare/templates/one.yaml': configMap('k0rdent-git'),
    'charts/web/templates/one.yaml': podOf('images.test/web:1'),
    ...inEach('one.yaml', (namespace) => configMap('from-git', namespace)),
    ...inEach('pod.yaml', (namespace) => podOf('images.test/git:1', namespace)),
  });
}

function podOf(image: string, namespace?: string): string {
  const metadata = { name: image.replace(/\W/g, '-'), namespace };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'PodTemplate',
    metadata,
    template: { spec: { containers: [{ name: 'a', image }] } },
  });
}

beforeAll(async () => {
  const tenants = await Promise.all(SITES.map(() => ProfileTenant.create(fleet)));
  await publish(tenants.map(({ namespace }) => namespace));
  const logins = tenants.map((tenant) => ({
    ...secret('login', { stringData: LOGIN }),
    metadata: tenant.named('login'),
  }));
  created = await create(bundle, [...logins, ...tenants.flatMap((tenant) => declarations(tenant))]);
  for (const name of ['registry', 'index', 'git', 'bucket']) origins[name].close();
  if (created.code !== 0) throw new Error(created.stderr);

  const served = await addReplica(fleet, await hub.freshNamespace(), ['--plain-http']);
  await copyFile(bundle, join(served.directory, 'site.tar'));
  const [pushed] = await Promise.all([push(bundle, `${published}-site`), served.start()]);
  if (pushed.code !== 0) throw new Error(pushed.stderr);
  const urls = [registry.url(`${published}-site`), `oci://${served.host}/charts`];
  for (const [index, tenant] of tenants.entries()) {
    sites[SITES[index]] = { tenant, url: urls[index] };
    await hub.apply([trust, mirrorAt(urls[index]), ...declarations(tenant, urls[index])], tenant.namespace);
  }
}, 120_000);

const shows = (kind, name, ready) =>
  hub.waitFor(kind, name, (found) => expect(stateOf(kind, found)).toMatchObject({ fresh: true, ready }));

describe.each(SITES)('with the origins gone and the bundle in %s', (site) => {
  test.concurrent('signed charts and artifacts verify and deploy, until their keys are others', async () => {
    const { tenant } = sites[site];
    const installed = [
      'flux-two',
      'flux-three',
      'k0rdent-signed',
      'entry-two',
      'entry-three',
      'proven',
      'oci-chart',
      'from-oci',
    ];
    await Promise.all(installed.map((name) => tenant.workload.waitFor(ConfigMap, tenant.named(name))));
    await Promise.all(['cosign', 'gpg', 'sources'].map((name) => tenant.settled(name)));
    const charts = (await hub.client.list(HelmChart, { namespace: tenant.namespace })).filter(
      ({ spec }) => spec.verify,
    );
    const artifacts = await hub.client.list(OCIRepository, { namespace: tenant.namespace });
    const verified = ({ status }) => status.conditions.find(({ type }) => type === 'SourceVerified')?.status;
    expect([...charts, ...artifacts].map(verified)).toEqual(Array(5).fill('True'));

    await hub.apply(otherTrust, tenant.namespace);
    const refused = { status: 'False', reason: 'VerificationError' };
    await Promise.all([
      ...charts.map(({ metadata }) => shows(HelmChart, metadata, refused)),
      ...artifacts.map(({ metadata }) => shows(OCIRepository, metadata, refused)),
      ...['cosign', 'gpg'].map((name) => tenant.settled(name, 'VerificationFailed')),
    ]);
  });

  test.concurrent('the real cosign 3 finds its signature', async () => {
    const reference = `${sites[site].url}/three:1.0.0`;
    await cosignVerify(reference, key);
    await expect(cosignVerify(reference, otherKey)).rejects.toThrow('no matching');
  });

  test.concurrent('a Git chart with a dependency deploys, and so do Git and bucket manifests', async () => {
    const { tenant } = sites[site];
    const installed = ['part', 'indexed', 'k0rdent-git', 'from-git', 'from-bucket'];
    await Promise.all(installed.map((name) => tenant.workload.waitFor(ConfigMap, tenant.named(name))));
    const { status } = await shows(GitRepository, tenant.named('code'), { status: 'True' });
    expect(status.artifact.revision).toBe(`master@sha1:${commit}`);
    await shows(HelmRepository, tenant.named('index'), { status: 'True', message: expect.stringContaining('mirror') });
  });

  test.concurrent('a source that was not bundled says so', async () => {
    const lacking = [
      [GitRepository, { ...gitSpec(), ref: { branch: 'next' } }],
      [Bucket, { endpoint: origins.bucket.host, bucketName: 'other' }],
      [OCIRepository, { url: `oci://${origins.registry.host}/${published}/three`, ref: { tag: '2.0.0' } }],
    ];
    const namespace = await hub.freshNamespace();
    await hub.apply(
      [mirrorAt(sites[site].url), ...lacking.map(([{ kind }, spec]) => source(kind, 'late', spec))],
      namespace,
    );
    const ready = { reason: 'NotInMirror', message: expect.stringContaining('Create a bundle') };
    await Promise.all(lacking.map(([kind]) => shows(kind, { namespace, name: 'late' }, ready)));
  });
});

test.concurrent('lists signatures, sources and the images of what is in them, and holds no login', async () => {
  const listing = JSON.parse((await beachhead(['bundle', 'list', bundle, '-o', 'json'])).stdout);
  expect(listing).toMatchObject({
    format: 2,
    charts: [
      { name: 'part', signatures: 0, provenance: false },
      { name: 'proven', signatures: 0, provenance: true },
      { name: 'three', signatures: 1 },
      { name: 'two', signatures: 1 },
    ],
    sources: [
      { kind: 'Bucket' },
      { kind: 'GitRepository', revision: `master@sha1:${commit}`, images: ['images.test/web:1'] },
      { kind: 'OCIRepository', revision: origins.digest, signatures: 1 },
      { kind: 'OCIRepository', tag: '1.0.0', signatures: 1 },
    ],
    images: expect.arrayContaining(['images.test/git:1', 'images.test/web:1']),
  });
  expect(created.stdout).toMatch(/proven +1.0.0 .* provenance [^]*SOURCE[^]*4 charts and 4 sources/);
  expect(created.stderr).not.toContain('warning');
  expect(readFileSync(bundle, 'latin1')).not.toContain(LOGIN.password);
});

test.concurrent(
  'a push moves a tag to the signed manifest of its archive, and keeps what the site signed',
  async () => {
    const [folder, { signal }, siteKey] = [randomUUID(), new AbortController(), await cosignKey()];
    const [two, three] = ['two', 'three'].map((name) =>
      openArtifactRepository({ url: registry.url(`${folder}/${name}`), plainHttp: true }),
    );
    for (const name of ['two', 'three']) {
      const { archive } = await registry.push(`${folder}-unused`, { name });
      await registry.pushArtifact(`${folder}/${name}`, '1.0.0', [{ mediaType: CHART_LAYER, bytes: archive }]);
    }
    await cosignSign(2, `${registry.host}/${folder}/two:1.0.0`, siteKey);
    const refused = await push(bundle, folder);
    expect([refused.code, refused.stderr.match(/^ {2}\S.*/gm)]).toEqual([
      1,
      [`  ${folder}/two:1.0.0 holds the same archive in another manifest, with signatures of its own`],
    ]);
    expect((await push(bundle, folder, '--force')).stderr).toMatch(/Replaced \S+\/three:1.0.0/);

    const signatures = async (): Promise<number[]> => {
      const tag = `${referrersTagOf(await two.resolve('1.0.0', signal))}.sig`;
      const referrers = await three.referrers(await three.resolve('1.0.0', signal), signal);
      return [(await two.manifest(tag, signal)).layers.length, referrers.length];
    };
    expect(await signatures()).toEqual([1, 1]);
    await cosignSign(2, `${registry.host}/${folder}/two:1.0.0`, siteKey);
    await cosignSign(3, `${registry.host}/${folder}/three:1.0.0`, siteKey);
    expect((await push(bundle, folder)).stdout).toContain('it had 8 already');
    expect(await signatures()).toEqual([2, 2]);
  },
);

test.concurrent('a later bundle moves a branch, and only a source that is needed must be in reach', async () => {
  const [namespace, git] = [await hub.freshNamespace(), await fleet.addGitServer({ auth: LOGIN })];
  const repository = await git.create('code');
  const objects = [
    secret('login', { stringData: LOGIN }),
    source('GitRepository', 'code', { url: repository.url, secretRef: named('login') }),
    source('GitRepository', 'unused', { url: `${git.url}/absent` }),
    object(HMC, 'ServiceTemplate', 'all', { resources: { localSourceRef: { kind: 'GitRepository', name: 'code' } } }),
  ];
  await hub.apply([mirrorAt(registry.url(namespace)), objects[1]], namespace);
  const path = join(scratch, namespace);
  for (const name of ['first', 'second']) {
    const revision = `master@sha1:${await repository.commit({ 'one.yaml': configMap(name, namespace) })}`;
    expect(await create(path, objects)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('unused, so it is left out'),
    });
    expect((await push(path, namespace)).stdout).toContain('Pushed 0 charts and 1 source');
    const annotations = { 'reconcile.fluxcd.io/requestedAt': name };
    await hub.apply({ ...objects[1], metadata: { name: 'code', annotations } }, namespace);
    await hub.waitFor(
      GitRepository,
      { namespace, name: 'code' },
      ({ status }) => status?.artifact?.revision === revision,
    );
  }
  expect((await create(path, objects.slice(1))).stderr).toMatch(/without Secret default\/login, which the files lack/);
});

test.concurrent("lists the images of a template's chart that no service uses, and warns of a dependency", async () => {
  const [git, index] = await Promise.all([fleet.addGitServer(), fleet.addIndexRepository()]);
  const [repository] = await Promise.all([git.create('code'), index.push({ name: 'part' })]);
  const dependencies = [{ name: 'part', version: '1.x', repository: index.url }];
  await repository.commit({
    'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'idle', version: '1.0.0', dependencies }),
    'templates/one.yaml': podOf('images.test/idle:1'),
  });
  const chartSource = { path: '.', remoteSourceSpec: { git: { url: repository.url, interval: '1h' } } };
  const objects = [object(K0RDENT, 'ServiceTemplate', 'idle', { helm: { chartSource } })];
  const [path, skipped] = [join(scratch, randomUUID()), join(scratch, randomUUID())];
  expect(await create(path, objects)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('images.test/idle:1'),
    stderr: expect.stringContaining('has the dependency part, which profile-deployer pulls'),
  });
  git.requests.length = 0;
  expect((await create(skipped, objects, '--skip-unpackaged')).stderr).toContain('default/idle is left out');
  expect(git.requests).toEqual([]);
});

test.concurrent.each([2, 3])(
  'a keyless signature in the form of cosign %d passes with supplied roots',
  async (version) => {
    const [namespace, sigstore, origin] = await Promise.all([
      hub.freshNamespace(),
      standInSigstore(registry),
      fleet.addRegistryFront({}),
    ]);
    const [path, signer] = [
      join(scratch, namespace),
      { issuer: 'https://issuer.example', subject: 'https://git.example/ci' },
    ];
    await registry.push(`${namespace}-origin`, { name: 'web' });
    await sigstore.sign(version, `${namespace}-origin/web`, '1.0.0', signer);
    const verify = { provider: 'cosign', matchOIDCIdentity: [signer], trustedRootSecretRef: named('roots') };
    const url = `oci://${origin.host}/${namespace}-origin/web`;
    const declared = source('OCIRepository', 'web', { url, ref: { tag: '1.0.0' }, insecure: true, verify });
    await create(path, [declared]);
    origin.close();
    await push(path, namespace);
    const roots = secret('roots', { stringData: { 'trusted_root.json': sigstore.trustedRoot } });
    await hub.apply([roots, mirrorAt(registry.url(namespace)), declared], namespace);
    const { status } = await shows(OCIRepository, { namespace, name: 'web' }, { status: 'True' });
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'SourceVerified', status: 'True' }));
  },
);

test.concurrent('keeps the manifest that a path of chart-operator names by digest', async () => {
  const folder = randomUUID();
  const { archive } = await packChart({ name: 'web' });
  const { digest } = await registry.pushArtifact(`${folder}/web`, undefined, [
    { mediaType: CHART_LAYER, bytes: archive },
  ]);
  const chart = { path: `${registry.url(folder)}/web@${digest}`, plainHTTP: true };
  await create(join(scratch, folder), [object('app.siji.io/v1', 'HelmChart', 'web', { chart })]);
  await push(join(scratch, folder), `${folder}-site`);
  const inside = openArtifactRepository({ url: registry.url(`${folder}-site/web`), plainHttp: true });
  expect(await inside.resolve(digest, new AbortController().signal)).toBe(digest);
});

test.concurrent('writes nothing if a check would find no signature inside', async () => {
  const [folder, index] = [randomUUID(), await fleet.addIndexRepository()];
  await Promise.all([
    registry.push(folder, { name: 'bare' }),
    packChart({ name: 'bare' }).then((chart) => index.add({ ...chart, provenance: Buffer.from('<html>') })),
  ]);
  const verify = { provider: 'cosign', secretRef: named('trust') };
  const entry = {
    repositoryURL: index.url,
    chartName: 'bare',
    chartVersion: '1.0.0',
    releaseName: 'a',
    releaseNamespace: 'a',
  };
  const { code: exitCode, stderr } = await create(join(scratch, folder), [
    source('HelmRepository', 'r', { type: 'oci', url: registry.url(folder), insecure: true }),
    source('HelmChart', 'bare', { chart: 'bare', sourceRef: { kind: 'HelmRepository', name: 'r' }, verify }),
    source('OCIRepository', 'bare', {
      url: registry.url(`${folder}/bare`),
      ref: { tag: '1.0.0' },
      insecure: true,
      verify,
    }),
    object('config.projectsveltos.io/v1beta1', 'ClusterProfile', 'p', {
      helmCharts: [{ ...entry, provenanceVerification: { keyringSecretRef: named('trust') } }],
    }),
  ]);
  expect(stderr.match(/^ {2}\S.*/gm)).toEqual([
    expect.stringMatching(/HelmChart default\/bare: .* has no cosign signature/),
    expect.stringMatching(/release a\/a of ClusterProfile p: .* has no provenance file/),
    expect.stringMatching(/OCIRepository default\/bare: .* has no cosign signature/),
  ]);
  expect([exitCode, existsSync(join(scratch, folder))]).toEqual([1, false]);
});
