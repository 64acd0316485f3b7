import { HelmChart, HelmChartProxy } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { intentOf } from '../intent/profile-intent.ts';
import { targetsCluster } from '../profile/cluster-targets.ts';
import { hasProxyTemplates, proxyProfileFor } from './proxy-profile-for.ts';
import { proxySourcesFor } from './proxy-sources.ts';

const digest = `sha256:${'a'.repeat(64)}`;

function proxyOf(spec = {}, metadata = {}) {
  return {
    apiVersion: HelmChartProxy.apiVersion,
    kind: HelmChartProxy.kind,
    metadata: { namespace: 'team', name: 'cni', uid: '1', ...metadata },
    spec: { clusterSelector: {}, repoURL: 'https://charts.example', chartName: 'calico', ...spec },
  };
}

function fetchedFor(proxy) {
  const { repository, chart } = proxySourcesFor(proxy);
  const status = { conditions: [{ type: 'Ready', status: 'True' }], artifact: { revision: '2.0.0', digest } };
  return (kind) => (kind === HelmChart ? { ...chart, status } : repository);
}

const profileOf = (spec, metadata) => proxyProfileFor(proxyOf(spec, metadata), fetchedFor(proxyOf(spec, metadata)));

test('pins the fetched version, and fills in the defaults', () => {
  const profile = profileOf();
  expect(hasProxyTemplates(profile)).toBe(true);
  expect(profile.metadata.ownerReferences).toBeUndefined();
  const [{ request }] = intentOf(profile).charts;
  expect(request).toMatchObject({ releaseNamespace: 'default', chart: { name: 'calico', version: '2.0.0', digest } });
  expect(request.options).toEqual({ timeout: 600_000, maxHistory: 10 });
});

test('gives an unnamed release a name that outlives the UID, the chart and new versions of Beachhead', () => {
  const nameOf = (...args) => profileOf(...args).spec.helmCharts[0].releaseName;
  expect([nameOf(), nameOf({ chartName: 'cilium' }, { uid: '2' })]).toEqual(['cni-9fe783f2', 'cni-9fe783f2']);
  expect(nameOf({}, { name: 'long.'.repeat(50) + 'a' })).toMatch(/^[a-z0-9-]{1,53}$/);
});

test.each([
  [{}, 'team', {}, true],
  [{ matchLabels: {}, matchExpressions: [] }, 'team', { env: 'dev' }, true],
  [{}, 'other', {}, false],
  [{ matchLabels: { env: 'prod' } }, 'team', { env: 'dev' }, false],
])('selector %j, on a cluster of %s with labels %j, gives %s', (clusterSelector, namespace, labels, expected) => {
  const cluster = { kind: 'Cluster', metadata: { namespace, name: 'dev', labels } };
  expect(targetsCluster(profileOf({ clusterSelector }), cluster)).toBe(expected);
});

test('hands every option on', () => {
  const options = {
    ...{ atomic: true, waitForJobs: true, timeout: '1m', skipCRDs: true, disableHooks: true },
    ...{ takeOwnership: true, options: true },
    install: { createNamespace: false },
    upgrade: { maxHistory: 0, force: true, reuseValues: true, cleanupOnFail: true },
    uninstall: { keepHistory: true },
  };
  const [{ request, uninstall }] = intentOf(profileOf({ options })).charts;
  expect(request.options).toEqual({
    ...{ wait: true, atomic: true, waitForJobs: true, timeout: 60_000, skipCrds: true, subchartNotes: true },
    ...{ noInstallHooks: true, noUpgradeHooks: true, takeOwnershipOnInstall: true, takeOwnershipOnUpgrade: true },
    ...{ noCreateNamespace: true, maxHistory: 0, force: true, previousValues: 'reuse', cleanupOnFail: true },
  });
  expect(uninstall).toEqual({ timeout: 60_000, noHooks: true, keepHistory: true });
});

test.each([
  [{ repoURL: 'charts.example' }, 'spec.repoURL'],
  [{ releaseName: 'Calico' }, 'spec.releaseName'],
  [{ namespace: 'a.b' }, 'spec.namespace'],
  [{ options: { timeout: 'soon' } }, 'spec.options.timeout'],
  [{ clusterSelector: { matchExpressions: [{ key: 'a', operator: 'Like' }] } }, 'spec.clusterSelector'],
  [{ credentials: { secret: { name: 'login', namespace: 'other' } } }, 'spec.credentials.secret'],
  [{ tlsConfig: { caSecret: { name: 'ca', namespace: 'other' } } }, 'spec.tlsConfig.caSecret'],
  [{ tlsConfig: { insecureSkipTLSVerify: true } }, 'spec.tlsConfig.insecureSkipTLSVerify'],
])('stalls on %j, by name', (spec, field) => {
  expect(() => profileOf(spec)).toThrow(
    expect.objectContaining({ remedy: 'stall', message: expect.stringContaining(field) }),
  );
});

test.each([{ version: '3.0.0' }, { chartName: 'cilium' }, { repoURL: 'https://mirror.example' }])(
  'does not take the old archive for an answer to %j',
  (spec) => {
    expect(() => proxyProfileFor(proxyOf(spec), fetchedFor(proxyOf()))).toThrow('waiting for the archive');
  },
);

test.each([
  ['', 'config.json'],
  ['login.json', 'login.json'],
])('tells the fetcher to read the login of key "%s" from %s', (key, expected) => {
  expect(proxySourcesFor(proxyOf({ credentials: { secret: { name: 'login' }, key } })).repository).toMatchObject({
    metadata: { annotations: { 'beachhead.dev/docker-config-key': expected } },
    spec: { secretRef: { name: 'login' } },
  });
});
