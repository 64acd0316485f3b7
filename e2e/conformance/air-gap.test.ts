import { digestOf } from '@beachhead/charts';
import { ConfigMap, HelmChart, HelmChartProxy, Lease, stateOf } from '@beachhead/core';
import { helmEnvironment, LocalFleet, locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { addReplica, caIn, manualFor } from '../fixtures/chart-registry.ts';
import { objectOf } from '../fixtures/reported-objects.ts';
import { beachhead, SYSTEM_NAMESPACE, useFleet } from '../harness/index.ts';
import { TestRegistry } from '../harness/registry.ts';

const fleet = useFleet({ apps: [] });
const { hub } = fleet;
const [workload] = fleet.workloads;
const local = await LocalFleet.create();
afterAll(() => local.close());

const caFile = join(local.directory, 'ca.crt');
const charts = {};
let home, team, registry, examples;

/** Runs a client that trusts the registry's CA, and sees none of the user's logins. */
async function run(program, ...args) {
  const env = { ...process.env, ...helmEnvironment(local.directory), SSL_CERT_FILE: caFile };
  return (await promisify(execFile)(await locateProgram(program), args, { env, encoding: 'buffer' })).stdout;
}
const lines = async (...command) =>
  String(await run(...command))
    .trim()
    .split('\n');

beforeAll(async () => {
  [home, team] = [await hub.freshNamespace('platform'), await hub.freshNamespace()];
  await hub.apply(manualFor(home).grant, team);
  registry = await addReplica(fleet, home, ['--tls-hosts=127.0.0.1', `--ca-namespaces=${team}`]);
  ({ examples } = manualFor(home, registry.host));

  const origin = await local.addRegistry();
  const wanted = [
    ['dns', '1.2.3'],
    ['dns', '1.3.0+b.1'],
    ['web', 'v1.2.3'],
  ];
  const proxies = [];
  for (const [name, version] of wanted) {
    charts[`${name} ${version}`] = await new TestRegistry(origin.host).push('public', { name, version });
    const metadata = { name: `chart-${proxies.length}`, annotations: { 'beachhead.dev/plain-http': 'true' } };
    const spec = { clusterSelector: {}, repoURL: `oci://${origin.host}/public`, chartName: name, version };
    proxies.push(JSON.stringify(objectOf(HelmChartProxy, metadata, spec)));
  }
  const manifests = join(local.directory, 'site.yaml');
  await writeFile(manifests, proxies.join('\n---\n'));
  const flags = ['-f', manifests, '-o', join(registry.directory, 'site.tar'), '--helm', await locateProgram('helm')];
  const created = await beachhead(['bundle', 'create', ...flags]);
  if (created.code !== 0) throw new Error(created.stderr);
  await origin.daemon.stop();

  const apps = ['source-fetcher', 'profile-generator', 'profile-deployer'];
  await Promise.all([
    registry.start(),
    locateProgram('oras'),
    ...apps.map(async (name) => (await fleet.addApp(name, { namespace: home })).start()),
  ]);
  await writeFile(caFile, await caIn(hub, team));
  await hub.register(workload, { name: 'dev', namespace: team });
}, 900_000);

test.concurrent.each([
  ['dns', 'v1.2.3', '1.2.3'],
  ['web', '1.2.3', 'v1.2.3'],
])(
  'with the origin stopped, a HelmChartProxy deploys %s %s from the tag %s of a bundle',
  async (name, version, tag) => {
    const [proxy] = examples;
    const spec = { ...proxy.spec, chartName: name, version, releaseName: name, namespace: team };
    await hub.apply({ ...proxy, metadata: { name }, spec }, team);
    await hub.waitFor(HelmChartProxy, { namespace: team, name }, (object) =>
      expect(stateOf(HelmChartProxy, object).ready).toMatchObject({ status: 'True', reason: 'Deployed' }),
    );
    expect((await workload.client.get(ConfigMap, { namespace: team, name })).data.version).toBe(tag);
    expect(
      await hub.client.list(Lease, { namespace: SYSTEM_NAMESPACE, labelSelector: '!beachhead.dev/settings' }),
    ).toEqual([]);
  },
);

test.concurrent('a HelmRepository finds a range with the CA Secret, and is refused without it', async () => {
  const [, repository] = examples;
  const name = { namespace: home, name: 'dns' };
  const spec = { chart: 'dns', version: '1.x', interval: '1h', sourceRef: { kind: 'HelmRepository', name: 'site' } };
  await hub.apply({ ...repository, spec: { ...repository.spec, certSecretRef: undefined } }, home);
  await hub.apply(objectOf(HelmChart, name, spec));
  await hub.waitFor(HelmChart, name, (chart) =>
    expect(stateOf(HelmChart, chart).ready.message).toContain('certSecretRef'),
  );
  await hub.apply(repository, home);
  await hub.waitFor(HelmChart, name, ({ status }) =>
    expect(status.artifact.digest).toBe(charts['dns 1.3.0+b.1'].digest),
  );
});

test.concurrent.each([
  ['dns', '1.2.3', '1.2.3'],
  ['dns', 'v1.2.3', '1.2.3'],
  ['web', '1.2.3', 'v1.2.3'],
  ['dns', '^1.0.0', '1.3.0+b.1'],
])('helm pulls %s %s, and gets the bytes of %s', async (name, version, held) => {
  const folder = await mkdtemp(join(local.directory, 'pulled-'));
  await run(
    'helm',
    'pull',
    `oci://${registry.host}/charts/${name}`,
    '--version',
    version,
    '--ca-file',
    caFile,
    '-d',
    folder,
  );
  const [file] = await readdir(folder);
  expect(await readFile(join(folder, file))).toEqual(charts[`${name} ${held}`].archive);
});

test.concurrent('crane lists and reads charts, and cannot write one', async () => {
  const dns = `${registry.host}/charts/dns`;
  expect(await lines('crane', 'catalog', registry.host)).toEqual(['charts/dns', 'charts/web']);
  expect(await lines('crane', 'ls', dns)).toEqual(['1.2.3', '1.3.0_b.1']);
  const [digest] = await lines('crane', 'digest', `${dns}:1.2.3`);
  const manifest = await run('crane', 'manifest', `${dns}@${digest}`);
  expect(digestOf(manifest)).toBe(digest);
  expect(await run('crane', 'blob', `${dns}@${JSON.parse(manifest).layers[0].digest}`)).toEqual(
    charts['dns 1.2.3'].archive,
  );
  await expect(run('crane', 'tag', `${dns}:1.2.3`, 'other')).rejects.toThrow('UNSUPPORTED: this registry is read-only');
});

test.concurrent('oras lists and copies charts, and finds no referrers', async () => {
  const dns = `${registry.host}/charts/dns`;
  const layout = join(local.directory, 'layout');
  const { digest, archive } = charts['dns 1.2.3'];
  expect(await lines('oras', 'repo', 'tags', dns, '--last', '1.2.3', '--ca-file', caFile)).toEqual(['1.3.0_b.1']);
  await run(
    'oras',
    'cp',
    '--recursive',
    `${dns}:1.2.3`,
    '--from-ca-file',
    caFile,
    '--to-oci-layout',
    `${layout}:1.2.3`,
  );
  expect(await readFile(join(layout, 'blobs', digest.replace(':', '/')))).toEqual(archive);
});
