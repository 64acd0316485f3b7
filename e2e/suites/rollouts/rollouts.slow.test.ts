import {
  ClusterProfile,
  ClusterSummary,
  ConfigMap,
  MultiClusterService,
  Profile,
  Secret,
  stateOf,
  SveltosCluster,
} from '@beachhead/core';
import { rolloutStateOf, type RolloutState } from '@beachhead/profiles';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { DEPLOYMENT } from '../../fixtures/platform.ts';
import { eventually, ROOT, SYSTEM_NAMESPACE, useFleet, type TestCluster } from '../../harness/index.ts';

const fleet = useFleet();
const { hub, registry } = fleet;

const GUIDE = readFileSync(`${ROOT}docs/reference/rollouts.md`, 'utf8');
const EXAMPLES = [...GUIDE.matchAll(/```yaml\n(.*?)```/gs)].map(([, text = '']) => text);
const [STAGED = '', LIMITED = '', ANNOTATED = ''] = EXAMPLES;

const TEMPLATES = {
  'deployment.yaml': DEPLOYMENT,
  'turn.yaml': `
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-turn}
data: {rendered: {{ now.UnixMilli | quote }}}`,
};
const OUTCOMES = { '1.0.0': 'ready', '2.0.0': 'ready', '3.0.0': 'failed' };

/** The canary's name sorts last, so that only its label can put it first. */
const NAMES = ['a', 'b', 'c', 'z-canary'];
let workloads: TestCluster[] = [];
let charts = '';

beforeAll(async () => {
  charts = await hub.freshNamespace();
  const [added] = await Promise.all([
    Promise.all(['third', 'fourth'].map((name) => fleet.addCluster(name, { kubelet: true, audit: false }))),
    ...Object.entries(OUTCOMES).map(([version, outcome]) =>
      registry.push(charts, { name: 'add-on', version, values: { outcome }, templates: TEMPLATES }),
    ),
  ]);
  workloads = [...added, ...fleet.workloads];
});

/** Registers the four clusters in a new namespace, which is also that of their releases. */
async function register(labels: Record<string, string>, kubeconfigs: Record<string, string> = {}): Promise<string> {
  const namespace = await hub.freshNamespace();
  await Promise.all(
    NAMES.map((name, index) => {
      const kubeconfig = kubeconfigs[name] ?? workloads[index]!.kubeconfig;
      const ring = name === 'z-canary' ? 'canary' : 'main';
      return hub.register({ kubeconfig }, { name, namespace, labels: { ...labels, ring } });
    }),
  );
  return namespace;
}

function onEach(namespace: string, name: string, key: string): Promise<(string | undefined)[]> {
  return Promise.all(
    workloads.map(async ({ client }) => (await client.get(ConfigMap, { namespace, name }))?.data?.[key]),
  );
}

const versions = (namespace: string, release: string) => onEach(namespace, release, 'version');

/** The number of each cluster's newest Helm record, which any attempt at a change raises. */
function revisions(namespace: string): Promise<number[]> {
  return Promise.all(
    workloads.map(async ({ client }) => {
      const records = await client.list(Secret, { namespace, labelSelector: 'owner=helm' });
      return Math.max(0, ...records.map(({ metadata }) => Number(metadata.labels?.version)));
    }),
  );
}

test('the guide has no example that is not run here', () => {
  expect(EXAMPLES).toHaveLength(3);
});

describe('a MultiClusterService', () => {
  let namespace = '';

  async function declare(version: string, soak: string): Promise<void> {
    const example = STAGED.replace('namespace: ingress', `namespace: ${namespace}`);
    await hub.apply(example.replace('1.0.0', version).replace('30m', soak));
  }

  function reaches(rollout: object, clusters: object = {}): Promise<MultiClusterService> {
    return hub.waitFor(MultiClusterService, { name: 'ingress' }, (service) => {
      expect(stateOf(MultiClusterService, service).fresh).toBe(true);
      expect(service.status).toMatchObject({ rollout, clusters });
    });
  }

  beforeAll(async () => {
    namespace = await register({ env: 'prod' });
    const source = { type: 'oci', url: registry.url(charts), insecure: true };
    await hub.apply(
      [
        {
          apiVersion: 'source.toolkit.fluxcd.io/v1',
          kind: 'HelmRepository',
          metadata: { name: 'hmc-templates' },
          spec: source,
        },
        ...Object.keys(OUTCOMES).map((chartVersion) => ({
          apiVersion: 'hmc.mirantis.com/v1alpha1',
          kind: 'ServiceTemplate',
          metadata: { name: `ingress-${chartVersion}` },
          spec: { helm: { chartName: 'add-on', chartVersion } },
        })),
      ] as never[],
      SYSTEM_NAMESPACE,
    );
    await hub.apply(STAGED.replace('namespace: ingress', `namespace: ${namespace}`).replace(/ {2}rollout:.*/s, ''));
    await eventually(async () => expect(await versions(namespace, 'ingress')).toEqual(Array(4).fill('1.0.0')));
  });

  test('takes a good version to the canary, soaks through a restart, and then takes it to the rest in order', async () => {
    await declare('2.0.0', '30m');
    const soaking = await reaches({ phase: 'Soaking', stage: 'canary' });
    const profile = { name: soaking.status?.profile ?? '' };
    expect(await versions(namespace, 'ingress')).toEqual(['1.0.0', '1.0.0', '1.0.0', '2.0.0']);

    await fleet.app('profile-deployer').kill();
    // Whichever cluster the new process reports on shows that it has looked, and left the others alone.
    await hub.client.patch(ClusterProfile, profile, { status: { updatedClusters: null } }, { subresource: 'status' });
    await fleet.app('profile-deployer').start();
    const resumed = await hub.waitFor(ClusterProfile, profile, ({ status }) => status?.updatedClusters !== undefined);
    expect(rolloutStateOf(resumed)).toEqual(soaking.status?.rollout);
    expect(await revisions(namespace)).toEqual([1, 1, 1, 2]);

    await declare('2.0.0', '0s');
    await reaches({ phase: 'Complete' }, { deployed: 4 });
    const turns = (await onEach(namespace, 'ingress-turn', 'rendered')).map(Number);
    expect(NAMES.toSorted((a, b) => turns[NAMES.indexOf(a)]! - turns[NAMES.indexOf(b)]!)).toEqual([
      'z-canary',
      'a',
      'b',
      'c',
    ]);
    expect(await revisions(namespace)).toEqual([2, 2, 2, 2]);
    const { status } = await hub.waitFor(ClusterProfile, profile);
    expect(status?.updatedClusters?.clusters?.map(({ name }) => name)).toEqual(NAMES);
    expect(status?.updatingClusters).toEqual({ hash: status?.updatedClusters?.hash, clusters: [] });
  });

  test('stops a bad version at the canary and rolls it back, while the others never see it', async () => {
    await declare('3.0.0', '0s');
    await reaches({ phase: 'RolledBack', message: expect.stringMatching(/z-canary.*is not healthy/) });
    expect(await versions(namespace, 'ingress')).toEqual(Array(4).fill('2.0.0'));
    expect(await revisions(namespace)).toEqual([2, 2, 2, 4]);

    await declare('2.0.0', '30m');
    await reaches({ phase: 'Complete' }, { deployed: 4 });
    expect(await revisions(namespace)).toEqual([2, 2, 2, 4]);
  });
});

describe('a profile', () => {
  async function declare(example: string, namespace: string, entry: object = {}): Promise<void> {
    const profile = parse(example) as Profile;
    const local = { repositoryURL: registry.url(charts), registryCredentialsConfig: { plainHTTP: true } };
    Object.assign(profile.spec!.helmCharts![0]!, { ...local, releaseNamespace: namespace, ...entry });
    await hub.apply(profile, namespace);
  }

  function reaches(
    namespace: string,
    name: string,
    state: Partial<Record<keyof RolloutState, unknown>>,
  ): Promise<Profile> {
    return hub.waitFor(Profile, { namespace, name }, (profile) => expect(rolloutStateOf(profile)).toMatchObject(state));
  }

  test.concurrent('gives no slot to a cluster that is down, which catches up when it is back', async () => {
    const proxy = await fleet.addProxy(workloads[0]!);
    proxy.cut();
    const namespace = await register({ team: 'shop' }, { a: workloads[0]!.kubeconfigVia(proxy.host) });
    await declare(LIMITED, namespace);
    await reaches(namespace, 'metrics', { phase: 'Complete' });
    expect(await versions(namespace, 'metrics')).toEqual([undefined, '1.0.0', '1.0.0', '1.0.0']);

    await hub.register(workloads[0]!, { name: 'a', namespace, labels: { team: 'shop' } });
    await hub.waitFor(Profile, { namespace, name: 'metrics' }, ({ status }) =>
      expect(status?.updatedClusters?.clusters?.map(({ name }) => name)).toEqual(NAMES),
    );
    expect(await versions(namespace, 'metrics')).toEqual(Array(4).fill('1.0.0'));
  });

  test.concurrent('removes a dropped entry stage by stage', async () => {
    const namespace = await register({ team: 'shop' });
    await declare(ANNOTATED, namespace);
    await reaches(namespace, 'logs', { phase: 'Complete' });
    await hub.apply(ANNOTATED.replace('"1s"', '"1h"').replace(/ {2}helmCharts:.*/s, ''), namespace);
    await reaches(namespace, 'logs', { phase: 'Soaking' });
    expect(await versions(namespace, 'logs')).toEqual(['1.0.0', '1.0.0', '1.0.0', undefined]);
  });

  test.concurrent('halts at a failure without undoing it, and goes on when that cluster is paused', async () => {
    const namespace = await register({ team: 'shop' });
    const values = 'outcome: {{ eq .Cluster.metadata.name "a" | ternary "failed" "ready" }}';
    await declare(LIMITED.replace('maxUpdate: 1', 'maxUpdate: 25%'), namespace, { values });
    await reaches(namespace, 'metrics', { phase: 'Halted', message: expect.stringContaining(`${namespace}/a`) });
    expect(await revisions(namespace)).toEqual([1, 0, 0, 0]);

    await hub.client.patch(SveltosCluster, { namespace, name: 'a' }, { spec: { paused: true } });
    await eventually(async () => expect((await versions(namespace, 'metrics'))[1]).toBe('1.0.0'));
  });

  test.concurrent('returns a healthy canary when a later cluster fails, and spares one that was down', async () => {
    const namespace = await register({ team: 'shop' });
    await declare(ANNOTATED, namespace);
    await reaches(namespace, 'logs', { phase: 'Complete' });
    await hub.client.delete(Secret, { namespace, name: 'c-sveltos-kubeconfig' });
    const summary = { namespace, name: 'p--logs-sveltos-c' };
    const says = (reason: string) =>
      hub.waitFor(ClusterSummary, summary, (one) => stateOf(ClusterSummary, one).ready?.reason === reason);
    await says('KubeconfigNotFound');

    const values = 'outcome: {{ eq .Cluster.metadata.name "b" | ternary "failed" "ready" }}';
    await declare(ANNOTATED, namespace, { chartVersion: '2.0.0', values });
    await reaches(namespace, 'logs', { phase: 'RolledBack', message: expect.stringContaining(`${namespace}/b`) });
    await hub.register(workloads[2]!, { name: 'c', namespace, labels: { team: 'shop' } });
    await says('AwaitingRollout');
    expect(await versions(namespace, 'logs')).toEqual(Array(4).fill('1.0.0'));
    expect((await revisions(namespace)).slice(1)).toEqual([3, 1, 3]);
  });
});
