import { expect, test } from '@jest/globals';
import { clustersOf } from '../status/clusters.ts';
import { soundHub, statusOf } from '../hub/fixtures/sound-hub.ts';
import { diagnose } from './diagnosis.ts';

function why(changes, report?) {
  const snapshot = soundHub(changes, report);
  return diagnose(snapshot, clustersOf(snapshot, 'team')[0]);
}
const invalid = (reason) => ({ ServiceTemplate: statusOf(reason, { validationError: 'some words' }) });
const unfetched = (reason) => ({ ...invalid(reason), HelmChart: statusOf(reason) });
const failed = (reason) => ({ state: 'Failed', reason });

test.each([
  ['bad values', { ManagedCluster: { spec: { services: [{ template: 'app', values: '[' }] } } }, {}, 'declaration'],
  ['a missing template', { ServiceTemplate: 'absent' }, {}, 'template'],
  ['an invalid template', invalid('InvalidSpec'), {}, 'template'],
  ['a version that the index lacks', unfetched('InvalidChartReference'), {}, 'chart'],
  ['a wrong password', unfetched('AuthenticationFailed'), {}, 'repository'],
  ['a version that the registry lacks', unfetched('ChartPullError'), {}, 'chart'],
  ['a missing repository', { ...invalid('RepositoryNotFound'), HelmChart: 'absent' }, {}, 'repository'],
  [
    'a password of a repository that may not be read',
    { ...invalid('AuthenticationFailed'), HelmChart: 'forbidden' },
    {},
    'repository',
  ],
  ['a profile whose name is taken', { ManagedCluster: statusOf('NameTaken') }, {}, 'profile'],
  ['an unregistered cluster', { SveltosCluster: 'absent' }, {}, 'cluster'],
  [
    'an unreachable Cluster API Cluster',
    { SveltosCluster: 'absent', Cluster: { status: { controlPlaneReady: true } } },
    failed('ClusterUnreachable'),
    'cluster',
  ],
  ['a failed install', {}, failed('InstallFailed'), 'release'],
  ['a chart that a profile cannot pull', { ManagedCluster: 'absent' }, failed('ChartUnavailable'), 'chart'],
])('marks one link for %s', (_, changes, report, link) => {
  expect(why(changes, report).services[0].links.filter(({ state }) => state === 'broken')).toMatchObject([{ link }]);
});

test.each([
  ['profile-generator', { ManagedCluster: { status: undefined } }, 'declaration'],
  ['template-resolver', { ServiceTemplate: { status: undefined } }, 'template'],
  ['source-fetcher', { ServiceTemplate: statusOf('Progressing'), HelmChart: { status: undefined } }, 'chart'],
  ['profile-deployer', { ClusterSummary: 'absent' }, 'summary'],
])('says that %s may not be running', (controller, changes, link) => {
  const message = expect.stringContaining(`check that ${controller} is running`);
  expect(why(changes).services[0].fault).toMatchObject({ link, state: 'waiting', message });
});

test.each([
  [failed('OrderNotPublished'), 'order', 'broken'],
  [failed('OrderNotTaken'), 'order', 'broken'],
  [failed('AgentNotJoined'), 'agent', 'broken'],
  [{ state: 'Progressing', reason: 'HeldBySite' }, 'agent', 'waiting'],
  [failed('InstallFailed'), 'release', 'broken'],
])('places %j of a pull-mode cluster though its hub namespace may not be read', (report, link, state) => {
  const { links } = why({ SveltosCluster: { spec: { pullMode: true } } }, report).services[0];
  expect(links.filter((one) => one.state === state)).toMatchObject([{ link }]);
});

test('names each link, without the password of a URL', () => {
  const { links, fault } = why(unfetched('AuthenticationFailed')).services[0];
  expect(links.map(({ state, object, detail }) => [state, object, detail])).toEqual([
    ['ok', 'ManagedCluster team/dev', 'spec.services[0]'],
    ['held', 'ServiceTemplate team/app', undefined],
    ['held', 'HelmChart team/app', 'app *'],
    ['broken', 'HelmRepository team/charts', 'oci://host'],
    ['held', expect.stringContaining('ClusterProfile team-dev-'), undefined],
    ['held', 'SveltosCluster team/dev', undefined],
    ['held', 'ClusterSummary team/summary', undefined],
    ['held', 'Release app/app', 'runs 1.0.0'],
  ]);
  expect(fault).toEqual({ link: 'repository', state: 'broken', reason: 'AuthenticationFailed', message: 'some words' });
});

test('follows a chart from Git to its GitRepository, not to a HelmRepository of the same name', () => {
  const spec = { chart: './app', sourceRef: { kind: 'GitRepository', name: 'charts' } };
  const { links } = why({
    ...invalid('SourceUnavailable'),
    HelmChart: { spec, ...statusOf('SourceUnavailable') },
    GitRepository: statusOf('GitOperationFailed'),
  }).services[0];
  expect(links.slice(2, 4)).toMatchObject([
    { detail: './app', state: 'held' },
    { object: 'GitRepository team/charts', detail: 'https://host/git', state: 'broken' },
  ]);
});
