import { expect, test } from '@jest/globals';
import { intentOf } from '../intent/profile-intent.ts';
import { profileAnnotations } from '../profile/profile-annotations.ts';
import { amendPlan, planCluster } from './plan-cluster.ts';
import { prerequisitesOf } from './prerequisites.ts';

const source = { repositoryURL: 'oci://r/c', chartName: 'tiny', chartVersion: '1.0.0', releaseNamespace: 'n' };
const keyed = (names) => names?.map((name) => `n/${name}`);
const owner = (name) => intentOf({ kind: 'ClusterProfile', metadata: { name } }).owner;

function candidate(name, releases, { held = {}, targeted = true, deleted, confinedTo, ...spec } = {}) {
  const entries = Object.entries(releases);
  const requirements = new Map(
    entries.map(([release, { needs, k8s }]) => [`n/${release}`, { dependsOn: keyed(needs), k8sConstraint: k8s }]),
  );
  const annotations = profileAnnotations({ pins: new Map(), requirements, sourceNamespace: confinedTo });
  const helmCharts = entries.map(([releaseName, { values }]) => ({ ...source, releaseName, values }));
  const metadata = { name, annotations, deletionTimestamp: deleted && '2026-01-01T00:00:00Z' };
  return {
    profile: { kind: 'ClusterProfile', metadata, spec: { helmCharts, continueOnError: true, ...spec } },
    targeted,
    recorded: Object.entries(held).map(([releaseName, ties]) => ({
      releaseNamespace: 'n',
      releaseName,
      held: true,
      ties,
    })),
  };
}

const told = (candidates, kubeVersion) =>
  planCluster({ candidates, kubeVersion }).profiles.flatMap(({ steps }) =>
    steps.map(({ action, releaseName, awaits, hold, failure }) =>
      [action, releaseName, awaits?.join(), (hold ?? failure)?.reason].filter(Boolean).join(' '),
    ),
  );

const onBase = { prerequisites: [owner('base')] };

test.each([
  [
    'installs a service after all that it depends on',
    [candidate('p', { a: { needs: ['b'] }, b: { needs: ['c'] }, c: {} })],
    ['Deploy a n/b,n/c', 'Deploy b n/c', 'Deploy c'],
  ],
  [
    'holds a service whose prerequisite is invalid',
    [candidate('p', { a: { needs: ['b'] }, b: { values: '[' } })],
    ['Deploy a Progressing', 'Leave b InvalidValues'],
  ],
  [
    'keeps a dropped service that another still names',
    [candidate('p', { a: { needs: ['b'] } }, { held: { b: {} } })],
    ['Leave a DependencyNotFound', 'Leave b Progressing'],
  ],
  [
    'stalls only the services of a cycle',
    [candidate('p', { a: { needs: ['b'] }, b: { needs: ['a'] }, c: {} })],
    ['Leave a DependencyCycle', 'Leave b DependencyCycle', 'Deploy c'],
  ],
  [
    'finds the cycle that the order of a list closes',
    [candidate('p', { a: { needs: ['b'] }, b: {} }, { continueOnError: false })],
    ['Deploy a n/b DependencyCycle', 'Deploy b'],
  ],
  [
    'awaits a prerequisite that another profile won',
    [
      candidate('p', { a: { needs: ['b'] }, b: {} }, { continueOnConflict: true }),
      candidate('q', { b: {} }, { tier: 1 }),
    ],
    ['Deploy a n/b', 'Leave b Conflict', 'Deploy b'],
  ],
  [
    'removes in reverse after the entries are gone',
    [candidate('p', {}, { held: { a: { needs: ['n/b'] }, b: {} } })],
    ['Remove a', 'Remove b n/a'],
  ],
  [
    'installs a profile after its prerequisites, through an empty one',
    [
      candidate('app', { a: {} }, { dependsOn: ['all'] }),
      candidate('all', {}, { dependsOn: ['base'] }),
      candidate('base', { b: {} }),
    ],
    ['Deploy a n/b', 'Deploy b'],
  ],
  [
    'holds a profile whose prerequisite does not exist',
    [candidate('app', { a: {} }, { dependsOn: ['base'] })],
    ['Deploy a DependencyNotFound'],
  ],
  [
    'keeps a deleted prerequisite while it is needed',
    [
      candidate('app', { a: {} }, { dependsOn: ['base'] }),
      candidate('base', { b: {} }, { held: { b: {} }, deleted: true }),
    ],
    ['Deploy a DependencyNotFound', 'Remove b StillNeeded'],
  ],
  [
    'lets a prerequisite drop an entry',
    [candidate('app', { a: {} }, { dependsOn: ['base'] }), candidate('base', {}, { held: { b: {} } })],
    ['Deploy a', 'Remove b'],
  ],
  [
    'removes a prerequisite after its dependant',
    [
      candidate('app', {}, { held: { a: onBase }, deleted: true }),
      candidate('base', { b: {} }, { held: { b: {} }, targeted: false }),
    ],
    ['Remove a', 'Remove b n/a'],
  ],
  [
    'leaves a prerequisite with a dependant that is left',
    [
      candidate(
        'app',
        { a: {} },
        { held: { a: onBase }, deleted: true, dependsOn: ['base'], stopMatchingBehavior: 'LeavePolicies' },
      ),
      candidate('base', { b: {} }, { held: { b: {} }, targeted: false }),
    ],
    [],
  ],
  [
    'leaves a prerequisite whose dependant vanished without a removal',
    [candidate('base', { b: {} }, { held: { b: { dependants: [owner('app')] } }, targeted: false })],
    [],
  ],
  [
    "lets no tenant hold back another's deletion",
    [
      candidate('app', { a: {} }, { dependsOn: ['base'], confinedTo: 't' }),
      candidate('base', { b: {} }, { held: { b: {} }, deleted: true }),
    ],
    ['Deploy a DependencyNotFound', 'Remove b'],
  ],
  [
    'lets a dry run take nothing over',
    [candidate('p', { a: {} }, { syncMode: 'DryRun', tier: 1 }), candidate('q', { a: {} })],
    ['Leave a DryRun', 'Deploy a'],
  ],
  [
    'lets a dry run keep nothing from being removed',
    [candidate('p', { a: {} }, { syncMode: 'DryRun' }), candidate('q', {}, { held: { a: {} } })],
    ['Leave a DryRun', 'Remove a'],
  ],
])('%s', (_, candidates, expected) => {
  expect(told(candidates)).toEqual(expected);
});

test.each([
  ['>=1.30', 'v1.31.2-eks-7f9249a', 'Deploy a'],
  ['~1.31', 'v1.31.2+k3s1', 'Deploy a'],
  ['>=1.30, <1.31', 'v1.31.2', 'Deploy a IncompatibleKubernetes'],
  ['>=1.30', undefined, 'Deploy a Progressing'],
  ['newest', 'v1.31.2', 'Leave a InvalidConstraint'],
])('checks the constraint %s against %s', (k8s, version, expected) => {
  expect(told([candidate('p', { a: { k8s } })], version)).toEqual([expected]);
});

test('names a cycle of profiles', () => {
  const candidates = [candidate('p', {}, { dependsOn: ['q'] }), candidate('q', {}, { dependsOn: ['p'] })];
  expect(planCluster({ candidates }).profiles[0].failure.message).toContain('p -> q -> p');
});

test('waits for the health of a prerequisite alone, without a new digest', () => {
  const [a, b] = planCluster({ candidates: [candidate('p', { a: { needs: ['b'] }, b: {} })] }).order.releases;
  expect([a.options.wait, b.options.wait, b.digest]).toEqual([undefined, true, a.digest]);
});

test('tears down releases that are on record as needing each other', () => {
  const held = { a: { needs: ['n/b'] }, b: { needs: ['n/a'] } };
  const { removals } = planCluster({ candidates: [candidate('p', {}, { held, continueOnError: false })] }).order;
  expect(removals).toMatchObject([{ awaits: ['n/a'] }, { awaits: [], after: undefined }]);
});

test('keeps the sequence when a step is held', () => {
  const plan = planCluster({ candidates: [candidate('p', { a: { needs: ['b'] }, b: {} })] });
  const { order } = amendPlan(plan, (_, step) => ({ ...step, hold: new Error('later') }));
  expect(order.releases).toEqual(plan.order.releases.map((release) => ({ ...release, hold: 'later' })));
});

test.each([
  ['all of them', {}, {}, ['base', 'root']],
  ['none for a dry run', { syncMode: 'DryRun' }, {}, []],
  ['none for a deleted profile', { deleted: true }, {}, []],
  ["none that is outside the dependant's confinement", { confinedTo: 't' }, {}, []],
  ['none that is confined to another namespace', {}, { confinedTo: 'other' }, []],
])('draws prerequisites onto a cluster: %s', (_, ofApp, ofBase, expected) => {
  const profiles = [
    candidate('app', {}, { dependsOn: ['base'], ...ofApp }),
    candidate('base', {}, { dependsOn: ['root'], ...ofBase }),
    candidate('root', {}, { dependsOn: ['app'] }),
  ].map(({ profile }) => profile);
  const find = ({ metadata }) => profiles.find((profile) => profile.metadata.name === metadata.name);
  const found = prerequisitesOf([profiles[0]], { metadata: { namespace: 't' } }, find);
  expect(found.map(({ metadata }) => metadata.name)).toEqual(expected);
});
