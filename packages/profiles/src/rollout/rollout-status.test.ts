import { ClusterSummary, settle, STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { summaryDetails } from '../release-report.ts';
import { rolloutStatusOf } from './rollout-status.ts';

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
  const profile = { kind: 'ClusterProfile', metadata: { name: 'p' }, spec: {} };
  const report = { releaseName: 'r', releaseNamespace: 'n', state: 'Failed', reason };
  const details = { ...summaryDetails(profile, [report]), notes: { rollout: { 'n/r': { rollout: 'now', from: 1 } } } };
  const blank = { kind: 'ClusterSummary', metadata: { name: 's' }, spec: {} };
  const { annotation } = settle(ClusterSummary, blank, { details });
  const summary = { ...blank, metadata: { annotations: { [STATE_ANNOTATION]: annotation } } };
  expect(rolloutStatusOf(profile, 'now', summary).state).toBe(state);
});
