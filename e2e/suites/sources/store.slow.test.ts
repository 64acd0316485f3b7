import { digestOf } from '@beachhead/charts';
import { findCondition, HelmChart, HelmRepository, KubeEvent } from '@beachhead/core';
import { describe, expect, test } from '@jest/globals';
import { existsSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { contractBreaches } from '../../fixtures/status-contract.ts';
import { AuditLog, eventually, isWrite, useFleet } from '../../harness/index.ts';

const args = ['--storage-check-interval=200ms', '--leader-election-lease-duration=4s'];
const fleet = useFleet({ apps: ['source-fetcher'], args: { 'source-fetcher': args } });
const { hub } = fleet;
const first = () => fleet.app('source-fetcher');
const stored = (app, path = '') => join(app.directory, 'storage', path);
const metricsOf = async (app) => (await fetch(app.metricsUrl)).text();
const readyOf = ({ status }) => findCondition(status?.conditions, 'Ready');

async function served(url) {
  const reply = await fetch(url);
  return reply.ok ? digestOf(Buffer.from(await reply.arrayBuffer())) : reply.status;
}

/** A HelmRepository and a HelmChart, both named "web", whose origin can be cut off. */
async function tenant(spec = {}) {
  const [namespace, origin] = await Promise.all([hub.freshNamespace(), fleet.addIndexRepository()]);
  const [{ digest }, proxy] = await Promise.all([origin.push({ name: 'web' }), fleet.addProxy(origin)]);
  const name = { namespace, name: 'web' };
  const apply = ({ apiVersion, kind }, spec) =>
    hub.apply({ apiVersion, kind, metadata: name, spec: { interval: '1h', ...spec } });

  /** Every status that is seen on the way must keep the contract too. */
  async function reaches(kind, status, check = (_) => true) {
    const breaches = [];
    const object = await hub.waitFor(kind, name, (one) => {
      if (readyOf(one)?.observedGeneration !== one.metadata.generation) return false;
      breaches.push(...contractBreaches(one));
      return readyOf(one).status === status && check(one);
    });
    expect(breaches).toEqual([]);
    return object;
  }
  async function request(kind, token) {
    const annotations = { 'reconcile.fluxcd.io/requestedAt': token };
    await hub.client.patch(kind, name, { metadata: { annotations } });
    await hub.waitFor(kind, name, ({ status }) => status.lastHandledReconcileAt === token);
  }
  const events = async ({ kind }) =>
    (await hub.client.list(KubeEvent, { namespace }))
      .filter(({ involvedObject }) => involvedObject.kind === kind)
      .sort((a, b) => a.metadata.resourceVersion - b.metadata.resourceVersion);
  const chart = (more?) =>
    apply(HelmChart, { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'web' }, ...more });

  await apply(HelmRepository, { url: `http://${proxy.host}` });
  await reaches(HelmRepository, 'True');
  await chart(spec);
  return { namespace, name, origin, proxy, digest, chart, reaches, request, events };
}

describe('one replica', () => {
  test.concurrent('records each new digest, failure and recovery once, with revision and digest', async () => {
    const t = await tenant();
    await t.reaches(HelmChart, 'True');
    await t.request(HelmRepository, 'nothing new');
    const lookAt = (url) => hub.client.patch(HelmRepository, t.name, { spec: { url } });
    await lookAt(`${t.origin.url}/nowhere`);
    await t.reaches(HelmRepository, 'False');
    await t.request(HelmRepository, 'the same failure');
    await lookAt(t.origin.url);
    const { revision, digest } = (await t.reaches(HelmRepository, 'True')).status.artifact;
    const annotations = { 'source.toolkit.fluxcd.io/revision': revision, 'source.toolkit.fluxcd.io/digest': digest };
    await eventually(async () =>
      expect(await t.events(HelmRepository)).toMatchObject([
        { type: 'Normal', reason: 'NewArtifact', count: 1, metadata: { annotations } },
        { type: 'Warning', reason: 'Failed', count: 1 },
        { type: 'Normal', reason: 'Succeeded', count: 1, metadata: { annotations } },
      ]),
    );
  });

  test.concurrent('writes a finalizer, a status and an event for a new chart, and nothing else', async () => {
    const audit = hub.auditLogPath && new AuditLog(hub.auditLogPath);
    const t = await tenant();
    const { status } = await t.reaches(HelmChart, 'True');
    await eventually(async () => expect(await served(status.url)).toBe(t.digest));
    await eventually(async () =>
      expect(await t.events(HelmChart)).toMatchObject([{ reason: 'ChartPullSucceeded', count: 1 }]),
    );
    if (!audit) return;
    const writes = (await audit.take(`/${t.namespace}/helmcharts/`)).filter(
      (event) => isWrite(event) && event.user.username.endsWith('source-fetcher'),
    );
    // On a slow machine the pass also says that it is under way.
    expect(writes.map(({ requestURI }) => (requestURI.includes('/status') ? 'S' : 'F')).join('')).toMatch(/^FSS?$/);
  });

  test.concurrent('says that a slow pass is under way, and stalls on a bad spec with its artifact kept', async () => {
    const t = await tenant({ version: '1.0.0' });
    await t.reaches(HelmChart, 'True');
    await t.origin.push({ name: 'web', version: '2.0.0' });
    await t.request(HelmRepository, 'published');
    t.proxy.hang();
    await t.chart({ version: '2.0.0' });
    const slow = await t.reaches(HelmChart, 'Unknown');
    expect(slow.status).toMatchObject({ observedGeneration: 1, artifact: { digest: t.digest } });
    await t.chart({ version: 'not a range' });
    const stalled = await t.reaches(HelmChart, 'False');
    expect(findCondition(stalled.status.conditions, 'Stalled').reason).toBe('InvalidChartReference');
    expect(await served(stalled.status.artifact.url)).toBe(t.digest);
  });

  test.concurrent("has Flux's metrics for an object until it goes", async () => {
    const t = await tenant();
    const { status } = await t.reaches(HelmChart, 'True');
    const labels = `name="web",namespace="${t.namespace}"`;
    expect(await metricsOf(first())).toContain(`gotk_reconcile_duration_seconds_count{kind="HelmChart",${labels}}`);
    expect(await metricsOf(first())).toContain(`gotk_cache_events_total{event_type="cache_miss",${labels}} 1`);
    for (const kind of [HelmChart, HelmRepository]) await hub.client.delete(kind, t.name);
    await eventually(async () => expect(await metricsOf(first())).not.toContain(t.namespace));
    expect(await served(status.artifact.url)).toBe(404);
  });

  test.concurrent.each([
    ['removed', (file) => rm(join(file, '..'), { recursive: true })],
    ['altered', (file) => writeFile(file, 'altered')],
  ])('withdraws and rebuilds an archive that is %s while it runs, unasked', async (_, damage) => {
    const t = await tenant();
    const { artifact } = (await t.reaches(HelmChart, 'True')).status;
    t.proxy.cut();
    await damage(stored(first(), artifact.path));
    await t.reaches(HelmChart, 'False', ({ status }) => !status.artifact);
    expect(await served(artifact.url)).toBe(404);
    t.proxy.resume();
    expect((await t.reaches(HelmChart, 'True')).status.artifact.revision).toBe(artifact.revision);
    expect(await served(artifact.url)).toBe(t.digest);
    expect((await t.events(HelmChart)).map(({ reason }) => reason)).toContain('ArtifactVerificationFailed');
  });
});

describe('two replicas', () => {
  test('a standby becomes ready and serves each archive, also with the leader dead and the origin down', async () => {
    const [early, suspended, deleted] = await Promise.all([tenant(), tenant(), tenant()]);
    const artifactOf = async (t) => (await t.reaches(HelmChart, 'True')).status.artifact;
    const artifacts = await Promise.all([early, suspended].map(artifactOf));
    const doomed = await artifactOf(deleted);
    await suspended.chart({ suspend: true });
    for (const { proxy } of [early, suspended]) proxy.cut();

    const standby = await fleet.addApp('source-fetcher', { args });
    await standby.start();
    for (const { path } of [...artifacts, doomed]) expect(existsSync(stored(standby, path))).toBe(true);
    const address = /"Serving archives".*?"address":"([^"]+)"|"address":"([^"]+)".*"Serving archives"/.exec(
      standby.log(),
    );
    const atStandby = (path) => served(`http://${address[1] ?? address[2]}/${path}`);

    const late = await tenant();
    artifacts.push(await artifactOf(late));
    late.proxy.cut();
    await rm(stored(standby), { recursive: true });
    for (const { path, digest } of artifacts) expect(await atStandby(path)).toBe(digest);
    await eventually(() => [...artifacts, doomed].every(({ path }) => existsSync(stored(standby, path))));
    await hub.client.delete(HelmChart, deleted.name);
    await eventually(() => !existsSync(stored(standby, doomed.path)));
    expect(await metricsOf(standby)).not.toMatch(/^rest_client_requests_total\{.*method="(?!GET)/m);

    await first().kill();
    for (const { path, digest } of artifacts) expect(await atStandby(path)).toBe(digest);
    expect(await atStandby(`helmchart/${early.namespace}/web/latest.tar.gz`)).toBe(early.digest);
    const moved = await hub.waitFor(HelmChart, early.name, ({ status }) => status.artifact.url !== artifacts[0].url);
    expect(await served(moved.status.artifact.url)).toBe(early.digest);
    expect((await fetch(`${standby.probesUrl}/readyz`)).status).toBe(200);
  });
});
