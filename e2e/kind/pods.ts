import { type AnyObject, Deployment, keyOf, type ObjectName, Pod } from '@beachhead/core';
import { locateProgram } from '@beachhead/local-fleet';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { eventually, type TestCluster } from '../harness/index.ts';

/** An emulated node needs minutes for what another does in seconds. */
export const PATIENCE: { timeout: number } = { timeout: 480_000 };

export interface RunningPod extends AnyObject {
  spec: { containers: [{ image: string }] };
  status: { phase: string; containerStatuses?: [{ restartCount: number; state: object; lastState: object }] };
}

interface Rollout extends AnyObject {
  spec: { replicas: number };
  status: { observedGeneration?: number; updatedReplicas?: number; availableReplicas?: number };
}

export async function kubectl({ kubeconfigPath }: TestCluster, ...args: string[]): Promise<string> {
  const program = await locateProgram('kubectl');
  return (await promisify(execFile)(program, [`--kubeconfig=${kubeconfigPath}`, ...args], { maxBuffer: 2 ** 26 }))
    .stdout;
}

export async function logOf(cluster: TestCluster, { namespace, name }: ObjectName): Promise<string[]> {
  return (await kubectl(cluster, 'logs', `--namespace=${namespace}`, name)).split('\n').filter(Boolean);
}

/** Those of one of Beachhead's Deployments, the ones that are ending included. */
export function podsOf(cluster: TestCluster, { namespace, name }: ObjectName): Promise<RunningPod[]> {
  const labelSelector = `app.kubernetes.io/name=${name},pod-template-hash`;
  return cluster.client.list(Pod, { namespace, labelSelector }) as Promise<RunningPod[]>;
}

/** Waits until every Pod is of the current template and ready, and the older ones are gone. */
export function rolledOut(cluster: TestCluster, name: ObjectName): Promise<RunningPod[]> {
  return eventually(async () => {
    const { metadata, spec, status } = (await cluster.client.get(Deployment, name)) as Rollout;
    const pods = await podsOf(cluster, name);
    const counts = [status.updatedReplicas, status.availableReplicas, pods.length];
    if (status.observedGeneration === metadata.generation && counts.every((count) => count === spec.replicas))
      return pods;
    const states = pods.map(({ status }) => status.containerStatuses?.[0] ?? status);
    throw new Error(`${keyOf(name)} is not rolled out: ${JSON.stringify(states)}`);
  }, PATIENCE);
}
