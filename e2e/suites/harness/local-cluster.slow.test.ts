import { KubeClient, Namespace, Secret } from '@beachhead/core';
import { LocalFleet } from '@beachhead/local-fleet';
import { expect, test } from '@jest/globals';
import { existsSync, readFileSync } from 'node:fs';
import { eventually, ROOT, useFleet } from '../../harness/index.ts';

const fleet = useFleet({ apps: [] });
const [, workload] = fleet.workloads;

const deploy = (cluster, namespace, ...flags) =>
  cluster.helm([
    'upgrade',
    '--install',
    'all',
    `${ROOT}e2e/charts/workloads`,
    '-n',
    namespace,
    '--timeout=30s',
    ...flags,
  ]);

async function statusOf(namespace, apiVersion, kind) {
  return (await workload.client.get(await workload.client.discover(apiVersion, kind), { namespace, name: 'all' }))
    .status;
}

test.concurrent('satisfies the waits of helm after a restart of the API server, which loses nothing', async () => {
  const cluster = await fleet.addCluster('extra');
  const namespace = await cluster.freshNamespace();
  await deploy(cluster, namespace, '--wait');

  await cluster.apiServer.kill();
  await expect(cluster.client.list(Secret)).rejects.toThrow(/cannot reach/);
  await cluster.apiServer.start();

  await deploy(cluster, namespace, '--wait');
  expect(await cluster.releases(namespace)).toMatchObject([{ revision: 2, status: 'deployed' }]);
});

test.concurrent('frees the files and the keys of a removed cluster', async () => {
  const local = await LocalFleet.create();
  try {
    const first = await local.addCluster('brief');
    await first.client.create(Namespace, { metadata: { name: 'left-behind' } });
    await first.remove();
    expect(existsSync(first.directory)).toBe(false);

    // The directory's name is the prefix of the keys.
    const second = await local.addCluster('brief');
    expect(second.directory).toBe(first.directory);
    expect(await second.client.get(Namespace, { name: 'left-behind' })).toBeUndefined();
  } finally {
    await local.close();
  }
});

test.concurrent('fails a hook on request', async () => {
  const failing = deploy(workload, await workload.freshNamespace(), '--set=hookOutcome=failed');
  await expect(failing).rejects.toThrow(/pre-install.*Failed/s);
});

test.concurrent.each([
  ['pending', 'ReplicaSetUpdated', 'Pending', 'Pending'],
  ['failed', 'ProgressDeadlineExceeded', 'Failed', 'Lost'],
])('leaves workloads %s until the annotation changes', async (outcome, reason, podPhase, claimPhase) => {
  const namespace = await workload.freshNamespace();
  await deploy(workload, namespace, `--set=outcome=${outcome}`, '--no-hooks');
  await eventually(async () => {
    expect((await statusOf(namespace, 'apps/v1', 'Deployment')).conditions).toMatchObject([
      { status: 'False' },
      { reason },
    ]);
    expect(await statusOf(namespace, 'apps/v1', 'StatefulSet')).toMatchObject({ replicas: 1, availableReplicas: 0 });
    expect(await statusOf(namespace, 'apps/v1', 'DaemonSet')).toMatchObject({ numberUnavailable: 1 });
    expect(await statusOf(namespace, 'v1', 'Pod')).toMatchObject({ phase: podPhase });
    expect(await statusOf(namespace, 'v1', 'PersistentVolumeClaim')).toMatchObject({ phase: claimPhase });
    expect(await statusOf(namespace, 'v1', 'Service')).toEqual({ loadBalancer: {} });
  });

  await deploy(workload, namespace, '--set=outcome=ready', '--no-hooks', '--wait');
  await eventually(async () =>
    expect((await statusOf(namespace, 'v1', 'Service')).loadBalancer.ingress).toHaveLength(1),
  );
});

test.concurrent('holds a ServiceAccount token to RBAC, and records the refusal in the audit log', async () => {
  const namespace = await workload.freshNamespace();
  await workload.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'nobody' } }, namespace);
  const client = KubeClient.fromKubeconfig(await workload.kubeconfigOf({ name: 'nobody', namespace }));

  await expect(client.list(Secret).finally(() => client.close())).rejects.toMatchObject({ status: 403 });
  await eventually(() => readFileSync(workload.auditLogPath, 'utf8').includes(`serviceaccount:${namespace}:nobody`));
});
