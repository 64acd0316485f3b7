import { ClusterProfile, ClusterSummary, ManagedCluster, ServiceTemplate } from '@beachhead/core';
import { MAIN_APPS } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { eventually, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub } = fleet;

test.concurrent('a ServiceTemplate listed on a ManagedCluster becomes a Helm release', async () => {
  const team = await ServiceTenant.create(fleet);
  await team.push('ingress-nginx', '2.0.0');
  await hub.apply(
    `
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: {name: ingress-nginx}
spec:
  helm: {chartName: ingress-nginx, chartVersion: 2.0.0}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata: {name: dev}
spec:
  services:
    - template: ingress-nginx
      install: true
      config: {releaseName: ingress-nginx, releaseNamespace: ingress-nginx, createNamespace: true}`,
    team.namespace,
  );
  const { status } = await team.ready();
  expect(status.services).toMatchObject([{ name: 'ingress-nginx', version: '2.0.0', state: 'Deployed' }]);
  expect(await team.workload.releases('ingress-nginx')).toMatchObject([
    { name: 'ingress-nginx', chart: 'ingress-nginx-2.0.0', revision: 1, status: 'deployed' },
  ]);
  const template = await hub.client.get(ServiceTemplate, { namespace: team.namespace, name: 'ingress-nginx' });
  expect(template.status).toMatchObject({ valid: true, chartVersion: '2.0.0', config: { message: 'hello' } });
});

// Nothing here waits on the workload cluster: Ready must mean that the change has arrived.
test.concurrent('follows an upgrade, a values edit, a removal and a deletion', async () => {
  const team = await ServiceTenant.create(fleet);
  await Promise.all([team.publish('app', '1.0.0'), team.publish('app', '2.0.0'), team.publish('other', '1.0.0')]);
  const other = { template: 'other-1.0.0' };
  const step = async (services) => {
    await team.declare(services);
    return team.ready();
  };

  await step({ app: { template: 'app-1.0.0' }, other });
  await step({ app: { template: 'app-2.0.0' }, other });
  expect((await team.installed('app')).data.version).toBe('2.0.0');

  for (const [values, message] of [
    [{ message: 'yes' }, 'yes'],
    ['message: as text', 'as text'],
    [undefined, 'hello'],
  ]) {
    await step({ app: { template: 'app-2.0.0', values }, other });
    expect((await team.installed('app')).data.message).toBe(message);
  }
  expect(await team.releases()).toEqual(['app app-2.0.0 5 deployed', 'other other-1.0.0 1 deployed']);

  const { metadata, status } = await step({ other });
  expect(await team.releases()).toEqual(['other other-1.0.0 1 deployed']);

  await hub.client.delete(ManagedCluster, metadata);
  await hub.waitUntilGone(ManagedCluster, metadata);
  expect(await team.releases()).toEqual([]);
  expect(await hub.client.get(ClusterProfile, { name: status.profile })).toBeUndefined();
  expect(await hub.client.list(ClusterSummary, { namespace: team.namespace })).toEqual([]);
});

test.concurrent('installs the newest match of a range from an index behind a private CA and a password', async () => {
  const team = await ServiceTenant.create(fleet);
  const auth = { username: 'ci', password: 'open-sesame' };
  const repository = await fleet.addIndexRepository({ tls: true, auth });
  for (const version of ['1.9.0', '1.10.0', '2.0.0']) await repository.push({ name: 'app', version });
  await team.secret('login', auth);
  await team.secret('ca', { 'ca.crt': repository.caCert });
  await team.repository('index', { url: repository.url, secretRef: { name: 'login' }, certSecretRef: { name: 'ca' } });
  const sourceRef = { kind: 'HelmRepository', name: 'index' };
  await team.template('app', { chartSpec: { chart: 'app', version: '^1', interval: '10m', sourceRef } });
  await team.declare({ app: { template: 'app' } });

  const { status } = await team.ready();
  expect(await team.releases()).toEqual(['app app-1.10.0 1 deployed']);
  expect(repository.requests.filter((request) => request.endsWith('.tgz'))).toHaveLength(1);
  expect((await hub.client.get(ClusterProfile, { name: status.profile })).spec.helmCharts).toMatchObject([
    { chartVersion: '1.10.0', registryCredentialsConfig: { credentials: { name: 'login' }, ca: { name: 'ca' } } },
  ]);
});

test('restarting each app makes no new Helm revision', async () => {
  const team = await ServiceTenant.create(fleet);
  await Promise.all([team.publish('app', '1.0.0'), team.publish('probe', '1.0.0')]);
  const app = { template: 'app-1.0.0', values: { message: 'steady' } };
  await team.declare({ app });
  await team.ready();

  for (const name of MAIN_APPS) {
    expect(await fleet.app(name).stop()).toEqual({ code: 0, signal: null });
    await fleet.app(name).start();
  }
  // A new service passes through all four, so once it is there, each has had its chance to touch the old one.
  await team.publish('probe', '2.0.0');
  await team.declare({ app, probe: { template: 'probe-2.0.0' } });
  await team.ready();
  expect(await team.releases()).toEqual(['app app-1.0.0 1 deployed', 'probe probe-2.0.0 1 deployed']);
});

test.each(MAIN_APPS)("%s serves probes, controller-runtime's metrics and JSON logs", async (name) => {
  const app = fleet.app(name);
  expect((await fetch(`${app.probesUrl}/healthz`)).status).toBe(200);
  await eventually(async () => {
    const metrics = await (await fetch(app.metricsUrl)).text();
    expect(metrics).toMatch(/^controller_runtime_reconcile_total\{.*\} [1-9]/m);
    expect(metrics).toMatch(/^workqueue_depth\{/m);
    expect(metrics).toMatch(/^rest_client_requests_total\{.*code="200".*\} [1-9]/m);
  });
  const lines = app.log().split('\n');
  expect(lines.map((line) => JSON.parse(line).msg)).toContain('Controllers started');
});
