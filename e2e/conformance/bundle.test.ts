import { helmEnvironment, LocalFleet, locateProgram } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beachhead, packChart } from '../harness/index.ts';
import { startDockerRegistry } from '../harness/servers/docker-registry.ts';

const local = await LocalFleet.create();
afterAll(() => local.close());
const pathOf = (name: string): string => join(local.directory, name);
for (const [name, value] of Object.entries(helmEnvironment(pathOf('user')))) process.env[name] = value ?? '';

const VERSION = '1.2.3+site.4';
const chart = await packChart({ name: 'web', version: VERSION, metadata: { appVersion: 1.5 } });
const bundle = pathOf('site.tar');
let origin, site;

async function run(name: 'oras' | 'helm', args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)(await locateProgram(name), args, { env: { ...process.env } });
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout;
}

beforeAll(async () => {
  [origin, site] = await Promise.all([
    startDockerRegistry(local, { secure: false }),
    startDockerRegistry(local, { secure: true }),
    locateProgram('oras', (message) => process.stderr.write(`${message}\n`)),
  ]);
  await writeFile(pathOf('web.tgz'), chart.archive);
  await origin.push(pathOf('web.tgz'), 'charts');
  const input = `
    apiVersion: addons.cluster.x-k8s.io/v1alpha1
    kind: HelmChartProxy
    metadata: {name: web, annotations: {beachhead.dev/plain-http: "true"}}
    spec: {clusterSelector: {}, repoURL: "oci://${origin.host}/charts", chartName: web}`;
  const args = ['bundle', 'create', '-f', '-', '-o', bundle, '--helm', await locateProgram('helm')];
  const { code, stderr } = await beachhead(args, { input });
  if (code !== 0) throw new Error(stderr);
}, 900_000);

test('oras reads a bundle, and finds there what helm push stores', async () => {
  const reference = `${bundle}:web/1.2.3_site.4`;
  expect(await run('oras', ['repo', 'tags', '--oci-layout', bundle])).toBe('web/1.2.3_site.4\n');
  await run('oras', ['blob', 'fetch', '--oci-layout', '--output', pathOf('blob'), `${bundle}@${chart.digest}`]);
  expect(await readFile(pathOf('blob'))).toEqual(chart.archive);

  const fetched = (what: string): Promise<Record<string, object>[]> =>
    Promise.all(
      [
        ['--oci-layout', reference],
        ['--plain-http', `${origin.host}/charts/web:1.2.3_site.4`],
      ].map(async (source) => JSON.parse(await run('oras', ['manifest', what, ...source]))),
    );
  const [[ours, helms], [ourConfig, helmsConfig]] = await Promise.all([fetched('fetch'), fetched('fetch-config')]);
  expect(ours).toMatchObject({ layers: helms.layers, config: { mediaType: helms.config['mediaType'] } });
  expect(helms.annotations).toMatchObject(ours.annotations);
  expect(ourConfig).toEqual(helmsConfig);
});

test("pushes to the reference registry with a private CA and helm's login, and helm pulls from there", async () => {
  const { caCert, username, password } = site.access;
  const [url, trust] = [`oci://${site.host}/mirror/charts`, ['--ca-file', pathOf('ca.crt')]];
  await writeFile(pathOf('ca.crt'), caCert);
  const push = (...flags: string[]) => beachhead(['bundle', 'push', bundle, url, ...flags]);
  expect(await push()).toMatchObject({ code: 1, stderr: expect.stringContaining('Name its CA with --ca-file') });
  expect(await push(...trust)).toMatchObject({ code: 1, stderr: expect.stringContaining('helm registry login') });

  await run('helm', ['registry', 'login', site.host, ...trust, '--username', username, '--password-stdin'], password);
  expect(await push(...trust)).toMatchObject({ code: 0, stdout: `Pushed 1 chart to ${url}.\n` });
  await run('helm', ['pull', `${url}/web`, '--version', '1.x', ...trust, '--destination', local.directory]);
  expect(await readFile(pathOf(`web-${VERSION}.tgz`))).toEqual(chart.archive);
});

test('takes a chart that helm pushed for the same chart, though its manifest differs', async () => {
  const { stdout } = await beachhead(['bundle', 'push', bundle, `oci://${origin.host}/charts`, '--plain-http']);
  expect(stdout).toContain('Pushed 0 charts');
});
