import { ConfigMap, Deployment, ManagedCluster, Secret, SveltosCluster } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { afterAll, expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parseAllDocuments } from 'yaml';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { AuditLog, beachhead, isWrite, packChart, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, workloads } = fleet;
const folder = mkdtempSync(join(tmpdir(), 'beachhead-import-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const PASSWORD = 'correct-horse-battery';
const VALUES = `
message: 'Hello {{ .Release.Name }}, {{{ "and" }}}'
dropped: null
words: { yes: 'no', 'on': off, octal: '0755', exponent: '1e3', time: '12:30', date: 2020-01-01, '~': '~' }
numbers: [12345678901234567890, 1000000, 0.1, 1e21]
file: |
  first
    {{ range . }}second{{ end }}
auth: { user: admin, password: ${PASSWORD} }
licence: kept-by-the-chart-in-a-secret
`;
const configMap = (name, data, annotations = '') =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  annotations: {${annotations}}\ndata: ${data}`;
const WEB = {
  name: 'web',
  values: { message: 'hello', dropped: 'a default' },
  templates: {
    'secret.yaml': `apiVersion: v1\nkind: Secret\nmetadata: {name: web}\nstringData: {licence: {{ .Values.licence }} }`,
    'hook.yaml': configMap('hook', '{}', 'helm.sh/hook: pre-upgrade'),
    'deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {sum: {{ toYaml .Values | sha256sum | quote }} }}
    spec: {containers: [{name: web, image: web, resources: {requests: {cpu: 0.5}}}]}`,
  },
};
const COUNTER = {
  name: 'counter',
  version: '2.0.0+build.1',
  files: {
    'crds/skipped.yaml': configMap('skipped', '{}'),
    'templates/configmap.yaml': configMap('counter', '{a: "{{ .Values.a }}", b: "{{ .Values.b }}"}'),
  },
};

async function importOn(team, ...args) {
  return team.cli('import', ...args, '--helm', await locateProgram('helm'));
}

/** Installs or upgrades a chart as a person would. */
async function install({ workload, namespace }, release, chart, flags = [], values = '{}') {
  const path = join(folder, `${namespace}-${release}.tgz`);
  writeFileSync(path, (await packChart(chart)).archive);
  const args = ['upgrade', '--install', release, path, '-n', namespace, '--create-namespace', '-f', '-', ...flags];
  await workload.helm(args, values);
}

/** Helm 4 takes a post-renderer only as a plugin. */
async function installPostRendered({ workload, namespace }, release, chart) {
  const [plugins, path] = [join(folder, 'plugins'), join(folder, `${release}.tgz`)];
  const runtimeConfig = { platformCommand: [{ command: 'sed', args: ['s/hello/patched/'] }] };
  const plugin = { apiVersion: 'v1', type: 'postrenderer/v1', name: 'sed', version: '1.0.0', runtime: 'subprocess' };
  mkdirSync(join(plugins, 'sed'), { recursive: true });
  writeFileSync(join(plugins, 'sed', 'plugin.yaml'), JSON.stringify({ ...plugin, runtimeConfig }));
  writeFileSync(path, (await packChart(chart)).archive);
  const env = { ...process.env, HELM_PLUGINS: plugins, KUBECONFIG: workload.kubeconfigPath };
  await promisify(execFile)(
    await locateProgram('helm'),
    ['install', release, path, '-n', namespace, '--post-renderer', 'sed'],
    { env },
  );
}

/** The resourceVersion of each object in the team's namespace, but for Helm's records. */
async function versionsOn({ workload, namespace }) {
  const lists = await Promise.all(
    [ConfigMap, Secret, Deployment].map((kind) => workload.client.list(kind, { namespace })),
  );
  const objects = lists.flat().filter(({ type }) => type !== 'helm.sh/release.v1');
  return Object.fromEntries(
    objects.map(({ kind, metadata }) => [`${kind} ${metadata.name}`, metadata.resourceVersion]),
  );
}

test.concurrent('what it prints adopts the releases, keeps what was declared, and changes no object', async () => {
  const [team, index] = await Promise.all([ServiceTenant.create(fleet, workloads[1]), fleet.addIndexRepository({})]);
  const { namespace, workload } = team;
  await Promise.all([fleet.registry.push(namespace, WEB), index.push(COUNTER), team.publish('app', '1.0.0')]);
  // A template of the name that the import would choose, for another chart.
  await team.template('web-1-0-0', { chartName: 'app', chartVersion: '1.0.0' });
  await team.declare({ app: { template: 'web-1-0-0', values: { message: null } } });
  await install(team, 'web', WEB, ['--wait'], VALUES);
  await install(team, 'counter', COUNTER, ['--skip-crds']);
  await install(team, 'counter', COUNTER, ['--set', 'a=2000000,b=9007199254740993']);
  await team.ready();
  const before = await versionsOn(team);

  const { username, kubeconfig } = await workload.addAdministrator(namespace);
  writeFileSync(join(folder, namespace), kubeconfig);
  const audit = new AuditLog(workload.auditLogPath);
  const args = ['dev', '--repo', index.url];
  const [printed, secrets, mistaken] = await Promise.all([
    importOn(team, ...args),
    importOn(team, ...args, '--secrets', '--cluster-kubeconfig', join(folder, namespace)),
    importOn(team, ...args, '--cluster-kubeconfig', workloads[0].kubeconfigPath),
  ]);
  expect(mistaken).toMatchObject({ code: 1, stderr: expect.stringContaining(`is not cluster ${namespace}/dev`) });
  expect(printed).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`${namespace}/app is left out: AlreadyManaged`),
  });
  expect(printed.stderr).toMatch(/auth\.password, licence\.\n.*running ConfigMap hook.*Declared 2 of 3/s);
  expect(printed.stdout + printed.stderr).not.toMatch(new RegExp(`${PASSWORD}|kept-by-the-chart`));
  const kinds = parseAllDocuments(printed.stdout).map((document) => document.get('kind'));
  expect(kinds).toEqual(['HelmRepository', 'ServiceTemplate', 'ServiceTemplate', 'ManagedCluster']);
  const requests = await audit.take(username);
  expect([requests.length > 0, requests.filter(isWrite)]).toEqual([true, []]);
  expect(await beachhead(['validate', '-'], { input: printed.stdout })).toMatchObject({ code: 0 });

  await hub.apply(printed.stdout);
  // The Secret can still be made once the declaration waits for it.
  expect(await importOn(team, ...args, '--secrets')).toMatchObject({ code: 0, stdout: secrets.stdout });
  await hub.apply(secrets.stdout);
  expect((await team.ready()).status.deployed).toBe('3/3');
  expect(await team.releases()).toEqual([
    'app app-1.0.0 1 deployed',
    'counter counter-2.0.0+build.1 3 deployed',
    'web web-1.0.0 2 deployed',
  ]);
  expect(await versionsOn(team)).toEqual(before);
  expect(Object.keys(before)).toEqual(expect.arrayContaining(['Deployment web', 'Secret web', 'ConfigMap counter']));
  expect(await workload.client.list(Secret, { namespace, labelSelector: 'name=counter' })).toHaveLength(3);
  expect(await importOn(team, ...args)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Declared 0 of 3'),
  });
});

test.concurrent('says which releases it leaves out, and why', async () => {
  const team = await ServiceTenant.create(fleet, workloads[0]);
  const { namespace, workload } = team;
  const plain = { name: 'plain' };
  const random = { name: 'random', templates: { 'a.yaml': configMap('dice', '{a: {{ randAlpha 9 | quote }} }') } };
  await Promise.all([plain, random].map((chart) => fleet.registry.push(namespace, chart)));
  await install(team, 'sound', plain, ['--server-side=false']);
  await Promise.all([
    install(team, 'edited', plain),
    install(team, 'random', random),
    install(team, 'unknown', { name: 'unknown' }),
    install(team, 'forked', { ...plain, templates: { 'more.yaml': configMap('more', '{}') } }),
    installPostRendered(team, 'patched', plain),
    expect(
      install(team, 'failed', { ...plain, templates: { 'bad.yaml': configMap('Bad_Name', '{}') } }),
    ).rejects.toThrow(),
  ]);
  await workload.client.patch(ConfigMap, { namespace, name: 'edited' }, { data: { message: PASSWORD } });

  const { code, stdout } = await importOn(team, 'dev', '-o', 'json');
  const { imported, leftOut } = JSON.parse(stdout);
  const own = (list) => list.filter(({ release }) => release.startsWith(`${namespace}/`));
  expect([code, own(imported)]).toMatchObject([
    0,
    [{ chart: 'plain', notes: [expect.stringContaining('client-side')] }],
  ]);
  expect(own(leftOut).map(({ release, reason, message }) => `${release.split('/')[1]} ${reason}: ${message}`)).toEqual([
    expect.stringMatching(/^edited Drifted: ConfigMap .*edited was edited at \/data\/message\./),
    expect.stringMatching(/^failed NotDeployed: its latest revision is failed/),
    expect.stringMatching(/^forked ChartDiffers: .*templates\/more\.yaml differs/),
    expect.stringMatching(/^patched WouldChange: .* would change at \/data\/message\. .*post-renderer/),
    expect.stringMatching(/^random WouldChange: .*dice would change at \/data\/a\. .*random/),
    expect.stringMatching(/^unknown ChartNotFound: chart unknown 1\.0\.0 was not found in HelmRepository .*--repo/),
  ]);

  await hub.apply(objectOf(SveltosCluster, { namespace, name: 'edge' }, { pullMode: true }));
  const secretly = { template: 'absent', disable: true, values: `password: ${PASSWORD}` };
  await hub.apply(objectOf(ManagedCluster, { namespace, name: 'dev' }, { services: [secretly] }));
  const sound = ['--release', `${namespace}/sound`];
  const [pulling, direct, inline, login, absent] = await Promise.all([
    importOn(team, 'edge'),
    importOn(team, 'edge', ...sound, '--cluster-kubeconfig', workload.kubeconfigPath),
    importOn(team, 'dev', ...sound),
    importOn(team, 'dev', '--repo', `oci://me:${PASSWORD}@${fleet.registry.host}`),
    importOn(team, 'dev', '--release', 'absent'),
  ]);
  const refusal = (text) => ({ code: 1, stdout: '', stderr: expect.stringContaining(text) });
  expect(pulling).toMatchObject(refusal('is in pull mode, so the hub has no way to read it'));
  expect(direct).toMatchObject({ code: 0, stdout: expect.stringContaining('- name: sound') });
  expect(inline).toMatchObject(refusal('looks secret at spec.services[0].values.password'));
  expect(login).toMatchObject(refusal('has a login'));
  expect(absent).toMatchObject(refusal('has no Helm release "absent"'));
  expect(stdout + inline.stderr + login.stderr).not.toContain(PASSWORD);
});
