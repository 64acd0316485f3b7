import {
  ConfigMap,
  CustomResourceDefinition,
  Deployment,
  titleOf,
  ValidatingWebhookConfiguration,
} from '@beachhead/core';
import { locateProgram, parseManifests } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';

// The tests follow the guide in order, on a cluster that starts with no CRD at all.
const fleet = useFleet({ apps: [] });
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'beachhead-guide-')));
afterAll(() => rmSync(folder, { recursive: true }));

const OPERATOR = { namespace: 'charts', name: 'beachhead-chart-operator' };
const GREETER = { namespace: 'default', name: 'greeter' };

const guide = readFileSync(`${ROOT}docs/guides/one-cluster.md`, 'utf8').replaceAll(
  'registry.example:5000',
  fleet.registry.host,
);
const [, example] = /```yaml\n(.*?)```/s.exec(guide);
const outputOf = (command) => new RegExp(`\\$ beachhead ${command}\n(.*?)\`\`\``, 's').exec(guide)[1];

let hub, operator;
beforeAll(async () => (hub = await fleet.addCluster('alone')));
const cli = (...args) => beachhead(args, { hub });
const argsOfOperator = async () => (await hub.client.get(Deployment, OPERATOR)).spec.template.spec.containers[0].args;

test('exports with --webhook what kustomize builds from the component', async () => {
  const from = (path) => [relative(folder, join(ROOT, 'deploy', path))];
  const kustomization = {
    namespace: 'charts',
    resources: from('chart-operator'),
    components: from('chart-operator/webhook'),
  };
  writeFileSync(join(folder, 'kustomization.yaml'), JSON.stringify(kustomization));
  const [exported, built] = await Promise.all([
    cli('install', 'chart-operator', '--webhook', '--export', '-n', 'charts'),
    promisify(execFile)(await locateProgram('kubectl'), ['kustomize', folder, `--kubeconfig=${hub.kubeconfigPath}`]),
  ]);
  const byTitle = (objects) => Object.fromEntries(objects.map((object) => [titleOf(object), object]));
  expect(byTitle(parseManifests(exported.stdout).slice(1))).toEqual(byTitle(parseManifests(built.stdout)));
});

test('installs chart-operator with only its own CRDs, and warns of its rights and of what helm-operator left', async () => {
  const [deployment, webhook] = await hub.apply(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: helm-operator}
spec:
  selector: {matchLabels: {app: old}}
  template: {metadata: {labels: {app: old}}, spec: {containers: [{name: old, image: registry.example/old}]}}
---
apiVersion: ${ValidatingWebhookConfiguration.apiVersion}
kind: ${ValidatingWebhookConfiguration.kind}
metadata: {name: old}
webhooks:
  - {name: vhelmchart.kb.io, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {service: {namespace: a, name: a}}}`);
  const { code, stderr } = await cli('install', 'chart-operator', '-n', 'charts');
  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.stringContaining('as a cluster administrator could') });
  expect(stderr).toContain('Deployment default/helm-operator does the job of chart-operator');
  expect(stderr).toContain('kubectl delete validatingwebhookconfiguration old');
  await Promise.all([
    hub.client.delete(Deployment, deployment.metadata),
    hub.client.delete(ValidatingWebhookConfiguration, webhook.metadata),
  ]);
  const crds = await hub.client.list(CustomResourceDefinition);
  expect(crds.map(({ metadata }) => metadata.name)).toEqual(['helmcharts.app.siji.io', 'helmdogs.app.siji.io']);
  operator = await fleet.addApp('chart-operator', { hub, namespace: 'charts' });
});

test("waits for the guide's example, and shows it as the guide does", async () => {
  await hub.helm(['package', `${ROOT}examples/charts/hello`, '--destination', folder]);
  await hub.helm(['push', join(folder, 'hello-1.0.0.tgz'), fleet.registry.url('charts'), '--plain-http']);
  await hub.apply(example);
  expect(await cli('wait', '--timeout', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('check that chart-operator is running'),
  });
  const [waited] = await Promise.all([cli('wait', '--timeout', '40s'), operator.start()]);
  expect(waited).toMatchObject({ code: 0, stdout: expect.stringContaining('✓ greeter: hello 1.0.0 is deployed') });
  expect(await cli('status')).toEqual({ code: 0, stdout: outputOf('status'), stderr: '' });
  expect((await hub.client.get(ConfigMap, GREETER)).data['index.html']).toBe('Hello from one cluster');
});

test('follows a failed upgrade with status --watch, and traces it as the guide does', async () => {
  const args = [
    `${ROOT}dist/beachhead.js`,
    'status',
    '--watch',
    '-A',
    '-o',
    'yaml',
    '--kubeconfig',
    hub.kubeconfigPath,
  ];
  const watcher = spawn(process.execPath, args);
  let seen = '';
  watcher.stdout.on('data', (chunk) => (seen += chunk));
  try {
    await eventually(() => expect(seen).toContain('state: Ready'));
    await hub.apply(example.replace('hello:1.0.0', 'hello:2.0.0'));
    await eventually(() => expect(seen).toContain('reason: FetchFailed'));
  } finally {
    watcher.kill();
    await once(watcher, 'close');
  }
  const [traced, waited] = await Promise.all([cli('why', 'greeter'), cli('wait', 'greeter', '--fail-fast')]);
  expect(traced).toMatchObject({ code: 1, stdout: expect.stringContaining(outputOf('why greeter')) });
  expect(traced.stdout).toContain('publish');
  expect(waited).toMatchObject({ code: 1, stderr: expect.stringContaining('why --chart greeter -n default') });
});

test('does not pass off a HelmChart that plan leaves out as no change', async () => {
  expect(await beachhead(['plan', '-f', '-'], { hub, input: example })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("does not cover chart-operator's objects (app.siji.io): HelmChart greeter"),
  });
});

test('keeps the webhook through an upgrade, and removes it on request', async () => {
  await operator.stop();
  await cli('install', 'chart-operator', '--webhook');
  expect((await cli('install', 'chart-operator')).stdout).not.toMatch(/ (configured|created|deleted)$/m);
  expect(await argsOfOperator()).toContain('--webhook');
  expect(await hub.client.list(ValidatingWebhookConfiguration)).toMatchObject([
    { webhooks: [{ clientConfig: { service: { namespace: 'charts' } } }] },
  ]);

  await cli('install', 'chart-operator', '--no-webhook');
  expect(await argsOfOperator()).not.toContain('--webhook');
  expect(await hub.client.list(ValidatingWebhookConfiguration)).toEqual([]);
});

test("uninstalls the webhook's configuration first and no chart, and warns of a move", async () => {
  await cli('install', 'chart-operator', '--webhook');
  const { stdout } = await cli('uninstall', 'chart-operator');
  expect(stdout).toMatch(/^validatingwebhookconfiguration\S+ deleted\ndeployment\S+ deleted\n/);
  expect(await hub.client.list(ValidatingWebhookConfiguration)).toEqual([]);
  expect((await hub.client.list(Deployment)).map(titleOf)).toEqual(['Deployment default/greeter']);
  expect((await cli('install', 'chart-operator')).stderr).toContain('chart-operator ran in charts');
});
