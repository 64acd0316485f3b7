import {
  ClusterProfile,
  K0rdentMultiClusterService,
  keyOf,
  MultiClusterService,
  Profile,
  SveltosCluster,
} from '@beachhead/core';
import { describe, expect, test } from '@jest/globals';
import { soundHub, statusOf } from '../hub/fixtures/sound-hub.ts';
import { Snapshot } from '../hub/snapshot.ts';
import { fleetReportOf, verdictOn } from './fleet-report.ts';
import { NothingChosen, spansNamespaces } from './subjects.ts';

const make = ({ apiVersion, kind }, metadata, members = {}) => ({
  ...{ apiVersion, kind, metadata: { generation: 1, ...metadata } },
  ...members,
});
const cluster = (namespace, name, labels) =>
  make(SveltosCluster, { namespace, name, labels }, { status: { ready: true } });
const service = (name, matchLabels, services, members = {}) =>
  make(MultiClusterService, { name }, { spec: { clusterSelector: { matchLabels }, services }, ...members });
const chart = { releaseName: 'tiny', releaseNamespace: 'tiny', repositoryURL: 'oci://host', chartName: 'tiny' };

/** `team/dev` runs `app` from its ManagedCluster. */
function hubWith(services, changes = {}) {
  const more = new Map([
    [SveltosCluster, [cluster('team', 'prod', { env: 'prod' }), cluster('mcs', 'edge', { env: 'prod', old: '' })]],
    [
      Profile,
      [
        make(
          Profile,
          { namespace: 'team', name: 'tiny' },
          { spec: { helmCharts: [chart], clusterSelector: { matchLabels: { env: 'prod' } } } },
        ),
      ],
    ],
  ]);
  const listings = soundHub(changes).listings.map((listing) =>
    listing.gap ? listing : { ...listing, objects: [...listing.objects, ...(more.get(listing.kind) ?? [])] },
  );
  return new Snapshot([
    ...listings,
    { kind: MultiClusterService, objects: services },
    { kind: K0rdentMultiClusterService, objects: [], gap: 'missing' },
  ]);
}

const hub = hubWith([
  service('ingress', { env: 'prod' }, [{ template: 'nginx' }]),
  service('edge', { env: 'prod' }, [{ template: 'other' }]),
  service('nowhere', { env: 'none' }, [{ template: 'nginx' }]),
]);

test.each([
  [{ names: ['dev'] }, ['team/dev: app']],
  [{ names: ['team/dev'] }, ['team/dev: app']],
  [{ names: ['cluster/prod'] }, ['team/prod: nginx other tiny']],
  [{ names: ['mcl/dev'] }, ['team/dev: app']],
  [{ names: ['mcs/ingress'] }, ['mcs/edge: nginx', 'team/prod: nginx']],
  [{ names: ['MultiClusterServices.hmc.mirantis.com/ingress'], selector: '!old' }, ['team/prod: nginx']],
  [{ names: ['profile/tiny', 'mcs/ingress'] }, ['mcs/edge: nginx', 'team/prod: nginx tiny']],
  [{ names: ['mcs/edge'] }, ['mcs/edge: nginx other']],
  [{ names: ['multiclusterservice/edge'], selector: 'old' }, ['mcs/edge: other']],
  [{ selector: 'env notin (prod, stage)' }, ['team/dev: app']],
  [{ selector: 'env=prod,!old' }, ['team/prod: nginx other tiny']],
])('%j chooses %j', (choice, rows) => {
  const { clusters } = fleetReportOf(hub, undefined, choice);
  expect(clusters.map((one) => `${keyOf(one)}: ${one.services.map(({ name }) => name).join(' ')}`)).toEqual(rows);
});

test.each([
  [{ selector: 'env=prud' }, 'no cluster in all namespaces matches -l "env=prud"'],
  [{ names: ['dev'], selector: 'env=prod' }, 'no cluster of dev matches'],
  [{ names: ['dev', 'mcs/ingres'] }, 'there is no MultiClusterService "ingres".'],
  [{ names: ['mcs/nowhere', 'dev'] }, 'MultiClusterService nowhere selects no cluster in all namespaces'],
  [{ names: ['profile/tiny'], namespace: 'mcs' }, 'there is no Profile "tiny" in namespace mcs'],
  [{ names: ['mcs/ingress', 'edge'], namespace: 'team' }, 'there is no cluster "edge" in namespace team'],
  [{ names: ['deployment/x\x1b'] }, /"deployment\/x\ufffd".*KIND is one of mcs, /],
])('%j finds nothing, and says so', (choice, message) => {
  expect(() => fleetReportOf(hub, undefined, choice)).toThrow(message);
  expect(() => fleetReportOf(hub, undefined, choice)).toThrow(NothingChosen);
});

test('does not take what may not be read for absent', () => {
  const blind = hubWith([], { SveltosCluster: 'forbidden', [ClusterProfile.kind]: 'forbidden' });
  expect(() => fleetReportOf(blind, 'team', { selector: '!old' })).toThrow('you may not list SveltosClusters');
  expect(() => fleetReportOf(blind, 'team', { names: ['clusterprofile/x'] })).toThrow('may not list clusterprofiles');
});

test('reads all namespaces for an object that has none', () => {
  const names = ['mcs/x', 'clusterprofile/x', 'profile/x', 'team/x', 'x'];
  expect(names.filter((name) => spansNamespaces([name]))).toEqual(['mcs/x', 'clusterprofile/x']);
});

describe('a MultiClusterService whose clusters have nothing left to do', () => {
  test.each([
    ['has no status', {}, {}, 'open'],
    ['has the status of an older spec', statusOf('Succeeded', {}, 0), {}, 'open'],
    ['has that status, and only some clusters count', statusOf('Succeeded', {}, 0), { selector: 'old' }, 'open'],
    ['is not Ready yet', statusOf('Progressing'), {}, 'open'],
    ['is not Ready yet, and only some clusters count', statusOf('Progressing'), { selector: 'old' }, 'deployed'],
    ['was rolled back', statusOf('RolledBack'), {}, 'hopeless'],
    ['is Ready', statusOf('Succeeded'), {}, 'deployed'],
  ])('%s', (_, status, choice, verdict) => {
    const snapshot = hubWith([service('x', { env: 'prod' }, [], status)]);
    expect(verdictOn(fleetReportOf(snapshot, undefined, { names: ['mcs/x'], ...choice }), {})).toBe(verdict);
  });
});
