import { writeBundle } from '@beachhead/charts';
import { Secret, secretData } from '@beachhead/core';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { addReplica, CA_SECRET, caIn, manualFor } from '../../fixtures/chart-registry.ts';
import { eventually, packChart, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const GENERATED = 'beachhead-chart-registry-generated';

const metricsOf = async (app) => (await fetch(app.metricsUrl)).text();
const secretOf = (metadata, stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata, stringData });

test.concurrent('replicas agree on one CA, keep it published without its key, and reissue for a new host', async () => {
  const [home, team, squatted] = await Promise.all([1, 2, 3].map(() => hub.freshNamespace()));
  await Promise.all([team, squatted].map((namespace) => hub.apply(manualFor(home).grant, namespace)));
  await hub.apply(secretOf({ namespace: squatted, name: CA_SECRET }, { 'ca.crt': 'theirs' }));
  const copies = `--ca-namespaces=${squatted},${team}`;
  const replicas = [await addReplica(fleet, home, [copies]), await addReplica(fleet, home, [copies])];
  await Promise.all(replicas.map((replica) => replica.start()));
  const [first, second] = replicas;

  const ca = await caIn(hub, team);
  expect(await first.handshake(ca)).toEqual(await second.handshake(ca));
  expect(await caIn(hub, home)).toBe(ca);
  await hub.client.delete(Secret, { namespace: team, name: CA_SECRET });
  expect(secretData(await hub.waitFor(Secret, { namespace: team, name: CA_SECRET }))).toEqual({ 'ca.crt': ca });
  await eventually(async () => (await metricsOf(first)).includes(`ca_copy_current{namespace="${squatted}"} 0`));
  expect(await caIn(hub, squatted)).toBe('theirs');

  expect(await second.stop()).toMatchObject({ code: 0 });
  const renamed = await addReplica(fleet, home, ['--tls-hosts=charts.example']);
  await renamed.start();
  await eventually(() => first.handshake(ca, 'charts.example'));

  await hub.client.delete(Secret, { namespace: home, name: GENERATED });
  await eventually(async () => {
    const fresh = await caIn(hub, team);
    expect(fresh).not.toContain(ca);
    expect(await first.handshake(fresh, 'charts.example')).toEqual(await renamed.handshake(fresh));
  });
  expect(first.log()).not.toContain('PRIVATE KEY');
});

test.concurrent("follows the user's Secret, and keeps the last good certificate when it is spoiled", async () => {
  const namespace = await hub.freshNamespace();
  const name = { namespace, name: 'beachhead-chart-registry-tls' };
  const [old, next] = await Promise.all(['old', 'next'].map((title) => CertificateAuthority.create(title)));
  const supply = async (authority, change = {}) => {
    const { cert, key } = await authority.issueServer(['charts.example']);
    await hub.apply(secretOf(name, { 'tls.crt': cert, 'tls.key': key, 'ca.crt': authority.cert, ...change }));
  };
  const app = await addReplica(fleet, namespace, [`--tls-secret=${name.name}`]);
  const started = app.start();
  await eventually(() => app.log().includes(`${name.name} does not exist. Create it`));
  await supply(old);
  await started;
  expect(await app.handshake(await caIn(hub, namespace), 'charts.example')).toMatchObject({ issuer: 'old' });

  await supply(next, { 'tls.key': old.key });
  await eventually(() => app.log().includes('is not the key of tls.crt'));
  expect(await app.handshake(await caIn(hub, namespace), 'charts.example')).toMatchObject({ issuer: 'old' });

  await supply(next);
  await eventually(async () => (await app.handshake(await caIn(hub, namespace), 'charts.example')).issuer === 'next');
  expect(await hub.client.get(Secret, { namespace, name: GENERATED })).toBeUndefined();
});

test.concurrent('speaks plain HTTP on request, takes up a new bundle, and outlasts damage to it', async () => {
  const namespace = await hub.freshNamespace();
  const app = await addReplica(fleet, namespace, ['--plain-http', '--path-prefix=site/a']);
  await app.start();
  const { archive, digest } = await packChart({ name: 'dns' });
  const path = join(app.directory, 'site.tar');
  const pull = async () =>
    Buffer.from(await (await fetch(`http://${app.host}/v2/site/a/dns/blobs/${digest}`)).arrayBuffer());
  await writeBundle(path, [{ name: 'dns', version: '1.0.0', archive }]);
  await eventually(async () => expect(await pull()).toEqual(archive));

  const bytes = await readFile(path);
  bytes[bytes.indexOf(archive) + 50] ^= 1;
  await writeFile(path, bytes);
  await eventually(async () => {
    expect(app.log()).toMatch(new RegExp(`Bundle refused.*blob ${digest}`));
    expect(await metricsOf(app)).toContain(`beachhead_registry_bundle_refused{bundle="${path}"} 1`);
  });
  expect(await pull()).toEqual(archive);
  expect(await metricsOf(app)).toMatch(/requests_total{endpoint="blobs",method="GET",code="200"} [1-9]/);
  expect(await hub.client.list(Secret, { namespace })).toEqual([]);
});
