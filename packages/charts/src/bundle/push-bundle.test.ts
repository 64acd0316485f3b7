import { afterAll, expect, test } from '@jest/globals';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digestOf } from '../digest.ts';
import { closeServers, serve, type LoopbackServer } from '../fixtures/loopback-server.ts';
import { packedFiles } from '../fixtures/packed-files.ts';
import { openBundle } from './open-bundle.ts';
import { pushBundle } from './push-bundle.ts';
import { writeBundle } from './write-bundle.ts';

// These servers play the habits of hosted registries that the real ones in the end-to-end suites do not have.

const directory = mkdtempSync(join(tmpdir(), 'push-'));
const archive = await packedFiles({ 'web/Chart.yaml': 'name: web\nversion: 1.0.0' });
await writeBundle(join(directory, 'site.tar'), [{ name: 'web', version: '1.0.0', archive }]);
const bundle = await openBundle(join(directory, 'site.tar'));
afterAll(async () => {
  closeServers();
  await bundle.close();
  rmSync(directory, { recursive: true });
});

async function push({ host }: LoopbackServer, path = 'charts'): Promise<unknown[]> {
  const options = { url: `oci://${host}/${path}`, plainHttp: true, credentials: { username: 'me', password: 'pw' } };
  const pushed = [];
  for await (const one of pushBundle(bundle, options, new AbortController().signal)) pushed.push(one);
  return pushed;
}

test('asks for a token that may write, sends only the blob that is lacking, and keeps the token from its store', async () => {
  const store = await serve(() => ({ status: 201 }));
  const issuer = await serve(({ path }) =>
    path.includes('pull%2Cpush') ? { body: '{"token":"t"}' } : { status: 403 },
  );
  const challenge = `Bearer realm="${issuer.url}",scope="repository:charts/web:pull"`;
  const registry = await serve(({ path, authorization }, headers) => {
    if (authorization !== 'Bearer t') return { status: 401, headers: { 'www-authenticate': challenge } };
    if (path.endsWith('/uploads/')) return { status: 202, headers: { location: `${store.url}/up?state=a%20b` } };
    if (path.includes('/blobs/')) return path.endsWith(digestOf(archive)) ? undefined : {};
    return headers['content-type'] ? { status: 201 } : undefined;
  });
  expect(await push(registry)).toMatchObject([{ outcome: 'pushed', uploaded: archive.length }]);
  expect(store.requests).toEqual([{ path: `/up?state=a%20b&digest=${encodeURIComponent(digestOf(archive))}` }]);
});

test('says that a read-only registry takes no pushes, quoting only its error code', async () => {
  const body = '{"errors":[{"code":"UNSUPPORTED","message":"pw"}]}';
  const registry = await serve(({ path }) => (path.endsWith('/uploads/') ? { status: 405, body } : undefined));
  await expect(push(registry)).rejects.toThrow(/HTTP 405 Method Not Allowed \(UNSUPPORTED\), so it takes no pushes$/);
});

test('refuses an address with a tag before it sends anything', async () => {
  const registry = await serve(() => undefined);
  await expect(push(registry, 'charts/web:1.0.0')).rejects.toThrow('is no path of a registry');
  expect(registry.requests).toEqual([]);
});
