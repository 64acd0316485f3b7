import { expect, test } from '@jest/globals';
import { touchesOf } from './actions.ts';

const title = 'MultiClusterService edge';
const STATES = { canary: 'Deployed', eu: 'Held', us: 'Held', bank: 'Failed' };
const clusters = new Map(
  Object.entries(STATES).map(([name, state]) => {
    const services = [
      { name: 'web', declaredBy: title, state, version: '1.0.0' },
      { name: 'dns', declaredBy: 'ManagedCluster other', state: 'Failed' },
      { name: 'lost', declaredBy: title, state: 'Conflict', overridden: true },
    ];
    const placements = services.map((service) => ({ service }));
    return [`a/${name}`, { namespace: 'a', name, title: `SveltosCluster a/${name}`, placements }];
  }),
);
const stage = (name, state, approval = false) => ({ name, state, approval, clusters: [{ cluster: `a/${name}` }] });
const stages = [
  stage('canary', 'Passed'),
  stage('eu', 'Current', true),
  stage('us', 'Upcoming'),
  stage('bank', 'Upcoming', true),
];
const touched = (verb, phase, steerable = { title }) =>
  touchesOf(verb, steerable, { clusters, rollouts: [{ declaration: title, phase, stages }] });

test('a promotion touches the stages that follow unasked too, and none behind the next approval', () => {
  expect(touched('promote', 'AwaitingApproval')).toEqual([
    { cluster: 'a/eu', what: 'web (runs 1.0.0), in stage "eu"' },
    { cluster: 'a/us', what: 'web (runs 1.0.0), in stage "us"' },
  ]);
});

test.each([
  ['pause', 'Complete', 'a/canary a/eu a/us a/bank'],
  ['retry', 'Halted', 'a/bank'],
  ['retry', 'RolledBack', 'a/eu a/us a/bank'],
])('%s of a rollout that is %s touches %s', (verb, phase, keys) => {
  expect(touched(verb, phase).map(({ cluster }) => cluster)).toEqual(keys.split(' '));
});

test('pausing a cluster touches all that is on it', () => {
  expect(touched('pause', 'Complete', { title: 'SveltosCluster a/eu', isCluster: true })).toEqual([
    { cluster: 'a/eu', what: 'web (runs 1.0.0), dns, lost' },
  ]);
});
