import { retry, stall } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { chunksOf, hubNamespaceOf, ORDER_NAME, orderIn, orderSpecOf } from './index.ts';
import { packValues, parcelOf, reportOf, statusIn } from './index.ts';

// A hub and its agents are upgraded at different times, so each must go on reading what the other wrote.
const onTheWire = (value) => JSON.parse(JSON.stringify(value));
const values = packValues({ replicas: 2, image: { tag: 'v1' } });
const archive = Buffer.alloc(400 * 1024, 'chart');

const order = {
  releases: [
    {
      id: '0000000000000001',
      releaseName: 'web',
      releaseNamespace: 'shop',
      chart: { repositoryURL: 'oci://registry.example/charts', name: 'web', version: '1.x' },
      archive: parcelOf(archive),
      archiveVersion: '1.2.3',
      values: parcelOf(values),
      valuesDigest: 'of-the-values',
      secretPaths: ['/password'],
      options: { wait: true, timeout: 90_000 },
      digest: 'of-the-request',
      owner: 'web-1',
      rivals: ['web-2'],
      displaced: ['web-3'],
      after: 'shop/db',
      awaits: ['shop/db'],
      hold: 'its wave has not begun',
      dryRun: true,
      keepRevision: 3,
      returnTo: 3,
      once: false,
      maxFailures: 2,
      drift: { exclusions: [{ paths: ['/spec/replicas'] }] },
    },
  ],
  removals: [
    { id: '0000000000000002', releaseName: 'old', releaseNamespace: 'shop', owners: ['web-1'], options: {} },
    { id: '0000000000000003', releaseName: 'any', releaseNamespace: 'shop', owners: 'any', options: { noHooks: true } },
  ],
};

test("keeps the names of a cluster's hub namespace and of its order", () => {
  expect([hubNamespaceOf({ namespace: 'team', name: 'edge', uid: 'uid-of-edge' }), ORDER_NAME]).toEqual([
    'beachhead-edge-ee92ebdc02cad84e',
    'releases',
  ]);
});

test('keeps the names and the form of parcels', () => {
  expect([...chunksOf(values, 'edge')]).toEqual([
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: {
        namespace: 'edge',
        name: 'parcel-5669b1cff91987570ac3003e2f80414b75a56460661fb2fef1d94ac54fad53f5-0',
        labels: { 'beachhead.dev/parcel': 'true' },
      },
      type: 'beachhead.dev/parcel',
      immutable: true,
      data: { chunk: 'eyJpbWFnZSI6eyJ0YWciOiJ2MSJ9LCJyZXBsaWNhcyI6Mn0=' },
    },
  ]);
  expect([...chunksOf(archive, 'edge')].map(({ metadata, data }) => [metadata.name, atob(data.chunk).length])).toEqual([
    ['parcel-3616c98534f9cda7749ff28b97601de1d9b91a1a7d99c4f0cd97b59a5ad8d016-0', 368640],
    ['parcel-3616c98534f9cda7749ff28b97601de1d9b91a1a7d99c4f0cd97b59a5ad8d016-1', 40960],
  ]);
});

test('keeps the JSON of a published order, and reads it back', () => {
  const spec = onTheWire(orderSpecOf('team/edge', order));
  expect(spec).toEqual({
    format: 1,
    cluster: 'team/edge',
    releases: [
      {
        id: '0000000000000001',
        releaseName: 'web',
        releaseNamespace: 'shop',
        chart: { repositoryURL: 'oci://registry.example/charts', name: 'web', version: '1.x' },
        archive: { digest: 'sha256:3616c98534f9cda7749ff28b97601de1d9b91a1a7d99c4f0cd97b59a5ad8d016', size: 409600 },
        archiveVersion: '1.2.3',
        values: { digest: 'sha256:5669b1cff91987570ac3003e2f80414b75a56460661fb2fef1d94ac54fad53f5', size: 35 },
        valuesDigest: 'of-the-values',
        secretPaths: ['/password'],
        options: { wait: true, timeout: 90000 },
        digest: 'of-the-request',
        owner: 'web-1',
        rivals: ['web-2'],
        displaced: ['web-3'],
        after: 'shop/db',
        awaits: ['shop/db'],
        hold: 'its wave has not begun',
        dryRun: true,
        keepRevision: 3,
        returnTo: 3,
        once: false,
        maxFailures: 2,
        drift: { exclusions: [{ paths: ['/spec/replicas'] }] },
      },
    ],
    removals: [
      { id: '0000000000000002', releaseName: 'old', releaseNamespace: 'shop', options: {}, owners: ['web-1'] },
      { id: '0000000000000003', releaseName: 'any', releaseNamespace: 'shop', options: { noHooks: true } },
    ],
  });
  expect(orderIn({ spec })).toEqual(order);
});

test('keeps the JSON of a withdrawal', () => {
  expect(onTheWire(orderSpecOf('team/edge', { releases: [], removals: [], withdrawn: true }))).toEqual({
    format: 1,
    cluster: 'team/edge',
    withdrawn: true,
    releases: [],
    removals: [],
  });
});

test("keeps the JSON of an agent's report, and reads it back", () => {
  const seen = { owner: 'web-1', revision: 4, chartVersion: '1.2.3', request: 'of-the-request' };
  const statuses = {
    'shop/web': { state: 'Waiting', obstacle: 'its wave has not begun', seen, returned: true },
    'shop/old': { state: 'Failed', failure: retry('UninstallFailed', 'its hook failed') },
    'shop/any': { state: 'Done' },
  };
  const report = onTheWire(
    reportOf({
      agentVersion: '0.1.0',
      observedGeneration: 5,
      taken: order,
      statusOf: (key) => statuses[key],
      reachability: { reachable: true, version: 'v1.34.3' },
      failure: stall('InvalidOrder', 'the next order is damaged'),
      hold: 'stocktaking',
      events: [{ id: 'e1', release: 'shop/web', type: 'Warning', reason: 'RolledBack', message: 'to revision 3' }],
    }),
  );
  expect(report).toEqual({
    observedGeneration: 5,
    agentVersion: '0.1.0',
    kubernetesVersion: 'v1.34.3',
    failure: { remedy: 'stall', reason: 'InvalidOrder', message: 'the next order is damaged' },
    hold: 'stocktaking',
    parcels: [
      'sha256:3616c98534f9cda7749ff28b97601de1d9b91a1a7d99c4f0cd97b59a5ad8d016',
      'sha256:5669b1cff91987570ac3003e2f80414b75a56460661fb2fef1d94ac54fad53f5',
    ],
    releases: [
      {
        release: 'shop/web',
        id: '0000000000000001',
        state: 'Waiting',
        obstacle: 'its wave has not begun',
        seen: { owner: 'web-1', revision: 4, chartVersion: '1.2.3', request: 'of-the-request' },
        returned: true,
      },
      {
        release: 'shop/old',
        id: '0000000000000002',
        state: 'Failed',
        failure: { remedy: 'retry', reason: 'UninstallFailed', message: 'its hook failed' },
      },
      { release: 'shop/any', id: '0000000000000003', state: 'Done' },
    ],
    events: [{ id: 'e1', release: 'shop/web', type: 'Warning', reason: 'RolledBack', message: 'to revision 3' }],
  });
  expect(report.releases.map(statusIn)).toEqual(Object.values(statuses));
});
