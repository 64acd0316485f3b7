import { ConfigMap, Deployment } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HOOK, ProfileTenant } from '../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const [, workload] = fleet.workloads;
const run = promisify(execFile);

const templates = {
  'web.yaml': `
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  {{- if .Values.old }}
  annotations: {dropped: "yes"}
  {{- end }}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: main
          image: example.invalid/{{ .Values.message }}
          env: [{name: KEPT, value: a}{{ if .Values.old }}, {name: DROPPED, value: b}{{ end }}]
{{- if .Values.old }}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: dropped}}
{{- end }}`,
};

/** The program that `BEACHHEAD_HELM3` names, else conda-forge's. */
async function locateHelm3() {
  if (process.env.BEACHHEAD_HELM3) return process.env.BEACHHEAD_HELM3;
  const prefix = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'beachhead', 'kubernetes-helm-3.19');
  const program = join(prefix, 'bin', 'helm');
  if (existsSync(program)) return program;
  const from = ['--override-channels', '--channel', 'conda-forge', 'kubernetes-helm=3.19'];
  await run('micromamba', ['create', '--quiet', '--yes', '--prefix', prefix, ...from]).catch((cause) => {
    throw new Error('cannot install Helm 3 with micromamba. Name one in BEACHHEAD_HELM3.', { cause });
  });
  return program;
}

let helm3Program;

async function helm3(args) {
  return (await run(await (helm3Program ??= locateHelm3()), [...args, `--kubeconfig=${workload.kubeconfigPath}`]))
    .stdout;
}

const HELMS = [
  { major: 3, helm: helm3 },
  { major: 4, helm: (args) => workload.helm(args) },
];

test.concurrent.each(HELMS)(
  'adopts a release of Helm $major in place, and drops what its values drop',
  async ({ major, helm }) => {
    expect(await helm(['version', '--short'])).toMatch(new RegExp(`^v?${major}\\.`));
    const tenant = await ProfileTenant.create(fleet, workload, workload);
    const { namespace } = tenant;
    await fleet.registry.push(namespace, { name: 'web', templates });
    const chart = `${fleet.registry.url(namespace)}/web`;
    await helm(['install', 'a', chart, '--plain-http', '-n', namespace, '--create-namespace', '--set=old=true']);
    const { uid } = (await workload.client.get(Deployment, tenant.named('a'))).metadata;

    const expectAdopted = async () => {
      const { metadata, spec } = await workload.client.get(Deployment, tenant.named('a'));
      expect([metadata.uid, metadata.annotations.dropped]).toEqual([uid, undefined]);
      expect(spec.template.spec.containers).toMatchObject([{ image: 'example.invalid/ours', env: [{ name: 'KEPT' }] }]);
      expect(await workload.client.get(ConfigMap, tenant.named('dropped'))).toBeUndefined();
    };
    const options = { wait: true, upgradeOptions: { maxHistory: 5 } };
    await tenant.profile('web', {
      helmCharts: [tenant.entry('a', { chartName: 'web', values: 'message: ours', options })],
    });
    await tenant.settled('web');
    await expectAdopted();

    // A rollback to Helm 3's revision hands the fields back to its client-side manager.
    await helm(['rollback', 'a', '1', '-n', namespace]);
    await eventually(async () => expect(await tenant.history('a')).toContain('4 deployed'));
    await expectAdopted();

    await tenant.deleteProfile('web');
    expect(await tenant.history('a')).toEqual([]);
    expect(await workload.client.get(Deployment, tenant.named('a'))).toBeUndefined();
  },
);

test.concurrent.each(HELMS)(
  'makes a release that Helm $major can read, upgrade, roll back and uninstall',
  async ({ helm }) => {
    const tenant = await ProfileTenant.create(fleet, workload, workload);
    const { namespace } = tenant;
    const notes = { 'NOTES.txt': 'Say {{ .Values.message }}.' };
    await fleet.registry.push(namespace, { name: 'web', templates: { ...templates, ...HOOK, ...notes } });
    const declare = (message, annotations) => {
      const values = JSON.stringify({ message, old: true, hook: 'ready' });
      return tenant.profile('web', { helmCharts: [tenant.entry('a', { chartName: 'web', values })] }, annotations);
    };
    for (const message of ['first', 'second']) {
      await declare(message);
      await tenant.settled('web');
    }
    await declare('second', { 'profile.projectsveltos.io/paused': 'true' });
    await tenant.summary('web', ({ status }) => status?.reconciliationSuspended === true);

    const ask = (...args) => helm([...args, '--namespace', namespace]);
    const askJson = async (...args) => JSON.parse(await ask(...args, '--output=json'));
    expect(await askJson('list')).toMatchObject([{ name: 'a', revision: '2', status: 'deployed', chart: 'web-1.0.0' }]);
    expect(await askJson('history', 'a')).toMatchObject([
      { revision: 1, status: 'superseded', description: 'Install complete' },
      { revision: 2, status: 'deployed', description: 'Upgrade complete' },
    ]);
    expect(await askJson('status', 'a')).toMatchObject({
      hooks: [{ name: 'a-hook', last_run: { phase: 'Succeeded' } }],
    });
    expect(await askJson('get', 'values', 'a', '--revision=1')).toEqual({ message: 'first', old: true, hook: 'ready' });
    expect(await ask('get', 'all', 'a')).toMatch(
      /USER-SUPPLIED VALUES:.*message: second.*HOOKS:.*name: a-hook.*MANIFEST:.*invalid\/second.*NOTES:\s+Say second\./s,
    );

    const running = async () => {
      const { metadata, spec } = await workload.client.get(Deployment, tenant.named('a'));
      const [{ image, env }] = spec.template.spec.containers;
      const hasConfigMap = (await workload.client.get(ConfigMap, tenant.named('dropped'))) !== undefined;
      const variables = env.map(({ name }) => name);
      return { uid: metadata.uid, image, variables, annotation: metadata.annotations.dropped, hasConfigMap };
    };
    const ours = await running();
    expect(ours).toMatchObject({ variables: ['KEPT', 'DROPPED'], annotation: 'yes', hasConfigMap: true });
    await ask('upgrade', 'a', `${fleet.registry.url(namespace)}/web`, '--plain-http', '--set=message=theirs');
    expect(await running()).toEqual({
      uid: ours.uid,
      image: 'example.invalid/theirs',
      variables: ['KEPT'],
      hasConfigMap: false,
    });
    await ask('rollback', 'a', '1');
    expect(await running()).toEqual({ ...ours, image: 'example.invalid/first' });

    await ask('uninstall', 'a');
    expect(await tenant.history('a')).toEqual([]);
    expect(await workload.client.get(Deployment, tenant.named('a'))).toBeUndefined();
  },
);
