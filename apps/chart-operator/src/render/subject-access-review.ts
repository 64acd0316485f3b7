import type { KubeClient } from '@beachhead/core';
import type { ResourceAccess, UserInfo } from './render.ts';

/** Asks the API server whether it would let the requester do this. */
export async function mayDo(
  client: KubeClient,
  { username: user, uid, groups, extra }: UserInfo,
  resourceAttributes: ResourceAccess,
  signal: AbortSignal,
): Promise<boolean> {
  const { status } = await client.request<{ status?: { allowed?: boolean } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    body: { spec: { user, uid, groups, extra, resourceAttributes } },
    signal,
  });
  return status?.allowed === true;
}
