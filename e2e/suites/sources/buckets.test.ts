import { digestOf } from '@beachhead/charts';
import { Bucket, findCondition } from '@beachhead/core';
import { afterAll, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { get } from 'node:http';
import { eventually, unpackTarball, useFleet } from '../../harness/index.ts';
import { etagOf, startBucketServer } from '../../harness/servers/bucket-server.ts';
import { startServer } from '../../harness/servers/loopback-server.ts';

const args = { 'source-fetcher': ['--bucket-max-objects=20', '--bucket-max-size=3000000'] };
const { hub } = useFleet({ apps: ['source-fetcher'], args });
const servers = [];
afterAll(() => servers.forEach((server) => server.close()));

async function declare(objects, spec = {}, options = {}) {
  const server = options.server ?? (await startBucketServer(objects, options));
  servers.push(server);
  const name = { namespace: await hub.freshNamespace(), name: 'charts' };
  const usual = { endpoint: server.host, bucketName: 'charts', insecure: !options.tls, interval: '1h' };
  const { apiVersion, kind } = Bucket;
  await hub.apply({ apiVersion, kind, metadata: name, spec: { ...usual, ...spec } }, name.namespace);
  const until = async (check) => (await hub.waitFor(Bucket, name, ({ status }) => check(status))).status;
  const condition = (type, wanted) =>
    until(({ conditions }) => expect(findCondition(conditions, type)).toMatchObject(wanted));
  return {
    server,
    condition,
    ready: () => condition('Ready', { status: 'True' }),
    failed: (text, reason = 'BucketOperationFailed') =>
      condition('FetchFailed', { reason, message: expect.stringContaining(text) }),
    secret: (secret, stringData) =>
      hub.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: secret }, stringData }, name.namespace),
    async reconcile(change = {}) {
      const request = randomUUID();
      const metadata = { annotations: { 'reconcile.fluxcd.io/requestedAt': request } };
      await hub.client.patch(Bucket, name, { metadata, spec: change });
      return until((status) => status.lastHandledReconcileAt === request && status.conditions.every(isSettled));
    },
  };
}

const isSettled = ({ reason }) => reason !== 'Progressing';
const filesAt = async (url) => unpackTarball(Buffer.from(await (await fetch(url)).arrayBuffer()));
/** The fetcher may hear of its own status later than the test does, and `status.url` follows that. */
const comesToServe = (url, files) => eventually(async () => expect(await filesAt(url)).toEqual(files));

test.concurrent('stores the objects of every page, under the revision that Flux gives them', async () => {
  const objects = { 'z/large': 'x'.repeat(2_000_000), 'a b+c': '1', 'folder/': '', empty: '', 'Z/ü': 'ü' };
  const { artifact, url, conditions } = await (await declare(objects)).ready();

  const keys = ['Z/ü', 'a b+c', 'empty', 'z/large'];
  const revision = digestOf(keys.map((key) => `${key} ${etagOf(objects[key])}\n`).join(''));
  expect(artifact).toMatchObject({ revision, path: expect.stringContaining(`/charts/${revision.slice(7)}.tar.gz`) });
  expect(findCondition(conditions, 'Ready').message).toBe(`stored artifact: revision '${revision}'`);
  expect(url).toMatch(/\/latest\.tar\.gz$/);
  await comesToServe(url, Object.fromEntries(keys.map((key) => [key, objects[key]])));
});

test.concurrent('leaves nothing out of a bucket by default', async () => {
  const objects = { 'files/a.zip': 'zip', 'logo.png': 'png', '.github/ci': 'ci', '.gitignore': '*' };
  await comesToServe((await (await declare(objects)).ready()).url, objects);
});

test.concurrent('keeps the prefix in paths, and applies .sourceignore and then spec.ignore', async () => {
  const objects = { '.sourceignore': '*.md', 'web/a.md': 'a', 'web/b.md': 'b', 'web/c': 'c', 'web/d': 'd', other: 'o' };
  const bucket = await declare(objects, { prefix: 'web/', ignore: '!b.md\nc' });
  const { url, observedIgnore } = await bucket.ready();
  await comesToServe(url, { 'web/b.md': 'b', 'web/d': 'd' });
  expect(observedIgnore).toBe('!b.md\nc');
  expect(bucket.server.requests).not.toContain('GET /charts/web/a.md');

  expect(await bucket.reconcile({ ignore: null })).not.toHaveProperty('observedIgnore');
  await comesToServe(url, { 'web/c': 'c', 'web/d': 'd' });
});

test.concurrent('downloads nothing until the listing changes', async () => {
  const objects = { a: '1' };
  const bucket = await declare(objects);
  const { artifact, url } = await bucket.ready();
  expect((await bucket.reconcile()).artifact).toEqual(artifact);
  expect(bucket.server.requests.filter((request) => !request.includes('list-type'))).toEqual(['GET /charts/a']);

  objects.a = '2';
  await bucket.reconcile();
  await comesToServe(url, { a: '2' });
});

test.concurrent('never stores, under one revision, an object that changed after it was listed', async () => {
  const objects = { a: 'old' };
  const { artifact } = await (await declare(objects, {}, { beforeRead: () => (objects.a = 'new') })).ready();
  expect(artifact.revision).toBe(digestOf(`a ${etagOf('new')}\n`));
});

test.concurrent.each([
  ['a key that leaves the root', { '../outside': 'x' }, '"../outside" cannot be a file'],
  ['an absolute key', { '/rooted': 'x' }, '"/rooted" cannot be a file'],
  ['a key that is a folder too', { 'a/b': 'x' }, '"a" cannot be a file'],
  ['too many bytes', { large: 'x'.repeat(3_000_000) }, '--bucket-max-size'],
  ['too many objects', { ...Array(20).fill('x') }, '--bucket-max-objects'],
])('keeps the last archive of a bucket that gains %s', async (_, more, cause) => {
  const objects = { a: '1' };
  const bucket = await declare(objects);
  await bucket.ready();
  Object.assign(objects, more);
  await bucket.reconcile();
  expect(await filesAt((await bucket.failed(cause)).artifact.url)).toEqual({ a: '1' });
});

test.concurrent('follows its Secrets from missing to wrong to right, and shows none', async () => {
  const spec = { secretRef: { name: 'keys' }, certSecretRef: { name: 'ca' } };
  const bucket = await declare({ a: '1' }, spec, { tls: true, accessKey: 'right' });
  await bucket.failed('does not exist', 'AuthenticationFailed');
  await bucket.secret('ca', { 'ca.crt': bucket.server.caCert });
  await bucket.secret('keys', { accesskey: 'wrong' });
  await bucket.failed('secretkey', 'AuthenticationFailed');
  await bucket.secret('keys', { accesskey: 'wrong\nkey', secretkey: 'hush' });
  await bucket.failed('cannot be sent', 'AuthenticationFailed');
  await bucket.secret('keys', { accesskey: 'wrong', secretkey: 'hush' });
  expect(JSON.stringify(await bucket.failed('refused the credentials'))).not.toMatch(/wrong|hush/);
  await bucket.secret('keys', { accesskey: 'right', secretkey: 'hush' });
  await comesToServe((await bucket.ready()).url, { a: '1' });
});

test.concurrent('learns the region from the server, and names it when spec.region is wrong', async () => {
  const bucket = await declare({ a: '1' }, { secretRef: { name: 'keys' } }, { accessKey: 'id', region: 'eu-west-1' });
  await bucket.secret('keys', { accesskey: 'id', secretkey: 'hush' });
  await bucket.ready();
  await bucket.reconcile({ region: 'us-west-2' });
  await bucket.failed('in region eu-west-1, not in us-west-2. Correct spec.region');
});

test.concurrent.each([
  ['a missing bucket', { bucketName: 'other' }, {}, 'Correct spec.bucketName'],
  ['a private bucket', {}, { accessKey: 'id' }, 'name it in spec.secretRef'],
  ['a private CA', {}, { tls: true }, 'name it in spec.certSecretRef'],
  ['plain HTTP', { insecure: false }, {}, 'Set spec.insecure: true'],
])('says what to do about %s', async (_, spec, options, fix) => {
  expect(await (await declare({}, spec, options)).failed(fix)).not.toHaveProperty('artifact');
});

test.concurrent('goes through the proxy that its Secret names, with that login', async () => {
  const seen = new Set();
  const proxy = await startServer({}, (incoming, outgoing) => {
    seen.add(incoming.headers['proxy-authorization']);
    get(incoming.url, (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)));
  });
  servers.push(proxy);
  const bucket = await declare({ a: '1' }, { proxySecretRef: { name: 'proxy' } });
  await bucket.secret('proxy', { address: 'ftp://127.0.0.1' });
  await bucket.failed('has no valid address', 'AuthenticationFailed');
  await bucket.secret('proxy', { address: proxy.url, username: 'me', password: 'p@ss%' });
  await bucket.ready();
  expect(proxy.requests).toContain(`GET ${bucket.server.url}/charts/a`);
  expect([...seen]).toEqual([`Basic ${btoa('me:p@ss%')}`]);
});

test.concurrent('gives up on a silent server at spec.timeout', async () => {
  const bucket = await declare({}, { timeout: '200ms' }, { server: await startServer({}, () => undefined) });
  expect(await bucket.failed('raise spec.timeout')).not.toHaveProperty('artifact');
});

test.concurrent.each([
  ['provider', 'aws'],
  ['serviceAccountName', 'reader'],
  ['sts', { provider: 'ldap', endpoint: 'http://127.0.0.1:1' }],
  ['endpoint', 'http://127.0.0.1:1'],
  ['bucketName', '..'],
  ['region', 'a/b'],
])('stalls on spec.%s by name, and sends no request', async (field, value) => {
  const bucket = await declare({}, { [field]: value });
  await bucket.condition('Stalled', { message: expect.stringContaining(`spec.${field}`) });
  expect(bucket.server.requests).toEqual([]);
});
