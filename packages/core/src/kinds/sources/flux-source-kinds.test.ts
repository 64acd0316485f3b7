import { expect, test } from '@jest/globals';
import { readyArtifactOf } from './flux-source-kinds.ts';

const artifact = { revision: '1.0.0' };
const chart = (status, spec = {}) => ({
  kind: 'HelmChart',
  metadata: { namespace: 'a', name: 'b', generation: 2 },
  spec,
  status,
});
const ready = (status, observedGeneration) => [
  { type: 'Ready', status, observedGeneration, reason: 'Denied', message: 'no' },
];

test.each([
  ['is ready', chart({ artifact, conditions: ready('True', 2) })],
  ['has its generation in the status only', chart({ artifact, observedGeneration: 2, conditions: ready('True') })],
  ['is suspended', chart({ artifact, conditions: ready('True', 1) }, { suspend: true })],
])('gives the archive of a chart that %s', (_, given) => {
  expect(readyArtifactOf(given)).toBe(artifact);
});

test.each([
  ['has no status', chart(undefined), { reason: 'Progressing' }],
  ['was ready for an earlier spec', chart({ artifact, conditions: ready('True', 1) }), { reason: 'Progressing' }],
  ['failed for an earlier spec', chart({ conditions: ready('False', 1) }), { reason: 'Progressing' }],
  [
    'is failing',
    chart({ artifact, observedGeneration: 1, conditions: ready('False', 2) }),
    { reason: 'Denied', message: 'no' },
  ],
  ['was suspended before it had an archive', chart(undefined, { suspend: true }), { reason: 'Suspended' }],
])('waits for a chart that %s', (_, given, failure) => {
  expect(() => readyArtifactOf(given)).toThrow(expect.objectContaining({ remedy: 'wait', ...failure }));
});
