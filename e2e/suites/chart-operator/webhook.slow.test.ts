import {
  ConfigMap,
  HelmDog,
  LocalChart,
  Namespace,
  Secret,
  secretData,
  stateOf,
  ValidatingWebhookConfiguration,
} from '@beachhead/core';
import { CertificateAuthority, type KeyPair } from '@beachhead/local-fleet';
import { beforeAll, expect, test } from '@jest/globals';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually, useFleet } from '../../harness/index.ts';
import { GuardedCluster, HOME, refusalOf, setMessage, type Author, type Replica } from './guarded-cluster.ts';

const fleet = useFleet({ apps: [] });
const REGISTRATION = { name: 'beachhead-chart-operator' };
const CERTIFICATE = { name: 'beachhead-chart-operator-webhook', namespace: HOME };
const ADMIN = { username: 'admin', groups: ['system:masters'] };
let guarded: GuardedCluster;
let leader: Replica;

beforeAll(async () => {
  guarded = await GuardedCluster.create(fleet);
  await guarded.register();
  leader = await guarded.startReplica();
  await guarded.untilAnswering();
});

async function certificate(): Promise<Record<string, string>> {
  return secretData(await guarded.cluster.waitFor(Secret, CERTIFICATE));
}

/** Posts to a replica directly, as anyone who reaches its port can. */
async function post(body: string, { port } = leader, identity?: KeyPair): Promise<string> {
  const target = { host: '127.0.0.1', port, path: '/validate-app-siji-io-v1-helmchart', method: 'POST', agent: false };
  const sent = request({ ...target, ...identity, ca: (await certificate())['ca.crt'] }).end(body);
  const [reply] = (await once(sent, 'response')) as [IncomingMessage];
  return `${reply.statusCode} ${await text(reply.on('error', () => undefined))}`;
}

function review(object: LocalChart, oldObject?: LocalChart, userInfo: object = ADMIN): string {
  const operation = oldObject ? 'UPDATE' : 'CREATE';
  const metadata = { uid: randomUUID(), generation: 1, ...object.metadata };
  const asked = { uid: randomUUID(), operation, userInfo, object: { ...object, metadata }, oldObject };
  return JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request: asked });
}

function edited(chart: LocalChart, message: string): LocalChart {
  const metadata = { ...chart.metadata, generation: (chart.metadata.generation ?? 0) + 1 };
  return { ...chart, metadata, spec: { ...chart.spec, values: { message } } };
}

async function installed(): Promise<Author & { stored: LocalChart }> {
  const tenant = await guarded.addTenant();
  await tenant.publish();
  const stored = await tenant.client.create(LocalChart, tenant.chart);
  await tenant.shows('hello');
  return { ...tenant, stored };
}

const stray = (name: string): Record<string, string> => ({
  'stray.yaml': `{apiVersion: v1, kind: ConfigMap, metadata: {name: ${name}, namespace: default}}`,
});

test('lets no forged review replace a render, or plant one for the next edit', async () => {
  const tenant = await installed();
  const { stored, namespace, client, publish, shows } = tenant;
  await publish(stray(namespace));
  expect(await post(review(stored))).toContain('"allowed":false');
  expect(await post(review(stored, edited(stored, 'never stored')))).toContain('"allowed":false');
  await post(review({ ...stored, metadata: { ...stored.metadata, name: 'other' } }));
  const posing = { ...ADMIN, username: tenant.username };
  expect(await post(review(edited(stored, 'next'), stored, posing))).toContain('"allowed":true');

  await publish();
  expect(await refusalOf(setMessage(tenant, 'next'))).toContain('beachhead.dev/render');
  await leader.app.restart();
  await guarded.cluster.client.delete(ConfigMap, stored.metadata);
  await shows('hello');
  await client.patch(LocalChart, stored.metadata, {
    metadata: { annotations: { 'beachhead.dev/render': '1' } },
    spec: { values: { message: 'next' } },
  });
  await shows('next');
  expect(await guarded.cluster.client.get(ConfigMap, { namespace: 'default', name: namespace })).toBeUndefined();
});

test('tells an unverified caller nothing that lookup read, and sends it no credentials', async () => {
  const { chart, namespace, server, publish } = await guarded.addTenant();
  const login = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login', namespace } };
  const stringData = { username: 'shop', password: 'swordfish' };
  await guarded.cluster.apply({ ...login, stringData });
  const found = `{{ with lookup "v1" "Secret" .Release.Namespace "login" }}{{ $word := b64dec .data.password }}`;
  for (const use of ['{{ fail $word }}', '{apiVersion: v1, kind: {{ $word }}, metadata: {name: x}}']) {
    await publish({ 'peek.yaml': `${found}${use}{{ end }}` });
    const answer = await post(review(chart));
    expect(answer).toContain('passes when `lookup` finds nothing');
    expect(answer + leader.app.log()).not.toContain('swordfish');
  }

  await publish();
  server.requests.length = 0;
  const withLogin = { ...chart, spec: { chart: { ...chart.spec.chart, secretRef: { name: 'login' } } } };
  expect(await post(review(withLogin))).toContain('beachhead.dev/send-to');
  expect(server.requests).toEqual([]);
  const annotations = { 'beachhead.dev/send-to': server.url };
  await guarded.cluster.client.patch(Secret, login.metadata, { metadata: { annotations } });
  expect(await refusalOf(guarded.cluster.client.create(LocalChart, withLogin))).toBe('admitted');
});

test('deletes nothing for a hand-written HelmDog', async () => {
  const { client, stored, namespace } = await installed();
  const victim = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: namespace, namespace: 'default' } };
  await guarded.cluster.apply(victim);
  const resources = [
    { version: 'v1', kind: 'ConfigMap', ...victim.metadata },
    { version: 'v1', kind: 'Namespace', name: namespace },
  ];
  const { apiVersion, kind } = HelmDog;
  await client.apply(HelmDog, { apiVersion, kind, metadata: { name: 'app', namespace }, spec: { resources } });
  await client.delete(LocalChart, stored.metadata);
  await guarded.cluster.waitUntilGone(LocalChart, stored.metadata);
  expect(await guarded.cluster.client.get(ConfigMap, victim.metadata)).toBeDefined();
  expect(await guarded.cluster.client.get(Namespace, { name: namespace })).toMatchObject({
    status: { phase: 'Active' },
  });
});

test('applies no edit that was made while the webhook was not registered, until it is admitted', async () => {
  const tenant = await installed();
  const { stored, client, shows } = tenant;
  await guarded.cluster.client.delete(ValidatingWebhookConfiguration, REGISTRATION);
  expect(await post(review(edited(stored, 'unseen'), stored))).toContain('"allowed":false');
  await eventually(() => setMessage(tenant, 'unseen'));
  await guarded.cluster.waitFor(LocalChart, stored.metadata, (chart) => {
    expect(stateOf(LocalChart, chart)).toMatchObject({ fresh: true, ready: { status: 'False' } });
    expect(stateOf(LocalChart, chart).ready?.message).toContain('beachhead.dev/render');
  });
  await shows('hello');
  await guarded.register();
  await guarded.untilAnswering();
  await client.patch(LocalChart, stored.metadata, { metadata: { annotations: { 'beachhead.dev/render': '1' } } });
  await shows('unseen');
});

test('answers a malformed or oversized review with its fault', async () => {
  expect(await post('{')).toMatch(/^400 the body is not/);
  expect(await post(review({ metadata: { name: '../x' } } as LocalChart))).toMatch(/^400 request.object/);
  expect(await post(' '.repeat(7 * 2 ** 20 + 1))).toMatch(/^413/);
});

test('verifies its caller with a client CA, on a standby too, and then says what lookup caused', async () => {
  const ca = await (await CertificateAuthority.create()).issueAuthority('Callers');
  const file = join(leader.app.directory, 'callers.crt');
  await writeFile(file, ca.cert);
  const standby = await guarded.startReplica([`--webhook-client-ca=${file}`], leader.port);
  const [{ chart, publish }, caller] = await Promise.all([guarded.addTenant(), ca.issueClient('kube-apiserver')]);
  await expect(post(review(chart), standby)).rejects.toThrow();
  await publish({ 'peek.yaml': '{{ with lookup "v1" "Namespace" "" "default" }}{{ fail .status.phase }}{{ end }}' });
  expect(await post(review(chart), standby, caller)).toContain('Active');
  await publish();
  const fresh = { ...chart, metadata: { ...chart.metadata, uid: randomUUID() } };
  expect(await post(review(fresh), standby, caller)).toContain('"allowed":true');
  expect(await guarded.secretsOf(fresh)).not.toEqual([]);
  await standby.app.stop();
});

test('fails closed while it is down, but holds up no label and no deletion', async () => {
  const tenant = await installed();
  const { client, stored } = tenant;
  await leader.app.stop();
  expect(await refusalOf(setMessage(tenant, 'new'))).toContain('failed calling webhook');
  await client.patch(LocalChart, stored.metadata, { metadata: { labels: { team: 'shop' }, annotations: { a: 'b' } } });
  await client.delete(LocalChart, stored.metadata);
  await client.patch(LocalChart, stored.metadata, { metadata: { finalizers: null } });
  await guarded.cluster.waitUntilGone(LocalChart, stored.metadata);
});

test('replaces its certificate and its CA, and the API server still trusts it', async () => {
  await leader.app.stop();
  await guarded.cluster.client.delete(Secret, CERTIFICATE);
  leader = await guarded.startReplica(['--webhook-certificate-lifetime=5s']);
  const first = (await certificate())['ca.crt'] ?? '';
  await eventually(async () => expect((await certificate())['ca.crt']).not.toContain(first));
  await guarded.untilAnswering();
});

test('answers in time when the chart server does not, and turns a crowd away', async () => {
  await leader.app.stop();
  leader = await guarded.startReplica(['--webhook-timeout=2s']);
  await guarded.untilAnswering();
  const { client, chart, server } = await guarded.addTenant();
  const proxy = await fleet.addProxy(server);
  proxy.hang();
  const spec = { chart: { path: `http://${proxy.host}/app-1.0.0.tgz` } };
  expect(await refusalOf(client.create(LocalChart, { ...chart, spec }))).toContain('took more than 2s');
  const answers = await Promise.all(Array.from({ length: 60 }, () => post(review({ ...chart, spec }))));
  expect(answers.join()).toContain('too many HelmCharts are waiting');
});
