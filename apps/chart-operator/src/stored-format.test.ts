import { expect, test } from '@jest/globals';
import { gunzipSync } from 'node:zlib';
import { InventoryStore } from './inventory/inventory-store.ts';
import { withOwnerMarks } from './objects/marks.ts';
import { inputOf } from './render/render.ts';
import { renderSubjectOf, secretsOf } from './render/store/render-secrets.ts';
import { signerFor, SigningKey } from './render/store/signing-key.ts';

// Clusters hold these names and signatures already. If one changes, the operator disowns what it made.
const key = Buffer.alloc(32, 'key');
const sign = signerFor(key);
const { signal } = new AbortController();
const chart = {
  apiVersion: 'app.siji.io/v1',
  kind: 'HelmChart',
  metadata: { namespace: 'shop', name: 'web', uid: 'uid-of-web', generation: 3 },
  spec: { chart: { path: 'https://charts.example/web-1.2.3.tgz' }, values: { replicas: 2 } },
};

test('keeps the marks and the signature on an applied object', () => {
  const object = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { namespace: 'shop', name: 'web' } };
  const { labels, annotations } = withOwnerMarks(object, { chart, sign }).metadata;
  expect({ labels, annotations }).toEqual({
    labels: { 'beachhead.dev/chart-uid': 'uid-of-web' },
    annotations: {
      'beachhead.dev/chart': 'shop/web',
      'beachhead.dev/chart-seal': '7094738ba55fbe2f659079aa1ce1d154107207beb070bd00e425daf3e7fe3f4b',
    },
  });
});

test("keeps the name and the form of the Secret that lists a chart's objects", async () => {
  let secret;
  const client = { apply: async (_kind, applied) => (secret = applied) };
  const content = { applied: 'digest', entries: [], leftovers: [], spared: ['shop'] };
  await new InventoryStore({ client, namespace: 'operator', signer: async () => sign }).write(chart, content, signal);
  expect(secret.metadata).toEqual({
    namespace: 'operator',
    name: 'chart-ledger-uid-of-web',
    labels: { 'beachhead.dev/ledger-of': 'uid-of-web' },
    annotations: { 'beachhead.dev/ledger-chart': 'shop/web' },
  });
  // The bytes of gzip depend on the version of zlib.
  expect(JSON.parse(gunzipSync(Buffer.from(secret.data.ledger, 'base64')).toString())).toEqual(content);
  expect(atob(secret.data.signature)).toBe(sign('ledger', 'uid-of-web', 'shop/web', secret.data.ledger));
});

test('keeps the name and the form of a stored render', () => {
  const { head } = secretsOf('operator', renderSubjectOf(chart, inputOf(chart)), {
    mac: 'mac',
    chunks: [Buffer.from('x')],
  });
  const {
    'beachhead.dev/render-batch': batch,
    'beachhead.dev/render-saved-at': saved,
    ...annotations
  } = head.metadata.annotations;
  expect([batch, saved]).toEqual([expect.stringMatching(/^[0-9a-f]{16}$/), expect.stringMatching(/^\d{4}-/)]);
  expect({ ...head, metadata: { ...head.metadata, annotations } }).toEqual({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      namespace: 'operator',
      name: 'render-b3161ff9587a3e249d597b64c0116ed74973fecc',
      labels: { 'beachhead.dev/render-of': 'uid-of-web' },
      annotations: {
        'beachhead.dev/render-chart': 'shop/web',
        'beachhead.dev/render-input': '9e9b8a748ab13b4557d680dc8dea7a3b41186e3acf40e8da0f52cc87840f4745',
      },
    },
    type: 'beachhead.dev/render',
    data: { chunk: 'eA==', mac: 'bWFj', count: 'MQ==' },
  });
});

test('signs with the key that an earlier build stored', async () => {
  const secrets = { 'chart-operator-signing-key': { data: { key: key.toString('base64') } } };
  const signer = await new SigningKey({ get: async (_kind, { name }) => secrets[name] }, 'operator').signer(signal);
  expect(signer('purpose', { b: 1, a: 2 })).toEqual('bfab68be3be5568f5759ef448b6005e9f72922f8878d344c0e82e551bd05d7ba');
});
