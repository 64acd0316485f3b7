import type { AnyObject } from '@beachhead/core';
import { conditionOf, failed, waiting, wordsOf, type UnhealthyReason } from './unhealthy-reason.ts';

interface Workload {
  spec?: {
    replicas?: number;
    paused?: boolean;
    progressDeadlineSeconds?: number;
    updateStrategy?: { type?: string; rollingUpdate?: { partition?: number } };
  };
  status?: Record<string, unknown>;
}

/** With this deadline the controller writes no Progressing condition. */
const NO_DEADLINE = 2 ** 31 - 1;

export function judgeDeployment(object: AnyObject): UnhealthyReason | undefined {
  const { spec: { replicas = 1, paused, progressDeadlineSeconds = NO_DEADLINE } = {} } = object as Workload;
  // A paused Deployment never rolls out, nor creates its first Pod, so only the Pods that it has must be ready.
  if (paused) return shortfall(object, Math.min(replicas, countOf(object, 'replicas')), { readyReplicas: 'ready' });
  const progress = conditionOf(object, 'Progressing');
  const refusal = conditionOf(object, 'ReplicaFailure', 'True');
  const counts = { replicas: 'created', updatedReplicas: 'updated', availableReplicas: 'available' };
  const lack = shortfall(object, replicas, { ...counts, readyReplicas: 'ready' }) ?? surplus(object, replicas);
  const why = [lack?.why, refusal && wordsOf(refusal)].filter(Boolean).join(', ');
  if (progress?.reason === 'ProgressDeadlineExceeded') return failed(`ProgressDeadlineExceeded${why && `, ${why}`}`);
  if (lack) return waiting(why);
  const rolledOut = progress?.status === 'True' && progress.reason === 'NewReplicaSetAvailable';
  if (!rolledOut && progressDeadlineSeconds !== NO_DEADLINE) return waiting('its new ReplicaSet is not available');
  return conditionOf(object, 'Available', 'True') ? undefined : waiting('it is not Available');
}

export function judgeStatefulSet(object: AnyObject): UnhealthyReason | undefined {
  const { spec: { replicas = 1, updateStrategy } = {}, status } = object as Workload;
  const lack =
    shortfall(object, replicas, { replicas: 'created', readyReplicas: 'ready' }) ?? surplus(object, replicas);
  if (lack ?? updateStrategy?.type === 'OnDelete') return lack;
  const partition = updateStrategy?.rollingUpdate?.partition;
  if (partition !== undefined) return shortfall(object, replicas - partition, { updatedReplicas: 'updated' });
  return (
    shortfall(object, replicas, { currentReplicas: 'current' }) ??
    (status?.currentRevision === status?.updateRevision ? undefined : waiting('its update is still rolling out'))
  );
}

export function judgeDaemonSet(object: AnyObject): UnhealthyReason | undefined {
  const { spec, status } = object as Workload;
  const { observedGeneration, desiredNumberScheduled } = status ?? {};
  if (observedGeneration === undefined || typeof desiredNumberScheduled !== 'number') {
    return waiting('its controller has not seen it yet');
  }
  return shortfall(object, desiredNumberScheduled, {
    currentNumberScheduled: 'scheduled',
    // With OnDelete, no controller replaces the outdated Pods.
    ...(spec?.updateStrategy?.type !== 'OnDelete' && { updatedNumberScheduled: 'updated' }),
    numberAvailable: 'available',
    numberReady: 'ready',
  });
}

export function judgeReplicaSet(object: AnyObject): UnhealthyReason | undefined {
  const refusal = conditionOf(object, 'ReplicaFailure', 'True');
  if (refusal) return waiting(wordsOf(refusal));
  const replicas = (object as Workload).spec?.replicas ?? 1;
  const counts = { fullyLabeledReplicas: 'labelled', availableReplicas: 'available', readyReplicas: 'ready' };
  return shortfall(object, replicas, counts) ?? surplus(object, replicas);
}

/** Whether a workload that should have Pods has none that is ready. */
export function isDown(object: AnyObject): boolean {
  if (!object.apiVersion.startsWith('apps/')) return false;
  if (object.kind === 'DaemonSet')
    return countOf(object, 'desiredNumberScheduled') > 0 && !countOf(object, 'numberReady');
  return ((object as Workload).spec?.replicas ?? 1) > 0 && !countOf(object, 'readyReplicas');
}

/** `counts` maps fields of the status to the word for what they count. */
function shortfall(object: AnyObject, wanted: number, counts: Record<string, string>): UnhealthyReason | undefined {
  const short = Object.entries(counts).find(([field]) => countOf(object, field) < wanted);
  return short && waiting(`${countOf(object, short[0])} of ${wanted} Pods ${short[1]}`);
}

function surplus(object: AnyObject, wanted: number): UnhealthyReason | undefined {
  const running = countOf(object, 'replicas');
  return running > wanted ? waiting(`${running} Pods run where ${wanted} should`) : undefined;
}

function countOf(object: AnyObject, field: string): number {
  return Number((object as Workload).status?.[field] ?? 0);
}
