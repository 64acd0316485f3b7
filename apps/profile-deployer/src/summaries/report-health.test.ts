import { expect, test } from '@jest/globals';
import { withDrift } from './report-health.ts';

const drift = { reason: 'DriftContested', message: 'ConfigMap a/b was changed' };
const drifted = { state: 'Deployed', drift: drift.reason, warning: drift.message };
const sound = { state: 'Deployed' };
const patched = { ...sound, warning: 'a patch matches nothing' };

test.each([
  ['is reported once it is seen', sound, { status: { phase: 'Done', drift } }, drifted],
  ['stands through a restart', sound, { status: { phase: 'Unchecked' }, before: drifted }, drifted],
  ['goes with its warning once it is repaired', drifted, { status: { phase: 'Done' }, before: drifted }, sound],
  ['leaves another warning when it goes', patched, { status: { phase: 'Done' }, before: drifted }, patched],
  ['is not known on a cluster that is down', sound, { status: { phase: 'Done', drift }, cutOff: true }, sound],
])('drift %s', (_, report, facts, expected) => {
  expect(withDrift(report, { step: { action: 'Deploy' }, ...facts })).toEqual(expected);
});
