import { findCondition, OCIRepository } from '@beachhead/core';
import { readManifests } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { archiveOf, FILES_LAYER, ociTenant, tarballOf } from '../../fixtures/oci-tenant.ts';
import { eventually, ROOT, unpackTarball, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['source-fetcher'], args: { 'source-fetcher': ['--oci-max-size=200000'] } });
const { hub, registry } = fleet;

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';
const login = { username: 'reader', password: 'correct-horse-battery' };
const filesOf = async (source: OCIRepository): Promise<Record<string, string>> =>
  unpackTarball(await archiveOf(source));
const dockerConfig = (host: string, entry = login): Record<string, string> => ({
  '.dockerconfigjson': JSON.stringify({ auths: { [host]: entry } }),
});

test.concurrent('takes a digest before a range, a range before a tag, and latest by default', async () => {
  const team = await ociTenant(fleet);
  const digests: Record<string, string> = {};
  for (const tag of ['latest', 'stable', '1.2.0', 'v1.10.0', '1.11', '1.12.0-rc.1', '1.13.0-beta.1', '2.0.0']) {
    digests[tag] = await team.push(tag);
  }
  for (const [ref, tag] of [
    [undefined, 'latest'],
    [{ tag: 'stable' }, 'stable'],
    [{ tag: 'stable', semver: '1.x' }, 'v1.10.0'],
    [{ semver: '>=1.0.0-0', semverFilter: '-rc' }, '1.12.0-rc.1'],
  ] as const) {
    await team.apply({ ref });
    expect(await filesOf(await team.ready(`${tag}@${digests[tag]}`))).toEqual({ tag });
  }
  const digest = digests['1.2.0']!;
  await team.apply({ ref: { digest, semver: '2.x', tag: 'stable' } });
  const { status } = await team.ready(digest);
  expect(status?.artifact?.path).toBe(`ocirepository/${team.path}/${digest.slice('sha256:'.length)}.tar.gz`);

  await hub.client.delete(OCIRepository, team.name);
  await hub.waitUntilGone(OCIRepository, team.name);
  expect((await fetch(status!.artifact!.url)).status).toBe(404);
});

test.concurrent('extracts without links and ignored files, and pulls only when something has changed', async () => {
  const [team, front] = [await ociTenant(fleet), await fleet.addRegistryFront({})];
  const url = `oci://${front.host}/${team.path}`;
  const files = { 'a.yaml': 'a', 'b.md': 'b', 'run.sh': '', link: '->a.yaml', 'x/.sourceignore': 'c*', 'x/c.yaml': '' };
  const annotations = { 'org.opencontainers.image.revision': 'main@sha1:abc' };
  const revision = `latest@${await team.push('latest', files, annotations)}`;
  await team.apply({ url });
  const first = await team.ready(revision);
  expect(Object.keys(await filesOf(first))).toEqual(['a.yaml', 'b.md', 'run.sh', 'x/.sourceignore']);
  expect(execFileSync('tar', ['-tvzf', '-'], { input: await archiveOf(first) }).toString()).toMatch(/-rwx.*run\.sh/);
  expect(first.status?.artifact?.metadata).toEqual(annotations);

  front.requests.length = 0;
  await team.apply({ url });
  expect((await team.ready(revision)).status?.artifact).toEqual(first.status?.artifact);
  expect(front.requests).toEqual([`HEAD /v2/${team.path}/manifests/latest`]);

  await team.apply({ url, ignore: '*.md\n*.sh\n!x/c.yaml' });
  const second = await team.ready(revision);
  expect(Object.keys(await filesOf(second))).toEqual(['a.yaml', 'x/.sourceignore', 'x/c.yaml']);
  expect(second.status?.observedIgnore).toBe('*.md\n*.sh\n!x/c.yaml');

  const moved = `latest@${await team.push('latest', { 'd.yaml': 'd', 'logo.png': '' })}`;
  await team.apply({ url });
  const third = await team.ready(moved);
  expect(await filesOf(third)).toEqual({ 'd.yaml': 'd' });
  expect([third.status?.artifact?.metadata, third.status?.observedIgnore]).toEqual([undefined, undefined]);
});

test.concurrent("copies a chart's layer byte for byte, and reads _ in its tag as +", async () => {
  const team = await ociTenant(fleet);
  const chart = await registry.push(team.name.namespace, { name: 'app', version: '1.1.0+7' });
  const layerSelector = { mediaType: CHART_LAYER, operation: 'copy' };
  await team.apply({ ref: { semver: '1.x' } });
  await team.fails('OCIArtifactPullFailed', 'has no version that matches "1.x"');

  await team.apply({ ref: { semver: '1.x' }, layerSelector });
  const { status } = await hub.waitFor(OCIRepository, team.name, (source) => {
    expect(source.status?.artifact).toMatchObject({
      digest: chart.digest,
      revision: expect.stringMatching(/^1.1.0_7@/),
    });
  });
  expect(status?.observedLayerSelector).toEqual(layerSelector);

  await team.apply({ ref: { tag: '1.1.0_7' }, layerSelector: { mediaType: CHART_LAYER } });
  const extracted = await team.ready(status!.artifact!.revision);
  expect(extracted.status?.artifact?.digest).not.toBe(chart.digest);
  expect(extracted.status?.observedLayerSelector).toEqual({ mediaType: CHART_LAYER });
  expect(await filesOf(extracted)).toHaveProperty(['app/Chart.yaml']);
});

test.concurrent('keeps its archive while the new artifact cannot be stored, and says why', async () => {
  const team = await ociTenant(fleet);
  const revision = `latest@${await team.push('latest')}`;
  await team.apply();
  await team.ready(revision);
  const text = { mediaType: 'text/plain', bytes: Buffer.from('notes') };
  const files = { mediaType: FILES_LAYER, bytes: await tarballOf({ a: 'a' }) };
  const mixed = await registry.pushArtifact(team.path, 'mixed', [text, files]);
  await registry.pushIndex(team.path, 'index', [mixed]);
  await team.push('large', { a: 'a'.repeat(300_000) });

  const LAYER = 'OCIArtifactLayerOperationFailed';
  for (const [tag, mediaType, reason, message] of [
    ['absent', undefined, 'OCIArtifactPullFailed', 'has no tag absent. Push it'],
    ['mixed', undefined, LAYER, 'its layer of type text/plain is not a complete gzipped tar'],
    ['mixed', 'text/html', LAYER, `no layer of type text/html, only text/plain, ${FILES_LAYER}`],
    ['index', undefined, LAYER, 'is an index of other manifests'],
    ['large', undefined, 'OCIArtifactPullFailed', '--oci-max-size'],
  ] as const) {
    await team.apply({ ref: { tag }, layerSelector: mediaType && { mediaType } });
    const failed = await team.fails(reason, message);
    expect(await filesOf(failed)).toEqual({ tag: 'latest' });
    expect(findCondition(failed.status?.conditions, 'ArtifactOutdated') !== undefined).toBe(tag !== 'absent');
  }
  await team.apply({ ref: { tag: 'mixed' }, layerSelector: { mediaType: FILES_LAYER } });
  expect(await filesOf(await team.ready(`mixed@${mixed.digest}`))).toEqual({ a: 'a' });
});

test.concurrent('stalls on a spec that no registry could answer', async () => {
  const team = await ociTenant(fleet);
  for (const [spec, reason, message] of [
    [{ url: `${registry.url(team.path)}:1.0.0` }, 'URLInvalid', 'with any tag or digest in spec.ref'],
    [{ ref: { semver: 'newest' } }, 'InvalidReference', 'spec.ref.semver of OCIRepository'],
    [{ provider: 'aws' }, 'InvalidProviderConfiguration', 'Add aws to its --cloud-providers'],
  ] as const) {
    await team.apply(spec);
    expect(findCondition((await team.fails(reason, message)).status?.conditions, 'Stalled')).toBeDefined();
  }
});

test.concurrent("logs in with a Secret or a ServiceAccount's pull Secrets, and trusts a private CA", async () => {
  const team = await ociTenant(fleet);
  const front = await fleet.addRegistryFront({ tls: true, auth: { ...login, bearer: true } });
  const revision = `latest@${await team.push('latest')}`;
  const secure = { url: `oci://${front.host}/${team.path}`, insecure: false };
  await team.apply(secure);
  await team.fails('OCIArtifactPullFailed', 'name it in spec.certSecretRef');

  await team.secret('ca', { 'ca.crt': front.caCert });
  const trusted = { ...secure, certSecretRef: { name: 'ca' } };
  await team.apply(trusted);
  await team.fails('AuthenticationFailed', 'name it in spec.secretRef');

  await team.secret('login', dockerConfig('other.example'));
  await team.apply({ ...trusted, secretRef: { name: 'login' }, provider: 'aws' });
  await team.fails('AuthenticationFailed', `has no login for ${front.host}`);
  await team.secret('login', dockerConfig(front.host, { ...login, password: 'wrong-password' }));
  expect(JSON.stringify(await team.fails('AuthenticationFailed', 'refused the credentials'))).not.toContain(
    'wrong-pass',
  );
  await team.secret('login', dockerConfig(front.host));
  await team.ready(revision);

  await team.apply({ ...trusted, serviceAccountName: 'puller' });
  await team.fails('AuthenticationFailed', 'the spec.serviceAccountName of OCIRepository');
  await team.secret('other', dockerConfig('other.example'));
  const imagePullSecrets = [{ name: 'other' }, { name: 'login' }];
  const metadata = { ...team.name, name: 'puller' };
  await hub.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata, imagePullSecrets });
  await team.ready(revision);
});

test.concurrent('goes through the proxy that it names, and gives up at its timeout', async () => {
  const [team, line] = [await ociTenant(fleet), await fleet.addProxy(registry)];
  const proxy = await fleet.addForwardProxy({ scheme: 'socks5', login: 'user:secret' });
  const revision = `latest@${await team.push('latest')}`;
  await team.secret('proxy', { address: `socks5://${proxy.host}`, username: 'user', password: 'secret' });
  await team.apply({ proxySecretRef: { name: 'proxy' } });
  await team.ready(revision);
  expect(proxy.asked).toContain(`SOCKS ${registry.host}`);

  line.hang();
  await team.apply({ url: `oci://${line.host}/${team.path}`, timeout: '200ms' });
  await team.fails(
    'OCIArtifactPullFailed',
    'timed out after 0.2s. Check that the registry is up, or raise spec.timeout',
  );
});

test.concurrent('starts on a hub without the CRD, and uses it once it appears', async () => {
  const crds = await readManifests(`${ROOT}crds`);
  const isLate = ({ metadata }: (typeof crds)[number]): boolean => metadata.name.startsWith('ocirepositories.');
  const early = await fleet.addCluster('early', { crds: crds.filter((crd) => !isLate(crd)), kubelet: false });
  await (await fleet.addApp('source-fetcher', { hub: early })).start();
  await early.apply(crds.filter(isLate));

  const team = await ociTenant({ hub: early, registry });
  const revision = `latest@${await team.push('latest')}`;
  await eventually(() => team.apply());
  expect(await filesOf(await team.ready(revision))).toEqual({ tag: 'latest' });
});
