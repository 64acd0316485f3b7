import { type AnyObject, type KubeClient, type LabelSelector, matchesSelector, Pod } from '@beachhead/core';
import { conditionOf, failed, waiting, wordsOf, type UnhealthyReason } from './unhealthy-reason.ts';

interface ContainerStatus {
  name: string;
  image?: string;
  state?: { waiting?: { reason?: string; message?: string } };
  lastState?: { terminated?: { reason?: string; exitCode?: number } };
}

interface Pod {
  status?: { phase?: string; initContainerStatuses?: ContainerStatus[]; containerStatuses?: ContainerStatus[] };
}

/** Milliseconds for which a Pod may be unschedulable before it counts as failed. */
const SCHEDULING_WINDOW = 15_000;
const STARTING = ['ContainerCreating', 'PodInitializing'];

export function judgePod(pod: AnyObject, now: number): UnhealthyReason | undefined {
  const { phase, containerStatuses = [] } = (pod as Pod).status ?? {};
  // To kstatus a Pod that has ended is done, however it ended.
  if (phase === 'Succeeded' || phase === 'Failed') return undefined;
  if (phase === 'Running' && conditionOf(pod, 'Ready', 'True')) return undefined;
  const why =
    notReadyCauseOf(pod) ?? (phase === 'Running' ? 'it runs but is not ready' : `it is ${phase ?? 'Pending'}`);
  const crashing = containerStatuses.some(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff');
  const unschedulable = conditionOf(pod, 'PodScheduled', 'False')?.reason === 'Unschedulable';
  const overdue = now - Date.parse(pod.metadata.creationTimestamp ?? '') >= SCHEDULING_WINDOW;
  return (phase === 'Running' && crashing) || (phase === 'Pending' && unschedulable && overdue)
    ? failed(why)
    : waiting(why);
}

/** What keeps a Pod from running, in words that stay the same from one restart to the next. */
function notReadyCauseOf(pod: AnyObject): string | undefined {
  const unscheduled = conditionOf(pod, 'PodScheduled', 'False');
  if (unscheduled) return wordsOf(unscheduled);
  const { initContainerStatuses = [], containerStatuses = [] } = (pod as Pod).status ?? {};
  for (const { name, image, state, lastState } of [...initContainerStatuses, ...containerStatuses]) {
    const { reason, message } = state?.waiting ?? {};
    if (!reason || STARTING.includes(reason)) continue;
    const ended = lastState?.terminated;
    const exit = ended && `${ended.reason ?? 'ended'}, exit code ${ended.exitCode}`;
    const detail = reason === 'CrashLoopBackOff' ? exit : reason.includes('Image') ? image : message;
    return `container ${name} is in ${reason}${detail ? ` (${detail})` : ''}`;
  }
  return undefined;
}

/**
 * Why the first of a workload's Pods that gives a cause is not ready. This only adds detail to a message, and never
 * changes whether the workload is healthy.
 */
export async function podFailureOf(
  client: KubeClient,
  workload: AnyObject,
  signal: AbortSignal,
): Promise<string | undefined> {
  const selector = (workload.spec as { selector?: LabelSelector } | undefined)?.selector;
  if (!selector || !/^(apps|batch)\//.test(workload.apiVersion)) return undefined;
  const labelSelector = Object.entries(selector.matchLabels ?? {})
    .map(([key, value]) => `${key}=${value}`)
    .join();
  const scope = { namespace: workload.metadata.namespace, labelSelector, pageSize: 50, signal };
  try {
    for await (const { items } of client.pages(Pod, scope)) {
      for (const pod of items) {
        const { name, labels, deletionTimestamp } = pod.metadata;
        const trouble = !deletionTimestamp && matchesSelector(selector, labels) && notReadyCauseOf(pod);
        if (trouble) return `Pod ${name}: ${trouble}`;
      }
    }
  } catch {
    // The credentials may lack the right to list Pods.
  }
  return undefined;
}
