import { expect, test } from '@jest/globals';
import { applied } from './applied-object.ts';

const object = (spec, metadata = {}) => ({ apiVersion: 'v1', kind: 'K', metadata: { name: 'a', ...metadata }, spec });
const first = object({ tier: 5, list: [1, 2], selector: { env: 'dev' } }, { labels: { env: 'dev' } });
const live = (metadata) => ({
  ...object({ ...first.spec, paused: true }, { uid: 'u', labels: { env: 'dev', byHand: 'yes' }, ...metadata }),
  status: { ready: true },
});
const fieldsV1 = {
  'f:metadata': { 'f:labels': { 'f:env': {} } },
  'f:spec': { 'f:tier': {}, 'f:list': {}, 'f:selector': {} },
};

test.each([
  ['client-side', { annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(first) } }],
  ['server-side', { managedFields: [{ operation: 'Apply', fieldsV1 }] }],
])('drops what a %s apply had set, and keeps what others set', (_, metadata) => {
  const result = applied(live(metadata), object({ list: [3], selector: { zone: 'a' } }));
  expect(result.spec).toEqual({ list: [3], selector: { zone: 'a' }, paused: true });
  expect(result.metadata.labels).toEqual({ byHand: 'yes' });
  expect(result).toMatchObject({ metadata: { uid: 'u' }, status: { ready: true } });
});

test('drops nothing of an object that was never applied, but for a null', () => {
  expect(applied(live({}), object({ tier: 6, list: null })).spec).toEqual({
    tier: 6,
    selector: { env: 'dev' },
    paused: true,
  });
});

test('takes no status from a manifest', () => {
  expect(applied(undefined, { ...first, status: { valid: true } })).toEqual(first);
});
