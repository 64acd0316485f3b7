import { stall } from '@beachhead/core';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { intentOf, withRenderedEntry } from '../intent/profile-intent.ts';
import { planCluster } from './plan-cluster.ts';

const chart = (releaseName, fields = {}) => ({
  repositoryURL: 'oci://registry/charts',
  chartName: 'tiny',
  chartVersion: '1.0.0',
  releaseNamespace: 'n',
  releaseName,
  ...fields,
});

const candidate = (name, charts, { held = [], lost = [], targeted = true, metadata = {}, ...spec } = {}) => ({
  profile: {
    kind: 'ClusterProfile',
    metadata: { name, ...metadata },
    spec: { helmCharts: charts.map((entry) => (typeof entry === 'string' ? chart(entry) : entry)), ...spec },
  },
  targeted,
  recorded: [...held, ...lost].map((releaseName) => ({
    releaseNamespace: 'n',
    releaseName,
    held: held.includes(releaseName),
  })),
});

const deleted = { deletionTimestamp: '2026-01-01T00:00:00Z' };
const paused = { annotations: { 'profile.projectsveltos.io/paused': 'true' } };
const broken = (name) => chart(name, { values: '[' });
const uninstall = (name) => chart(name, { helmChartAction: 'Uninstall' });

const nameOf = (owner) => owner.replace(/-\w{16}$/, '');
const afterOf = ({ after }) => (after ? ` after ${after.slice(2)}` : '');
const told = ({ order }) => [
  ...order.releases
    .filter(({ hold }) => !hold)
    .map((step) => `${nameOf(step.owner)} deploys ${step.releaseName}${afterOf(step)}`),
  ...order.removals
    .filter(({ hold }) => !hold)
    .map((step) => `${[step.owners].flat().map(nameOf)} removes ${step.releaseName}${afterOf(step)}`),
];

test.each([
  ['installs in the order of the list', [candidate('p', ['a', 'b'])], ['p deploys a', 'p deploys b after a']],
  [
    'installs side by side with continueOnError',
    [candidate('p', ['a', 'b'], { continueOnError: true })],
    ['p deploys a', 'p deploys b'],
  ],
  ['stops at an invalid entry', [candidate('p', ['a', broken('b'), 'c'])], ['p deploys a']],
  [
    'skips an invalid entry with continueOnError',
    [candidate('p', [broken('a'), 'b'], { continueOnError: true })],
    ['p deploys b'],
  ],
  [
    'gives a release to the lower tier',
    [candidate('p', ['a'], { held: ['a'] }), candidate('q', ['a'], { tier: 99 })],
    ['q deploys a'],
  ],
  ['keeps the holder on a tie', [candidate('p', ['a']), candidate('q', ['a'], { held: ['a'] })], ['q deploys a']],
  ['stops at a conflict', [candidate('p', ['a', 'b']), candidate('q', ['a'], { tier: 1 })], ['q deploys a']],
  [
    'goes past a conflict when asked',
    [candidate('p', ['a', 'b'], { continueOnConflict: true }), candidate('q', ['a'], { tier: 1 })],
    ['p deploys b', 'q deploys a'],
  ],
  [
    'removes a release that left the list',
    [candidate('p', ['a'], { held: ['a', 'b'] })],
    ['p deploys a', 'p removes b'],
  ],
  [
    'removes in reverse on deletion',
    [candidate('p', ['a', 'b'], { held: ['a', 'b'], metadata: deleted })],
    ['p removes b', 'p removes a after b'],
  ],
  [
    'removes from a cluster that stops matching',
    [candidate('p', ['a'], { held: ['a'], targeted: false })],
    ['p removes a'],
  ],
  [
    'leaves releases under LeavePolicies',
    [candidate('p', ['a'], { held: ['a'], targeted: false, stopMatchingBehavior: 'LeavePolicies' })],
    [],
  ],
  ['hands over instead of removing', [candidate('p', [], { held: ['a'] }), candidate('q', ['a'])], ['q deploys a']],
  [
    'removes once for two profiles that leave',
    [candidate('p', [], { lost: ['a'] }), candidate('q', [], { held: ['a'] })],
    ['p,q removes a'],
  ],
  ['removes nothing while an entry is invalid', [candidate('p', [broken('a')], { held: ['b'] })], []],
  ['removes nothing for a refused field', [candidate('p', [], { held: ['a'], setRefs: ['s'], targeted: false })], []],
  [
    'removes nothing for a mistyped reference',
    [candidate('p', ['a'], { held: ['a'], clusterRefs: [{ kind: 'Clutser' }], targeted: false })],
    [],
  ],
  [
    'removes nothing for a damaged pin',
    [candidate('p', [], { held: ['a'], metadata: { annotations: { 'beachhead.dev/charts': '{' } } })],
    [],
  ],
  ['removes nothing that a OneTime profile drops', [candidate('p', [], { held: ['a'], syncMode: 'OneTime' })], []],
  [
    'removes nothing for a deleted dry run',
    [candidate('p', ['a'], { held: ['a'], syncMode: 'DryRun', metadata: deleted })],
    [],
  ],
  [
    'lets a refused profile be deleted',
    [candidate('p', ['a'], { held: ['a'], reloader: true, metadata: deleted })],
    ['p removes a'],
  ],
  ['ignores a record that no release could have', [candidate('p', [], { held: ['a,status=deployed'] })], []],
  [
    'lets a paused profile defend what it holds',
    [candidate('p', ['a'], { held: ['a'], metadata: paused }), candidate('q', ['a'])],
    [],
  ],
  [
    'lets a paused profile take nothing new',
    [candidate('p', ['a'], { tier: 1, metadata: paused }), candidate('q', ['a'])],
    ['q deploys a'],
  ],
  [
    'hands a release back to a paused profile instead of removing it',
    [candidate('p', ['a'], { lost: ['a'], metadata: paused }), candidate('q', [], { held: ['a'] })],
    [],
  ],
  ["uninstalls anyone's release when told to", [candidate('p', [uninstall('a')])], ['any removes a']],
  [
    'prefers installing to uninstalling on a tie',
    [candidate('p', [uninstall('a')], { held: ['a'] }), candidate('q', ['a'])],
    ['q deploys a'],
  ],
  ['does nothing for a release that is listed twice', [candidate('p', ['a', 'a'])], []],
  [
    'takes a profile with no spec for an empty one',
    [{ ...candidate('p', []), profile: { kind: 'Profile', metadata: { name: 'p' } } }],
    [],
  ],
])('%s', (_, candidates, expected) => {
  expect(told(planCluster({ candidates }))).toEqual(expected);
});

test("believes the cluster's record of the holder over the hub's, and tells the loser who won", () => {
  const candidates = [candidate('p', ['a'], { held: ['a'] }), candidate('q', ['a'])];
  const [p, q] = candidates.map(({ profile }) => intentOf(profile).owner);
  const plan = planCluster({ candidates, holders: new Map([['n/a', q]]) });
  expect(plan.order.releases).toMatchObject([{ owner: q, rivals: [p] }]);
  expect(plan.profiles[0].steps).toMatchObject([
    { record: 'Conflict', failure: { message: expect.stringContaining('ClusterProfile q holds it') } },
  ]);
});

test('orders nothing on a cluster that is held, and keeps its records', () => {
  const plan = planCluster({ candidates: [candidate('p', ['a'], { held: ['b'] })], hold: new Error('paused') });
  expect(told(plan)).toEqual([]);
  expect(plan.profiles[0].steps.filter(({ record }) => record)).toMatchObject([{ releaseName: 'b' }]);
});

test('orders each release once and removes none that is wanted, whatever the order of the profiles', () => {
  const names = fc.subarray(['a', 'b', 'c']);
  const shape = fc.record({ listed: names, held: names, tier: fc.integer({ min: 1, max: 2 }), targeted: fc.boolean() });
  const property = fc.property(fc.array(shape, { maxLength: 4 }), (shapes) => {
    const candidates = shapes.map(({ listed, ...rest }, index) => candidate(`p${index}`, listed, rest));
    const { order } = planCluster({ candidates });
    expect(planCluster({ candidates: candidates.toReversed() }).order).toEqual(order);
    const ordered = [...order.releases, ...order.removals].map(({ releaseName }) => releaseName);
    expect(new Set(ordered).size).toBe(ordered.length);
    const wanted = shapes.flatMap(({ listed, targeted }) => (targeted ? listed : []));
    expect(order.removals.filter(({ releaseName }) => wanted.includes(releaseName))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

describe('plain objects and templated entries', () => {
  const source = (name, more = {}) => ({ kind: 'GitRepository', name, ...more });
  const namesOf = (policyRefs) =>
    intentOf(candidate('p', [], { policyRefs }).profile).charts.map((one) => one.releaseName);
  /** Each entry gets the values that `give` has for its field, and otherwise sound ones. */
  const planOf = (candidates, give = {}) => {
    const charts = candidates.flatMap(({ profile }) => intentOf(profile).charts);
    return planCluster({ candidates, values: new Map(charts.map((one) => [one, give[one.field] ?? { values: {} }])) });
  };

  test('a release keeps its name through a new path or a new order, and no two entries share one', () => {
    const [a, b] = [source('git', { path: 'a' }), source('git', { path: 'b' })];
    expect(namesOf([a])).toEqual([expect.stringMatching(/^p-git-[0-9a-f]{10}$/)]);
    expect(namesOf([b])).toEqual(namesOf([a]));
    expect(namesOf([b, a])).toEqual(namesOf([a, b]).reverse());
    expect(new Set(namesOf([a, b, b, source('other'), source('{{ .ClusterName }}')])).size).toBe(5);
  });

  test('each list has an order of its own, and a failure holds back only that list', () => {
    const spec = { policyRefs: [source('one'), source('two')], kustomizationRefs: [source('three')] };
    const { steps } = planOf([candidate('p', ['a', 'b'], spec)]);
    expect(steps.map(({ after }) => after?.replace(/-\w{10}$/, ''))).toEqual([
      undefined,
      'n/a',
      undefined,
      'kube-system/p-one',
      undefined,
    ]);

    const broken = planOf([candidate('p', ['a'], spec)], { 'spec.policyRefs[0]': stall('EmptySource', 'empty') });
    expect(broken.steps).toMatchObject([
      { releaseName: 'a' },
      { objects: { feature: 'Kustomize', unread: expect.stringContaining('p-one') } },
    ]);
  });

  test('a check goes to the list that it is about', () => {
    const check = (featureID) => ({ name: featureID, featureID, version: 'v1', kind: 'Pod' });
    const spec = { policyRefs: [source('one')], validateHealths: ['Helm', 'Resources', 'Kustomize'].map(check) };
    const { steps } = planOf([candidate('p', ['a'], spec)]);
    expect(steps.map(({ checks }) => checks.shared.map(({ name }) => name))).toEqual([
      ['Helm'],
      ['Resources', 'Kustomize'],
    ]);
  });

  test('while a name cannot be rendered, what is on record is neither removed nor given to an equal', () => {
    const candidates = [candidate('p', ['{{ .name }}'], { held: ['a'] }), candidate('q', ['a'])];
    expect(told(planOf(candidates, { 'spec.helmCharts[0]': stall('InvalidTemplate', 'no key') }))).toEqual([]);
    expect(planCluster({ candidates }).profiles[1].steps).toMatchObject([{ failure: { reason: 'Conflict' } }]);
  });

  test('two entries that are rendered to one name both fail', () => {
    const one = candidate('p', ['a', '{{ "a" }}']);
    const [, templated] = intentOf(one.profile).charts;
    const give = { 'spec.helmCharts[1]': { values: {}, intent: withRenderedEntry(templated, chart('a')) } };
    expect(planOf([one], give).profiles[0].steps).toMatchObject([
      { action: 'Leave', failure: { reason: 'InvalidProfile' } },
    ]);
  });

  test.each([
    [{}, ['p removes a']],
    [{ ring: 'canary' }, ['p deploys a']],
    [{ ring: 'canary', small: 'true' }, ['p removes a']],
  ])('the last override that selects a cluster with %j decides whether it runs the service', (labels, expected) => {
    const override = (matchLabels, disable) => ({ clusterSelector: { matchLabels }, disable });
    const settings = {
      disable: true,
      overrides: [override({ ring: 'canary' }, false), override({ small: 'true' }, true)],
    };
    const annotations = { 'beachhead.dev/entries': JSON.stringify({ 'n/a': settings }) };
    expect(told(planOf([{ ...candidate('p', ['a'], { held: ['a'], metadata: { annotations } }), labels }]))).toEqual(
      expected,
    );
  });
});
