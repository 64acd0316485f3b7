import { digestOf, writeBundle } from '@beachhead/charts';
import { listen, type Logger } from '@beachhead/core';
import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, readdir, readFile, rename, rm, symlink, writeFile } from 'node:fs/promises';
import type { Server } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { registryHandler, registryServer } from './api/handler.ts';
import { answerFor, routeOf } from './api/routes.ts';
import { Library } from './bundles/library.ts';
import { registryFlags } from './flags.ts';

const root = await mkdtemp(join(tmpdir(), 'chart-registry-'));
const servers: Server[] = [];
afterAll(async () => {
  for (const server of servers) server.close().closeAllConnections();
  await rm(root, { recursive: true });
});
const quick = { seed: 7, numRuns: 40 };

async function chart(name: string, version: string, filler: string | Buffer = '') {
  const tar = pack();
  tar.entry({ name: `${name}/Chart.yaml` }, `apiVersion: v2\nname: ${name}\nversion: ${version}\n`);
  for (let part = 0; part * 2 ** 22 < filler.length; part++) {
    tar.entry({ name: `${name}/filler-${part}` }, filler.slice(part * 2 ** 22, (part + 1) * 2 ** 22));
  }
  tar.finalize();
  const archive = gzipSync(await buffer(tar), { level: 0 });
  return { name, version, archive };
}

/** A registry over a folder of its own. */
async function registry(sourcesIn = (folder: string) => [{ location: folder, prefix: 'charts' }]) {
  const [folder, storage] = [await mkdtemp(join(root, 'bundles-')), await mkdtemp(join(root, 'storage-'))];
  const said: string[] = [];
  const say = (message: string, fields?: object) => void said.push(`${message} ${JSON.stringify(fields)}`);
  const log: Logger = { debug: say, info: say, warn: say, error: say, child: () => log };
  const library = new Library(sourcesIn(folder), storage, log);
  const server = registryServer(
    registryHandler(library, () => undefined),
    undefined,
  );
  servers.push(server);
  const origin = `http://127.0.0.1:${await listen(server, { host: '127.0.0.1', port: 0 }, '')}`;
  const get = (path: string, init?: RequestInit) => fetch(new URL(path, `${origin}/v2/charts/`), init);
  const put = async (file: string, ...charts) => {
    await writeBundle(join(folder, file), charts);
    await library.scan();
  };
  const tags = async (name: string) => (await (await get(`${name}/tags/list`)).json()).tags;
  return { folder, storage, library, server, said, get, put, tags };
}

const bytesOf = async (reply: Response) => Buffer.from(await reply.arrayBuffer());
const dns = await chart('dns', '1.2.3');
const blob = `dns/blobs/${digestOf(dns.archive)}`;

describe('the API', () => {
  const versions = ['1.10.0', '1.2.4+b.1', '1.2.4-rc.1', 'v2.0.0'];
  const served = (async () => {
    const made = await registry();
    await made.put(
      'a.tar',
      dns,
      await chart('web', '1.0.0'),
      ...(await Promise.all(versions.map((v) => chart('dns', v)))),
    );
    return made;
  })();
  const get = async (path: string, init?: RequestInit) => (await served).get(path, init);

  test('gives a manifest by tag and by digest, and the same headers to HEAD', async () => {
    const manifest = await bytesOf(await get('dns/manifests/1.2.3'));
    const digest = digestOf(manifest);
    for (const reference of ['1.2.3', digest, encodeURIComponent(digest)]) {
      for (const method of ['GET', 'HEAD']) {
        const reply = await get(`dns/manifests/${reference}`, { method });
        expect(Object.fromEntries(reply.headers)).toMatchObject({
          'content-type': 'application/vnd.oci.image.manifest.v1+json',
          'content-length': String(manifest.length),
          'docker-content-digest': digest,
          'docker-distribution-api-version': 'registry/2.0',
        });
        expect(await bytesOf(reply)).toEqual(method === 'GET' ? manifest : Buffer.alloc(0));
      }
    }
    expect(await bytesOf(await get(`dns/blobs/${JSON.parse(String(manifest)).layers[0].digest}`))).toEqual(dns.archive);
  });

  test.each([
    ['v1.2.3', '1.2.3'],
    ['2.0.0', 'v2.0.0'],
  ])('finds %s under the tag %s', async (asked, tag) => {
    const { annotations } = await (await get(`dns/manifests/${asked}`)).json();
    expect(annotations['org.opencontainers.image.version']).toBe(tag);
  });

  test.each([
    ['GET', 'none/tags/list', 404, 'NAME_UNKNOWN'],
    ['GET', '/v2/dns/manifests/1.2.3', 404, 'NAME_UNKNOWN'],
    ['GET', 'DNS/tags/list', 400, 'NAME_INVALID'],
    ['GET', 'dns/manifests/latest', 404, 'MANIFEST_UNKNOWN'],
    ['GET', 'dns/manifests/%E0%', 404, 'MANIFEST_UNKNOWN'],
    ['GET', blob.replace('blobs', 'manifests'), 404, 'MANIFEST_UNKNOWN'],
    ['GET', 'dns/manifests/sha256:short', 400, 'DIGEST_INVALID'],
    ['GET', 'dns/blobs/1.2.3', 400, 'DIGEST_INVALID'],
    ['GET', blob.replace('dns', 'web'), 404, 'BLOB_UNKNOWN'],
    ['GET', `dns/blobs/sha512:${'0'.repeat(128)}`, 404, 'BLOB_UNKNOWN'],
    ['GET', 'dns/tags/list?n=-1', 400, 'UNSUPPORTED'],
    ['GET', 'dns/referrers/1.2.3', 400, 'DIGEST_INVALID'],
    ['GET', blob.replace('blobs', 'others'), 404, 'UNSUPPORTED'],
    ['POST', 'dns/blobs/uploads/', 405, 'UNSUPPORTED'],
    ['PATCH', 'dns/blobs/uploads/1', 405, 'UNSUPPORTED'],
    ['PUT', 'dns/manifests/1.2.3', 405, 'UNSUPPORTED'],
    ['DELETE', blob, 405, 'UNSUPPORTED'],
  ])('answers %s %s with %d %s', async (method, path, status, code) => {
    const reply = await get(path, { method });
    expect([reply.status, await reply.json()]).toEqual([status, { errors: [{ code, message: expect.any(String) }] }]);
    expect(reply.headers.get('allow')).toBe(status === 405 ? 'GET, HEAD' : null);
  });

  test.each([1, 2, 5, 6])('lists every tag once, in lexical order, %d to a page', async (n) => {
    const pages: string[][] = [];
    for (let next: string | undefined = `dns/tags/list?n=${n}`; next;) {
      const reply = await get(next);
      pages.push((await reply.json()).tags);
      next = /^<(.*)>; rel="next"$/.exec(reply.headers.get('link') ?? '')?.[1];
    }
    expect(pages.flat()).toEqual(['1.10.0', '1.2.3', '1.2.4-rc.1', '1.2.4_b.1', 'v2.0.0']);
    expect(pages).toHaveLength(Math.ceil(5 / n));
  });

  test.each([
    ['dns/tags/list?n=0', { name: 'charts/dns', tags: [] }],
    ['dns/tags/list?last=1.9', { name: 'charts/dns', tags: ['v2.0.0'] }],
    ['/v2/_catalog', { repositories: ['charts/dns', 'charts/web'] }],
    ['/v2/', {}],
  ])('answers %s with no further page', async (path, document) => {
    const reply = await get(path);
    expect([reply.status, await reply.json(), reply.headers.get('link')]).toEqual([200, document, null]);
  });

  test('gives any range of a blob, and no byte of its neighbours', async () => {
    const size = dns.archive.length;
    const property = fc.asyncProperty(fc.nat(size - 1), fc.nat(size), async (start, more) => {
      const reply = await get(blob, { headers: { range: `bytes=${start}-${start + more}` } });
      const range = `bytes ${start}-${Math.min(start + more, size - 1)}/${size}`;
      expect([reply.status, reply.headers.get('content-range')]).toEqual([206, range]);
      expect(await bytesOf(reply)).toEqual(dns.archive.subarray(start, start + more + 1));
    });
    await fc.assert(property, quick);
  });

  test.each([
    [{ range: 'bytes=10-' }, 206, 10],
    [{ range: 'bytes=-10' }, 206, -10],
    [{ range: 'bytes=-999999' }, 200, 0],
    [{ range: 'bytes=0-1,5-6' }, 200, 0],
    [{ range: 'lines=1-2' }, 200, 0],
    [{ range: 'bytes=10-', 'if-range': '"other"' }, 200, 0],
    [{ 'if-none-match': `"${digestOf(dns.archive)}"` }, 304, Infinity],
  ])('answers %j with %d', async (headers, status, start) => {
    const reply = await get(blob, { headers });
    expect([reply.status, await bytesOf(reply)]).toEqual([status, dns.archive.subarray(start)]);
  });

  test('gives the size with a range that lies beyond it', async () => {
    const { status, headers } = await get(blob, { headers: { range: `bytes=${dns.archive.length}-` } });
    expect([status, headers.get('content-range')]).toEqual([416, `bytes */${dns.archive.length}`]);
  });

  test('has an answer for any request', async () => {
    const { catalog } = (await served).library;
    const start = fc.constantFrom(
      '',
      '/v2/',
      '/v2/charts/dns/manifests/',
      '/v2/charts/dns/tags/list?',
      `/v2/charts/${blob}?`,
    );
    const property = fc.property(start, fc.string(), fc.stringMatching(/^bytes=[\d,-]*$/), (path, rest, range) => {
      const { status } = answerFor(catalog, routeOf(path + rest), { method: 'GET', headers: { range } });
      expect([200, 206, 400, 404, 416]).toContain(status);
    });
    fc.assert(property, { ...quick, numRuns: 300 });
  });
});

describe('bundles', () => {
  test('are merged, replaced and dropped as their files are, and read only when they change', async () => {
    const { folder, storage, library, said, put, tags } = await registry();
    await put('a.tar', dns);
    await put('b.tar', await chart('dns', '2.0.0'));
    await put('.hidden.tar', await chart('dns', '9.0.0'));
    await put('c.tar.partial', await chart('dns', '9.0.0'));
    expect([await tags('dns'), said.length]).toEqual([['1.2.3', '2.0.0'], 2]);
    await put('b.tar', await chart('dns', '3.0.0'));
    await rm(join(folder, 'a.tar'));
    await library.scan();
    expect(await tags('dns')).toEqual(['3.0.0']);
    expect(await readdir(storage)).toEqual([]);
  });

  test('keep their last good contents when damaged in place, and the blob is named once', async () => {
    const { folder, library, said, get, put, tags } = await registry();
    await put('a.tar', dns);
    const path = join(folder, 'a.tar');
    const bytes = await readFile(path);
    bytes[bytes.indexOf(dns.archive) + 100] ^= 1;
    await writeFile(path, bytes);
    await library.scan();
    await library.scan();
    const refusal = new RegExp(`Bundle refused.*"error":"${path}.*blob ${digestOf(dns.archive)}`);
    expect(said.slice(1)).toEqual([expect.stringMatching(refusal)]);
    expect([await bytesOf(await get(blob)), library.ready]).toEqual([dns.archive, true]);
    await put('a.tar', await chart('dns', '2.0.0'));
    expect([await tags('dns'), library.holdings[0]?.problem]).toEqual([['2.0.0'], undefined]);
  });

  test('stay while their folder cannot be read', async () => {
    const { folder, library, said, put, tags } = await registry();
    await put('a.tar', dns);
    await rename(folder, `${folder}-away`);
    await library.scan();
    expect([await tags('dns'), said.at(-1)]).toEqual([['1.2.3'], expect.stringContaining('correct --bundles')]);
    await rename(`${folder}-away`, folder);
    await library.scan();
    expect(library.holdings).toMatchObject([{ problem: undefined }]);
  });

  test('are tried again when there was nowhere to copy them, and a replica with only refusals is not ready', async () => {
    const { folder, storage, library, put, tags } = await registry();
    await rm(storage, { recursive: true });
    await symlink('nowhere', join(folder, 'broken.tar'));
    await mkdir(join(folder, 'folder.tar'));
    await put('a.tar', dns);
    expect(library.ready).toBe(false);
    await mkdir(storage);
    await library.scan();
    expect([await tags('dns'), library.ready]).toEqual([['1.2.3'], true]);
    expect(library.holdings.map(({ problem }) => problem)).toEqual([
      undefined,
      expect.stringContaining('ENOENT'),
      expect.stringContaining('is not a file'),
    ]);
  });

  test.each(['1.2.3', 'v1.2.3'])('that disagree about %s give way to the later name', async (version) => {
    const { said, get, put } = await registry();
    const other = await chart('dns', version, 'other');
    await put('b.tar', other);
    await put('a.tar', dns);
    expect((await (await get('dns/manifests/1.2.3')).json()).layers[0].digest).toBe(digestOf(other.archive));
    expect(said.at(-1)).toMatch(/disagree.*served":".*b\.tar","hidden":".*a\.tar/);
    expect(await bytesOf(await get(blob))).toEqual(dns.archive);
  });

  test.each([
    ['a.tar', 'b.tar'],
    ['b.tar', 'a.tar'],
  ])('that hold one archive give the tag to the one with its provenance, in %s', async (signed, plain) => {
    const { said, get, put } = await registry();
    await put(signed, { ...dns, provenance: Buffer.from('signed') });
    await put(plain, dns);
    const { layers } = await (await get('dns/manifests/1.2.3')).json();
    expect(String(await bytesOf(await get(`dns/blobs/${layers[1].digest}`)))).toBe('signed');
    expect(said.join()).not.toContain('disagree');
  });

  test('may each have a path of their own, or none', async () => {
    const { get, put } = await registry((folder) =>
      registryFlags.bundles
        .parse(`team/a=${folder}/a.tar, ${folder}/a.tar`)
        .map(({ location, prefix = '' }) => ({ location, prefix })),
    );
    await put('a.tar', dns);
    expect(await (await get('/v2/_catalog')).json()).toEqual({ repositories: ['dns', 'team/a/dns'] });
  });

  test('finish a download that began before they were replaced', async () => {
    const { get, put } = await registry();
    const large = await chart('dns', '1.0.0', randomBytes(12 * 2 ** 20));
    await put('a.tar', large);
    const begun = await get(`dns/blobs/${digestOf(large.archive)}`);
    await put('a.tar', dns);
    expect(digestOf(await bytesOf(begun))).toBe(digestOf(large.archive));
  }, 30_000);
});

test.each([
  ['bundles', ' , ', 'Name a bundle'],
  ['bundles', 'Team=/a', '"Team" is not a registry path'],
  ['pathPrefix', 'a//b', 'is not a registry path'],
  ['tlsHosts', 'a.example:443', 'Leave out any scheme, port and path'],
  ['caNamespaces', 'team-*', 'Name each one in full'],
  ['caLifetime', '1s', 'Use 10s or more'],
])('refuses the flag %s "%s"', (flag, text, fix) => {
  expect(() => registryFlags[flag].parse(text)).toThrow(fix);
});
