import { progressing, titleOf, wait } from '@beachhead/core';
import type { CapiCluster, ClusterSummary, Failure, KubeObject } from '@beachhead/core';
import { commandFor, pausingAnnotationOf } from '../profile/controls.ts';
import { hasDeployed } from '../summary/release-report.ts';

/** `clusterctl move` puts this in place of all annotations of an object that it has copied and is about to delete. */
const MOVED_ANNOTATION = 'clusterctl.cluster.x-k8s.io/delete-for-move';

/** The failure to report for a paused cluster or declaration. Undefined if the object is not paused. */
export function pauseOf(object: KubeObject): Failure | undefined {
  const annotation = pausingAnnotationOf(object);
  const field = (object as CapiCluster).spec?.paused ? 'spec.paused' : annotation && `annotation ${annotation}`;
  if (!field) return undefined;
  // Cluster API pauses its Clusters for reasons of its own.
  const command =
    object.kind === 'Cluster' && !field.includes('beachhead') ? '' : `, or run ${commandFor('resume', object)}`;
  return wait('Paused', `${titleOf(object)} is paused. Remove its ${field} to go on${command}.`);
}

/**
 * The failure to report for an object that `clusterctl move` has copied to another hub, so this hub must not act on it.
 */
export function moveOf(object: KubeObject): Failure | undefined {
  if (object.metadata.annotations?.[MOVED_ANNOTATION] === undefined) return undefined;
  const fix = `To serve it here, apply its manifest again and remove its annotation ${MOVED_ANNOTATION}.`;
  return wait('Paused', `clusterctl is moving ${titleOf(object)} to another hub. ${fix}`);
}

/**
 * The wait for a Cluster's control plane, unless its status or a deployed release shows that it has had one. Cluster
 * API's readiness flags can revert to false, and a move or a restore drops them.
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

/** Whether a Cluster's status says outright that it has no control plane yet. An empty status does not. */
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
