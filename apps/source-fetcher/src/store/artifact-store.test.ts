import { afterAll, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { startArchiveServer } from './archive-server.ts';
import { ArtifactStore } from './artifact-store.ts';

const scratch = mkdtempSync(join(tmpdir(), 'store-'));
const root = join(scratch, 'storage');
const { advertisedAddress, serve, listener } = await startArchiveServer(root, { host: '127.0.0.1', port: 0 });
const store = new ArtifactStore({ root, advertisedAddress, retention: { ttl: 60_000, records: 1 } });
serve((path) => store.digests.read(path));

afterAll(() => {
  listener.close().closeAllConnections();
  rmSync(scratch, { recursive: true });
});

const chart = (namespace) => ({ apiVersion: 'v1', kind: 'HelmChart', metadata: { namespace, name: 'web' } });
const put = (source, name, content) => store.put(source, [Buffer.from(content)], () => ({ name, revision: '1' }));
const filesBeside = (source, artifact) => readdirSync(dirname(store.fileOf(source, artifact))).sort();

async function download(path) {
  const [response] = await once(get(`http://${advertisedAddress}`, { path }), 'response');
  return [response.statusCode, await text(response)];
}

test('serves a file whose name holds a plus, escaped or not', async () => {
  const artifact = await put(chart('serves'), 'web-1.0.0+b1.tgz', 'bytes');
  expect(artifact).toMatchObject({ path: 'helmchart/serves/web/web-1.0.0+b1.tgz', size: 5 });
  for (const url of [artifact.url, artifact.url.replace('+', '%2B')]) {
    expect(await download(new URL(url).pathname)).toEqual([200, 'bytes']);
  }
});

test('leaves the stored file alone when its replacement breaks off', async () => {
  const source = chart('atomic');
  const artifact = await put(source, 'web.tgz', 'good');
  async function* broken() {
    yield Buffer.from('half');
    throw new Error('cut');
  }
  await expect(store.put(source, broken(), () => ({ name: 'web.tgz', revision: '1' }))).rejects.toThrow('cut');
  expect(await store.verify(source, artifact)).toEqual(artifact);
  expect(filesBeside(source, artifact)).toEqual(['web.tgz']);
});

test("vouches neither for an altered file nor for another source's", async () => {
  const artifact = await put(chart('owner'), 'web.tgz', 'good');
  expect(await store.verify(chart('other'), artifact)).toBeUndefined();
  writeFileSync(store.fileOf(chart('owner'), artifact), 'evil');
  expect(await store.verify(chart('owner'), artifact)).toBeUndefined();
});

test('prunes earlier files and drafts, but not the current file', async () => {
  const source = chart('prunes');
  await put(source, 'old.tgz', 'old');
  await put(source, '.draft', 'half');
  const current = await put(source, 'new.tgz', 'new');
  await store.prune(source, current);
  expect(filesBeside(source, current)).toEqual(['new.tgz']);
});

test.each([
  '/../outside',
  '/helmchart/../../outside',
  '/helmchart/%2e%2e/%2e%2e/outside',
  '/helmchart/hides/web',
  '/helmchart/hides/web/.draft',
])('does not serve %s', async (path) => {
  await put(chart('hides'), '.draft', 'half');
  writeFileSync(join(scratch, 'outside'), 'private');
  expect(await download(path)).toEqual([404, '']);
});

test('answers 404 for a file that was altered, planted or replaced by a link', async () => {
  const source = chart('altered');
  const [altered, linked] = [await put(source, 'a.tgz', 'good'), await put(source, 'b.tgz', 'good')];
  writeFileSync(store.fileOf(source, altered), 'wrong');
  writeFileSync(join(root, 'helmchart/altered/web/c.tgz'), 'planted');
  writeFileSync(join(scratch, 'outside'), 'private');
  rmSync(store.fileOf(source, linked));
  symlinkSync(join(scratch, 'outside'), store.fileOf(source, linked));
  for (const name of ['a', 'b', 'c']) expect(await download(`/helmchart/altered/web/${name}.tgz`)).toEqual([404, '']);
});

test('withholds the end of a file that changes while it is read', async () => {
  const artifact = await put(chart('midway'), 'web.tgz', 'a'.repeat(200_000));
  const file = await store.digests.read(artifact.path);
  writeFileSync(store.fileOf(chart('midway'), artifact), 'b'.repeat(200_000));
  let received = 0;
  const readAll = async () => {
    for await (const chunk of file.content) received += chunk.length;
  };
  await expect(readAll()).rejects.toThrow('was altered');
  await file.close();
  expect(received).toBeLessThan(artifact.size);
});

test('no request leaves the store', async () => {
  const { path } = await put(chart('paths'), 'web.tgz', 'stored');
  writeFileSync(join(scratch, 'outside'), 'private');
  symlinkSync(scratch, join(root, 'helmchart/paths/up'));
  const tricks = ['..', '.', '', '%2e%2e', '..%2f', '%252e%252e', '..\\', '%00', '..;', '?', 'up', 'outside', scratch];
  const part = fc.constantFrom(...tricks, 'storage', ...path.split('/'));
  const start = fc.constantFrom('', '/helmchart', '/helmchart/paths', '/helmchart/paths/web');
  const paths = fc.tuple(start, fc.array(part, { minLength: 1, maxLength: 6 })).map((parts) => parts.flat().join('/'));
  await fc.assert(
    fc.asyncProperty(paths, async (asked) => {
      const expected = asked.split('?')[0] === `/${path}` ? [200, 'stored'] : [asked === '/' ? 200 : 404, ''];
      expect(await download(asked)).toEqual(expected);
    }),
    { seed: 7, numRuns: 400, examples: [['/helmchart/paths/up/outside'], [`/${path}`]] },
  );
});
