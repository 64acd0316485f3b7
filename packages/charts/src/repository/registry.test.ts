import { afterAll, expect, test } from '@jest/globals';
import { digestOf } from '../digest.ts';
import { closeServers, serve } from '../fixtures/loopback-server.ts';
import { basicAuthorization } from '../transport/credentials.ts';
import { openRepository } from './index-repository.ts';

// These servers play the habits of hosted registries that the real one in the end-to-end suite does not have.

afterAll(closeServers);

const { signal } = new AbortController();
const credentials = { username: 'robot', password: 'hunter2' };
const basic = basicAuthorization(credentials);
const json = (value, headers?) => ({ body: JSON.stringify(value), headers });
const layer = { mediaType: 'application/vnd.cncf.helm.chart.content.v1.tar+gzip', digest: digestOf('chart') };

function content(path, tags = ['1.0.0']) {
  const rest = path.replace('/v2/charts/web/', '');
  if (rest === 'tags/list') return json({ tags });
  if (tags.some((tag) => rest === `manifests/${tag}`)) return json({ layers: [layer] });
  return rest === `blobs/${layer.digest}` ? { body: 'chart' } : undefined;
}

const open = ({ host }, options?) => openRepository({ url: `oci://${host}/charts/`, plainHttp: true, ...options });
const pull = async (repository, range = '1.0.0') =>
  String(await repository.pull(await repository.resolve('web', range, signal), signal));

async function tokenRegistry(login) {
  const state = { token: 'first' };
  const issuer = await serve(({ authorization }) => (authorization === login ? json(state) : { status: 401 }));
  const challenge = { status: 401, headers: { 'www-authenticate': `Bearer realm="${issuer.url}/t",service="r"` } };
  const registry = await serve(({ path, authorization }) =>
    authorization === `Bearer ${state.token}` ? content(path) : challenge,
  );
  return { state, issuer, registry };
}

test.each([
  ['0.*', '0.11.0'],
  ['v4.*', 'v4.3.34'],
  ['4.3.34', 'v4.3.34'],
  ['^1', '1.2.3+ref.abc'],
  ['1.2.3+ref.abc', '1.2.3+ref.abc'],
])('resolves %s to %s', async (range, version) => {
  const server = await serve(({ path }) => content(path, ['0.11.0', '0.9.0', 'v4.3.34', '1.2.3_ref.abc', 'latest']));
  expect(await open(server).resolve('web', range, signal)).toMatchObject({ version, digest: layer.digest });
});

test('does not give another build for a pinned version', async () => {
  const repository = open(await serve(({ path }) => content(path, ['1.0.0_b2'])));
  await expect(pull(repository, '1.0.0+b1')).rejects.toThrow('has no version 1.0.0+b1, only 1.0.0+b2');
});

test('reads every page of tags', async () => {
  const server = await serve(({ path }) => {
    if (path.endsWith('list')) return json({ tags: ['1.0.0'] }, { link: `<${path}?last=1.0.0>; rel="next"` });
    return content(path.replace('?last=1.0.0', ''), ['2.0.0']);
  });
  expect((await open(server).resolve('web', '*', signal)).version).toBe('2.0.0');
});

test('needs no list of tags for an exact version, found or not', async () => {
  const server = await serve(({ path }) => (path.endsWith('list') ? { status: 403 } : content(path)));
  expect(await pull(open(server))).toBe('chart');
  await expect(pull(open(server), '2.0.0')).rejects.toMatchObject({ code: 'version-not-found' });
});

test.each([
  ['1.2.3', 'v1.2.3', 200],
  ['v1.2.3', '1.2.3', 200],
  ['1.2.3', 'v1.2.3', 403],
  ['v1.2.3', '1.2.3', 404],
  ['v1.2.3+b1', '1.2.3_b1', 405],
])('finds %s under the tag %s when the list of tags answers %i', async (range, tag, status) => {
  const server = await serve(({ path }) =>
    path.endsWith('list') && status !== 200 ? { status } : content(path, [tag]),
  );
  expect((await open(server).resolve('web', range, signal)).version).toBe(tag.replace('_', '+'));
});

test('tells a missing chart from a missing version', async () => {
  const repository = open(await serve(({ path }) => content(path)));
  await expect(repository.resolve('db', '1.0.0', signal)).rejects.toMatchObject({ code: 'chart-not-found' });
  await expect(repository.resolve('web', '2.0.0', signal)).rejects.toThrow('has no version 2.0.0 (it has 1.0.0)');
});

test('gets an anonymous token once, and another when it expires', async () => {
  const { state, issuer, registry } = await tokenRegistry(undefined);
  const repository = open(registry);
  expect(await pull(repository)).toBe('chart');
  expect(issuer.requests.map(({ path }) => decodeURIComponent(path))).toEqual([
    '/t?service=r&scope=repository:charts/web:pull',
  ]);
  state.token = 'second';
  expect(await pull(repository)).toBe('chart');
  expect(issuer.requests).toHaveLength(2);
});

test("exchanges a password for a token, which no other caller's repository can use", async () => {
  const { registry } = await tokenRegistry(basic);
  expect(await pull(open(registry, { credentials }))).toBe('chart');
  await expect(pull(open(registry))).rejects.toThrow(/wants credentials/);
  await expect(pull(open(registry, { credentials: { ...credentials, password: 'wrong' } }))).rejects.toThrow(
    /refused the credentials/,
  );
});

test('logs in with a password, and does not take it along on a redirect', async () => {
  const storage = await serve(() => ({ body: 'chart' }));
  const registry = await serve(({ path, authorization }) => {
    if (authorization !== basic) return { status: 401, headers: { 'www-authenticate': 'Basic realm="r"' } };
    return path.includes('/blobs/') ? { status: 307, headers: { location: storage.url } } : content(path);
  });
  expect(await pull(open(registry, { credentials }))).toBe('chart');
  expect(storage.requests).toEqual([{ path: '/', authorization: undefined }]);
});

test('does not answer a challenge from the host behind a redirect', async () => {
  const other = await serve(() => ({ status: 401, headers: { 'www-authenticate': 'Bearer realm="/t"' } }));
  const registry = await serve(() => ({ status: 307, headers: { location: other.url } }));
  await expect(pull(open(registry, { credentials }))).rejects.toMatchObject({ code: 'unauthorized' });
  expect(other.requests).toEqual([{ path: '/', authorization: undefined }]);
});

test("follows an index into a registry, without the index's credentials", async () => {
  const { issuer, registry } = await tokenRegistry(undefined);
  const web = [{ name: 'web', version: '1.0.0', urls: [`oci://${registry.host}/charts/web:1.0.0`] }];
  const index = await serve(() => json({ apiVersion: 'v1', entries: { web } }));
  expect(await pull(openRepository({ url: index.url, plainHttp: true, credentials }))).toBe('chart');
  expect(issuer.requests.map(({ authorization }) => authorization)).toEqual([undefined]);
});

test.each([
  ['an altered archive', '/blobs/', { body: 'altered' }, 'digest-mismatch'],
  [
    'an altered manifest',
    '/manifests/',
    json({ layers: [layer] }, { 'docker-content-digest': layer.digest }),
    'digest-mismatch',
  ],
  ['an image', '/manifests/', json({ layers: [{ ...layer, mediaType: 'image' }] }), 'bad-archive'],
  ['a digest that is a path', '/manifests/', json({ layers: [{ ...layer, digest: '../x' }] }), 'bad-archive'],
  ['a web page', '/manifests/', { body: '<html>' }, 'bad-response'],
])('refuses %s', async (_, part, answer, code) => {
  const server = await serve(({ path }) => (path.includes(part) ? answer : content(path)));
  await expect(pull(open(server))).rejects.toMatchObject({ code });
});

test.each(['../private/web', 'a/../../web', '/web', 'a//b', '%2e%2e/web', 'web?x', 'web:1', 'a\\..\\b', ''])(
  'sends nothing for the chart name %j',
  async (name) => {
    const server = await serve(({ path }) => content(path));
    await expect(open(server).resolve(name, '1.0.0', signal)).rejects.toMatchObject({ code: 'bad-chart-name' });
    expect(server.requests).toEqual([]);
  },
);

test.each([401, 403])('drops a token that meets a %i, and does not send it again', async (status) => {
  const state = { token: 'first' };
  const issuer = await serve(() => json(state));
  const challenge = { status: 401, headers: { 'www-authenticate': `Bearer realm="${issuer.url}"` } };
  const registry = await serve(({ path, authorization }) => {
    if (authorization === `Bearer ${state.token}`) return content(path);
    return authorization && status === 403 ? { status } : challenge;
  });
  const repository = open(registry);
  await pull(repository);
  state.token = 'second';
  const before = registry.requests.length;
  expect([await pull(repository), await pull(repository)]).toEqual(['chart', 'chart']);
  expect(registry.requests.slice(before).filter(({ authorization }) => authorization === 'Bearer first')).toHaveLength(
    1,
  );
});

test('is challenged for a password once, and uses one connection, for any number of charts', async () => {
  const registry = await serve(({ path, authorization }) =>
    authorization === basic ? content(path.replace(/web\d/, 'web')) : { status: 401 },
  );
  const repository = open(registry, { credentials });
  for (const name of ['web1', 'web2', 'web3']) await repository.resolve(name, '1.0.0', signal);
  expect([registry.requests.length, registry.connections]).toEqual([4, 1]);
});

test('does not post an identity token to the host behind a redirect', async () => {
  const other = await serve(() => json({ token: 'a' }));
  const registry = await serve(({ path }) =>
    path === '/t'
      ? { status: 307, headers: { location: other.url } }
      : { status: 401, headers: { 'www-authenticate': 'Bearer realm="/t"' } },
  );
  const dockerConfig = JSON.stringify({ auths: { [registry.host]: { identitytoken: 'refresh' } } });
  await expect(pull(open(registry, { credentials: { dockerConfig } }))).rejects.toThrow('answered HTTP 307');
  expect(other.requests).toEqual([]);
});

test('takes a short version as a range, and as a tag only where the range finds nothing', async () => {
  const repository = open(await serve(({ path }) => content(path, ['1.5', '1.5.2', '1.6'])));
  expect((await repository.resolve('web', '1.5', signal)).version).toBe('1.5.2');
  expect((await repository.resolve('web', '1.6', signal)).version).toBe('1.6');
});

test("sends each chart its own path's login from a Docker config, and none to a path without one", async () => {
  const logins = { red: { username: 'red', password: '1' }, 'blue/web': { username: 'blue', password: '2' } };
  const [red, blue] = Object.values(logins).map(basicAuthorization);
  const server = await serve(({ path, authorization }) =>
    authorization || path.startsWith('/v2/public/')
      ? json({ layers: [layer] })
      : { status: 401, headers: { 'www-authenticate': 'Basic realm="r"' } },
  );
  const auths = Object.fromEntries(Object.entries(logins).map(([path, login]) => [`${server.host}/${path}`, login]));
  const repository = open(server, {
    url: `oci://${server.host}`,
    credentials: { dockerConfig: JSON.stringify({ auths }) },
  });
  for (const name of ['red/web', 'blue/web', 'public/web']) await repository.resolve(name, '1.0.0', signal);
  await expect(repository.resolve('blue/db', '1.0.0', signal)).rejects.toMatchObject({
    code: 'bad-credentials',
    message: expect.stringContaining('"blue/db" (HTTP 401), but the Docker config has entries only for other paths'),
  });
  const sent = server.requests.filter(({ authorization }) => authorization);
  expect(sent.map(({ path, authorization }) => [path, authorization])).toEqual([
    ['/v2/red/web/manifests/1.0.0', red],
    ['/v2/blue/web/manifests/1.0.0', blue],
  ]);
});
