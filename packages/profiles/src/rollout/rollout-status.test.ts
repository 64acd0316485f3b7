import { ClusterSummary, settle, STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { summaryDetails } from '../summary/release-report.ts';
import { rolloutStatusOf } from './rollout-status.ts';

const profile = { kind: 'ClusterProfile', metadata: { name: 'p' }, spec: {} };

function stateWith(release, more) {
  const details = { ...summaryDetails(profile, [{ releaseName: 'r', releaseNamespace: 'n', ...release }]), ...more };
  const blank = { kind: 'ClusterSummary', metadata: { name: 's' }, spec: {} };
  const { annotation } = settle(ClusterSummary, blank, { details });
  const summary = { ...blank, metadata: { annotations: { [STATE_ANNOTATION]: annotation } } };
  return rolloutStatusOf(profile, 'now', summary).state;
}

test.each([
  ['InstallFailed', 'Broken'],
  ['UpgradeFailed', 'Broken'],
  ['CrdUpgradeFailed', 'Broken'],
  ['Unhealthy', 'Broken'],
  ['TestFailed', 'Broken'],
  ['RolledBack', 'Broken'],
  ['RenderTooLarge', 'Broken'],
  ['ClusterError', 'Failed'],
  ['ChartUnavailable', 'Failed'],
])('an admitted release that fails with %s leaves its cluster %s', (reason, state) => {
  const notes = { rollout: { 'n/r': { rollout: 'now', from: 1 } } };
  expect(stateWith({ state: 'Failed', reason }, { notes })).toBe(state);
});

test('goes on without a cluster that is still being provisioned', () => {
  expect(stateWith({ state: 'Progressing' }, {})).toBe('Waiting');
  expect(stateWith({ state: 'Progressing' }, { awaitsControlPlane: true })).toBe('Away');
});
