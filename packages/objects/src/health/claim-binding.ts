import { isApiError, kindAt, type AnyObject, type KubeClient, type KubeObject } from '@beachhead/core';

const StorageClass = kindAt<KubeObject & { volumeBindingMode?: string }>({
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  plural: 'storageclasses',
  namespaced: false,
});

const SELECTED_NODE = 'volume.kubernetes.io/selected-node';

interface Claim extends AnyObject {
  spec?: { storageClassName?: string; volumeName?: string };
  status?: { phase?: string } | null;
}

/** Whether an object is a volume claim that nothing will bind until a Pod uses it. Such a Pod has a health of its own. */
export async function awaitsConsumer(client: KubeClient, object: AnyObject, signal: AbortSignal): Promise<boolean> {
  if (object.apiVersion !== 'v1' || object.kind !== 'PersistentVolumeClaim') return false;
  const { metadata, spec: { storageClassName: name, volumeName } = {}, status } = object as Claim;
  const unclaimed = (status?.phase ?? 'Pending') === 'Pending' && !volumeName && !metadata.annotations?.[SELECTED_NODE];
  if (!name || !unclaimed || metadata.deletionTimestamp) return false;
  try {
    return (await client.get(StorageClass, { name }, { signal }))?.volumeBindingMode === 'WaitForFirstConsumer';
  } catch (error) {
    if (isApiError(error, 403)) return false;
    throw error;
  }
}
