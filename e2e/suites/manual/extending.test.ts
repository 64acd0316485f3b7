import { ConfigMap, findCondition, ManagedCluster, ServiceTemplate } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { useExtension } from '../../fixtures/extension.ts';
import { ROOT, useFleet } from '../../harness/index.ts';

const EXAMPLE = `${ROOT}examples/pinning-resolver`;

const { hub, registry, workloads } = useFleet({ apps: ['source-fetcher', 'profile-generator', 'profile-deployer'] });
const startResolver = useExtension(EXAMPLE, hub);

test('the manual shows the example as it is', () => {
  const code = readFileSync(`${EXAMPLE}/src/main.ts`, 'utf8');
  expect(readFileSync(`${ROOT}docs/extending.md`, 'utf8')).toContain(`\`\`\`ts\n${code}\`\`\``);
});

test('an extended resolver installs an exact version and refuses a range, with the other apps unchanged', async () => {
  startResolver();

  const namespace = await hub.freshNamespace();
  for (const version of ['1.0.0', '1.1.0']) await registry.push(namespace, { name: 'tiny', version });
  await hub.register(workloads[0], { name: 'dev', namespace });
  const declare = (version) =>
    hub.apply(
      `
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: hmc-templates}
spec: {type: oci, insecure: true, url: "${registry.url(namespace)}"}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ServiceTemplate
metadata: {name: tiny}
spec: {helm: {chartName: tiny, chartVersion: "${version}"}}
---
apiVersion: hmc.mirantis.com/v1alpha1
kind: ManagedCluster
metadata: {name: dev}
spec: {services: [{template: tiny, namespace: ${namespace}}]}`,
      namespace,
    );
  const tiny = { namespace, name: 'tiny' };

  await declare('1.0.0');
  await workloads[0].waitFor(ConfigMap, tiny, ({ data }) => data.version === '1.0.0');

  await declare('^1.0.0');
  await hub.waitFor(ServiceTemplate, tiny, ({ status }) => {
    expect(findCondition(status.conditions, 'Stalled')).toMatchObject({ status: 'True', reason: 'VersionNotPinned' });
  });
  await hub.waitFor(ManagedCluster, { namespace, name: 'dev' }, ({ status }) => {
    expect(findCondition(status.conditions, 'Ready').message).toContain('takes only exact versions');
  });
  expect(await workloads[0].releases(namespace)).toMatchObject([{ chart: 'tiny-1.0.0', revision: 1 }]);
});
