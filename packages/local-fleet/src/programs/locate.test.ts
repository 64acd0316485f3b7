import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { catalog, versionFits } from './catalog.ts';
import { locateIn } from './locate.ts';

let folder, places, server, published;

const script = (version) => `#!/bin/sh\necho tool v${version}\n`;
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');
const outputOf = (path) => execFileSync(path, { encoding: 'utf8' }).trim();
const putOnPath = (name, text) => writeFileSync(join(places.searchPath, name), text, { mode: 0o755 });

function tool(file = 'tool', member = undefined) {
  const url = `http://127.0.0.1:${server.address().port}`;
  const download = () => ({ url: `${url}/${file}`, checksumsUrl: `${url}/sums`, member });
  return { name: 'tool', condaPackage: 'tools', version: '2.5.0', oldest: '2.1.0', versionArgs: [], download };
}

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'locate '));
  places = { searchPath: join(folder, 'bin'), cache: join(folder, 'cache') };
  mkdirSync(places.searchPath);
  published = { '/tool': script('2.5.0'), '/sums': `${sha256(script('2.5.0'))}\n` };
  server = createServer(({ url }, response) => response.writeHead(published[url] ? 200 : 404).end(published[url]));
  await once(server.listen(0, '127.0.0.1'), 'listening');
});

afterEach(() => {
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

test.each([
  ['Kubernetes v1.34.3', '1.31.0', true],
  ['Kubernetes v1.9.9', '1.31.0', false],
  ['v4.2.0+g3e5ed4b', '4.2.0', true],
  ['v3.19.0', '4.2.0', false],
  ['v5.3.0', '4.2.0', false],
  ['etcd Version: 3.4.9\nGo Version: go3.13.15', '3.4.16', false],
  ['version 30GB 4.18  linux amd64', '4.18', true],
  ['version 30GB 4.09  linux amd64', '4.18', false],
  ['(devel)', '0.20.0', false],
])('judges %j against %s as %s', (output, oldest, fits) => {
  expect(versionFits(output, oldest)).toBe(fits);
});

test('prefers a program on PATH whose version fits', async () => {
  putOnPath('tool', script('2.1.0'));
  expect(await locateIn(places, tool())).toBe(join(places.searchPath, 'tool'));
});

test('downloads a program when the one on PATH is too old, and only once', async () => {
  putOnPath('tool', script('2.0.9'));
  const path = await locateIn(places, tool());
  published = {};
  expect(outputOf(path)).toBe('tool v2.5.0');
  expect(await locateIn(places, tool())).toBe(path);
});

test('takes a program out of an archive that a list of checksums names', async () => {
  putOnPath('packed', script('2.5.1'));
  const archive = execFileSync('tar', ['-czf', '-', '-C', folder, 'bin/packed']);
  published = { '/t.tar.gz': archive, '/sums': `${sha256('')}  other.tar.gz\n${sha256(archive)}  t.tar.gz\n` };
  expect(outputOf(await locateIn(places, tool('t.tar.gz', 'bin/packed')))).toBe('tool v2.5.1');
});

test.each([
  ['a file that differs from its checksum', { '/tool': script('6.6.6') }, /but its makers published/],
  ['a file that has no checksum', { '/sums': `${sha256('')}  other\n` }, /no checksum for tool/],
  ['a missing file', { '/tool': undefined }, /HTTP 404/],
])('refuses %s, and says what to do', async (_, change, cause) => {
  Object.assign(published, change);
  const error = await locateIn(places, tool()).catch((error) => error);
  expect(error.message).toMatch(cause);
  expect(error.message).toContain('Put tool 2.5.0 on PATH');
  expect(existsSync(join(places.cache, 'tools-2.5.0/bin/tool'))).toBe(false);
});

test('falls back to the download when conda fails', async () => {
  putOnPath('micromamba', '#!/bin/sh\nexit 1\n');
  const told = [];
  const path = await locateIn({ ...places, onInstall: (message) => told.push(message) }, tool());
  expect(outputOf(path)).toBe('tool v2.5.0');
  expect(told).toEqual([expect.stringContaining('conda-forge'), expect.stringContaining('127.0.0.1')]);
});

test('gives callers that install at once the same whole program, and leaves no partial files', async () => {
  const paths = await Promise.all([1, 2, 3, 4].map(() => locateIn(places, tool())));
  expect([...new Set(paths)].map(outputOf)).toEqual(['tool v2.5.0']);
  expect(readdirSync(places.cache)).toEqual(['tools-2.5.0']);
});

test('the images get the helm that the tests run', () => {
  const dockerfile = readFileSync(new URL('../../../../deploy/Dockerfile', import.meta.url), 'utf8');
  expect(dockerfile).toContain(`ARG HELM_VERSION=${catalog.helm.version}\n`);
});
