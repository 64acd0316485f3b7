import { ClusterSummary, Pod, Profile, Secret, stateOf } from '@beachhead/core';
import { profileAnnotations } from '@beachhead/profiles';
import { expect, test } from '@jest/globals';
import { ProfileTenant } from '../../fixtures/profile-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['profile-deployer'] });
const { hub, registry } = fleet;
const deployer = () => fleet.app('profile-deployer');

// A Pod that stays unready until the test says otherwise, and that can serve as a hook.
const POD = `
{{- range $role, $outcome := .Values.pods }}
---
apiVersion: v1
kind: Pod
metadata:
  name: {{ $.Release.Name }}-{{ $role }}
  annotations:
    beachhead.dev/stand-in: {{ $outcome }}
    {{- if eq $role "hook" }}
    helm.sh/hook: pre-delete
    {{- end }}
spec:
  restartPolicy: {{ eq $role "hook" | ternary "Never" "Always" }}
  terminationGracePeriodSeconds: 0
  containers:
    - name: main
      image: busybox:1.37
      command: [sleep, "3600"]
      readinessProbe: {exec: {command: [{{ eq $outcome "ready" | quote }}]}}
{{- end }}`;

const requiring = (tenant, byRelease) => {
  const keyOf = (name) => `${tenant.namespace}/${name}`;
  const entries = Object.entries(byRelease).map(([name, { dependsOn, k8sConstraint }]) => [
    keyOf(name),
    { dependsOn: dependsOn?.map(keyOf), k8sConstraint },
  ]);
  return profileAnnotations({ pins: new Map(), requirements: new Map(entries) });
};

const reported = (tenant, profile, releaseName, fields) =>
  tenant.summary(profile, (summary) => {
    expect(stateOf(ClusterSummary, summary).details.releases).toContainEqual(
      expect.objectContaining({ releaseName, ...fields }),
    );
  });

const saying = (text) => ({ message: expect.stringContaining(text) });
const gone = (tenant, release) => eventually(async () => expect(await tenant.history(release)).toEqual([]));

test.concurrent('removes a release that was taken over by an entry that was never valid', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('old', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('old');
  await tenant.profile('new', { tier: 1, helmCharts: [tenant.entry('a', { values: '[' })] });
  await tenant.settled('old', 'Conflict', /Profile .*new holds it, at tier 1/);
  await tenant.deleteProfile('old');
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await tenant.deleteProfile('new');
  expect(await tenant.history('a')).toEqual([]);
});

test.concurrent('deploys a prerequisite that selects nothing, and keeps it while it is needed', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('app', { dependsOn: ['base'], helmCharts: [tenant.entry('app')] });
  await tenant.settled('app', 'DependencyNotFound', /base, which does not exist/);
  await tenant.profile('base', { clusterSelector: {}, helmCharts: [tenant.entry('base')] });
  await tenant.settled('app');
  await hub.waitFor(Profile, tenant.named('base'), (base) =>
    expect(stateOf(Profile, base).ready.message).toBe('deployed on 1 of 1 clusters'),
  );

  await hub.client.delete(Profile, tenant.named('base'));
  await reported(tenant, 'base', 'base', { state: 'Removing', reason: 'StillNeeded' });
  expect(await tenant.history('base')).toEqual(['1 deployed']);
  await tenant.deleteProfile('app');
  await hub.waitUntilGone(Profile, tenant.named('base'));
  expect(await tenant.workload.releases(tenant.namespace)).toEqual([]);
});

test.concurrent('leaves the prerequisite of a release that is left behind', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('base', { clusterSelector: {}, helmCharts: [tenant.entry('base')] });
  await tenant.profile('app', {
    dependsOn: ['base'],
    stopMatchingBehavior: 'LeavePolicies',
    helmCharts: [tenant.entry('app')],
  });
  await tenant.settled('app');
  const { metadata } = await tenant.summary('base');
  await tenant.deleteProfile('app');
  await hub.waitUntilGone(ClusterSummary, metadata);
  expect([await tenant.history('app'), await tenant.history('base')]).toEqual([['1 deployed'], ['1 deployed']]);
});

test.concurrent('writes nothing on the record of a release whose profile becomes a dry run', async () => {
  const tenant = await ProfileTenant.create(fleet);
  const record = () => tenant.workload.client.get(Secret, tenant.named('sh.helm.release.v1.a.v1'));
  await tenant.profile('web', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('web');
  const before = await record();
  const helmCharts = [tenant.entry('a', { options: { wait: true } }), tenant.entry('b')];
  await tenant.profile('web', { syncMode: 'DryRun', helmCharts });
  await reported(tenant, 'web', 'b', { reason: 'DryRun' });
  await tenant.settled('web', 'DryRun');
  expect(await record()).toEqual(before);
});

test.concurrent('names a cycle, and lets its profiles be deleted', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('hen', { dependsOn: ['egg'], helmCharts: [tenant.entry('hen')] });
  await tenant.profile('egg', { dependsOn: ['hen'], helmCharts: [tenant.entry('egg')] });
  await tenant.settled('hen', 'DependencyCycle', /hen -> egg -> hen/);
  await Promise.all([tenant.deleteProfile('hen'), tenant.deleteProfile('egg')]);
  expect(await tenant.workload.releases(tenant.namespace)).toEqual([]);
});

test.concurrent("holds releases that do not fit the cluster's version, and removes nothing meanwhile", async () => {
  const tenant = await ProfileTenant.create(fleet);
  const order = (helmCharts, requirements) =>
    tenant.profile('web', { continueOnError: true, helmCharts }, requiring(tenant, requirements));
  await order([tenant.entry('a')], { a: { k8sConstraint: '>=1.20' } });
  await tenant.settled('web');
  await order([tenant.entry('renamed')], { renamed: { k8sConstraint: '<1.20' } });
  await tenant.settled('web', 'IncompatibleKubernetes', /"<1.20", but the cluster runs Kubernetes v1\./);
  await reported(tenant, 'web', 'a', saying('is held'));
  expect(await tenant.workload.releases(tenant.namespace)).toMatchObject([{ name: 'a', revision: 1 }]);
});

test('removes a release that changed hands while no deployer ran', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await tenant.profile('old', { helmCharts: [tenant.entry('a')] });
  await tenant.settled('old');
  await deployer().kill();
  await hub.client.delete(Profile, tenant.named('old'));
  await tenant.profile('new', { helmCharts: [tenant.entry('a', { values: '[' })] });
  await deployer().start();
  await hub.waitUntilGone(Profile, tenant.named('old'));
  expect(await tenant.history('a')).toEqual(['1 deployed']);
  await tenant.deleteProfile('new');
  expect(await tenant.history('a')).toEqual([]);
});

test('installs a service when its prerequisite is healthy, and removes it first, across a restart', async () => {
  const tenant = await ProfileTenant.create(fleet);
  await registry.push(tenant.namespace, { name: 'pods', templates: { 'pod.yaml': POD } });
  const entry = (name, pods) => tenant.entry(name, { chartName: 'pods', values: JSON.stringify({ pods }) });
  const order = (database) =>
    tenant.profile(
      'web',
      { continueOnError: true, helmCharts: [entry('app', { hook: 'pending' }), entry('db', database)] },
      requiring(tenant, { app: { dependsOn: ['db'] } }),
    );
  await order({ slow: 'pending' });
  await reported(tenant, 'web', 'db', saying('waiting for'));
  await reported(tenant, 'web', 'app', saying('db, which is not healthy yet'));
  expect(await tenant.history('app')).toEqual([]);
  await order({});
  await reported(tenant, 'web', 'app', { state: 'Deployed' });

  await deployer().kill();
  await tenant.profile('web', { continueOnError: true, helmCharts: [] });
  await deployer().start();
  await tenant.workload.waitFor(Pod, tenant.named('app-hook'));
  await reported(tenant, 'web', 'db', saying('app, which depends on it, is removed'));
  expect(await tenant.history('db')).toContain('2 deployed');
  await tenant.workload.client.patch(Pod, tenant.named('app-hook'), {
    metadata: { annotations: { 'beachhead.dev/stand-in': 'ready' } },
  });
  await gone(tenant, 'db');
  expect(await tenant.history('app')).toEqual([]);
});
