import { HelmRepository, MultiClusterService, Profile, ServiceTemplate } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { objectOf } from '../../fixtures/reported-objects.ts';
import { ServiceTenant } from '../../fixtures/service-tenant.ts';
import { beachhead, SYSTEM_NAMESPACE, useFleet } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, registry, workloads } = fleet;
const cli = (...args) => beachhead(args, { hub });

test.concurrent('wait follows one MultiClusterService through its rollout, whatever else is wrong', async () => {
  const team = await ServiceTenant.create(fleet);
  const { namespace } = team;
  const [canaries, mcs] = [await hub.freshNamespace(), `mcs/${namespace}`];
  await hub.register(workloads[0], { name: 'dev', namespace, labels: { fleet: namespace } });
  await hub.register(workloads[1], {
    name: 'first',
    namespace: canaries,
    labels: { fleet: namespace, ring: 'canary' },
  });
  await team.declare({ broken: { template: 'absent', values: 'a: [' } });
  await team.push('dns', '1.0.0');
  await hub.apply(
    objectOf(
      MultiClusterService,
      { name: namespace },
      {
        clusterSelector: { matchLabels: { fleet: namespace } },
        services: [{ template: 'dns', namespace, values: { message: 'one' } }],
        rollout: {
          stages: [
            { name: 'canary', clusterSelector: { matchLabels: { ring: 'canary' } } },
            { name: 'rest', approval: true },
          ],
        },
      },
    ),
  );
  const system = (name) => ({ namespace: SYSTEM_NAMESPACE, name });
  await hub.apply([
    objectOf(HelmRepository, system('hmc-templates'), { type: 'oci', url: registry.url(namespace), insecure: true }),
    objectOf(ServiceTemplate, system('dns'), { helm: { chartName: 'dns', chartVersion: '1.0.0' } }),
  ]);

  expect(await cli('wait', mcs, '-l', 'ring in (canary)')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('1 of 1 cluster ready'),
  });
  await hub.waitFor(
    MultiClusterService,
    { name: namespace },
    ({ status }) => status?.rollout?.phase === 'AwaitingApproval',
  );
  const [held, status, none, mistyped, malformed] = await Promise.all([
    cli('wait', mcs, '--timeout', '0'),
    cli('status', mcs),
    cli('status', '-A', '-l', 'ring=nowhere'),
    cli('wait', 'mcs/absent'),
    cli('wait', '-l', 'ring in canary'),
  ]);
  expect(held).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('its rollout is AwaitingApproval at stage rest'),
  });
  expect(status.stdout).toMatch(/CLUSTER +STATE +dns\n.*its rollout is AwaitingApproval/s);
  expect(none).toMatchObject({ code: 1, stderr: expect.stringContaining('no cluster in all namespaces matches') });
  expect(mistyped).toMatchObject({ code: 1, stderr: expect.stringContaining('no MultiClusterService "absent"') });
  expect(malformed).toMatchObject({ code: 1, stderr: expect.stringContaining('is not a label selector') });

  const waiting = cli('wait', mcs, '-o', 'json');
  expect(await cli('promote', mcs)).toMatchObject({ code: 0 });
  const { code, stdout } = await waiting;
  expect([code, JSON.parse(stdout).declarations]).toMatchObject([
    0,
    [{ state: 'Ready', rollout: { phase: 'Complete' } }],
  ]);
  expect((await team.installed('dns')).data.message).toBe('one');
  expect(await team.cli('wait', 'managedcluster/dev')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('values cannot be parsed'),
  });
});

test.concurrent('status --service shows each version, and what its repository has', async () => {
  const auth = { username: 'me', password: 'a-secret-word' };
  const [team, index] = await Promise.all([ServiceTenant.create(fleet), fleet.addIndexRepository({ auth })]);
  const { namespace } = team;
  const proxy = await fleet.addProxy(registry);
  for (const version of ['1.9.0', '1.10.0', '2.0.0-rc.1', '2.0.0-rc.2']) {
    await Promise.all([index.push({ name: 'web', version }), team.push('web', version)]);
  }
  await team.secret('login', auth);
  await team.repository('private', { url: index.url, secretRef: { name: 'login' } });
  const sourceRef = { kind: 'HelmRepository', name: 'private' };
  await team.template('web', { chartSpec: { chart: 'web', version: '1.9.0', interval: '10m', sourceRef } });
  await team.declare({ web: { template: 'web' } });
  await hub.register(workloads[1], { name: 'edge', namespace, labels: { edge: 'yes' } });
  const repositoryURL = `oci://${proxy.host}/${namespace}`;
  const entry = (chartVersion, releaseNamespace) => ({
    ...{ repositoryURL, repositoryName: 'web', chartName: 'web', chartVersion, releaseName: 'web', releaseNamespace },
    registryCredentialsConfig: { plainHTTP: true },
  });
  const helmCharts = [entry('1.10.0', namespace), entry('2.0.0-rc.1', `${namespace}-next`)];
  await hub.apply(
    objectOf(Profile, { namespace, name: 'web' }, { clusterSelector: { matchLabels: { edge: 'yes' } }, helmCharts }),
  );
  expect(await team.cli('wait', 'profile/web', 'mcl/dev')).toMatchObject({ code: 0 });

  const [all, chosen, absent] = await Promise.all([
    team.cli('status', '--service', 'web'),
    team.cli('status', '--service', 'web', '-l', '!edge', '-o', 'json'),
    team.cli('status', '--service', 'wbe'),
  ]);
  expect(all.stdout).toMatch(/1\.9\.0 +1\.10\.0 +dev .*\n1\.10\.0 +- +edge .*\n2\.0\.0-rc\.1 +2\.0\.0-rc\.2 +edge /);
  expect(JSON.parse(chosen.stdout).versions).toMatchObject([
    { version: '1.9.0', newest: '1.10.0', outdated: true, releases: [{ cluster: `${namespace}/dev` }] },
  ]);
  expect(absent).toMatchObject({ code: 1, stderr: expect.stringContaining('There are: web.') });

  await proxy.close();
  await team.secret('login', { ...auth, password: 'a-wrong-word' });
  const silent = await team.cli('status', '--service', 'web');
  expect(silent).toMatchObject({ code: 0, stdout: expect.stringMatching(/1\.9\.0 +\? +dev .*\n1\.10\.0 +\? +edge /) });
  expect(silent.stdout).toContain(`The newest version in ${repositoryURL} is not known`);
  expect(silent.stdout).toMatch(/401|credentials/);
  expect(silent.stdout).not.toContain('a-wrong-word');
});

test('wait does not pass on an edit that nothing has acted on', async () => {
  const namespace = await hub.freshNamespace();
  const metadata = { name: namespace };
  await hub.register(workloads[0], { name: 'dev', namespace, labels: { fleet: namespace } });
  await hub.apply(objectOf(MultiClusterService, metadata, { clusterSelector: { matchLabels: { fleet: namespace } } }));
  expect(await cli('wait', `mcs/${namespace}`)).toMatchObject({ code: 0 });
  await fleet.app('profile-generator').stop();
  await hub.client.patch(MultiClusterService, metadata, { spec: { rollout: { maxUpdate: 1 } } });
  expect(await cli('wait', `mcs/${metadata.name}`, '--timeout', '0')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`profile-generator has not acted on MultiClusterService ${metadata.name}`),
  });
});
