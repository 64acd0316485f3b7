import type { AnyObject } from '@beachhead/core';
import { groupOf } from '../manifest/kinds.ts';
import { judgePod } from './pod-rules.ts';
import { conditionOf, failed, waiting, wordsOf, type UnhealthyReason } from './unhealthy-reason.ts';
import { judgeDaemonSet, judgeDeployment, judgeReplicaSet, judgeStatefulSet } from './workload-rules.ts';

interface Circumstances {
  /** A Job must have completed, and not only started. */
  waitForJobs?: boolean;
  now: number;
}

type Rule = (object: AnyObject, circumstances: Circumstances) => UnhealthyReason | undefined;

interface Fields {
  spec?: { type?: string; clusterIP?: string; suspend?: unknown; paused?: unknown } | null;
  status?: { observedGeneration?: unknown; phase?: string; startTime?: string } | null;
}

const always: Rule = () => undefined;

/** By group and kind. */
const RULES: Record<string, Rule> = {
  '/ConfigMap': always,
  '/Secret': always,
  '/Pod': (pod, { now }) => judgePod(pod, now),
  '/Service': judgeService,
  '/PersistentVolumeClaim': judgeClaim,
  'apps/Deployment': judgeDeployment,
  'apps/StatefulSet': judgeStatefulSet,
  'apps/DaemonSet': judgeDaemonSet,
  'apps/ReplicaSet': judgeReplicaSet,
  'batch/Job': judgeJob,
  'batch/CronJob': always,
  'policy/PodDisruptionBudget': always,
  'apiextensions.k8s.io/CustomResourceDefinition': judgeDefinition,
};

const INERT = /^(v1 (ConfigMap|Secret|ServiceAccount)|rbac\.authorization\.k8s\.io\/v1 \w+)$/;

/** Whether the object has no status, and so is ready as soon as it has been applied. */
export function isInert({ apiVersion, kind }: AnyObject): boolean {
  return INERT.test(`${apiVersion} ${kind}`);
}

const BUILT_IN = /^([a-z]+|(?!.*(gateway|snapshot))[a-z.]+\.k8s\.io)$/;

/** Whether a healthy object can later become unhealthy. Deleting or editing an object is drift, not degradation. */
export function canDegrade(object: AnyObject): boolean {
  const [group, { kind }] = [groupOf(object), object];
  if (group === '') return kind === 'Pod' || kind === 'PersistentVolumeClaim';
  return group === 'apps' || kind === 'Job' || !BUILT_IN.test(group);
}

/** Judges an object by the rules of kstatus. Undefined means healthy. */
export function judgeObject(object: AnyObject, circumstances: Circumstances): UnhealthyReason | undefined {
  const { deletionTimestamp, generation } = object.metadata;
  if (deletionTimestamp) return waiting('it is being deleted');
  const rule = RULES[`${groupOf(object)}/${object.kind}`];
  const { suspend, paused } = (object as Fields).spec ?? {};
  // The object is suspended or paused, so its controller will not update the status.
  if (!rule && (suspend === true || paused === true)) return undefined;
  const observed = (object as Fields).status?.observedGeneration;
  if (generation !== undefined && typeof observed === 'number' && observed !== generation) {
    return waiting('its controller has not seen the latest change');
  }
  const stalled = conditionOf(object, 'Stalled', 'True');
  if (stalled) return failed(wordsOf(stalled));
  const reconciling = conditionOf(object, 'Reconciling', 'True');
  if (reconciling) return waiting(wordsOf(reconciling));
  return (rule ?? judgeReadiness)(object, circumstances);
}

function judgeReadiness(object: AnyObject): UnhealthyReason | undefined {
  const unready = conditionOf(object, 'Ready', 'False') ?? conditionOf(object, 'Ready', 'Unknown');
  return unready && waiting(wordsOf(unready));
}

// An external address is not waited for: the add-on that gives it out may come later.
function judgeService(object: AnyObject): UnhealthyReason | undefined {
  const { spec } = object as Fields;
  return spec?.type === 'LoadBalancer' && !spec.clusterIP ? waiting('it has no cluster IP') : undefined;
}

function judgeClaim(object: AnyObject): UnhealthyReason | undefined {
  const phase = (object as Fields).status?.phase ?? 'Pending';
  return phase === 'Bound' ? undefined : waiting(`it is ${phase}, not Bound`);
}

function judgeJob(job: AnyObject, { waitForJobs }: Circumstances): UnhealthyReason | undefined {
  if (conditionOf(job, 'Complete', 'True')) return undefined;
  const failure = conditionOf(job, 'Failed', 'True');
  if (failure) return failed(wordsOf(failure));
  if ((job as Fields).spec?.suspend === true || conditionOf(job, 'Suspended', 'True')) return undefined;
  if (waitForJobs) return waiting('it has not completed');
  return (job as Fields).status?.startTime ? undefined : waiting('it has not started');
}

function judgeDefinition(crd: AnyObject): UnhealthyReason | undefined {
  const established = conditionOf(crd, 'Established');
  const refused = established?.status === 'False' && established.reason !== 'Installing' ? established : undefined;
  const refusal = conditionOf(crd, 'NamesAccepted', 'False') ?? refused;
  if (refusal) return failed(wordsOf(refusal));
  return established?.status === 'True' ? undefined : waiting('it is not established');
}
