import { progressing, retry } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { stepStatusOf } from './step-status.ts';

const step = { action: 'Deploy', releaseName: 'web', releaseNamespace: 'shop', owner: 'p', digest: 'one', options: {} };
const seen = { revision: 1 };
const report = (answer, more = {}) => ({
  observedGeneration: 2,
  releases: [{ release: 'shop/web', id: 'a', state: 'Done', seen, ...answer }],
  ...more,
});
const refusal = { failure: { remedy: 'stall', reason: 'UnknownOrderFormat', message: 'too new' } };
const changed = { ...step, digest: 'two' };

test.each([
  ['an answer to this step counts', {}, { phase: 'Done' }],
  ['also while another step is unanswered', { generation: 3 }, { phase: 'Done' }],
  ['an answer to an earlier step does not', { report: report({ id: 'old' }) }, { phase: 'Unchecked', seen }],
  ['nor one to a step that is about to be replaced', { step: changed }, { phase: 'Unchecked', seen }],
  ['a chart on its way is no failure', { step: changed, unpublished: progressing('fetching') }, { detail: 'fetching' }],
  ['a chart that cannot be had is', { step: changed, unpublished: retry('Lost', 'gone') }, { phase: 'Failed', seen }],
  [
    'a refusal fails what is not done',
    { report: report({ id: 'old' }, refusal) },
    { failure: { reason: 'OrderNotTaken' } },
  ],
  ['and spares what is', { report: report({}, refusal) }, { phase: 'Done' }],
  [
    'the refusal of an earlier order is past',
    { report: report({ id: 'old' }, refusal), generation: 3 },
    { phase: 'Unchecked' },
  ],
  [
    'a new hold shows before the agent has heard of it',
    {
      step: { ...step, hold: { reason: 'RemovalCheck', message: 'new' } },
      report: report({ state: 'Waiting', obstacle: 'old' }),
    },
    { phase: 'Waiting', hold: { reason: 'RemovalCheck', message: 'new' } },
  ],
])('%s', (_, facts, status) => {
  const usual = { step, published: { ...step, id: 'a' }, generation: 2, report: report({}) };
  expect(stepStatusOf({ ...usual, ...facts })).toMatchObject(status);
});
