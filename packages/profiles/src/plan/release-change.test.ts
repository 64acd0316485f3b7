import { expect, test } from '@jest/globals';
import { intentOf } from '../intent/profile-intent.ts';
import { planCluster } from './plan-cluster.ts';
import { changeOf, describeChange, isAdopted } from './release-change.ts';

const name = { releaseName: 'app', releaseNamespace: 'apps' };
const entry = { ...name, repositoryURL: 'oci://charts.example', chartName: 'app', chartVersion: '2.0.0' };

function wordsFor(spec, liveOf) {
  const profile = { apiVersion: '', kind: 'ClusterProfile', metadata: { name: 'p' }, spec };
  const candidates = [{ profile, targeted: true, recorded: [{ ...name, held: true }] }];
  const [step] = planCluster({ candidates }).profiles[0].steps;
  const live = liveOf({ owner: intentOf(profile).owner, revision: 1, request: step.chart?.request?.digest });
  const change = changeOf(profile, step, live);
  return change && describeChange(change, live.chartVersion, entry.chartVersion);
}

const listed = { helmCharts: [entry] };
const older = (ours) => ({ ...ours, request: 'other', chartVersion: '1.0.0' });

test.each([
  ['an absent release is installed', listed, () => ({}), 'installed at 2.0.0'],
  ['a release that is as ordered stays', listed, (ours) => ours, undefined],
  ['another version is upgraded', listed, older, 'upgraded from 1.0.0 to 2.0.0'],
  ['a release made by hand is upgraded', listed, () => ({ revision: 3 }), 'upgraded to 2.0.0'],
  [
    'an equal release of another owner is taken over',
    listed,
    (ours) => ({ ...ours, owner: 'q' }),
    'taken over as it is',
  ],
  ['OneTime upgrades nothing of its own', { ...listed, syncMode: 'OneTime' }, older, undefined],
  ['a dropped release is removed', {}, (ours) => ours, 'removed'],
  ['a dropped release of another owner stays', {}, (ours) => ({ ...ours, owner: 'q' }), undefined],
  ['a dropped release that is gone needs nothing', {}, () => ({}), undefined],
  [
    'Uninstall removes a release, whoever made it',
    { helmCharts: [{ ...entry, helmChartAction: 'Uninstall' }] },
    () => ({ revision: 1 }),
    'removed',
  ],
])('%s', (_, spec, liveOf, words) => expect(wordsFor(spec, liveOf)).toBe(words));

test.each([
  [{ revision: 3, chartVersion: '6.16.0' }, '6.14.3', 'adopted and downgraded from 6.16.0 to 6.14.3'],
  [{ revision: 3, chartVersion: '6.9.0' }, '6.14.3', 'adopted and upgraded from 6.9.0 to 6.14.3'],
  [{ revision: 3, chartVersion: '1.0.0' }, '1.0.0', 'adopted and upgraded to other values or options, at 1.0.0'],
  [{ revision: 3, owner: 'p', chartVersion: 'v2.0.0' }, 'v1.0.0+a', 'downgraded from v2.0.0 to v1.0.0+a'],
  [{ revision: 3, owner: 'p', chartVersion: '2.0.0' }, '2.0.0-rc.1', 'downgraded from 2.0.0 to 2.0.0-rc.1'],
  [{ revision: 3, owner: 'p', chartVersion: '2.0.0-rc.1' }, '1.0.0', 'downgraded from 2.0.0-rc.1 to 1.0.0'],
  [{ revision: 3, owner: 'p', chartVersion: '2.0.0-rc.1' }, '2.0.0', 'upgraded from 2.0.0-rc.1 to 2.0.0'],
  [{ revision: 3, owner: 'p', chartVersion: '2.0.0' }, '>=1.0.0', 'upgraded from 2.0.0 to >=1.0.0'],
])('%j, asked to be %s, would be %s', (live, wanted, words) => {
  expect(describeChange('Upgrade', live.chartVersion, wanted, { adopted: isAdopted(live) })).toBe(words);
});
