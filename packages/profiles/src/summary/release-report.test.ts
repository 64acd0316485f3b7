import { STATE_ANNOTATION } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { releaseReportsOf, summaryDetails } from './release-report.ts';

const name = { releaseNamespace: 'n', releaseName: 'a' };
const profile = { metadata: { name: 'p' }, spec: { helmCharts: [{ ...name, chartVersion: '1.0.0' }] } };
const summary = (status, annotations) => ({
  metadata: { annotations },
  spec: { clusterProfileSpec: profile.spec },
  status,
});

test('counts reports as fresh only for the spec and annotations that they answer', () => {
  const releases = [{ ...name, state: 'Deployed', revision: 3 }];
  const state = JSON.stringify({ conditions: [], details: summaryDetails(profile, releases) });
  const ours = summary({}, { [STATE_ANNOTATION]: state });
  expect(releaseReportsOf(profile, ours)).toEqual({ fresh: true, releases });
  expect(releaseReportsOf({ ...profile, spec: {} }, ours).fresh).toBe(false);
  expect(
    releaseReportsOf({ ...profile, metadata: { annotations: { 'beachhead.dev/charts': '{}' } } }, ours).fresh,
  ).toBe(false);
});

test.each([
  [{ status: 'Provisioned' }, { status: 'Managing' }, { state: 'Deployed', chartVersion: '1.0.0' }],
  [{ status: 'Provisioning' }, { status: 'Managing' }, { state: 'Progressing' }],
  [{ status: 'Failed', failureMessage: 'no' }, { status: 'Managing' }, { state: 'Failed', message: 'no' }],
  [{ status: 'Provisioned' }, { status: 'Conflict', conflictMessage: 'q' }, { state: 'Conflict', message: 'q' }],
  [{ status: 'Removing' }, { status: 'Managing' }, { state: 'Removing' }],
])("reads Sveltos's own status %j %j", (feature, release, expected) => {
  const status = {
    featureSummaries: [{ featureID: 'Helm', ...feature }],
    helmReleaseSummaries: [{ ...name, ...release }],
  };
  expect(releaseReportsOf(profile, summary(status))).toMatchObject({ fresh: true, releases: [expected] });
});

test('keeps the reports small however many releases fail', () => {
  const reports = Array(100).fill({ ...name, state: 'Failed', message: 'x'.repeat(5000) });
  expect(JSON.stringify(summaryDetails(profile, reports)).length).toBeLessThan(30_000);
});
