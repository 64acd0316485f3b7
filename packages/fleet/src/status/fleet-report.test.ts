import { expect, test } from '@jest/globals';
import { soundHub, statusOf } from '../hub/fixtures/sound-hub.ts';
import { fleetReportOf } from './fleet-report.ts';

const capi = (controlPlaneReady) => ({ SveltosCluster: 'absent', Cluster: { status: { controlPlaneReady } } });

test.each([
  ['all is deployed', {}, 'Ready'],
  ['the status is of an older generation', { ManagedCluster: statusOf('Succeeded', {}, 0) }, 'Pending'],
  ['the failure is of an older generation', { ManagedCluster: statusOf('Broken', {}, 0) }, 'Pending'],
  ['the ManagedCluster is refused as a whole', { ManagedCluster: statusOf('UnsupportedField') }, 'Failed'],
  ['the template was edited since', { ServiceTemplate: statusOf('Succeeded', { valid: true }, 0) }, 'Pending'],
  [
    'the template has a newer version',
    { ServiceTemplate: statusOf('Succeeded', { valid: true, chartVersion: '2.0.0' }) },
    'Pending',
  ],
  ['the cluster is down', { SveltosCluster: { status: { connectionStatus: 'Down' } } }, 'Failed'],
  ['the cluster is not registered', { SveltosCluster: 'absent' }, 'Failed'],
  ['clusters may not be read', { SveltosCluster: 'forbidden' }, 'Ready'],
  ['the cluster is from Cluster API', capi(true), 'Ready'],
  ['only a profile asks for the release', { ManagedCluster: 'missing' }, 'Ready'],
  ['that profile was edited since', { ManagedCluster: 'absent', ClusterProfile: { spec: {} } }, 'Pending'],
  ['that profile may not be read', { ManagedCluster: 'absent', ClusterProfile: 'forbidden' }, 'Ready'],
])('judges a cluster when %s', (_, changes, state) => {
  expect(fleetReportOf(soundHub(changes), 'team').clusters).toMatchObject([
    { name: 'dev', state, services: [{ name: 'app' }] },
  ]);
});

test('says what it could not read, but not that Cluster API is absent', () => {
  const snapshot = soundHub({ ClusterProfile: 'forbidden', Profile: 'missing', Cluster: 'missing' });
  expect(fleetReportOf(snapshot, 'team').warnings).toEqual([
    expect.stringContaining('may not list clusterprofiles.config.projectsveltos.io,'),
    'the hub has no CRD for profiles.config.projectsveltos.io',
  ]);
});

test('lets no status steer the terminal', () => {
  const snapshot = soundHub(
    { ManagedCluster: 'absent' },
    { state: 'Failed', chartVersion: '1\x9b2J', message: 'a\x1b[2J\r\nb\u202e' },
  );
  expect(fleetReportOf(snapshot, 'team').clusters[0].services).toMatchObject([
    { version: '1\ufffd2J', message: 'a\ufffd[2J b\ufffd' },
  ]);
});

test('refuses the name of a cluster that is not there', () => {
  expect(() => fleetReportOf(soundHub(), 'team', { names: ['prod'] })).toThrow('no cluster "prod" in namespace team');
});

test.each([[{}], [{ ManagedCluster: 'missing' }]])(
  'tells drift that is not repaired, and no other warning',
  (changes) => {
    const driftOf = (report) => fleetReportOf(soundHub(changes, report), 'team').clusters[0].services[0].drift;
    expect(driftOf({ drift: 'DriftContested', warning: 'it is edited back' })).toBe('it is edited back');
    expect(driftOf({ warning: 'a patch matches nothing' })).toBeUndefined();
  },
);
