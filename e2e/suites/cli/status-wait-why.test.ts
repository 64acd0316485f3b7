import { ManagedCluster } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, eventually, ROOT, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub } = fleet;

async function teamDeclaringApp() {
  const team = await ServiceTenant.create(fleet);
  await team.publish('app', '1.0.0');
  await team.declare({ app: { template: 'app-1.0.0' } });
  return team;
}

test.concurrent(
  'waits for, shows and traces the releases of a ManagedCluster and of a hand-written profile',
  async () => {
    const team = await teamDeclaringApp();
    const { namespace } = team;
    await team.push('tiny', '3.0.0');
    await hub.apply(
      `
    apiVersion: config.projectsveltos.io/v1beta1
    kind: Profile
    metadata: {name: tiny}
    spec:
      clusterRefs: [{apiVersion: lib.projectsveltos.io/v1beta1, kind: SveltosCluster, name: dev}]
      helmCharts:
        - repositoryURL: ${fleet.registry.url(namespace)}
          repositoryName: test
          chartName: tiny
          chartVersion: 3.0.0
          releaseName: tiny
          releaseNamespace: ${namespace}
          registryCredentialsConfig: {plainHTTP: true}`,
      namespace,
    );

    expect(await team.cli('wait')).toMatchObject({
      code: 0,
      stderr: '',
      stdout: expect.stringContaining('✓ dev: tiny 3.0.0 is deployed'),
    });
    expect(await team.installed('app')).toBeDefined();
    expect((await team.cli('status')).stdout).toMatch(/CLUSTER +STATE +app +tiny\ndev +Ready +✓ 1\.0\.0 +✓ 3\.0\.0\n/);
    expect(await team.cli('why', 'dev', 'tiny')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`✓ Profile ${namespace}/tiny`),
    });
    expect(await team.cli('why', 'dev', 'tinny')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('It has: app, tiny.'),
    });
  },
);

test.concurrent('wait gives the cause: at the time-out if it may heal, and at once if it needs an edit', async () => {
  const team = await ServiceTenant.create(fleet);
  await team.declare({ app: { template: 'absent' } });
  await team.shows((_, message) => expect(message).toContain('does not exist'));
  expect(await team.cli('wait', '--timeout', '1s')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/timed out after 1s.*absent does not exist\. Create it/s),
  });

  await team.declare({ app: { template: 'absent', values: 'a: [' } });
  expect(await team.cli('wait')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cannot be deployed.*values cannot be parsed/s),
  });
});

test.concurrent('status --watch prints each change, until Ctrl-C', async () => {
  const team = await ServiceTenant.create(fleet);
  const args = ['status', '--watch', '-n', team.namespace, '--kubeconfig', hub.kubeconfigPath];
  const child = spawn(process.execPath, [`${ROOT}dist/beachhead.js`, ...args], { timeout: 100_000 });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  await eventually(() => expect(output).toContain('dev'));
  await team.publish('app', '1.0.0');
  await team.declare({ app: { template: 'app-1.0.0' } });
  await eventually(() => expect(output).toContain('✓ 1.0.0'));
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);
  expect(output).not.toContain('\x1b');
});

test.concurrent('serves a user who may read only their own namespace, and says what it could not read', async () => {
  const team = await teamDeclaringApp();
  const { namespace } = team;
  await hub.apply(
    `
    {apiVersion: v1, kind: ServiceAccount, metadata: {name: reader}}
---
    {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader},
      rules: [{apiGroups: ['*'], resources: ['*'], verbs: [get, list, watch]}]}
---
    {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
      subjects: [{kind: ServiceAccount, name: reader}], roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}}`,
    namespace,
  );
  const path = `/api/v1/namespaces/${namespace}/serviceaccounts/reader/token`;
  const { status } = await hub.client.request({ method: 'POST', path, body: { spec: {} } });
  const kubeconfig = parse(hub.kubeconfig);
  for (const entry of kubeconfig.users) entry.user = { token: status.token };
  const kubeconfigPath = join(fleet.app('profile-generator').directory, 'reader.kubeconfig');
  writeFileSync(kubeconfigPath, stringify(kubeconfig));
  const reader = (...args) => beachhead([...args, '-n', namespace], { hub: { kubeconfigPath } });

  const degraded = { code: 0, stderr: expect.stringContaining('you may not list clusterprofiles') };
  expect(await reader('wait')).toMatchObject(degraded);
  expect(await reader('why', 'dev')).toMatchObject({
    ...degraded,
    stdout: expect.stringMatching(/\? ClusterProfile.*runs 1\.0\.0/s),
  });
  expect(await reader('status', '-A')).toMatchObject({ code: 1, stderr: expect.stringContaining('with -n') });
});

test('wait trusts no status of an older generation, and why names the controller that is not running', async () => {
  const team = await teamDeclaringApp();
  await team.ready();
  await fleet.app('profile-generator').stop();
  await hub.client.patch(ManagedCluster, { namespace: team.namespace, name: 'dev' }, { spec: { servicesPriority: 5 } });

  const advice = expect.stringContaining('check that profile-generator is running');
  expect(await team.cli('wait', '--timeout', '0')).toMatchObject({ code: 1, stderr: advice });
  expect(await team.cli('why', 'dev')).toMatchObject({ code: 1, stdout: advice });
});
