import { digestOf, fetchArchive } from '@beachhead/charts';
import { HelmChart, HelmRepository, KubeEvent } from '@beachhead/core';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir, rm, writeFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { condition, repositoryTenant } from '../../fixtures/repository-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { forwardTo } from '../../harness/servers/registry-front.ts';

const fleet = useFleet({ apps: ['source-fetcher'], args: { 'source-fetcher': ['--helm-chart-max-size=20000'] } });
const { hub, registry } = fleet;
const login = { username: 'reader', password: 'open sesame' };
const stored = (...path) => join(fleet.app('source-fetcher').directory, 'storage', ...path);
const tenant = () => repositoryTenant(fleet);
const served = async ({ status }) => digestOf(await fetchArchive(status.artifact, AbortSignal.timeout(30_000)));

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

async function listening(server) {
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** The registry, behind a front that notes what is asked for, and answers with `status` instead while that is set. */
async function meteredRegistry() {
  const front = { host: '', status: 0, asked: [] };
  const forward = forwardTo(registry.host);
  const server = http.createServer((request, response) => {
    front.asked.push(/manifests|blobs|tags/.exec(request.url)?.[0] ?? request.url);
    if (front.status) response.writeHead(front.status).end();
    else forward(request, response);
  });
  return Object.assign(front, { host: `127.0.0.1:${await listening(server)}` });
}

/** Waits for three more passes over a tenant's chart. */
async function afterPasses({ namespace }) {
  const count = async () => {
    const lines = (await (await fetch(fleet.app('source-fetcher').metricsUrl)).text()).split('\n');
    const line = lines.find((one) => /duration_seconds_count.*"HelmChart"/.test(one) && one.includes(`"${namespace}"`));
    return Number(line?.split(' ').at(-1) ?? 0);
  };
  const before = await count();
  await eventually(async () => expect(await count()).toBeGreaterThan(before + 3));
}

test.concurrent('serves the highest fitting version from a registry, and cleans up after it', async () => {
  const t = await tenant();
  const [best] = await Promise.all(['1.10.0+b5', '1.9.0', '2.0.0'].map((version) => t.push(version)));
  await t.chart({ version: '>=1.0.0, <2.0.0' });
  await t.fails('SourceUnavailable', `HelmRepository ${t.namespace}/charts does not exist`);
  await t.repository(t.oci());

  const chart = await t.ready('1.10.0+b5');
  expect(chart.metadata.finalizers).toEqual(['finalizers.fluxcd.io']);
  expect(chart.status).toMatchObject({
    observedGeneration: 1,
    observedChartName: 'web',
    artifact: { path: `helmchart/${t.namespace}/web/web-1.10.0+b5.tgz`, size: best.archive.length },
  });
  expect(chart.status.conditions.map(({ type, reason, message }) => [type, reason, message])).toEqual(
    ['Ready', 'ArtifactInStorage'].map((type) => [
      type,
      'ChartPullSucceeded',
      "pulled 'web' chart with version '1.10.0+b5'",
    ]),
  );
  expect(await served(chart)).toBe(best.digest);
  const latest = { status: { artifact: { url: chart.status.url, digest: best.digest } } };
  await eventually(async () => expect(await served(latest)).toBe(best.digest));
  const repository = await hub.client.get(HelmRepository, t.charts);
  expect([repository.metadata.finalizers, repository.status?.conditions]).toEqual([undefined, undefined]);

  await hub.client.delete(HelmChart, t.web);
  await hub.waitUntilGone(HelmChart, t.web);
  expect(existsSync(stored('helmchart', t.namespace, 'web'))).toBe(false);
});

test.concurrent('follows an index at its interval, and downloads each version once', async () => {
  const [t, server] = [await tenant(), await fleet.addIndexRepository()];
  await server.push({ name: 'web' });
  await t.repository({ url: server.url, interval: '500ms' });
  await t.chart();
  const first = await t.ready();

  await server.push({ name: 'other' });
  const revised = await hub.waitFor(
    HelmChart,
    t.web,
    ({ status }) => status.observedSourceArtifactRevision !== first.status.observedSourceArtifactRevision,
  );
  expect(revised.status.artifact).toEqual(first.status.artifact);
  const { status } = await hub.client.get(HelmRepository, t.charts);
  expect(status.artifact.revision).toBe(revised.status.observedSourceArtifactRevision);
  expect(status.artifact.path).toBe(
    `helmrepository/${t.namespace}/charts/index-${status.artifact.revision.slice(7)}.yaml`,
  );
  await eventually(async () => expect(await (await fetch(status.url)).text()).toContain('other-1.0.0.tgz'));

  const newer = await server.push({ name: 'web', version: '1.1.0' });
  expect(await served(await t.ready('1.1.0'))).toBe(newer.digest);
  expect(server.requests.filter((line) => line.endsWith('.tgz'))).toEqual(['GET /web-1.0.0.tgz', 'GET /web-1.1.0.tgz']);
  await eventually(async () => {
    expect(await readdir(stored('helmrepository', t.namespace, 'charts'))).toHaveLength(3);
  });
});

test.concurrent.each([
  ['a registry', 'ChartPullError'],
  ['an index', 'InvalidChartReference'],
])('heals when a missing chart, and then a missing version, is published in %s', async (source, reason) => {
  const t = await tenant();
  const server = source === 'an index' ? await fleet.addIndexRepository() : undefined;
  const push = (version) => server?.push({ name: 'web', version }) ?? t.push(version);
  await t.repository(server ? { url: server.url } : t.oci());
  await t.chart({ version: '1.0.0' });
  await t.fails(reason, 'has no chart "web"');
  const first = await push('1.0.0');
  await t.ready();

  await t.chart({ version: '2.0.0' });
  const failed = await t.fails(reason, 'has no version 2.0.0 (it has 1.0.0). Ask for another version');
  expect(failed.status.observedGeneration).toBe(1);
  expect(failed.status.conditions.map(({ type }) => type).sort()).toEqual([
    'ArtifactInStorage',
    'FetchFailed',
    'Ready',
    'Reconciling',
  ]);
  expect(await served(failed)).toBe(first.digest);
  await push('2.0.0');
  await t.ready('2.0.0');
});

test.concurrent('names a scheme mismatch in either direction, then an untrusted certificate', async () => {
  const [t, front] = [await tenant(), await fleet.addRegistryFront({ tls: true })];
  await t.push('1.0.0');
  await t.chart();
  await t.repository({ ...t.oci(), insecure: false });
  await t.fails(
    'ChartPullError',
    `${registry.host} speaks plain HTTP, but HTTPS was used. Set spec.insecure: true on HelmRepository ${t.namespace}/charts.`,
  );
  await t.repository({ ...t.oci(front), insecure: true });
  await t.fails('ChartPullError', 'speaks HTTPS, but plain HTTP was used. Remove spec.insecure');
  await t.repository(t.oci(front));
  await t.fails('AuthenticationFailed', 'not trusted. Put that authority');

  await t.repository({ ...t.oci(front), certSecretRef: { name: 'ca' } });
  await t.fails('AuthenticationFailed', `Secret ${t.namespace}/ca, the spec.certSecretRef`);
  await t.secret('ca', { 'ca.crt': 'not PEM' });
  await t.fails('AuthenticationFailed', 'the CA is not a PEM certificate');
  await t.secret('ca', { 'ca.crt': front.caCert });
  await t.ready();
});

test.concurrent.each([false, true])('heals when a wrong password is corrected (bearer: %s)', async (bearer) => {
  const [t, front] = [await tenant(), await fleet.addRegistryFront({ auth: { ...login, bearer } })];
  await t.push('1.0.0');
  await t.secret('login', { username: login.username });
  await t.repository({ ...t.oci(front), secretRef: { name: 'login' } });
  await t.chart();
  await t.fails('AuthenticationFailed', 'has a username but no password');
  await t.secret('login', { ...login, password: 'hunter2' });
  const failed = await t.fails(
    'AuthenticationFailed',
    `Correct the username and password in Secret ${t.namespace}/login`,
  );
  expect(JSON.stringify(failed)).not.toContain('hunter2');

  const auths = {
    [front.host]: { ...login, password: 'for the rest' },
    [`${front.host}/${t.namespace}/db`]: { ...login, password: 'for another chart' },
    [`${front.host}/${t.namespace}/web`]: { auth: btoa(`${login.username}:${login.password}`) },
  };
  await t.secret('login', { '.dockerconfigjson': JSON.stringify({ auths }) });
  await t.ready();
});

test.concurrent("does not lend one namespace's Secret, token or trust to another", async () => {
  const [owner, other] = [await tenant(), await tenant()];
  const front = await fleet.addRegistryFront({ tls: true, auth: { ...login, bearer: true } });
  const references = { secretRef: { name: 'login' }, certSecretRef: { name: 'ca' } };
  await owner.push('1.0.0');
  await Promise.all([owner.secret('login', login), owner.secret('ca', { 'ca.crt': front.caCert })]);
  await owner.repository({ ...owner.oci(front), ...references });
  await owner.chart();
  await owner.ready();

  await other.chart();
  await other.fails('SourceUnavailable', 'does not exist');
  await other.repository({ ...owner.oci(front), secretRef: references.secretRef });
  await other.fails('AuthenticationFailed', `Secret ${other.namespace}/login`);
  await other.repository(owner.oci(front));
  await other.fails('AuthenticationFailed', 'not trusted');
  await other.secret('ca', { 'ca.crt': front.caCert });
  await other.repository({ ...owner.oci(front), certSecretRef: references.certSecretRef });
  await other.fails('AuthenticationFailed', 'wants credentials');
});

test.concurrent("passes an index's failure on to its chart, and keeps both artifacts", async () => {
  const [t, server] = [await tenant(), await fleet.addIndexRepository({ tls: true, auth: login })];
  const packed = await server.push({ name: 'web' });
  await t.secret('login', { ...login, 'ca.crt': server.caCert });
  await t.repository({ url: server.url, secretRef: { name: 'login' } });
  await t.chart();
  await t.ready();

  await t.secret('login', { ...login, password: 'hunter2', 'ca.crt': server.caCert });
  const repository = await t.repositoryFails('Failed', 'refused the credentials');
  expect(await served(repository)).toBe(repository.status.artifact.revision);
  expect(await served(await t.fails('SourceUnavailable', 'refused the credentials'))).toBe(packed.digest);
  await t.secret('login', { ...login, 'ca.crt': server.caCert });
  await t.ready();
});

test.concurrent('says that an answer is no index, and lets go of a repository that becomes a registry', async () => {
  const [t, server] = [await tenant(), await fleet.addIndexRepository()];
  const port = await listening(http.createServer((_, response) => response.end('<!DOCTYPE html>')));
  await t.repository({ url: `http://127.0.0.1:${port}` });
  await t.repositoryFails('IndexationFailed', 'is a web page, so this is not a chart repository');
  await t.repository({ url: server.url });
  await hub.waitFor(HelmRepository, t.charts, ({ status }) => status?.artifact !== undefined);

  await t.repository(t.oci());
  const inert = await hub.waitFor(HelmRepository, t.charts, ({ metadata }) => !metadata.finalizers?.length);
  expect([inert.status.artifact, inert.status.conditions]).toEqual([undefined, undefined]);
  expect(existsSync(stored('helmrepository', t.namespace, 'charts'))).toBe(false);
});

test.concurrent('presents a client certificate, and checks each host of a redirect by its own name', async () => {
  const [t, target] = [await tenant(), await fleet.addIndexRepository({ tls: true })];
  const ca = await CertificateAuthority.create('Front CA');
  await target.push({ name: 'web' });
  const tls = { ...(await ca.issueServer(['localhost'])), ca: ca.cert, requestCert: true };
  const port = await listening(
    https.createServer(tls, ({ url }, response) => response.writeHead(307, { location: target.url + url }).end()),
  );
  const trust = { 'ca.crt': ca.cert + target.caCert };
  await t.secret('tls', trust);
  await t.chart();
  await t.repository({ url: `https://127.0.0.1:${port}`, certSecretRef: { name: 'tls' } });
  await t.repositoryFails('Failed', 'was issued for another host name');
  await t.repository({ url: `https://localhost:${port}`, certSecretRef: { name: 'tls' } });
  await t.repositoryFails('Failed', 'wants a client certificate');

  const { cert, key } = await ca.issueClient('reader');
  await t.secret('tls', { ...trust, 'tls.crt': cert, 'tls.key': key });
  await t.ready();
});

test.concurrent('keeps an index on a 304, but asks for all of it once the stored file is gone', async () => {
  const [t, answers] = [await tenant(), []];
  const port = await listening(
    http.createServer(({ headers }, response) => {
      answers.push(headers['if-none-match'] === '"a"' ? 304 : 200);
      response.writeHead(answers.at(-1), { etag: '"a"' }).end('apiVersion: v1\nentries: {}\n');
    }),
  );
  await t.repository({ url: `http://127.0.0.1:${port}`, interval: '300ms' });
  await eventually(() => expect(answers.slice(0, 3)).toEqual([200, 304, 304]));
  const repository = await hub.waitFor(HelmRepository, t.charts, ({ status }) => status?.artifact !== undefined);

  await rm(stored(repository.status.artifact.path));
  await eventually(async () => expect(await served(repository)).toBe(repository.status.artifact.revision));
  expect(answers.filter((status) => status === 200)).toHaveLength(2);
});

test.concurrent('leaves a server alone for as long as its 429 asks, unless the Secret changes', async () => {
  const [t, logins] = [await tenant(), []];
  const port = await listening(
    http.createServer(({ headers }, response) => {
      logins.push(atob(headers.authorization.replace('Basic ', '')));
      response.writeHead(429, { 'retry-after': '600' }).end();
    }),
  );
  const spec = { url: `http://127.0.0.1:${port}`, secretRef: { name: 'login' } };
  await t.secret('login', { username: 'a', password: '1' });
  for (const interval of ['1h', '2h']) {
    await t.repository({ ...spec, interval });
    await t.repositoryFails('Failed', 'too many requests (HTTP 429), and is left alone until');
  }
  await t.secret('login', { username: 'b', password: '2' });
  await eventually(() => expect(logins).toEqual(['a:1', 'b:2']));
});

test.concurrent('heals when a registry that was silent answers again', async () => {
  const [t, proxy] = [await tenant(), await fleet.addProxy(registry)];
  await t.push('1.0.0');
  proxy.hang();
  await t.repository({ ...t.oci(proxy), timeout: '1s' });
  await t.chart();
  await t.fails('ChartPullError', 'did not finish answering within 1s');
  proxy.resume();
  await t.ready();
});

test.concurrent('keeps the last good archive when a newer one is broken or too large', async () => {
  const t = await tenant();
  const good = await t.push('1.0.0');
  await t.repository(t.oci());
  await t.chart({ interval: '500ms' });
  await t.ready();

  await t.push('1.1.0', { files: { 'Chart.yaml': 'name: web' } });
  const failed = await t.fails('ChartPullError', `"version" in the chart's Chart.yaml`);
  expect(condition(failed, 'ArtifactOutdated').reason).toBe('NewChart');
  await t.push('1.2.0', { files: { noise: Array.from({ length: 1000 }, (_, n) => digestOf(String(n))).join() } });
  expect(await served(await t.fails('ChartPullError', '--helm-chart-max-size'))).toBe(good.digest);
});

test.concurrent('acts on a reconcile request, but not while suspended', async () => {
  const t = await tenant();
  const request = (at) => ({ 'reconcile.fluxcd.io/requestedAt': at });
  await t.push('1.0.0');
  await t.repository(t.oci());
  await t.chart();
  await t.ready();
  await t.push('1.1.0');
  await t.chart({}, request('first'));
  expect((await t.ready('1.1.0')).status.lastHandledReconcileAt).toBe('first');

  await t.chart({ suspend: true });
  await t.push('1.2.0');
  await t.chart({ suspend: true }, request('second'));
  // A later object of the same namespace is done, so the suspended one has had its turn.
  const { apiVersion, kind, spec } = await hub.client.get(HelmChart, t.web);
  const later = { namespace: t.namespace, name: 'later' };
  await hub.apply({ apiVersion, kind, metadata: later, spec: { ...spec, suspend: false } });
  await hub.waitFor(HelmChart, later, ({ status }) => status?.artifact?.revision === '1.2.0');
  expect((await hub.client.get(HelmChart, t.web)).status.artifact.revision).toBe('1.1.0');

  await t.chart({ version: '9.0.0' }, request('third'));
  expect((await t.fails('ChartPullError', 'no version 9.0.0')).status.lastHandledReconcileAt).toBe('third');
});

test.concurrent.each([
  ['UnsupportedField', 'spec.accessFrom of HelmRepository', {}, { accessFrom: { namespaceSelectors: [] } }],
  ['InvalidProviderConfiguration', 'Add aws to its --cloud-providers', {}, { provider: 'aws' }],
  ['InvalidChartReference', 'is not a chart name', { chart: '../other/web' }, {}],
  ['InvalidChartReference', 'neither a version nor', { version: 'latest' }, {}],
  ['URLInvalid', 'Set spec.type: oci', {}, { type: 'default' }],
])('stalls with %s, naming "%s", until the spec changes', async (reason, text, chart, repository) => {
  const t = await tenant();
  await t.push('1.0.0');
  await t.repository({ ...t.oci(), ...repository });
  await t.chart(chart);
  expect(condition(await t.fails(reason, text), 'Stalled').status).toBe('True');
  await Promise.all([t.repository(t.oci()), t.chart()]);
  expect(condition(await t.ready(), 'Stalled')).toBeUndefined();
});

test.concurrent('fetches an index and an archive again once it finds them altered', async () => {
  const [t, server] = [await tenant(), await fleet.addIndexRepository()];
  const packed = await server.push({ name: 'db' });
  await server.push({ name: 'web' });
  await t.repository({ url: server.url });
  await t.chart();
  for (const { status } of [await t.ready(), await hub.client.get(HelmRepository, t.charts)]) {
    await writeFile(stored(status.artifact.path), 'altered');
  }
  await t.chart({ chart: 'db' });
  expect(await served(await t.ready())).toBe(packed.digest);
});

test.concurrent('asks only for the tags while a range has its best version, and keeps that through a 429', async () => {
  const [t, front] = [await tenant(), await meteredRegistry()];
  const packed = await t.push('1.0.0');
  await t.repository(t.oci(front));
  await t.chart({ version: '1.x', interval: '200ms' });
  await t.ready();
  await afterPasses(t);
  expect(front.asked.filter((part) => part !== 'tags')).toEqual(['manifests', 'blobs']);

  front.status = 429;
  expect(await served(await t.fails('ChartPullError', 'HTTP 429'))).toBe(packed.digest);
});

test.concurrent('takes a tag that was pushed again on request, even one that first met an outage', async () => {
  const [t, front] = [await tenant(), await meteredRegistry()];
  const [spec, first] = [{ version: '1.0.0', interval: '200ms' }, await t.push('1.0.0')];
  await t.repository(t.oci(front));
  await t.chart(spec);
  await t.ready();
  const second = await t.push('1.0.0', { values: { message: 'again' } });
  await afterPasses(t);
  expect(await served(await t.ready())).toBe(first.digest);

  front.status = 503;
  await t.chart(spec, { 'reconcile.fluxcd.io/requestedAt': 'now' });
  expect(await served(await t.fails('ChartPullError', 'HTTP 503'))).toBe(first.digest);
  front.status = 0;
  expect(await served(await t.ready())).toBe(second.digest);
});

test.concurrent('checks a stored version again for a new login or address, and stays Ready in an outage', async () => {
  const [t, front, other] = [await tenant(), await meteredRegistry(), await meteredRegistry()];
  await t.push('1.0.0');
  await t.secret('login', login);
  await t.repository({ ...t.oci(front), secretRef: { name: 'login' } });
  await t.chart({ version: '1.0.0', interval: '200ms' });
  const before = await t.ready();

  front.status = 503;
  await t.secret('login', { ...login, password: 'other' });
  await eventually(async () => {
    const events = await hub.client.list(KubeEvent, { namespace: t.namespace });
    expect(events.map(({ reason }) => reason)).toContain('CheckPostponed');
  });
  expect((await hub.client.get(HelmChart, t.web)).status).toEqual(before.status);
  front.status = 403;
  await t.fails('AuthenticationFailed', 'refused the credentials');

  other.status = 503;
  await t.repository(t.oci(other));
  await t.fails('ChartPullError', 'HTTP 503');
  other.status = 0;
  await t.ready();
  expect(other.asked).toContain('blobs');
});

test('asks the registry nothing about a stored exact version, even after a restart, until it is damaged', async () => {
  const [t, front] = [await tenant(), await meteredRegistry()];
  const packed = await t.push('1.0.0');
  await t.repository(t.oci(front));
  await t.chart({ version: '1.0.0', interval: '200ms' });
  const { status } = await t.ready();
  await afterPasses(t);
  await fleet.app('source-fetcher').restart();
  await afterPasses(t);
  expect(front.asked).toEqual(['manifests', 'blobs']);

  await writeFile(stored(status.artifact.path), 'altered');
  await eventually(async () => expect(await served(await t.ready())).toBe(packed.digest));
  expect(front.asked).toEqual(['manifests', 'blobs', 'manifests', 'blobs']);
});

test('rebuilds a store that was lost in a restart, without waiting for the interval', async () => {
  const [fromRegistry, fromIndex, server] = [await tenant(), await tenant(), await fleet.addIndexRepository()];
  await Promise.all([fromRegistry.push('1.0.0'), server.push({ name: 'web' })]);
  await Promise.all([fromRegistry.repository(fromRegistry.oci()), fromIndex.repository({ url: server.url })]);
  await Promise.all([fromRegistry.chart(), fromIndex.chart()]);
  const before = [await fromRegistry.ready(), await fromIndex.ready()];

  await fleet.app('source-fetcher').stop();
  await rm(stored(), { recursive: true });
  await fleet.app('source-fetcher').start();
  for (const { metadata, status } of before) {
    const after = await hub.waitFor(
      HelmChart,
      metadata,
      (chart) => chart.metadata.resourceVersion !== metadata.resourceVersion && chart.status.artifact !== undefined,
    );
    expect(await served(after)).toBe(status.artifact.digest);
  }
});

test.concurrent('keeps the last good index when a web page takes its place', async () => {
  const t = await tenant();
  let body = 'apiVersion: v1\nentries: {}\n';
  const url = `http://127.0.0.1:${await listening(http.createServer((_, response) => response.end(body)))}`;
  await t.repository({ url });
  const good = await hub.waitFor(HelmRepository, t.charts, (found) => condition(found, 'Ready')?.status === 'True');

  body = '<!DOCTYPE html><html><body>Sign in</body></html>';
  await t.repository({ url, interval: '2h' });
  const failed = await t.repositoryFails('IndexationFailed', 'not a chart repository');
  expect(await served(failed)).toBe(good.status.artifact.digest);
});
