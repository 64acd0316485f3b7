import { expect, test } from '@jest/globals';
import { profileFailureOf } from './fleet-roll-up.ts';

const stating = (type, status, observedGeneration = 1) => ({
  metadata: { generation: 1 },
  status: { observedGeneration, conditions: [{ type, status, reason: 'Refused', message: 'no' }] },
});
const sound = stating('Ready', 'True');
const sveltos = { metadata: {}, status: { featureSummaries: [{ featureID: 'Helm', failureMessage: 'no' }] } };
const [fresh, stale] = [true, false].map((fresh) => ({ fresh, releases: [] }));

test.each([
  ['a failing summary', sound, stating('Ready', 'False'), fresh, 'no'],
  ['a summary that Sveltos failed', sound, sveltos, fresh, 'no'],
  ['a stalled profile without a summary', stating('Stalled', 'True'), undefined, stale, 'no'],
  ['nothing for a ready summary', sound, sound, fresh, undefined],
  ['nothing for a summary of an earlier spec', sound, stating('Ready', 'False'), stale, undefined],
  ['nothing for a stall of an earlier spec', stating('Stalled', 'True', 0), undefined, stale, undefined],
  [
    'nothing that a release reports itself',
    sound,
    stating('Ready', 'False'),
    { fresh: true, releases: [{ state: 'Failed' }] },
    undefined,
  ],
])('reports %s', (_, profile, summary, reports, message) => {
  expect(profileFailureOf(profile, summary, reports)?.message).toBe(message);
});
