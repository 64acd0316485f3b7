import { findCondition } from '@beachhead/core';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { dirname } from 'node:path';
import { useFleet } from '../../harness/index.ts';
import { gitBackend } from '../../harness/servers/git-server.ts';
import { filesOf, gitTenant } from './git-tenant.ts';

const fleet = useFleet({ apps: ['source-fetcher'], args: { 'source-fetcher': ['--git-max-size=100000'] } });
const condition = (object, type) => findCondition(object.status.conditions, type);
const secretRef = { name: 'login' };

let shared;
const servers = [];
beforeAll(async () => void (shared = await fleet.addGitServer()));
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

async function hostOf(server) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}`;
}

async function tenant(files: object = { 'a.txt': 'a' }, server = shared) {
  const team = await gitTenant(fleet.hub);
  const repository = await server.create(team.namespace);
  const first = await repository.commit(files);
  const apply = (spec?) => team.apply({ url: repository.url, ...spec });
  return { ...team, ...repository, apply, first, master: `master@sha1:${first}` };
}

test.concurrent('follows master, and downloads only when it has moved', async () => {
  const { apply, ready, commit, first, master, namespace } = await tenant();
  const posts = () => shared.requests.filter((line) => line.startsWith(`POST /${namespace}/`)).length;
  await apply();
  const { status } = await ready(master);
  expect(status.artifact.path).toBe(`gitrepository/${namespace}/charts/${first}.tar.gz`);
  expect(status.url).toBeUndefined();

  const before = posts();
  await apply();
  expect((await ready(master)).status.artifact).toEqual(status.artifact);
  // The one request is that for the list of references.
  expect(posts() - before).toBe(1);

  const second = await commit({ 'b.txt': 'b' });
  await apply();
  expect(await filesOf(await ready(`master@sha1:${second}`))).toEqual(['a.txt', 'b.txt']);
});

test.concurrent('takes the first that is set of commit, name, tag, semver and branch', async () => {
  const { apply, ready, fails, commit, git, first } = await tenant();
  await git('tag', '--message=First', 'v1.0.0');
  const second = await commit({ 'b.txt': 'b' });
  await git('tag', 'v1.10.0');
  await git('update-ref', 'refs/pull/7/head', second);
  await git('switch', '--create', 'next');
  const third = await commit({ 'c.txt': 'c' });
  await git('tag', 'v2.0.0');
  let ref = {};
  for (const [more, revision] of [
    [{ branch: 'next' }, `next@sha1:${third}`],
    [{ semver: '>=1.0.0, <2.0.0' }, `v1.10.0@sha1:${second}`],
    [{ tag: 'v1.0.0' }, `v1.0.0@sha1:${first}`],
    [{ name: 'refs/pull/7/head' }, `refs/pull/7/head@sha1:${second}`],
    [{ commit: first }, `next@sha1:${first}`],
  ] as const) {
    await apply({ ref: (ref = { ...ref, ...more }) });
    await ready(revision);
  }
  await apply({ ref: { commit: second } });
  expect(await filesOf(await ready(`sha1:${second}`))).toEqual(['a.txt', 'b.txt']);
  await apply({ ref: { commit: third, branch: 'master' } });
  await fails('GitOperationFailed', `refs/heads/master has no commit ${third}`);
});

test.concurrent('takes the later commit of two tags with an equal version', async () => {
  const { apply, ready, git, directory } = await tenant();
  await git('tag', '1.0.0+a');
  const tree = await git('rev-parse', 'HEAD^{tree}');
  const person = 'test <test@example.com> 4000000000 +0000';
  await writeFile(`${directory}/later`, `tree ${tree}\nauthor ${person}\ncommitter ${person}\n\nLater\n`);
  const later = await git('hash-object', '-w', '-t', 'commit', 'later');
  await git('tag', '1.0.0+b', later);
  await apply({ ref: { semver: '1.x' } });
  await ready(`1.0.0+b@sha1:${later}`);
});

test.concurrent('leaves out a .zip by default, keeps it with an ignore rule, and never stores a link', async () => {
  const files = { 'a.txt': 'a', 'files/a.zip': 'zip', '.gitignore': '*.txt', out: { link: '../outside' } };
  const { apply, ready, master } = await tenant(files);
  await apply();
  const plain = await ready(master);
  expect(await filesOf(plain)).toEqual(['a.txt']);
  await apply({ ignore: '!*.zip' });
  expect(await filesOf(await ready(master))).toEqual(['a.txt', 'files/a.zip']);
  await apply();
  const { status } = await ready(master);
  expect([status.artifact.digest, status.observedIgnore]).toEqual([plain.status.artifact.digest, undefined]);
});

test.concurrent('applies a .sourceignore below its folder, and spec.ignore after it', async () => {
  const files = { 'a.md': '', 'a.png': '', 'web/.sourceignore': '*.md', 'web/b.md': '', 'web/c.md': '' };
  const { apply, ready, master } = await tenant(files);
  await apply({ ignore: '!c.md' });
  expect(await filesOf(await ready(master))).toEqual(['a.md', 'a.png', 'web/.sourceignore', 'web/c.md']);
});

test.concurrent('stores submodules on request, and only the folders of sparseCheckout', async () => {
  const { apply, ready, fails, commit, git, namespace } = await tenant({ 'a.txt': 'a', 'lib-b/b.txt': 'b' });
  const pinned = await (await shared.create(`${namespace}-lib`)).commit({ 'c.txt': 'c', 'web/d.txt': 'd' });
  await git('update-index', '--add', '--cacheinfo', `160000,${pinned},lib`);
  const link = async (url) =>
    `master@sha1:${await commit({ '.gitmodules': `[submodule "x"]\npath = lib\nurl = ${url}\n` })}`;
  const revision = await link(`../${namespace}-lib`);
  await apply();
  expect(await filesOf(await ready(revision))).toEqual(['a.txt', 'lib-b/b.txt']);
  await apply({ recurseSubmodules: true, sparseCheckout: ['./lib'] });
  expect(await filesOf(await ready(revision))).toEqual(['lib/c.txt', 'lib/web/d.txt']);
  await apply({ sparseCheckout: ['nowhere'] });
  await fails('GitOperationFailed', 'Correct spec.sparseCheckout[0]');
  await link(`file://${(await shared.create(`${namespace}-local`)).directory}`);
  await apply({ recurseSubmodules: true });
  await fails('GitOperationFailed', 'a submodule with no http, https or ssh address');
});

test.concurrent('keeps the last archive when a commit is too large, as a download or unpacked', async () => {
  const { apply, ready, fails, commit, master } = await tenant();
  await apply();
  await ready(master);
  await commit({ big: 'x'.repeat(200_000) });
  await apply();
  await fails('GitOperationFailed', 'are larger than the limit of 100000 bytes');
  await commit({ big: randomBytes(200_000) });
  await apply();
  const failed = await fails('GitOperationFailed', 'the download is larger than the limit');
  expect(condition(failed, 'ArtifactOutdated')).toMatchObject({ reason: 'NewRevision' });
  expect(await filesOf(failed)).toEqual(['a.txt']);
});

test.concurrent('uses a CA and a password as soon as the Secret has them, and shows neither', async () => {
  const auth = { username: 'reader', password: 'open $(sesame) @:/%' };
  const server = await fleet.addGitServer({ tls: true, auth });
  const { apply, ready, fails, secret, master } = await tenant(undefined, server);
  await apply({ secretRef });
  await fails('AuthenticationFailed', 'does not exist. Create it');
  await secret('login', auth);
  await fails('GitOperationFailed', "Put the server's CA under ca.crt");
  await secret('login', { ...auth, password: 'wrong sesame', 'ca.crt': server.caCert });
  const refused = await fails('GitOperationFailed', 'Put a valid username and password');
  await secret('login', { ...auth, 'ca.crt': server.caCert });
  await ready(master);
  expect(JSON.stringify(refused) + fleet.app('source-fetcher').log()).not.toContain('sesame');
});

test.concurrent('presents a client certificate and a bearer token', async () => {
  const { apply, ready, secret, master, directory, namespace } = await tenant();
  const ca = await CertificateAuthority.create();
  const serve = gitBackend(dirname(directory));
  const host = await hostOf(
    https.createServer(
      { ...(await ca.issueServer(['127.0.0.1'])), ca: ca.cert, requestCert: true },
      (request, response) =>
        request.headers.authorization === 'Bearer ticket' ? serve(request, response) : response.writeHead(403).end(),
    ),
  );
  const { cert, key } = await ca.issueClient('reader');
  await secret('login', { 'ca.crt': ca.cert, 'tls.crt': cert, 'tls.key': key, bearerToken: 'ticket' });
  await apply({ url: `https://${host}/${namespace}`, secretRef });
  await ready(master);
});

test.concurrent('gives no credential to the server that a redirect leads to', async () => {
  const auth = { username: 'reader', password: 'secret' };
  const server = await fleet.addGitServer({ auth });
  const { apply, fails, secret, namespace } = await tenant(undefined, server);
  const host = await hostOf(
    http.createServer((request, response) => response.writeHead(302, { location: server.url + request.url }).end()),
  );
  await secret('login', auth);
  await apply({ url: `http://${host}/${namespace}`, secretRef });
  await fails('GitOperationFailed', 'could not read Username');
  await secret('login', { bearerToken: 'ticket' });
  await fails('GitOperationFailed', 'A bearerToken does not follow redirects');
});

test.concurrent('goes through the proxy of proxySecretRef', async () => {
  const { apply, ready, secret, master, directory, namespace } = await tenant();
  const serve = gitBackend(dirname(directory));
  const host = await hostOf(
    http.createServer((request, response) =>
      request.headers['proxy-authorization'] === `Basic ${btoa('user:p@ss')}`
        ? serve(request, response)
        : response.writeHead(407, { 'proxy-authenticate': 'Basic realm="test"' }).end(),
    ),
  );
  await secret('proxy', { address: `http://${host}`, username: 'user', password: 'p@ss' });
  await apply({ proxySecretRef: { name: 'proxy' } });
  await ready(master);
  expect(shared.requests.filter((line) => line.includes(`/${namespace}/`))).toEqual([]);
});

test.concurrent('leaves the name of its server to a SOCKS proxy', async () => {
  const { apply, ready, secret, master, url } = await tenant();
  const proxy = await fleet.addForwardProxy({ scheme: 'socks5' });
  await secret('proxy', { address: `socks5://${proxy.host}` });
  await apply({ url: url.replace('127.0.0.1', 'git.test'), proxySecretRef: { name: 'proxy' } });
  await ready(master);
  expect(proxy.asked).toContain(`SOCKS git.test:${new URL(url).port}`);
});

test.concurrent('says why a repository is of no use', async () => {
  const { apply, fails, namespace } = await tenant();
  await apply({ ref: { branch: 'main' } });
  await fails('GitOperationFailed', 'no refs/heads/main (it has refs/heads/master)');
  await apply({ url: (await shared.create(`${namespace}-empty`)).url });
  await fails('EmptyGitRepository', 'Push a commit');
  await apply({ url: `http://${await hostOf(http.createServer())}/silent`, timeout: '300ms' });
  await fails('GitOperationFailed', 'raise spec.timeout');
});

test.concurrent('stalls on a spec that cannot work, and names the field', async () => {
  const { apply, fails } = await tenant();
  for (const [spec, reason, text] of [
    [{ url: 'ssh://git@127.0.0.1:team/charts' }, 'URLInvalid', 'spec.url'],
    [{ ref: { commit: 'abc123' } }, 'GitOperationFailed', 'spec.ref.commit'],
    [{ ref: { branch: 'a:b' } }, 'GitOperationFailed', 'spec.ref.branch'],
    [{ ref: { semver: 'newest' } }, 'GitOperationFailed', 'spec.ref.semver'],
    [{ verify: { secretRef } }, expect.any(String), 'spec.verify'],
  ]) {
    await apply(spec);
    expect(condition(await fails(reason, text), 'Stalled')).toMatchObject({ status: 'True' });
  }
});
