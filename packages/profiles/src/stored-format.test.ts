import { canonicalJson } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { goalOf, intentOf, profileNameFor, requestDigestOf } from './index.ts';

// Clusters and hubs hold these values already. Mend the code that changes one, never the value.
const ARCHIVE = `sha256:${'ab'.repeat(32)}`;
const PINNED = {
  'beachhead.dev/charts': JSON.stringify({ 'shop/web': { namespace: 'team', name: 'web', digest: ARCHIVE } }),
};

const EVERY_OPTION = {
  timeout: '90s',
  wait: true,
  waitForJobs: true,
  atomic: true,
  runTests: true,
  description: 'for the shop',
  labels: { team: 'shop' },
  skipCRDs: true,
  skipSchemaValidation: true,
  disableHooks: true,
  installOptions: { recoverAfterConsecutiveFailures: 3, takeOwnership: true, createNamespace: false, replace: false },
  upgradeOptions: {
    upgradeCRDs: true,
    takeOwnership: true,
    maxHistory: 7,
    force: true,
    cleanupOnFail: true,
    subNotes: true,
    reuseValues: true,
  },
  uninstallOptions: { keepHistory: true, deletionPropagation: 'foreground' },
};

function chartOf(fields = {}, annotations = {}) {
  const entry = {
    repositoryURL: 'oci://registry.example/charts',
    repositoryName: 'charts',
    chartName: 'charts/web',
    chartVersion: '1.2.3',
    releaseName: 'web',
    releaseNamespace: 'shop',
    values: 'replicas: 2\nimage: {tag: v1, pull: null}\nports: [80, 443]',
    ...fields,
  };
  const metadata = { namespace: 'team', name: 'web', annotations };
  return intentOf({ kind: 'Profile', metadata, spec: { helmCharts: [entry] } }).charts[0];
}

test('keeps the stored name of every option', () => {
  const { request, uninstall } = chartOf({ options: EVERY_OPTION });
  expect(request.options).toEqual({
    timeout: 90000,
    wait: true,
    waitForJobs: true,
    atomic: true,
    recoverAfter: 3,
    upgradeCrds: true,
    runTests: true,
    description: 'for the shop',
    labels: { team: 'shop' },
    skipCrds: true,
    skipSchemaValidation: true,
    noInstallHooks: true,
    noUpgradeHooks: true,
    takeOwnershipOnInstall: true,
    takeOwnershipOnUpgrade: true,
    noCreateNamespace: true,
    noReplace: true,
    maxHistory: 7,
    force: true,
    cleanupOnFail: true,
    subchartNotes: true,
    previousValues: 'reuse',
  });
  expect(uninstall).toEqual({ timeout: 90000, noHooks: true, keepHistory: true, cascade: 'foreground' });
});

test('leaves out an option at its default', () => {
  const options = {
    wait: false,
    installOptions: { recoverAfterConsecutiveFailures: 5, createNamespace: true, replace: true },
    upgradeOptions: { maxHistory: 2, resetValues: true },
    uninstallOptions: { deletionPropagation: 'background' },
  };
  const { request, uninstall } = chartOf({ options });
  expect(canonicalJson([request.options, uninstall])).toEqual('[{},{}]');
});

test('keeps the digest of each kind of request', () => {
  const digestOf = (fields, annotations) => chartOf(fields, annotations).request.digest;
  expect({
    plain: digestOf({}),
    withoutValues: digestOf({ values: '' }),
    patient: digestOf({ options: { timeout: '1m', atomic: true, waitForJobs: true } }),
    everyOption: digestOf({ options: EVERY_OPTION }),
    resetThenReuse: digestOf({ options: { upgradeOptions: { resetThenReuseValues: true } } }),
    pinned: digestOf({}, PINNED),
    pinnedElsewhere: digestOf({ repositoryURL: 'https://mirror.example' }, PINNED),
    pinnedWithEveryOption: digestOf({ options: EVERY_OPTION }, PINNED),
    templated: requestDigestOf({ ...chartOf().request, valuesDigest: 'cd'.repeat(32) }),
  }).toEqual({
    plain: '8b457c7c3e44a79961538409bbdd719f',
    withoutValues: 'e2b8b11ae22e7aeba5250fd9caf0721f',
    patient: '8b457c7c3e44a79961538409bbdd719f',
    everyOption: 'ff365773b35cbfc5dc7b37c8171db230',
    resetThenReuse: 'b41001becb5a472e16f3eb3b37007705',
    pinned: '01ce09a07e0cd18e36cf13c32fa7c6e0',
    pinnedElsewhere: '01ce09a07e0cd18e36cf13c32fa7c6e0',
    pinnedWithEveryOption: '560fc96dc2f4a4e155e3401c30af69c3',
    templated: '36d799f9cd8fd83d202096ea8efa6146',
  });
});

test('keeps the goal of a deploy, a rollback and a removal', () => {
  const { request, uninstall } = chartOf({ options: EVERY_OPTION }, PINNED);
  const release = { ...request, owner: 'web-0123456789abcdef', rivals: [], once: false };
  const drift = { exclusions: [{ paths: ['/spec/replicas'], target: { kind: 'Deployment' } }] };
  const removal = { releaseName: 'web', releaseNamespace: 'shop', options: uninstall };
  expect({
    deploy: goalOf(release),
    held: goalOf({ ...release, hold: 'not now', after: 'shop/db', keepRevision: 2 }),
    everyField: goalOf({ ...release, once: true, maxFailures: 3, drift, dryRun: true }),
    rollback: goalOf({ ...release, returnTo: 4 }),
    removal: goalOf({ ...removal, owners: [release.owner] }),
    removalOfAny: goalOf({ ...removal, owners: 'any', dryRun: true }),
  }).toEqual({
    deploy: '27afe9b2872fce8d855f78f12c49944dc6c16350dde32ad4c7b5afc5c5ce2b2c',
    held: '27afe9b2872fce8d855f78f12c49944dc6c16350dde32ad4c7b5afc5c5ce2b2c',
    everyField: '4ec593772ed10ec3a6e06157ac1b36ddc2ce1018181a09b76122f28f6b157880',
    rollback: '09375ea9e77ee7e9dd87ea89c2a261f3016f2d2c2415db5aa6694cb31889c3d5',
    removal: 'a0b2676fc99d7002985a49285741c56e7497c4ae1eaf4e865b1bb76977acb2ff',
    removalOfAny: 'dfa75b6c9e9f47520526eb207d20abc42df12247a17df7786ee29cb3022b6f91',
  });
});

test('keeps the label value that stands for a profile', () => {
  const profiles = [
    { kind: 'Profile', metadata: { namespace: 'team', name: 'web' } },
    { kind: 'ClusterProfile', metadata: { name: 'web' } },
    { kind: 'ClusterProfile', metadata: { name: `system:${'long.'.repeat(20)}name` } },
  ];
  expect(profiles.map((profile) => intentOf({ ...profile, spec: {} }).owner)).toEqual([
    'web-de90c21d3521d612',
    'web-85e1a6853365791c',
    'system_long.long.long.long.long.long.long.long-7f289a6ba7c222e7',
  ]);
});

test('keeps the name of a generated profile', () => {
  const declarations = [
    { kind: 'ManagedCluster', metadata: { namespace: 'a-b', name: 'c' } },
    { kind: 'ManagedCluster', metadata: { namespace: 'a', name: 'b-c' } },
    { kind: 'MultiClusterService', metadata: { name: 'ingress' } },
    { kind: 'MultiClusterService', metadata: { name: `${'long.'.repeat(20)}name` } },
  ];
  expect(declarations.map((one) => profileNameFor({ apiVersion: 'hmc.mirantis.com/v1alpha1', ...one }))).toEqual([
    'a-b-c-622e734b65733446',
    'a-b-c-90d18ef5eee716ee',
    'ingress-7318dd81fb3cde26',
    'long-long-long-long-long-long-long-long-long-l-a31471a3df3918a7',
  ]);
});
