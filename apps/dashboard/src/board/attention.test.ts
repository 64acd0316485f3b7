import { expect, test } from '@jest/globals';
import { attentionOf } from './attention.ts';

const cluster = (name, services, trouble?) => ({ namespace: 'a', name, trouble, services });
const told = ({ clusters = [], charts = [], rollouts = [], held = [], steerables = [] }) =>
  attentionOf({ report: { clusters, charts }, rollouts, held, steerables: new Map(steerables.entries()) }).map(
    ({ kind, title, count, action }) => [kind, title, count, action?.verb].join('|'),
  );

test('tells one cause once, however many clusters it stops', () => {
  const failed = [{ name: 'web', state: 'Failed', reason: 'UpgradeFailed' }];
  const clusters = Array.from({ length: 200 }, (_, index) => cluster(`c${index}`, failed));
  const [item, ...others] = attentionOf({
    report: { clusters, charts: [] },
    rollouts: [],
    held: [],
    steerables: new Map(),
  });
  expect(others).toEqual([]);
  expect(item).toMatchObject({
    count: 200,
    clusters: ['a/c0', 'a/c1', 'a/c2'],
    place: { cluster: 'a/c0', service: 'web' },
  });
});

test("tells a cluster's own trouble, and not that of each add-on on it", () => {
  const trouble = { state: 'Failed', reason: 'KubeconfigNotFound' };
  const clusters = [cluster('dev', [{ name: 'web', ...trouble }], trouble)];
  expect(told({ clusters })).toEqual(['Broken|Cluster has failed: KubeconfigNotFound|1|']);
});

test.each([
  ['Progressing', []],
  ['Soaking', []],
  ['Complete', []],
  ['Halted', ['Broken|The rollout of X has halted|0|retry']],
  ['Blocked', ['Broken|The rollout of X is blocked|0|']],
  ['RolledBack', ['Broken|The rollout of X was rolled back|0|retry']],
  ['AwaitingApproval', ['Decision|Stage "prod" of X waits for approval|1|promote']],
])('a rollout that is %s needs %j', (phase, items) => {
  const stages = [{ name: 'prod', clusters: [{ cluster: 'a/prod', state: 'Waiting' }] }];
  expect(told({ rollouts: [{ declaration: 'X', phase, stage: 'prod', stages }] })).toEqual(items);
});

test('needs nobody for progress, a closed window or an override, and puts what is broken first', () => {
  const services = [
    { name: 'new', state: 'Pending' },
    { name: 'night', state: 'Held', reason: 'OutsideWindow' },
    { name: 'lost', state: 'Conflict', overridden: true },
    { name: 'ingress', state: 'Deployed', health: 'Degraded' },
    { name: 'edited', state: 'Deployed', drift: 'another controller sets its replicas' },
  ];
  const view = {
    clusters: [cluster('dev', services)],
    charts: [{ namespace: 'a', name: 'redis', state: 'Failed' }],
    held: [{ chart: 'cilium', cluster: 'a/dev' }],
    steerables: [{ title: 'X', paused: true }, { title: 'Y' }],
  };
  expect(told(view)).toEqual([
    'Broken|ingress is degraded|1|',
    'Broken|HelmChart a/redis has failed|0|',
    'Decision|edited has drifted|1|',
    'Decision|1 removal of cilium waits for approval|1|approve',
    'Paused|X is paused|0|resume',
  ]);
});
