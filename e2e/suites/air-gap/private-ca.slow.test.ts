import { ConfigMap, HelmChart } from '@beachhead/core';
import { CertificateAuthority } from '@beachhead/local-fleet';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import https from 'node:https';
import { useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: ['source-fetcher', 'profile-deployer'] });
const { hub, registry } = fleet;
const [workload] = fleet.workloads;

// A registry that redirects every request to a second host, each under a private CA of its own.
const authorizations = [];
let redirector, host, authorities;
beforeAll(async () => {
  const [ca, store] = await Promise.all([
    CertificateAuthority.create('Site CA'),
    fleet.addRegistryFront({ tls: true }),
  ]);
  redirector = https.createServer(await ca.issueServer(['127.0.0.1']), ({ url, headers }, response) => {
    authorizations.push(headers.authorization);
    response.writeHead(307, { location: store.url + url }).end();
  });
  await once(redirector.listen(0, '127.0.0.1'), 'listening');
  host = `127.0.0.1:${redirector.address().port}`;
  authorities = ca.cert + store.caCert;
});
afterAll(() => redirector.close().closeAllConnections());

test.concurrent.each([
  ['1.2.3', 'v1.2.3'],
  ['v1.2.3', '1.2.3'],
])('finds %s under the tag %s with a CA Secret alone, across a redirect', async (version, tag) => {
  const namespace = await hub.freshNamespace();
  const [url, name] = [`oci://${host}/${namespace}`, 'web'];
  const { digest } = await registry.push(namespace, { name, version: tag });
  await hub.register(workload, { name: 'dev', namespace, labels: { env: 'dev' } });
  await hub.apply(
    `
    apiVersion: v1
    kind: Secret
    metadata: {name: ca}
    stringData: {ca.crt: ${JSON.stringify(authorities)}}`,
    namespace,
  );
  const source = (kind, spec) => ({
    apiVersion: HelmChart.apiVersion,
    kind,
    metadata: { name },
    spec: { interval: '1h', ...spec },
  });
  const entry = { repositoryURL: url, repositoryName: 'site', chartName: name, chartVersion: version };
  const release = { releaseName: name, releaseNamespace: namespace, registryCredentialsConfig: { ca: { name: 'ca' } } };
  const spec = { clusterSelector: { matchLabels: { env: 'dev' } }, helmCharts: [{ ...entry, ...release }] };
  await hub.apply(
    [
      source('HelmRepository', { type: 'oci', url, certSecretRef: { name: 'ca' } }),
      source('HelmChart', { chart: name, version, sourceRef: { kind: 'HelmRepository', name } }),
      { apiVersion: 'config.projectsveltos.io/v1beta1', kind: 'Profile', metadata: { name }, spec },
    ],
    namespace,
  );
  await hub.waitFor(HelmChart, { namespace, name }, ({ status }) =>
    expect(status.artifact).toMatchObject({ digest, revision: tag }),
  );
  await workload.waitFor(ConfigMap, { namespace, name }, ({ data }) => expect(data.version).toBe(tag));
  expect(new Set(authorizations)).toEqual(new Set([undefined]));
});
