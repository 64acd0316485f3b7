import type { AnyObject, KubeClient } from '@beachhead/core';
import type { DeploymentSpec } from './settings/app-pod.ts';

const FIXED_IDS = ['runAsUser', 'runAsGroup', 'fsGroup'];

export async function isOpenShift(client: KubeClient): Promise<boolean> {
  const { groups } = await client.request<{ groups: { name: string }[] }>({ path: '/apis' });
  return groups.some(({ name }) => name === 'security.openshift.io');
}

/** OpenShift gives each namespace a range of IDs, and refuses a Pod that asks for others. */
export function withoutFixedIds(manifest: AnyObject): AnyObject {
  if (manifest.kind !== 'Deployment') return manifest;
  const spec = structuredClone(manifest.spec) as DeploymentSpec;
  for (const { securityContext = {} } of [spec.template.spec, ...spec.template.spec.containers]) {
    for (const id of FIXED_IDS) delete securityContext[id];
  }
  return { ...manifest, spec };
}
