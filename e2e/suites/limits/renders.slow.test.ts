import { afterAll, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hook } from '../../fixtures/objects.ts';
import { ScriptedTenant } from '../../fixtures/scripted-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';
import { startServer } from '../../harness/servers/loopback-server.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });

const GREEDY = '{{ range until 2000000000 }}{{ end }}';
const ENDLESS = '{{ $all := until 100000 }}{{ range $all }}{{ range $all }}{{ range $all }}{{ end }}{{ end }}{{ end }}';
const limitOf = (what) => new RegExp(`(?=.*${what})(?=.*limit)`);

// No values pass this schema, so a release that followed a reference to it would be refused.
const outside = await mkdtemp(join(tmpdir(), 'schema-'));
await writeFile(join(outside, 'none.json'), 'false');
const server = await startServer({}, (_, response) => response.end('false'));
afterAll(async () => {
  server.close();
  await rm(outside, { recursive: true });
});

const schemaOf = (schema, folder = '') => ({ [`${folder}values.schema.json`]: JSON.stringify(schema) });
const referringTo = ($ref) => ({ properties: { message: { $ref } } });

function childrenOfDeployer() {
  const rows = execFileSync('ps', ['-axo', 'ppid=,comm=']).toString().trim().split('\n');
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([parent]) => Number(parent) === fleet.app('profile-deployer').pid);
}

test('holds no process for releases that wait on hooks', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const names = ['a', 'b', 'c', 'd'];
  const helmCharts = names.map((name) => tenant.entryFor(name, { objects: [hook(name, 'pre-install', 'pending')] }));
  await tenant.profile('all', { helmCharts, continueOnError: true });
  for (const name of names) await tenant.waitsFor(name, /Job/, 'all');
  await eventually(() => expect(childrenOfDeployer()).toEqual([]), { timeout: 5000 });
  for (const name of names) expect(await tenant.history(name)).toEqual(['1 pending-install']);
});

test.concurrent.each([
  ['time', ENDLESS],
  ['memory', GREEDY],
])('stalls a chart that passes the %s limit, and leaves its release running', async (limit, template) => {
  const tenant = await ScriptedTenant.on(fleet);
  await Promise.all([tenant.deploy('a'), tenant.publish('2.0.0', { templates: { 'loop.yaml': template } })]);
  await tenant.order('a', { version: '2.0.0', options: { atomic: true } });
  await tenant.stalls('a', 'RenderTooLarge', limitOf(limit));
  expect([await tenant.history('a'), (await tenant.installed('a')).data.version]).toEqual([['1 deployed'], '1.0.0']);
});

test.concurrent.each([
  ['time', ENDLESS],
  ['memory', GREEDY],
])('stalls a values template that passes the %s limit, until it is mended', async (limit, template) => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.order('a', { entry: { values: `message: ${template}x` } });
  await tenant.stalls('a', 'InvalidTemplate', limitOf(limit));
  await tenant.deploy('a', { entry: { values: 'message: {{ .Cluster.metadata.name }}' } });
  expect((await tenant.installed('a')).data.message).toBe('dev');
});

test.concurrent.each([
  ['a URL', schemaOf(referringTo(`${server.url}/none.json`))],
  ['a URL, by way of its $id', schemaOf({ $id: `${server.url}/values.json`, ...referringTo('none.json') })],
  ['a file outside the chart', schemaOf(referringTo(pathToFileURL(join(outside, 'none.json')).href))],
  ['a path outside the chart', schemaOf(referringTo(join(outside, 'none.json')))],
  [
    'a URL, in a subchart',
    {
      'charts/inner/Chart.yaml': JSON.stringify({ apiVersion: 'v2', name: 'inner', version: '1.0.0' }),
      ...schemaOf({ $ref: `${server.url}/none.json` }, 'charts/inner/'),
    },
  ],
])("does not follow a schema's reference to %s", async (_, files) => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.publish('2.0.0', { files });
  await tenant.deploy('a', { version: '2.0.0' });
  await eventually(async () => expect(await tenant.events('SchemaNotFollowed')).toContain('$ref'));
  expect(server.requests).toEqual([]);
});

test.concurrent('does not fetch the dialect that a schema names', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  await tenant.publish('2.0.0', { files: schemaOf({ $schema: `${server.url}/dialect.json`, type: 'object' }) });
  await tenant.deploy('a', { version: '2.0.0' });
  expect(server.requests).toEqual([]);
});

test.concurrent('follows a reference within the schema', async () => {
  const tenant = await ScriptedTenant.on(fleet);
  const schema = { ...referringTo('#/definitions/short'), definitions: { short: { type: 'string', maxLength: 5 } } };
  await tenant.publish('2.0.0', { files: schemaOf(schema) });
  await tenant.order('a', { version: '2.0.0', message: 'too long' });
  await tenant.stalls('a', 'InvalidValues', /message/);
  await tenant.deploy('a', { version: '2.0.0', message: 'short' });
});
