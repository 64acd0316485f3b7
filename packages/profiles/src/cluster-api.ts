import { progressing, titleOf, wait } from '@beachhead/core';
import type { CapiCluster, ClusterSummary, Failure, KubeObject } from '@beachhead/core';
import { hasDeployed } from './release-report.ts';

/** Its presence pauses, whatever its value. */
const PAUSED_ANNOTATION = 'cluster.x-k8s.io/paused';
/** `clusterctl move` puts this in place of all annotations of an object that it has copied and is about to delete. */
const MOVED_ANNOTATION = 'clusterctl.cluster.x-k8s.io/delete-for-move';

/** Why nothing may change on a cluster, or on behalf of a HelmChartProxy, if it is paused. */
export function pauseOf(object: KubeObject): Failure | undefined {
  const paused = (field: string): Failure =>
    wait('Paused', `${titleOf(object)} is paused. Remove its ${field} to go on.`);
  if ((object as CapiCluster).spec?.paused) return paused('spec.paused');
  return object.metadata.annotations?.[PAUSED_ANNOTATION] === undefined
    ? undefined
    : paused(`annotation ${PAUSED_ANNOTATION}`);
}

/** Why an object is no longer this hub's to act on, if `clusterctl move` has copied it to another. */
export function moveOf(object: KubeObject): Failure | undefined {
  if (object.metadata.annotations?.[MOVED_ANNOTATION] === undefined) return undefined;
  const fix = `To serve it here, apply its manifest again and remove its annotation ${MOVED_ANNOTATION}.`;
  return wait('Paused', `clusterctl is moving ${titleOf(object)} to another hub. ${fix}`);
}

/**
 * The wait for a Cluster's control plane, unless its status or a deployed release shows that it has had one. Cluster
 * API's flags can fall back, and a move or a restore drops them.
 */
export function controlPlaneWaitOf(
  cluster: CapiCluster,
  summaries: readonly ClusterSummary[] = [],
): Failure | undefined {
  if (readinessOf(cluster).includes(true) || summaries.some(hasDeployed)) return undefined;
  return progressing(
    `waiting for the control plane of ${titleOf(cluster)}, which Cluster API has not initialized yet.`,
  );
}

/** Whether a Cluster's status denies that it has a control plane, as opposed to saying nothing. */
export function deniesControlPlane(cluster: CapiCluster): boolean {
  return readinessOf(cluster).includes(false) || ['Pending', 'Provisioning'].includes(cluster.status?.phase ?? '');
}

// Initialized is enough: the nodes of a control plane are not Ready until an add-on has brought their network.
function readinessOf({ status = {} }: CapiCluster): (boolean | undefined)[] {
  const condition = status.conditions?.find(({ type }) => type === 'ControlPlaneInitialized');
  return [
    condition && condition.status === 'True',
    status.controlPlaneReady,
    status.initialization?.controlPlaneInitialized,
  ];
}
