import { afterAll, expect, test } from '@jest/globals';
import { digestOf } from '../digest.ts';
import { closeServers, serve } from '../fixtures/loopback-server.ts';
import { gather } from '../limits.ts';
import { basicAuthorization } from '../transport/credentials.ts';
import { openIndexRepository, openRepository } from './index-repository.ts';

afterAll(closeServers);

const { signal } = new AbortController();
const credentials = { username: 'robot', password: 'hunter2' };
const basic = basicAuthorization(credentials);
const indexWith = (url) => ({
  body: JSON.stringify({ apiVersion: 'v1', entries: { web: [{ name: 'web', version: '1.0.0', urls: [url] }] } }),
});

async function pull(options, name = 'web') {
  const repository = openRepository(options);
  return String(await repository.pull(await repository.resolve(name, '*', signal), signal));
}

test("resolves a relative URL below the repository's path, with its query", async () => {
  const files = { '/charts/index.yaml?key=k': indexWith('web.tgz'), '/charts/web.tgz?key=k': { body: 'chart' } };
  const server = await serve(({ path }) => files[path]);
  expect(await pull({ url: `${server.url}/charts?key=k` })).toBe('chart');
});

test.each([
  ['a chart URL', false, false, undefined],
  ['a chart URL under passCredentials', false, true, basic],
  ['a redirect, even under passCredentials', true, true, undefined],
])('decides on credentials for another host behind %s', async (_, redirect, passCredentials, authorization) => {
  const other = await serve(() => ({ body: 'chart' }));
  const home = await serve(({ path }) =>
    path === '/index.yaml'
      ? indexWith(redirect ? 'web.tgz' : other.url)
      : { status: 307, headers: { location: other.url } },
  );
  expect(await pull({ url: home.url, credentials, passCredentials })).toBe('chart');
  expect(home.requests.every((request) => request.authorization === basic)).toBe(true);
  expect(other.requests).toEqual([{ path: '/', authorization }]);
});

test('sends a password that is in the URL, and keeps it out of messages', async () => {
  const server = await serve(({ authorization }) => (authorization === basic ? indexWith('web.tgz') : { status: 401 }));
  await expect(pull({ url: `http://robot:hunter2@${server.host}` }, 'db')).rejects.toThrow(
    `${server.url}/ has no chart "db"`,
  );
});

test.each([
  [401, 'unauthorized'],
  [404, 'index-not-found'],
  [500, 'bad-response'],
  [200, 'bad-index'],
])('reports an empty HTTP %i as %s', async (status, code) => {
  await expect(pull({ url: (await serve(() => ({ status }))).url })).rejects.toMatchObject({ code });
});

test('takes a plain-HTTP chart from an HTTPS index only if it has the digest that the index states', async () => {
  const plain = await serve(() => ({ body: 'chart' }));
  const repository = openIndexRepository({ url: 'https://charts.test', credentials, passCredentials: true });
  const chart = { name: 'web', version: '1.0.0', url: plain.url };
  await expect(repository.pull(chart, signal)).rejects.toMatchObject({ code: 'insecure-redirect' });
  await expect(repository.pull({ ...chart, digest: `sha256:${'0'.repeat(64)}` }, signal)).rejects.toMatchObject({
    code: 'digest-mismatch',
  });
  expect(plain.requests).toEqual([{ path: '/', authorization: undefined }]);
});

test.each([
  { url: 'oci://registry.test', type: 'default' },
  { url: 'https://registry.test', type: 'oci' },
  { url: 'ftp://charts.test' },
  { url: 'oci://' },
])('refuses to open %j', (options) => {
  expect(() => openRepository(options)).toThrow(/the URL must start with/);
});

test('follows an HTTPS index to plain HTTP by consent, still without credentials', async () => {
  const plain = await serve(() => ({ body: 'chart' }));
  const options = { url: 'https://charts.test', credentials, passCredentials: true, plainHttp: true };
  const archive = await openIndexRepository(options).pull({ name: 'web', version: '1.0.0', url: plain.url }, signal);
  expect(String(archive)).toBe('chart');
  expect(plain.requests).toEqual([{ path: '/', authorization: undefined }]);
});

async function refresh(options, held?) {
  const index = await openIndexRepository(options).downloadChangedIndex(held && digestOf(held), signal);
  return index && String(await gather(index));
}

const past = 'Mon, 01 Jan 2024 00:00:00 GMT';
const validating = (headers) =>
  serve((_, asked) => {
    const condition = asked['if-none-match'] ?? asked['if-modified-since'];
    return Object.values(headers).includes(condition) ? { status: 304 } : { headers, body: 'index' };
  });

test.each([{ etag: 'W/"a"' }, { 'last-modified': past }])(
  'skips an index that is unchanged by %j, but only for a caller that still holds it',
  async (headers) => {
    const { url } = await validating(headers);
    expect(await refresh({ url })).toBe('index');
    expect(await refresh({ url }, 'index')).toBeUndefined();
    expect([await refresh({ url }), await refresh({ url }, 'older')]).toEqual(['index', 'index']);
  },
);

test('does not go by a date from the very second of the download', async () => {
  const { url } = await validating({ 'last-modified': past, date: past });
  expect([await refresh({ url }), await refresh({ url }, 'index')]).toEqual(['index', 'index']);
});

test('takes a 304 that it did not ask for as a fault', async () => {
  const { url } = await serve(() => ({ status: 304 }));
  await expect(refresh({ url }, 'index')).rejects.toMatchObject({ code: 'bad-response' });
});

test('shares validators and connections only within one owner and one login', async () => {
  const server = await validating({ etag: '"a"' });
  const first = { url: server.url, owner: 'a', credentials };
  const others = [{ owner: 'b' }, { credentials: { ...credentials, password: 'new' } }];
  await refresh(first);
  expect(await refresh(first, 'index')).toBeUndefined();
  expect(server.connections).toBe(1);
  for (const other of others) expect(await refresh({ ...first, ...other }, 'index')).toBe('index');
  expect(server.connections).toBe(3);
});

test("keeps a Docker config's login for the index's path from an archive under another", async () => {
  const files = { '/red/index.yaml': indexWith('/blue/web.tgz'), '/blue/web.tgz': { body: 'chart' } };
  const server = await serve(({ path }) => files[path]);
  const auths = { [`${server.host}/green`]: { username: 'green', password: '1' }, [`${server.url}/red/`]: credentials };
  expect(await pull({ url: `${server.url}/red`, credentials: { dockerConfig: JSON.stringify({ auths }) } })).toBe(
    'chart',
  );
  expect(server.requests.map(({ authorization }) => authorization)).toEqual([basic, undefined]);
});
