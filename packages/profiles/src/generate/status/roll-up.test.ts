import { progressing, stall, wait } from '@beachhead/core';
import { expect, test } from '@jest/globals';
import { rollUpServices, servicesFailureOf } from './roll-up.ts';

const named = (releaseName, more) => ({ releaseName, releaseNamespace: 'apps', ...more });
const deployed = (name) => named(name, { state: 'Deployed', chartVersion: '1.0.0' });
const down = wait('ClusterUnavailable', 'the cluster is down');

function rollUp({ services = [named('a')], listed = services, releases = [], fresh = true, obstacle }) {
  const statuses = rollUpServices({
    services,
    profile: { metadata: { name: 'p' }, spec: { helmCharts: listed } },
    reports: { fresh, releases },
    obstacle,
  });
  return { statuses, failure: servicesFailureOf(statuses, obstacle) };
}

test.each([
  ['every service is deployed', { releases: [deployed('a')] }, ['Deployed'], undefined],
  ['no service is listed', { services: [], fresh: false }, [], undefined],
  [
    'a deployed cluster is paused',
    { releases: [deployed('a')], obstacle: progressing('paused') },
    ['Deployed'],
    undefined,
  ],
  ['nothing is reported', { fresh: false }, ['Pending'], 'Progressing'],
  ['the report is of an earlier spec', { releases: [deployed('a')], fresh: false }, ['Pending'], 'Progressing'],
  [
    'the failure is of an earlier spec',
    { releases: [named('a', { state: 'Failed' })], fresh: false },
    ['Pending'],
    'Progressing',
  ],
  [
    'a release fails',
    { releases: [named('a', { state: 'Failed', reason: 'RenderFailed' })] },
    ['Failed'],
    'RenderFailed',
  ],
  ['another profile holds a release', { releases: [named('a', { state: 'Conflict' })] }, ['Conflict'], 'Conflict'],
  [
    'a running service no longer resolves',
    { services: [named('a', { failure: wait('Gone', 'no') })], releases: [deployed('a')] },
    ['Failed'],
    'Gone',
  ],
  ['the cluster goes down', { releases: [deployed('a')], obstacle: down }, ['Deployed'], 'ClusterUnavailable'],
  ['the cluster was never up', { fresh: false, obstacle: down }, ['Failed'], 'ClusterUnavailable'],
  [
    'a release is being removed',
    { releases: [deployed('a'), named('b', { state: 'Removing' })] },
    ['Deployed', 'Removing'],
    'Progressing',
  ],
  ['a removal fails', { services: [], releases: [named('b', { state: 'Failed' })] }, ['Removing'], 'Failed'],
  [
    'a removal is held',
    { services: [named('a', { failure: wait('Gone', 'no') })], listed: [named('b')] },
    ['Failed', 'Pending'],
    'Gone',
  ],
])('when %s', (_, evidence, states, reason) => {
  const { statuses, failure } = rollUp(evidence);
  expect(statuses.map(({ state }) => state)).toEqual(states);
  expect(failure?.reason).toBe(reason);
});

test('shows the version that is running, whatever is wrong now', () => {
  const { statuses } = rollUp({ services: [named('a', { failure: wait('Gone', 'no') })], releases: [deployed('a')] });
  expect(statuses[0].version).toBe('1.0.0');
});

test('names each failing service, and leaves out those that are merely waiting', () => {
  const services = [
    named('a'),
    named('b', { failure: stall('Bad', 'Fix b.') }),
    named('c', { failure: wait('Gone', 'Fix c.') }),
  ];
  expect(rollUp({ services }).failure).toMatchObject({
    remedy: 'stall',
    message: 'service "b": Fix b.\nservice "c": Fix c.',
  });
});

test('says once what holds back every service', () => {
  expect(rollUp({ services: [named('a'), named('b')], obstacle: down }).failure.message).toBe('the cluster is down');
});

test.each([
  ['its own status says so', down, 'the cluster is down'],
  ['only its releases say so', undefined, 'no answer'],
])('says once that a cluster is unreachable when %s', (_, obstacle, message) => {
  const releases = ['a', 'b'].map((name) =>
    named(name, { state: 'Failed', reason: 'ClusterUnreachable', message: 'no answer' }),
  );
  expect(rollUp({ services: [named('a'), named('b')], releases, obstacle }).failure.message).toBe(message);
});

test('counts the failures that it does not show', () => {
  const services = [...'abcdefg'].map((name) => named(name, { failure: wait('Gone', `no ${name}`) }));
  expect(rollUp({ services }).failure.message).toMatch(/service "e": no e\nSee status\.services for 2 more\.$/);
});

test('tells one cause once, however many services it stops', () => {
  const services = [...'abcdefg'].map((name) => named(name, { failure: wait('Gone', 'no') }));
  expect(rollUp({ services }).failure.message).toBe('services "a", "b", "c", "d", "e" and 2 more: no');
});
