import { exportKubeconfig, KubeClient, loadKubeconfig } from '@beachhead/core';
import { CertificateAuthority, locateProgram } from '@beachhead/local-fleet';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { parse, stringify } from 'yaml';
import { beachhead, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const environment = { ...process.env };
const root = mkdtempSync(join(tmpdir(), 'kubeconfigs-'));
/** Cluster `a` has an intermediate CA. Each has the ServiceAccounts `ann` and `bob`, whose tokens are under those names. */
let a, b, proxies, proxyCa;

beforeAll(async () => {
  const own = fleet.addCluster('a', { intermediateCa: true, kubelet: false, crds: true });
  [a, b] = await Promise.all([own.then(accessTo), accessTo(fleet.workloads[1]), locateProgram('kubectl')]);
  proxyCa = await CertificateAuthority.create();
  proxies = {
    http: await fleet.addForwardProxy({ login: 'me:p@ss' }),
    socks5: await fleet.addForwardProxy({ scheme: 'socks5', login: 'me:p@ss' }),
    https: await fleet.addForwardProxy({ scheme: 'https', certificate: await proxyCa.issueServer(['127.0.0.1']) }),
  };
});
afterEach(() => void (process.env = { ...environment }));
afterAll(() => rmSync(root, { recursive: true }));

async function accessTo(cluster) {
  const { clusters, users } = parse(cluster.kubeconfig);
  const tokenOf = async (name) => parse((await cluster.addAdministrator(name)).kubeconfig).users[0].user.token;
  const [ann, bob] = await Promise.all([tokenOf('ann'), tokenOf('bob')]);
  return { real: cluster, cluster: clusters[0].cluster, admin: users[0].user, ann, bob };
}

const decoded = (text) => Buffer.from(text, 'base64').toString();
const listOf = (field, entries = {}) => Object.entries(entries).map(([name, value]) => ({ name, [field]: value }));
const file = ({ current, contexts, clusters, users }: Record<string, unknown>) =>
  stringify({
    ...{ apiVersion: 'v1', kind: 'Config', 'current-context': current },
    ...{ contexts: listOf('context', contexts), clusters: listOf('cluster', clusters), users: listOf('user', users) },
  });
/** A whole kubeconfig, in which everything has one name. */
const whole = (name, { cluster }, user, more = {}) =>
  file({
    current: name,
    contexts: { [name]: { cluster: name, user: name, namespace: `of-${name}` } },
    clusters: { [name]: { ...cluster, ...more } },
    users: { [name]: user },
  });
const onA = (user, more?) => ({ files: { config: whole('a', a, user, more) } });
const both = () => ({ a: whole('a', a, { token: a.ann }), b: whole('b', b, { token: b.bob }) });

/** Notes what it was told in `told`, and prints the credential that `STATUS` holds. */
const PLUGIN = `#!/bin/sh
printf '%s\\n' "$KUBERNETES_EXEC_INFO" >> "$(dirname "$0")/told"
[ -z "$PROMPT" ] || echo "$PROMPT" >&2
printf '{"apiVersion":"client.authentication.k8s.io/%s","kind":"ExecCredential","status":%s}' "$1" "$STATUS"
`;
const plugin = (status, more = {}, version = 'v1') => ({
  apiVersion: `client.authentication.k8s.io/${version}`,
  ...{ command: './login', args: [version], env: [{ name: 'STATUS', value: JSON.stringify(status) }] },
  ...(version === 'v1' && { interactiveMode: 'IfAvailable' }),
  ...more,
});
const withPlugin = (user, more?) => ({ files: { ...onA(user, more).files, login: PLUGIN } });
const proxyUrl = (scheme) => `${scheme}://me:p%40ss@${proxies[scheme].host}`;
/** This address leads to loopback too, but is not one of those that skip a proxy anyway. */
const notLoopback = () => ({
  server: a.cluster.server.replace('127.0.0.1', '0.0.0.0'),
  'tls-server-name': '127.0.0.1',
});

/** Writes the files, and sets the environment for kubectl and for this process alike. */
function arrange({ files, list = ['config'], env = {} }) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content as string, { mode: 0o700 });
  }
  const KUBECONFIG = list.map((name) => name && join(folder, name)).join(':');
  process.env = { PATH: environment.PATH, HOME: folder, KUBECONFIG, ...env };
  return folder;
}

async function kubectl(args) {
  const running = promisify(execFile)(await locateProgram('kubectl'), args, { env: process.env });
  running.child.stdin.end();
  return (await running).stdout;
}

async function asKubectl({ kubeconfig, context }) {
  const flags = [`--kubeconfig=${kubeconfig ?? ''}`, `--context=${context ?? ''}`];
  const { status } = JSON.parse(await kubectl(['auth', 'whoami', '--output=json', ...flags]));
  const [system, namespace] = await Promise.all([
    kubectl(['get', '--raw=/api/v1/namespaces/kube-system', ...flags]),
    kubectl(['config', 'view', '--minify', '--output=jsonpath={.contexts[0].context.namespace}', ...flags]),
  ]);
  return { cluster: JSON.parse(system).metadata.uid, user: status.userInfo, namespace };
}

async function asUs(client) {
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  try {
    const { status } = await client.request({
      method: 'POST',
      path: `/apis/${body.apiVersion}/selfsubjectreviews`,
      body,
    });
    const { metadata } = await client.request({ path: '/api/v1/namespaces/kube-system' });
    return { cluster: metadata.uid, user: status.userInfo, namespace: client.namespace ?? '' };
  } finally {
    client.close();
  }
}

const usedProxies = () => Object.keys(proxies).filter((scheme) => proxies[scheme].asked.splice(0).length > 0);

// The third column is what kubectl is known to do, so that two equal failures cannot pass.
test.each<[string, () => object, string]>([
  ['the first of two files', () => ({ files: both(), list: ['a', 'b'] }), 'ann on a'],
  ['the same files in the other order', () => ({ files: both(), list: ['b', 'a'] }), 'bob on b'],
  ['a context of the second file', () => ({ files: both(), list: ['a', 'b'], context: 'b' }), 'bob on b'],
  ['--kubeconfig before the variable', () => ({ files: both(), list: ['a'], flag: 'b' }), 'bob on b'],
  [
    'missing, empty and repeated files',
    () => ({ files: { ...both(), empty: '' }, list: ['absent', '', 'empty', 'b', 'b', 'a'] }),
    'bob on b',
  ],
  [
    'names that both files have',
    () => ({ files: { 1: whole('x', a, { token: a.bob }), 2: whole('x', b, b.admin) }, list: ['1', '2'] }),
    'bob on a',
  ],
  [
    'a context whose parts are in other files',
    () => ({
      files: {
        ...both(),
        none: file({ current: '' }),
        mine: file({ current: 'x', contexts: { x: { cluster: 'b', user: 'x' } }, users: { x: b.admin } }),
      },
      list: ['none', 'mine', 'a', 'b'],
    }),
    'admin on b',
  ],
  ['the file in the home folder', () => ({ files: { '.kube/config': both().b }, list: [] }), 'bob on b'],
  [
    'that file, in a Pod too',
    () => ({ files: { '.kube/config': both().b }, list: [], env: { KUBERNETES_SERVICE_HOST: '127.0.0.1' } }),
    'bob on b',
  ],
  [
    'a byte-order mark and CRLF',
    () => ({ files: { config: `\ufeff${both().a.replaceAll('\n', '\r\n')}` } }),
    'ann on a',
  ],
  ['a key that is there twice', () => ({ files: { config: `current-context: x\n${both().a}` } }), 'ann on a'],
  [
    'paths from the folder of their own file',
    () => ({
      files: {
        first: file({ current: 'a' }),
        'in/config': whole(
          'a',
          { cluster: { server: a.cluster.server, 'certificate-authority': 'ca.crt' } },
          { 'client-certificate': '../me.crt', 'client-key': './me.key' },
        ),
        'in/ca.crt': decoded(a.cluster['certificate-authority-data']),
        'me.crt': decoded(a.admin['client-certificate-data']),
        'in/me.key': decoded(a.admin['client-key-data']),
      },
      list: ['first', 'in/config'],
    }),
    'admin on a',
  ],
  ['a tokenFile', () => ({ files: { ...onA({ tokenFile: 'token' }).files, token: `${a.bob}\n` } }), 'bob on a'],
  [
    'a tokenFile and a token',
    () => ({ files: { ...onA({ tokenFile: 't', token: a.ann }).files, t: a.bob } }),
    'bob on a',
  ],
  ['a token and a lost tokenFile', () => onA({ tokenFile: 'absent', token: a.ann }), 'ann on a'],
  [
    'impersonation',
    () =>
      onA({
        ...{ token: a.ann, as: 'zoë', 'as-uid': '7', 'as-groups': ['system:masters', 'a, b'] },
        'as-user-extra': { 'example.com/why': ['one', 'two'] },
      }),
    'zoë on a',
  ],
  [
    'an OIDC token that is still good',
    () => {
      const config = { 'id-token': a.bob, 'client-id': 'x', 'idp-issuer-url': a.cluster.server };
      return onA({ 'auth-provider': { name: 'oidc', config } });
    },
    'bob on a',
  ],
  ['a login plugin', () => withPlugin({ exec: plugin({ token: a.bob }) }), 'bob on a'],
  ['an older login plugin', () => withPlugin({ exec: plugin({ token: a.ann }, {}, 'v1beta1') }), 'ann on a'],
  [
    'a login plugin that gives a certificate',
    () => {
      const [clientCertificateData, clientKeyData] = ['client-certificate-data', 'client-key-data'].map((field) =>
        decoded(a.admin[field]),
      );
      return withPlugin({ exec: plugin({ clientCertificateData, clientKeyData }) });
    },
    'admin on a',
  ],
  ['a token beside a login plugin', () => withPlugin({ token: a.ann, exec: plugin({ token: a.bob }) }), 'ann on a'],
  [
    'no check of the certificate',
    () => onA({ token: a.ann }, { 'certificate-authority-data': undefined, 'insecure-skip-tls-verify': true }),
    'ann on a',
  ],
  ['an IP address behind an HTTP proxy', () => onA(a.admin, { 'proxy-url': proxyUrl('http') }), 'admin on a by http'],
  [
    'an IP address behind a SOCKS proxy',
    () => onA(a.admin, { 'proxy-url': proxyUrl('socks5') }),
    'admin on a by socks5',
  ],
  [
    'a name that only a SOCKS proxy knows',
    () => {
      const server = a.cluster.server.replace('127.0.0.1', 'hub.test');
      return onA(a.admin, { ...notLoopback(), server, 'proxy-url': proxyUrl('socks5') });
    },
    'admin on a by socks5',
  ],
  [
    'HTTPS_PROXY',
    () => ({ ...onA(a.admin, notLoopback()), env: { HTTPS_PROXY: proxyUrl('http') } }),
    'admin on a by http',
  ],
  [
    'proxy-url before HTTPS_PROXY',
    () => ({
      ...onA(a.admin, { ...notLoopback(), 'proxy-url': proxyUrl('socks5') }),
      env: { HTTPS_PROXY: proxyUrl('http') },
    }),
    'admin on a by socks5',
  ],
  [
    'a range in no_proxy',
    () => ({ ...onA(a.admin, notLoopback()), env: { https_proxy: proxyUrl('http'), no_proxy: '.svc,0.0.0.0/8' } }),
    'admin on a',
  ],
  ['loopback with HTTPS_PROXY', () => ({ ...onA(a.admin), env: { HTTPS_PROXY: proxyUrl('http') } }), 'admin on a'],
])('reaches the same server as kubectl, as the same user: %s', async (_, make, expected) => {
  const given = make() as { files: object; flag?: string; context?: string };
  const folder = arrange(given);
  const choice = { kubeconfig: given.flag && join(folder, given.flag), context: given.context };
  const theirs = { ...(await asKubectl(choice)), proxies: usedProxies() };
  const { metadata } = await a.real.client.request({ path: '/api/v1/namespaces/kube-system' });
  const where = [theirs.cluster === metadata.uid ? 'a' : 'b', ...theirs.proxies].join(' by ');
  expect(`${theirs.user.username.split(':').at(-1)} on ${where}`).toBe(expected);

  expect({ ...(await asUs(new KubeClient(await loadKubeconfig(choice)))), proxies: usedProxies() }).toEqual(theirs);
  const exported = KubeClient.fromKubeconfig(await exportKubeconfig(choice));
  expect({ ...(await asUs(exported)), proxies: usedProxies() }).toEqual(theirs);
});

test.each<[string, () => object, string | RegExp]>([
  [
    'a broken file behind a sound one',
    () => ({ files: { ...both(), b: 'a: [' }, list: ['a', 'b'] }),
    /b: .*not valid YAML/,
  ],
  [
    'a current context that no file has',
    () => ({ files: { ...both(), c: file({ current: 'x' }) }, list: ['c', 'a'] }),
    'no context "x"',
  ],
  ['a lost tokenFile', () => onA({ tokenFile: 'absent' }), /absent \(ENOENT\). Check tokenFile/],
  ['the CA of another cluster', () => onA(a.admin, { ...b.cluster, server: a.cluster.server }), 'certificate'],
  [
    'a name that the certificate lacks, behind a proxy',
    () => onA(a.admin, { server: notLoopback().server, 'proxy-url': proxyUrl('http') }),
    "IP: 0.0.0.0 is not in the cert's list",
  ],
  [
    'a wrong password for the proxy',
    () => onA(a.admin, { 'proxy-url': `http://me:hunter2@${proxies.http.host}` }),
    /the proxy 127.0.0.1:\d+ wants a login that it accepts \(HTTP 407\)$/,
  ],
  [
    'a plugin that is not installed',
    () => onA({ exec: plugin({}, { command: 'no-such-login', installHint: 'Get it\nthere' }) }),
    'no-such-login cannot be run (ENOENT). Get it there',
  ],
  ['a plugin that fails', () => onA({ exec: plugin({}, { command: 'false' }) }), 'false ended with exit code 1'],
  ['a plugin that gives nothing', () => withPlugin({ exec: plugin({}) }), 'printed no ExecCredential'],
])('refuses what kubectl refuses, and says why: %s', async (_, make, cause) => {
  arrange(make() as { files: object });
  await expect(asKubectl({})).rejects.toThrow();
  await expect((async () => asUs(new KubeClient(await loadKubeconfig())))()).rejects.toThrow(cause);
  usedProxies();
});

test('tells a login plugin what kubectl tells it', async () => {
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'hub' } }];
  const exec = plugin({ token: a.ann }, { provideClusterInfo: true, interactiveMode: 'Never' });
  const folder = arrange(withPlugin({ exec }, { ...notLoopback(), extensions }));
  await kubectl(['auth', 'whoami']);
  await asUs(new KubeClient(await loadKubeconfig()));
  const [theirs, ...ours] = readFileSync(join(folder, 'told'), 'utf8').trim().split(/\n+/);
  expect(ours.map((line) => JSON.parse(line))).toEqual([JSON.parse(theirs)]);
});

test('runs a login plugin again when its token is refused', async () => {
  const login = `#!/bin/sh
    if [ -e "$0.ran" ]; then token=${a.ann}; else token=revoked; touch "$0.ran"; fi
    echo '{"status": {"token": "'$token'"}}'`;
  arrange({ files: { ...onA({ exec: plugin({}) }).files, login } });
  expect((await asUs(new KubeClient(await loadKubeconfig()))).user.username).toMatch(/:ann$/);
});

test("the command shows a login plugin's prompt, and an app logs it as JSON", async () => {
  const exec = plugin({ token: a.ann });
  exec.env.push({ name: 'PROMPT', value: 'Open the browser' });
  const kubeconfigPath = join(arrange(withPlugin({ exec })), 'config');
  process.env = { ...environment };
  expect(await beachhead(['cluster', 'list', '-o', 'json'], { hub: { kubeconfigPath } })).toMatchObject({
    code: 0,
    stderr: 'Open the browser\n',
  });

  const app = await fleet.addApp('template-resolver', { hub: a.real, args: [`--kubeconfig=${kubeconfigPath}`] });
  await app.start();
  const lines = app.log().split('\n');
  expect(lines.map((line) => JSON.parse(line).text)).toContain('Open the browser\n');
});

test("trusts an HTTPS proxy by NODE_EXTRA_CA_CERTS, and keeps a Pod's own API server away from HTTPS_PROXY", async () => {
  const folder = arrange({ files: { ...onA(a.admin, notLoopback()).files, 'proxy.crt': proxyCa.cert } });
  Object.assign(process.env, { HTTPS_PROXY: proxyUrl('https'), NODE_EXTRA_CA_CERTS: join(folder, 'proxy.crt') });
  await asUs(new KubeClient(await loadKubeconfig()));
  expect(usedProxies()).toEqual(['https']);

  process.env.KUBERNETES_SERVICE_HOST = '0.0.0.0';
  await asUs(new KubeClient(await loadKubeconfig()));
  expect(usedProxies()).toEqual([]);
});

test('names a file in UTF-16, and a list of files that are all missing', async () => {
  arrange({ files: { config: Buffer.from(`\ufeff${both().a}`, 'utf16le') } });
  await expect(loadKubeconfig()).rejects.toThrow(/config: the kubeconfig is not UTF-8 text/);
  arrange({ files: {}, list: ['x', 'y'], env: { KUBERNETES_SERVICE_HOST: '127.0.0.1' } });
  await expect(loadKubeconfig()).rejects.toThrow(/x:.*y: no such file/);
});
