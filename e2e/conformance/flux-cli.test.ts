import { Bucket, GitRepository, HelmChart, HelmRepository, OCIRepository, Secret } from '@beachhead/core';
import { LocalFleet, locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { corpus, upstreamCrds } from '../fixtures/upstream.ts';
import { evidence } from '../harness/evidence.ts';
import { eventually, packChart, unpackTarball, useFleet } from '../harness/index.ts';
import { startDockerRegistry } from '../harness/servers/docker-registry.ts';
import { PUBLIC_BUCKET, startSeaweedFs } from '../harness/servers/seaweedfs.ts';
import { cosignKey, cosignSign } from '../harness/signing/cosign.ts';

const fleet = useFleet({ apps: ['source-fetcher'] });
const local = await LocalFleet.create();
afterAll(() => local.close());

const hubs = { "Beachhead's": fleet.hub };
let fluxPath, registry, s3;

beforeAll(async () => {
  [fluxPath, registry, s3] = await Promise.all([
    locateProgram('flux', (message) => process.stderr.write(`${message}\n`)),
    startDockerRegistry(local, { secure: false }),
    startSeaweedFs(local),
    corpus && startUpstreamHub(),
  ]);
}, 900_000);

async function startUpstreamHub() {
  const crds = (await upstreamCrds()).filter(({ spec }) => spec.group === 'source.toolkit.fluxcd.io');
  const hub = (hubs["upstream's"] = await fleet.addCluster('upstream', { crds, kubelet: false }));
  await (await fleet.addApp('source-fetcher', { hub })).start();
}

const login = { username: 'reader', password: 'correct-horse-battery' };
const loginFlags = ['--username', login.username, '--password', login.password];
const chartFolder = (version) => ({
  'charts/web/Chart.yaml': `apiVersion: v2\nname: web\nversion: ${version}\n`,
  'charts/web/values.yaml': 'replicas: 1\n',
});
const bucketFlags = (bucket) => ['--bucket-name', bucket, '--endpoint', s3.endpoint, '--insecure'];

/** Each starts a server, and gives the flags that reach it and a way to publish a version of the chart "web". */
const sources = [
  {
    title: 'an index with a password and a private CA',
    noun: 'helm',
    kind: HelmRepository,
    chart: 'web',
    async serve() {
      const server = await fleet.addIndexRepository({ tls: true, auth: login });
      return {
        flags: ['--url', server.url, ...loginFlags, '--ca-file', await file('ca.crt', server.caCert)],
        publish: (version) => server.push({ name: 'web', version }),
      };
    },
  },
  {
    title: 'a Git server with a password and a private CA',
    noun: 'git',
    kind: GitRepository,
    chart: 'charts/web',
    async serve() {
      const server = await fleet.addGitServer({ tls: true, auth: login });
      const { url, commit } = await server.create('charts');
      return {
        flags: ['--url', url, '--branch', 'master', ...loginFlags, '--ca-file', await file('ca.crt', server.caCert)],
        publish: (version) => commit(chartFolder(version)),
      };
    },
  },
  {
    title: 'SeaweedFS with an access key',
    noun: 'bucket',
    kind: Bucket,
    chart: 'charts/web',
    serve: (namespace) => ({
      flags: [...bucketFlags(namespace), '--access-key', s3.accessKey, '--secret-key', s3.secretKey],
      publish: (version) => s3.put(namespace, chartFolder(version)),
    }),
  },
];

describe.each(corpus ? ["Beachhead's", "upstream's"] : ["Beachhead's"])('flux, under %s CRDs,', (whose) => {
  async function newUser() {
    const hub = hubs[whose];
    const namespace = await hub.freshNamespace();
    const where = ['--kubeconfig', hub.kubeconfigPath, '--namespace', namespace, '--timeout', '30s'];
    const env = { HOME: local.directory };
    const flux = async (...args) => {
      const { stdout, stderr } = await promisify(execFile)(fluxPath, [...args, ...where], { env }).catch(
        async (error) => {
          // flux says no more than that it waited in vain.
          throw error.stderr?.includes('deadline exceeded')
            ? new Error(`${error.message}\n${await evidence.report()}`)
            : error;
        },
      );
      return stdout + stderr;
    };
    /** The revision, suspended, ready and message columns. */
    const row = async (noun, name) =>
      (await flux('get', 'sources', noun, name, '--no-header'))
        .split('\t')
        .slice(1)
        .map((cell) => cell.trim());
    return { hub, namespace, flux, row, read: (kind, name) => hub.client.get(kind, { namespace, name }) };
  }

  test.concurrent.each(sources)('manages $title, and a chart from it', async ({ noun, kind, chart, serve }) => {
    const { hub, namespace, flux, row, read } = await newUser();
    const { flags, publish } = await serve(namespace);
    await publish('1.0.0');

    const created = await flux('create', 'source', noun, 'origin', ...flags, '--interval', '1h');
    const first = (await read(kind, 'origin')).status.artifact;
    expect(created).toContain(`fetched revision: ${first.revision}`);
    await download(first);
    await flux(
      'create',
      'source',
      'chart',
      'web',
      '--source',
      `${kind.kind}/origin`,
      '--chart',
      chart,
      '--interval',
      '1h',
    );
    expect((await row('chart', 'web')).slice(0, 3)).toEqual(['1.0.0', 'False', 'True']);

    await publish('1.1.0');
    const reconciled = await flux('reconcile', 'source', noun, 'origin');
    const second = (await read(kind, 'origin')).status.artifact;
    expect(second.revision).not.toBe(first.revision);
    expect(reconciled).toContain(`fetched revision ${second.revision}`);
    expect(await flux('reconcile', 'source', 'chart', 'web')).toContain('fetched revision 1.1.0');

    await flux('suspend', 'source', noun, 'origin');
    await flux('suspend', 'source', 'chart', 'web');
    await publish('1.2.0');
    expect(await row(noun, 'origin')).toEqual(
      expect.arrayContaining(['True', 'True', expect.stringContaining('stored artifact')]),
    );
    expect((await row('chart', 'web')).slice(0, 2)).toEqual(['1.1.0', 'True']);
    await flux('resume', 'source', noun, 'origin');
    expect(await flux('resume', 'source', 'chart', 'web')).toContain('fetched revision 1.2.0');
    const { artifact } = (await read(HelmChart, 'web')).status;
    expect((await unpackTarball(await download(artifact)))['web/Chart.yaml']).toContain('1.2.0');

    await flux('delete', 'source', 'chart', 'web', '--silent');
    await flux('delete', 'source', noun, 'origin', '--silent');
    await hub.waitUntilGone(HelmChart, { namespace, name: 'web' });
    await hub.waitUntilGone(kind, { namespace, name: 'origin' });
    expect((await fetch(artifact.url)).status).toBe(404);
  });

  test.concurrent('manages docker-registry, and a chart from it', async () => {
    const { hub, namespace, flux, row, read } = await newUser();
    const publish = async (version) => {
      const { archive, digest } = await packChart({ name: 'web', version });
      await registry.push(await file('web.tgz', archive), namespace);
      return digest;
    };
    await publish('1.0.0');

    await flux('create', 'source', 'helm', 'origin', '--url', `oci://${registry.host}/${namespace}`);
    // The command has no flag for plain HTTP.
    await hub.client.patch(HelmRepository, { namespace, name: 'origin' }, { spec: { insecure: true } });
    expect((await row('helm', 'origin')).slice(1, 3)).toEqual(['False', 'True']);
    const wanted = ['--source', 'HelmRepository/origin', '--chart', 'web', '--chart-version', '1.x'];
    expect(await flux('create', 'source', 'chart', 'web', ...wanted)).toContain('fetched revision: 1.0.0');

    const [digest] = [await publish('1.1.0'), await publish('2.0.0')];
    expect(await flux('reconcile', 'source', 'chart', 'web', '--with-source')).toContain('fetched revision 1.1.0');
    expect((await read(HelmChart, 'web')).status.artifact.digest).toBe(digest);

    await flux('suspend', 'source', 'helm', 'origin');
    await flux('resume', 'source', 'helm', 'origin');
    await flux('delete', 'source', 'helm', 'origin', '--silent');
    await hub.waitUntilGone(HelmRepository, { namespace, name: 'origin' });
  });

  test.concurrent('pushes an artifact to docker-registry, and manages an OCIRepository of it', async () => {
    const { hub, namespace, flux, row, read } = await newUser();
    const url = `oci://${registry.host}/${namespace}/manifests`;
    const push = async (version) => {
      const folder = dirname(await file('config.yaml', `version: ${version}\n`));
      const origin = ['--source', 'https://git.example/app', '--revision', `${version}@sha1:${'0'.repeat(40)}`];
      const pushed = await flux('push', 'artifact', `${url}:${version}`, '--path', folder, ...origin);
      return `${version}@${/sha256:\w{64}/.exec(pushed)[0]}`;
    };
    const create = ['create', 'source', 'oci', 'app', '--url', url, '--tag-semver', '1.x', '--insecure'];

    const first = await push('1.0.0');
    expect(await flux(...create, '--interval', '1h')).toContain(`fetched revision: ${first}`);
    expect((await row('oci', 'app')).slice(1, 4)).toEqual([
      'False',
      'True',
      expect.stringContaining('stored artifact'),
    ]);
    const second = await push('1.1.0');
    expect(await flux('reconcile', 'source', 'oci', 'app')).toContain(`fetched revision ${second}`);
    const { artifact } = (await read(OCIRepository, 'app')).status;
    expect(await unpackTarball(await download(artifact))).toEqual({ 'config.yaml': 'version: 1.1.0\n' });
    expect(artifact.metadata).toMatchObject({ 'org.opencontainers.image.source': 'https://git.example/app' });

    const key = await cosignKey();
    const keys = { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name: 'keys' } };
    await hub.apply({ ...keys, stringData: { 'cosign.pub': key.publicKey } });
    const verify = ['--interval', '1h', '--verify-provider', 'cosign', '--verify-secret-ref', 'keys'];
    await cosignSign(2, `${url}:1.1.0`, key);
    expect(await flux(...create, ...verify)).toContain(`fetched revision: ${second}`);
    await flux('suspend', 'source', 'oci', 'app');
    const third = await push('1.2.0');
    await cosignSign(3, `${url}:1.2.0`, key);
    expect(await flux('resume', 'source', 'oci', 'app')).toContain(`fetched revision ${third}`);
    expect((await read(OCIRepository, 'app')).status.conditions).toContainEqual(
      expect.objectContaining({ type: 'SourceVerified', status: 'True' }),
    );

    await flux('delete', 'source', 'oci', 'app', '--silent');
    await hub.waitUntilGone(OCIRepository, { namespace, name: 'app' });
  });

  test.concurrent('reads a public bucket with no key, and leaves out what is to be ignored', async () => {
    const { flux, read } = await newUser();
    await s3.put(PUBLIC_BUCKET, { 'kept.zip': 'kept', 'notes/draft.md': 'ignored' });
    await flux('create', 'source', 'bucket', 'open', ...bucketFlags(PUBLIC_BUCKET), '--ignore-paths', '*.md');
    const { artifact, observedIgnore } = (await read(Bucket, 'open')).status;
    expect(await unpackTarball(await download(artifact))).toEqual({ 'kept.zip': 'kept' });
    expect(observedIgnore).toBe('*.md');
  });

  test.concurrent('has its signatures accepted for keys of any spelling', async () => {
    const { namespace, flux, read } = await newUser();
    const keys = ['a b+c.txt', "it's (100%)!*", 'q?x=1&y#z', 'größe/日本語', '007', '<b>&amp;'];
    const objects = Object.fromEntries(keys.map((key) => [key, `content of ${key}`]));
    await s3.put(namespace, objects);
    const key = ['--access-key', s3.accessKey, '--secret-key', s3.secretKey, '--region', 'eu-west-1'];
    await flux('create', 'source', 'bucket', 'odd', ...bucketFlags(namespace), ...key);
    expect(await unpackTarball(await download((await read(Bucket, 'odd')).status.artifact))).toEqual(objects);
  });

  test.concurrent('shows the cause of a failure', async () => {
    const { hub, namespace, flux, row } = await newUser();
    await s3.put(namespace, { a: 'a' });
    const create = (name, ...flags) => flux('create', 'source', 'bucket', name, ...bucketFlags(namespace), ...flags);

    await create('locked', '--access-key', s3.accessKey, '--secret-key', s3.secretKey);
    await hub.client.patch(Secret, { namespace, name: 'bucket-locked' }, { stringData: { secretkey: 'wrong' } });
    await eventually(async () =>
      expect((await row('bucket', 'locked')).slice(2, 4)).toEqual([
        'False',
        expect.stringContaining('refused the credentials'),
      ]),
    );
    await expect(create('cloud', '--provider', 'gcp')).rejects.toThrow(/✗ .*spec\.provider/);
  });
});

async function file(name, content) {
  const path = join(await mkdtemp(join(local.directory, 'file-')), name);
  await writeFile(path, content);
  return path;
}

/** As helm-controller does it. */
async function download({ url, digest }) {
  const bytes = Buffer.from(await (await fetch(url)).arrayBuffer());
  expect(`sha256:${createHash('sha256').update(bytes).digest('hex')}`).toBe(digest);
  return bytes;
}
