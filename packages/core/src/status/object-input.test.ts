import { expect, test } from '@jest/globals';
import { oncePerInput, STATE_ANNOTATION } from './object-input.ts';

const metadata = { name: 'a', namespace: 'team', uid: '1', generation: 1, annotations: { note: 'one' } };
const first = { apiVersion: 'v1', kind: 'Widget', metadata, spec: { size: 1 } };
const withMetadata = (changes) => ({ ...first, metadata: { ...metadata, ...changes } });

test.each([
  ['a new status', { ...withMetadata({ resourceVersion: '2' }), status: { ready: true } }, true],
  ['a report', withMetadata({ annotations: { note: 'one', [STATE_ANNOTATION]: '{}' } }), true],
  ['a finalizer', withMetadata({ finalizers: ['held'] }), true],
  ['another spec', { ...first, spec: { size: 2 } }, false],
  ['a changed annotation', withMetadata({ annotations: { note: 'two' } }), false],
  ['a further annotation', withMetadata({ annotations: { note: 'one', more: '' } }), false],
  ['no annotations', withMetadata({ annotations: undefined }), false],
  ['a label', withMetadata({ labels: { tier: 'edge' } }), false],
  ['an owner', withMetadata({ ownerReferences: [{ uid: '3' }] }), false],
  ['a deletion', withMetadata({ deletionTimestamp: '2026-01-01T00:00:00Z' }), false],
  ['another name', withMetadata({ name: 'b' }), false],
  ['another UID', withMetadata({ uid: '2' }), false],
])('derives anew only from a new input, given %s', (_, next, shared) => {
  const derive = oncePerInput(() => ({}));
  const before = derive(first);
  expect(derive(next) === before).toBe(shared);
  expect(derive(first)).toBe(before);
});
